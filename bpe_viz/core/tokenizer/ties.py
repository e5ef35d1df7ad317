"""Which pair wins among those with the same count.

`TieRule.sort_keys` orders the pairs that the window shows. While training, the kernel `TokenTable`
picks the winner by the same rules, and the tests hold the two equal.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from bpe_viz.core.support.arrays import Array


class TieKey(Enum):
    POSITION = auto()  # where the pair first occurs
    IDS = auto()
    TEXTS = auto()  # the left token's bytes, then the right one's
    JOINED = auto()  # the length of the two together, then their bytes


@dataclass(frozen=True)
class TieRule:
    key: TieKey
    descending: bool
    title: str
    reason: str  # completes "It wins because"
    winner: str  # completes "Ties go to"

    def sort_keys(self, pairs: Array, first: Array, tokens: "TokenTexts") -> tuple[Array, Array]:
        """Return a main and a second sort key for these packed pairs. The lowest keys win.

        The second is needed because an end-of-word marker can read like ordinary characters.
        """
        if self.key is TieKey.TEXTS:
            main = tokens.order[pairs >> 32] << 32 | tokens.order[pairs & 0xFFFFFFFF]
        elif self.key is TieKey.JOINED:
            texts, widths = tokens.texts, tokens.widths
            halves = zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist(), strict=True)
            main = _ranks([(widths[a] + widths[b], texts[a] + texts[b]) for a, b in halves])
        else:
            main = first if self.key is TieKey.POSITION else pairs
        return (-main, -pairs) if self.descending else (main, pairs)


def _ranks(keys: Sequence[Any]) -> Array:
    """Replace each key by its rank in sorted order. Equal keys get the same rank."""
    ranks = {key: rank for rank, key in enumerate(sorted(keys))}
    return np.array([ranks[key] for key in keys], np.int64)


@dataclass(frozen=True, eq=False)
class TokenTexts:
    """Each token's bytes and width, indexed by the trainer's ids."""

    texts: Sequence[bytes]
    widths: Sequence[int]  # in base symbols

    @cached_property
    def order(self) -> Array:
        return _ranks(self.texts)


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
    "shortest": TieRule(
        key=TieKey.JOINED,
        descending=False,
        title="Shortest token",
        reason="its token is the shortest, and of those sorts first",
        winner="the shortest token, then the smallest",
    ),
}
