"""A token's merge tree, down to its base symbols."""

from typing import NamedTuple

from bpe_viz.analysis.inspection import parents
from bpe_viz.core.tokenizer.snapshot import Snapshot

# A token can be megabytes long, so its tree ends somewhere.
_MOST_LEAVES = 256
_DEEPEST = 64


class MergeTree(NamedTuple):
    id: int
    parts: tuple["MergeTree", ...] = ()


def merge_tree(snapshot: Snapshot, id: int) -> MergeTree:
    leaves = 1

    def grow(id: int, level: int) -> MergeTree:
        nonlocal leaves
        pair = parents(snapshot, id)
        if pair is None or leaves >= _MOST_LEAVES or level >= _DEEPEST:
            return MergeTree(id)
        leaves += 1
        return MergeTree(id, tuple(grow(part, level + 1) for part in pair))

    return grow(id, 0)
