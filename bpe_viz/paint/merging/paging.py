"""Which part of a passage the stage shows, at what size, and where each chip goes in a round."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from PySide6.QtCore import QSize

from bpe_viz.paint.backdrop import Backdrop
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.flow import Flow, Row
from bpe_viz.paint.merging.placing import PlacedToken, Placement, lay_out
from bpe_viz.paint.style import Style
from bpe_viz.story.merging.frame import MergeFrame, StageState
from bpe_viz.story.merging.occurrences import WinnerOccurrences
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.merging.tally import SeenPair, Tally

_USUAL_SIZE = 16
_SIZES = (46, 40, 35, 30, 26, 23, 21, 19, 17.5, 16, 15, 14, 13)
_LISTED_SIZES = _SIZES[3:10]
MOST_FITTED = 1200  # symbols
MOST_LISTED = 12  # words


@dataclass(frozen=True, eq=False)
class StagePage:
    """What is visible of one round. Its rows are the same before and after the merge."""

    frame: MergeFrame
    flow: Flow
    lines: list[Row]
    start: int
    occurrences: WinnerOccurrences  # of the winner, in the whole passage
    only_occurrences: bool
    # How the last round left the text, if that was wrapped otherwise.
    earlier: Callable[[], Placement] | None
    backdrop: Backdrop = field(default_factory=Backdrop)  # of the chips that stand still

    @property
    def rows(self) -> int:
        return len(self.lines)

    @property
    def end(self) -> int:
        return self.lines[-1].stop if self.lines else self.flow.passage.length

    @property
    def shows_all(self) -> bool:
        whole = self.start == 0 and self.end == self.flow.passage.length
        return whole and not self.only_occurrences

    @cached_property
    def layout_before(self) -> Placement:
        return lay_out(self.flow, self.lines, self.frame.before)

    @cached_property
    def layout_after(self) -> Placement:
        return lay_out(self.flow, self.lines, self.frame.after)

    @cached_property
    def layout_earlier(self) -> Placement | None:
        return self.earlier() if self.earlier else None

    @property
    def before(self) -> list[PlacedToken]:
        return self.layout_before.tokens

    @cached_property
    def moves(self) -> list[tuple[list[PlacedToken], PlacedToken]]:
        """Each chip after the merge, with the visible ones that it comes from."""
        after = self.layout_after.tokens
        moves: list[tuple[list[PlacedToken], PlacedToken]] = [([], token) for token in after]
        at = -1
        for token in self.before:
            if at + 1 < len(after) and after[at + 1].place == token.place:
                at += 1
            if at >= 0:
                moves[at][0].append(token)
        return moves

    @cached_property
    def neighbours(self) -> list[tuple[PlacedToken, PlacedToken]]:
        return [(a, b) for a, b in pairwise(self.before) if b.joined]

    @cached_property
    def tally(self) -> Tally:
        seen = [SeenPair((a.id, b.id), max(1, b.weight), b.place) for a, b in self.neighbours]
        return Tally(self.frame, self.flow.passage, seen, self.shows_all)

    @cached_property
    def winners(self) -> list[list[PlacedToken]]:
        """The visible occurrences of the winner. In a corpus they may overlap."""
        if self.frame.trace:
            return [old for old, _ in self.moves if len(old) > 1]
        return [[a, b] for a, b in self.neighbours if (a.id, b.id) == self.frame.pair]

    @cached_property
    def winning(self) -> dict[int, PlacedToken]:
        """The chips of those occurrences, by their places."""
        return {token.place: token for tokens in self.winners for token in tokens}

    @cached_property
    def numbers(self) -> list[str]:
        """Each occurrence's number; in a distinct word, what it adds to the count."""
        if self.flow.passage.distinct:
            return [f"+{tokens[0].weight:,}" for tokens in self.winners]
        done = self.occurrences.count_before(self.winners[0][0].place) if self.winners else 0
        return [f"{done + number:,}" for number in range(1, len(self.winners) + 1)]


