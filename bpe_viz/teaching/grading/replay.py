"""Replaying a merge list with a trainer that makes one mistake, under all tie rules at once."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.models.symbols import spell_out
from bpe_viz.core.tokenizer.pairs import packed
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.ties import TIE_RULES, TieRule, TokenTexts
from bpe_viz.core.training.merging.start import start_of
from bpe_viz.teaching.grading.listed import Listed, Texts
from bpe_viz.teaching.grading.mistakes import (
    GAP,
    Counting,
    Pair,
    Reach,
    Tokens,
    TrainerVariant,
    Winner,
    Word,
)

_MARGIN = 4  # tokens beside a merge, and at a word's ends, whose pairs it can change
_TIE_RULES = TIE_RULES | {"highest-id": replace(TIE_RULES["lowest-id"], descending=True)}


@dataclass(frozen=True)
class SpelledWords:
    words: tuple[Word, ...]
    weights: tuple[int, ...]
    base_symbols: tuple[bytes, ...]  # in the order of their ids
    longest: int | None  # the most base symbols that a token may have

    @staticmethod
    def of(words: Words, settings: Settings) -> "SpelledWords":
        start = start_of(words, settings)
        symbols, base = spell_out(words, start.vocabulary.model), start.texts
        flat = "".join(map(Tokens(()).word(base).__getitem__, symbols.ids.tolist()))
        spelled = tuple(flat[a:b] for a, b in itertools.pairwise(symbols.offsets.tolist()))
        weights = tuple(symbols.counts.tolist())
        return SpelledWords(spelled, weights, tuple(base), settings.max_token_length)


def _abridged(word: Word, sites: re.Pattern[str]) -> Word:
    """Leave out the middle of each long stretch in which nothing is merged.

    A merge changes the pair counts of the result just as it does those of the whole word, so a
    round costs time for its occurrences, and next to none for the length of a text with no split.
    """
    parts = sites.split(word)
    for at in range(0, len(parts), 2):
        if len(part := parts[at]) > 3 * _MARGIN:
            # A run of one token stays whole, since its length decides which pairs overlap.
            head = len(part) - len(part.lstrip(part[0])) + _MARGIN
            tail = len(part.rstrip(part[-1])) - _MARGIN
            if head < tail:
                parts[at] = part[:head] + GAP + part[tail:]
    return "".join(parts)


class _Trainer:
    """A BPE trainer that can be told what to merge. It recounts only the pairs near a merge."""

    def __init__(self, corpus: SpelledWords, variant: TrainerVariant) -> None:
        self._corpus, self._variant = corpus, variant
        self._words = list(corpus.words)
        self._tokens = Tokens(corpus.base_symbols)
        self._ids = dict(zip(self._tokens.word(corpus.base_symbols), itertools.count()))
        self._widths = dict.fromkeys(self._ids, 1)
        self._counts: dict[Pair, int] = defaultdict(int)
        self._holders: dict[Pair, dict[int, int]] = defaultdict(dict)  # its count in each word
        self._scores: dict[Pair, int] = {}  # what the trainer takes the counts to be
        self._by_score: dict[int, set[Pair]] = defaultdict(set)
        for number, word in enumerate(self._words):
            self._add(number, Counter(variant.pairs(variant.counted(word))).items())
        self._arrival = {pair: at for at, pair in enumerate(self._counts)}
        self._rescore(list(self._counts))

    def _add(self, number: int, changes: Iterable[tuple[Pair, int]]) -> None:
        """Change the counts of some pairs in one word."""
        counts, holders, weight = self._counts, self._holders, self._corpus.weights[number]
        once = self._variant.once_a_word
        for pair, change in changes:
            held = holders[pair]
            now = (before := held.get(number, 0)) + change
            counts[pair] += weight * (bool(now) - bool(before) if once else change)
            if now:
                held[number] = now
            else:
                del held[number]

    def _changes(self, old: Word, new: Word) -> dict[Pair, int]:
        pairs, counted = self._variant.pairs, self._variant.counted
        before, after = Counter(pairs(counted(old))), Counter(pairs(counted(new)))
        changes = {p: change for p, count in after.items() if (change := count - before.pop(p, 0))}
        return changes | {pair: -count for pair, count in before.items()}

    def _width(self, pair: Pair) -> int:
        return sum(self._widths.get(half) or len(self._tokens.texts[half]) for half in pair)

    def _rescore(self, pairs: Iterable[Pair]) -> None:
        counting, longest = self._variant.counting, self._corpus.longest
        is_cumulative, is_assigned = counting is Counting.CUMULATIVE, counting is Counting.ASSIGNED
        for pair in pairs:
            score = self._counts[pair]
            if is_cumulative:
                score += self._scores.get(pair, 0)
            elif is_assigned and score:
                score = self._corpus.weights[max(self._holders[pair])]
            self._set_score(pair, 0 if longest and self._width(pair) > longest else score)

    def _set_score(self, pair: Pair, score: int) -> None:
        """Record a pair's score. A pair with the score 0 cannot win, and is forgotten."""
        if old := self._scores.pop(pair, 0):
            self._by_score[old].remove(pair)
            if not self._by_score[old]:
                del self._by_score[old]
        if score:
            self._scores[pair] = score
            self._by_score[score].add(pair)

    def _reached(self, pair: Pair) -> Iterable[int]:
        if self._variant.reach is Reach.PAIR:
            return sorted(self._holders[pair])
        if self._variant.reach is Reach.UNCOUNTED_TOO:
            return [number for number, word in enumerate(self._words) if pair in word]
        return [number for number, word in enumerate(self._words) if word]

    def merge(self, texts: Texts) -> None:
        variant, pair = self._variant, self._tokens.word(texts)
        self._ids.setdefault(joined := self._tokens.joined(pair), len(self._ids))
        self._widths[joined] = self._width(pair)
        if variant.forgets_winner:
            self._set_score(pair, 0)
        if variant.counting is Counting.ONCE:
            return
        merge, changed = variant.merge(pair, self._tokens), set[Pair]()
        sites = re.compile(f"({merge.sites})")
        for number in self._reached(pair):
            if (new := merge.apply(old := self._words[number])) != old:
                self._words[number] = new
                if variant.is_local and len(old) > 3 * _MARGIN:
                    new = merge.apply(old := _abridged(old, sites))
                changes = self._changes(old, new)
                self._add(number, changes.items())
                changed.update(changes)
        if variant.counting is Counting.CUMULATIVE:
            for counted in itertools.islice(self._counts, len(self._arrival), None):
                self._arrival[counted] = len(self._arrival)
            changed = {counted for counted, count in self._counts.items() if count}
        self._rescore(changed)

    def _first_or_last(self, pairs: Iterable[Pair], last: bool) -> Pair:
        """Pick by the order in which a dict of counts would hold the pairs."""
        variant, pick = self._variant, max if last else min
        if variant.counting in (Counting.CUMULATIVE, Counting.ONCE):
            return pick(pairs, key=self._arrival.__getitem__)
        first_words = {pair: min(self._holders[pair]) for pair in pairs}
        number = pick(first_words.values())
        unseen = {pair for pair, at in first_words.items() if at == number}
        for pair in filter(
            unseen.__contains__, variant.pairs(variant.counted(self._words[number]))
        ):
            unseen.remove(pair)
            if not (last and unseen):
                break
        return pair

    def _leaders(self) -> list[Pair]:
        if not self._scores:
            return []
        if self._variant.winner is Winner.LAST:
            return [self._first_or_last(self._scores, last=True)]
        pick = min if self._variant.winner is Winner.RAREST else max
        return list(self._by_score[pick(self._by_score)])

    def _texts(self, pair: Pair) -> Texts:
        return self._tokens.texts[pair[0]], self._tokens.texts[pair[1]]

    def _by_rule(self, tied: Sequence[Pair]) -> Callable[[TieRule], Pair]:
        """Number only the tokens of these pairs, so that the app's own tie rules can sort them."""
        texts, unknown = self._tokens.texts, len(self._ids)
        halves = sorted(set("".join(tied)), key=lambda h: (self._ids.get(h, unknown), texts[h]))
        ids = {half: id for id, half in enumerate(halves)}
        tokens = TokenTexts([texts[half] for half in halves], list(map(self._width, halves)))
        pairs = np.array([packed((ids[pair[0]], ids[pair[1]])) for pair in tied], np.int64)
        return lambda rule: tied[np.lexsort(rule.sort_keys(pairs, pairs, tokens)[::-1])[0]]

    def winners(self, ties: Sequence[str]) -> dict[Texts, list[str]]:
        """Return each pair that could win this round, with the tie rules that would pick it."""
        tied, texts = self._leaders(), self._texts
        if len(tied) < 2:
            return {texts(pair): list(ties) for pair in tied}
        by_rule = cache(lambda: self._by_rule(tied))

        def winner(tie: str) -> Pair:
            if tie in ("first", "last"):  # a student's dictionary decides, and not the corpus
                return self._first_or_last(tied, last=tie == "last")
            if tie.startswith("joined"):
                pick = min if tie == "joined-smallest" else max
                return pick(sorted(tied, key=texts), key=lambda pair: b"".join(texts(pair)))
            return by_rule()(_TIE_RULES[tie])

        winners = defaultdict(list)
        for tie in ties:
            winners[texts(winner(tie))].append(tie)
        return winners


