"""The contract between Unigram's estimators, and what each step writes down.

A token is known by its place in the seed: the characters, then the substrings by rank.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from bpe_viz.core.arrays import Array
from bpe_viz.core.legality import Traits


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


class Estimator(Protocol):
    """The sums over a corpus. `tokens` rises, and `scores` and the results run like it."""

    def seed(self, most: int) -> tuple[Sequence[str], Array]:
        """The characters by code point, then up to `most` substrings; and their counts."""

    def expected_counts(self, tokens: Array, scores: Array) -> Array: ...

    def weigh(self, tokens: Array, scores: Array) -> Weighing: ...
