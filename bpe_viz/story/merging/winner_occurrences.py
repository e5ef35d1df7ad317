"""Where a round's winner occurs, worked out only as far along the passage as is asked.

A frequent winner stands in millions of places, and the stage needs the first few. A symbol's
position is never above its place, so the positions below a bound give all places below it.
"""

from bpe_viz.story.merging.frame import MergeFrame
from bpe_viz.story.merging.passage import Occurrences, Passage

_FIRST_BOUND = 1 << 16
_GROWTH = 8


class WinnerOccurrences:
    """Answers as `Occurrences` of all the winner's positions would."""

    def __init__(self, passage: Passage, frame: MergeFrame) -> None:
        self._passage, self._frame = passage, frame
        self._look_below(_FIRST_BOUND)
        self.first = self.following(0)

    def _look_below(self, bound: int) -> None:
        positions, is_all = self._frame.positions_below(bound)
        self._known = Occurrences(self._passage, positions)
        self._bound = None if is_all else bound

    def _up_to(self, place: int) -> Occurrences:
        if self._bound is not None and place >= self._bound:
            self._look_below(max(_GROWTH * self._bound, 2 * place))
        return self._known

    def may_be_near(self, place: int, words: int) -> bool:
        """False only if there is none in this many words from a place."""
        return self._bound is not None or self._known.near(place, words)

    def count_before(self, place: int) -> int:
        return self._up_to(place).count_before(place)

    def preceding(self, place: int) -> int | None:
        return self._up_to(place).preceding(place)

    def following(self, place: int) -> int | None:
        found = self._up_to(place).between(place, self._bound)
        while found is None and self._bound is not None:
            found = self._up_to(self._bound).between(place, self._bound)
        return found

    def after(self, place: int) -> int | None:
        """The next one from this place on; past the last, the first again."""
        found = self.following(place)
        return self.first if found is None else found
