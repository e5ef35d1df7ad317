r"""Byte-pair encoding: find the most frequent pair of neighbours, join it, and do that again.

A token is a run of bytes. At first every byte is a token, so any text can be spelled. Each round
then adds one token, by merging a pair. Training learns the list of merges:

>>> merges = train(count_words("aaabdaaabac"), rounds=3)
>>> merges
[(b'a', b'a'), (b'aa', b'a'), (b'aaa', b'b')]

Encoding replays that list on a new text, and numbers the tokens that are left:

>>> tokenize("aaabaac", merges)
[b'aaab', b'aa', b'c']
>>> encode("aaabaac", merges)
[258, 256, 99]
>>> decode([258, 256, 99], merges)
'aaabaac'
"""

import re
from collections import Counter
from itertools import pairwise

Word = tuple[bytes, ...]  # its tokens
Pair = tuple[bytes, bytes]


def split(text: str) -> list[str]:
    """Cut a text into words, so that no token will reach from one word into the next.

    A word takes the space before it, and nothing is left out.

    >>> split("Low, lower")
    ['Low', ',', ' lower']
    """
    return re.findall(r" ?\w+| ?[^\w\s]+|\s+(?!\S)|\s+", text)


def count_words(text: str) -> Counter[str]:
    """Training looks at each distinct word once, and weighs it by how often it occurs."""
    return Counter(split(text))


def spell(word: str) -> Word:
    r"""Start a word off as one token for each of its bytes.

    >>> spell("né")
    (b'n', b'\xc3', b'\xa9')
    """
    return tuple(bytes([byte]) for byte in word.encode())


def count_pairs(words: dict[Word, int]) -> Counter[Pair]:
    """Count how often each pair of neighbours occurs. Overlaps count, so `aaa` has `aa` twice."""
    counts: Counter[Pair] = Counter()
    for word, frequency in words.items():
        for pair in pairwise(word):
            counts[pair] += frequency
    return counts


def pick(counts: Counter[Pair]) -> Pair:
    """Choose the most frequent pair. In a tie, the pair that comes first in the corpus wins.

    That is so because `counts` lists the pairs as they were met, and `max` keeps the first of
    equals. Trainers differ here: some take the pair that is last in the alphabet.
    """
    return max(counts, key=lambda pair: counts[pair])


def merge(word: Word, pair: Pair) -> Word:
    """Join the pair wherever it stands in the word, from left to right.

    >>> merge(spell("aaa"), (b"a", b"a"))
    (b'aa', b'a')
    """
    merged = []
    at = 0
    while at < len(word):
        if word[at : at + 2] == pair:
            merged.append(pair[0] + pair[1])
            at += 2
        else:
            merged.append(word[at])
            at += 1
    return tuple(merged)


def train(word_counts: dict[str, int], rounds: int, min_count: int = 2) -> list[Pair]:
    """Learn one merge a round. Stop early once no pair occurs `min_count` times."""
    words = {spell(word): frequency for word, frequency in word_counts.items()}
    merges = []
    for _ in range(rounds):
        counts = count_pairs(words)
        if max(counts.values(), default=0) < min_count:
            break
        pair = pick(counts)
        words = {merge(word, pair): frequency for word, frequency in words.items()}
        merges.append(pair)
    return merges


def tokenize(word: str, merges: list[Pair]) -> list[bytes]:
    """Apply the merges to one word, the earliest first. Nothing is counted any more."""
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    tokens = spell(word)
    while True:
        known = [pair for pair in pairwise(tokens) if pair in ranks]
        if not known:
            return list(tokens)
        pair = min(known, key=lambda pair: ranks[pair])
        tokens = merge(tokens, pair)


def vocabulary(merges: list[Pair]) -> list[bytes]:
    """List every token: the 256 bytes, then one for each merge. A token's id is its place."""
    return [bytes([byte]) for byte in range(256)] + [left + right for left, right in merges]


def encode(text: str, merges: list[Pair]) -> list[int]:
    ids = {token: id for id, token in enumerate(vocabulary(merges))}
    return [ids[token] for word in split(text) for token in tokenize(word, merges)]


def decode(ids: list[int], merges: list[Pair]) -> str:
    """Join the bytes before reading them as text, since a token may be half a character."""
    tokens = vocabulary(merges)
    return b"".join(tokens[id] for id in ids).decode(errors="replace")
