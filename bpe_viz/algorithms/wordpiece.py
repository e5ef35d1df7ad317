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
Words = list[tuple[Word, int]]  # each word with its frequency
Pair = tuple[str, str]

UNKNOWN = "[UNK]"


def split(text: str) -> list[str]:
    """Cut a text into words, so that no token will reach from one word into the next."""
    return text.split()


def count_words(text: str) -> Counter[str]:
    """Training looks at each distinct word once, and weighs it by how often it occurs."""
    return Counter(split(text))


def spell(word: str) -> Word:
    """Start a word off as one token for each of its characters.

    >>> spell("hug")
    ('h', '##u', '##g')
    """
    return (word[0], *("##" + c for c in word[1:]))


def spell_all(word_counts: dict[str, int]) -> Words:
    """Spell each distinct word, and keep its frequency beside it."""
    words = []
    for word, frequency in word_counts.items():
        words.append((spell(word), frequency))
    return words


def join(pair: Pair) -> str:
    """Make one token of two. Only the first keeps its `##`."""
    return pair[0] + pair[1].removeprefix("##")


def count_pairs(words: Words) -> Counter[Pair]:
    """Count how often each pair of neighbours occurs."""
    counts: Counter[Pair] = Counter()
    for word, frequency in words:
        for pair in pairwise(word):
            counts[pair] += frequency
    return counts


def score_pairs(words: Words, counts: Counter[Pair]) -> dict[Pair, Fraction]:
    """Divide each pair's count by the counts of its two tokens.

    Fractions are exact, so two scores that should be equal really tie.
    """
    uses: Counter[str] = Counter()
    for word, frequency in words:
        for token in word:
            uses[token] += frequency
    scores = {}
    for pair, count in counts.items():
        parts = uses[pair[0]] * uses[pair[1]]
        scores[pair] = Fraction(count, parts)
    return scores


def pick(scores: dict[Pair, Fraction]) -> Pair:
    """Choose the best score. In a tie, the pair that comes first in the corpus wins."""
    return max(scores, key=lambda p: scores[p])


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


def merge_all(words: Words, pair: Pair) -> Words:
    """Join the pair in every word."""
    result = []
    for word, frequency in words:
        tokens = merge(word, pair)
        result.append((tokens, frequency))
    return result


def train(word_counts: dict[str, int], rounds: int) -> list[Pair]:
    """Learn one merge a round. Stop early once every word is a single token."""
    words = spell_all(word_counts)
    merges: list[Pair] = []
    for round in range(1, rounds + 1):
        counts = count_pairs(words)
        if not counts:
            break
        scores = score_pairs(words, counts)
        pair = pick(scores)
        words = merge_all(words, pair)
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
    found = []
    start, end = 0, len(word)
    while start < len(word):
        prefix = "##" if start > 0 else ""
        candidate = prefix + word[start:end]
        if candidate in tokens:
            found.append(candidate)
            start, end = end, len(word)
        elif end > start + 1:
            end -= 1
        else:
            return [UNKNOWN]
    return found


def encode(text: str, tokens: list[str]) -> list[int]:
    ids = {token: id for id, token in enumerate(tokens)}
    return [ids[token] for word in split(text) for token in tokenize(word, tokens)]


def decode(ids: list[int], tokens: list[str]) -> str:
    """Put one space before each word. Whatever whitespace the text had is lost."""
    return " ".join(tokens[id] for id in ids).replace(" ##", "")
