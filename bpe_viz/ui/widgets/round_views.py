"""The four parts of a round on screen: heading, sentence, stage and bars."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Generic, TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.paint.merging.bars import paint_bars
from bpe_viz.paint.merging.heading import (
    HEADING_HEIGHT,
    SENTENCE_HEIGHT,
    equation_fades,
    paint_heading,
    paint_sentence,
)
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.merging.stage import StagePainter, page_in
from bpe_viz.paint.pruning.stage import paint_prune_heading
from bpe_viz.paint.style import ring
from bpe_viz.story.encoding.why import staged_word
from bpe_viz.story.merging.passage import DOCUMENT_END
from bpe_viz.story.moment import Beat
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.rows import ENTER, UP_DOWN
from bpe_viz.ui.widgets.view import View

T = TypeVar("T")

_SCROLL_STEPS = 1 << 30  # a scroll bar counts in 32 bits
_WHEEL_A_ROW = 60  # eighths of a degree: half a notch


class RoundView(View):
    """Draws a part of the workspace's round."""

    title = ""
    fixed_height = 0

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, self.title)
        if self.fixed_height:
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(100, self.paint_style.px(self.fixed_height or 200))


class _CaptionView(RoundView):
    """A line over the stage. Most frames leave it as it is, and then it is not painted again."""

    _shown: object = None

    def content(self) -> object:
        """Return all that decides its look, apart from the style."""
        raise NotImplementedError

    def redraw(self) -> None:
        shown = (self.content(), self.paint_style) if self.isVisible() else None
        if shown is None or shown != self._shown:
            super().redraw()
        self._shown = shown

    def hideEvent(self, event: QHideEvent) -> None:
        self._shown = None  # a hidden panel is not told of changes


class HeadingView(_CaptionView):
    title, fixed_height = "Round", HEADING_HEIGHT

    def content(self) -> object:
        stage = self.workspace.stage
        if stage.pruning:
            return stage.pruning.frame, stage.pruning.state.sizes
        state = stage.state
        return state.frame, state.token, equation_fades(state)

    def draw(self, painter: QPainter) -> None:
        style, stage = self.paint_style, self.workspace.stage
        box = self.box.adjusted(style.px(5), 0, 0, 0)
        if stage.pruning:
            paint_prune_heading(painter, box, style, stage.pruning.state)
        else:
            self.painted = [paint_heading(painter, box, style, stage.state)]


class SentenceView(_CaptionView):
    title, fixed_height = "What is happening", SENTENCE_HEIGHT

    def content(self) -> str:
        stage = self.workspace.stage
        return (stage.pruning or stage).state.sentence

    def draw(self, painter: QPainter) -> None:
        box = self.box.adjusted(self.paint_style.px(5), 0, 0, 0)
        paint_sentence(painter, box, self.paint_style, self.content())


def _layout_key(stage: StagePainter) -> object:
    """Return a key that stays equal while the same chips stand in the same places."""
    page = stage.page
    return (
        page.frame,
        page.flow.passage,
        page.start,
        page.rows,
        page.flow.width,
        len(stage.standing),
    )


