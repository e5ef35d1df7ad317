"""Putting a file together without holding up other threads.

One call of `str.join` or `json.dumps` keeps the interpreter to itself, for a second where tokens
fill tens of megabytes. `bytes.join` does not, so a long file is given as its UTF-8.
"""

import json
from collections.abc import Iterable
from itertools import chain

from bpe_viz.core import limits
from bpe_viz.core.snapshot import Snapshot

_MANY_BYTES = 4 * limits.MB  # of token text


def _is_long(snapshot: Snapshot) -> bool:
    return sum(map(len, snapshot.model.tokens.values())) > _MANY_BYTES


def text_file(pieces: Iterable[str], snapshot: Snapshot) -> str | bytes:
    if not _is_long(snapshot):
        return "".join(pieces)
    return b"".join([piece.encode() for piece in pieces])


def json_file(document: object, snapshot: Snapshot, ensure_ascii: bool) -> str | bytes:
    encoder = json.JSONEncoder(ensure_ascii=ensure_ascii)
    pieces = encoder.iterencode(document) if _is_long(snapshot) else [encoder.encode(document)]
    return text_file(chain(pieces, ["\n"]), snapshot)
