"""The compiled sums behind the trainers' contract."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.legality import Traits
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.unigram.compiled import sums
from bpe_viz.core.unigram.compiled.substrings import COUNT, LENGTH, START, find_seed, find_tokens
from bpe_viz.core.unigram.compiled.sums import Chains, Paths
from bpe_viz.core.unigram.compiled.text import slices, text_of
from bpe_viz.core.unigram.record import PruneTask, Weighing
from bpe_viz.core.unigram.textbook import UNIT

WORK_BETWEEN_CHECKS = 1 << 21


class CompiledEstimator:
    def __init__(self, task: PruneTask, monitor: Monitor) -> None:
        self._task, self._monitor = task, monitor
        self._text, self._characters = text_of(task.words)
        self._size = len(self._text.codes)

    def seed(self, most: int) -> tuple[Sequence[str], Array]:
        task, codes, monitor = self._task, self._text.codes, self._monitor
        traits = [task.traits[character] for character in self._characters]
        characters, longer = find_seed(self._text, traits, task.longest, most, monitor)
        texts = self._spell(longer)
        by_text = np.array(sorted(range(len(texts)), key=texts.__getitem__), np.int64)
        gains = longer[by_text, COUNT] * longer[by_text, LENGTH]
        ranked = by_text[np.argsort(-gains, kind="stable")]
        seed = np.vstack([characters[np.argsort(codes[characters[:, START]])], longer[ranked]])

        self._lengths = seed[:, LENGTH].copy()
        self._starting = find_tokens(codes, seed, monitor)
        # What ends at a position starts there in the mirrored text.
        mirrored = seed.copy()
        mirrored[:, START] = self._size - 1 - seed[:, START] - seed[:, LENGTH]
        longest, shorter = find_tokens(np.roll(codes[::-1], -1), mirrored, monitor)
        self._ending = longest[::-1].copy(), shorter
        return self._characters + [texts[row] for row in ranked.tolist()], seed[:, COUNT].copy()

    def _spell(self, rows: Array) -> list[str]:
        points = np.array([0, *map(ord, self._characters)], np.uint32)
        whole = points[self._text.codes].tobytes().decode("utf-32-le")
        places = zip(rows[:, START].tolist(), rows[:, LENGTH].tolist(), strict=True)
        return [whole[start : start + length] for start, length in places]

    def _chains(self, among_seed: tuple[Array, Array], tokens: Array) -> Chains:
        longest, shorter = among_seed
        kept = np.append(shorter, np.int32(-1))
        kept[tokens] = tokens
        while not np.array_equal(further := kept[kept], kept):
            kept = further
        return Chains(longest, kept, kept[shorter], self._lengths)

    def _by_token(self, value: int) -> Array:
        return np.full(len(self._lengths), value, np.int64)

    def _over_seed(self, tokens: Array, scores: Array) -> Array:
        spread = self._by_token(0)
        spread[tokens] = scores
        return spread

    def _sum_paths(self, chains: Chains, weights: Array, step: int) -> Array:
        totals = np.empty(self._size)
        for low, high in slices(self._size, self._monitor, backwards=step < 0):
            sums.sum_paths(chains, weights, step, totals, low, high)
        return totals

    def expected_counts(self, tokens: Array, scores: Array) -> Array:
        weights = self._over_seed(tokens, scores) / UNIT
        starting, ending = self._chains(self._starting, tokens), self._chains(self._ending, tokens)
        with ThreadPoolExecutor(1) as pool:
            after = pool.submit(self._sum_paths, starting, weights, -1)
            both = self._sum_paths(ending, weights, 1), after.result()
        expected = np.zeros(len(weights))
        for low, high in slices(self._size, self._monitor):
            sums.add_shares(self._text, starting, weights, both, expected, low, high)
        counts: Array = expected[tokens]
        return counts

    def weigh(self, tokens: Array, scores: Array) -> Weighing:
        text, size, monitor = self._text, self._size, self._monitor
        ending, spread = self._chains(self._ending, tokens), self._over_seed(tokens, scores)
        paths = Paths(
            sums=np.empty(size, np.int64),
            last=np.empty(size, np.int32),
            following=np.empty(size, np.int32),
            on_path=np.zeros(size, bool),
            needed=np.zeros(size, bool),
        )
        for low, high in slices(size, monitor):
            sums.find_paths(ending, spread, paths, low, high)
        uses, met_at, used_in = self._by_token(0), self._by_token(size), self._by_token(-1)
        for low, high in slices(size, monitor, backwards=True):
            sums.trace_paths(text, self._lengths, paths, (uses, met_at, used_in), low, high)

        costs, scratch = self._by_token(0), (np.empty(size, np.int64), self._by_token(-1))
        widest, done = int(self._lengths[tokens].max(initial=1)), 0
        while done < size:
            monitor.check()
            done = sums.add_costs(
                text, ending, spread, paths, scratch, widest, costs, done, WORK_BETWEEN_CHECKS
            )
        loss = -int(paths.sums[text.ends] @ text.counts)
        return Weighing(tokens, scores, uses[tokens], costs[tokens], loss)


def warm_up() -> None:
    estimator = CompiledEstimator(PruneTask({"aa": 2}, {"a": Traits(1, 0, 0, 0)}, 2), Monitor())
    estimator.seed(1)
    tokens, scores = np.arange(2), np.full(2, -UNIT)
    estimator.expected_counts(tokens, scores)
    estimator.weigh(tokens, scores)
