"""The incremental trainer's kernels. A round touches only the places where its pair occurs.

Invariants:
- The tokens of a word are a linked list of nodes, one node a position.
- Each node belongs to the pair that starts there. A pair's nodes are a second linked list, in
  rising position: all are created in one round, left to right, and later only leave. So its head
  is the pair's earliest occurrence, and its count never rises after that round.
- A new pair holds the new token, so its other token finds it and no hash table is needed.
- Pairs with the top count wait in the `ties` heap, ordered by the tie rule. All others wait in
  `heap` under a count that may be too high, and are put right when they surface.
"""

from typing import Any

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.record import NEVER
from bpe_viz.core.jit import helper, kernel

_I4, _I8 = np.int32, np.int64
NODE = np.dtype(
    [("weight", _I8)] + [(name, _I4) for name in ("before", "after", "pair", "earlier", "later")],
    align=True,
)
PAIR = np.dtype(
    [("count", _I8)] + [(name, _I4) for name in ("left", "right", "head", "tail", "entry", "seen")]
)
# `as_left` and `as_right`: the pair that this token forms with the newest one.
TOKEN = np.dtype([(name, _I4) for name in ("start", "stop", "as_left", "as_right", "first_pair")])
WAITING = np.dtype([("key", _I8), ("pair", _I8)])
_COUNTERS = ("round", "pairs", "entries", "heap", "ties", "top", "tied", "touched")
_OPTIONS = ("base", "tie", "merges", "min_count", "most_text")
STATE = np.dtype([(name, _I8) for name in _COUNTERS + _OPTIONS])

TIES = ("first", "lowest-id", "smallest", "largest")
BY_KEY, LOWEST_ID, SMALLEST, LARGEST = range(4)
PAUSED, DONE, NO_PAIRS, MIN_COUNT, TEXT_LIMIT = range(5)


@helper
def _compare_texts(a: int, b: int, tokens: Array, texts: Array) -> int:
    if a == b:
        return 0
    i, j = tokens[a].start, tokens[b].start
    while i < tokens[a].stop and j < tokens[b].stop:
        if texts[i] != texts[j]:
            return -1 if texts[i] < texts[j] else 1
        i, j = i + 1, j + 1
    return (tokens[a].stop - i) - (tokens[b].stop - j)  # type: ignore[no-any-return]


@helper
def _precedes(a: int, b: int, order: int, tokens: Array, texts: Array) -> bool:
    """Compare two heap keys. When ordered by text, a key is left id << 32 | right id."""
    if order < SMALLEST:
        return a < b
    sign = _compare_texts(a >> 32, b >> 32, tokens, texts)
    if sign == 0:
        sign = _compare_texts(a & 0xFFFFFFFF, b & 0xFFFFFFFF, tokens, texts)
    if sign == 0:
        sign = a - b
    return sign < 0 if order == SMALLEST else sign > 0


@helper
def _push(
    heap: Array, at: int, key: int, pair: int, order: int, tokens: Array, texts: Array
) -> int:
    """`at` is the heap's size; returns the new size."""
    size = at + 1
    while at and _precedes(key, heap[(at - 1) >> 1].key, order, tokens, texts):
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at].key, heap[at].pair = key, pair
    return size


@helper
def _pop(heap: Array, size: int, order: int, tokens: Array, texts: Array) -> int:
    """Remove the root; returns the new size."""
    size -= 1
    at, child = 0, 1
    while child < size:
        if child + 1 < size and _precedes(
            heap[child + 1].key, heap[child].key, order, tokens, texts
        ):
            child += 1
        if not _precedes(heap[child].key, heap[size].key, order, tokens, texts):
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = heap[size]
    return size


