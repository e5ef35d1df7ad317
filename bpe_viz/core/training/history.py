"""What every run records, whether it merges pairs or prunes tokens."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Protocol

from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.wording import times
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.vocabulary import Vocabulary


class Stop(StrEnum):
    MERGES = "merges"
    VOCAB_SIZE = "vocab-size"
    MIN_COUNT = "min-count"
    NO_PAIRS = "no-pairs"
    TOKEN_LIMIT = "token-limit"
    TEXT_LIMIT = "text-limit"
    CANCELLED = "cancelled"

    def explained(self, min_count: int) -> str:
        """Give the reason as the end of a sentence that begins with "Training"."""
        return {
            Stop.MERGES: "stopped at the number of merges asked for",
            Stop.VOCAB_SIZE: "stopped at the vocabulary size asked for",
            Stop.MIN_COUNT: f"stopped because no pair occurs {times(min_count)}, the minimum count",
            Stop.NO_PAIRS: "stopped because no pair is left",
            Stop.TOKEN_LIMIT: f"stopped at the limit of {limits.TOKENS:,} tokens",
            Stop.TEXT_LIMIT: (
                f"stopped at the limit of {limits.TOKEN_TEXT // limits.MB} MB of token text"
            ),
            Stop.CANCELLED: "stopped because training was cancelled",
        }[self]


class History(Protocol):
    """Step k is the state after k rounds, so a run has one more step than it has rounds."""

    @property
    def settings(self) -> Settings: ...

    @property
    def words(self) -> Words: ...

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def steps(self) -> int:
        """The number of the last step."""

    @property
    def lengths(self) -> Array:
        """The corpus's length in tokens at each step."""

    @property
    def forced_rounds(self) -> Sequence[int]:
        """The rounds in which the user overruled the algorithm."""

    @property
    def stop(self) -> Stop | None:
        """Why training ended, or None for a preview of a run that is still going."""

    @property
    def why_it_stopped(self) -> str:
        """The end of a sentence that begins with "Training"."""

    @property
    def summary(self) -> str:
        """How many rounds there are and why there are no more, for the user."""

    def round(self, number: int) -> object:
        """Return the figures of a round, counted from 1, as the Python API hands them out."""

    def round_as_json(self, number: int) -> dict[str, object]:
        """Return the figures of a round as `train --steps` prints them."""

    def uses(self, step: int) -> Array:
        """Count how often each token stands in the corpus at a step, by that step's ids."""

    @property
    def origin(self) -> object:
        """An object that the previews of one training share with its result, and no other has."""
