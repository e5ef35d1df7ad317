"""Easing and blending."""

from PySide6.QtGui import QColor


def ease(progress: float, start: float = 0.0, end: float = 1.0) -> float:
    """From 0 at `start` to 1 at `end`, slow at both."""
    t = min(max((progress - start) / (end - start), 0.0), 1.0)
    return t * t * (3 - 2 * t)


def mix(a: float, b: float, t: float) -> float:
    return a + (b - a) * t


def blend(a: str, b: str, t: float) -> str:
    if not 0 < t < 1:
        return b if t >= 1 else a
    x, y = QColor(a), QColor(b)
    channels = (x.red(), y.red()), (x.green(), y.green()), (x.blue(), y.blue())
    return QColor(*(round(mix(p, q, t)) for p, q in channels)).name()
