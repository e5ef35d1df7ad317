"""What a merging trainer is given, and what it writes down."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.tokenizer.models.symbols import Symbols
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.training.constraints import MergeConstraints

# Columns of the rounds table.
LEFT, RIGHT, COUNT, REPLACED, TIED, FORCED = range(6)

# Later than every round. A word's first position is marked later still, to tell it apart.
NEVER = 2**31 - 2
WORD_START = NEVER + 1


@dataclass(frozen=True)
class Task:
    """What to train on. Its ids have no gaps: the base symbols come first, then the merges."""

    symbols: Symbols
    texts: list[bytes]  # of the base symbols, by id
    tie: str
    merges: int
    min_count: int
    most_text: int  # bytes that all tokens together may hold
    forced: Mapping[int, Pair]  # by round; ignored where the pair does not occur
    constraints: MergeConstraints | None = None
    by_ratio: bool = False  # count / (left × right) wins, of the pairs with the minimum count
    keeps_steps: bool = True  # if not, a trainer may leave all of its record empty but the rounds
    in_race: bool = False  # it is one of the texts of parity-aware BPE, which take turns to pick


@dataclass(frozen=True, eq=False)
class CountLog:
    """Every count that any pair ever had.

    Entries `[: ends[k]]` are written by step k; of those, the ones with `until > k` hold at k.
    A trainer that is still running only turns NEVER into later rounds, so views of its arrays
    stay true for the steps they cover.
    """

    pair: Array  # left id << 32 | right id
    count: Array
    first: Array  # the pair's earliest position
    until: Array
    ends: Array

    def holding(self, step: int) -> Array:
        """Mark which of the entries written by this step still hold at it."""
        return self.until[: self.ends[step]] > step


@dataclass(frozen=True, eq=False)
class Record:
    """`joined_at[p]` is the round that joined position p to the symbol before it.

    This one number for each symbol gives the corpus at every step, without a copy for any.
    """

    rounds: Array
    log: CountLog
    joined_at: Array

    def up_to(self, step: int) -> "Record":
        log, size = self.log, self.log.ends[step]
        columns = log.pair[:size], log.count[:size], log.first[:size], log.until[:size]
        return Record(self.rounds[:step], CountLog(*columns, log.ends[: step + 1]), self.joined_at)

    def renumbered(self, ids: Array) -> "Record":
        rounds, pairs = self.rounds.copy(), self.log.pair
        rounds[:, [LEFT, RIGHT]] = ids[rounds[:, [LEFT, RIGHT]]]
        log = replace(self.log, pair=ids[pairs >> 32] << 32 | ids[pairs & 0xFFFFFFFF])
        return Record(rounds, log, self.joined_at)


def nothing_joined(offsets: Array) -> Array:
    """Make `joined_at` as it is before any merge. One more position closes the last word."""
    joined_at = np.full(offsets[-1] + 1, NEVER, np.int32)
    joined_at[offsets] = WORD_START
    return joined_at
