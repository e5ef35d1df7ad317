"""Which points of a curve are drawn, and which values its axes name."""

import math

import numpy as np

from bpe_viz.core.support.arrays import Array

_MOST_POINTS = 500


def thinned(count: int) -> Array:
    """Choose enough points to draw a curve, closer together at its steep start."""
    if count <= _MOST_POINTS:
        return np.arange(count)
    return np.unique(((count - 1) * np.linspace(0, 1, _MOST_POINTS) ** 2).round().astype(np.int64))


def _short(value: float) -> str:
    for limit, unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= limit:
            short = f"{value / limit:g}"
            return f"{short}{unit}" if len(short.partition(".")[2]) < 2 else f"{value:,.0f}"
    return f"{value:.6g}"


def log_ticks(high: float) -> list[tuple[float, str]]:
    leads = (1, 2, 5) if high < 1.8 else (1,)
    values = (
        lead * 10**power for power in range(0, int(high) + 1, 1 + int(high) // 4) for lead in leads
    )
    return [(math.log10(value), _short(value)) for value in values if math.log10(value) <= high]


def ticks(low: float, high: float, most: int, whole: bool) -> list[tuple[float, str]]:
    """Choose round values for an axis, with their labels. With `whole`, none is a fraction."""
    rough = (high - low) / most
    power = 10 ** math.floor(math.log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
    if whole:
        step = max(step, 1)
    values = (n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1))
    return [(value, _short(value)) for value in values]
