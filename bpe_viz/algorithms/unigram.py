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

Words = dict[str, int]  # each word with its frequency
Scores = dict[str, float]
Path = tuple[float, list[str]]  # the sum of its tokens' scores, and those tokens

LONGEST = 16  # characters in a token
PRECISION = 2**20  # scores are multiples of 1 / PRECISION, so that their sums and ties are exact


def split(text: str) -> list[str]:
    """Cut a text into words, and start each with the mark that stands for its space."""
    return ["▁" + word for word in text.split()]


def count_words(text: str) -> Counter[str]:
    """Training looks at each distinct word once, and weighs it by how often it occurs."""
    return Counter(split(text))


def substrings(word: str) -> list[tuple[int, int, str]]:
    """List every part of the word that could be a token, with its start and end, from the left."""
    found = []
    for start in range(len(word)):
        last = min(len(word), start + LONGEST)
        for end in range(start + 1, last + 1):
            token = word[start:end]
            found.append((start, end, token))
    return found


def seed(words: Words, most: int) -> dict[str, float]:
    """Count every character, and the `most` repeated substrings that cover the most text."""
    counts: Counter[str] = Counter()
    for word, frequency in words.items():
        for _, _, token in substrings(word):
            counts[token] += frequency
    single = [t for t in counts if len(t) == 1]
    longer = [t for t in counts if len(t) > 1]
    longer = [t for t in longer if counts[t] > 1]
    longer.sort()
    longer.sort(key=lambda t: -counts[t] * len(t))
    tokens = sorted(single) + longer[:most]
    return {t: counts[t] for t in tokens}


def scores_from(counts: dict[str, float]) -> Scores:
    """Turn counts into scores. Each counts as a half at least, since 0 has no logarithm."""
    floored = [max(n, 0.5) for n in counts.values()]
    total = math.fsum(floored)
    scores = {}
    for token, count in counts.items():
        score = math.log(max(count, 0.5) / total)
        steps = round(score * PRECISION)
        scores[token] = steps / PRECISION
    return scores


def extend(path: Path, token: str, scores: Scores) -> Path:
    """Add one token to the end of a path."""
    total, tokens = path
    return total + scores[token], [*tokens, token]


def best_path(word: str, scores: Scores, without: str = "") -> Path:
    """Find the path with the highest sum (the Viterbi algorithm), perhaps without one token.

    The best path to any place ends in some token, after the best path to that token's start. `max`
    keeps the first of equals, so in a tie the longer last token wins.
    """
    best: list[Path] = [(0, [])]
    for end in range(1, len(word) + 1):
        ways = []
        for start in range(end)[-LONGEST:]:
            last = word[start:end]
            if last in scores and last != without:
                way = best[start]
                way = extend(way, last, scores)
                ways.append(way)
        best.append(max(ways, key=lambda w: w[0]))
    return best[-1]


def best_paths(words: Words, scores: Scores) -> dict[str, Path]:
    """Split each word along its best path."""
    paths = {}
    for word in words:
        paths[word] = best_path(word, scores)
    return paths


def log_add(a: float, b: float) -> float:
    """Add two probabilities that are given as logarithms. Plain ones would round to 0."""
    ratio = math.exp(-abs(a - b))
    return max(a, b) + math.log1p(ratio)


def expected_counts(words: Words, scores: Scores) -> dict[str, float]:
    """Count each token's uses on all paths, where a path counts as much as it is probable."""
    counts = dict.fromkeys(scores, 0.0)
    for word, frequency in words.items():
        parts = substrings(word)
        edges = [p for p in parts if p[2] in scores]
        # All ways from the start to each place,
        # and from each place to the end.
        to = [0.0] + [-math.inf] * len(word)
        on = [-math.inf] * len(word) + [0.0]
        for start, end, token in edges:
            way = to[start] + scores[token]
            to[end] = log_add(to[end], way)
        for start, end, token in reversed(edges):
            way = on[end] + scores[token]
            on[start] = log_add(on[start], way)
        for start, end, token in edges:
            way = to[start] + scores[token]
            share = math.exp(way + on[end] - to[-1])
            counts[token] += frequency * share
    return counts


def rescore(words: Words, scores: Scores) -> Scores:
    """Better counts give better scores, and those give better counts. Go around twice."""
    for _ in range(2):
        counts = expected_counts(words, scores)
        scores = scores_from(counts)
    return scores


def removal_losses(words: Words, paths: dict[str, Path], scores: Scores) -> dict[str, float]:
    """Work out how much worse the best paths would be without each token. Characters stay."""
    longer = [t for t in scores if len(t) > 1]
    losses: dict[str, float] = dict.fromkeys(longer, 0)
    for word, frequency in words.items():
        total, path = paths[word]
        for token in losses.keys() & path:
            detour = best_path(word, scores, token)
            loss = frequency * (total - detour[0])
            losses[token] += loss
    return losses


def cheapest(losses: dict[str, float], scores: Scores, size: int) -> list[str]:
    """Choose the quarter of the tokens with the lowest losses, but leave at least `size`."""
    order = sorted(losses)
    order.sort(key=lambda t: (losses[t], scores[t]))
    quarter = max(len(scores) // 4, 1)
    return order[: min(quarter, len(scores) - size)]


def train(words: Words, size: int) -> Scores:
    """Drop a quarter of the tokens a round, until `size` are left."""
    counts = seed(words, 4 * size)
    scores = rescore(words, scores_from(counts))
    while len(scores) > size:
        paths = best_paths(words, scores)
        losses = removal_losses(words, paths, scores)
        if not losses:
            break
        going = cheapest(losses, scores, size)
        for token in going:
            del scores[token]
        scores = rescore(words, scores)
    return scores


def tokenize(word: str, scores: Scores) -> list[str]:
    """Cut a word along its best path. A character that training never saw gets a very low score."""
    lowest = min(scores.values()) - 10
    scores = dict.fromkeys(word, lowest) | scores
    path = best_path(word, scores)
    return path[1]


def vocabulary(scores: Scores) -> list[str]:
    """List the unknown token, then the others from the likeliest down. An id is a place here."""
    return ["<unk>", *sorted(scores, key=lambda token: (-scores[token], token))]


def encode(text: str, scores: Scores) -> list[int]:
    ids = {token: id for id, token in enumerate(vocabulary(scores))}
    return [ids.get(token, 0) for word in split(text) for token in tokenize(word, scores)]


def decode(ids: list[int], scores: Scores) -> str:
    tokens = vocabulary(scores)
    return "".join(tokens[id] for id in ids).replace("▁", " ").removeprefix(" ")
