"""Finding where a pair occurs along a passage, so that the stage can turn to it."""

from functools import cached_property

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.story.merging.frame import MergeFrame
from bpe_viz.story.merging.passage import CHUNK, RARE, Passage

_FIRST_BOUND = 1 << 16
_GROWTH = 8
_FEW_WORDS = 500


class Occurrences:
    """The places along a passage where a pair occurs, given its positions in the distinct words."""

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
        """The indexes in `order` of all words that hold an occurrence, or None if they are many."""
        if len(self._words) > 4 * _FEW_WORDS:
            return None
        words, passage = np.unique(self._words), self._passage
        if passage.rare is None:
            return words
        if len(words) > _FEW_WORDS or (passage.segmentation.symbols.counts[words] > RARE).any():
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
        """Whether there is an occurrence within this many words from a place."""
        index = max(0, self._passage.index_at(place))
        return len(self._holders(index, index + words)) > 0

    def count_before(self, place: int) -> int:
        """Count the occurrences before a place, times their words' counts where those are shown."""
        if self.first is None or place <= self.first:
            return 0
        passage = self._passage
        index = passage.index_at(place)
        weight = passage.segmentation.symbols.counts[index] if passage.distinct else 1
        total = (self._places_in(index) < place).sum() * weight
        for low in range(passage.index_at(self.first), index, CHUNK):
            total += self._per_word.take(passage.order[low : min(low + CHUNK, index)]).sum()
        return int(total)

    def _holders(self, low: int, high: int) -> Array:
        """List the indexes in this range of `order` whose words hold an occurrence."""
        if (listed := self._listed) is not None:
            return listed[listed.searchsorted(low) : listed.searchsorted(high)]
        return low + np.flatnonzero(self._per_word.take(self._passage.order[low:high]))

    def following(self, place: int) -> int | None:
        if self.first is None or place <= self.first:
            return self.first
        return self.between(place, None)

    def between(self, place: int, stop: int | None) -> int | None:
        """Find the first occurrence from a place on, if it is below `stop`."""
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
            low, size = low + size, min(4 * size, CHUNK // 2)
        return None

    def preceding(self, place: int) -> int | None:
        if self.first is None or place <= self.first:
            return None
        for high in range(self._passage.index_at(place) + 1, 0, -CHUNK):
            for index in self._holders(max(0, high - CHUNK), high)[::-1][:2]:
                places = self._places_in(int(index))
                if places[0] < place:
                    return int(places[np.searchsorted(places, place) - 1])
        return None

    def after(self, place: int) -> int | None:
        """Find the next occurrence from this place on, or past the last one the first again."""
        found = self.following(place)
        return self.first if found is None else found


class WinnerOccurrences:
    """The occurrences of a round's winner, worked out only as far along the passage as is asked.

    A frequent winner stands in millions of places, and the stage needs the first few. A symbol's
    position is never above its place, so the positions below a bound give all places below it.
    """

    def __init__(self, passage: Passage, frame: MergeFrame) -> None:
        self._passage, self._frame = passage, frame
        self._look_below(_FIRST_BOUND)
        self.first = self.following(0)

    def _look_below(self, bound: int) -> None:
        positions, is_all = self._frame.positions_below(bound)
        self._known = Occurrences(self._passage, positions)
        self._bound = None if is_all else bound

    def _up_to(self, place: int) -> Occurrences:
        if self._bound is not None and place >= self._bound:
            self._look_below(max(_GROWTH * self._bound, 2 * place))
        return self._known

    def may_be_near(self, place: int, words: int) -> bool:
        """Return False only if it is certain that none lies within this many words from a place."""
        return self._bound is not None or self._known.near(place, words)

    def count_before(self, place: int) -> int:
        return self._up_to(place).count_before(place)

    def preceding(self, place: int) -> int | None:
        return self._up_to(place).preceding(place)

    def following(self, place: int) -> int | None:
        found = self._up_to(place).between(place, self._bound)
        while found is None and self._bound is not None:
            found = self._up_to(self._bound).between(place, self._bound)
        return found

    def after(self, place: int) -> int | None:
        """Find the next occurrence from this place on, or past the last one the first again."""
        found = self.following(place)
        return self.first if found is None else found
