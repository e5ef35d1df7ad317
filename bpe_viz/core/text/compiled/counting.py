"""Counting words on all cores: each block alone, then the blocks' tables into one, in order.

For example, the blocks `to be to` and `or be` give the tables {to: 2, be: 1} and {or: 1, be: 1}.
Adding the second to the first renumbers its words 0, 1 as 2, 1. The result is
{to: 2, be: 2, or: 1}, and the corpus as word numbers is 0 1 0 2 1.
"""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from bpe_viz.core.arrays import Array, with_room
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.prefetch import prefetch
from bpe_viz.core.text.compiled import scanner
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.text.splitting import DIGIT, KnownSplit
from bpe_viz.core.text.words import Words, too_many_symbols

_START, _END = range(2)  # columns of a span
_KEY, _NUMBER_PLUS_ONE = range(2)  # columns of a slot, so that a slot of zeros is free
_NO_WORD = -1  # the number of a wall
_KEY_BYTES = 8
_HASHED = -(1 << 63)  # the sign bit, which no short word's key has
_SCRAMBLER = 0x2545F4914F6CDD1D  # spreads similar keys over the slots
_AHEAD = 16  # how many words ahead of a look-up its key is made, and its slot prefetched
_FEWEST_SLOT_BITS, _MOST_SLOT_BITS = 3, 16  # of a block's table, before it grows


@helper
def _chunk(text: Array, start: int, length: int) -> Any:
    """The first `length` bytes from `start`, or eight of them, as a number. The first is lowest."""
    chunk, length = np.int64(0), min(length, _KEY_BYTES)
    if start + _KEY_BYTES > len(text):
        for at in range(length):
            chunk |= np.int64(text[start + at]) << 8 * at
        return chunk
    for at in range(_KEY_BYTES):  # unsigned indices let the compiler make one load of these
        chunk |= np.int64(text[np.uint64(start) + np.uint64(at)]) << 8 * at
    return chunk & ~(-256 << 8 * (length - 1))


@helper
def _key_of(text: Array, start: int, length: int) -> Any:
    """A word of up to 7 bytes is its own key, under its length: `to` is 0x02000000_00006F74.

    It then needs no comparison. A longer word's key is a hash.
    """
    key = _chunk(text, start, length)
    if length < _KEY_BYTES:
        return key | length << 8 * (_KEY_BYTES - 1)
    for done in range(_KEY_BYTES, length, _KEY_BYTES):
        key = (key ^ key >> 29) * _SCRAMBLER + _chunk(text, start + done, length - done)
    return (key ^ key >> 29) * _SCRAMBLER | _HASHED


@helper
def _are_equal(text: Array, start: int, pool: Array, stored: int, length: int) -> bool:
    for done in range(0, length, _KEY_BYTES):
        if _chunk(text, start + done, length - done) != _chunk(pool, stored + done, length - done):
            return False
    return True


@helper
def _slot_of(key: int, mask: int) -> int:
    return ((key ^ key >> 29) * _SCRAMBLER >> 32) & mask


