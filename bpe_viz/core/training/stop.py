"""Why a training ended."""

from enum import StrEnum

from bpe_viz.core.support import limits
from bpe_viz.core.support.wording import times


class Stop(StrEnum):
    MERGES = "merges"
    VOCAB_SIZE = "vocab-size"
    MIN_COUNT = "min-count"
    NO_PAIRS = "no-pairs"
    TOKEN_LIMIT = "token-limit"
    TEXT_LIMIT = "text-limit"
    CANCELLED = "cancelled"

    def explained(self, min_count: int) -> str:
        """Completes "Training ..."."""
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
