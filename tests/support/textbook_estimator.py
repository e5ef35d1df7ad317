"""The oracle for Unigram's estimator: the textbook's sums, behind the same methods."""

from collections.abc import Sequence

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.legality import DIGIT
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.unicode_scripts import ANY
from bpe_viz.core.unigram import textbook
from bpe_viz.core.unigram.record import PruneTask, Weighing


class TextbookEstimator:
    def __init__(self, task: PruneTask, monitor: Monitor) -> None:
        self._task, self._monitor = task, monitor
        self._pieces: list[str] = []

    def _is_legal(self, text: str) -> bool:
        traits = [self._task.traits[character] for character in text]
        scripts, marks = {t.script for t in traits} - {ANY}, sum(t.marks for t in traits)
        return len(scripts) < 2 and DIGIT not in scripts and not 1 < marks < len(text)

    def seed(self, most: int) -> tuple[Sequence[str], Array]:
        counts = textbook.count_substrings(self._task.words, self._task.longest, self._is_legal)
        longer = sorted((s for s in counts if s[1:]), key=lambda s: (-counts[s] * len(s), s))
        self._pieces = sorted(s for s in counts if not s[1:]) + longer[:most]
        return self._pieces, np.array([counts[piece] for piece in self._pieces], np.int64)

    def _by_text(self, tokens: Array, scores: Array) -> dict[str, int]:
        self._monitor.check()
        return dict(zip((self._pieces[at] for at in tokens), scores.tolist(), strict=True))

    def expected_counts(self, tokens: Array, scores: Array) -> Array:
        task, by_text = self._task, self._by_text(tokens, scores)
        return np.array(list(textbook.expected_counts(task.words, by_text, task.longest).values()))

    def weigh(self, tokens: Array, scores: Array) -> Weighing:
        by_text = self._by_text(tokens, scores)
        loss, *counters = textbook.weigh(self._task.words, by_text, self._task.longest)
        uses, costs = (np.array([c[text] for text in by_text], np.int64) for c in counters)
        return Weighing(tokens, scores, uses, costs, loss)
