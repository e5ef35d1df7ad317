"""Which row of a `PairTable` wins the next round, and how many are tied with it."""

import heapq
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.uncompiled.pair_table import NONE, PairTable
from bpe_viz.core.ties import TieKey, TieRule

_INVERTED = bytes(range(255, -1, -1))


def _descending(text: bytes) -> str:
    """Sorts the other way round. The last character puts a text after those that it begins."""
    return text.translate(_INVERTED).decode("latin-1") + "\u0100"


class Winners:
    """`texts` and `widths` are by id, and grow with the run."""

    def __init__(
        self, table: PairTable, rule: TieRule, texts: Sequence[bytes], widths: Sequence[int]
    ) -> None:
        self._table, self._rule, self._texts, self._widths = table, rule, texts, widths
        self._top = 0
        self._at_top = np.empty(0, np.int64)  # the legal rows with that count
        self._heap: list[tuple[Any, ...]] = []  # the same by the tie rule, and some that fell
        self._seen = 0  # rows

    def _in_tie_order(self, rows: Array) -> list[tuple[Any, ...]]:
        """A key for each row that ends with the row. The lowest wins."""
        table, texts, widths = self._table, self._texts, self._widths
        if self._rule.key is TieKey.POSITION:
            return list(zip(table.first(rows).tolist(), rows.tolist(), strict=True))
        pairs = zip(
            table.left[rows].tolist(), table.right[rows].tolist(), rows.tolist(), strict=True
        )
        if self._rule.key is TieKey.IDS:
            return list(pairs)
        if self._rule.key is TieKey.JOINED:
            return [(widths[a] + widths[b], texts[a] + texts[b], a, b, row) for a, b, row in pairs]
        if self._rule.descending:
            return [
                (_descending(texts[a]), _descending(texts[b]), -a, -b, row) for a, b, row in pairs
            ]
        return [(texts[a], texts[b], a, b, row) for a, b, row in pairs]

    def by_count(self, legal: Array) -> tuple[int, int]:
        """No count rises, so all rows are looked at only when the top count has run out."""
        count = self._table.count
        new = self._seen + ((count[self._seen :] == self._top) & legal[self._seen :]).nonzero()[0]
        self._seen = len(count)
        self._at_top = np.concatenate((self._at_top[count[self._at_top] == self._top], new))
        if len(self._at_top):
            for key in self._in_tie_order(new):
                heapq.heappush(self._heap, key)
        else:
            legal_count = np.where(legal, count, 0)
            self._top = int(legal_count.max(initial=0))
            if not self._top:
                return NONE, 0
            self._at_top = np.flatnonzero(legal_count == self._top)
            self._heap = sorted(self._in_tie_order(self._at_top))
        while count[self._heap[0][-1]] != self._top:
            heapq.heappop(self._heap)
        return self._heap[0][-1], len(self._at_top)

    def by_ratio(self, legal: Array, uses: Array, min_count: int) -> tuple[int, int]:
        """Floats weed out, and fractions decide. If no pair has the minimum count, any is given."""
        table = self._table
        rows = np.flatnonzero(legal & (table.count >= max(min_count, 1)))
        if not len(rows):
            rare = np.flatnonzero(legal & (table.count > 0))
            return int(rare[0]) if len(rare) else NONE, 0
        counts, lefts, rights = table.count[rows], uses[table.left[rows]], uses[table.right[rows]]
        scores = counts / lefts / rights
        near = np.flatnonzero(scores >= scores.max() * (1 - 1e-12))
        parts = list(zip(*(part[near].tolist() for part in (counts, lefts, rights)), strict=True))
        exact = {part: Fraction(part[0], part[1] * part[2]) for part in set(parts)}
        top = max(exact.values())
        best = {part for part, score in exact.items() if score == top}
        tied = rows[near[[part in best for part in parts]]]
        return min(self._in_tie_order(tied))[-1], len(tied)