@helper
def _enqueue(
    s: Any, index: int, pairs: Array, heap: Array, ties: Array, tokens: Array, texts: Array
) -> None:
    pair = pairs[index]
    if pair.count == 0:
        return
    if pair.count == s.top:
        key = _I8(pair.head) if s.tie == BY_KEY else _I8(pair.left) << 32 | pair.right
        s.ties = _push(ties, s.ties, key, index, s.tie, tokens, texts)  # type: ignore[arg-type]
        s.tied += 1
    else:
        s.heap = _push(heap, s.heap, -pair.count, index, BY_KEY, tokens, texts)


@helper
def _winner(s: Any, pairs: Array, heap: Array, ties: Array, tokens: Array, texts: Array) -> int:
    """The pair that the rules pick, or -1. Also brings `top` and `tied` up to date."""
    while s.ties and pairs[ties[0].pair].count != s.top:
        index = ties[0].pair
        s.ties = _pop(ties, s.ties, s.tie, tokens, texts)
        _enqueue(s, index, pairs, heap, ties, tokens, texts)
    while s.heap and (s.ties == 0 or -heap[0].key == s.top):
        s.top, index = -heap[0].key, heap[0].pair
        s.heap = _pop(heap, s.heap, BY_KEY, tokens, texts)
        _enqueue(s, index, pairs, heap, ties, tokens, texts)
    return ties[0].pair if s.ties else -1


@helper
def _join(nodes: Array, pairs: Array, at: int, index: int) -> None:
    node, pair = nodes[at], pairs[index]
    node.pair, node.earlier, node.later = index, pair.tail, -1
    if pair.tail < 0:
        pair.head = at
    else:
        nodes[pair.tail].later = at
    pair.tail = at
    pair.count += node.weight


@helper
def _leave(s: Any, nodes: Array, pairs: Array, touched: Array, at: int) -> None:
    node = nodes[at]
    pair = pairs[node.pair]
    if pair.seen != s.round:
        pair.seen = s.round
        touched[s.touched] = node.pair
        s.touched += 1
        if pair.count == s.top:
            s.tied -= 1
    if node.earlier < 0:
        pair.head = node.later
    else:
        nodes[node.earlier].later = node.later
    if node.later < 0:
        pair.tail = node.earlier
    else:
        nodes[node.later].earlier = node.earlier
    pair.count -= node.weight


@helper
def _new_pair(s: Any, pairs: Array, touched: Array, left: int, right: int) -> int:
    pair = pairs[s.pairs]
    pair.left, pair.right, pair.count, pair.seen = left, right, 0, s.round
    pair.head = pair.tail = pair.entry = -1
    touched[s.touched] = s.pairs
    s.touched += 1
    s.pairs += 1
    return s.pairs - 1  # type: ignore[no-any-return]


@helper
def _merge(
    s: Any, index: int, nodes: Array, pairs: Array, tokens: Array, touched: Array, joined_at: Array
) -> tuple[int, int]:
    """Replace a pair everywhere. Returns the replacements with and without word counts."""
    new = s.base + s.round - 1
    fresh = tokens[new].first_pair
    replaced = places = 0
    while pairs[index].head >= 0:
        at = pairs[index].head
        before, gone = nodes[at].before, nodes[at].after
        after = nodes[gone].after
        _leave(s, nodes, pairs, touched, at)
        if before >= 0:
            left = pairs[nodes[before].pair].left
            _leave(s, nodes, pairs, touched, before)
            if tokens[left].as_left < fresh:
                tokens[left].as_left = _new_pair(s, pairs, touched, left, new)
            _join(nodes, pairs, before, tokens[left].as_left)
        if after >= 0:
            right = pairs[nodes[gone].pair].right
            _leave(s, nodes, pairs, touched, gone)
            if tokens[right].as_right < fresh:
                tokens[right].as_right = _new_pair(s, pairs, touched, new, right)
            _join(nodes, pairs, at, tokens[right].as_right)
            nodes[after].before = at
        nodes[at].after = after
        joined_at[gone] = s.round
        replaced += nodes[at].weight
        places += 1
    return replaced, places


