"""Ways to write a token's bytes so that a person or another program can read them."""

import codecs
from collections.abc import Collection
from enum import StrEnum
from itertools import accumulate, pairwise

import regex

_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_OTHERS = [byte for byte in range(256) if byte not in _PRINTABLE]

GPT2_BYTE_ORDER = tuple(_PRINTABLE + _OTHERS)
_TO_GPT2 = {byte: byte for byte in _PRINTABLE} | {b: 256 + n for n, b in enumerate(_OTHERS)}
_GPT2_CHARACTERS = "".join(chr(_TO_GPT2[byte]) for byte in range(256))
_FROM_GPT2 = codecs.charmap_build(_GPT2_CHARACTERS)

BYTE_NAMES = tuple(f"<0x{value:02X}>" for value in range(256))  # of the fallback tokens
MARKS = {" ": "·", "\n": "↵", "\t": "→", "\r": "‹CR›", "\xa0": "°", "\u200d": "‹ZWJ›"}
_INVISIBLE = regex.compile(r"[\s\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]")
_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]")
_STARTS_WITH_MARK = regex.compile(r"\p{M}")


class Spelling(StrEnum):
    TEXT = "text"
    HEX = "hex"
    GPT2 = "gpt2"
    IDS = "ids"


def utf8(text: str) -> bytes:
    """Encode as UTF-8, but let lone surrogates through, so that every `str` has bytes."""
    return text.encode("utf-8", "surrogatepass")


def escaped(data: bytes) -> str:
    r"""Text, with `\xNN` for a byte that is no whole character."""
    return data.decode("utf-8", "backslashreplace")


def is_partial(data: bytes) -> bool:
    """Tell whether some byte here is only a part of a character."""
    return not data.isascii() and data.decode("utf-8", "ignore").encode() != data


def to_gpt2(data: bytes) -> str:
    return codecs.charmap_decode(data, "strict", _GPT2_CHARACTERS)[0]


def from_gpt2(name: str) -> bytes | None:
    """Return the bytes that GPT-2 spells this way, or None if this is not its spelling."""
    try:
        return codecs.charmap_encode(name, "strict", _FROM_GPT2)[0]
    except UnicodeEncodeError:
        return None


def all_from_gpt2(names: Collection[str]) -> list[bytes] | None:
    """Do what `from_gpt2` does for a whole vocabulary, in one fast call."""
    if (data := from_gpt2("".join(names))) is None:
        return None
    return [data[start:end] for start, end in pairwise(accumulate(map(len, names), initial=0))]


def _mark(match: regex.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"‹{code - 0xDC00:02X}›"
    return MARKS.get(match[0]) or f"‹U+{code:04X}›"


def visible(data: bytes) -> str:
    """Text with a mark for everything that would not show: `·` for a space, `‹E2›` for a byte."""
    if data.isascii() and (text := data.decode()).isprintable():
        return text.replace(" ", MARKS[" "])
    text = _INVISIBLE.sub(_mark, data.decode("utf-8", "surrogateescape"))
    return "◌" + text if _STARTS_WITH_MARK.match(text) else text


def printable(text: str) -> str:
    """Return the text as one line that is safe to print on a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
