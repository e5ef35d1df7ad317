"""The oracle for Unigram's estimator: algorithms/unigram.py, behind the same methods."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bpe_viz.algorithms import unigram
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.unicode_scripts import ANY
from bpe_viz.core.training.constraints import DIGIT
from bpe_viz.core.training.pruning.history import UNIT, PruneTask, RemovalLosses


class TextbookEstimator:
    def __init__(self, task: PruneTask, progress: Progress) -> None:
        self._task, self._progress = task, progress
        self._pieces: list[str] = []

    def _is_legal(self, text: str) -> bool:
        traits = [self._task.traits[character] for character in text]
        scripts, marks = {t.script for t in traits} - {ANY}, sum(t.marks for t in traits)
        return len(scripts) < 2 and DIGIT not in scripts and not 1 < marks < len(text)

    def seed(self, most: int) -> tuple[Sequence[str], Array]:
        counts = unigram.seed(self._task.words, most=None)
        longer = [s for s in counts if 1 < len(s) <= self._task.longest and self._is_legal(s)]
        self._pieces = [s for s in counts if len(s) == 1] + longer[:most]
        return self._pieces, np.array([counts[piece] for piece in self._pieces], np.int64)

    def _by_text(self, tokens: Array, scores: Array) -> dict[str, float]:
        self._progress.check()
        return dict(zip((self._pieces[at] for at in tokens), scores.tolist(), strict=True))

    def expected_counts(self, tokens: Array, scores: Array) -> Array:
        task, by_text = self._task, self._by_text(tokens, scores / UNIT)
        return np.array(list(unigram.expected_counts(task.words, by_text).values()))

    def removal_losses(self, tokens: Array, scores: Array) -> RemovalLosses:
        by_text = self._by_text(tokens, scores)
        words, loss, uses = self._task.words, 0, Counter()
        for word, count in words.items():
            total, path = unigram.best_path(word, by_text)
            loss -= count * total
            uses.update({token: count * path.count(token) for token in path})
        losses = unigram.removal_losses(words, unigram.best_paths(words, by_text), by_text)
        costs = np.array([losses.get(text, 0) for text in by_text], np.int64)
        return RemovalLosses(
            tokens, scores, np.array([uses[t] for t in by_text], np.int64), costs, loss
        )
