"""Which pair wins among those with the same count. Only the compiled trainer has its own twin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.pairs import Pair, packed


class TieKey(Enum):
    POSITION = auto()  # of the pair's first occurrence
    IDS = auto()
    TEXTS = auto()  # the left token's bytes, then the right one's


@dataclass(frozen=True)
class TieRule:
    key: TieKey
    descending: bool
    title: str
    reason: str  # completes "It wins because"
    winner: str  # completes "Ties go to"

    def sort_keys(
        self, pairs: Array, first: Array, text_order: Callable[[], Array]
    ) -> tuple[Array, Array]:
        """A main and a second key for these packed pairs. The lowest wins.

        The second is needed because a marker can read like ordinary characters.
        """
        if self.key is TieKey.TEXTS:
            order = text_order()
            main = order[pairs >> 32] << 32 | order[pairs & 0xFFFFFFFF]
        else:
            main = first if self.key is TieKey.POSITION else pairs
        return (-main, -pairs) if self.descending else (main, pairs)

    def settle(self, tied: Sequence[Pair], texts: Sequence[bytes]) -> Pair:
        """`tied` is in the order of first occurrence, and `texts` by id."""
        if len(tied) == 1:
            return tied[0]
        pairs = np.array([packed(pair) for pair in tied], np.int64)
        main, second = self.sort_keys(pairs, np.arange(len(tied)), lambda: order_by_text(texts))
        return tied[int(np.lexsort((second, main))[0])]


def order_by_text(texts: Sequence[bytes]) -> Array:
    """Each token's rank when sorted by bytes. Tokens that read alike share one."""
    ranks = {text: rank for rank, text in enumerate(sorted(texts))}
    return np.array([ranks[text] for text in texts], np.int64)


TIE_RULES = {
    "first": TieRule(
        key=TieKey.POSITION,
        descending=False,
        title="First seen",
        reason="it comes first in the corpus",
        winner="the pair seen first",
    ),
    "smallest": TieRule(
        key=TieKey.TEXTS,
        descending=False,
        title="Smallest bytes",
        reason="its bytes sort first",
        winner="the smallest pair of bytes",
    ),
    "largest": TieRule(
        key=TieKey.TEXTS,
        descending=True,
        title="Largest bytes",
        reason="its bytes sort last",
        winner="the largest pair of bytes",
    ),
    "lowest-id": TieRule(
        key=TieKey.IDS,
        descending=False,
        title="Lowest ids",
        reason="it has the lowest ids",
        winner="the lowest pair of ids",
    ),
}