@kernel
def _intern(
    text: Array,
    spans: Array,
    weights: Array,
    numbers: Array,
    keys_ahead: Array,
    slots: Array,
    pool: Array,
    offsets: Array,
    counts: Array,
    size: int,
) -> tuple[int, int]:
    """Look up each span, adding new words, until the table is half full.

    Returns the spans done and the new size.
    """
    mask = len(slots) - 1
    for index in range(-_AHEAD, len(spans)):
        key, ahead = keys_ahead[index % _AHEAD], index + _AHEAD
        if ahead < len(spans):
            start = spans[ahead, _START]
            later_key = _key_of(text, start, max(spans[ahead, _END] - start, 1))
            keys_ahead[index % _AHEAD] = later_key
            prefetch(slots, _slot_of(later_key, mask))
        if index < 0:
            continue
        if len(weights):  # distinct words, so their rows are not in the cache either
            nearer = _slot_of(keys_ahead[(index + _AHEAD // 2) % _AHEAD], mask)
            prefetch(offsets, slots[nearer, _NUMBER_PLUS_ONE])
            prefetch(counts, slots[nearer, _NUMBER_PLUS_ONE] - 1)
        start, length = spans[index, _START], spans[index, _END] - spans[index, _START]
        if length == 0:
            numbers[index] = _NO_WORD
            continue
        slot = _slot_of(key, mask)
        while True:
            number = slots[slot, _NUMBER_PLUS_ONE] - 1
            if number < 0:
                if 2 * size >= mask:
                    return index, size
                number, size = size, size + 1
                slots[slot, _KEY], slots[slot, _NUMBER_PLUS_ONE] = key, size
                for at in range(length):
                    pool[offsets[number] + at] = text[start + at]
                offsets[size], counts[number] = offsets[number] + length, 0
                break
            if slots[slot, _KEY] == key:
                if length < _KEY_BYTES:
                    break
                stored, stop = offsets[number], offsets[number + 1]
                if stop - stored == length and _are_equal(text, start, pool, stored, length):
                    break
            slot = (slot + 1) & mask
        counts[number] += weights[index] if len(weights) else 1
        numbers[index] = number
    return len(spans), size


class WordTable:
    """Distinct words in the order they were added."""

    def __init__(self, slots: int) -> None:
        self.size = 0
        self.pool: Array = np.empty(0, np.uint8)
        self._reset(slots)

    def _reset(self, slots: int) -> None:
        self._slots = np.zeros((slots, 2), np.int64)
        self.offsets = np.zeros(slots // 2 + 1, np.int64)
        self.counts = np.zeros(slots // 2, np.int64)
        self.size = 0

    @property
    def used(self) -> int:
        return int(self.offsets[self.size])

    def contents(self) -> tuple[Array, Array, Array]:
        offsets = self.offsets[: self.size + 1].astype(np.int32)
        spans = np.column_stack((offsets[:-1], offsets[1:]))
        return self.pool[: self.used], spans, self.counts[: self.size]

    def add(self, text: Array, spans: Array, weights: Array) -> Array:
        """Returns each span's word number. Without weights, each counts once."""
        numbers = np.empty(len(spans), np.int32)
        self.pool = with_room(self.pool, self.used + len(text))
        done = 0
        while True:
            done += self._fill(text, spans[done:], weights[done:], numbers[done:])
            if done == len(spans):
                return numbers
            self._grow()

    def _fill(self, text: Array, spans: Array, weights: Array, numbers: Array) -> int:
        """Returns how many spans there was room for."""
        table = self._slots, self.pool, self.offsets, self.counts, self.size
        done, self.size = _intern(text, spans, weights, numbers, np.zeros(_AHEAD, np.int64), *table)
        return done

    def _grow(self) -> None:
        words, spans, counts = self.contents()
        self._reset(4 * len(self._slots))
        self._fill(words, spans, counts, numbers=np.empty(len(spans), np.int32))


class _Counted(NamedTuple):
    words: tuple[Array, Array, Array]  # as `WordTable.contents` gives them
    numbers: Array


def _count_block(block: bytes, split: KnownSplit, classes: Array) -> _Counted:
    text = np.empty(len(block) + scanner.PADDING, np.uint8)
    text[: len(block)], text[len(block) :] = np.frombuffer(block, np.uint8), ord(WALL)
    spans = np.empty((len(text), 2), np.int32)
    digits = scanner.SINGLY if split.digits == DIGIT else scanner.IN_RUNS
    rules = scanner.SPLITS.index(split.name), digits if split.digits else 0, split.digits_first
    found = scanner.scan(text, classes, *rules, np.empty_like(text), spans)
    table = WordTable(slots=1 << min(_MOST_SLOT_BITS, max(_FEWEST_SLOT_BITS, found.bit_length())))
    numbers = table.add(text, spans[:found], weights=np.empty(0, np.int64))
    return _Counted(table.contents(), numbers)


def _count_each(blocks: Iterable[bytes], split: KnownSplit, threads: int) -> Iterator[_Counted]:
    jobs = ((block, split, scanner.classes_for(block)) for block in blocks)
    if not threads:
        yield from (_count_block(*job) for job in jobs)
        return
    with ThreadPoolExecutor(threads, "bpe-viz-count") as pool:
        waiting: deque[Future[_Counted]] = deque()
        for job in jobs:
            waiting.append(pool.submit(_count_block, *job))
            if len(waiting) > 2 * threads:  # reading further ahead would only cost memory
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def count_blocks(
    blocks: Iterable[bytes],
    split: KnownSplit,
    in_order: int,
    most_bytes: int,
    threads: int | None = None,
) -> Words:
    """Keeps the order of the first `in_order` words. With 0 `threads`, it runs on the caller's."""
    whole = WordTable(slots=16)
    order = [np.empty(0, np.int32)]
    threads = (os.cpu_count() or 1) if threads is None else threads
    for words, numbers in _count_each(blocks, split, threads):
        renumbered = whole.add(*words)
        if whole.used > most_bytes:
            raise too_many_symbols()
        if in_order > 0:
            # As an index, _NO_WORD picks the last item, so walls stay walls.
            with_wall = np.append(renumbered, np.int32(_NO_WORD))
            order.append(with_wall[numbers[:in_order]])
            in_order -= len(numbers)
    offsets, counts = whole.offsets[: whole.size + 1].copy(), whole.counts[: whole.size].copy()
    return Words(whole.pool[: whole.used].tobytes(), offsets, counts, np.concatenate(order))
