"""Comparing students' merge lists with the right run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bpe_viz.core.support.arrays import Array, sum_by
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.core.training.constraints import Obstacle
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.core.training.merging.training import train_words
from bpe_viz.teaching.grading.listed import Listed, Reading, Texts, as_ids, resolved
from bpe_viz.teaching.grading.suspects import Suspects, merges_of
from bpe_viz.teaching.grading.verdict import LOOKAHEAD, Evidence, Verdict

NO_MERGES = "Unigram prunes tokens and makes no merges, so there is no list to check."
_WORDS_SHOWN = 5  # for each pair


class Checker:
    """Checks any number of lists, and trains nothing twice.

    A size in the settings is how many merges a list must have. With `cut`, later ones are ignored.
    """

    def __init__(
        self, corpus: Corpus, settings: Settings, progress: Progress, *, cut: bool = True
    ) -> None:
        if not algorithm_of(settings).makes_merges:
            raise BpeVizError(NO_MERGES)
        if corpus.languages:
            raise BpeVizError("Only plain BPE can be checked, and this corpus has parallel texts.")
        self._corpus, self._settings, self._progress, self._cut = corpus, settings, progress, cut
        self._words = words_of(corpus, settings, progress)
        self.notices = self._words.notices
        self._goal = settings.merges
        self._asked = -1  # the number of rounds that the right run was last asked for
        if settings.vocab_size is not None:
            self._train(settings)
            fixed = self._truth.base_size + len(self._truth.start.vocabulary.specials)
            self._goal = self._asked = settings.vocab_size - fixed

    def _train(self, settings: Settings) -> None:
        self._truth = train_words(self._words, settings, self._progress)
        self._progress.check()
        self._right = merges_of(self._truth)

    @cached_property
    def _suspects(self) -> Suspects:
        self._progress.report("Replaying the usual mistakes")
        return Suspects(self._corpus, self._words, self._settings, self._progress)

    def check(self, readings: Sequence[Reading]) -> Verdict:
        """Judge a list by whichever of its readings stays right the longest."""
        longest, goal = max(len(reading.pairs) for reading in readings), self._goal
        if goal is None:
            needed = (longest // LOOKAHEAD + 2) * LOOKAHEAD + 1
        else:
            needed = goal if self._cut else max(goal, longest)
        if needed > self._asked:
            self._train(replace(self._settings, merges=needed, vocab_size=None))
            self._asked = needed
        best = [listed.cut(0, goal if self._cut else None) for listed in self._best(readings)]
        listed = best[0]
        right, size = self._right, len(listed.pairs)
        step = listed.agreed(right)
        verdict = Verdict(
            checked=size,
            algorithm=self._settings.algorithm,
            notices=self.notices,
            spelling=listed.reading.spelling,
            skipped=listed.reading.skipped,
            lossy=sum(listed.loses(at, right[at]) for at in range(step)),
        )
        if step < size:
            # Where readings go wrong in the same round, prefer one that a mistake explains.
            wrong = (other for other in best if len(other.pairs) > step)
            listed = next(filter(self._suspects.causes, wrong), listed)
            return self._wrong(replace(verdict, spelling=listed.reading.spelling), listed, step)
        if goal is None:
            remaining = len(right) - size
            return replace(verdict, remaining=remaining if remaining <= LOOKAHEAD else None)
        remaining = min(goal, len(right)) - size
        if remaining <= 0:
            return verdict
        count = self._truth.round(step + 1).count
        return replace(
            verdict, round=step + 1, expected=right[step], expected_count=count, remaining=remaining
        )

    def _best(self, readings: Sequence[Reading]) -> list[Listed]:
        """Return the readings that stay right the longest, the likeliest first."""
        start = self._truth.start
        tokens = start.vocabulary.tokens
        old = [(tokens[left], tokens[right]) for left, right, _ in start.vocabulary.merges]
        candidates = [listed for reading in readings for listed in resolved(reading, start)]
        if old:  # the list may begin with the merges of the tokenizer that it continues
            whole = [c for c in candidates if c.agreed(old) == len(old)]
            candidates = [c.cut(len(old), None) for c in whole] or candidates
        most = max(listed.agreed(self._right) for listed in candidates)
        best = [listed for listed in candidates if listed.agreed(self._right) == most]
        return sorted(best, key=lambda listed: -len(as_ids(listed.pairs, start)))

    def _wrong(self, verdict: Verdict, listed: Listed, step: int) -> Verdict:
        truth, got = self._truth, listed.pairs[step]
        due = truth.round(step + 1) if step < truth.steps else None
        chosen = self._pair_of(got, step)
        causes = self._suspects.causes(listed)
        verdict = replace(
            verdict,
            round=step + 1,
            expected=self._right[step] if due else None,
            got=got,
            expected_count=due.count if due else 0,
            got_count=truth.count(chosen, step) if chosen else 0,
            expected_ratio=truth.ratio(due.pair, step) if due and truth.by_ratio else None,
            got_ratio=truth.ratio(chosen, step) if chosen and truth.by_ratio else None,
            obstacle=truth.obstacle(chosen) if chosen else Obstacle.NONE,
            causes=causes,
            stop=f"no merge; training {truth.why_it_stopped}",
            evidence=_evidence(truth, step, due.pair, chosen) if due and not causes else (),
        )
        return (
            self._after_a_tie(verdict, listed, step) if verdict.is_tie and not causes else verdict
        )

    def _after_a_tie(self, verdict: Verdict, listed: Listed, step: int) -> Verdict:
        """Train with the list's own pairs, to see whether each is among the best of its round."""
        pairs = [*self._right[:step], *listed.pairs[step:]]
        forced = dict(enumerate(as_ids(pairs, self._truth.start), 1))
        settings = replace(self._settings, merges=len(forced), vocab_size=None)
        run = train_words(self._words, settings, self._progress, forced=forced)
        made = merges_of(run)
        for at in range(step, len(forced)):
            self._progress.check()
            if made[at : at + 1] != [pairs[at]] or not _is_among_the_best(run, at):
                return replace(verdict, beyond_ties=at + 1)
        return replace(verdict, only_ties_differ=len(forced) == len(pairs))

    def _pair_of(self, texts: Texts, step: int) -> Pair | None:
        """Return a pair's ids, or None if either token does not exist at this step."""
        ids = as_ids([*self._right[:step], texts], self._truth.start)
        if len(ids) <= step:
            return None
        real = self._truth.start.real_ids(self._truth.steps)
        return int(real[ids[step][0]]), int(real[ids[step][1]])


def _is_among_the_best(run: MergeHistory, step: int) -> bool:
    (best, count), chosen = run.top_pairs(step, 1)[0], run.round(step + 1)
    if run.by_ratio:
        return run.ratio(chosen.pair, step).value == run.ratio(best, step).value
    return chosen.count == count


def _evidence(
    truth: MergeHistory, step: int, expected: Pair, got: Pair | None
) -> tuple[Evidence, ...]:
    def by_word(pair: Pair | None) -> Array:
        positions = truth.occurrences(pair, step) if pair else np.empty(0, np.int64)
        words = truth.symbols.word_at(positions)
        return sum_by(words, truth.symbols.counts[words], len(truth.words))

    first, second = by_word(expected), by_word(got)
    return tuple(
        Evidence(truth.words[word], int(first[word]), int(second[word]))
        for lead in (first - second, second - first)
        for word in np.argsort(-lead, kind="stable")[:_WORDS_SHOWN]
        if lead[word] > 0
    )
