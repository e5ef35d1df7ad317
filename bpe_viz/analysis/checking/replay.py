"""Following a list with a trainer of given habits, under all tie rules at once."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from bpe_viz.analysis.checking.listed import Listed, Texts
from bpe_viz.analysis.checking.mistakes import Habits, Reach, Tally, Winner, Word
from bpe_viz.core.bpe.start import start_of
from bpe_viz.core.bpe.symbols import spell_out
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.settings import Settings
from bpe_viz.core.text.words import Words


@dataclass(frozen=True)
class SpelledWords:
    words: list[Word]
    weights: list[int]
    base: list[bytes]  # by id
    longest: int | None  # token, in base symbols

    @staticmethod
    def of(words: Words, settings: Settings) -> "SpelledWords":
        start = start_of(words, settings)
        symbols, base = spell_out(words, start.vocabulary.model), start.texts
        flat = [base[id] for id in symbols.ids.tolist()]
        spelled = [tuple(flat[a:b]) for a, b in pairwise(symbols.offsets.tolist())]
        return SpelledWords(spelled, symbols.counts.tolist(), base, settings.max_token_length)


class _Trainer:
    """Incremental: a merge recounts only the words that it changes."""

    def __init__(self, corpus: SpelledWords, habits: Habits) -> None:
        self._corpus, self._habits = corpus, habits
        self._words = list(corpus.words)
        self._ids = {text: id for id, text in enumerate(corpus.base)}
        self._widths = dict.fromkeys(corpus.base, 1)
        self._counts: dict[Texts, int] = defaultdict(int)
        self._holders: dict[Texts, set[int]] = defaultdict(set)  # word numbers, by pair
        self._scores: dict[Texts, int] = {}  # what the trainer takes the counts to be
        self._heap: list[tuple[int, Texts]] = []  # may hold scores that are out of date
        self._sign = 1 if habits.winner is Winner.RAREST else -1
        for number in range(len(self._words)):
            self._add(number)
        self._arrival = {pair: at for at, pair in enumerate(self._counts)}
        self._rescore(list(self._counts))

    def _add(self, number: int) -> list[Texts]:
        pairs = list(self._habits.pairs(self._words[number]))
        counts, holders, weight = self._counts, self._holders, self._corpus.weights[number]
        for pair in pairs:
            counts[pair] += weight
            holders[pair].add(number)
        return pairs

    def _remove(self, number: int) -> list[Texts]:
        pairs = list(self._habits.pairs(self._words[number]))
        for pair in pairs:
            self._counts[pair] -= self._corpus.weights[number]
            self._holders[pair].discard(number)
        return pairs

    def _width(self, pair: Texts) -> int:
        return sum(self._widths.get(half, len(half)) for half in pair)

    def _rescore(self, pairs: Iterable[Texts]) -> None:
        tally, longest = self._habits.tally, self._corpus.longest
        for pair in pairs:
            score = self._counts[pair]
            if tally is Tally.CUMULATIVE:
                score += self._scores.get(pair, 0)
            elif tally is Tally.ASSIGNED and score:
                score = self._corpus.weights[max(self._holders[pair])]
            if not score or (longest and self._width(pair) > longest):
                self._scores.pop(pair, None)
            elif self._scores.get(pair) != score:
                self._scores[pair] = score
                heapq.heappush(self._heap, (self._sign * score, pair))

    def _reached(self, pair: Texts) -> Iterable[int]:
        if self._habits.reach is Reach.PAIR:
            return sorted(self._holders[pair])
        if self._habits.reach is Reach.HALVES:
            left, right = pair
            return [n for n, word in enumerate(self._words) if left in word and right in word]
        return [number for number, word in enumerate(self._words) if word]

    def merge(self, pair: Texts) -> None:
        habits = self._habits
        self._ids.setdefault(b"".join(pair), len(self._ids))
        self._widths[b"".join(pair)] = self._width(pair)
        if habits.forgets_winner:
            del self._scores[pair]
        if habits.tally is Tally.ONCE:
            return
        changed: set[Texts] = set()
        for number in self._reached(pair):
            if (word := habits.merge(self._words[number], pair)) != self._words[number]:
                changed.update(self._remove(number))
                self._words[number] = word
                changed.update(self._add(number))
        if habits.tally is Tally.CUMULATIVE:
            for new in self._counts:
                self._arrival.setdefault(new, len(self._arrival))
            self._heap = [(-score, kept) for kept, score in self._scores.items()]
            heapq.heapify(self._heap)
            changed = {counted for counted, count in self._counts.items() if count}
        self._rescore(changed)

    def _seen(self, pair: Texts) -> tuple[int, int]:
        """Sorts pairs as a dict of counts holds them."""
        if self._habits.tally in (Tally.CUMULATIVE, Tally.ONCE):
            return self._arrival[pair], 0
        number = min(self._holders[pair])
        return number, list(self._habits.pairs(self._words[number])).index(pair)

    def _leaders(self) -> list[Texts]:
        if self._habits.winner is Winner.LAST:
            return [max(self._scores, key=self._seen)] if self._scores else []
        heap, top = self._heap, 0
        tied: dict[Texts, None] = {}
        while heap and (not tied or heap[0][0] == top):
            key, pair = heapq.heappop(heap)
            if self._scores.get(pair) == self._sign * key:
                tied[pair], top = None, key
        for pair in tied:
            heapq.heappush(heap, (top, pair))
        return list(tied)

    def winners(self, ties: Sequence[str]) -> dict[Texts, list[str]]:
        """The tie rules, by the pair that they pick."""
        tied = self._leaders()
        if len(tied) < 2:
            return {pair: list(ties) for pair in tied}

        def ids(pair: Texts) -> list[int]:
            return [self._ids.get(half, len(self._ids)) for half in pair]

        rules: dict[str, Callable[[], Texts]] = {
            "first": lambda: min(tied, key=self._seen),
            "last": lambda: max(tied, key=self._seen),
            "smallest": lambda: min(tied),
            "largest": lambda: max(tied),
            "lowest-id": lambda: min(tied, key=ids),
            "highest-id": lambda: max(tied, key=ids),
            "shortest": lambda: min(tied, key=lambda p: (self._width(p), b"".join(p), ids(p))),
            "joined-smallest": lambda: min(tied, key=b"".join),
            "joined-largest": lambda: max(tied, key=b"".join),
        }
        winners = defaultdict(list)
        for tie in ties:
            winners[rules[tie]()].append(tie)
        return winners


@dataclass
class _Step:
    ties: Sequence[str]  # the rules that lead here
    following: "dict[Texts, _Step] | None" = None  # None until a list gets this far
    trainer: _Trainer | None = field(default=None, repr=False)  # handed on to the next step


class Replay:
    """Rounds are trained only as far as some list agrees with them, and kept for the next list."""

    def __init__(self, corpus: SpelledWords, habits: Habits, ties: Sequence[str]) -> None:
        self._corpus, self._habits = corpus, habits
        self._first = _Step(ties)

    def ties_that_reproduce(self, listed: Listed, monitor: Monitor) -> Sequence[str]:
        before = step = self._first
        path: list[Texts] = []
        for at in range(len(listed.pairs)):
            if step.following is None:
                monitor.check()
                trainer, before.trainer = before.trainer, None
                due = path[-1:] if trainer else path  # another branch may have taken the trainer
                trainer = trainer or _Trainer(self._corpus, self._habits)
                for pair in due:
                    monitor.check()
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
