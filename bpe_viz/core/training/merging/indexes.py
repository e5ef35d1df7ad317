"""Indexes into a run's record, so that a jump to any round need not search all of it."""

from dataclasses import dataclass

import numpy as np

from bpe_viz.core.support.arrays import Array, Groups
from bpe_viz.core.training.merging.record import COUNT, FORCED, REPLACED, Record

# A round with more replacements than this is not indexed, since that would take much memory.
_MOST_INDEXED = 50_000
_CHUNK = 1 << 20


def small_rounds(record: Record) -> Array:
    is_small: Array = record.rounds[:, REPLACED] <= _MOST_INDEXED
    return is_small


def joints_by_round(record: Record) -> Groups:
    """Group the *joints*, the positions where a pair was joined, by round. Skip large rounds."""
    wanted, joined_at = np.concatenate(([False], small_rounds(record), [False])), record.joined_at
    chosen = [
        wanted.take(joined_at[low : low + _CHUNK], mode="clip")
        for low in range(0, len(joined_at), _CHUNK)
    ]
    return Groups.of(joined_at, np.concatenate(chosen), len(record.rounds) + 1)


_AHEAD = 64  # rounds


@dataclass(frozen=True, eq=False)
class Leaders:
    floors: Array  # by step, the count of a winner some rounds later; it never rises
    entries: Array  # the log entries that reach the floor at some step
    counts: Array
    until: Array
    ends: Array  # by step, how many of those entries have been written
    pairs: Array  # by step: how many pairs exist

    @staticmethod
    def of(record: Record, legal: Array | None) -> "Leaders":
        log, rounds, steps = record.log, record.rounds, len(record.rounds)
        won = np.where(rounds[:, FORCED], np.iinfo(np.int64).max, rounds[:, COUNT].astype(np.int64))
        lowest = np.minimum.accumulate(won) if steps else np.zeros(1, np.int64)
        floors = lowest.take(np.arange(steps + 1) + _AHEAD, mode="clip")
        ends = log.ends[: steps + 1]
        until = np.minimum(log.until[: ends[-1]], steps + 1)
        near = log.count[: len(until)] >= floors[until - 1]
        entries = np.flatnonzero(near if legal is None else near & legal[: len(near)])
        ended = np.bincount(until, minlength=steps + 1).cumsum()[: steps + 1]
        written = np.searchsorted(entries, ends)
        return Leaders(floors, entries, log.count[entries], until[entries], written, ends - ended)

    def at(self, step: int) -> Array:
        """List the legal entries that hold at a step and whose count reaches that step's floor."""
        end = self.ends[step]
        near = (self.until[:end] > step) & (self.counts[:end] >= self.floors[step])
        found: Array = self.entries[:end][near]
        return found
