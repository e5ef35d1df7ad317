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
Words = list[tuple[Word, int]]  # each word with its frequency
Pair = tuple[bytes, bytes]


def split(text: str) -> list[str]:
    """Cut a text into words, so that no token will reach from one word into the next.

    A word takes the space before it, and nothing is left out.

    >>> split("Low, lower")
    ['Low', ',', ' lower']
    """
    pattern = r" ?\w+| ?[^\w\s]+|\s+(?!\S)|\s+"
    return re.findall(pattern, text)


def count_words(text: str) -> Counter[str]:
    """Training looks at each distinct word once, and weighs it by how often it occurs."""
    return Counter(split(text))


def spell(word: str) -> Word:
    r"""Start a word off as one token for each of its bytes.

    >>> spell("né")
    (b'n', b'\xc3', b'\xa9')
    """
    return tuple(bytes([b]) for b in word.encode())


def spell_all(word_counts: dict[str, int]) -> Words:
    """Spell each distinct word, and keep its frequency beside it."""
    words = []
    for word, frequency in word_counts.items():
        words.append((spell(word), frequency))
    return words


def count_pairs(words: Words) -> Counter[Pair]:
    """Count how often each pair of neighbours occurs. Overlaps count, so `aaa` has `aa` twice."""
    counts: Counter[Pair] = Counter()
    for word, frequency in words:
        for pair in pairwise(word):
            counts[pair] += frequency
    return counts


def pick(counts: Counter[Pair]) -> Pair:
    """Choose the most frequent pair. In a tie, the pair that comes first in the corpus wins.

    That is so because `counts` lists the pairs as they were met, and `max` keeps the first of
    equals. Trainers differ here: some take the pair that is last in the alphabet.
    """
    return max(counts, key=lambda p: counts[p])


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


def merge_all(words: Words, pair: Pair) -> Words:
    """Join the pair in every word."""
    result = []
    for word, frequency in words:
        tokens = merge(word, pair)
        result.append((tokens, frequency))
    return result


def train(word_counts: dict[str, int], rounds: int, min_count: int = 2) -> list[Pair]:
    """Learn one merge a round. Stop early once no pair occurs `min_count` times."""
    words = spell_all(word_counts)
    merges: list[Pair] = []
    for round in range(1, rounds + 1):
        counts = count_pairs(words)
        if not counts:
            break
        pair = pick(counts)
        if counts[pair] < min_count:
            break
        words = merge_all(words, pair)
        merges.append(pair)
    return merges


def look_up(tokens: Word, merges: list[Pair]) -> dict[Pair, int]:
    """Find the neighbours that have a merge. The first merge has rank 1, the next rank 2."""
    ranks = {}
    for pair in pairwise(tokens):
        if pair in merges:
            ranks[pair] = merges.index(pair) + 1
    return ranks


def tokenize(word: str, merges: list[Pair]) -> list[bytes]:
    """Apply the merges to one word, the earliest first. Nothing is counted any more."""
    tokens = spell(word)
    while True:
        ranks = look_up(tokens, merges)
        if not ranks:
            return list(tokens)
        pair = min(ranks, key=lambda p: ranks[p])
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
