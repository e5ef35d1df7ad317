"""Unigram's sums, word by word and as plainly as they can be stated.

A score is a log probability times `UNIT`, as a whole number, so that ties are exact.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

UNIT = 1 << 20
Table: TypeAlias = Mapping[str, int]  # words with their counts
Scores: TypeAlias = Mapping[str, int]


def count_substrings(words: Table, longest: int, is_legal: Callable[[str], bool]) -> Counter[str]:
    """Characters, and the legal longer ones that occur at least twice. Overlaps count."""
    counts = Counter[str]()
    for word, count in words.items():
        for start in range(len(word)):
            for end in range(start + 1, min(len(word), start + longest) + 1):
                counts[word[start:end]] += count
    return Counter({s: n for s, n in counts.items() if len(s) == 1 or (n > 1 and is_legal(s))})


def lattice(word: str, scores: Scores, longest: int) -> Iterator[tuple[int, int, str]]:
    """(start, end, token) for every token that fits, by start and then by end."""
    for start in range(len(word)):
        for end in range(start + 1, min(len(word), start + longest) + 1):
            if word[start:end] in scores:
                yield start, end, word[start:end]


def best_path(word: str, scores: Scores, longest: int, without: str = "") -> tuple[int, list[str]]:
    """Viterbi. On a tie the longest last token wins."""
    best: dict[int, tuple[int, str]] = {0: (0, "")}  # by end: the sum, and the last token
    for start, end, token in lattice(word, scores, longest):
        total = best[start][0] + scores[token]
        if token != without and (end not in best or total > best[end][0]):
            best[end] = total, token
    path, end = [], len(word)
    while end:
        path.append(best[end][1])
        end -= len(path[-1])
    return best[len(word)][0], path[::-1]


def _log_add(a: float, b: float) -> float:
    """In log space, since plain floats underflow on a long word."""
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


def expected_counts(words: Table, scores: Scores, longest: int) -> dict[str, float]:
    """Forward-backward: each token's uses over all paths, weighed by their probabilities."""
    expected = dict.fromkeys(scores, 0.0)
    for word, count in words.items():
        edges = list(lattice(word, scores, longest))
        before, after = [0.0] + [-math.inf] * len(word), [-math.inf] * len(word) + [0.0]
        for start, end, token in edges:
            before[end] = _log_add(before[end], before[start] + scores[token] / UNIT)
        for start, end, token in reversed(edges):
            after[start] = _log_add(after[start], after[end] + scores[token] / UNIT)
        for start, end, token in edges:
            share = before[start] + scores[token] / UNIT + after[end] - before[-1]
            expected[token] += count * math.exp(share)
    return expected


def weigh(words: Table, scores: Scores, longest: int) -> tuple[int, Counter[str], Counter[str]]:
    """The corpus's loss, each token's uses, and how much the loss would grow without it."""
    loss, uses, costs = 0, Counter[str](), Counter[str]()
    for word, count in words.items():
        total, path = best_path(word, scores, longest)
        loss -= count * total
        for token in path:
            uses[token] += count
        for token in set(path):
            if len(token) > 1:
                costs[token] += count * (total - best_path(word, scores, longest, token)[0])
    return loss, uses, costs
