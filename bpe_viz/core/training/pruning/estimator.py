"""Unigram's sums over a corpus, made by the kernels. algorithms/unigram.py states them plainly."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.threads import Helper, result_of
from bpe_viz.core.text.unicode_scripts import ANY
from bpe_viz.core.training.pruning.history import PruneTask, RemovalLosses


def _gains(substrings: Array) -> Array:
    """Return how many characters of the corpus each covers, which is what the seed ranks by."""
    gains: Array = substrings["count"] * substrings["length"]
    return gains


class Estimator:
    """Call `seed` first. After it, `tokens` are places in the seed, and `scores` are theirs."""

    def __init__(self, task: PruneTask, progress: Progress) -> None:
        self._task, self._progress = task, progress
        # A space follows each word here, so that a position of the codes is one of this text too.
        self._whole = " ".join([*task.words, ""])
        points = np.frombuffer(self._whole.encode("utf-32-le"), np.uint32)
        progress.check()
        self._characters = sorted(task.traits)
        by_point = np.zeros(int(points.max(initial=0)) + 1, np.int32)
        by_point[list(map(ord, self._characters))] = range(1, len(self._characters) + 1)
        ends = np.cumsum(np.fromiter(map(len, task.words), np.int64) + 1) - 1
        progress.check()
        self._codes = by_point[points]
        self._codes[ends] = 0
        progress.check()
        counts = np.fromiter(task.words.values(), np.int64)
        self._text = compiled.CodedWords(self._codes, counts, len(self._characters) + 1)

    def seed(self, most: int) -> tuple[Sequence[str], Array]:
        """Return the characters by code point, then up to `most` substrings; and their counts."""
        characters, longer = self._count_substrings(most)
        places = zip(longer["start"].tolist(), longer["length"].tolist(), strict=True)
        texts = [self._whole[start : start + length] for start, length in places]
        by_text = np.array(sorted(range(len(texts)), key=texts.__getitem__), np.int64)
        ranked = by_text[np.argsort(-_gains(longer[by_text]), kind="stable")]
        characters = characters[np.argsort(self._codes[characters["start"]])]
        seed = np.concatenate([characters, longer[ranked]])
        with Helper(self._progress) as helper:
            ending = helper.submit(partial(compiled.Chains, self._text, seed, False))
            self._starting = compiled.Chains(self._text, seed, True, self._progress.checkpoint)
            self._ending = result_of(ending)
        return self._characters + [texts[row] for row in ranked.tolist()], seed["count"].copy()

    def _count_substrings(self, most: int) -> tuple[Array, Array]:
        """Return the characters and the best longer substrings, each in no order."""
        longest, progress = self._task.longest, self._progress
        traits = [self._task.traits[character] for character in self._characters]
        scripts = np.array([ANY, *(character.script for character in traits)], np.int32)
        marks = np.array([0, *(character.marks for character in traits)], np.int32)
        counter = compiled.SubstringCounter(
            self._text, scripts, marks, longest, progress.checkpoint
        )
        characters = best = np.empty(0, compiled.SUBSTRING)
        is_promising = np.ones(1, bool)
        for length in range(1, longest + 1):
            progress.report("Finding substrings", length - 1, longest)
            found = counter.count_longer(is_promising.view(np.uint8))
            if length == 1:
                characters = found
            else:
                best = self._best(np.concatenate([best, found[found["count"] > 1]]), most)
            # A substring is not grown once it is so rare that nothing longer could enter the seed.
            to_beat = _gains(best).min() if 0 < most == len(best) else 0
            is_promising = (found["count"] > 1) & (found["count"] * longest >= to_beat)
            if not is_promising.any():
                break
        return characters, best

    def _best(self, rows: Array, most: int) -> Array:
        """Return the first `most` by their gains and then by their texts, in no order."""
        chosen, keys, depth = [], -_gains(rows), 0
        while 0 < most < len(rows):
            self._progress.check()
            last = np.partition(keys, most - 1)[most - 1]
            chosen.append(rows[keys < last])
            rows, most = rows[keys == last], most - len(chosen[-1])
            following = self._codes.take(rows["start"] + depth, mode="clip")
            keys, depth = np.where(depth < rows["length"], following, 0), depth + 1
        return np.concatenate([*chosen, rows[:most]])

    def expected_counts(self, tokens: Array, scores: Array) -> Array:
        for chains in (self._starting, self._ending):
            chains.keep(tokens.astype(np.int32), scores)
        report = self._progress.checkpoint
        with Helper(self._progress) as helper:
            after = helper.submit(self._starting.sum_paths)
            sums = self._ending.sum_paths(report), result_of(after)
            odd = helper.submit(partial(self._starting.expected_counts, *sums, True))
            counts: Array = self._starting.expected_counts(*sums, False, report) + result_of(odd)
        return counts.take(tokens)

    def removal_losses(self, tokens: Array, scores: Array) -> RemovalLosses:
        """Find what removing each token would cost. Two threads share these exact sums."""
        self._progress.check()
        self._ending.keep(tokens.astype(np.int32), scores)
        with Helper(self._progress) as helper:
            first_half = helper.submit(partial(compiled.removal_losses, self._ending, False))
            uses, costs = compiled.removal_losses(self._ending, True, self._progress.checkpoint)
            more_uses, more_costs = result_of(first_half)
        uses, costs = (uses + more_uses)[tokens], (costs + more_costs)[tokens]
        return RemovalLosses(tokens, scores, uses, costs, -int(uses @ scores))
