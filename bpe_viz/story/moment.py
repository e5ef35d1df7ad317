"""Playback's clock: a moment is a time in a round of three beats."""

import math
from dataclasses import dataclass
from enum import IntEnum


class Beat(IntEnum):
    """The three parts of a round, named as in BPE. Each timeline has its own titles for them."""

    COUNT = 0
    PICK = 1
    MERGE = 2


BEATS = len(Beat)
BEAT_LENGTHS = 2, 1, 1  # a tally takes time to follow


@dataclass(frozen=True, order=True)
class Moment:
    """A time in playback, as the number of beats played. A whole number is the end of a beat."""

    beats: float = 0.0

    @staticmethod
    def after(round: int, beat: Beat = Beat.MERGE) -> "Moment":
        return Moment(BEATS * (round - 1) + beat + 1)

    @property
    def _index(self) -> int:
        return max(0, math.ceil(self.beats) - 1)

    @property
    def round(self) -> int:
        return self._index // BEATS + 1

    @property
    def beat(self) -> Beat:
        return Beat(self._index % BEATS)

    @property
    def progress(self) -> float:
        return self.beats - self._index

    @property
    def step(self) -> int:
        """How many rounds are complete."""
        return int(self.beats // BEATS)

    def through(self, beat: Beat) -> float:
        """Return how far a beat of this round has come, from 0 before it to 1 after it."""
        if beat == self.beat:
            return self.progress
        return 1.0 if beat < self.beat else 0.0
