"""A corpus laid end to end for the stage: in order, or as its distinct words.

A *place* counts base symbols along that line, so it names the same spot at every step.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.segmentation import Segmentation

DOCUMENT_END = -1  # in place of a token id
_CHUNK = 1 << 18
_FEW_OCCURRENCES = 200


class Item(NamedTuple):
    """A word, or a wall, with its tokens as (place, id)."""

    start: int
    stop: int
    count: int  # type: ignore[assignment]  # shown beside a distinct word; 0 otherwise
    tokens: Iterator[tuple[int, int]]


def _section_size(order: Array) -> int:
    return len(order) // 64 + 1


def _sections(order: Array, words: int) -> Array:
    masks, size = np.zeros(words, np.uint64), _section_size(order)
    for bit, low in enumerate(range(0, len(order), size)):
        masks[order[low : low + size]] |= np.uint64(1 << bit)
    return masks


@dataclass(frozen=True, eq=False)
class Passage:
    segmentation: Segmentation
    order: Array  # word numbers; -1 - n is the wall `walls[n]`
    starts: Array  # each item's place, and at last the end
    # For each word, a bit for each of the 64 sections of `order` that it occurs in.
    sections: Array
    walls: tuple[int, ...]
    distinct: bool

    @staticmethod
    def of_distinct_words(segmentation: Segmentation) -> "Passage":
        symbols = segmentation.symbols
        order = np.arange(len(symbols.counts))
        return Passage(segmentation, order, symbols.offsets, _sections(order, len(order)), (), True)

    @staticmethod
    def in_order(
        segmentation: Segmentation,
        order: Array,
        specials: list[int],
        earlier: "Passage | None" = None,
    ) -> "Passage":
        """An earlier passage of the same run lends its places."""
        walls = (DOCUMENT_END, *specials)
        if earlier:
            return replace(earlier, segmentation=segmentation, walls=walls)
        widths = np.append(np.diff(segmentation.symbols.offsets), [1] * len(walls))
        starts = np.zeros(len(order) + 1, np.uint32)
        for low in range(0, len(order), _CHUNK):
            words = order[low : low + _CHUNK]
            ends = np.cumsum(widths[words]) + int(starts[low])
            starts[low + 1 : low + 1 + len(ends)] = np.minimum(ends, 2**32 - 1)
        return Passage(segmentation, order, starts, _sections(order, len(widths)), walls, False)

    @property
    def length(self) -> int:
        return int(self.starts[-1])

    def index_at(self, place: int) -> int:
        # The needle has the array's type, or numpy would convert the whole array.
        return int(np.searchsorted(self.starts, self.starts.dtype.type(place), "right")) - 1

    def positions_of(self, places: Array) -> Array:
        """Of places that lie in words."""
        indexes = np.searchsorted(self.starts, places.astype(self.starts.dtype), "right") - 1
        offsets = self.segmentation.symbols.offsets
        positions: Array = offsets[self.order[indexes]] + places - self.starts[indexes]
        return positions

    def word_start(self, place: int) -> int:
        return int(self.starts[self.index_at(place)])

    def token_start(self, place: int, step: int) -> int:
        if place >= self.length:
            return self.length
        index = self.index_at(place)
        start, word = int(self.starts[index]), int(self.order[index])
        if word < 0 or place == start:
            return start
        shift = int(self.segmentation.symbols.offsets[word]) - start
        return self.segmentation.token_start(place + shift, step) - shift

    def settled(self, place: int, step: int, reach: int = 16) -> int:
        """A place to start showing from: the word's start or, deep in a word, its token's."""
        if not self.length:
            return 0
        place = min(max(place, 0), self.length - 1)
        start = self.word_start(place)
        return start if place - start < reach else self.token_start(place, step)

    def items(self, place: int, step: int) -> Iterator[Item]:
        """From a place where a token starts, lazily, to the end."""
        symbols = self.segmentation.symbols
        for low in range(self.index_at(place), len(self.order), 64):
            starts = self.starts[low : low + 65].tolist()
            for at, word in enumerate(self.order[low : low + 64].tolist()):
                start, stop = starts[at], starts[at + 1]
                if word < 0:
                    yield Item(start, stop, 0, iter([(start, self.walls[-1 - word])]))
                    continue
                count = int(symbols.counts[word]) if self.distinct else 0
                shift = int(symbols.offsets[word]) - start
                yield Item(start, stop, count, self._tokens(max(start, place), stop, shift, step))

    def _tokens(self, start: int, stop: int, shift: int, step: int) -> Iterator[tuple[int, int]]:
        for position, id in self.segmentation.tokens(start + shift, stop + shift, step):
            yield position - shift, id


class Occurrences:
    """Where, along a passage, something occurs that is known by its positions."""

    def __init__(self, passage: Passage, positions: Array) -> None:
        symbols = passage.segmentation.symbols
        self._passage, self._positions = passage, positions
        self._words = symbols.word_at(positions)
        self._per_word = np.bincount(
            self._words, minlength=len(symbols.counts) + len(passage.walls)
        )
        if passage.distinct:
            self._per_word = self._per_word * symbols.counts

    def _places_in(self, index: int) -> Array:
        word = int(self._passage.order[index])
        low, high = np.searchsorted(self._words, [word, word + 1])
        shift = int(self._passage.starts[index]) - self._passage.segmentation.symbols.offsets[word]
        places: Array = self._positions[low:high] + shift
        return places

    @cached_property
    def first(self) -> int | None:
        if not len(self._positions):
            return None
        # Words are numbered as they first appear, so the lowest holds the first.
        order, word = self._passage.order, self._words[0]
        mask, size = int(self._passage.sections[word]), _section_size(order)
        low = ((mask & -mask).bit_length() - 1) * size
        return (
            int(self._places_in(low + int((order[low:][:size] == word).argmax()))[0])
            if mask
            else None
        )

    def near(self, place: int, words: int) -> bool:
        """Whether there is one in this many words from a place."""
        index = max(0, self._passage.index_at(place))
        return bool(self._per_word.take(self._passage.order[index : index + words]).any())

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
        order, size = self._passage.order[low:high], _section_size(self._passage.order)
        if len(self._words) <= _FEW_OCCURRENCES:
            bits = (2 << min(63, (high - 1) // size)) - (1 << low // size)
            here = set(self._words[self._passage.sections[self._words] & np.uint64(bits) > 0])
            if not here:
                return np.empty(0, np.int64)
            if len(here) <= 6:  # comparing is several times faster than looking each item up
                return low + np.flatnonzero(np.logical_or.reduce([order == w for w in here]))
        return low + np.flatnonzero(self._per_word.take(order))

    def following(self, place: int) -> int | None:
        """The first one from this place on."""
        if self.first is None or place <= self.first:
            return self.first
        low, size = self._passage.index_at(place), 1024
        while low < len(self._passage.order):
            for index in self._holders(low, low + size)[:2]:
                places = self._places_in(int(index))
                if places[-1] >= place:
                    return int(places[np.searchsorted(places, place)])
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
