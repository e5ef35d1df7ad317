"""The compiled twin of `merging.merge_in_place`, for all the distinct words of a long text.

Invariant: a heap entry is rank << 32 | position, so the smallest is the lowest rank and, of
equals, the leftmost. Entries go stale and are checked when they surface.
"""

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of
from bpe_viz.core.bpe.symbols import Symbols
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.snapshot import Snapshot


@helper
def _slot(slots: Array, merges: Array, left: int, right: int) -> int:
    """Where this pair's rank is, or would be, in the hash table."""
    slot = (left * 0x9E3779B1 + right) * 0x2545F4914F6CDD1D >> 32 & (len(slots) - 1)
    while slots[slot] >= 0 and (merges[slots[slot], 0] != left or merges[slots[slot], 1] != right):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@helper
def _offer(heap: Array, size: int, rank: int, position: int) -> int:
    if rank < 0:
        return size
    at, entry = size, rank << 32 | position
    while at and entry < heap[(at - 1) >> 1]:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = entry
    return size + 1


@helper
def _drop_root(heap: Array, size: int) -> int:
    size -= 1
    at, child = 0, 1
    while child < size:
        if child + 1 < size and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= heap[size]:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = heap[size]
    return size


@kernel
def _merge_all(
    ids: Array, offsets: Array, merges: Array, slots: Array, links: Array, heap: Array, steps: Array
) -> None:
    for rank in range(len(merges)):
        slots[_slot(slots, merges, merges[rank, 0], merges[rank, 1])] = rank
    before, after = links[0], links[1]
    for word in range(len(offsets) - 1):
        start, stop = offsets[word], offsets[word + 1]
        size = needed = 0
        for at in range(start, stop):
            before[at], after[at] = at - 1, at + 1
            if at + 1 < stop:
                size = _offer(heap, size, slots[_slot(slots, merges, ids[at], ids[at + 1])], at)
        while size:
            rank, at = heap[0] >> 32, heap[0] & 0xFFFFFFFF
            size = _drop_root(heap, size)
            gone = after[at]
            if ids[at] != merges[rank, 0] or gone == stop or ids[gone] != merges[rank, 1]:
                continue
            needed = max(needed, rank + 1)
            ids[at], ids[gone], steps[gone], after[at] = merges[rank, 2], -1, needed, after[gone]
            left, right = before[at], after[at]
            if left >= start:
                size = _offer(heap, size, slots[_slot(slots, merges, ids[left], ids[at])], left)
            if right < stop:
                before[right] = at
                size = _offer(heap, size, slots[_slot(slots, merges, ids[at], ids[right])], at)


@kernel
def _gather(ids: Array, offsets: Array, order: Array, specials: Array, out: Array) -> None:
    at = special = 0
    for word in order:
        if word < 0:
            out[at] = specials[special]
            at, special = at + 1, special + 1
        else:
            for source in range(offsets[word], offsets[word + 1]):
                out[at] = ids[source]
                at += 1


def merge_words(snapshot: Snapshot, symbols: Symbols) -> tuple[Array, Array]:
    """By position: the token that starts there or -1, and the step that joined it, or 0."""
    merges = np.array(snapshot.merges, np.int64).reshape(-1, 3)
    ids, size = symbols.ids.copy(), len(symbols.ids)
    slots = np.full(4 << len(merges).bit_length(), -1, np.int64)
    heap = np.empty(3 * int(np.diff(symbols.offsets).max(initial=0)), np.int64)
    steps = np.zeros(size, np.int32)
    _merge_all(ids, symbols.offsets, merges, slots, np.empty((2, size), np.int32), heap, steps)
    return ids, steps


def encode_in_order(
    snapshot: Snapshot, symbols: Symbols, order: Array, specials: list[int]
) -> list[int]:
    ids = merge_words(snapshot, symbols)[0]
    offsets = offsets_of(ids >= 0)[symbols.offsets]
    out = np.empty(np.diff(offsets) @ symbols.counts + len(specials), np.int32)
    _gather(ids[ids >= 0], offsets, order, np.array(specials, np.int32), out)
    encoded: list[int] = out.tolist()
    return encoded