def _fitting(flow: Flow, rows: Iterator[Row], height: int) -> list[Row]:
    """Take the rows that fit, but at least one. None is made in vain, as a row can be slow."""
    lines: list[Row] = []
    for row in rows:
        if lines and row.top + flow.pitch > height:
            break
        lines.append(row)
        if row.top + 2 * flow.pitch > height:
            break
    return lines


@dataclass(frozen=True, eq=False)
class _Wrapping:
    """A size of type and a way to break lines, for the rounds between two steps."""

    flow: Flow
    steps: tuple[int, int]
    height: int
    whole: list[Row] | None  # if all of the passage fits

    def lines(self, start: int) -> list[Row]:
        if self.whole is not None:
            return self.whole
        return _fitting(self.flow, self.flow.rows(start, *self.steps), self.height)

    def row_before(self, place: int) -> int:
        return place and self.flow.row_before(place, *self.steps)


def _wrapping(style: Style, state: StageState, steps: tuple[int, int], box: QSize) -> _Wrapping:
    """Choose the size of type. A small passage gets the largest in which all of it fits."""
    passage, height = state.passage, box.height()

    def flow(size: float, listed: bool = False) -> Flow:
        chips = Chips(style, state.frame.snapshot, size, state.token, longest=48)
        return Flow(passage, chips, box.width(), listed)

    def whole(flow: Flow) -> list[Row] | None:
        lines = _fitting(flow, flow.rows(0, *steps), height)
        fits = not lines or (
            lines[-1].stop == passage.length and lines[-1].top + flow.pitch <= height
        )
        return lines if fits else None

    if passage.length <= MOST_FITTED and not state.only_occurrences:
        listed = passage.distinct and 0 < len(passage.order) <= MOST_LISTED
        for as_list in (True, False) if listed else (False,):
            sizes = _LISTED_SIZES if as_list else _SIZES
            choices = [flow(size, as_list) for size in sizes]
            at = bisect_left(choices, True, key=lambda choice: whole(choice) is not None)
            if at < len(choices) and (lines := whole(choices[at])) is not None:
                spare = height - (lines[-1].top + choices[at].pitch) if lines else 0
                shift = spare // 3 if spare > height // 3 else 0
                lines = [row._replace(top=row.top + shift) for row in lines]
                return _Wrapping(choices[at], steps, height, lines)
    return _Wrapping(flow(_USUAL_SIZE if height > style.px(260) else 14), steps, height, None)


