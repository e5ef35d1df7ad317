"""Long texts to bytes and back, without holding up other threads.

One call of `encode`, `decode` or `str.join` keeps the interpreter to itself, for a tenth of a
second on 40 MB. Joining a few large pieces of bytes does not.
"""

import codecs
from collections.abc import Iterable, Iterator
from itertools import islice

_SLICE = 1 << 20
_BATCH = 200


def encoded(text: str, encoding: str = "utf-8", errors: str = "strict") -> bytes:
    """In an encoding without a byte order mark."""
    if len(text) <= _SLICE:
        return text.encode(encoding, errors)
    starts = range(0, len(text), _SLICE)
    return b"".join([text[at : at + _SLICE].encode(encoding, errors) for at in starts])


def decoded(data: bytes, errors: str = "strict") -> str:
    """From UTF-8."""
    if len(data) <= _SLICE:
        return data.decode(errors=errors)
    slices = (data[at : at + _SLICE] for at in range(0, len(data), _SLICE))
    text = ""
    for piece in codecs.iterdecode(slices, "utf-8", errors):
        text += piece  # CPython grows it in place, where `join` would copy it all in one call
    return text


def in_batches(pieces: Iterable[str], between: str = "") -> Iterator[str]:
    """Fewer and longer pieces, with `between` between every two of the given ones."""
    stream, before = iter(pieces), ""
    while batch := list(islice(stream, _BATCH)):
        yield before + between.join(batch)
        before = between
