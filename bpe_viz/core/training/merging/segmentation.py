"""Words at any step, read from the round at which each boundary closed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.tokenizer.models.symbols import Symbols

_WINDOW = 256


@dataclass(frozen=True, eq=False)
class Segmentation:
    """`joined_at` is as in `Record`; `made[k - 1]` is the token that step k makes."""

    symbols: Symbols
    joined_at: Array
    made: Array

    def token_start(self, position: int, step: int) -> int:
        if self.joined_at.item(position) > step:
            return position
        reach = _WINDOW
        while True:
            low = max(0, position - reach)
            open_ = np.flatnonzero(self.joined_at[low : position + 1] > step)
            if len(open_):
                return low + int(open_[-1])
            position, reach = low, 2 * reach

    def tokens_around(self, low: int, high: int, step: int) -> tuple[Array, Array]:
        """Return the starts and ids of all tokens that touch the positions from `low` to `high`."""
        start, reach = self.token_start(low, step), _WINDOW
        while not (later := self.joined_at[high : high + reach] > step).any():
            reach *= 4
        rounds = self.joined_at[start : high + int(later.argmax())]
        starts = np.flatnonzero(rounds > step)
        latest = np.maximum.reduceat(np.where(rounds > step, 0, rounds), starts)
        ids = self.symbols.ids[start + starts].astype(np.int64)
        ids[latest > 0] = self.made[latest[latest > 0] - 1]
        return start + starts, ids

    def tokens(self, start: int, stop: int, step: int, shift: int = 0) -> Iterator[tuple[int, int]]:
        """Yield (position - shift, id) for the tokens from `start`, where one begins, to `stop`.

        A token is the one made by the last round that closed a boundary inside it.
        """
        # Memory views give single numbers faster than arrays. Kept, they could not be pickled.
        joined_at, ids, made = self.joined_at.data, self.symbols.ids.data, self.made.data
        latest = 0
        for position, round in enumerate(joined_at[start + 1 : stop + 1], start + 1):
            if round > step:
                yield start - shift, made[latest - 1] if latest else ids[start]
                start, latest = position, 0
            elif round > latest:
                latest = round

    def word(self, index: int, step: int) -> Iterator[tuple[int, int]]:
        start, stop = self.symbols.offsets[index : index + 2].tolist()
        return self.tokens(start, stop, step)
