"""Splitting a corpus and counting its distinct words."""

import itertools
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, offsets_of, with_room
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus, separators_in
from bpe_viz.core.text.counting.blocks import cut_safely, separate, word_cuts
from bpe_viz.core.text.counting.normalized_blocks import normalized_blocks
from bpe_viz.core.text.counting.scanning import count_blocks
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.splitting import Splitter, longest_first, too_slow
from bpe_viz.core.text.words import Words, label_separators, too_many_symbols

SCANNED_BLOCK = 1 << 18
# Small enough that one call of `regex` does not hold the GIL for a visible time.
REGEX_BLOCK = 1 << 14
WORDS_BETWEEN_CHECKS = 8192


def count_words(
    corpus: Corpus,
    splitter: Splitter,
    specials: Sequence[str],
    progress: Progress,
    *,
    in_order: int = 0,
    most_bytes: int = limits.SYMBOLS,
    normalizer: Normalizers | None = None,
) -> Words:
    """Count the words, and keep the order of the first `in_order`."""
    if corpus.table is not None:
        return words_of_table(corpus.table, tuple(specials), most_bytes)

    done = 0

    def reported(blocks: Iterable[bytes]) -> Iterator[bytes]:
        nonlocal done
        for block in blocks:
            progress.report("Counting words", min(done, corpus.size), corpus.size)
            done += len(block) - separators_in(block)
            yield block

    separators: list[int] = []
    stream = reported(separate(corpus.read(), specials, separators) if specials else corpus.read())
    if normalizer and normalizer.steps:
        stream = normalized_blocks(stream, normalizer, progress)
    if splitter.known:
        blocks = cut_safely(stream, word_cuts(splitter), SCANNED_BLOCK, progress)
        words = count_blocks(blocks, splitter.known, progress, in_order, most_bytes)
    else:
        blocks = cut_safely(stream, word_cuts(splitter), REGEX_BLOCK, progress)
        words = _count_with_regex(blocks, splitter, progress, in_order, most_bytes)
    label_separators(words, separators)
    return replace(words, text_bytes=done)


def words_of_table(
    rows: Sequence[tuple[str, int]], specials: tuple[str, ...], most_bytes: int
) -> Words:
    """Special tokens are cut out of the words, and the counts of equal words are added up."""
    counts: dict[str, int] = {}
    for word, count in rows:
        for part in longest_first(specials).split(word) if specials else [word]:
            counts[part] = counts.get(part, 0) + count
    counts.pop("", None)
    # A character is at most 4 symbols, and a marker is one more.
    if sum((4 * len(word) + 1) * count for word, count in counts.items()) > limits.TOTAL_COUNT:
        raise BpeVizError("The counts are too large: together they do not fit in 64 bits.")
    words = _packed(counts.keys(), list(counts.values()), most_bytes)
    return replace(words, text_bytes=int(np.diff(words.offsets) @ words.counts))


def _packed(words: Collection[str], counts: list[int], most_bytes: int) -> Words:
    """Put distinct words end to end."""
    offsets = offsets_of(np.fromiter((len(word.encode()) for word in words), np.int64))
    if offsets[-1] > most_bytes:
        raise too_many_symbols()
    data = "".join(words).encode()
    return Words(data, offsets, np.array(counts, np.int64), np.empty(0, np.int32))


def _count_with_regex(
    blocks: Iterable[bytes], splitter: Splitter, progress: Progress, in_order: int, most_bytes: int
) -> Words:
    """Count under a pattern that the user or an imported file brought."""
    # A new word gets the next number. That way no line of Python runs for each word.
    numbers = defaultdict[str | None, int](itertools.count().__next__, {None: -1})
    counts: Array = np.zeros(0, np.int64)
    order = [np.empty(0, np.int32)]
    size = 0
    words = chain.from_iterable(words_and_separators(blocks, splitter))
    while batch := list(islice(words, WORDS_BETWEEN_CHECKS)):
        progress.check()
        known = len(numbers) - 1
        numbered = np.fromiter(map(numbers.__getitem__, batch), np.int32, len(batch))
        distinct = len(numbers) - 1
        counts = with_room(counts, distinct)
        counts[known:distinct] = 0
        np.add.at(counts, numbered[numbered >= 0], 1)
        size += sum(map(len, filter(None, islice(reversed(numbers), distinct - known))))
        if size > min(most_bytes, limits.SYMBOLS):
            raise too_many_symbols()
        if in_order > 0:
            order.append(numbered[:in_order])
            in_order -= len(batch)
    texts = [word for word in numbers if word is not None]
    found = _packed(texts, counts[: len(texts)].tolist(), most_bytes)
    return replace(found, order=np.concatenate(order))


def words_and_separators(
    blocks: Iterable[bytes], splitter: Splitter
) -> Iterator[Iterable[str | None]]:
    # A pattern that is slow on each of many short documents must meet the limit too.
    started, allowance = time.thread_time(), limits.MB
    timed = not splitter.takes_linear_time
    for block in blocks:
        for index, document in enumerate(block.split(SEPARATOR)):
            if index:
                yield (None,)
            yield splitter.words(document.decode())
            allowance -= len(document)
            if allowance <= 0:
                started, allowance = time.thread_time(), limits.MB
            elif timed and time.thread_time() - started > limits.PATTERN_SECONDS:
                raise too_slow()
