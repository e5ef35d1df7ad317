"""Distinct words spelled in base symbols: what a trainer starts from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpe_viz.core import limits
from bpe_viz.core.arrays import Array, offsets_of
from bpe_viz.core.corpus_words import code_points
from bpe_viz.core.model import Model
from bpe_viz.core.text.words import Words, too_many_symbols
from bpe_viz.core.wordpiece.model import WordPieceModel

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
        """The base symbols in all occurrences of the words before each word."""
        return offsets_of(np.diff(self.offsets) * self.counts)

    @property
    def total(self) -> int:
        """The corpus's length before any merge."""
        return int(self.running_total[-1])

    def weights(self) -> Array:
        """The count of the word at each position."""
        return np.repeat(self.counts, np.diff(self.offsets))

    def weighed_sums(self, values: Array, size: int) -> Array:
        """For each value below `size`, the weights of the positions that have it, added up.

        In parts, since other threads wait while numpy repeats and adds.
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


def spell_out(words: Words, model: Model, unknown: int = -1) -> Symbols:
    """The twin of `Model.base_symbols`."""
    codes: Array = np.frombuffer(words.data, np.uint8)
    offsets = words.offsets
    if not model.alphabet.is_bytes:
        codes, offsets = code_points(words)
    base = model.base
    if len(codes) + (0 if base.marker is None else len(words)) > limits.SYMBOLS:
        raise too_many_symbols()

    def looked_up(table: dict[int, int], keys: Array) -> Array:
        dense = np.full(max([int(keys.max(initial=0)), *table]) + 1, -1, np.int32)
        dense[list(table)] = list(table.values())
        found: Array = dense[keys]
        return found

    ids = looked_up(base.inner, codes)
    if isinstance(model, WordPieceModel):
        first = ids[offsets[:-1]]
        inside = (
            id for id in model.unmerged if model.continues_word(id) and not model.is_learned(id)
        )
        ids = looked_up({ord(model.text_of(id).decode()): id for id in inside}, codes)
        ids[offsets[:-1]] = first
    elif model.alphabet.attached:
        ids[offsets[1:] - 1] = looked_up(base.final, codes[offsets[1:] - 1])
    elif base.marker is not None:
        ids = np.insert(ids, offsets[1:], base.marker)
        offsets = offsets + np.arange(len(offsets))
    if len(ids) and ids.min() < 0:
        ids, offsets = _with_stand_ins(codes, model, ids, offsets, unknown)
    return Symbols(ids, offsets, words.counts)


def _with_stand_ins(
    codes: Array, model: Model, ids: Array, offsets: Array, unknown: int
) -> tuple[Array, Array]:
    """The twin of `Model.with_stand_ins`."""
    missing = np.flatnonzero(ids < 0)
    if model.fallback:
        data = np.frombuffer(codes[missing].tobytes().decode("utf-32-le").encode(), np.uint8)
        leads, stand_ins = data & 0xC0 != 0x80, np.array(model.fallback, np.int32)[data]
        ids[missing] = stand_ins[leads]
        after = missing[np.cumsum(leads)[~leads] - 1] + 1
        moved = offsets + np.searchsorted(after, offsets, "right")
        return np.insert(ids, after, stand_ins[~leads]), moved
    ids[missing], dropped = unknown, missing if unknown < 0 else missing[:0]
    if model.fuses_unknowns and unknown >= 0:
        dropped = np.setdiff1d(missing[1:][np.diff(missing) == 1], offsets)
    return np.delete(ids, dropped), offsets - np.searchsorted(dropped, offsets)
