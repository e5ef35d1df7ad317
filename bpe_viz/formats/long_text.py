"""Putting a file together without holding up other threads.

One call of `str.join` or `json.dumps` keeps the interpreter to itself, for a second where tokens
fill tens of megabytes. `bytes.join` does not, so a long file is given as its UTF-8.
"""

import gc
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

from bpe_viz.core import limits
from bpe_viz.core.piecewise import encoded, in_batches
from bpe_viz.core.snapshot import Snapshot

_MANY_BYTES = 4 * limits.MB  # of token text
# Of an array or object, in one call of the encoder: with usual tokens, and with long ones.
_MEMBERS, _LONG_MEMBERS = 2000, 20


def _is_long(snapshot: Snapshot) -> bool:
    return sum(map(len, snapshot.model.tokens.values())) > _MANY_BYTES


def utf8_file(pieces: Iterable[str]) -> bytes:
    return b"".join([encoded(piece) for piece in pieces])


def text_file(pieces: Iterable[str], snapshot: Snapshot) -> str | bytes:
    return utf8_file(pieces) if _is_long(snapshot) else "".join(in_batches(pieces))


def json_file(document: object, snapshot: Snapshot, ensure_ascii: bool) -> str | bytes:
    most = _LONG_MEMBERS if _is_long(snapshot) else _MEMBERS
    pieces = _json_pieces(document, json.JSONEncoder(ensure_ascii=ensure_ascii), most)
    return text_file(chain(pieces, ["\n"]), snapshot)


def _json_pieces(value: object, encoder: json.JSONEncoder, most: int) -> Iterator[str]:
    """Together they are `encoder.encode(value)`. Keys must be strings."""
    if isinstance(value, dict | list) and len(value) > most:
        kind, brackets = (dict, "{}") if isinstance(value, dict) else (list, "[]")
        members = iter(value.items() if isinstance(value, dict) else value)
        before = brackets[0]
        while batch := kind(islice(members, most)):
            yield before + encoder.encode(batch)[1:-1]  # without its own brackets
            before = ", "
        yield brackets[1]
    elif isinstance(value, dict) and value:
        before = "{"
        for key, member in value.items():
            yield f"{before}{encoder.encode(key)}: "
            yield from _json_pieces(member, encoder, most)
            before = ", "
        yield "}"
    else:
        yield encoder.encode(value)


@contextmanager
def collection_paused() -> Iterator[None]:
    """A vocabulary is very many objects and no garbage, so looking for any only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
