"""Where each value stands in a long array, found without going through it."""

from dataclasses import dataclass

import numpy as np

from bpe_viz.core.support.arrays import Array, ranges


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
