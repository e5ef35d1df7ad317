"""Checking someone's merge list, and finding the mistake that would explain it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TypeAlias

import numpy as np

from bpe_viz.core.bpe.history import History, Ratio
from bpe_viz.core.bpe.start import Start
from bpe_viz.core.bpe.training import train_words
from bpe_viz.core.corpus_words import words_of
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.legality import Obstacle
from bpe_viz.core.model import check_size
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.pairs import Pair
from bpe_viz.core.settings import CHOICES, Settings
from bpe_viz.core.spelling import visible
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.words import Words
from bpe_viz.core.ties import TIE_RULES, TokenTexts
from bpe_viz.core.wording import plural, times

Texts: TypeAlias = tuple[bytes, bytes]
Listed: TypeAlias = Sequence[tuple[bytes | int, bytes | int]]

NO_MERGES = "Unigram prunes tokens and makes no merges, so there is no list to check."
CAUSES = {
    "score-count": "pairs are ranked by their count alone",
    "score-ratio": "pairs are ranked by count / (left × right)",
    **{f"tie-{name}": f"ties go to {rule.winner}" for name, rule in TIE_RULES.items()},
    "tie-highest-id": "ties go to the highest pair of ids, comparing ids in place of bytes",
    "tie-joined-bytes": "ties compare the two tokens joined together, not one after the other",
    "no-overlap": "overlapping pairs are not counted, so aaa counts aa once",
    "unweighted": "each distinct word counts once, however often it occurs",
    "specials-counted": "special tokens are counted as ordinary text",
} | {f"split-{name}": f"the text is split with the {name} rule" for name in CHOICES["split"]}


@dataclass(frozen=True)
class Verdict:
    checked: int
    round: int | None = None  # the first wrong one
    expected: Texts | None = None  # None where training has stopped
    got: Texts | None = None  # None where the list has ended
    expected_count: int = 0
    got_count: int = 0
    causes: tuple[str, ...] = ()
    stop: str = ""
    expected_ratio: Ratio | None = None  # where WordPiece's ratio picks the winner
    got_ratio: Ratio | None = None
    obstacle: Obstacle = Obstacle.NONE  # what forbids the list's pair
    notices: tuple[str, ...] = ()  # about the corpus

    def report(self) -> list[str]:
        if self.round is None:
            return [f"Right: all {plural(self.checked, 'merge')} match."]

        def spelled(pair: Texts, count: int, ratio: Ratio | None) -> str:
            text = f"{visible(pair[0])} + {visible(pair[1])}, which occurs {times(count)}"
            if ratio and count:
                text += f" and scores {ratio.pair}/({ratio.left} × {ratio.right}) = {ratio.value}"
            return text

        expected, got = self.stop, "nothing: the list ends"
        if self.expected:
            expected = spelled(self.expected, self.expected_count, self.expected_ratio)
        if self.got:
            got = spelled(self.got, self.got_count, self.got_ratio)
        if self.obstacle:
            got += f", but may not merge ({self.obstacle.title})"
        lines = [f"Round {self.round:,} is the first wrong one.", f"Expected: {expected}."]
        lines.append(f"Your list: {got}.")
        if not self.causes:
            return [*lines, "None of the usual mistakes reproduces the whole list."]
        return lines + [f"The whole list is reproduced if {CAUSES[c]} ({c})." for c in self.causes]


def check(
    corpus: Corpus, settings: Settings, readings: Sequence[Listed], monitor: Monitor
) -> Verdict:
    """`readings` is the list under each spelling it could be in. The one that lasts longest counts.

    Unless the settings give a size, as many rounds are checked as the list has.
    """
    if settings.algorithm == "unigram":
        raise BpeVizError(NO_MERGES)
    if settings.merges is None and settings.vocab_size is None:
        settings = replace(settings, merges=len(readings[0]))
    words = words_of(corpus, settings, monitor)
    truth = train_words(words, settings, monitor)
    monitor.check()
    right = _texts(truth)
    candidates = [_resolved(listed, truth) for listed in readings]
    goal = settings.merges
    if goal is None:
        goal = (settings.vocab_size or 0) - truth.base_size - len(truth.vocabulary.specials)
    listed = max(candidates, key=lambda c: (_agreed(right, c), len(_as_ids(c, truth.start))))
    listed = listed[:goal]
    step = _agreed(right, listed)
    if step == len(right) == len(listed):
        return Verdict(step, notices=words.notices)

    got = listed[step] if step < len(listed) else None
    winner = truth.round(step + 1).pair if step < len(right) else None
    ids, chosen = _as_ids(listed[: step + 1], truth.start), None
    if step < len(ids):
        real = truth.start.real_ids(truth.steps)
        chosen = int(real[ids[step][0]]), int(real[ids[step][1]])
    return Verdict(
        checked=len(listed),
        round=step + 1,
        expected=right[step] if step < len(right) else None,
        got=got,
        expected_count=truth.round(step + 1).count if step < len(right) else 0,
        got_count=truth.count(chosen, step) if chosen else 0,
        expected_ratio=truth.ratio(winner, step) if winner and truth.by_ratio else None,
        got_ratio=truth.ratio(chosen, step) if chosen and truth.by_ratio else None,
        obstacle=truth.obstacle(chosen) if chosen else Obstacle.NONE,
        causes=tuple(_causes(corpus, truth, listed, monitor)) if got else (),
        notices=words.notices,
        stop=f"no merge; training {truth.why_it_stopped}",
    )


def _texts(history: History) -> list[Texts]:
    tokens = history.vocabulary.tokens
    return [(tokens[left], tokens[right]) for left, right, _ in history.vocabulary.merges]


def _agreed(a: list[Texts], b: list[Texts]) -> int:
    return next((at for at, (x, y) in enumerate(zip_longest(a, b)) if x != y), len(a))


def _joined(left: bytes, right: bytes, settings: Settings) -> bytes:
    return left + (right.removeprefix(b"##") if settings.algorithm == "wordpiece" else right)


def _resolved(listed: Listed, truth: History) -> list[Texts]:
    """Ids become bytes, numbered as a run of the list's own merges would. Bytes go by value."""
    start = truth.start
    real = start.real_ids(len(listed)).tolist()
    tokens = {real[id]: text for id, text in start.vocabulary.tokens.items()}
    if truth.settings.alphabet == "bytes":
        tokens = dict(enumerate(sorted(tokens.values())))

    def text_of(part: bytes | int) -> bytes:
        return part if isinstance(part, bytes) else tokens.get(part, b"(id %d)" % part)

    pairs, size = [], 0
    for id, pair in enumerate(listed, start.first_merge):
        left, right = map(text_of, pair)
        size += len(left) + len(right)
        check_size(len(tokens), size)
        tokens[id] = _joined(left, right, truth.settings)
        pairs.append((left, right))
    return pairs


