"""The textbook's sums for all words at once, a character of each at a time.

The edges that start at the same offset in their words all end at different positions, so they can
be followed together. Floats are added in the textbook's order.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of, ranges, sum_by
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
        return Edges(self.start[rows], self.end[rows], self.token[rows])

    def renumbered(self, row_of: Array) -> "Edges":
        """Without those whose token has no row."""
        token = row_of[self.token]
        return Edges(self.start, self.end, token).at(np.flatnonzero(token >= 0))


class Lattice(NamedTuple):
    edges: Edges  # by length, and then by start
    forwards: list[Edges]  # the same, grouped by the offset of their starts
    backwards: list[Edges]  # and of their ends


def _grouped(edges: Edges, offsets: Array) -> list[Edges]:
    order = np.argsort(offsets, kind="stable")
    return [edges.at(order[run]) for run in _runs(offsets)]


def _log_add(a: Array, b: Array) -> Array:
    """As `np.logaddexp`, which does not use the processor's vector instructions."""
    sums: Array = np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b)))
    return sums


def _runs(offsets: Array) -> list[slice]:
    """Of equal items, once the array is sorted."""
    bounds = offsets_of(np.bincount(offsets)).tolist()
    return [slice(low, high) for low, high in pairwise(bounds)]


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
        self._all = Lattice(
            edges,
            _grouped(edges, self._offset[edges.start]),
            _grouped(edges, self._offset[edges.end]),
        )
        self._tokens, self._kept = np.arange(len(pieces)), self._all
        return pieces, counts

    def _lattice(self, tokens: Array) -> Lattice:
        """The edges of these tokens, numbered like them."""
        self._monitor.check()
        if not np.array_equal(tokens, self._tokens):
            row_of = np.full(len(self._lengths), -1)
            row_of[tokens] = np.arange(len(tokens))
            edges, forwards, backwards = self._all
            self._tokens = tokens
            self._kept = Lattice(
                edges.renumbered(row_of),
                [group.renumbered(row_of) for group in forwards],
                [group.renumbered(row_of) for group in backwards],
            )
        return self._kept

    def expected_counts(self, tokens: Array, scores: Array) -> Array:
        edges, forwards, backwards = self._lattice(tokens)
        text, weights = self._text, scores / UNIT
        before, after = np.full((2, self._size), -np.inf)
        before[self._starts] = after[text.ends] = 0
        for start, end, token in forwards:
            before[end] = _log_add(before[end], before[start] + weights[token])
        for start, end, token in reversed(backwards):
            after[start] = _log_add(after[start], after[end] + weights[token])
        start, end, token = edges
        whole, counts = before[text.ends][text.word_at], text.counts[text.word_at]
        shares = before[start] + weights[token] + after[end] - whole[start]
        return np.bincount(token, counts[start] * np.exp(shares), len(tokens))

    def weigh(self, tokens: Array, scores: Array) -> Weighing:
        lattice, text, lengths = self._lattice(tokens), self._text, self._lengths[tokens]
        sums, last = np.full(self._size, _NO_PATH), np.full(self._size, -1)
        sums[self._starts] = 0
        for start, end, token in lattice.forwards:
            totals = sums[start] + scores[token]
            better = np.flatnonzero(totals > sums[end])  # so the longest last token wins a tie
            sums[end[better]], last[end[better]] = totals[better], token[better]

        chosen, at = np.full(self._size, -1), text.ends  # the best paths' tokens, by their ends
        while len(at := at[last[at] >= 0]):
            chosen[at] = last[at]
            at = at - lengths[last[at]]
        ends = np.flatnonzero(chosen >= 0)
        uses = sum_by(chosen[ends], text.counts[text.word_at[ends]], len(tokens))

        ends = ends[lengths[chosen[ends]] > 1]
        cases, firsts = np.unique(self._cases(ends, chosen[ends]), return_index=True)
        words, used, best = cases >> 32, cases & 0xFFFFFFFF, sums[text.ends]
        without = self._best_detours(lattice, scores, sums, chosen)[ends[firsts] - 1]
        # A detour round one of a token's edges may take another of them.
        again = np.flatnonzero(np.isin(cases, self._fitting_twice(lattice.edges)))
        searched = self._best_without(lattice.edges, words[again], used[again], scores)
        without[again] = np.concatenate([best[:0], *searched])
        costs = sum_by(used, text.counts[words] * (best[words] - without), len(tokens))
        return Weighing(tokens, scores, uses, costs, -int(best @ text.counts))

    def _cases(self, positions: Array, tokens: Array) -> Array:
        """Each as its word << 32 | its token."""
        cases: Array = self._text.word_at[positions].astype(np.int64) << 32 | tokens
        return cases

    def _fitting_twice(self, edges: Edges) -> Array:
        """The cases of a token that is no character, and has several edges in one word."""
        longer = edges.token >= len(self._characters)
        cases = np.sort(self._cases(edges.start[longer], edges.token[longer]))
        repeats: Array = cases[1:][cases[1:] == cases[:-1]]
        return repeats

    def _best_detours(self, lattice: Lattice, scores: Array, sums: Array, chosen: Array) -> Array:
        """For each character, its word's best sum with another edge over it than the chosen one."""
        rests = np.full(self._size, _NO_PATH)
        rests[self._text.ends] = 0
        for start, end, token in reversed(lattice.backwards):
            rests[start] = np.maximum(rests[start], rests[end] + scores[token])
        start, end, token = lattice.edges
        through = sums[start] + scores[token] + rests[end]
        through[chosen[end] == token] = _NO_PATH
        detours, lengths = np.full(self._size, _NO_PATH), end - start
        for inside in range(lengths.max(initial=0)):
            first = np.searchsorted(lengths, inside, "right")
            np.maximum.at(detours, start[first:] + inside, through[first:])
        return detours

    def _best_without(
        self, edges: Edges, words: Array, without: Array, scores: Array
    ) -> Iterator[Array]:
        """The best sum of each word without its token. Each is searched in a copy of its own."""
        is_needed = np.zeros(len(self._starts), bool)
        is_needed[words] = True
        rows = np.flatnonzero(is_needed[self._text.word_at][edges.start])
        edges = edges.at(rows[np.argsort(edges.start[rows], kind="stable")])
        first_edge = np.searchsorted(edges.start, np.append(self._starts, self._size))
        edge_counts, sizes = np.diff(first_edge), self._text.ends + 1 - self._starts
        batch_of = offsets_of(edge_counts[words])[:-1] // EDGES_AT_ONCE
        for batch in _runs(batch_of):
            self._monitor.check()
            some, counts = words[batch], edge_counts[words[batch]]
            bounds = offsets_of(sizes[some])
            start, end, token = edges.at(ranges(first_edge[some], counts))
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
