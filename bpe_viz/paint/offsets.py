"""Python counts code points; Qt counts UTF-16 units."""

from bisect import bisect_left

import numpy as np


class Utf16Offsets:
    def __init__(self, text: str) -> None:
        self._points: list[int] = []
        self._units: list[int] = []
        if not text.isascii():
            codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
            astral = np.flatnonzero(codes > 0xFFFF)
            self._points, self._units = astral.tolist(), (astral + np.arange(len(astral))).tolist()

    def unit(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def point(self, unit: int) -> int:
        return unit - bisect_left(self._units, unit)
