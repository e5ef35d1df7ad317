"""The four parts of a round on screen: heading, sentence, stage and bars."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.vocabulary import Pair
from bpe_viz.story.frame import Beat
from bpe_viz.story.passage import DOCUMENT_END
from bpe_viz.story.stage_state import Shot
from bpe_viz.ui.appearance import Look
from bpe_viz.ui.paint.bars import paint_bars
from bpe_viz.ui.paint.heading import HEADING_HEIGHT, SENTENCE_HEIGHT, paint_heading, paint_sentence
from bpe_viz.ui.paint.paging import Staging
from bpe_viz.ui.paint.stage import Stage, page_in
from bpe_viz.ui.paint.style import ring
from bpe_viz.ui.widgets.rows import ENTER, UP_DOWN
from bpe_viz.ui.widgets.view import View

_SCROLL_STEPS = 1 << 30  # a scroll bar counts in 32 bits


class ShotView(View):
    """Draws the workspace's shot, or that of another source."""

    title = ""
    fixed_height = 0

    def __init__(
        self, workspace: Workspace, look: Look, source: Callable[[], Shot] | None = None
    ) -> None:
        super().__init__(workspace, look, self.title)
        self.shot = source or (lambda: workspace.shot)
        if self.fixed_height:
            self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(100, self.pen.px(self.fixed_height or 200))


class HeadingView(ShotView):
    title = "Round"
    fixed_height = HEADING_HEIGHT

    def draw(self, painter: QPainter) -> None:
        self.painted = [
            paint_heading(
                painter, self.box.adjusted(self.pen.px(5), 0, 0, 0), self.pen, self.shot()
            )
        ]


class SentenceView(ShotView):
    title = "What is happening"
    fixed_height = SENTENCE_HEIGHT

    def draw(self, painter: QPainter) -> None:
        paint_sentence(
            painter, self.box.adjusted(self.pen.px(5), 0, 0, 0), self.pen, self.shot().sentence
        )


def _sight(stage: Stage) -> object:
    """Equal for as long as the same chips stand in the same places."""
    page = stage.page
    return (
        page.frame,
        page.flow.passage,
        page.start,
        page.rows,
        page.flow.width,
        len(stage.standing),
    )


class StageView(ShotView):
    title = "Stage"

    def __init__(
        self, workspace: Workspace, look: Look, source: Callable[[], Shot] | None = None
    ) -> None:
        super().__init__(workspace, look, source)
        self.staging = Staging()
        self._clicked: tuple[object, int] | None = None  # a sight, and the index of a chip in it
        self._wheel = 0
        # Always there, though invisible when idle: coming and going would reflow the text.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().actionTriggered.connect(self._scrolled)

    @property
    def stage(self) -> Stage:
        shot = self.shot()
        return Stage(page_in(self.staging, self.pen, shot, self.box), shot, self.box)

    def redraw(self) -> None:
        if self.isVisible() and (sentence := self.shot().sentence) != self.accessibleDescription():
            self.setAccessibleDescription(sentence)
        super().redraw()

    def draw(self, painter: QPainter) -> None:
        stage = self.stage
        stage.paint(painter)
        self.painted = [stage.chips]
        if stage.shot.hidden and self._clicked and self._clicked[0] == _sight(stage):
            box = stage.box_of(stage.standing[self._clicked[1]])
            ring(painter, box, self.pen.theme.accent, stage.chips.radius, 2)
        page, bar = stage.page, self.verticalScrollBar()
        length = page.flow.passage.length
        unit = 1 + length // _SCROLL_STEPS
        bar.setEnabled(page.end - page.start < length)
        if not bar.isSliderDown():
            bar.setRange(0, max(page.start, length - (page.end - page.start)) // unit)
            bar.setPageStep((page.end - page.start) // unit)
            bar.setValue(page.start // unit)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """The scroll bar follows the painting, so its moves need no second one."""

    def next_occurrence(self) -> None:
        page = self.stage.page
        if (
            place := page.occurrences.after(page.end % max(1, page.flow.passage.length))
        ) is not None:
            self.staging.show(page, place)
            self.redraw()

    def _scrolled(self, action: int) -> None:
        page, kinds = self.stage.page, QAbstractSlider.SliderAction
        rows = {kinds.SliderPageStepAdd: page.rows, kinds.SliderPageStepSub: -page.rows}
        if kinds(action) in rows:
            self.staging.scroll(page, rows[kinds(action)])
        else:
            unit = 1 + page.flow.passage.length // _SCROLL_STEPS
            self.staging.start = self.verticalScrollBar().sliderPosition() * unit
        self.redraw()

    def _scroll(self, rows: int) -> None:
        self.staging.scroll(self.stage.page, rows)
        self.redraw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel -= event.angleDelta().y()
        rows = int(self._wheel / 60)
        self._wheel -= 60 * rows
        self._scroll(rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._scroll(UP_DOWN[event.key()]) if event.key() in UP_DOWN else event.ignore()

    def tip_at(self, point: QPointF) -> str:
        text = super().tip_at(point)
        pairs = self.shot().frame.history is not None
        return text and text + "\nClick it, then its neighbour, to choose the pair" * pairs

    def click(self, point: QPointF) -> None:
        """A second click, on a neighbour, chooses the pair."""
        stage, first = self.stage, self._clicked
        at, spots = stage.spot_at(point), stage.standing
        self._clicked = None
        if at is None or spots[at].id == DOCUMENT_END:
            self.workspace.select_token(None)
            return
        same_page = first and first[0] == _sight(stage) and first[1] < len(spots)
        if first and same_page and abs(first[1] - at) == 1 and stage.shot.frame.history:
            left, right = spots[min(at, first[1])], spots[max(at, first[1])]
            if right.joined:
                self.workspace.choose_pair((left.id, right.id))
                return
        if stage.shot.through(Beat.MERGE) in (0, 1):
            self._clicked = _sight(stage), at
        if stage.shot.hidden:
            self.redraw()
        else:
            self.workspace.select_like(stage.chips.tokenizer, spots[at].id)


class BarsView(ShotView):
    title = "Pair counts"

    def __init__(self, workspace: Workspace, look: Look) -> None:
        super().__init__(workspace, look)
        self.hits: list[tuple[QRectF, Pair]] = []
        self._current = 0
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def draw(self, painter: QPainter) -> None:
        self.hits = paint_bars(painter, self.box.adjusted(5, 0, -8, 0), self.pen, self.shot())
        if self.keyed and self.hasFocus() and self.hits:
            line = self.hits[self._current % len(self.hits)][0]
            ring(painter, line.adjusted(-3, 0, 3, 0), self.pen.theme.ink, 5, 1)

    def _pair_at(self, point: QPointF) -> Pair | None:
        return next((pair for line, pair in self.hits if line.contains(point)), None)

    def tip_at(self, point: QPointF) -> str:
        verb = (
            "guess this pair"
            if self.workspace.quiz.active
            else "inspect this pair, or to merge it instead"
        )
        return f"Click to {verb}" if self._pair_at(point) else ""

    def click(self, point: QPointF) -> None:
        if pair := self._pair_at(point):
            self.workspace.choose_pair(pair)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in UP_DOWN:
            self._current += UP_DOWN[event.key()] * self.keyed
            self.keyed = True
            self.redraw()
        elif event.key() in ENTER and self.keyed:
            self.viewport().repaint()
            if self.hits:
                self.workspace.choose_pair(self.hits[self._current % len(self.hits)][1])
        else:
            event.ignore()
