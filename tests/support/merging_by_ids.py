"""The loop of algorithms/bpe.py on ids, since with markers two tokens can have the same text."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

from bpe_viz.core.pairs import Pair

Word: TypeAlias = list[int]  # its tokens, by id
Counts: TypeAlias = dict[Pair, int]  # in the order of first occurrence


def count_pairs(words: list[Word], weights: list[int]) -> Counts:
    """Overlaps included. A word's weight is how often it occurs."""
    counts: Counts = {}
    for word, weight in zip(words, weights, strict=True):
        for pair in pairwise(word):
            counts[pair] = counts.get(pair, 0) + weight
    return counts


def most_frequent(counts: Counts) -> list[Pair]:
    """More than one in a tie."""
    top = max(counts.values())
    return [pair for pair, count in counts.items() if count == top]


def merge(word: Word, pair: Pair, new: int) -> Word:
    """Replace the pair from left to right."""
    if pair not in pairwise(word):
        return word
    merged: Word = []
    for token in word:
        if merged and merged[-1] == pair[0] and token == pair[1]:
            merged[-1] = new
        else:
            merged.append(token)
    return merged


def train(
    words: list[Word], weights: list[int], new: int, pick: Callable[[Counts], Pair]
) -> Iterator[tuple[list[Word], Counts]]:
    """The words and counts at each step, until no pair is left. `new` is the first free id."""
    while True:
        counts = count_pairs(words, weights)
        yield words, counts
        if not counts:
            return
        pair = pick(counts)
        words = [merge(word, pair, new) for word in words]
        new += 1


def best_by_ratio(
    counts: dict[Pair, int], words: list[list[int]], weights: list[int]
) -> list[Pair]:
    """More than one in a tie."""
    uses = Counter[int]()
    for word, weight in zip(words, weights, strict=True):
        for token in word:
            uses[token] += weight
    scores = {(a, b): Fraction(count, uses[a] * uses[b]) for (a, b), count in counts.items()}
    top = max(scores.values())
    return [pair for pair, score in scores.items() if score == top]
