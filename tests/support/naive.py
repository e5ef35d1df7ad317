"""BPE written again in the plainest way, to hold the product against. Tokens are their bytes."""

from collections import Counter
from itertools import pairwise

import regex

from bpe_viz.core.text.splitting import PATTERNS


def split(text, name="gpt2"):
    words = Counter(regex.findall(PATTERNS[name], text))
    return {tuple(bytes([b]) for b in word.encode()): n for word, n in words.items()}


def count(words, overlap=True):
    counts = Counter()
    for word, weight in words.items():
        skip = None
        for pair in pairwise(word):
            if pair == skip:
                skip = None
                continue
            counts[pair] += weight
            skip = pair if not overlap and pair[0] == pair[1] else None
    return counts


def merged(word, pair):
    if pair[0] not in word:
        return word
    out, at = [], 0
    while at < len(word):
        width = 2 if word[at : at + 2] == pair else 1
        out.append(b"".join(word[at : at + width]))
        at += width
    return tuple(out)


def train(words, rounds, tie="largest", overlap=True):
    ids = {bytes([value]): value for value in range(256)}
    pick = {
        "first": lambda tied: tied[0],
        "smallest": min,
        "largest": max,
        "lowest-id": lambda tied: min(tied, key=lambda p: (ids[p[0]], ids[p[1]])),
        "highest-id": lambda tied: max(tied, key=lambda p: (ids[p[0]], ids[p[1]])),
        "joined": lambda tied: max(tied, key=b"".join),
    }[tie]
    merges = []
    while len(merges) < rounds and (counts := count(words, overlap)):
        top = max(counts.values())
        pair = pick([pair for pair, n in counts.items() if n == top])
        merges.append(pair)
        ids[b"".join(pair)] = len(ids)
        words = {merged(word, pair): n for word, n in words.items()}
    return merges
