"""Applying learned merges to symbols: always the lowest rank first, and of equals the leftmost.

The window shows the merges one by one from here. Encoding uses the kernel `MergeTable`, which the
tests compare with this.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence

from bpe_viz.core.tokenizer.pairs import Merge, Pair


def merge_in_place(
    ids: list[int],
    ranks: Mapping[Pair, int],
    merges: Sequence[Merge],
    step: int,
    word_starts: Sequence[int] = (),
    priorities: Sequence[int] = (),
) -> Iterator[tuple[int, int]]:
    """Yield each merge as (rank, position of its right half), leaving -1 at that position.

    If some merges are tied, `priorities` gives each the lowest rank that it is tied with.
    """
    size = len(ids)
    after, before = list(range(1, size + 1)), list(range(-1, size - 1))
    for start in word_starts:
        if 0 < start < size:
            after[start - 1], before[start] = size, -1
    heap: list[tuple[int, int, int]] = []

    def offer(at: int) -> None:
        if at >= 0 and after[at] < size:
            rank = ranks.get((ids[at], ids[after[at]]), step)
            if rank < step:
                heapq.heappush(heap, (priorities[rank] if priorities else rank, at, rank))

    for at in range(size):
        offer(at)
    while heap:
        _, at, rank = heapq.heappop(heap)
        left, right, new = merges[rank]
        gone = after[at]
        if ids[at] != left or gone == size or ids[gone] != right:
            continue  # an earlier merge took one of the two
        ids[at], ids[gone], after[at] = new, -1, after[gone]
        if after[at] < size:
            before[after[at]] = at
        yield rank, gone
        offer(before[at])
        offer(at)
