"""The ways in which a merge list may spell a token. Each gives None for a text it cannot read."""

from collections.abc import Callable

import regex

from bpe_viz.core.text.spelling import MARKS, from_gpt2, utf8

MARKED = "text with · for a space"
_BY_MARK = {mark: character for character, mark in MARKS.items()} | {"◌": ""}
_MARK = regex.compile(r"‹([0-9A-F]{2})›|‹U\+((?:10|[0-9A-F])?[0-9A-F]{4})›|‹CR›|‹ZWJ›|(?s:.)")
_ESCAPES = {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"\\": b"\\"}


def _from_high_escapes(text: str) -> bytes:
    return regex.sub(rb"\\x([89a-f][0-9a-f])", lambda match: bytes([int(match[1], 16)]), utf8(text))


def _from_escapes(text: str) -> bytes:
    return regex.sub(
        rb"\\(?:(?:x|u00(?=[0-7]))([0-9a-fA-F]{2})|([ntr\\]))",
        lambda match: bytes([int(match[1], 16)]) if match[1] else _ESCAPES[match[2]],
        utf8(text),
    )


def _from_marks(text: str) -> bytes:
    return b"".join(
        bytes.fromhex(mark[1])
        if mark[1]
        else utf8(chr(int(mark[2], 16)) if mark[2] else _BY_MARK.get(mark[0], mark[0]))
        for mark in _MARK.finditer(text)
    )


def _from_latin1(text: str) -> bytes | None:
    try:
        return text.encode("latin-1")
    except UnicodeEncodeError:
        return None


def _from_hex(text: str) -> bytes | None:
    try:
        return bytes.fromhex(text.replace("0x", "")) or None
    except ValueError:
        return None


def _from_id(text: str) -> int | None:
    match = regex.fullmatch(r" *[\[(<]?([0-9]{1,9})(?:[.,]0+)?[\])>]? *", text)
    return int(match[1]) if match else None


# If two spellings read a list equally well, the verdict names the earlier one.
SPELLINGS: dict[str, Callable[[str], bytes | int | None]] = {
    "plain text": utf8,
    "GPT-2's spelling": from_gpt2,
    "text with \\x escapes": _from_high_escapes,
    "text with backslash escapes": _from_escapes,
    MARKED: _from_marks,
    "text with ▁ for a space": lambda text: utf8(text.replace("▁", " ")),
    "Latin-1": _from_latin1,
    "hex": _from_hex,
    "ids": _from_id,
}
