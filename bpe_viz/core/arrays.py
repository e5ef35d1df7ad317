"""Small numpy helpers for lists of variable-length items held as one array plus offsets."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def offsets_of(lengths: Array) -> Array:
    """Where each item starts, and at last where the final one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """The indices of these items end to end: starts 5, 0 and lengths 2, 3 give 5 6 0 1 2."""
    offsets = offsets_of(lengths)
    indices: Array = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return indices


def with_room(array: Array, size: int) -> Array:
    """The array itself if it has `size` rows, else a copy that has at least twice its rows."""
    if len(array) >= size:
        return array
    larger = np.empty((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def sum_by(indices: Array, weights: Array, size: int) -> Array:
    """Like `bincount`, but exact: that one adds in floating point."""
    totals = np.zeros(size, np.int64)
    np.add.at(totals, indices, weights)
    return totals
