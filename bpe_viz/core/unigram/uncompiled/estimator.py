"""The textbook's sums for all words at once, a character of each at a time.

The edges that start at the same offset in their words all end at different positions, so they can
be followed together. Floats are added in the textbook's order.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of, sum_by
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.unigram.compiled.text import text_of
from bpe_viz.core.unigram.record import PruneTask, Weighing
from bpe_viz.core.unigram.textbook import UNIT
from bpe_viz.core.unigram.uncompiled.substrings import best_substrings, count_substrings

EDGES_AT_ONCE = 1 << 19
_NO_PATH = -(1 << 62)


class Edges(NamedTuple):
    """Where tokens fit, between the positions of a `Text`."""

    start: Array
    end: Array
    token: Array

    def at(self, rows: Array) -> "Edges":
        return Edges(*(column[rows] for column in self))


def _runs(offsets: Array) -> list[slice]:
    """Of equal items, in a sorted array."""
    bounds = offsets_of(np.bincount(offsets)).tolist()
    return [slice(low, high) for low, high in pairwise(bounds)]


def _ranges(starts: Array, lengths: Array) -> Array:
    """One after the other."""
    offsets = offsets_of(lengths)
    rows: Array = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return rows


class UncompiledEstimator:
    def __init__(self, task: PruneTask, monitor: Monitor) -> None:
        self._task, self._monitor = task, monitor
        self._text, self._characters = text_of(task.words)
        self._size, self._starts = len(self._text.codes), np.append(0, self._text.ends + 1)[:-1]
        offsets = np.arange(self._size) - self._starts[self._text.word_at]
        # In its word. numpy sorts narrow numbers much faster.
        self._offset = offsets.astype(np.min_scalar_type(offsets.max(initial=0)))

    def seed(self, most: int) -> tuple[Sequence[str], Array]:
        task, characters = self._task, self._characters
        traits = [task.traits[character] for character in characters]
        levels = count_substrings(self._text, traits, task.longest, most, self._monitor)
        longer = best_substrings(levels, " ".join(task.words), most)
        pieces = characters + [piece for piece, _ in longer]
        numbers = np.array([*range(len(characters)), *(number for _, number in longer)], np.int64)
        self._lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
        counts, parts = np.empty(len(pieces), np.int64), []
        for length, level in enumerate(levels, 1):
            tokens = np.flatnonzero(self._lengths == length)
            counts[tokens] = level.counts[numbers[tokens]]
            token_of = np.full(len(level.counts), -1)
            token_of[numbers[tokens]] = tokens
            fitting = token_of[level.numbers]
            starts = level.starts[fitting >= 0]
            parts.append((starts, starts + length, fitting[fitting >= 0]))
        edges = Edges(*map(np.concatenate, zip(*parts, strict=True)))
        self._all = edges.at(np.argsort(edges.start, kind="stable"))
        self._tokens: Array | None = None
        return pieces, counts

    def _keep(self, tokens: Array) -> None:
        """The edges of these tokens, numbered like them: as they stand, and by either offset."""
        self._monitor.check()
        if self._tokens is not None and np.array_equal(tokens, self._tokens):
            return
        row_of = np.full(len(self._lengths), -1)
        row_of[tokens] = np.arange(len(tokens))
        edges = self._all._replace(token=row_of[self._all.token])
        self._tokens, self._edges = tokens, edges.at(np.flatnonzero(edges.token >= 0))
        self._forwards, self._backwards = (
            self._by_offset(self._edges, self._offset[side])
            for side in (self._edges.start, self._edges.end)
        )

    @staticmethod
    def _by_offset(edges: Edges, offsets: Array) -> list[Edges]:
        start, end, token = edges.at(np.argsort(offsets, kind="stable"))
        return [Edges(start[run], end[run], token[run]) for run in _runs(offsets)]

    def expected_counts(self, tokens: Array, scores: Array) -> Array:
        self._keep(tokens)
        text, weights = self._text, scores / UNIT
        before, after = np.full((2, self._size), -np.inf)
        before[self._starts] = after[text.ends] = 0
        for start, end, token in self._forwards:
            before[end] = np.logaddexp(before[end], before[start] + weights[token])
        for start, end, token in reversed(self._backwards):
            after[start] = np.logaddexp(after[start], after[end] + weights[token])
        start, end, token = self._edges
        word = text.word_at[start]
        shares = before[start] + weights[token] + after[end] - before[text.ends][word]
        return np.bincount(token, text.counts[word] * np.exp(shares), len(tokens))

    def weigh(self, tokens: Array, scores: Array) -> Weighing:
        self._keep(tokens)
        text, lengths = self._text, self._lengths[tokens]
        sums, last = np.full(self._size, _NO_PATH), np.full(self._size, -1)
        sums[self._starts] = 0
        for start, end, token in self._forwards:
            totals = sums[start] + scores[token]
            better = np.flatnonzero(totals > sums[end])  # so the longest last token wins a tie
            sums[end[better]], last[end[better]] = totals[better], token[better]

        on_path, at = np.zeros(self._size, bool), text.ends
        while len(at := at[last[at] >= 0]):
            on_path[at] = True
            at = at - lengths[last[at]]
        words, used = text.word_at[on_path].astype(np.int64), last[on_path]
        uses = sum_by(used, text.counts[words], len(tokens))

        cases = np.sort((words << 32 | used)[lengths[used] > 1])
        cases = cases[np.diff(cases, prepend=-1) > 0]
        words, used, best = cases >> 32, cases & 0xFFFFFFFF, sums[text.ends]
        lost = best[words] - np.concatenate([best[:0], *self._best_without(words, used, scores)])
        costs = sum_by(used, text.counts[words] * lost, len(tokens))
        return Weighing(tokens, scores, uses, costs, -int(best @ text.counts))

    def _best_without(self, words: Array, without: Array, scores: Array) -> Iterator[Array]:
        """The best sum of each word without its token. Each is searched in a copy of its own."""
        first_edge = np.searchsorted(self._edges.start, np.append(self._starts, self._size))
        edge_counts, sizes = np.diff(first_edge), self._text.ends + 1 - self._starts
        batch_of = offsets_of(edge_counts[words])[:-1] // EDGES_AT_ONCE
        for batch in _runs(batch_of):
            self._monitor.check()
            some, counts = words[batch], edge_counts[words[batch]]
            bounds = offsets_of(sizes[some])
            start, end, token = self._edges.at(_ranges(first_edge[some], counts))
            moved = np.repeat(bounds[:-1] - self._starts[some], counts)
            added = np.where(token == np.repeat(without[batch], counts), _NO_PATH, scores[token])
            sums = np.full(bounds[-1], _NO_PATH)
            sums[bounds[:-1]] = 0
            offsets = self._offset[start]
            order = np.argsort(offsets, kind="stable")
            start, end, added = (start + moved)[order], (end + moved)[order], added[order]
            for run in _runs(offsets):
                sums[end[run]] = np.maximum(sums[end[run]], sums[start[run]] + added[run])
            yield sums[bounds[1:] - 1]
