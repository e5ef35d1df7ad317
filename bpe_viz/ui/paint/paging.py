"""Which part of a passage the stage shows, at what size, and where each chip goes in a round."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from bpe_viz.story.frame import Frame
from bpe_viz.story.passage import Occurrences, Passage
from bpe_viz.story.stage_state import StageState
from bpe_viz.ui.paint.chips import Chips
from bpe_viz.ui.paint.flow import Flow, PlacedToken
from bpe_viz.ui.paint.style import Style

_USUAL_SIZE = 16
_SIZES = (36, 30, 26, 22, 19, 16, 15, 14, 13)
MOST_FITTED = 1200  # symbols
_MOST_LISTED = 12  # words


@dataclass(frozen=True, eq=False)
class Page:
    """What is visible of one round, before and after its merge."""

    frame: Frame
    flow: Flow
    start: int
    rows: int
    occurrences: Occurrences  # of the winner, in the whole passage

    @cached_property
    def _before(self) -> tuple[list[PlacedToken], int]:
        return self.flow.page(self.start, self.frame.before, self.rows)

    @property
    def before(self) -> list[PlacedToken]:
        return self._before[0]

    @property
    def end(self) -> int:
        return self._before[1]

    @cached_property
    def moves(self) -> list[tuple[list[PlacedToken], PlacedToken]]:
        """Each chip after the merge, with those that it comes from, visible or not."""
        after, end = self.flow.page(self.start, self.frame.after, self.rows + 1)
        moves: list[tuple[list[PlacedToken], PlacedToken]] = [([], spot) for spot in after]
        at = 0
        spots = self.flow.spots(self.start, self.frame.before)
        for spot in takewhile(lambda spot: spot.place < end, spots):
            at += at + 1 < len(after) and after[at + 1].place == spot.place
            moves[at][0].append(spot)
        return moves

    @cached_property
    def winners(self) -> list[list[PlacedToken]]:
        """The visible occurrences of the winner. In a corpus they may overlap."""
        if self.frame.trace:
            return [old for old, _ in self.moves if len(old) > 1 and old[-1].row < self.rows]
        pair = self.frame.pair
        return [[a, b] for a, b in pairwise(self.before) if (a.id, b.id) == pair and b.joined]

    @cached_property
    def numbers(self) -> list[str]:
        """A distinct word stands for several occurrences, so it gets a range."""
        if not self.winners:
            return []
        done, numbers = self.start and self.occurrences.count_before(self.start), []
        for spots in self.winners:
            first, done = done + 1, done + max(1, spots[0].weight)
            numbers.append(f"{first:,}" if first == done else f"{first:,}–{done:,}")
        return numbers


def _fitted(style: Style, state: StageState, width: int, height: int) -> Flow:
    """The largest type in which all of a small corpus fits, so that the size never changes."""
    passage = state.passage

    def flow(size: int, listed: bool = False) -> Flow:
        return Flow(passage, Chips(style, state.frame.snapshot, size), width, listed)

    if passage.length <= MOST_FITTED:
        listed = passage.distinct and 0 < len(passage.order) <= _MOST_LISTED
        choices = [flow(size, True) for size in _SIZES[1:6] if listed]
        for choice in [*choices, *map(flow, _SIZES)]:
            if choice.page(0, 0, height // choice.pitch)[1] == passage.length:
                return choice
    return flow(_USUAL_SIZE if height > style.px(260) else _SIZES[-2])


class Pager:
    """Keeps the place that is scrolled to, and turns to the winner when a new round hides it."""

    def __init__(self, start: int = 0) -> None:
        self.start = start
        self._page: Page | None = None
        self._fit: tuple[object, Flow] | None = None
        self._passage: Passage | None = None
        self._followed: tuple[Frame, Passage] | None = None

    def page(self, style: Style, state: StageState, width: int, height: int) -> Page:
        frame, passage = state.frame, state.passage
        if self._passage and self._passage.distinct != passage.distinct:
            self.start = 0
        self._passage = passage
        key = style, passage, width, height, state.token
        if self._fit is None or self._fit[0] != key:
            flow = _fitted(style, state, width, height)
            chips = Chips(style, frame.snapshot, flow.chips.size, state.token)
            self._fit = key, replace(flow, chips=chips)
        flow = self._fit[1]
        rows = max(1, height // flow.pitch)
        page = self._turn(frame, flow, rows, self.start)
        if self.start and passage.length <= MOST_FITTED:
            whole = flow.page(0, frame.before, rows)[1] == passage.length
            page = self._turn(frame, flow, rows, 0 if whole else self.start)
        if not state.hidden and self._followed != (frame, passage):
            self._followed = frame, passage
            # Asking whether it could be on this page at all saves laying the page out.
            in_sight = (
                page.occurrences.near(page.start, rows * width // flow.chips.pixels)
                and page.winners
            )
            if frame.pair and not in_sight and (first := page.occurrences.first) is not None:
                page = self.show(page, first)
        return page

    def _turn(self, frame: Frame, flow: Flow, rows: int, start: int) -> Page:
        page = self._page
        if not (page and page.frame is frame and page.flow is flow) or (
            (page.rows, page.start) != (rows, start)
        ):
            start = flow.passage.settled(start, frame.after, reach=16)
            same = page and page.frame is frame and page.flow.passage is flow.passage
            found = (
                page.occurrences if page and same else Occurrences(flow.passage, frame.positions)
            )
            page = self._page = Page(frame, flow, start, rows, found)
        self.start = page.start
        return page

    def show(self, page: Page, place: int) -> Page:
        """Bring a place into view, with a row of context above it where there is room."""
        frame, flow, rows = page.frame, page.flow, page.rows
        start = flow.passage.settled(place, frame.after, reach=16)
        if place < 60 * rows * 8 and flow.page(0, frame.before, max(1, rows - 1))[1] > place:
            start = 0
        elif rows > 2:
            start = flow.row_before(start, frame.before)
        return self._turn(frame, flow, rows, start)

    def scroll(self, page: Page, rows: int) -> None:
        flow, step = page.flow, page.frame.before
        if rows > 0 and page.end < flow.passage.length:
            later = flow.page(page.start, step, min(rows, page.rows))[1]
            # Inside a long word the start snaps back to a token's, which must still be a move.
            snapped = flow.passage.settled(later, page.frame.after, reach=16)
            self.start = later if snapped > page.start else page.end
        for _ in range(-rows):
            self.start = self.start and flow.row_before(self.start, step)
