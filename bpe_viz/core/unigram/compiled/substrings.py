"""Finding the seed, and where its tokens fit.

Substrings are counted one length at a time. Each is a node, whose key is the node of all but its
last character << 21 | that character. A start drops out once its substring cannot legally grow, or
is so rare that nothing longer could enter the seed.
"""

from typing import NamedTuple

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.legality import DIGIT, Traits
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.unicode_scripts import ANY
from bpe_viz.core.unigram.compiled.text import Text, slices

START, LENGTH, COUNT = range(3)  # columns of a list of substrings; START is where one occurs
_CODE_BITS = 21


class _Nodes(NamedTuple):
    """A hash table. Nodes are numbered as they come, and node 0 is the empty string."""

    slots: Array  # a node, or 0
    keys: Array  # by node
    size: Array  # its one entry is the number of nodes


def _nodes(most: int) -> _Nodes:
    slots = np.zeros(1 << (most * 3 // 2 + 1).bit_length(), np.int32)
    return _Nodes(slots, np.empty(most + 1, np.int64), np.ones(1, np.int64))


@helper
def _slot(nodes: _Nodes, key: int) -> int:
    """Where this key is, or would be."""
    slot = key * 0x2545F4914F6CDD1D >> 32 & (len(nodes.slots) - 1)
    while nodes.slots[slot] and nodes.keys[nodes.slots[slot]] != key:
        slot = (slot + 1) & (len(nodes.slots) - 1)
    return slot


@helper
def _child(nodes: _Nodes, parent: int, code: int) -> int:
    """Makes it if it is new."""
    key = parent << _CODE_BITS | code
    slot = _slot(nodes, key)
    if not nodes.slots[slot]:
        nodes.slots[slot], nodes.keys[nodes.size[0]] = nodes.size[0], key
        nodes.size[0] += 1
    child: int = nodes.slots[slot]
    return child


@kernel
def _legal_lengths(
    codes: Array, scripts: Array, marks: Array, longest: int, out: Array, low: int, high: int
) -> None:
    """Of the longest legal substring at each start. What begins illegally stays illegal."""
    for start in range(low, high):
        length, script, marked = 0, ANY, 0
        while length < longest and codes[start + length]:
            code = codes[start + length]
            marked += marks[code]
            clash = script != ANY and scripts[code] != ANY and scripts[code] != script
            script = script or scripts[code]
            if length and (clash or script == DIGIT or 1 < marked <= length):
                break
            length += 1
        out[start] = length


@kernel
def _count_longer(
    text: Text, starts: Array, node_of: Array, length: int, nodes: _Nodes, found: Array
) -> None:
    """Moves each start's node on by one character. `found` has a row for each node."""
    for at in range(len(starts)):
        start = starts[at]
        node = _child(nodes, node_of[at], text.codes[start + length - 1])
        node_of[at], found[node, START], found[node, LENGTH] = node, start, length
        found[node, COUNT] += text.counts[text.word_at[start]]


@kernel
def _fill_trie(
    codes: Array, seed: Array, nodes: _Nodes, tokens: Array, low: int, high: int
) -> None:
    for token in range(low, high):
        node = 0
        for at in range(seed[token, START], seed[token, START] + seed[token, LENGTH]):
            node = _child(nodes, node, codes[at])
        tokens[node] = token


@kernel
def _longest_tokens(
    codes: Array, nodes: _Nodes, tokens: Array, starts: Array, stops: Array, out: Array
) -> None:
    for row in range(len(starts)):
        node, out[row] = 0, -1
        for at in range(starts[row], stops[row]):
            node = nodes.slots[_slot(nodes, node << _CODE_BITS | codes[at])]
            if not node:
                break
            if tokens[node] >= 0:
                out[row] = tokens[node]


def _best(codes: Array, rows: Array, most: int, monitor: Monitor) -> Array:
    """The first `most` by count times length and then by text, in no order."""
    chosen, keys, depth = [], -rows[:, COUNT] * rows[:, LENGTH], 0
    while 0 < most < len(rows):
        monitor.check()
        last = np.partition(keys, most - 1)[most - 1]
        chosen.append(rows[keys < last])
        rows, most = rows[keys == last], most - len(chosen[-1])
        following = codes.take(rows[:, START] + depth, mode="clip")
        keys, depth = np.where(depth < rows[:, LENGTH], following, 0), depth + 1
    return np.concatenate([*chosen, rows[:most]])


def find_seed(
    text: Text, traits: list[Traits], longest: int, most: int, monitor: Monitor
) -> tuple[Array, Array]:
    """The characters and the best longer substrings, each in no order."""
    scripts = np.array([ANY, *(character.script for character in traits)], np.int64)
    marks = np.array([0, *(character.marks for character in traits)], np.int64)
    legal = np.empty(len(text.codes), np.int16)
    for low, high in slices(len(legal), monitor):
        _legal_lengths(text.codes, scripts, marks, longest, legal, low, high)
    starts = np.flatnonzero(legal).astype(np.int32)
    node_of = np.zeros(len(starts), np.int32)
    characters = best = np.empty((0, 3), np.int64)
    for length in range(1, longest + 1):
        monitor.report("Finding substrings", length - 1, longest)
        room = min(len(starts), (int(node_of.max(initial=0)) + 1) * len(traits))
        nodes, found = _nodes(room), np.zeros((room + 1, 3), np.int64)
        for low, high in slices(len(starts), monitor):
            _count_longer(text, starts[low:high], node_of[low:high], length, nodes, found)
        found = found[: nodes.size[0]]
        if length == 1:
            characters = found[1:]
        else:
            best = _best(text.codes, np.vstack([best, found[found[:, COUNT] > 1]]), most, monitor)
        to_beat = (best[:, COUNT] * best[:, LENGTH]).min() if 0 < most == len(best) else 0
        promising = (found[:, COUNT] > 1) & (found[:, COUNT] * longest >= to_beat)
        kept = 0
        for low, high in slices(len(starts), monitor):
            rows = low + np.flatnonzero(
                promising[node_of[low:high]] & (legal[starts[low:high]] > length)
            )
            starts[kept : kept + len(rows)] = starts[rows]
            node_of[kept : kept + len(rows)] = node_of[rows]
            kept += len(rows)
        if not kept:
            break
        starts, node_of = starts[:kept], node_of[:kept]
    return characters, best


def find_tokens(codes: Array, seed: Array, monitor: Monitor) -> tuple[Array, Array]:
    """The longest token from each position on, and the longest that begins each token; or -1."""
    room = int(seed[:, LENGTH].sum())
    nodes, tokens = _nodes(room), np.full(room + 1, -1, np.int32)
    for low, high in slices(len(seed), monitor):
        _fill_trie(codes, seed, nodes, tokens, low, high)
    longest, shorter = np.empty(len(codes), np.int32), np.empty(len(seed), np.int32)
    for low, high in slices(len(codes), monitor):
        starts, stops = np.arange(low, high), np.full(high - low, len(codes))
        _longest_tokens(codes, nodes, tokens, starts, stops, longest[low:high])
    for low, high in slices(len(seed), monitor):
        starts = seed[low:high, START].copy()
        stops = starts + seed[low:high, LENGTH] - 1
        _longest_tokens(codes, nodes, tokens, starts, stops, shorter[low:high])
    return longest, shorter
