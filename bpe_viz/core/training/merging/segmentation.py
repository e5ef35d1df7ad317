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
        """Where the token that covers a position starts."""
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
        """The starts and ids of all tokens that touch these positions."""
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
        """(position - shift, id) from `start`, which begins a token, to `stop`.

        A token is the one made by the last round that closed a boundary inside it.
        This is lazy, since words can be huge.
        """
        # Memory views give single numbers faster than arrays. Kept, they could not be pickled.
        joined_at, ids, made = self.joined_at.data, self.symbols.ids.data, self.made.data
        latest, low = 0, start + 1
        while low <= stop:
            if low - start >= _WINDOW:
                low, latest = self._skip(start, low, stop, step, latest)
            for position, round in enumerate(joined_at[low : min(low + _WINDOW, stop + 1)], low):
                if round > step:
                    yield start - shift, made[latest - 1] if latest else ids[start]
                    start, latest = position, 0
                elif round > latest:
                    latest = round
            low += _WINDOW

    def _skip(self, start: int, low: int, stop: int, step: int, latest: int) -> tuple[int, int]:
        """A token can be megabytes long, so its inside is passed in ever longer strides.

        Gives the position to go on from, and the last round met up to there.
        """
        stride = min(low - start, stop + 1 - low)
        while stride >= _WINDOW:
            if (inside := int(self.joined_at[low : low + stride].max())) > step:
                stride //= 2
            else:
                latest, low = max(latest, inside), low + stride
                stride = min(low - start, stop + 1 - low)
        return low, latest

    def word(self, index: int, step: int) -> Iterator[tuple[int, int]]:
        start, stop = self.symbols.offsets[index : index + 2].tolist()
        return self.tokens(start, stop, step)
