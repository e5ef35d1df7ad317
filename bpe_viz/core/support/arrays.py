"""Small numpy helpers for lists of variable-length items held as one array plus offsets."""

from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class Groups:
    """Indexes into an array, by the value that stands there."""

    indexes: Array
    offsets: Array  # by value

    @staticmethod
    def of(values: Array, chosen: Array, size: int) -> "Groups":
        """Of the elements that the mask `chosen` marks, whose values are below `size`."""
        indexes = np.flatnonzero(chosen)
        keys = values[indexes].astype(np.int64)
        keys <<= 32
        keys |= indexes
        keys.sort()  # several times faster than a stable argsort
        return Groups(keys.astype(np.uint32), np.searchsorted(keys, np.arange(size + 1) << 32))

    def __getitem__(self, value: int) -> Array:
        return self.indexes[self.offsets[value] : self.offsets[value + 1]].astype(np.int64)

    def union(self, values: Array) -> Array:
        """In rising order."""
        starts = self.offsets[values]
        found = ranges(starts, self.offsets[values + 1] - starts)
        return np.sort(self.indexes[found]).astype(np.int64)
