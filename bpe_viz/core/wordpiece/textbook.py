"""WordPiece as the Hugging Face course states it: BPE's loop, with another winner.

With `hugs` 5 times and `hug` 15 times, `##g ##s` scores 5 / (20 × 5) and `h ##u` 20 / (20 × 20).
"""

from collections import Counter
from fractions import Fraction

from bpe_viz.core.pairs import Pair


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
