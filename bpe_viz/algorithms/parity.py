"""Parity-aware BPE: give each round to the language that needs the most tokens.

Plain BPE merges the most frequent pair of the whole corpus, so the language with the most text gets
the most merges, and all others pay in tokens. Here each language also brings its *side* of a
parallel text, which says the same in every language. The longest side decides whose pairs count.

>>> texts = [{"the": 9}, {"ne": 2}]
>>> sides = [{"the": 1}, {"ne": 2}]
>>> train(texts, sides, rounds=3)
[(b'n', b'e'), (b't', b'h'), (b'th', b'e')]

The result is an ordinary list of merges. Words are counted, encoded and decoded as in bpe.py.
"""

from collections import Counter
from itertools import pairwise

Word = tuple[bytes, ...]  # its tokens
Pair = tuple[bytes, bytes]
Text = dict[Word, int]  # its distinct words, and how often each occurs


def spell(word_counts: dict[str, int]) -> Text:
    """Start each word off as one token for each of its bytes."""
    return {tuple(bytes([byte]) for byte in word.encode()): n for word, n in word_counts.items()}


def length(text: Text) -> int:
    """Count a text's tokens."""
    return sum(len(word) * frequency for word, frequency in text.items())


def count_pairs(text: Text) -> Counter[Pair]:
    """Count how often each pair of neighbours occurs in one language's text."""
    counts: Counter[Pair] = Counter()
    for word, frequency in text.items():
        for pair in pairwise(word):
            counts[pair] += frequency
    return counts


def race(texts: list[Text], sides: list[Text], min_count: int) -> int | None:
    """Choose the language whose side is longest. In a tie, the earlier one wins.

    A language with no pair left to merge is out of the race. If all are out, nobody wins.
    """
    running = [
        language
        for language, text in enumerate(texts)
        if max(count_pairs(text).values(), default=0) >= min_count
    ]
    return max(running, key=lambda language: length(sides[language]), default=None)


def pick(counts: Counter[Pair]) -> Pair:
    """Choose the most frequent pair. In a tie, the pair that was met first wins."""
    return max(counts, key=lambda pair: counts[pair])


def merge(text: Text, pair: Pair) -> Text:
    """Join the pair wherever it stands, from left to right."""
    merged = {}
    for word, frequency in text.items():
        tokens: list[bytes] = []
        for token in word:
            if tokens and (tokens[-1], token) == pair:
                tokens[-1] += token
            else:
                tokens.append(token)
        merged[tuple(tokens)] = frequency
    return merged


def train(
    text_counts: list[dict[str, int]],
    side_counts: list[dict[str, int]],
    rounds: int,
    min_count: int = 2,
) -> list[Pair]:
    """Learn one merge a round. One language picks the pair, and it is merged in all of them."""
    texts = [spell(word_counts) for word_counts in text_counts]
    sides = [spell(word_counts) for word_counts in side_counts]
    merges = []
    for _ in range(rounds):
        language = race(texts, sides, min_count)
        if language is None:
            break
        counts = count_pairs(texts[language])
        pair = pick(counts)
        texts = [merge(text, pair) for text in texts]
        sides = [merge(side, pair) for side in sides]
        merges.append(pair)
    return merges
