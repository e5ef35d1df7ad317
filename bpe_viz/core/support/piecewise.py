"""Long texts to bytes and back, without holding up other threads.

One call of `encode`, `decode` or `str.join` keeps the interpreter to itself, for a tenth of a
second on 40 MB. Joining a few large pieces of bytes does not.
"""

import codecs

_SLICE = 1 << 20


def encoded(text: str, encoding: str = "utf-8", errors: str = "strict") -> bytes:
    """Encode a text. The encoding must be one that has no byte order mark."""
    if len(text) <= _SLICE:
        return text.encode(encoding, errors)
    starts = range(0, len(text), _SLICE)
    return b"".join([text[at : at + _SLICE].encode(encoding, errors) for at in starts])


def decoded(data: bytes, errors: str = "strict") -> str:
    if len(data) <= _SLICE:
        return data.decode(errors=errors)
    slices = (data[at : at + _SLICE] for at in range(0, len(data), _SLICE))
    text = ""
    for piece in codecs.iterdecode(slices, "utf-8", errors):
        text += piece  # CPython grows it in place, where `join` would copy it all in one call
    return text