def _as_ids(listed: list[Texts], start: Start) -> list[Pair]:
    """In a trainer's dense ids, as far as the list uses tokens that it has made."""
    ids = {text: id for id, text in start.vocabulary.tokens.items()}
    pairs: list[Pair] = []
    for id, (left, right) in enumerate(listed, start.base):
        if left not in ids or right not in ids:
            break
        pairs.append((ids[left], ids[right]))
        ids[_joined(left, right, start.settings)] = id
    return pairs


def _causes(corpus: Corpus, truth: History, listed: list[Texts], monitor: Monitor) -> Iterator[str]:
    words = truth.words
    settings = replace(truth.settings, merges=len(listed), vocab_size=None, min_count=1)

    def reproduces(variant: Settings, counted: Words | None = None) -> bool:
        monitor.report("Replaying the usual mistakes")
        counted = words_of(corpus, variant, monitor) if counted is None else counted
        return _texts(train_words(counted, variant, monitor)) == listed

    if reproduces(settings, words):  # right but for going on below the minimum count
        return
    for tie in CHOICES["tie"]:
        if tie != settings.tie and reproduces(replace(settings, tie=tie), words):
            yield f"tie-{tie}"
    for score in CHOICES["score"] if settings.algorithm == "wordpiece" else ():
        if score != settings.score and reproduces(replace(settings, score=score), words):
            yield f"score-{score}"

    # The trainers know no such rules, so follow the list and ask each rule at every round.
    # They rank by count, and take ids to rise from the base symbols through the merges.
    if settings.algorithm == "bpe" and truth.start.first_merge == truth.start.base:
        pairs = _as_ids(listed, truth.start)
        followed = train_words(words, settings, monitor, forced=dict(enumerate(pairs, 1)))
        if len(followed.forced_rounds) == len(listed):
            for cause, rules in _other_rules(followed).items():
                if any(_picks(rule, pairs, monitor) for rule in rules):
                    yield cause

    if reproduces(settings, replace(words, counts=np.ones_like(words.counts))):
        yield "unweighted"
    if settings.specials and reproduces(replace(settings, specials=())):
        yield "specials-counted"
    for split in CHOICES["split"] if corpus.table is None and not settings.end_of_word else ():
        if split == "none" and corpus.size > 5_000_000:  # minutes of work, and nobody's homework
            continue
        if "sentencepiece" in (split, settings.split):  # it spells words its own way, with ▁
            continue
        if (split != settings.split or settings.pattern) and reproduces(
            replace(settings, split=split, pattern=None)
        ):
            yield f"split-{split}"
    monitor.check()


