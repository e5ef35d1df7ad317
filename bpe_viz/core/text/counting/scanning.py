"""Splitting and counting words under a built-in split, on all cores.

Each thread adds its blocks to a table of its own, and the tables are joined at the end. For
example, the blocks `to be to` and `or be` give the tables {to: 2, be: 1} and {or: 1, be: 1}. Adding
each block's new words in turn gives {to: 2, be: 2, or: 1}, and renumbers the second block's words
0, 1 as 2, 1. The corpus as word numbers is then 0 1 0 2 1.
"""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import cache, partial
from itertools import chain, cycle
from typing import Literal, NamedTuple

import numpy as np
import regex

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress, Report
from bpe_viz.core.support.threads import Helper, result_of, usable_cores
from bpe_viz.core.text.splitting import BERT_PUNCTUATION, DIGIT, DIGITS, KnownSplit
from bpe_viz.core.text.words import Words, too_many_symbols

_CLASSES = {
    "letter": r"\p{L}",
    "number": r"\p{N}",
    "space": r"\s",
    "other": r"[^\s\p{L}\p{N}]",
    "upper": r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]",
    "lower": r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]",
    "newline": r"[\r\n]",
    "punctuation": f"[{BERT_PUNCTUATION}]",
}
_DIGIT_RULES: dict[str | None, Literal["singly", "in runs"]] = {DIGIT: "singly", DIGITS: "in runs"}
# Each table holds most of the common words, and more threads would only wait for the reading.
_MOST_THREADS = 4


def character_classes(members: Mapping[int, str]) -> compiled.CharacterClasses:
    """Give a character each flag whose pattern matches it, as the installed `regex` sees it."""
    patterns = {flag: regex.compile(f"{pattern}+") for flag, pattern in members.items()}

    def describe(start: int, stop: int) -> Array:
        characters, flags = "".join(map(chr, range(start, stop))), np.zeros(stop - start, np.uint8)
        for flag, pattern in patterns.items():
            for match in pattern.finditer(characters):
                flags[match.start() : match.end()] |= flag
        return flags

    return compiled.CharacterClasses(describe)


@cache
def _classes() -> compiled.CharacterClasses:
    return character_classes(
        {compiled.CLASS_FLAGS[name]: members for name, members in _CLASSES.items()}
    )


def scanned(text: bytes, split: KnownSplit, report: Report) -> tuple[Array, Array]:
    """Return where each word starts and where it ends. A separator counts as an empty word."""
    digits = _DIGIT_RULES.get(split.digits)
    return compiled.split_words(text, _classes(), split.name, digits, split.digits_first, report)


class _Counted(NamedTuple):
    """One block, as it was added to a table."""

    table: compiled.WordTable
    new_words: range  # the numbers of the words that the table did not have before
    numbers: Array  # of the block's words, in order; -1 for a separator
    text_size: int  # of all the table's words by then


def _count(table: compiled.WordTable, block: bytes, split: KnownSplit, report: Report) -> _Counted:
    known = len(table)
    numbers = table.add(block, *scanned(block, split, report), None, report)
    return _Counted(table, range(known, len(table)), numbers, table.text_size)


def _count_each(
    blocks: Iterator[bytes], split: KnownSplit, progress: Progress
) -> Generator[_Counted]:
    """Threads start once most of the text repeats. Until then, joining would double the work."""
    tables = [compiled.WordTable()]
    for block in chain([next(blocks, b"")], blocks):
        known = tables[0].text_size
        yield _count(tables[0], block, split, progress.checkpoint)
        if 2 * (tables[0].text_size - known) < len(block):
            break
    if (second := next(blocks, None)) is None:
        return
    tables += (compiled.WordTable() for _ in range(1, min(usable_cores(), _MOST_THREADS)))
    with ExitStack() as stack:
        threads = [(table, stack.enter_context(Helper(progress))) for table in tables]
        waiting: deque[Future[_Counted]] = deque()
        for block, (table, helper) in zip(chain([second], blocks), cycle(threads)):
            waiting.append(helper.submit(partial(_count, table, block, split)))
            if len(waiting) > 2 * len(threads):  # reading further ahead would only cost memory
                yield result_of(waiting.popleft())
        while waiting:
            yield result_of(waiting.popleft())


def _joined(counted: list[_Counted], progress: Progress) -> tuple[compiled.WordTable, list[Array]]:
    """Return one table of all words, and each block's words by their numbers in it."""
    tables = {block.table for block in counted}
    if len(tables) == 1:
        return tables.pop(), [block.numbers for block in counted]
    whole, order = compiled.WordTable(max(map(len, tables))), []
    # As an index, a separator's -1 picks the last item, and so stays what it is.
    renumbered = {table: np.full(len(table) + 1, -1, np.int32) for table in tables}
    for block in counted:
        progress.check()
        text, offsets, counts = block.table.contents()
        new = slice(block.new_words.start, block.new_words.stop)
        renumbered[block.table][new] = whole.add(
            text, offsets[new], offsets[1:][new], counts[new], progress.checkpoint
        )
        order.append(renumbered[block.table][block.numbers])
    return whole, order


def count_blocks(
    blocks: Iterable[bytes], split: KnownSplit, progress: Progress, in_order: int, most_bytes: int
) -> Words:
    """Count the words, and keep the order of the first `in_order`."""
    counted = []
    with closing(_count_each(iter(blocks), split, progress)) as each:
        for block in each:
            if block.text_size > most_bytes:
                raise too_many_symbols()
            counted.append(block._replace(numbers=block.numbers[:in_order].copy()))
            in_order = max(0, in_order - len(block.numbers))
    table, order = _joined(counted, progress)
    if table.text_size > most_bytes:
        raise too_many_symbols()
    text, offsets, counts = table.contents()
    return Words(text.tobytes(), offsets.astype(np.int64), counts.copy(), np.concatenate(order))
