"""WordPiece: merge the pair whose halves belong together most, and encode by longest match.

It trains as BPE does, with two changes. Tokens are text, and one that continues a word starts
with `##`. And the winner is not the most frequent pair, but the one that is most frequent compared
with its two halves. Here `##g ##s` wins, since `##s` never stands anywhere else:

>>> word_counts = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}
>>> merges = train(word_counts, rounds=3)
>>> merges
[('##g', '##s'), ('h', '##u'), ('hu', '##gs')]

Encoding forgets the merges. It needs only the tokens:

>>> tokens = vocabulary(word_counts, merges)
>>> tokenize("bugs", tokens)
['b', '##u', '##gs']
>>> encode("hugs bugs mug", tokens)
[10, 5, 4, 8, 0]
>>> decode([10, 5, 4, 8, 0], tokens)
'hugs bugs [UNK]'
"""

from collections import Counter
from fractions import Fraction
from itertools import pairwise

Word = tuple[str, ...]  # its tokens
Pair = tuple[str, str]

UNKNOWN = "[UNK]"


def spell(word: str) -> Word:
    """Start a word off as one token for each of its characters.

    >>> spell("hug")
    ('h', '##u', '##g')
    """
    return (word[0], *("##" + character for character in word[1:]))


def join(pair: Pair) -> str:
    return pair[0] + pair[1].removeprefix("##")


def score_pairs(words: dict[Word, int]) -> dict[Pair, Fraction]:
    """Divide each pair's count by the counts of its two tokens.

    Fractions are exact, so two scores that should be equal really tie.
    """
    token_counts: Counter[str] = Counter()
    pair_counts: Counter[Pair] = Counter()
    for word, frequency in words.items():
        for token in word:
            token_counts[token] += frequency
        for pair in pairwise(word):
            pair_counts[pair] += frequency
    return {
        (left, right): Fraction(count, token_counts[left] * token_counts[right])
        for (left, right), count in pair_counts.items()
    }


def pick(scores: dict[Pair, Fraction]) -> Pair:
    """Choose the best score. In a tie, the pair that comes first in the corpus wins."""
    return max(scores, key=lambda pair: scores[pair])


def merge(word: Word, pair: Pair) -> Word:
    """Join the pair wherever it stands in the word, from left to right."""
    merged = []
    at = 0
    while at < len(word):
        if word[at : at + 2] == pair:
            merged.append(join(pair))
            at += 2
        else:
            merged.append(word[at])
            at += 1
    return tuple(merged)


def train(word_counts: dict[str, int], rounds: int) -> list[Pair]:
    """Learn one merge a round. Stop early once every word is a single token."""
    words = {spell(word): frequency for word, frequency in word_counts.items()}
    merges = []
    for _ in range(rounds):
        scores = score_pairs(words)
        if not scores:
            break
        pair = pick(scores)
        words = {merge(word, pair): frequency for word, frequency in words.items()}
        merges.append(pair)
    return merges


def vocabulary(word_counts: dict[str, int], merges: list[Pair]) -> list[str]:
    """List the unknown token, the alphabet, and a token for each merge. An id is a place here."""
    alphabet = {token for word in word_counts for token in spell(word)}
    return [UNKNOWN, *sorted(alphabet), *map(join, merges)]


def tokenize(word: str, tokens: list[str]) -> list[str]:
    """Take the longest token that fits, and go on from its end.

    There is no going back. If nothing fits somewhere, the whole word is unknown.
    """
    known = set(tokens)
    found = []
    start, end = 0, len(word)
    while start < len(word):
        candidate = ("##" if start > 0 else "") + word[start:end]
        if candidate in known:
            found.append(candidate)
            start, end = end, len(word)
        elif end > start + 1:
            end -= 1
        else:
            return [UNKNOWN]
    return found


def encode(text: str, tokens: list[str]) -> list[int]:
    ids = {token: id for id, token in enumerate(tokens)}
    return [ids[token] for word in text.split() for token in tokenize(word, tokens)]


def decode(ids: list[int], tokens: list[str]) -> str:
    """Put one space before each word. Whatever whitespace the text had is lost."""
    return " ".join(tokens[id] for id in ids).replace(" ##", "")
