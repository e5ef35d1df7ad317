"""A corpus laid end to end for the stage: in order, or as its distinct words.

A *place* counts base symbols along that line, so it names the same spot at every step.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpe_viz.core.support.arrays import Array, Groups
from bpe_viz.core.training.merging.segmentation import Segmentation

DOCUMENT_END = -1  # this stands in place of a token's id
CHUNK = 1 << 18
RARE = 1000  # a word that occurs more often is soon found by searching, and needs no index


class Token(NamedTuple):
    place: int
    id: int
    joined: bool  # in the same word as the token before
    weight: int  # its word's count, where that is shown


@dataclass(frozen=True, eq=False)
class Passage:
    segmentation: Segmentation
    order: Array  # word numbers; -1 - n is the separator `separators[n]`
    starts: Array  # each item's place, and at last the end
    rare: Groups | None  # each rare word's indexes in `order`; distinct words need none
    separators: tuple[int, ...]
    distinct: bool

    @staticmethod
    def of_distinct_words(segmentation: Segmentation) -> "Passage":
        symbols = segmentation.symbols
        order = np.arange(len(symbols.counts))
        return Passage(segmentation, order, symbols.offsets, None, (), True)

    @staticmethod
    def in_order(
        segmentation: Segmentation,
        order: Array,
        specials: list[int],
        earlier: "Passage | None" = None,
    ) -> "Passage":
        """Lay the words out as the corpus has them. An `earlier` preview's places are reused."""
        separators = (DOCUMENT_END, *specials)
        if earlier:
            return replace(earlier, segmentation=segmentation, separators=separators)
        widths = np.append(np.diff(segmentation.symbols.offsets), [1] * len(separators))
        starts = np.zeros(len(order) + 1, np.uint32)
        for low in range(0, len(order), CHUNK):
            words = order[low : low + CHUNK]
            ends = np.cumsum(widths[words]) + int(starts[low])
            starts[low + 1 : low + 1 + len(ends)] = np.minimum(ends, 2**32 - 1)
        is_rare = np.append(segmentation.symbols.counts <= RARE, [False] * len(separators))
        rare = Groups.of(order, is_rare[order], len(widths))
        return Passage(segmentation, order, starts, rare, separators, False)

    @cached_property
    def length(self) -> int:
        return int(self.starts[-1])

    def index_at(self, place: int) -> int:
        return bisect_right(self.starts.data, place) - 1

    def positions_of(self, places: Array) -> Array:
        """Translate places, which must lie inside words, into positions in the distinct words."""
        indexes = np.searchsorted(self.starts, places.astype(self.starts.dtype), "right") - 1
        offsets = self.segmentation.symbols.offsets
        positions: Array = offsets[self.order[indexes]] + places - self.starts[indexes]
        return positions

    def word_start(self, place: int) -> int:
        return int(self.starts.item(self.index_at(place)))

    def token_start(self, place: int, step: int) -> int:
        if place >= self.length:
            return self.length
        index = self.index_at(place)
        start, word = int(self.starts.item(index)), self.order.item(index)
        if word < 0 or place == start:
            return start
        shift = int(self.segmentation.symbols.offsets.item(word)) - start
        return self.segmentation.token_start(place + shift, step) - shift

    def settled(self, place: int, step: int, reach: int = 16) -> int:
        """Move a place back to the start of its word or, deep inside a word, of its token."""
        if not self.length:
            return 0
        place = min(max(place, 0), self.length - 1)
        start = self.word_start(place)
        return start if place - start < reach else self.token_start(place, step)

    def tokens(self, place: int, step: int) -> Iterator[Token]:
        """Yield the tokens that start at this place or later."""
        segmentation, symbols = self.segmentation, self.segmentation.symbols
        # A memory view gives single numbers several times faster than its array.
        order, starts, offsets = self.order.data, self.starts.data, symbols.offsets.data
        first = self.token_start(place, step)
        for index in range(self.index_at(first), len(order)):
            word, start = order[index], starts[index]
            if word < 0:
                yield Token(start, self.separators[-1 - word], False, 0)
                continue
            weight = symbols.counts.item(word) if self.distinct else 0
            shift = offsets[word] - start
            low, high = max(start, first) + shift, starts[index + 1] + shift
            for at, id in segmentation.tokens(low, high, step, shift):
                if at >= place:
                    yield Token(at, id, at > start, weight)
