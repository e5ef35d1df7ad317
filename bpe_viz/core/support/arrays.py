"""Small numpy helpers for lists of variable-length items held as one array plus offsets."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def offsets_of(lengths: Array) -> Array:
    """Return where each item starts, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """List the items' indices end to end: starts 5, 0 and lengths 2, 3 give 5 6 0 1 2."""
    offsets = offsets_of(lengths)
    indices: Array = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return indices


def with_room(array: Array, size: int) -> Array:
    """Return the array if it has `size` rows, or else a copy with at least twice its rows."""
    if len(array) >= size:
        return array
    larger = np.empty((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def sum_by(indices: Array, weights: Array, size: int) -> Array:
    """Add up the weights for each index exactly; `bincount` would add them as floats."""
    totals = np.zeros(size, np.int64)
    np.add.at(totals, indices, weights)
    return totals


@dataclass(frozen=True, eq=False)
class Groups:
    """The places in a long array where each value stands, so that finding them takes no search."""

    indexes: Array
    offsets: Array  # where each value's places begin in `indexes`

    @staticmethod
    def of(values: Array, chosen: Array, size: int) -> "Groups":
        """Group the elements that the mask `chosen` marks. Their values must be below `size`."""
        indexes = np.flatnonzero(chosen)
        keys = values[indexes].astype(np.int64)
        keys <<= 32
        keys |= indexes
        keys.sort()  # several times faster than a stable argsort
        return Groups(keys.astype(np.uint32), np.searchsorted(keys, np.arange(size + 1) << 32))

    def __getitem__(self, value: int) -> Array:
        return self.indexes[self.offsets[value] : self.offsets[value + 1]].astype(np.int64)

    def union(self, values: Array) -> Array:
        """Return the places of all these values, in rising order."""
        starts = self.offsets[values]
        found = ranges(starts, self.offsets[values + 1] - starts)
        return np.sort(self.indexes[found]).astype(np.int64)
