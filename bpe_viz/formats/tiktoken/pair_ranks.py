"""`merge_word` for many texts of one length at once, in arrays and so with nothing to compile."""

from itertools import chain
from typing import TypeAlias

import numpy as np

from bpe_viz.core.support.arrays import Array

Halves: TypeAlias = tuple[int, int, int]  # a rank, and its left and right symbol


class PairRanks:
    """The ranks of pairs. A byte's symbol is its value, and a merged pair's 256 plus its rank."""

    def __init__(self, size: int) -> None:
        self._no_rank, self._symbols = size, 256 + size
        # Sorted. The last key is above every pair's, so that a search always ends at an entry.
        self._keys: Array = np.array([self._symbols**2], np.int64)
        self._ranks: Array = np.array([self._no_rank], np.int64)
        self._unsorted: list[Halves] = []

    def add(self, found: list[Halves]) -> None:
        self._unsorted += found

    def halves(self, ranks: list[int], joined: bytes) -> list[Halves]:
        """Of those texts, given end to end, that merge until just two parts are left."""
        self._sort_in()
        own = np.array(ranks)
        # A row is a text. Each turn makes one merge in every row, and drops those that have none.
        parts = np.frombuffer(joined, np.uint8).reshape(len(ranks), -1).astype(np.int64)
        pending = self._ranks_of(parts[:, :-1], parts[:, 1:])
        for width in range(parts.shape[1] - 1, 1, -1):
            goes_on = pending.min(axis=1) < self._no_rank
            own, parts, pending = own[goes_on], parts[goes_on], pending[goes_on]
            rows, at = np.arange(len(own)), pending.argmin(axis=1)
            parts[rows, at] = 256 + pending[rows, at]
            parts, pending = _without(parts, at + 1), _without(pending, at)
            for pair in (np.maximum(at - 1, 0), np.minimum(at, width - 2)):
                pending[rows, pair] = self._ranks_of(parts[rows, pair], parts[rows, pair + 1])
        return list(zip(own.tolist(), parts[:, 0].tolist(), parts[:, 1].tolist(), strict=True))

    def _sort_in(self) -> None:
        added = np.fromiter(chain.from_iterable(self._unsorted), np.int64).reshape(-1, 3)
        ranks, lefts, rights = added.T
        keys = np.concatenate([self._keys, lefts * self._symbols + rights])
        order = np.argsort(keys, kind="stable")
        self._keys, self._ranks = keys[order], np.concatenate([self._ranks, ranks])[order]
        self._unsorted = []

    def _ranks_of(self, lefts: Array, rights: Array) -> Array:
        # Searching in order, and once for each pair, is worth the sort.
        keys, inverse = np.unique(lefts * self._symbols + rights, return_inverse=True)
        at = np.searchsorted(self._keys, keys)
        ranks: Array = np.where(self._keys[at] == keys, self._ranks[at], self._no_rank)
        return ranks[inverse].reshape(lefts.shape)


def _without(matrix: Array, columns: Array) -> Array:
    """Each row less its own one of `columns`."""
    is_before = np.arange(matrix.shape[1] - 1) < columns[:, None]
    return np.where(is_before, matrix[:, :-1], matrix[:, 1:])
