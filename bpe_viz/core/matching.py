"""Compiled twins of the WordPiece and Unigram encoders, which share a trie of the tokens' bytes.

The trie is a hash table from node << 8 | byte to a row, and a node is its row's number plus one.
The root is 0. A row holds its key and the id of the token that ends there, or -1.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.text.words import Words

KEY, TOKEN = range(2)  # columns of the trie
START, END, ID = range(3)  # columns of edges; bytes are counted from the word's start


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


@kernel
def _lattices(rows: Array, data: Array, offsets: Array, edges: Array, bounds: Array) -> int:
    """Returns how many edges there are, even if that is more than there was room for."""
    found, last = 0, len(edges) - 1
    for word in range(len(offsets) - 1):
        first, stop = offsets[word], offsets[word + 1]
        start = first
        while start < stop:
            after = start + 1
            while after < stop and data[after] & 0xC0 == 0x80:
                after += 1
            single = min(found, last)
            edges[single, START], edges[single, END] = start - first, after - first
            edges[single, ID], node = -1, 0
            found += 1
            for at in range(start, stop):
                row = _row(rows, node, data[at])
                if rows[row, KEY] < 0:
                    break
                node = row + 1
                if rows[row, TOKEN] >= 0:
                    edge = single if at < after else min(found, last)
                    edges[edge, START], edges[edge, END] = start - first, at + 1 - first
                    edges[edge, ID] = rows[row, TOKEN]
                    found += at >= after
            start = after
        bounds[word + 1] = found
    return found


@kernel
def _best_paths(
    words: tuple[Array, Array, Array, Array],
    edges: Array,
    bounds: Array,
    summands: Array,
    rescale: int,
    stand_ins: tuple[Array, int],
    scratch: tuple[Array, Array],
    out: Array,
) -> int:
    (data, offsets, order, specials), (fallback, unknown), (sums, best) = words, stand_ins, scratch
    written = special = 0
    so_far = 0.0
    for word in order:
        if word < 0:
            out[written], so_far = specials[special], 0.0
            written, special = written + 1, special + 1
            continue
        length, reach = offsets[word + 1] - offsets[word], 0
        for at in range(length + 1):
            best[at] = -1
        sums[0] = so_far
        for edge in range(bounds[word], bounds[word + 1]):
            start, end = edges[edge, START], edges[edge, END]
            if rescale and sums[start] < rescale:
                base = sums[start]
                for at in range(start, reach + 1):
                    sums[at] = np.float32(sums[at] - base)
            total, reach = sums[start] + summands[edge], max(reach, end)
            if rescale:
                total = np.float32(total)
            if best[end] < 0 or total > sums[end]:
                sums[end], best[end] = total, edge
        so_far = sums[length] if rescale else 0.0

        first, end = written, length  # the path is found backwards, and then turned round
        while end:
            start, id = edges[best[end], START], edges[best[end], ID]
            if id < 0 and len(fallback):
                for at in range(end - 1, start - 1, -1):
                    out[written] = fallback[data[offsets[word] + at]]
                    written += 1
            elif id >= 0 or (unknown >= 0 and (written == first or out[written - 1] != unknown)):
                out[written] = unknown if id < 0 else id
                written += 1
            end = start
        for at in range((written - first) // 2):
            out[first + at], out[written - 1 - at] = out[written - 1 - at], out[first + at]
    return written


def _bytes(data: bytes) -> Array:
    return np.frombuffer(data, np.uint8)


@dataclass(frozen=True, eq=False)
class Trie:
    rows: Array

    @staticmethod
    def of(tokens: Mapping[int, bytes]) -> "Trie":
        """Of two tokens with the same bytes, the later counts."""
        data = b"".join(tokens.values())
        rows = np.full((1 << (len(data) + 1).bit_length(), 2), -1, np.int64)
        offsets = offsets_of(np.array(list(map(len, tokens.values())), np.int64))
        _fill(rows, _bytes(data), offsets, np.array(list(tokens), np.int64))
        return Trie(rows)

    def longest_matches(
        self, words: Words, prefix: bytes, longest_word: int, unknown: int
    ) -> tuple[Array, Array]:
        ids, offsets = np.full(len(words.data), -1, np.int32), words.offsets.astype(np.int64)
        data = _bytes(words.data)
        _longest_matches(self.rows, data, offsets, _bytes(prefix), longest_word, unknown, ids)
        return ids[ids >= 0], offsets_of(ids >= 0)[offsets]

    def lattices(self, words: Words) -> tuple[Array, Array]:
        """Every word's edges, and where each word's begin."""
        bounds, size = np.zeros(len(words) + 1, np.int64), 6 * len(words.data) + 1
        offsets = words.offsets.astype(np.int64)
        while True:
            edges = np.empty((size, 3), np.int32)
            size = _lattices(self.rows, _bytes(words.data), offsets, edges, bounds)
            if size <= len(edges):
                return edges[:size], bounds

    def best_paths(
        self,
        words: Words,
        specials: list[int],
        scores: Array,
        rescale: int,
        fallback: Sequence[int],
        unknown: int,
    ) -> Array:
        """With `rescale`, sums are rounded to 32 bits and run on from word to word."""
        (edges, bounds), lengths = self.lattices(words), np.diff(words.offsets)
        out = np.empty(lengths @ words.counts + len(specials), np.int32)
        room, order = int(lengths.max(initial=0)) + 1, words.order.astype(np.int32, copy=False)
        text = _bytes(words.data), words.offsets.astype(np.int64), order, np.array(specials, int)
        stand_ins = np.array(fallback, np.int32), unknown
        scratch = np.zeros(room), np.empty(room, np.int64)
        summands = scores[edges[:, ID]]
        size = _best_paths(text, edges, bounds, summands, rescale, stand_ins, scratch, out)
        return out[:size]


def warm_up() -> None:
    trie, words = Trie.of({0: b"a"}), Words(b"a", np.arange(2), np.ones(1, int), np.zeros(1, int))
    trie.longest_matches(words, b"#", 1, 0)
    trie.best_paths(words, [], np.zeros(2), 0, (), 0)
