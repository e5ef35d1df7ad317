"""Where each small round joined its pairs, so that a jump to it searches nothing long."""

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.grouping import Groups
from bpe_viz.core.training.merging.record import REPLACED, Record

# Replacements in a round. Larger rounds make most joints, and are not worth an index's memory.
_MOST_INDEXED = 50_000
_CHUNK = 1 << 20


def small_rounds(record: Record) -> Array:
    is_small: Array = record.rounds[:, REPLACED] <= _MOST_INDEXED
    return is_small


def joints_by_round(record: Record) -> Groups:
    """Of the small rounds."""
    wanted, joined_at = np.concatenate(([False], small_rounds(record), [False])), record.joined_at
    chosen = [
        wanted.take(joined_at[low : low + _CHUNK], mode="clip")
        for low in range(0, len(joined_at), _CHUNK)
    ]
    return Groups.of(joined_at, np.concatenate(chosen), len(record.rounds) + 1)
