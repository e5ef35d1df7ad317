"""Making tokens readable in any script: characters that span tokens, and reading direction."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from bpe_viz.core.text.spelling import visible

_CHARACTER = regex.compile(
    rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"
)
_BEGUN = regex.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")
# Titles by a character's first bytes, for the ranges where Unicode's names give no script.
_RANGES = {
    b"\xc2": "symbol",
    b"\xe0": "Indic or Thai",
    b"\xe2": "symbol",
    b"\xe2\x80": "punctuation",
    b"\xe3": "Japanese",
    b"\xe3\x80": "punctuation",
    b"\xef": "symbol",
    b"\xef\xbc": "full-width",
    b"\xf0": "emoji",
    b"\xf0\x9f": "emoji",
}
_BEGINS_RIGHT_TO_LEFT = range(0xD7, 0xE0)  # the first bytes of U+05C0 to U+07FF
_KINDS = {
    "symbol": "symbol",
    "punctuation": "punctuation mark",
    "emoji": "emoji",
    "accent": "accent",
}
_NAMES = {"CJK": "Chinese", "COMBINING": "accent"}


class Direction(Enum):
    LEFT_TO_RIGHT = auto()
    RIGHT_TO_LEFT = auto()
    NUMBER = auto()  # runs from left to right, but does not turn a line round
    NEUTRAL = auto()


@lru_cache(maxsize=1 << 14)
def direction_of(text: str) -> Direction:
    found = Direction.NEUTRAL
    for character in text:
        kind = unicodedata.bidirectional(character)
        if kind == "L":
            return Direction.LEFT_TO_RIGHT
        if kind in ("R", "AL"):
            return Direction.RIGHT_TO_LEFT
        if kind in ("EN", "AN"):
            found = Direction.NUMBER
    return found


def reads_right_to_left(data: bytes) -> bool:
    """Whether a pair or a word with these bytes is drawn with its first token on the right.

    Every view asks this, so that a pair looks the same wherever it is shown. The first letter
    decides. Where no letter is whole, a byte that begins a Hebrew or Arabic one does.
    """
    if data.isascii():
        return False
    direction = direction_of(data.decode(errors="ignore"))
    if direction is Direction.NEUTRAL:
        return data[-1] in _BEGINS_RIGHT_TO_LEFT
    return direction is Direction.RIGHT_TO_LEFT


def right_to_left(directions: Sequence[Direction], line_is_rtl: bool) -> list[bool]:
    """Decide which tokens run from right to left. A neutral one follows neighbours that agree."""

    def leaning(run: Iterable[Direction]) -> list[bool]:
        sides, side = [], line_is_rtl
        for direction in run:
            if direction in (Direction.LEFT_TO_RIGHT, Direction.RIGHT_TO_LEFT):
                side = direction is Direction.RIGHT_TO_LEFT
            sides.append(side)
        return sides

    before, after = leaning(directions), leaning(reversed(directions))[::-1]
    return [
        direction is not Direction.NUMBER and (left if left == right else line_is_rtl)
        for direction, left, right in zip(directions, before, after, strict=True)
    ]


class SplitCharacter(NamedTuple):
    """It runs from byte `start` of token `first` to just before byte `end` of token `last`."""

    text: str
    first: int
    start: int
    last: int
    end: int


def split_characters(tokens: Sequence[bytes]) -> list[SplitCharacter]:
    """Find the characters whose bytes lie in more than one of these tokens."""
    data = b"".join(tokens)
    if data.isascii():
        return []
    starts, found = list(accumulate(map(len, tokens), initial=0)), []
    for match in _CHARACTER.finditer(data):
        start, end = match.span()
        first = bisect_right(starts, start) - 1
        if end > starts[first + 1] and (text := match[0].decode(errors="ignore")):
            last = bisect_right(starts, end - 1) - 1
            found.append(
                SplitCharacter(text, first, start - starts[first], last, end - starts[last])
            )
    return found


@lru_cache(maxsize=1024)
def _script_of(begun: bytes) -> str:
    if name := _RANGES.get(begun):
        return name
    missing = (2 if begun[0] < 0xE0 else 3 if begun[0] < 0xF0 else 4) - len(begun)
    samples = (
        (begun + bytes([byte]) * missing).decode(errors="ignore") for byte in range(128, 192)
    )
    names = Counter(
        unicodedata.name(c).split()[0] for c in samples if c and unicodedata.name(c, "")
    )
    name, count = names.most_common(1)[0] if names else ("", 0)
    if 2 * count > names.total():
        return _NAMES.get(name, name.title())
    return _RANGES.get(begun[:2]) or _RANGES.get(begun[:1], "")


def script_begun(data: bytes) -> str:
    """Name the script of the character that these bytes leave unfinished, if they reveal it."""
    match = None if data.isascii() else _BEGUN.search(data[-3:])
    return _script_of(match[0]) if match else ""


def begun_note(data: bytes) -> str:
    """Say what these bytes leave unfinished, such as "starts a Chinese character"."""
    if not (script := script_begun(data)):
        return ""
    kind = _KINDS.get(script, f"{script} character")
    return f"starts {'an' if kind[0] in 'AEIOaeio' else 'a'} {kind}"


def joint_note(left: bytes, right: bytes) -> str:
    """Say what joining two fragments makes: a whole character, or still only a part of one."""
    if completed := split_characters([left[-3:], right[:3]]):
        return visible(completed[0].text.encode())
    return "part of a character" if script_begun(left + right) or 0x80 <= left[0] < 0xC0 else ""
