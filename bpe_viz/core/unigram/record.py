"""What Unigram's estimator is given, and what each step writes down.

A token is known by its place in the seed: the characters, then the substrings by rank.
"""

from dataclasses import dataclass

from bpe_viz.core.arrays import Array
from bpe_viz.core.legality import Traits

# A score is a log probability times this, as a whole number, so that sums and ties are exact.
UNIT = 1 << 20


@dataclass(frozen=True)
class PruneTask:
    words: dict[str, int]  # only covered characters
    traits: dict[str, Traits]  # of each character
    longest: int


@dataclass(frozen=True, eq=False)
class Weighing:
    """One step. The arrays run alike, over the tokens that are left."""

    tokens: Array
    scores: Array  # in `UNIT`s, as are the losses
    uses: Array  # on the words' best paths
    costs: Array  # the loss that removing each would add; 0 for a character
    loss: int
