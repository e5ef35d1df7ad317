"""`Words` from Python's lists of words and counts, such as the rows of a table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, compress
from operator import mul

import numpy as np

from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.piecewise import encoded
from bpe_viz.core.text.splitting import longest_first
from bpe_viz.core.text.words import Words, too_many_symbols

_WORDS_AT_ONCE = 1 << 14


def distinct_words(words: list[str], counts: list[int], most_bytes: int) -> Words:
    """Build `Words` from a list in which no word comes twice."""
    return _packed(words, _of_each(len, words), counts, most_bytes)


def words_of_table(
    rows: Sequence[tuple[str, int]], specials: tuple[str, ...], most_bytes: int
) -> Words:
    """Special tokens are cut out of the words, and the counts of equal words are added up."""
    texts, counts = [word for word, _ in rows], [count for _, count in rows]
    if specials and any(map("".join(texts).__contains__, specials)):
        parts = [longest_first(specials).split(word) for word in texts]
        counts = [count for count, some in zip(counts, parts, strict=True) for _ in some]
        texts = list(chain.from_iterable(parts))
    texts, counts = _summed(texts, counts)
    lengths, total = _of_each(len, texts), sum(counts)
    # A character is at most 4 symbols, and a marker one more. The quick bound is tried first.
    may_be_too_large = (4 * int(lengths.max(initial=0)) + 1) * total > limits.TOTAL_COUNT
    if (
        may_be_too_large
        and 4 * sum(map(mul, lengths.tolist(), counts)) + total > limits.TOTAL_COUNT
    ):
        raise BpeVizError("The counts are too large: together they do not fit in 64 bits.")
    words = _packed(texts, lengths, counts, most_bytes)
    return replace(words, text_bytes=int(np.diff(words.offsets) @ words.counts))


def _summed(words: list[str], counts: list[int]) -> tuple[list[str], list[int]]:
    """Add up the counts of equal words, and drop the empty word.

    This changes `counts`. A dict of a million words is slow, so only those whose hash may be
    another's go through one.
    """
    hashes = _of_each(hash, words)
    ordered = np.sort(hashes)
    is_suspect = np.zeros(len(words) + 1, bool)
    is_suspect[ordered[1:][ordered[1:] == ordered[:-1]] % len(is_suspect)] = True
    suspects = np.flatnonzero(is_suspect[hashes % len(is_suspect)] | (hashes == hash("")))
    firsts: dict[str, int] = {}
    for at in suspects.tolist():
        count, counts[at] = counts[at], 0
        if words[at]:
            counts[firsts.setdefault(words[at], at)] += count
    if len(firsts) == len(suspects):
        return words, counts
    return list(compress(words, counts)), list(filter(None, counts))


def _of_each(number_of: Callable[[str], int], words: list[str]) -> Array:
    """Compute a number for each word, in batches so that other threads get their turn."""
    numbers, each = np.empty(len(words), np.int64), map(number_of, words)
    for start in range(0, len(words), _WORDS_AT_ONCE):
        piece = numbers[start : start + _WORDS_AT_ONCE]
        piece[:] = np.fromiter(each, np.int64, len(piece))
    return numbers


def _packed(words: list[str], lengths: Array, counts: list[int], most_bytes: int) -> Words:
    """Put the words end to end. `lengths` are in characters, not bytes."""
    data = encoded("".join(words))
    if len(data) > most_bytes:
        raise too_many_symbols()
    offsets = offsets_of(lengths)
    if offsets[-1] < len(data):  # a byte that continues a character moves the later words up
        followers = np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 == 0x80)
        offsets += np.searchsorted(followers - np.arange(len(followers)), offsets, "right")
    return Words(data, offsets, np.array(counts, np.int64), np.empty(0, np.int32))