@dataclass
class _Step:
    ties: Sequence[str]  # the rules that lead here
    following: "dict[Texts, _Step] | None" = None  # None until a list gets this far
    trainer: _Trainer | None = field(default=None, repr=False)  # handed on to the next step


class Replay:
    """Rounds are trained only as far as some list agrees with them, and kept for the next list."""

    def __init__(self, corpus: SpelledWords, variant: TrainerVariant, ties: Sequence[str]) -> None:
        self._corpus, self._variant = corpus, variant
        self._first = _Step(ties)

    def ties_that_reproduce(self, listed: Listed, progress: Progress) -> Sequence[str]:
        before = step = self._first
        path: list[Texts] = []
        for at in range(len(listed.pairs)):
            if step.following is None:
                progress.check()
                trainer, before.trainer = before.trainer, None
                due = path[-1:] if trainer else path  # another branch may have taken the trainer
                trainer = trainer or _Trainer(self._corpus, self._variant)
                for pair in due:
                    progress.check()
                    trainer.merge(pair)
                step.following = {p: _Step(t) for p, t in trainer.winners(step.ties).items()}
                # Most suspects fail at once, and a large corpus cannot be held for each.
                step.trainer = trainer if any(listed.says(at, p) for p in step.following) else None
            said = next((pair for pair in step.following if listed.says(at, pair)), None)
            if said is None:
                return ()
            path.append(said)
            before, step = step, step.following[said]
        return step.ties
