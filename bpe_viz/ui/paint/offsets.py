"""Python counts code points; Qt counts UTF-16 units."""

from bisect import bisect_left

import regex

_ASTRAL = regex.compile(r"[\U00010000-\U0010ffff]")


class Utf16Offsets:
    def __init__(self, text: str) -> None:
        self._points = [] if text.isascii() else [m.start() for m in _ASTRAL.finditer(text)]
        self._units = [point + before for before, point in enumerate(self._points)]

    def unit(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def point(self, unit: int) -> int:
        return unit - bisect_left(self._units, unit)
