"""Rewriting a text cluster by cluster, where Python sees each distinct cluster only once.

A cluster is a character with those that lean on it, such as its accents. For example, lowercasing
`ДА ДА` numbers its clusters 0 1 2 0 1, asks for the three results, and copies five.
"""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np
import regex

from bpe_viz.core.arrays import Array, offsets_of, with_room
from bpe_viz.core.jit import kernel
from bpe_viz.core.text.compiled import scanner
from bpe_viz.core.text.compiled.counting import WordTable

_BEGINS, _JOINS, _CHARACTER = 1, 2, 4  # as in the scanner, a wall's kind is 0
_MOST_REMEMBERED = 500_000


@cache
def _classes(begins: str, joins: str) -> Array:
    everything = scanner.all_characters()
    classes = np.full(len(everything), _CHARACTER, np.uint8)
    for bit, members in ((_BEGINS, begins), (_JOINS, joins)):
        for match in regex.finditer(f"(?V1){members}+", everything, concurrent=True):
            classes[match.start() : match.end()] |= bit
    return classes


@kernel
def find_clusters(text: Array, classes: Array, kinds: Array, spans: Array) -> int:
    """Write each one's (start, end) to `spans`. Returns how many."""
    scanner.classify(text, classes, kinds)
    start = found = 0
    for at in range(1, len(text)):
        begins = kinds[at] & _BEGINS and not kinds[at - 1] & _JOINS and text[at] >> 6 != 0b10
        if begins or kinds[at] == 0:
            spans[found, 0], spans[found, 1] = start, at
            start, found = at, found + 1
    spans[found, 0], spans[found, 1] = start, len(text)
    return found + 1


@kernel
def join(numbers: Array, pool: Array, offsets: Array, text: Array) -> int:
    """Write the items end to end, if `text` has the room. Returns their size."""
    size = 0
    for number in numbers:
        start, end = offsets[number], offsets[number + 1]
        if size + end - start <= len(text):
            for at in range(end - start):
                text[size + at] = pool[start + at]
        size += end - start
    return size


class ClusterRewriter:
    """A cluster starts at a wall, or at a character of `begins` that follows none of `joins`."""

    def __init__(self, change: Callable[[bytes], bytes], begins: str, joins: str) -> None:
        self._change, self._members = change, (begins, joins)
        self._forget()

    def _forget(self) -> None:
        self._table = WordTable(slots=1 << 12)
        self._results = bytearray()
        self._offsets: Array = np.zeros(1, np.int64)

    def rewritten(self, data: bytes) -> bytes:
        """Of a text that is not empty."""
        if self._table.size > _MOST_REMEMBERED:
            self._forget()
        text, spans = np.frombuffer(bytearray(data), np.uint8), np.empty((len(data), 2), np.int32)
        found = find_clusters(text, _classes(*self._members), np.empty_like(text), spans)
        known = self._table.size
        numbers = self._table.add(text, spans[:found], weights=np.empty(0, np.int64))
        self._learn(known)
        results = numbers, np.frombuffer(self._results, np.uint8), self._offsets
        text = np.empty(2 * len(data), np.uint8)
        while (size := join(*results, text)) > len(text):
            text = np.empty(size, np.uint8)
        return text[:size].tobytes()

    def _learn(self, known: int) -> None:
        table = self._table
        bounds = pairwise(table.offsets[known : table.size + 1].tolist())
        new = [self._change(table.pool[start:end].tobytes()) for start, end in bounds]
        ends = len(self._results) + offsets_of(np.array(list(map(len, new)), np.int64))
        self._offsets = with_room(self._offsets, table.size + 1)
        self._offsets[known : table.size + 1] = ends
        self._results += b"".join(new)


def warm_up() -> None:
    text, spans = np.zeros(1, np.uint8), np.empty((1, 2), np.int32)
    find_clusters(text, text, text.copy(), spans)
    table = WordTable(slots=16)
    numbers = table.add(text, spans, weights=np.empty(0, np.int64))
    join(numbers, text, np.arange(2, dtype=np.int64), text.copy())
