"""The Count beat as a real tally: at any moment, the counts of the part that has been swept.

The sweep first passes the pairs in view. It then runs through the rest of the corpus as a trainer
does, one distinct word after another, each with all of its remaining occurrences.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpe_viz.core.support.arrays import Array, sum_by
from bpe_viz.core.tokenizer.pairs import Pair, packed, unpacked
from bpe_viz.core.training.merging.record import WORD_START
from bpe_viz.story.merging.frame import BARS, MergeFrame
from bpe_viz.story.merging.passage import Passage

SWEEP_START, SWEEP_END = 0.12, 0.93  # as shares of the beat
_VIEW_SHARE = 0.6  # the share of the sweep spent on the pairs in view, if there are others
_TICKS = 48
_MOST_A_TICK = 40_000  # symbols, so that a frame stays short. The last tick takes what is left


class SeenPair(NamedTuple):
    pair: Pair
    weight: int  # the occurrences that it stands for
    place: int  # where its right token starts


@dataclass(frozen=True)
class Swept:
    in_view: int  # how many of the pairs in view have been passed
    rest: int = 0  # beyond the view, the sweep has passed all pairs below this position
    done: bool = False


def pairs_passed(pairs: int, share: float) -> int:
    """Return how many pairs the sweep has passed. It starts slowly, so that the eye can follow."""
    return min(pairs, math.ceil(pairs * max(0.0, share) ** 1.8))


class Tally:
    def __init__(
        self, frame: MergeFrame, passage: Passage, seen: Sequence[SeenPair], sees_all: bool
    ) -> None:
        self.seen, self._frame, self._passage = seen, frame, passage
        self._symbols = passage.segmentation.symbols
        self._view_share = 1.0 if sees_all or frame.history is None else _VIEW_SHARE
        finalists = dict.fromkeys(pair for pair, _ in (*frame.counted, *frame.bars))
        self._final_rank = {pair: rank for rank, pair in enumerate(finalists)}
        self._ranked: dict[Swept, list[tuple[Pair, int]]] = {}
        self._rest = {0: np.zeros(1, np.int64)}  # the followed pairs' counts below each position

    def swept(self, progress: float) -> Swept:
        share = (progress - SWEEP_START) / (SWEEP_END - SWEEP_START)
        if share >= 1:
            return Swept(len(self.seen), len(self._symbols.ids), done=True)
        if share <= self._view_share:
            return Swept(pairs_passed(len(self.seen), share / self._view_share))
        tick = int(_TICKS * (share - self._view_share) / (1 - self._view_share))
        return Swept(len(self.seen), self._bounds[tick])

    def share_of_corpus(self, swept: Swept) -> float:
        symbols = self._symbols
        word = min(int(symbols.word_at(np.array(swept.rest))), len(symbols.counts) - 1)
        inside = (swept.rest - symbols.offsets[word]) * symbols.counts[word]
        return float((symbols.running_total[word] + inside) / symbols.total)

    def ranked(self, swept: Swept) -> list[tuple[Pair, int]]:
        """Rank the pairs so far. Beyond the view, only the likely leaders are counted."""
        if swept.done:
            counts = dict((*self._frame.counted, *self._frame.bars))
            return sorted(counts.items(), key=lambda counted: -counted[1])
        if swept not in self._ranked:
            counts = self._with_rest(swept.rest) if swept.rest else self._in_view(swept.in_view)
            last = len(self._final_rank)
            order = sorted(counts, key=lambda p: (-counts[p], self._final_rank.get(p, last)))
            self._ranked[swept] = [(pair, counts[pair]) for pair in order if counts[pair]]
        return self._ranked[swept]

    @cached_property
    def top_in_view(self) -> int:
        return max(self._in_view(len(self.seen)).values(), default=1)

    def _in_view(self, passed: int) -> Counter[Pair]:
        counts = Counter[Pair]()
        for pair, weight, _ in self.seen[:passed]:
            counts[pair] += weight
        return counts

    @cached_property
    def _bounds(self) -> list[int]:
        """The position where each tick ends: after equal shares of the corpus, as time allows."""
        symbols, bounds = self._symbols, [0]
        for tick in range(1, _TICKS):
            wanted = symbols.total * tick // _TICKS
            word = int(np.searchsorted(symbols.running_total, wanted, "right")) - 1
            inside = (wanted - symbols.running_total[word]) // symbols.counts[word]
            bounds.append(min(int(symbols.offsets[word] + inside), bounds[-1] + _MOST_A_TICK))
        return bounds

    @cached_property
    def _followed(self) -> Array:
        in_view = (pair for pair, _ in self._in_view(len(self.seen)).most_common(BARS))
        return np.unique([packed(pair) for pair in (*in_view, *self._final_rank)])

    @cached_property
    def _seen_positions(self) -> list[int]:
        places = np.array([seen.place for seen in self.seen], np.int64)
        positions: list[int] = self._passage.positions_of(places).tolist()
        return positions

    def _with_rest(self, bound: int) -> dict[Pair, int]:
        low = max(position for position in self._rest if position <= bound)
        if low < bound:
            self._rest[bound] = self._rest[low] + self._count_between(low, bound)
        counts = dict(zip(map(unpacked, self._followed), self._rest[bound].tolist(), strict=True))
        for (pair, weight, _), position in zip(self.seen, self._seen_positions, strict=True):
            if position >= bound and pair in counts:
                counts[pair] += weight
        return counts

    def _count_between(self, low: int, high: int) -> Array:
        segmentation, followed = self._passage.segmentation, self._followed
        starts, ids = segmentation.tokens_around(max(0, low - 1), high, self._frame.before)
        wanted = np.zeros(int(max(ids.max(), followed.max() >> 32)) + 1, bool)
        wanted[followed >> 32] = True
        lefts = np.flatnonzero(wanted[ids[:-1]])
        keys, joints = ids[lefts] << 32 | ids[lefts + 1], starts[lefts + 1]
        slots = np.minimum(np.searchsorted(followed, keys), len(followed) - 1)
        found = (followed[slots] == keys) & (segmentation.joined_at[joints] != WORD_START)
        weights = self._symbols.counts[self._symbols.word_at(joints[found])]
        return sum_by(slots[found], weights, len(followed))