class StageView(RoundView):
    title = "Stage"

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.pager = Pager()
        self._clicked: tuple[object, int] | None = None  # a layout's key, and a chip's index in it
        self._wheel = 0
        self._asked: int | None = None  # the place of the word whose story the keys have opened
        workspace.selection.word_changed.connect(self._forget_asked)
        # Always there, though invisible when idle: coming and going would reflow the text.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().actionTriggered.connect(self._scrolled)

    @property
    def stage(self) -> StagePainter:
        stage_state = self.workspace.stage.state
        return StagePainter(
            page_in(self.pager, self.paint_style, stage_state, self.box), stage_state, self.box
        )

    def redraw(self) -> None:
        # Qt makes one of several such requests, and delivers it before it paints.
        request, first = QEvent(QEvent.Type.LayoutRequest), Qt.EventPriority.HighEventPriority
        QCoreApplication.postEvent(self.viewport(), request, first.value)
        super().redraw()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            if self.isVisible():
                self._lay_out()
            return True
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show):
            self.redraw()
        return super().viewportEvent(event)

    def _lay_out(self) -> None:
        """Find the page, and set the scroll bar and the screen reader's text to match it."""
        stage, bar = self.stage, self.verticalScrollBar()
        if stage.state.sentence != self.accessibleDescription():
            self.setAccessibleDescription(stage.state.sentence)
        page, length = stage.page, stage.page.flow.passage.length
        unit = 1 + length // _SCROLL_STEPS
        bar.setEnabled(page.start > 0 or page.end < length)
        if not bar.isSliderDown():
            bar.setRange(0, max(page.start, length - (page.end - page.start)) // unit)
            bar.setPageStep((page.end - page.start) // unit)
            bar.setValue(page.start // unit)

    def draw(self, painter: QPainter) -> None:
        stage = self.stage
        stage.paint(painter)
        self.painted = [stage.chips]
        if stage.state.hidden and self._clicked and self._clicked[0] == _layout_key(stage):
            box = stage.box_of(stage.standing[self._clicked[1]])
            ring(painter, box, self.paint_style.theme.accent, stage.chips.radius, 2)
        for box in self._asked_boxes(stage):
            ring(painter, box, self.paint_style.theme.accent, stage.chips.radius, 1.5)

    def _asked_boxes(self, stage: StagePainter) -> list[QRectF]:
        if self._asked is None:
            return []
        rest = (token for token in stage.standing if token.place >= self._asked)
        word = takewhile(lambda token: token.joined or token.place == self._asked, rest)
        return [stage.box_of(token) for token in word]

    @property
    def asked_point(self) -> QPoint | None:
        """Where on the screen the word is that the keys have asked about."""
        boxes = self._asked_boxes(self.stage) if self._asked is not None else []
        return self.viewport().mapToGlobal(boxes[0].center().toPoint()) if boxes else None

    def _forget_asked(self) -> None:
        if self._asked is not None and self.workspace.selection.word is None:
            self._asked = None
            self.redraw()

    def _ask_about_next(self, direction: int) -> bool:
        """Open the story of the next word on the page, and say whether there is one."""
        stage, selection = self.stage, self.workspace.selection
        for token in stage.standing[::direction]:
            if token.id == DOCUMENT_END or (token.joined and token is not stage.standing[0]):
                continue
            is_next = self._asked is None or (token.place - self._asked) * direction > 0
            if is_next and (word := staged_word(stage.state, token.place)):
                selection.close_word()  # so that the card moves, even for the same word again
                self._asked = token.place
                selection.ask_why(word)
                self.redraw()
                return True
        return False

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """The scroll bar follows the page, so its moves need no painting of their own."""

    def next_occurrence(self) -> None:
        page = self.stage.page
        place = page.occurrences.after(page.end % max(1, page.flow.passage.length))
        if place is None:
            return
        if page.only_occurrences:
            self.pager.go_to(page, place)
        else:
            self.pager.show(place)
        self.redraw()

    def _scrolled(self, action: int) -> None:
        page, kinds = self.stage.page, QAbstractSlider.SliderAction
        rows = {kinds.SliderPageStepAdd: page.rows, kinds.SliderPageStepSub: -page.rows}
        if kinds(action) in rows:
            self.pager.scroll(page, rows[kinds(action)])
        else:
            unit = 1 + page.flow.passage.length // _SCROLL_STEPS
            self.pager.go_to(page, self.verticalScrollBar().sliderPosition() * unit)
        self.redraw()

    def _scroll(self, rows: int) -> None:
        self.pager.scroll(self.stage.page, rows)
        self.redraw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel -= event.angleDelta().y()
        rows = int(self._wheel / _WHEEL_A_ROW)
        self._wheel -= _WHEEL_A_ROW * rows
        self._scroll(rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter opens the first word's story. Up and Down then go by words, and else by rows."""
        if event.key() in UP_DOWN:
            direction, by_words = UP_DOWN[event.key()], self._asked is not None
            if not (by_words and self._ask_about_next(direction)):
                self._scroll(direction)
                if by_words:
                    self._ask_about_next(direction)
        elif event.key() in ENTER and self._asked is not None:
            self.workspace.selection.close_word()
        elif event.key() in ENTER and not self.workspace.stage.state.hidden:
            self.workspace.playback.pause()
            self._ask_about_next(1)
        else:
            event.ignore()

    def tip_at(self, point: QPointF) -> str:
        text = super().tip_at(point)
        if text and self.workspace.stage.frame.history is not None:
            text += "\nClick it, then its neighbour, to choose the pair"
        return text

    def click(self, point: QPointF) -> None:
        """A second click, on a neighbour, chooses the pair."""
        stage, first = self.stage, self._clicked
        at, tokens = stage.token_at(point), stage.standing
        self._clicked = None
        self.workspace.selection.close_word()
        if at is None or tokens[at].id == DOCUMENT_END:
            self.workspace.selection.select_token(None)
            return
        same_page = first and first[0] == _layout_key(stage) and first[1] < len(tokens)
        if first and same_page and abs(first[1] - at) == 1 and stage.state.frame.history:
            left, right = tokens[min(at, first[1])], tokens[max(at, first[1])]
            if right.joined:
                self.workspace.stage.choose_pair((left.id, right.id))
                return
        if stage.state.through(Beat.MERGE) in (0, 1):
            self._clicked = _layout_key(stage), at
        if stage.state.hidden:
            self.redraw()
        else:
            self.workspace.selection.select_like(stage.chips.tokenizer, tokens[at].id)
            self.workspace.selection.ask_why(staged_word(stage.state, tokens[at].place))


class CandidatesView(RoundView, Generic[T]):
    """The round's candidates in rows. A click chooses one, and so do Up, Down and Enter."""

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance)
        self.hits: Sequence[tuple[QRectF, T]] = []  # each row as it was last painted
        self._cursor = 0

    def paint_rows(self, painter: QPainter) -> Sequence[tuple[QRectF, T]]:
        raise NotImplementedError

    def choose(self, candidate: T) -> None:
        raise NotImplementedError

    def draw(self, painter: QPainter) -> None:
        self.hits = self.paint_rows(painter)
        if self.hits and self.shows_focus and self.hasFocus():
            line = self.hits[self._cursor % len(self.hits)][0]
            ring(painter, line.adjusted(-3, 0, 3, 0), self.paint_style.theme.ink, 5, 1)

    def candidate_at(self, point: QPointF) -> T | None:
        return next((candidate for line, candidate in self.hits if line.contains(point)), None)

    def click(self, point: QPointF) -> None:
        if (candidate := self.candidate_at(point)) is not None:
            self.choose(candidate)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in UP_DOWN:
            if self.shows_focus:  # the first press only shows where the focus is
                self._cursor += UP_DOWN[event.key()]
            self.shows_focus = True
            self.redraw()
        elif event.key() in ENTER and self.shows_focus:
            self.viewport().repaint()
            if self.hits:
                self.choose(self.hits[self._cursor % len(self.hits)][1])
        else:
            event.ignore()


class BarsView(CandidatesView[Pair]):
    title = "Pair counts"

    def __init__(self, workspace: Workspace, appearance: Appearance, stage: StageView) -> None:
        super().__init__(workspace, appearance)
        self._stage = stage  # the bars grow as the count sweeps over this stage
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def paint_rows(self, painter: QPainter) -> Sequence[tuple[QRectF, Pair]]:
        box, state = self.box.adjusted(5, 0, -8, 0), self.workspace.stage.state
        return paint_bars(painter, box, self.paint_style, state, self._stage.stage.page.tally)

    def tip_at(self, point: QPointF) -> str:
        if self.candidate_at(point) is None:
            return ""
        if self.workspace.can_inspect:
            return "Click to inspect this pair, or to merge it instead"
        return "Click to guess this pair"

    def choose(self, candidate: Pair) -> None:
        self.workspace.stage.choose_pair(candidate)
