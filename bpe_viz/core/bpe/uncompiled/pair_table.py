"""Where each pair stands and how often, kept up to date a whole round at a time.

A pair is known by its row. All its occurrences arise in one round, and later only go. So they are
listed once, in rising order, and a listed position counts for as long as `pair_at` agrees.

For example, `abab` lists 0 and 2 for (a, b), and 1 for (b, a). Merging (a, b) into X ends the pairs
at 0, 1 and 2, and adds a row for (X, X), which lists 0.
"""

import numpy as np

from bpe_viz.core.arrays import Array, with_room
from bpe_viz.core.bpe.symbols import Symbols

NONE = -1  # no pair or position. Arrays by position have a spare last item, which this indexes
_COLUMNS = 5
FEW = 40  # occurrences; up to here, a loop is quicker than numpy's many calls
_PACKED_BITS = 63


def _sorted_by_key(keys: Array, positions: Array, bound: int, size: int) -> tuple[Array, Array]:
    """Of equal keys, by position. Keys are below `bound`, and rising positions below `size`."""
    shift = size.bit_length()
    if bound.bit_length() + shift > _PACKED_BITS:
        order = keys.argsort(kind="stable")
        return keys[order], positions[order]
    # Sorting numbers is several times faster than finding their order.
    packed = keys << shift
    packed |= positions
    packed.sort()
    return packed >> shift, packed & (1 << shift) - 1


class PairTable:
    def __init__(self, symbols: Symbols) -> None:
        size, offsets = len(symbols.ids), symbols.offsets
        self._tokens, self._weights = symbols.ids.astype(np.int32), symbols.weights()
        self._before = np.arange(-1, size, dtype=np.int32)
        self._after = np.arange(1, size + 2, dtype=np.int32)
        self._before[offsets] = self._after[offsets - 1] = NONE
        self._pair_at = np.full(size + 1, NONE, np.int32)
        # Each replacement absorbs a position and lists at most two.
        self._listed, self._listed_used = np.empty(3 * size, np.int32), 0
        self._columns, self.size = np.empty((_COLUMNS, 0), np.int64), 0
        self._add(np.flatnonzero(self._after != NONE), int(symbols.ids.max(initial=0)) + 1)

    def _resize(self, size: int) -> None:
        if size > self._columns.shape[1]:
            self._columns = np.array([with_room(column, size) for column in self._columns])
        self.size = size
        # `_start` and `_stop` are a range of `_listed` that begins with a true occurrence.
        self.left, self.right, self.count, self._start, self._stop = self._columns[:, :size]

    def first(self, rows: Array) -> Array:
        """The earliest position of pairs that occur."""
        positions: Array = self._listed[self._start[rows]]
        return positions

    def _add(self, positions: Array, tokens: int) -> None:
        """Rows for the new pairs at these rising positions. Ids are below `tokens`."""
        keys = self._tokens[positions] * np.int64(tokens)
        keys += self._tokens.take(self._after[positions])
        keys, positions = _sorted_by_key(keys, positions, tokens * tokens, len(self._tokens))
        is_bound = np.ones(len(keys) + 1, bool)
        is_bound[1:-1] = keys[1:] != keys[:-1]
        bounds, old, used = is_bound.nonzero()[0], self.size, self._listed_used
        starts = bounds[:-1]
        self._resize(old + len(starts))
        self.left[old:], self.right[old:] = np.divmod(keys[starts], tokens)
        self.count[old:] = np.add.reduceat(self._weights[positions], starts)
        self._start[old:], self._stop[old:] = used + starts, used + bounds[1:]
        rows = np.arange(old, self.size, dtype=np.int32)
        self._pair_at[positions] = rows.repeat(bounds[1:] - starts)
        self._listed_used += len(positions)
        self._listed[used : self._listed_used] = positions

    def _to_replace(self, row: int) -> Array:
        """From left to right, so only every other one in a run such as `aaaa`."""
        listed = self._listed[self._start[row] : self._stop[row]]
        at: Array = listed[self._pair_at[listed] == row]
        if self.left[row] == self.right[row]:
            index = np.arange(len(at))
            overlaps = np.append(False, at[1:] == self._after[at[:-1]])
            run_start = np.maximum.accumulate(np.where(overlaps, 0, index))
            at = at[(index - run_start) % 2 == 0]
        return at

    def merge(self, row: int, new: int) -> tuple[Array, int, Array]:
        """Gives the absorbed positions, their weight, and the older rows whose counts fell."""
        if self._stop[row] - self._start[row] <= FEW:
            return self._merge_few(row, new)
        at = self._to_replace(row)
        absorbed, before = self._after[at], self._before[at]
        after = self._after[absorbed]
        before[1:][before[1:] == absorbed[:-1]] = NONE  # the neighbour is replaced too
        ending = np.concatenate((before[before != NONE], at, absorbed[after != NONE]))
        rows = self._pair_at[ending]
        np.subtract.at(self.count, rows, self._weights[ending])
        self._pair_at[ending] = NONE
        fallen = np.unique(rows)
        alive = fallen[self.count[fallen] > 0]
        self._drop_ended_starts(alive[self._pair_at[self.first(alive)] != alive].tolist())

        self._tokens[at], self._after[at], self._before[after] = new, after, at
        starting = np.column_stack((before, np.where(after != NONE, at, NONE))).ravel()
        self._add(starting[starting != NONE], new + 1)
        return absorbed, int(self._weights[at].sum()), fallen

    def _merge_few(self, row: int, new: int) -> tuple[Array, int, Array]:
        """The same, an occurrence at a time. A memoryview's items are quicker than an array's."""
        tokens, weights, count = self._tokens.data, self._weights.data, self.count.data
        before, after, pair_at = self._before.data, self._after.data, self._pair_at.data
        absorbed, replaced, fallen, starting = [], 0, set(), set()
        for at in self._listed[self._start[row] : self._stop[row]].tolist():
            if pair_at[at] != row:
                continue
            absorbed.append(after[at])
            replaced += weights[at]
            for ending in (before[at], at, after[at]):
                if pair_at[ending] != NONE:
                    count[pair_at[ending]] -= weights[at]
                    fallen.add(pair_at[ending])
                    pair_at[ending] = NONE
            tokens[at], after[at] = new, after[after[at]]
            before[after[at]] = at
            starting |= {before[at], at}
        self._drop_ended_starts([row for row in fallen if count[row]])
        self._add_few([at for at in sorted(starting) if at != NONE and after[at] != NONE])
        return np.array(absorbed), replaced, np.array(sorted(fallen))

    def _add_few(self, positions: list[int]) -> None:
        tokens, weights, after = self._tokens.data, self._weights.data, self._after.data
        by_pair: dict[tuple[int, int], list[int]] = {}
        for at in positions:
            by_pair.setdefault((tokens[at], tokens[after[at]]), []).append(at)
        old, listed, pair_at = self.size, self._listed.data, self._pair_at.data
        self._resize(old + len(by_pair))
        for row, (pair, places) in enumerate(by_pair.items(), old):
            start, count = self._listed_used, 0
            for index, at in enumerate(places, start):
                listed[index], pair_at[at] = at, row
                count += weights[at]
            self._listed_used += len(places)
            self._columns[:, row] = *pair, count, start, self._listed_used

    def _drop_ended_starts(self, rows: list[int]) -> None:
        pair_at, listed, start = self._pair_at.data, self._listed.data, self._start.data
        for row in rows:
            while pair_at[listed[start[row]]] != row:
                start[row] += 1
