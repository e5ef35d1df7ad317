"""Owns the incremental trainer's arrays, and grows them between calls of the kernel.

For example, 2 merges of the word `aaab`: the constructor links its four nodes and logs the counts
(a, a): 2 and (a, b): 1. One `advance()` makes both rounds and gives `Stop.MERGES`. On a large
corpus it gives None whenever the budget or an array runs out, and the next call goes on from there.
"""

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of, sum_by, with_room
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
    """A record for each pair of base symbols that may occur, and the one at each position."""
    pair_at: Array
    if base <= _SMALL_ALPHABET:
        keys, pair_at = np.arange(base * base), ids[:-1] * np.int32(base) + ids[1:]
    else:
        key_at = ids[:-1].astype(np.int64) * base + ids[1:]
        keys, pair_at = np.unique(key_at, return_inverse=True)
    pairs = np.zeros(len(keys), kernels.PAIR)
    pairs["left"], pairs["right"] = np.divmod(keys, max(base, 1))
    pairs["head"] = pairs["tail"] = pairs["log_entry"] = kernels.NONE
    return pairs, pair_at.astype(np.int32, copy=False)


class CompiledTrainer:
    def __init__(self, task: Task) -> None:
        symbols, base = task.symbols, len(task.texts)
        merges = min(task.merges, len(symbols.ids) + 1)
        self._pairs, pair_at = _first_pairs(symbols.ids, base)
        self._nodes = np.empty(len(symbols.ids), kernels.NODE)
        kernels.link(pair_at, symbols.offsets, symbols.counts, self._nodes, self._pairs)

        self._state = np.zeros(1, kernels.STATE)
        self._state[["pairs_used", "base", "merges"]] = len(self._pairs), base, merges
        self._state[["min_count", "most_text"]] = task.min_count, task.most_text
        self._state["tie"] = kernels.TIES.index(task.tie)

        taken = sorted(task.legality.taken) if task.legality else []
        self._state["first_taken"] = base + merges
        self._tokens = np.zeros(base + merges + len(taken), kernels.TOKEN)
        self._tokens["as_left"] = self._tokens["as_right"] = kernels.NONE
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
        self._joined_at = nothing_joined(symbols.offsets)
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
            self._tokens["uses"][:base] = sum_by(symbols.ids, symbols.weights(), base)

    @property
    def rounds(self) -> int:
        return int(self._state["round"][0])

    def advance(self) -> Stop | None:
        return _STOPS.get(self._call(BUDGET))

    def _call(self, budget: int) -> int:
        pairs, entries = int(self._state["pairs_used"][0]), int(self._state["log_used"][0])
        room = 2 * len(self._touched)
        self._pairs = with_room(self._pairs, pairs + room)
        self._heap = with_room(self._heap, len(self._pairs))
        self._ties = with_room(self._ties, len(self._pairs))
        log_size = entries if entries else pairs  # step 0 logs each pair at most once
        self._log = [with_room(column, log_size + room) for column in self._log]
        keys, counts, firsts, untils = self._log
        return kernels.train(
            self._state,
            self._nodes,
            self._pairs,
            self._tokens,
            self._texts,
            self._heap,
            self._ties,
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
