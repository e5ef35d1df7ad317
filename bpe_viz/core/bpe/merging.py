"""Applying learned merges to symbols: always the lowest rank first, and of equals the leftmost."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from bpe_viz.core.pairs import Merge, Pair

# Scanning for the lowest rank is quadratic, but beats a heap on ordinary words.
_SHORT = 32


def merge_word(
    symbols: Sequence[int], ranks: Mapping[Pair, int], merges: Sequence[Merge], step: int
) -> tuple[list[int], list[int]]:
    """The word's tokens under the first `step` merges, and the symbol at which each starts."""
    ids = list(symbols)
    if len(ids) > _SHORT:
        for _ in merge_in_place(ids, ranks, merges, step):
            pass
        starts = [start for start, id in enumerate(ids) if id >= 0]
        return [ids[start] for start in starts], starts

    starts = list(range(len(ids)))
    pending = [ranks.get(pair, step) for pair in pairwise(ids)]
    while pending and (rank := min(pending)) < step:
        at = pending.index(rank)
        ids[at] = new = merges[rank][2]
        del ids[at + 1], starts[at + 1], pending[at]
        if at:
            pending[at - 1] = ranks.get((ids[at - 1], new), step)
        if at < len(pending):
            pending[at] = ranks.get((new, ids[at + 1]), step)
    return ids, starts


def merge_parts(
    parts: Iterable[Sequence[int]], ranks: Mapping[Pair, int], merges: Sequence[Merge], step: int
) -> tuple[list[int], list[int]]:
    """`merge_word` for a word in several parts, which no merge joins."""
    ids, starts, done = list[int](), list[int](), 0
    for part in parts:
        made, inside = merge_word(part, ranks, merges, step)
        ids += made
        starts += (done + start for start in inside)
        done += len(part)
    return ids, starts


def merge_in_place(
    ids: list[int],
    ranks: Mapping[Pair, int],
    merges: Sequence[Merge],
    step: int,
    word_starts: Sequence[int] = (),
) -> Iterator[tuple[int, int]]:
    """Yield each merge as (rank, position of its right half), leaving -1 at that position."""
    size = len(ids)
    after, before = list(range(1, size + 1)), list(range(-1, size - 1))
    for start in word_starts:
        if 0 < start < size:
            after[start - 1], before[start] = size, -1
    heap: list[tuple[int, int]] = []

    def offer(at: int) -> None:
        if at >= 0 and after[at] < size:
            rank = ranks.get((ids[at], ids[after[at]]), step)
            if rank < step:
                heapq.heappush(heap, (rank, at))

    for at in range(size):
        offer(at)
    while heap:
        rank, at = heapq.heappop(heap)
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
