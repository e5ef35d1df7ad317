"""A corpus laid end to end for the stage: in order, or as its distinct words.

A *place* counts base symbols along that line, so it names the same spot at every step.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.grouping import Groups
from bpe_viz.core.training.merging.segmentation import Segmentation

DOCUMENT_END = -1  # in place of a token id
_CHUNK = 1 << 18
_RARE = 1000  # occurrences of a word. A commoner one is soon found by searching
_FEW_WORDS = 500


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
        """An earlier passage of the same run lends its places."""
        separators = (DOCUMENT_END, *specials)
        if earlier:
            return replace(earlier, segmentation=segmentation, separators=separators)
        widths = np.append(np.diff(segmentation.symbols.offsets), [1] * len(separators))
        starts = np.zeros(len(order) + 1, np.uint32)
        for low in range(0, len(order), _CHUNK):
            words = order[low : low + _CHUNK]
            ends = np.cumsum(widths[words]) + int(starts[low])
            starts[low + 1 : low + 1 + len(ends)] = np.minimum(ends, 2**32 - 1)
        is_rare = np.append(segmentation.symbols.counts <= _RARE, [False] * len(separators))
        rare = Groups.of(order, is_rare[order], len(widths))
        return Passage(segmentation, order, starts, rare, separators, False)

    @cached_property
    def length(self) -> int:
        return int(self.starts[-1])

    def index_at(self, place: int) -> int:
        return bisect_right(self.starts.data, place) - 1

    def positions_of(self, places: Array) -> Array:
        """Of places that lie in words."""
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
        """A place to start showing from: the word's start or, deep in a word, its token's."""
        if not self.length:
            return 0
        place = min(max(place, 0), self.length - 1)
        start = self.word_start(place)
        return start if place - start < reach else self.token_start(place, step)

    def tokens(self, place: int, step: int) -> Iterator[Token]:
        """Those that start at this place or later, lazily, to the end."""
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


class Occurrences:
    """Where, along a passage, something occurs that is known by its positions."""

    def __init__(self, passage: Passage, positions: Array) -> None:
        self._passage, self._positions = passage, positions
        self._words = passage.segmentation.symbols.word_at(positions)

    @cached_property
    def _per_word(self) -> Array:
        passage, counts = self._passage, self._passage.segmentation.symbols.counts
        per_word = np.bincount(self._words, minlength=len(counts) + len(passage.separators))
        return per_word * counts if passage.distinct else per_word

    @cached_property
    def _listed(self) -> Array | None:
        """The indexes of all items that have one; None where they are too many to list."""
        if len(self._words) > 4 * _FEW_WORDS:
            return None
        words, passage = np.unique(self._words), self._passage
        if passage.rare is None:
            return words
        if len(words) > _FEW_WORDS or (passage.segmentation.symbols.counts[words] > _RARE).any():
            return None
        return passage.rare.union(words)

    def _places_in(self, index: int) -> Array:
        word = int(self._passage.order[index])
        low, high = self._words.searchsorted(word), self._words.searchsorted(word + 1)
        shift = int(self._passage.starts[index]) - self._passage.segmentation.symbols.offsets[word]
        places: Array = self._positions[low:high] + shift
        return places

    @cached_property
    def first(self) -> int | None:
        return self.between(0, None)

    def near(self, place: int, words: int) -> bool:
        """Whether there is one in this many words from a place."""
        index = max(0, self._passage.index_at(place))
        return len(self._holders(index, index + words)) > 0

    def count_before(self, place: int) -> int:
        """Weighed by the words' counts where those are shown."""
        if self.first is None or place <= self.first:
            return 0
        passage = self._passage
        index = passage.index_at(place)
        weight = passage.segmentation.symbols.counts[index] if passage.distinct else 1
        total = (self._places_in(index) < place).sum() * weight
        for low in range(passage.index_at(self.first), index, _CHUNK):
            total += self._per_word.take(passage.order[low : min(low + _CHUNK, index)]).sum()
        return int(total)

    def _holders(self, low: int, high: int) -> Array:
        """The indexes of the items in this range that have one."""
        if (listed := self._listed) is not None:
            return listed[listed.searchsorted(low) : listed.searchsorted(high)]
        return low + np.flatnonzero(self._per_word.take(self._passage.order[low:high]))

    def following(self, place: int) -> int | None:
        """The first one from this place on."""
        if self.first is None or place <= self.first:
            return self.first
        return self.between(place, None)

    def between(self, place: int, stop: int | None) -> int | None:
        """The first one from a place on, if it is below `stop`."""
        passage = self._passage
        stop = passage.length if stop is None else min(stop, passage.length)
        low = max(0, passage.index_at(place))
        end = len(passage.order) if stop == passage.length else passage.index_at(stop) + 1
        size = 1024 if self._listed is None else end
        while low < end:
            for index in self._holders(low, low + size)[:2].tolist():
                places = self._places_in(index)
                if places[-1] >= place:
                    found = int(places[places.searchsorted(place)])
                    return found if found < stop else None
            low, size = low + size, min(4 * size, _CHUNK // 2)
        return None

    def preceding(self, place: int) -> int | None:
        """The last one before this place."""
        if self.first is None or place <= self.first:
            return None
        for high in range(self._passage.index_at(place) + 1, 0, -_CHUNK):
            for index in self._holders(max(0, high - _CHUNK), high)[::-1][:2]:
                places = self._places_in(int(index))
                if places[0] < place:
                    return int(places[np.searchsorted(places, place) - 1])
        return None

    def after(self, place: int) -> int | None:
        """The next one from this place on; past the last, the first again."""
        found = self.following(place)
        return self.first if found is None else found
