"""Owns the incremental trainer's arrays, and grows them between calls of the kernel.

For example, 2 merges of the word `aaab`: the constructor links its four nodes and logs the counts
(a, a): 2 and (a, b): 1. One `advance()` makes both rounds and gives `Stop.MERGES`. On a large
corpus it gives None whenever the budget or an array runs out, and the next call goes on from there.

Memory that was never written costs nothing, so most arrays are sized generously and seldom copied.
"""

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of, with_room
from bpe_viz.core.bpe.compiled import rounds as kernels
from bpe_viz.core.bpe.record import COLUMNS, CountLog, Record, Task, nothing_joined
from bpe_viz.core.legality import Legality, Traits
from bpe_viz.core.stop import Stop

# Occurrences merged in one call: a few hundredths of a second, so that Cancel is quick.
BUDGET = 200_000
# Up to this many base symbols, listing every possible pair is quicker than finding those in use.
_SMALL_ALPHABET = 512
_STOPS = {
    kernels.DONE: Stop.MERGES,
    kernels.NO_PAIRS: Stop.NO_PAIRS,
    kernels.MIN_COUNT: Stop.MIN_COUNT,
    kernels.TEXT_LIMIT: Stop.TEXT_LIMIT,
}


def _first_pairs(ids: Array, base: int) -> tuple[Array, Array]:
    """A row for each pair of base symbols that may occur, and nodes that name theirs."""
    nodes = np.empty(len(ids), kernels.NODE)
    pair_at = nodes["pair"][:-1]
    if base <= _SMALL_ALPHABET:
        keys = np.arange(base * base)
        np.multiply(ids[:-1], base, out=pair_at)
        pair_at += ids[1:]
    else:
        keys, pair_at[:] = np.unique(ids[:-1] * np.int64(base) + ids[1:], return_inverse=True)
    pairs = np.zeros(len(keys), kernels.PAIR)
    pairs["left"], pairs["right"] = np.divmod(keys, max(base, 1))
    return pairs, nodes


class CompiledTrainer:
    def __init__(self, task: Task) -> None:
        symbols, base, size = task.symbols, len(task.texts), len(task.symbols.ids)
        merges = min(task.merges, size + 1)
        self._state = np.zeros(1, kernels.STATE)
        self._weights, self._keeps_steps = symbols.counts, task.keeps_steps
        pairs, self._nodes = _first_pairs(symbols.ids, base)
        # Each position is listed once, and can be absorbed once, which lists two more.
        self._occurrences = np.empty(3 * size, np.int32)
        self._pending = np.empty(size, kernels.PENDING)
        index = self._nodes, self._occurrences, pairs
        kernels.link(self._state, index, symbols.offsets, self._weights)
        self._pairs = with_room(pairs, len(pairs) + size)  # more than real text needs
        self._logged = np.full(len(pairs), kernels.NONE, kernels.LOGGED)

        self._state[["pairs_used", "base", "merges"]] = len(pairs), base, merges
        self._state[["floor", "keeps_steps"]] = pairs["count"].max(initial=0) + 1, task.keeps_steps
        self._state[["min_count", "most_text"]] = task.min_count, task.most_text
        self._state["tie"] = kernels.TIES.index(task.tie)

        taken = sorted(task.legality.taken) if task.legality else []
        self._state["first_taken"] = base + merges
        self._tokens = np.zeros(base + merges + len(taken), kernels.TOKEN)
        self._tokens["as_left"] = self._tokens["as_right"] = kernels.NONE
        self._tokens["span"] = 1
        self._describe_base(task)
        room = max(task.most_text, sum(map(len, task.texts)))
        self._texts = np.empty(room + sum(map(len, taken)), np.uint8)  # untouched is free
        self._store_texts(task.texts, 0, 0)
        self._store_texts(taken, base + merges, room)

        self._heap: Array = np.empty(0, kernels.HEAP_ITEM)
        self._ties: Array = np.empty(0, kernels.HEAP_ITEM)
        most_touched = kernels.TOUCHED_PER_TOKEN * (base + merges) + kernels.TOUCHED_SPARE
        self._touched = np.empty(most_touched, np.int32)
        self._log = [np.empty(0, kind) for kind in (np.int64, np.int64, np.int32, np.int32)]
        self._ends = np.full(merges + 1, kernels.NOT_LOGGED, np.int64)
        self._rounds = np.zeros((merges, COLUMNS), np.int64)
        self._forced = np.full((merges, 2), kernels.NONE, np.int64)
        for round, pair in task.forced.items():
            if 1 <= round <= merges:
                self._forced[round - 1] = pair
        self._joined_at = nothing_joined(symbols.offsets if task.keeps_steps else np.zeros(1, int))
        self._call(budget=0)  # logs step 0

    def _store_texts(self, texts: list[bytes], first_row: int, first_byte: int) -> None:
        offsets = first_byte + offsets_of(np.array([len(text) for text in texts], np.int64))
        rows = self._tokens[first_row : first_row + len(texts)]
        rows["start"], rows["stop"] = offsets[:-1], offsets[1:]
        self._texts[first_byte : offsets[-1]] = np.frombuffer(b"".join(texts), np.uint8)

    def _describe_base(self, task: Task) -> None:
        base, symbols = len(task.texts), task.symbols
        legality = task.legality or Legality([Traits(1, 0, 0, id) for id in range(base)])
        self._state[["restricted", "by_ratio"]] = bool(task.legality), task.by_ratio
        self._state[["most_width", "barred_left", "barred_right"]] = (
            legality.most_width,
            *legality.barred,
        )
        for name, column in zip(Traits._fields, zip(*legality.base, strict=True), strict=False):
            self._tokens[name][:base] = column
        if task.by_ratio:
            self._tokens["uses"][:base] = symbols.weighed_sums(symbols.ids, base)

    @property
    def rounds(self) -> int:
        return int(self._state["round"][0])

    def advance(self) -> Stop | None:
        return _STOPS.get(self._call(BUDGET))

    def _make_room(self) -> None:
        state, room = self._state[0], 2 * len(self._touched)
        pairs, entries = int(state["pairs_used"]), int(state["log_used"])
        self._pairs = with_room(self._pairs, pairs + room)
        if len(self._heap) < len(self._pairs):
            self._heap = with_room(self._heap[: state["heap_used"]], len(self._pairs))
            self._ties = with_room(self._ties[: state["ties_used"]], len(self._pairs))
        if self._keeps_steps:
            self._logged = with_room(self._logged, len(self._pairs))
            entries = entries or pairs  # step 0 logs each pair at most once
        for at in range(len(self._log)):  # one at a time, so that only one exists twice
            self._log[at] = with_room(self._log[at], entries + room)

    def _call(self, budget: int) -> int:
        self._make_room()
        keys, counts, firsts, untils = self._log
        return kernels.train(
            self._state,
            (self._nodes, self._occurrences, self._pairs),
            self._weights,
            self._tokens,
            self._texts,
            self._heap,
            self._ties,
            self._pending,
            self._logged,
            self._touched,
            (keys, counts, firsts, untils),
            self._ends,
            self._rounds,
            self._forced,
            self._joined_at,
            budget,
        )

    def record(self) -> Record:
        ends = self._ends[: self.rounds + 1]
        keys, counts, firsts, untils = (column[: ends[-1]] for column in self._log)
        log = CountLog(keys, counts, firsts, untils, ends)
        return Record(self._rounds[: self.rounds], log, self._joined_at)
