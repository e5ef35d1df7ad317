"""Splitting a corpus and counting its distinct words."""

import itertools
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from bpe_viz.core import limits
from bpe_viz.core.arrays import Array, with_room
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.piecewise import decoded
from bpe_viz.core.text.blocks import cut_safely, wall_off
from bpe_viz.core.text.corpus import WALL, Corpus
from bpe_viz.core.text.listed_words import distinct_words, words_of_table
from bpe_viz.core.text.normalized_blocks import normalized_blocks
from bpe_viz.core.text.normalizing import Normalizers
from bpe_viz.core.text.scanning import count_blocks
from bpe_viz.core.text.splitting import Splitter, too_slow
from bpe_viz.core.text.words import Words, label_walls, too_many_symbols

SCANNED_BLOCK = 1 << 18
# Small enough that one call of `regex` does not hold the GIL for a visible time.
REGEX_BLOCK = 1 << 14
WORDS_BETWEEN_CHECKS = 8192


def count_words(
    corpus: Corpus,
    splitter: Splitter,
    specials: Sequence[str],
    monitor: Monitor,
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
            monitor.report("Counting words", min(done, corpus.size), corpus.size)
            done += len(block) - (block.count(WALL) if WALL in block else 0)
            yield block

    walls: list[int] = []
    stream = reported(wall_off(corpus.read(), specials, walls) if specials else corpus.read())
    if normalizer and normalizer.steps:
        stream = normalized_blocks(stream, normalizer, monitor)
    if splitter.known:
        blocks = cut_safely(stream, splitter, SCANNED_BLOCK, monitor)
        words = count_blocks(blocks, splitter.known, monitor, in_order, most_bytes)
    else:
        blocks = cut_safely(stream, splitter, REGEX_BLOCK, monitor)
        words = _count_with_regex(blocks, splitter, monitor, in_order, most_bytes)
    label_walls(words, walls)
    return replace(words, text_bytes=done)


def _count_with_regex(
    blocks: Iterable[bytes], splitter: Splitter, monitor: Monitor, in_order: int, most_bytes: int
) -> Words:
    """Count under a pattern that the user or an imported file brought."""
    # A new word gets the next number. That way no line of Python runs for each word.
    numbers = defaultdict[str | None, int](itertools.count().__next__, {None: -1})
    counts: Array = np.zeros(0, np.int64)
    order = [np.empty(0, np.int32)]
    size = 0
    words = chain.from_iterable(words_and_walls(blocks, splitter))
    while batch := list(islice(words, WORDS_BETWEEN_CHECKS)):
        monitor.check()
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
    found = distinct_words(texts, counts[: len(texts)].tolist(), most_bytes)
    return replace(found, order=np.concatenate(order))


def words_and_walls(blocks: Iterable[bytes], splitter: Splitter) -> Iterator[Iterable[str | None]]:
    # A pattern that is slow on each of many short documents must meet the limit too.
    started, allowance = time.thread_time(), limits.MB
    timed = not splitter.takes_linear_time
    for block in blocks:
        for index, document in enumerate(block.split(WALL)):
            if index:
                yield (None,)
            yield splitter.words(decoded(document))
            allowance -= len(document)
            if allowance <= 0:
                started, allowance = time.thread_time(), limits.MB
            elif timed and time.thread_time() - started > limits.PATTERN_SECONDS:
                raise too_slow()
