"""The mistakes that beginners make, each as the one part of a trainer that it changes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import TypeAlias

from bpe_viz.analysis.checking.listed import Texts
from bpe_viz.core.settings import CHOICES
from bpe_viz.core.ties import TIE_RULES

Word: TypeAlias = tuple[bytes, ...]

CAUSES = {
    "score-count": "pairs are ranked by their count alone",
    "score-ratio": "pairs are ranked by count / (left × right)",
    **{f"tie-{name}": f"ties go to {rule.winner}" for name, rule in TIE_RULES.items()},
    "tie-last": "ties go to the pair seen last, as with >= for >",
    "tie-highest-id": "ties go to the highest pair of ids, comparing ids in place of bytes",
    "tie-joined-bytes": "ties compare the two tokens joined together, not one after the other",
    "no-overlap": "overlapping pairs are not counted, so aaa counts aa once",
    "skips-last-pair": "the counting loop stops one pair early",
    "skips-last-two-pairs": "the counting loop stops two pairs early",
    "skips-first-pair": "the counting loop starts one pair late",
    "every-other-pair": "the counting loop moves on two tokens at a time",
    "wraps-around": "the counting loop starts at -1, pairing a word's last token with its first",
    "count-assigned": "a pair's count is set with = where it should be added to with +=",
    "once-per-word": "a pair counts once in a word, however often it stands there",
    "never-reset": "each round's counts are added to those of the rounds before",
    "never-recounted": "pairs are counted once, and not again after a merge",
    "first-occurrence": "only the first occurrence in each word is merged",
    "drops-last-token": "merging drops a word's last token",
    "across-tokens": "the pair is replaced in a string, where it also matches parts of tokens",
    "last-pair": "the last pair counted wins, whatever its count",
    "rarest": "the rarest pair wins",
    "unweighted": "each distinct word counts once, however often it occurs",
    "specials-counted": "special tokens are counted as ordinary text",
    "lowercase": "the text is put in lower case",
    "by-line": "the text is read a line at a time",
} | {f"split-{name}": f"the text is split with the {name} rule" for name in CHOICES["split"]}


def merge(word: Word, pair: Texts, most: int | None = None) -> Word:
    """From left to right, and no more than `most` times."""
    merged: list[bytes] = []
    at = 0  # so `at - len(merged)` merges have been made
    while at < len(word):
        if word[at] == pair[0] and word[at : at + 2] == pair and at - len(merged) != most:
            merged.append(pair[0] + pair[1])
            at += 2
        else:
            merged.append(word[at])
            at += 1
    return tuple(merged)


def _merge_without_tail(word: Word, pair: Texts) -> Word:
    """`while i < len(word) - 1`, with nothing after the loop."""
    merged = merge(word, pair)
    return merged[:-1] if merged[-1:] == word[-1:] else merged


def _merge_as_string(word: Word, pair: Texts) -> Word:
    gap = b"\xff"  # UTF-8 never has this byte
    return tuple(gap.join(word).replace(gap.join(pair), b"".join(pair)).split(gap))


def _without_overlaps(word: Word) -> Iterator[Texts]:
    previous = None
    for pair in pairwise(word):
        previous = None if pair == previous else pair
        if previous:
            yield pair


class Tally(Enum):
    FRESH = auto()
    ASSIGNED = auto()  # the last word with the pair decides
    CUMULATIVE = auto()
    ONCE = auto()


class Reach(Enum):
    """The words that a merge rewrites."""

    PAIR = auto()  # those in which the pair was counted
    HALVES = auto()  # those that have both its tokens
    ALL = auto()


class Winner(Enum):
    MOST_FREQUENT = auto()
    RAREST = auto()
    LAST = auto()


@dataclass(frozen=True)
class Habits:
    """How a trainer works. The defaults are right."""

    pairs: Callable[[Word], Iterable[Texts]] = pairwise
    merge: Callable[[Word, Texts], Word] = merge
    reach: Reach = Reach.PAIR
    tally: Tally = Tally.FRESH
    forgets_winner: bool = False  # from a tally that outlives its round
    winner: Winner = Winner.MOST_FREQUENT


def _counting(pairs: Callable[[Word], Iterable[Texts]]) -> list[Habits]:
    return [Habits(pairs=pairs, reach=Reach.HALVES)]


def _keeping(tally: Tally) -> list[Habits]:
    return [Habits(tally=tally), Habits(tally=tally, forgets_winner=True)]


# By cause. Some are commonly written in more than one way.
WRONG_HABITS = {
    "no-overlap": [Habits(pairs=_without_overlaps)],
    "skips-last-pair": _counting(lambda word: pairwise(word[:-1])),
    "skips-last-two-pairs": _counting(lambda word: pairwise(word[:-2])),
    "skips-first-pair": _counting(lambda word: pairwise(word[1:])),
    "every-other-pair": _counting(lambda word: zip(word[::2], word[1::2], strict=False)),
    "wraps-around": [Habits(pairs=lambda word: pairwise(word[-1:] + word))],
    "count-assigned": [Habits(tally=Tally.ASSIGNED)],
    "once-per-word": [Habits(pairs=lambda word: dict.fromkeys(pairwise(word)))],
    "never-reset": _keeping(Tally.CUMULATIVE),
    "never-recounted": _keeping(Tally.ONCE),
    "first-occurrence": [Habits(merge=lambda word, pair: merge(word, pair, most=1))],
    "drops-last-token": [
        Habits(merge=_merge_without_tail, reach=reach) for reach in (Reach.ALL, Reach.PAIR)
    ],
    "across-tokens": [Habits(merge=_merge_as_string, reach=Reach.ALL)],
    "last-pair": [Habits(winner=Winner.LAST)],
    "rarest": [Habits(winner=Winner.RAREST)],
}