@helper
def _write_down(s: Any, pair: Any, log: tuple[Array, Array, Array, Array]) -> None:
    keys, counts, firsts, untils = log
    if pair.entry >= 0:
        untils[pair.entry] = s.round
    if pair.count:
        pair.entry = s.entries
        keys[s.entries] = _I8(pair.left) << 32 | pair.right
        counts[s.entries], firsts[s.entries], untils[s.entries] = pair.count, pair.head, NEVER
        s.entries += 1


@helper
def _find(s: Any, pairs: Array, tokens: Array, left: int, right: int) -> int:
    """A pair that occurs, or -1. It was created with the younger of its tokens."""
    younger = max(left, right)
    if min(left, right) >= 0 and younger < s.base + s.round:
        for index in range(tokens[younger].first_pair, s.pairs):
            if max(pairs[index].left, pairs[index].right) > max(younger, s.base - 1):
                break
            if pairs[index].left == left and pairs[index].right == right and pairs[index].count:
                return index
    return -1


@kernel
def link(kinds: Array, offsets: Array, counts: Array, nodes: Array, pairs: Array) -> None:
    """Step 0. `kinds[p]` is the pair that starts at position p."""
    for word in range(len(counts)):
        start, last = offsets[word], offsets[word + 1] - 1
        for at in range(start, last + 1):
            nodes[at].weight = counts[word]
            nodes[at].before = at - 1 if at > start else -1
            nodes[at].after = at + 1 if at < last else -1
            if at < last:
                _join(nodes, pairs, at, kinds[at])


@kernel
def train(
    state: Array,
    nodes: Array,
    pairs: Array,
    tokens: Array,
    texts: Array,
    heap: Array,
    ties: Array,
    touched: Array,
    log: tuple[Array, Array, Array, Array],
    ends: Array,
    rounds: Array,
    forced: Array,
    joined_at: Array,
    budget: int,
) -> int:
    """Make rounds until done, out of room, or `budget` places have been merged."""
    s = state[0]
    if ends[0] < 0:
        for index in range(s.pairs):
            _write_down(s, pairs[index], log)
            _enqueue(s, index, pairs, heap, ties, tokens, texts)
        ends[0] = s.entries

    while s.round < s.merges:
        new = s.base + s.round
        room = 4 * new + 8  # a round touches at most four pairs for each token
        if budget <= 0 or s.pairs + room > len(pairs) or s.entries + room > len(log[0]):
            return PAUSED
        index = _winner(s, pairs, heap, ties, tokens, texts)
        chosen = _find(s, pairs, tokens, forced[s.round, 0], forced[s.round, 1])
        if chosen >= 0:
            index = chosen
        elif index < 0:
            return NO_PAIRS
        elif s.top < s.min_count:
            return MIN_COUNT

        left, right = tokens[pairs[index].left], tokens[pairs[index].right]
        token, at = tokens[new], tokens[new - 1].stop
        if at + (left.stop - left.start) + (right.stop - right.start) > s.most_text:
            return TEXT_LIMIT
        token.start, token.first_pair, token.as_left, token.as_right = at, s.pairs, -1, -1
        for start, stop in ((left.start, left.stop), (right.start, right.stop)):
            for source in range(start, stop):
                texts[at] = texts[source]
                at += 1
        token.stop = at

        row = rounds[s.round]
        row[0], row[1], row[2] = pairs[index].left, pairs[index].right, pairs[index].count
        row[4], row[5] = s.tied, chosen >= 0
        s.round += 1
        s.touched = 0
        row[3], places = _merge(s, index, nodes, pairs, tokens, touched, joined_at)
        budget -= places + 8
        for changed in touched[: s.touched]:
            _write_down(s, pairs[changed], log)
            if changed >= token.first_pair:
                _enqueue(s, changed, pairs, heap, ties, tokens, texts)
        ends[s.round] = s.entries
    return DONE
