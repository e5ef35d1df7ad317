"""Unigram: start with too many tokens, and drop those that the corpus would miss least.

Each token has a score, the logarithm of its probability. A word can be cut in many ways, called
paths, and it takes the one whose scores have the highest sum. Training prunes the tokens:

>>> scores = train({"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}, size=10)
>>> sorted(scores)
['b', 'g', 'h', 'hug', 'n', 'p', 'pug', 'pun', 's', 'u']

Encoding finds each word's best path. A word starts with the mark ▁, which stands for its space:

>>> scores = train(count_words("hug hug hug pug pun pun bun hugs"), size=11)
>>> tokenize("▁hugs", scores)
['▁hug', 's']
>>> decode(encode("bug hugs", scores), scores)
'bug hugs'
"""

import math
from collections import Counter

Scores = dict[str, float]

LONGEST = 16  # characters in a token
PRECISION = 2**20  # scores are multiples of 1 / PRECISION, so that their sums and ties are exact


def count_words(text: str) -> Counter[str]:
    return Counter("▁" + word for word in text.split())


def seed(word_counts: dict[str, int], most: int) -> dict[str, float]:
    """Count every character, and the `most` repeated substrings that cover the most text."""
    counts: Counter[str] = Counter()
    for word, frequency in word_counts.items():
        for start in range(len(word)):
            for end in range(start + 1, min(len(word), start + LONGEST) + 1):
                counts[word[start:end]] += frequency
    characters = sorted(token for token in counts if len(token) == 1)
    longer = [token for token in counts if len(token) > 1 and counts[token] > 1]
    longer.sort(key=lambda token: (-counts[token] * len(token), token))
    return {token: counts[token] for token in characters + longer[:most]}


def scores_from(counts: dict[str, float]) -> Scores:
    """Turn counts into scores. Each counts as a half at least, since 0 has no logarithm."""
    counts = {token: max(count, 0.5) for token, count in counts.items()}
    total = math.fsum(counts.values())
    return {
        t: round(math.log(count / total) * PRECISION) / PRECISION for t, count in counts.items()
    }


def lattice(word: str, scores: Scores) -> list[tuple[int, int, str]]:
    """List every token that fits somewhere in the word, with its start and end, from the left."""
    return [
        (start, end, word[start:end])
        for start in range(len(word))
        for end in range(start + 1, min(len(word), start + LONGEST) + 1)
        if word[start:end] in scores
    ]


def best_path(word: str, scores: Scores, without: str = "") -> tuple[float, list[str]]:
    """Find the best path and its sum (the Viterbi algorithm), perhaps without one token.

    The best path to any place ends in some token, after the best path to that token's start. Only
    a better sum replaces an earlier one, so in a tie the longer last token wins.
    """
    best: dict[int, tuple[float, list[str]]] = {0: (0, [])}
    for start, end, token in lattice(word, scores):
        total = best[start][0] + scores[token]
        if token != without and (end not in best or total > best[end][0]):
            best[end] = total, best[start][1] + [token]
    return best[len(word)]


def log_add(a: float, b: float) -> float:
    """Add two probabilities that are given as logarithms. Plain ones would round to 0."""
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


def expected_counts(word_counts: dict[str, int], scores: Scores) -> dict[str, float]:
    """Count each token's uses on all paths, where a path counts as much as it is probable."""
    expected = dict.fromkeys(scores, 0.0)
    for word, frequency in word_counts.items():
        edges = lattice(word, scores)
        before = [0.0] + [-math.inf] * len(word)  # all ways from the word's start to each place
        after = [-math.inf] * len(word) + [0.0]  # all ways from each place to the word's end
        for start, end, token in edges:
            before[end] = log_add(before[end], before[start] + scores[token])
        for start, end, token in reversed(edges):
            after[start] = log_add(after[start], after[end] + scores[token])
        for start, end, token in edges:
            share = math.exp(before[start] + scores[token] + after[end] - before[-1])
            expected[token] += frequency * share
    return expected


def removal_losses(word_counts: dict[str, int], scores: Scores) -> dict[str, float]:
    """Work out how much worse the best paths would be without each token. Characters stay."""
    losses: dict[str, float] = {token: 0 for token in scores if len(token) > 1}
    for word, frequency in word_counts.items():
        total, path = best_path(word, scores)
        for token in losses.keys() & path:
            losses[token] += frequency * (total - best_path(word, scores, without=token)[0])
    return losses


def train(word_counts: dict[str, int], size: int) -> Scores:
    """Drop a quarter of the tokens a round, until `size` are left."""
    scores = scores_from(seed(word_counts, 4 * size))
    while True:
        for _ in range(2):  # better counts give better scores, and those give better counts
            scores = scores_from(expected_counts(word_counts, scores))
        losses = removal_losses(word_counts, scores)
        if len(scores) <= size or not losses:
            return scores
        cheapest = sorted(losses, key=lambda token: (losses[token], scores[token], token))
        for token in cheapest[: min(max(len(scores) // 4, 1), len(scores) - size)]:
            del scores[token]


def tokenize(word: str, scores: Scores) -> list[str]:
    """A character that training never saw gets a score far below all others."""
    unseen = {character: min(scores.values()) - 10 for character in word}
    return best_path(word, unseen | scores)[1]


def vocabulary(scores: Scores) -> list[str]:
    """List the unknown token, then the others from the likeliest down. An id is a place here."""
    return ["<unk>", *sorted(scores, key=lambda token: (-scores[token], token))]


def encode(text: str, scores: Scores) -> list[int]:
    ids = {token: id for id, token in enumerate(vocabulary(scores))}
    return [ids.get(token, 0) for word in text.split() for token in tokenize("▁" + word, scores)]


def decode(ids: list[int], scores: Scores) -> str:
    tokens = vocabulary(scores)
    return "".join(tokens[id] for id in ids).replace("▁", " ").removeprefix(" ")