class Pager:
    """Keeps the place that is scrolled to, and turns to the winner when a new round hides it."""

    def __init__(self, start: int = 0) -> None:
        self.start = start
        self._page: StagePage | None = None
        self._key: object = None
        self._box = QSize()
        self._wrappings: dict[tuple[int, int], _Wrapping] = {}
        self._followed: tuple[MergeFrame, Passage, bool] | None = None

    def page(self, style: Style, state: StageState, box: QSize) -> StagePage:
        frame, passage, last = state.frame, state.passage, self._page
        is_new_language = frame.race and last and last.frame.history is not frame.history
        is_rewound = last and last.frame.round > 1 and not state.moment.beats
        if (
            is_new_language
            or is_rewound
            or (last and last.flow.passage.distinct != passage.distinct)
        ):
            self.start = 0
        key = style, passage, box.width(), box.height(), state.token, state.only_occurrences
        if key != self._key:
            self._key, self._wrappings = key, {}
            if last and last.frame is frame and self._box != box and last.winners:
                self._followed = None  # a smaller stage must not lose sight of the winner
            self._box = box
        elif last and (last.frame, last.start) == (frame, self.start) and self._has_followed(state):
            return last

        def wrapping_at(step: int) -> _Wrapping:
            steps = frame.steps_wrapped_alike(step)
            if steps not in self._wrappings:
                self._wrappings[steps] = _wrapping(style, state, steps, box)
            return self._wrappings[steps]

        self._wrapping = wrapping = wrapping_at(frame.before)
        same = last and last.frame is frame and last.flow.passage is passage
        found = last.occurrences if last and same else WinnerOccurrences(passage, frame)
        if not self._has_followed(state):
            was_followed, self._followed = self._followed, (frame, passage, state.only_occurrences)
            if state.only_occurrences and was_followed:
                self.start = 0
            elif frame.pair and not state.only_occurrences:
                self._follow(found)
        if state.only_occurrences:
            rows = wrapping.flow.occurrence_rows(found, self.start, frame)
            lines = _fitting(wrapping.flow, rows, wrapping.height)
        else:
            self.start = 0 if wrapping.whole is not None else self._settled(self.start, frame.after)
            lines = wrapping.lines(self.start)
        start = self.start

        def earlier() -> Placement:
            old = wrapping_at(frame.before - 1)
            return lay_out(old.flow, old.lines(start), frame.before)

        rewrapped = 0 < frame.before == wrapping.steps[0] and not state.only_occurrences
        self._page = StagePage(
            frame,
            wrapping.flow,
            lines,
            start,
            found,
            state.only_occurrences,
            earlier if rewrapped else None,
        )
        return self._page

    def _has_followed(self, state: StageState) -> bool:
        shown = state.frame, state.passage, state.only_occurrences
        return state.hidden or self._followed == shown

    def _settled(self, place: int, step: int) -> int:
        """Move a place to its token's start, unless that token ends the line before."""
        flow = self._wrapping.flow
        place = min(place, max(0, flow.passage.length - 1))
        start = flow.passage.token_start(place, step)
        token = next(flow.passage.tokens(start, step), None)
        return place if token and b"\n" in flow.chips[token.id].data else start

    def _follow(self, found: WinnerOccurrences) -> None:
        wrapping = self._wrapping
        if wrapping.whole is not None or found.first is None:
            return
        # Asking whether it could be on this page at all saves laying the page out.
        most_words = wrapping.height * wrapping.flow.width // wrapping.flow.chips.pixels**2
        if self.start < wrapping.flow.passage.length and found.may_be_near(self.start, most_words):
            place, lines = found.following(self.start), wrapping.lines(self.start)
            if place is not None and lines and place + 1 < lines[-1].stop:
                return
        self.show(found.first)

    def show(self, place: int) -> None:
        """Bring a place into view, with a row of context above it and no room left unused."""
        wrapping = self._wrapping
        length = wrapping.flow.passage.length
        if place < 4000 and (lines := wrapping.lines(0)) and lines[-1].start > place:
            self.start = 0
            return
        start = wrapping.row_before(place + 1)
        for above in range(wrapping.height // wrapping.flow.pitch):
            lines = wrapping.lines(earlier := wrapping.row_before(start))
            if not start or lines[-1].stop <= place + 1 or (above and lines[-1].stop < length):
                break
            start = earlier
            if lines[-1].stop < length:
                break
        self.start = start

    def go_to(self, page: StagePage, place: int) -> None:
        """Scroll to the row that holds a place, as when the scroll bar is dragged."""
        if page.only_occurrences:
            found = page.occurrences
            is_past = found.following(place) is None
            self.start = (found.preceding(place) or 0) if is_past else place
        else:
            self.start = self._wrapping.row_before(min(place + 1, page.flow.passage.length))

    def scroll(self, page: StagePage, rows: int) -> None:
        if page.only_occurrences:
            self._scroll_occurrences(page, rows)
        elif rows > 0 and page.end < page.flow.passage.length:
            self.start = page.lines[min(rows, page.rows) - 1].stop
        else:
            for _ in range(-rows):
                self.start = self._wrapping.row_before(self.start)

    def _scroll_occurrences(self, page: StagePage, rows: int) -> None:
        found = page.occurrences
        if rows > 0 and found.following(page.end) is not None:
            self.start = page.lines[min(rows, page.rows) - 1].stop
        for _ in range(-rows):
            self.start = found.preceding(self.start) or 0
