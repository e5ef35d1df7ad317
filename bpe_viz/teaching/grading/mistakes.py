"""The mistakes that beginners make, each as the one part of a trainer that it changes."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from operator import add
from typing import NamedTuple, TypeAlias

# A word is a string with one character for each token, and a pair is a string of two. That lets
# Python's own string methods do the counting and merging, which is many times faster than a loop.
Word: TypeAlias = str
Pair: TypeAlias = str
GAP = "\0"  # stands for no token


class Tokens:
    """The character that stands for each token. A token gets one when it is first asked for."""

    def __init__(self, texts: Iterable[bytes]) -> None:
        self.characters: dict[bytes, str] = {}
        self.texts: dict[str, bytes] = {}
        self.word(texts)

    def word(self, texts: Iterable[bytes]) -> Word:
        characters = []
        for text in texts:
            if text not in self.characters:
                self.characters[text] = character = chr(len(self.characters) + 1)
                self.texts[character] = text
            characters.append(self.characters[text])
        return "".join(characters)

    def joined(self, pair: Pair) -> str:
        return self.word([self.texts[pair[0]] + self.texts[pair[1]]])


class Merge(NamedTuple):
    """What a round does to a word. It changes only what `sites` matches, and the word's end."""

    sites: str  # a regular expression
    apply: Callable[[Word], Word]


def _merge(pair: Pair, tokens: Tokens) -> Merge:
    new = tokens.joined(pair)
    return Merge(re.escape(pair), lambda word: word.replace(pair, new))


def _merge_once(pair: Pair, tokens: Tokens) -> Merge:
    new = tokens.joined(pair)
    return Merge(re.escape(pair), lambda word: word.replace(pair, new, 1))


def _merge_without_tail(pair: Pair, tokens: Tokens) -> Merge:
    """Merge as `while i < len(word) - 1` does if nothing after the loop adds the last token."""
    right = _merge(pair, tokens)

    def apply(word: Word) -> Word:
        merged = right.apply(word)
        return merged[:-1] if merged[-1:] == word[-1:] else merged

    return Merge(right.sites, apply)


def _merge_as_string(pair: Pair, tokens: Tokens) -> Merge:
    left, right = tokens.texts[pair[0]], tokens.texts[pair[1]]
    gap = b"\xff"  # UTF-8 never has this byte
    ending = "".join(c for c, text in tokens.texts.items() if text.endswith(left))
    starting = "".join(c for c, text in tokens.texts.items() if text.startswith(right))
    one = f"[{re.escape(ending)}](?=[{re.escape(starting)}])"
    sites = re.compile(f"{one}(?:{one})*(?s:.)")

    def replaced(site: re.Match[str]) -> Word:
        text = gap.join(tokens.texts[character] for character in site[0])
        return tokens.word(text.replace(left + gap + right, left + right).split(gap))

    return Merge(sites.pattern, lambda word: sites.sub(replaced, word))


def _pairs(word: Word) -> Iterable[Pair]:
    return map(add, word, word[1:])


def _without_overlaps(word: Word) -> Iterable[Pair]:
    previous = None
    for pair in _pairs(word):
        previous = None if pair == previous else pair
        if previous:
            yield pair


def _in_twos(word: Word) -> Word:
    return GAP.join(map(add, word[::2], word[1::2]))


class Counting(Enum):
    """How a trainer comes by the counts of a round."""

    FRESH = auto()
    ASSIGNED = auto()  # the last word with the pair decides
    CUMULATIVE = auto()
    ONCE = auto()


class Reach(Enum):
    """The words that a merge rewrites."""

    PAIR = auto()  # those in which the pair was counted
    UNCOUNTED_TOO = auto()  # those that have the pair, even where it was not counted
    ALL = auto()


class Winner(Enum):
    MOST_FREQUENT = auto()
    RAREST = auto()
    LAST = auto()


@dataclass(frozen=True)
class TrainerVariant:
    """How a trainer works. The defaults are right."""

    counted: Callable[[Word], Word] = str  # what the counting loop sees of a word
    pairs: Callable[[Word], Iterable[Pair]] = _pairs  # the pairs that it counts there
    once_a_word: bool = False  # a pair counts once in a word, however often it stands there
    is_local: bool = True  # a merge changes no count far from where it is made
    merge: Callable[[Pair, Tokens], Merge] = _merge
    reach: Reach = Reach.PAIR
    counting: Counting = Counting.FRESH
    forgets_winner: bool = False  # the winner is deleted from counts that outlive their round
    winner: Winner = Winner.MOST_FREQUENT


def _counting(counted: Callable[[Word], Word]) -> list[TrainerVariant]:
    return [TrainerVariant(counted=counted, reach=Reach.UNCOUNTED_TOO)]


def _keeping(counting: Counting) -> list[TrainerVariant]:
    return [
        TrainerVariant(counting=counting),
        TrainerVariant(counting=counting, forgets_winner=True),
    ]


# The trainers that make each mistake. Some mistakes are commonly written in several ways.
WRONG_VARIANTS = {
    "no-overlap": [TrainerVariant(pairs=_without_overlaps)],
    "skips-last-pair": _counting(lambda word: word[:-1]),
    "skips-last-two-pairs": _counting(lambda word: word[:-2]),
    "skips-first-pair": _counting(lambda word: word[1:]),
    "every-other-pair": [
        TrainerVariant(
            _in_twos,
            lambda twos: filter(None, twos.split(GAP)),
            is_local=False,
            reach=Reach.UNCOUNTED_TOO,
        )
    ],
    "wraps-around": [TrainerVariant(counted=lambda word: word[-1:] + word)],
    "count-assigned": [TrainerVariant(counting=Counting.ASSIGNED)],
    "once-per-word": [TrainerVariant(once_a_word=True)],
    "never-reset": _keeping(Counting.CUMULATIVE),
    "never-recounted": _keeping(Counting.ONCE),
    "first-occurrence": [TrainerVariant(merge=_merge_once)],
    "drops-last-token": [
        TrainerVariant(merge=_merge_without_tail, reach=reach) for reach in (Reach.ALL, Reach.PAIR)
    ],
    "across-tokens": [TrainerVariant(merge=_merge_as_string, reach=Reach.ALL)],
    "last-pair": [TrainerVariant(winner=Winner.LAST)],
    "rarest": [TrainerVariant(winner=Winner.RAREST)],
}
