"""Distinct words spelled in base symbols: what a trainer starts from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.words import Words, too_many_symbols
from bpe_viz.core.tokenizer.models.model import Model

_POSITIONS_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class Symbols:
    """Word `w` is `ids[offsets[w] : offsets[w + 1]]` and occurs `counts[w]` times.

    An index into `ids` is a *position*. Words stand in the order they first appear, so of two
    pairs the one at the lower position also comes first in the corpus.
    """

    ids: Array
    offsets: Array
    counts: Array

    @cached_property
    def running_total(self) -> Array:
        """For each word, how many base symbols all occurrences of the words before it have."""
        return offsets_of(np.diff(self.offsets) * self.counts)

    @property
    def total(self) -> int:
        """The corpus's length before any merge."""
        return int(self.running_total[-1])

    def weighed_sums(self, values: Array, size: int) -> Array:
        """For each value below `size`, add up the word counts of the positions that have it.

        It goes in slices, since other threads must wait while numpy repeats and adds.
        """
        sums = np.zeros(size, np.int64)
        for low in range(0, len(values), _POSITIONS_AT_ONCE):
            high = min(low + _POSITIONS_AT_ONCE, len(values))
            first, last = self.word_at(np.array([low, high - 1]))
            lengths = np.diff(self.offsets[first : last + 2].clip(low, high))
            np.add.at(sums, values[low:high], np.repeat(self.counts[first : last + 1], lengths))
        return sums

    def word_at(self, positions: Array) -> Array:
        return np.searchsorted(self.offsets, positions, "right") - 1


def spell_out(
    words: Words, model: Model, unknown: int = -1, progress: Progress | None = None
) -> Symbols:
    """Spell many words as `Model.base_symbols` spells one."""
    report = progress.checkpoint if progress else None
    ids, offsets = model.speller.spell(words.data, words.offsets, unknown, report)
    if len(ids) > limits.SYMBOLS:
        raise too_many_symbols()
    return Symbols(ids, offsets, words.counts)