def _picks(rule: Callable[[int], Pair], pairs: list[Pair], monitor: Monitor) -> bool:
    for step, pair in enumerate(pairs):
        monitor.check()
        if rule(step) != pair:
            return False
    return True


def _other_rules(history: History) -> dict[str, list[Callable[[int], Pair]]]:
    tokens, tie = history.vocabulary.tokens, history.settings.tie

    def tied(step: int) -> list[Pair]:
        return [pair for pair, _ in history.top_pairs(step, history.round(step + 1).tied)]

    def by_joined(choose: Callable[..., Pair]) -> Callable[[int], Pair]:
        return lambda step: choose(tied(step), key=lambda pair: tokens[pair[0]] + tokens[pair[1]])

    directions = {"smallest": [min], "largest": [max]}.get(tie, [min, max])
    return {
        "tie-highest-id": [lambda step: max(tied(step))],
        "tie-joined-bytes": [by_joined(choose) for choose in directions],
        "no-overlap": [lambda step: _winner_without_overlaps(history, step)],
    }


def _winner_without_overlaps(history: History, step: int) -> Pair:
    """Only a token beside itself can overlap, so the search ends at the first other pair."""
    most = 4
    while len(leaders := history.top_pairs(step, most)) == most and all(
        left == right for (left, right), _ in leaders
    ):
        most *= 4
    counts = {}
    for pair, count in leaders:
        if pair[0] != pair[1]:
            counts[pair] = count
            break
        positions = history.occurrences(pair, step)
        weights = history.symbols.counts[history.symbols.word_at(positions)]
        counts[pair] = free = 0
        for position, weight in zip(positions.tolist(), weights.tolist(), strict=True):
            if position >= free:
                counts[pair] += weight
                free = position + 2 * history.widths[pair[0]]
    top = max(counts.values())
    tied = [pair for pair, count in counts.items() if count == top]
    if len(tied) > 1 and history.settings.tie == "first":
        tied.sort(key=lambda pair: history.occurrences(pair, step)[0])
    texts = TokenTexts(list(history.vocabulary.tokens.values()), history.widths)
    return TIE_RULES[history.settings.tie].settle(tied, texts)
