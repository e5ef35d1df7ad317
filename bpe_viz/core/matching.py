"""Compiled twins of the WordPiece and Unigram encoders, which share a trie of the tokens' bytes.

The trie is a double array. A node is a row, and the root is row 0. Its child for a byte is the row
BASE + byte, if that row's PARENT is this node. TOKEN is the id of the token that ends there, or -1.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.text.words import Words

BASE, PARENT, TOKEN = range(3)  # columns of the trie
FREE = -1  # as a parent
START, ID = range(2)  # columns of `best`: the last token of the best path to each byte
_WALL = WALL[0]


@helper
def _child(rows: Array, node: int, byte: int) -> int:
    """Or -1."""
    row = np.uint32(rows[np.uint32(node), BASE] + byte)
    return np.int64(row) if rows[row, PARENT] == node else -1  # type: ignore[return-value]


@kernel
def _fill(rows: Array, data: Array, offsets: Array, ids: Array, stack: Array, firsts: Array) -> int:
    """The tokens are sorted, so a node is a range of them. Gives the rows used, or -1."""
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, 0, len(ids), 0
    pending, free, roomy, used = 1, 1, 1, 257
    while pending:
        pending -= 1
        node, low, high, depth = (
            stack[pending, 0],
            stack[pending, 1],
            stack[pending, 2],
            stack[pending, 3],
        )
        while low < high and offsets[low] + depth == offsets[low + 1]:
            rows[node, TOKEN], low = ids[low], low + 1
        children = 0
        for token in range(low, high):
            if token == low or data[offsets[token] + depth] != data[offsets[token - 1] + depth]:
                firsts[children], children = token, children + 1
        firsts[children] = high
        if not children:
            continue
        while rows[free, PARENT] != FREE:
            free += 1
        # An only child fits any hole. Several are tried only from where the last such fitted.
        base, fitted = (
            max(0, (free if children == 1 else max(free, roomy)) - data[offsets[low] + depth]),
            0,
        )
        while fitted < children:
            if base + 258 > len(rows):
                return -1
            row = base + data[offsets[firsts[fitted]] + depth]
            base, fitted = (
                (base, fitted + 1) if row and rows[row, PARENT] == FREE else (base + 1, 0)
            )
        rows[node, BASE], used = base, max(used, base + 257)
        roomy, free = base if children > 1 else roomy, max(free, used - 4096)
        for child in range(children):
            row = base + data[offsets[firsts[child]] + depth]
            rows[row, PARENT] = node
            stack[pending, 0], stack[pending, 1] = row, firsts[child]
            stack[pending, 2], stack[pending, 3] = firsts[child + 1], depth + 1
            pending += 1
    return used


@kernel
def _longest_matches(
    rows: Array, data: Array, offsets: Array, prefix: Array, most: int, unknown: int, out: Array
) -> None:
    """Puts each token's id at its first byte."""
    inside = 0
    for byte in prefix:
        inside = _child(rows, inside, byte) if inside >= 0 else -1
    for word in range(len(offsets) - 1):
        start, stop, characters = offsets[word], offsets[word + 1], 0
        for at in range(start, stop):
            characters += data[at] & 0xC0 != 0x80
        done = start
        while done < stop and characters <= most:
            node, end = inside if done > start else 0, done
            for at in range(done, stop):
                node = _child(rows, node, data[at]) if node >= 0 else -1
                if node < 0:
                    break
                if rows[node, TOKEN] >= 0:
                    out[done], end = rows[node, TOKEN], at + 1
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
            node = _child(rows, node, data[np.uint64(end)]) if node >= 0 else -1
            id = rows[np.uint32(node), TOKEN] if node >= 0 else -1
            end += 1
            if id >= 0 or end == after:
                while reach < end:
                    reach += 1
                    sums[np.uint64(reach - low)] = -np.inf
                total = np.float32(base + scores[id]) if rescale else base + scores[id]
                to = np.uint64(end - low)  # unsigned, an index needs no check for being negative
                better = total > sums[to]
                sums[to] = total if better else sums[to]
                best[to, START] = start - low if better else best[to, START]
                best[to, ID] = id if better else best[to, ID]
        start = after


def _bytes(data: bytes) -> Array:
    return np.frombuffer(data, np.uint8)


@dataclass(frozen=True, eq=False)
class Trie:
    rows: Array

    @staticmethod
    def of(tokens: Mapping[int, bytes]) -> "Trie":
        """Of two tokens with the same bytes, the later counts."""
        ids = sorted(tokens, key=tokens.__getitem__)
        texts = list(map(tokens.__getitem__, ids))
        data, offsets = (
            _bytes(b"".join(texts)),
            offsets_of(np.array(list(map(len, texts)), np.int64)),
        )
        scratch = np.empty((len(ids) + 1, 4), np.int64), np.empty(257, np.int64)
        size = len(data) + 512
        while True:
            rows = np.full((size, 3), (0, FREE, -1), np.int32)
            if (used := _fill(rows, data, offsets, np.array(ids, np.int64), *scratch)) >= 0:
                return Trie(rows[:used])
            size *= 2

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
