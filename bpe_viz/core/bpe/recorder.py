"""Writes the textbook trainer's recounts down as a log of changes."""

from collections.abc import Mapping, Sequence

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.record import COLUMNS, NEVER, CountLog, Record, nothing_joined, packed
from bpe_viz.core.vocabulary import Pair


class Recorder:
    def __init__(self, offsets: Array) -> None:
        self._fused = nothing_joined(offsets)
        self._rounds: list[Sequence[int]] = []
        self._entries: list[list[int]] = []  # pair, count, first, until
        self._ends: list[int] = []
        self._counts: Mapping[Pair, int] = {}
        self._latest: dict[Pair, list[int]] = {}

    def add_counts(self, counts: Mapping[Pair, int], first: Mapping[Pair, int]) -> None:
        for pair, count in self._counts.items():
            if counts.get(pair) != count:
                self._latest.pop(pair)[3] = len(self._ends)
        for pair, count in counts.items():
            if pair not in self._latest:
                self._latest[pair] = [packed(pair), count, first[pair], NEVER]
                self._entries.append(self._latest[pair])
        self._counts = counts
        self._ends.append(len(self._entries))

    def add_round(self, row: Sequence[int], joined: list[int]) -> None:
        self._rounds.append(row)
        self._fused[joined] = len(self._rounds)

    def record(self) -> Record:
        pair, count, first, until = np.array(self._entries, np.int64).reshape(-1, 4).T.copy()
        log = CountLog(pair, count, first, until, np.array(self._ends))
        return Record(np.array(self._rounds, np.int64).reshape(-1, COLUMNS), log, self._fused)
