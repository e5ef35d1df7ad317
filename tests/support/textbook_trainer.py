"""The merging trainer's oracle: the textbook's loop, under a task's limits and forced rounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, pairwise

import numpy as np

from bpe_viz.core.tokenizer.pairs import Pair, packed
from bpe_viz.core.tokenizer.ties import TIE_RULES, TokenTexts
from bpe_viz.core.training.constraints import WIDTH, Obstacle, Traits, ids_by_text
from bpe_viz.core.training.history import Stop
from bpe_viz.core.training.merging.record import (
    FORCED,
    NEVER,
    CountLog,
    Record,
    Task,
    nothing_joined,
)
from tests.support import merging_by_ids as textbook
from tests.support.merging_by_ids import Counts, Word, best_by_ratio


@dataclass
class _LogEntry:
    pair: Pair
    count: int
    first: int
    until: int = NEVER


class TextbookTrainer:
    def __init__(self, task: Task, progress: object = None) -> None:
        ids, self._offsets = task.symbols.ids.tolist(), task.symbols.offsets.tolist()
        self._task, self._weights = task, task.symbols.counts.tolist()
        self._texts, self._widths = list(task.texts), [1] * len(task.texts)
        self._traits = np.array(task.constraints.traits if task.constraints else [])
        self._ids = ids_by_text(task.texts)
        self._joined_at = nothing_joined(task.symbols.offsets)
        self._rounds: list[Sequence[int]] = []
        self._log: list[_LogEntry] = []
        self._ends: list[int] = []
        self._holding: dict[Pair, _LogEntry] = {}
        self._picked: Pair = (0, 0)
        words = [ids[start:stop] for start, stop in pairwise(self._offsets)]
        self._steps = textbook.train(words, self._weights, len(task.texts), lambda _: self._picked)
        self._words, self._counts = next(self._steps)
        self._log_counts()

    @property
    def rounds(self) -> int:
        return len(self._rounds)

    def advance(self) -> Stop | None:
        task, counts, texts = self._task, self._legal_counts(), self._texts
        round = self.rounds + 1
        if round > task.merges:
            return Stop.MERGES
        if not counts:
            return Stop.NO_PAIRS
        tied, forced = self._leaders(counts), task.forced.get(round) in counts
        if max(counts.values()) < task.min_count and not forced:
            return Stop.MIN_COUNT
        if forced:
            pair = task.forced[round]
        else:
            widths = self._traits[:, WIDTH].tolist() if task.constraints else self._widths
            keys = np.array([packed(pair) for pair in tied], np.int64)
            first_seen, tokens = np.arange(len(tied)), TokenTexts(texts, widths)
            main, second = TIE_RULES[task.tie].sort_keys(keys, first_seen, tokens)
            pair = tied[int(np.lexsort((second, main))[0])]
        text = texts[pair[0]] + texts[pair[1]]
        if sum(map(len, texts)) + len(text) > task.most_text:
            return Stop.TEXT_LIMIT

        self._ids.setdefault(text, []).append(len(texts))
        texts.append(text)
        self._widths.append(self._widths[pair[0]] + self._widths[pair[1]])
        if task.constraints:
            left, right = (Traits(*self._traits[id]) for id in pair)
            self._traits = np.append(self._traits, [left.joined(right)], axis=0)
        self._picked, before = pair, self._words
        self._words, self._counts = next(self._steps)
        replaced = self._log_joints(before, round)
        self._rounds.append((*pair, counts[pair], replaced, len(tied), forced))
        self._log_counts()
        return None

    def _legal_counts(self) -> Counts:
        if not (self._task.constraints and self._counts):
            return self._counts
        lefts, rights = np.array(list(self._counts)).T
        taken = self._task.constraints.pairs_of_taken(self._ids)
        obstacles = self._task.constraints.obstacles(self._traits, lefts, rights, taken)
        return dict(compress(self._counts.items(), obstacles == Obstacle.NONE))

    def _leaders(self, counts: Counts) -> list[Pair]:
        if not self._task.by_ratio:
            return textbook.most_frequent(counts)
        frequent = {pair: count for pair, count in counts.items() if count >= self._task.min_count}
        return best_by_ratio(frequent, self._words, self._weights) if frequent else []

    def _positions(self, index: int) -> Iterator[int]:
        """Where each token of a word starts."""
        widths = map(self._widths.__getitem__, self._words[index])
        return accumulate(widths, initial=self._offsets[index])

    def _log_joints(self, before: list[Word], round: int) -> int:
        """Note where the round joined two tokens. Gives how often, weighed by the words' counts."""
        new, left_width, replaced = len(self._texts) - 1, self._widths[self._picked[0]], 0
        for index, word in enumerate(self._words):
            if word is not before[index]:
                for token, position in zip(word, self._positions(index), strict=False):
                    if token == new:
                        self._joined_at[position + left_width] = round
                        replaced += self._weights[index]
        return replaced

    def _log_counts(self) -> None:
        """Close the entries of the counts that changed, and open new ones."""
        counts, holding = self._counts, self._holding
        for pair in [pair for pair, entry in holding.items() if counts.get(pair) != entry.count]:
            holding.pop(pair).until = len(self._ends)
        changed = counts.keys() - holding.keys()
        for index, word in enumerate(self._words):
            if not changed:
                break
            if changed.isdisjoint(pairwise(word)):
                continue
            for pair, position in zip(pairwise(word), self._positions(index), strict=False):
                if pair in changed:
                    changed.remove(pair)
                    holding[pair] = _LogEntry(pair, counts[pair], position)
                    self._log.append(holding[pair])
        self._ends.append(len(self._log))

    def record(self) -> Record:
        rows = [(packed(entry.pair), entry.count, entry.first, entry.until) for entry in self._log]
        pair, count, first, until = np.array(rows, np.int64).reshape(-1, 4).T.copy()
        log = CountLog(pair, count, first, until, np.array(self._ends))
        return Record(
            np.array(self._rounds, np.int64).reshape(-1, FORCED + 1), log, self._joined_at
        )
