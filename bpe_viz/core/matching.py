"""Compiled twins of the WordPiece and Unigram encoders, which share a trie of the tokens' bytes.

The trie is a hash table from node << 8 | byte to a row, and a node is its row's number plus one.
The root is 0. A row holds its key and the id of the token that ends there, or -1.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.text.words import Words

KEY, TOKEN = range(2)  # columns of the trie
START, ID = range(2)  # columns of `best`: the last token of the best path to each byte
_WALL = WALL[0]


@helper
def _row(rows: Array, node: int, byte: int) -> int:
    """Where this child is, or would be."""
    key = node << 8 | byte
    row = key * 0x2545F4914F6CDD1D >> 32 & (len(rows) - 1)
    while rows[row, KEY] >= 0 and rows[row, KEY] != key:
        row = (row + 1) & (len(rows) - 1)
    return row


@kernel
def _fill(rows: Array, data: Array, offsets: Array, ids: Array) -> None:
    for token in range(len(ids)):
        node = 0
        for at in range(offsets[token], offsets[token + 1]):
            row = _row(rows, node, data[at])
            rows[row, KEY], node = node << 8 | data[at], row + 1
        if node:
            rows[node - 1, TOKEN] = ids[token]


@kernel
def _longest_matches(
    rows: Array, data: Array, offsets: Array, prefix: Array, most: int, unknown: int, out: Array
) -> None:
    """Puts each token's id at its first byte."""
    inside = 0
    for byte in prefix:
        row = _row(rows, inside, byte)
        inside = row + 1 if rows[row, KEY] >= 0 else len(rows) + 1  # a node without children
    for word in range(len(offsets) - 1):
        start, stop, characters = offsets[word], offsets[word + 1], 0
        for at in range(start, stop):
            characters += data[at] & 0xC0 != 0x80
        done = start
        while done < stop and characters <= most:
            node, end = inside if done > start else 0, done
            for at in range(done, stop):
                row = _row(rows, node, data[at])
                if rows[row, KEY] < 0:
                    break
                node = row + 1
                if rows[row, TOKEN] >= 0:
                    out[done], end = rows[row, TOKEN], at + 1
            if end == done:
                break
            done = end
        if done < stop:
            for at in range(start, done):
                out[at] = -1
            out[start] = unknown


@helper
def _write_path(
    best: Array,
    data: Array,
    low: int,
    high: int,
    fallback: Array,
    unknown: int,
    out: Array,
    at: int,
) -> int:
    """Follows the path backwards, and then turns it round. Returns where it ends in `out`."""
    first, end = at, high - low
    while end:
        start, id = best[end, START], best[end, ID]
        if id < 0 and len(fallback):
            for byte in range(low + end - 1, low + start - 1, -1):
                out[at] = fallback[data[byte]]
                at += 1
        elif id >= 0 or (unknown >= 0 and (at == first or out[at - 1] != unknown)):
            out[at] = unknown if id < 0 else id
            at += 1
        end = start
    for turned in range((at - first) // 2):
        out[first + turned], out[at - 1 - turned] = out[at - 1 - turned], out[first + turned]
    return at


@kernel
def _best_paths(
    rows: Array,
    data: Array,
    scores: Array,
    rescale: int,
    stand_ins: tuple[Array, Array, int],
    scratch: tuple[Array, Array],
    out: Array,
) -> int:
    """`sums` and `best` count from `low`, a place that no token reaches across."""
    (specials, fallback, unknown), (sums, best) = stand_ins, scratch
    written = special = low = reach = start = 0
    sums[0] = 0
    while True:
        at_wall = start == len(data) or data[start] == _WALL
        # An unseen character may yet fuse with the next.
        if at_wall or (start == reach and start - low > 256 and best[start - low, ID] >= 0):
            written = _write_path(best, data, low, start, fallback, unknown, out, written)
            sums[0], low = sums[start - low], start
        if start == len(data):
            return written
        if at_wall:
            out[written], sums[0] = specials[special], 0
            written, special, start = written + 1, special + 1, start + 1
            low = reach = start
            continue
        base, after = sums[start - low], start + 1
        if rescale and base < rescale:
            for at in range(start - low, reach - low + 1):
                sums[at] = np.float32(sums[at] - base)
            base = 0.0
        while after < len(data) and data[after] & 0xC0 == 0x80:
            after += 1
        node, end = 0, start
        while end < after or (end < len(data) and node >= 0):
            id = -1
            if node >= 0:
                row = _row(rows, node, data[end])
                node, id = row + 1 if rows[row, KEY] >= 0 else -1, rows[row, TOKEN]
            end += 1
            if id >= 0 or end == after:
                while reach < end:
                    reach += 1
                    sums[reach - low] = -np.inf
                total = np.float32(base + scores[id]) if rescale else base + scores[id]
                if total > sums[end - low]:
                    sums[end - low], best[end - low, START], best[end - low, ID] = (
                        total,
                        start - low,
                        id,
                    )
        start = after


def _bytes(data: bytes) -> Array:
    return np.frombuffer(data, np.uint8)


@dataclass(frozen=True, eq=False)
class Trie:
    rows: Array

    @staticmethod
    def of(tokens: Mapping[int, bytes]) -> "Trie":
        """Of two tokens with the same bytes, the later counts."""
        data = b"".join(tokens.values())

        offsets = offsets_of(np.array(list(map(len, tokens.values())), np.int64))
        nodes = len(data)
        for _ in range(2):  # the second time in a table just large enough, which the cache can hold
            rows = np.full((1 << (nodes * 3 // 2 + 1).bit_length(), 2), -1, np.int64)
            _fill(rows, _bytes(data), offsets, np.array(list(tokens), np.int64))
            nodes = int(np.count_nonzero(rows[:, KEY] >= 0))
        return Trie(rows)

    def longest_matches(
        self, words: Words, prefix: bytes, longest_word: int, unknown: int
    ) -> tuple[Array, Array]:
        ids, offsets = np.full(len(words.data), -1, np.int32), words.offsets.astype(np.int64)
        data = _bytes(words.data)
        _longest_matches(self.rows, data, offsets, _bytes(prefix), longest_word, unknown, ids)
        return ids[ids >= 0], offsets_of(ids >= 0)[offsets]

    def best_paths(
        self,
        data: bytes,
        specials: list[int],
        scores: Array,
        rescale: int,
        fallback: Sequence[int],
        unknown: int,
    ) -> Array:
        """Walls stand for the `specials`. With `rescale`, sums are rounded to 32 bits."""
        room = len(data) + 1  # what stays untouched is free
        out, scratch = np.empty(room, np.int32), (np.empty(room), np.empty((room, 2), np.int32))
        stand_ins = np.array(specials, np.int32), np.array(fallback, np.int32), unknown
        return out[: _best_paths(self.rows, _bytes(data), scores, rescale, stand_ins, scratch, out)]


def warm_up() -> None:
    trie, words = Trie.of({0: b"a"}), Words(b"a", np.arange(2), np.ones(1, int), np.zeros(1, int))
    trie.longest_matches(words, b"#", 1, 0)
    trie.best_paths(b"a", [], np.zeros(2), 0, (), 0)
