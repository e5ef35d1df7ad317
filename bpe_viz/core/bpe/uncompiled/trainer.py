"""Makes rounds on a `PairTable` under a task's limits and forced rounds, and writes them down."""

import numpy as np

from bpe_viz.core.arrays import Array, with_room
from bpe_viz.core.bpe.record import COLUMNS, NEVER, CountLog, Record, Task, nothing_joined
from bpe_viz.core.bpe.uncompiled.pair_table import NONE, PairTable
from bpe_viz.core.bpe.uncompiled.winners import Winners
from bpe_viz.core.legality import WIDTH, Obstacle, Traits
from bpe_viz.core.stop import Stop
from bpe_viz.core.ties import TIE_RULES


class UncompiledTrainer:
    def __init__(self, task: Task) -> None:
        symbols, base = task.symbols, len(task.texts)
        merges = min(task.merges, len(symbols.ids))
        self._task, self._table, self.rounds = task, PairTable(symbols), 0

        # By token.
        self._texts, self._text_size = list(task.texts), sum(map(len, task.texts))
        self._widths = [1] * base
        self._traits = np.zeros((base + merges, len(Traits._fields)), np.int64)
        if task.legality and base:
            self._traits[:base] = task.legality.base
            self._widths = self._traits[:base, WIDTH].tolist()
        self._uses = np.zeros(base + merges, np.int64)
        if task.by_ratio:
            self._uses[:base] = symbols.weighed_sums(symbols.ids, base)

        # By row of the table: whether it may merge, and where the log has its current count.
        self._legal: Array = np.empty(0, bool)
        self._entry: Array = np.empty(0, np.int64)

        self._winners = Winners(self._table, TIE_RULES[task.tie], self._texts, self._widths)
        self._rounds = np.zeros((merges, COLUMNS), np.int64)
        self._joined_at = nothing_joined(symbols.offsets)
        self._log = [np.empty(0, kind) for kind in (np.int64, np.int64, np.int32, np.int32)]
        self._ends, self._logged = np.zeros(merges + 1, np.int64), 0
        self._note_step(fallen=np.empty(0, np.int64), first_new=0)

    def advance(self) -> Stop | None:
        task, table = self._task, self._table
        if self.rounds >= task.merges:
            return Stop.MERGES
        legal = self._legal[: table.size]
        if task.by_ratio:
            row, tied = self._winners.by_ratio(legal, self._uses, task.min_count)
        else:
            row, tied = self._winners.by_count(legal)
        forced = self._forced_row(legal)
        if forced != NONE:
            row = forced
        elif row == NONE:
            return Stop.NO_PAIRS
        elif table.count[row] < task.min_count:
            return Stop.MIN_COUNT
        left, right, count = int(table.left[row]), int(table.right[row]), int(table.count[row])
        if self._text_size + len(self._texts[left]) + len(self._texts[right]) > task.most_text:
            return Stop.TEXT_LIMIT

        new, first_new = self._add_token(left, right), table.size
        absorbed, replaced, fallen = table.merge(row, new)
        self._uses[new] = replaced
        self._uses[left] -= replaced
        self._uses[right] -= replaced
        self._rounds[self.rounds] = left, right, count, replaced, tied, forced != NONE
        self.rounds += 1
        self._joined_at[absorbed] = self.rounds
        self._note_step(fallen, first_new)
        return None

    def _forced_row(self, legal: Array) -> int:
        if (pair := self._task.forced.get(self.rounds + 1)) is None:
            return NONE
        table = self._table
        is_it = (table.left == pair[0]) & (table.right == pair[1]) & (table.count > 0) & legal
        return int(is_it.argmax()) if is_it.any() else NONE

    def _add_token(self, left: int, right: int) -> int:
        new = len(self._texts)
        self._texts.append(self._texts[left] + self._texts[right])
        self._text_size += len(self._texts[new])
        self._widths.append(self._widths[left] + self._widths[right])
        if self._task.legality:
            halves = [Traits(*self._traits[id].tolist()) for id in (left, right)]
            self._traits[new] = halves[0].joined(halves[1])
        return new

    def _are_legal(self, lefts: Array, rights: Array) -> Array:
        legality, texts = self._task.legality, self._texts
        if not legality:
            return np.ones(len(lefts), bool)
        legal: Array = legality.obstacles(self._traits, lefts, rights, {}) == Obstacle.NONE
        if legality.taken:
            pairs = zip(lefts.tolist(), rights.tolist(), strict=True)
            legal &= np.array([texts[a] + texts[b] not in legality.taken for a, b in pairs], bool)
        return legal

    def _note_step(self, fallen: Array, first_new: int) -> None:
        """Judge the new rows, close the log's entries of those that fell, and open new ones."""
        table = self._table
        self._legal, self._entry = (with_room(a, table.size) for a in (self._legal, self._entry))
        new = slice(first_new, table.size)
        self._legal[new] = self._are_legal(table.left[new], table.right[new])

        rows = np.concatenate((fallen[table.count[fallen] > 0], np.arange(first_new, table.size)))
        entries = slice(self._logged, self._logged + len(rows))
        self._log = [with_room(column, entries.stop) for column in self._log]
        pairs, counts, firsts, untils = self._log
        untils[self._entry[fallen]] = self.rounds
        pairs[entries] = table.left[rows] << 32 | table.right[rows]
        counts[entries], firsts[entries] = table.count[rows], table.first(rows)
        untils[entries] = NEVER
        self._entry[rows] = np.arange(entries.start, entries.stop)
        self._ends[self.rounds] = self._logged = entries.stop

    def record(self) -> Record:
        pairs, counts, firsts, untils = (column[: self._logged] for column in self._log)
        log = CountLog(pairs, counts, firsts, untils, self._ends[: self.rounds + 1])
        return Record(self._rounds[: self.rounds], log, self._joined_at)
