"""The compiled twin of `merging.merge_in_place`, for all the distinct words of a long text.

Invariant: a heap entry is rank << 32 | position, so the smallest is the lowest rank and, of
equals, the leftmost. Entries go stale and are checked when they surface.

With the merges b+c and a+b, the word `abc` offers (rank 1, position 0) and (rank 0, position 1).
The second surfaces first and joins `bc`; the first is then stale, which leaves `a bc`.
"""

from collections.abc import Sequence

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.symbols import Symbols
from bpe_viz.core.jit import helper, kernel
from bpe_viz.core.pairs import Merge

LEFT_ID, RIGHT_ID, MADE_ID = range(3)  # columns of `merges`


@helper
def _slot(slots: Array, merges: Array, left: int, right: int) -> int:
    """Where this pair's rank is, or would be, in the hash table."""
    slot = (left * 0x9E3779B1 + right) * 0x2545F4914F6CDD1D >> 32 & (len(slots) - 1)
    while slots[slot] >= 0 and (
        merges[slots[slot], LEFT_ID] != left or merges[slots[slot], RIGHT_ID] != right
    ):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@helper
def _offer(heap: Array, size: int, rank: int, position: int) -> int:
    if rank < 0:
        return size
    at, entry = size, np.int64(rank) << 32 | position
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
        slots[_slot(slots, merges, merges[rank, LEFT_ID], merges[rank, RIGHT_ID])] = rank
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
            if (
                ids[at] != merges[rank, LEFT_ID]
                or gone == stop
                or ids[gone] != merges[rank, RIGHT_ID]
            ):
                continue
            needed = max(needed, rank + 1)
            ids[at], ids[gone] = merges[rank, MADE_ID], -1
            steps[gone], after[at] = needed, after[gone]
            left, right = before[at], after[at]
            if left >= start:
                size = _offer(heap, size, slots[_slot(slots, merges, ids[left], ids[at])], left)
            if right < stop:
                before[right] = at
                size = _offer(heap, size, slots[_slot(slots, merges, ids[at], ids[right])], at)


def merge_words(listed: Sequence[Merge] | Array, symbols: Symbols) -> tuple[Array, Array]:
    """By position: the token that starts there or -1, and the step that joined it, or 0."""
    merges = np.array(listed, np.int64).reshape(-1, 3)
    ids, size = symbols.ids.copy(), len(symbols.ids)
    slots = np.full(4 << len(merges).bit_length(), -1, np.int32)
    heap = np.empty(3 * int(np.diff(symbols.offsets).max(initial=0)), np.int64)
    steps = np.zeros(size, np.int32)
    _merge_all(ids, symbols.offsets, merges, slots, np.empty((2, size), np.int32), heap, steps)
    return ids, steps


def warm_up() -> None:
    merge_words([], Symbols(np.zeros(1, np.int32), np.arange(2), np.ones(1, np.int64)))
