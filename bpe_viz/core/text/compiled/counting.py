"""Counting words on all cores: each block alone, then the blocks' tables into one, in order."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from bpe_viz.core.arrays import Array, with_room
from bpe_viz.core.jit import kernel
from bpe_viz.core.text.compiled import scanner
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.text.words import Words, too_many_symbols


@kernel
def _intern(
    text: Array,
    spans: Array,
    weights: Array,
    numbers: Array,
    slots: Array,
    pool: Array,
    offsets: Array,
    counts: Array,
    size: int,
) -> tuple[int, int]:
    """Look up each span, adding new words, until the table is half full.

    A slot holds a word's hash and its number + 1. Words of up to 7 bytes are their own hash, with
    their length, so they need no comparison. Returns the spans done and the new size.
    """
    mask = len(slots) - 1
    for index in range(len(spans)):
        start, length = spans[index, 0], spans[index, 1] - spans[index, 0]
        if length == 0:
            numbers[index] = -1
            continue
        key = np.int64(length)
        if length < 8:
            for at in range(start, start + length):
                key = key << 8 | text[at]
        else:
            for at in range(start, start + length):
                key = (key ^ text[at]) * 0x100000001B3
            key |= -(1 << 63)
        slot = ((key ^ key >> 29) * 0x2545F4914F6CDD1D >> 32) & mask
        while True:
            number = slots[slot, 1] - 1
            if number < 0:
                if 2 * size >= mask:
                    return index, size
                number, size = size, size + 1
                slots[slot, 0], slots[slot, 1] = key, size
                for at in range(length):
                    pool[offsets[number] + at] = text[start + at]
                offsets[size], counts[number] = offsets[number] + length, 0
                break
            if slots[slot, 0] == key:
                if length < 8:
                    break
                stored, same = offsets[number], 0
                if offsets[number + 1] - stored == length:
                    while same < length and pool[stored + same] == text[start + same]:
                        same += 1
                if same == length:
                    break
            slot = (slot + 1) & mask
        counts[number] += weights[index] if len(weights) else 1
        numbers[index] = number
    return len(spans), size


class _Table:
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
            state = self._slots, self.pool, self.offsets, self.counts, self.size
            more, self.size = _intern(text, spans[done:], weights[done:], numbers[done:], *state)
            done += more
            if done == len(spans):
                return numbers
            old = self.contents()
            self._reset(4 * len(self._slots))
            _intern(*old, np.empty(len(old[1]), np.int32), self._slots, self.pool,
                    self.offsets, self.counts, 0)  # fmt: skip
            self.size = len(old[1])


def _count_block(block: bytes, split: str, classes: Array) -> tuple[_Table, Array]:
    text = np.frombuffer(bytearray(block + WALL * scanner.PADDING), np.uint8)
    spans = np.empty((len(text), 2), np.int32)
    found = scanner.scan(text, classes, scanner.SPLITS.index(split), np.empty_like(text), spans)
    table = _Table(1 << min(17, max(3, found.bit_length())))
    return table, table.add(text, spans[:found], np.empty(0, np.int64))


def _counted(blocks: Iterable[bytes], split: str, threads: int) -> Iterator[tuple[_Table, Array]]:
    jobs = ((block, split, scanner.character_classes(block.isascii())) for block in blocks)
    if not threads:
        yield from (_count_block(*job) for job in jobs)
        return
    with ThreadPoolExecutor(threads, "bpe-viz-count") as pool:
        waiting: deque[Future[tuple[_Table, Array]]] = deque()
        for job in jobs:
            waiting.append(pool.submit(_count_block, *job))
            if len(waiting) > 2 * threads:  # reading further ahead would only cost memory
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def count_blocks(
    blocks: Iterable[bytes], split: str, in_order: int, most_bytes: int, threads: int | None = None
) -> Words:
    whole = _Table(1 << 4)
    order = [np.empty(0, np.int32)]
    threads = (os.cpu_count() or 1) if threads is None else threads
    for table, numbers in _counted(blocks, split, threads):
        renumbered = whole.add(*table.contents())
        if whole.used > most_bytes:
            raise too_many_symbols()
        if in_order > 0:
            order.append(np.append(renumbered, np.int32(-1))[numbers[:in_order]])
            in_order -= len(numbers)
    offsets, counts = whole.offsets[: whole.size + 1].copy(), whole.counts[: whole.size].copy()
    return Words(whole.pool[: whole.used].tobytes(), offsets, counts, np.concatenate(order))
