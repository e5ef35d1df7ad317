"""A row for each stage and a column for each word. The words wrap, as the staves of a score do."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from bpe_viz.controller.workspace import Workspace
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import blend, fill, ring
from bpe_viz.story.encoding.columns import Mark
from bpe_viz.story.encoding.stages import EncodingStages, Stage
from bpe_viz.story.encoding.why import TypedWord
from bpe_viz.story.moment import Moment
from bpe_viz.story.scripts import Direction, direction_of, right_to_left
from bpe_viz.ui.encode.cells import Cells, LayoutCache, model_ground
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.rows import ENTER, UP_DOWN
from bpe_viz.ui.widgets.view import View

_GAP, _BAND_GAP = 12, 14
_LEAST_HEIGHT, _MOST_SLACK = 33, 26  # of a row, which must hold its title and a note
_FATES = {
    (Stage.TEXT, Mark.DROPPED): "Struck out: the normalizer removes it.",
    (Stage.NORMALIZE, Mark.CHANGED): "Boxed: the normalizer wrote it.",
    (Stage.NORMALIZE, Mark.DROPPED): "Struck out: the split drops it.",
    (Stage.SYMBOLS, Mark.UNKNOWN): "Outlined: it has no token of its own.",
    (Stage.SYMBOLS, Mark.DROPPED): "Struck out: it has no token, and is dropped.",
}


class Band(NamedTuple):
    """The words that fit side by side, through every stage. Its boxes ignore the scrolling."""

    rows: dict[Stage, QRectF]
    words: dict[int, QRectF]  # by column; each is as tall as the band
    lines: dict[Stage, int]  # more than one only where a single word is wider than the view


def _stages_to_show(stages: EncodingStages | None, contrast: bool) -> list[Stage]:
    if stages is None:
        return []
    vocabulary = stages.snapshot.vocabulary
    changes_text = bool(vocabulary.normalizer.steps) or not vocabulary.splitter.keeps_all_text
    wanted = {Stage.NORMALIZE: changes_text, Stage.LONGEST_MATCH: contrast}
    return [stage for stage in Stage if wanted.get(stage, True)]


class StagesView(View):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "Stages of the encoding")
        self.stages: EncodingStages | None = None
        self.moment, self.empty = Moment(), ""
        self.shown: list[Stage] = []
        self.bands: list[Band] = []
        self._current: int | None = None  # the column under the pointer, or chosen by key
        self._headings = 0.0  # their width
        self._widths: dict[object, float] = {}  # so that a keystroke measures only its word
        self._lines: dict[object, dict[Stage, int]] = {}  # the same, for words that wrap
        self._cache: LayoutCache = {}
        self.viewport().setMouseTracking(True)
        # Always there, though invisible when idle: coming and going would wrap the words anew.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def show_stages(
        self, stages: EncodingStages | None, moment: Moment, contrast: bool, empty: str = ""
    ) -> None:
        shown = _stages_to_show(stages, contrast)
        is_new, has_moved = stages is not self.stages, moment != self.moment
        if is_new and not (stages and self.stages and stages.snapshot is self.stages.snapshot):
            self._widths, self._lines = {}, {}
        self.stages, self.moment, self.empty = stages, moment, empty
        if is_new or shown != self.shown:
            self.shown, self._current = shown, None
            self._lay_out()
        if has_moved:
            self._follow()
        self.redraw()

    # Layout

    def _measuring(self, stages: EncodingStages) -> Cells:
        chips_at = partial(Chips, self.paint_style, stages.snapshot)
        return Cells(stages, chips_at, self.moment, QRectF(), self._cache)

    def _lay_out(self) -> None:
        self._cache, self.bands, top, px = {}, [], 1.0, self.paint_style.px
        if stages := self.stages:
            cells = self._measuring(stages)
            self._headings = self._headings_width(stages)
            room = max(self.box.width() - self._headings - px(8), px(60))
            groups = list(self._wrapped(stages, cells, room))
            heights = self._row_heights(
                stages, cells, len(groups), max(self._widths.values()) <= room
            )
            wrapped, self._lines = self._lines, {}
            for widths in groups:
                first = next(iter(widths))
                is_wide = widths[first] > room
                lines = dict.fromkeys(self.shown, 1)
                if is_wide:
                    key = stages.columns[first], room, tuple(self.shown)
                    lines = wrapped.get(key) or {s: cells.lines(s, first, room) for s in self.shown}
                    self._lines[key] = lines
                rows, start = {}, top
                for stage, count in lines.items():
                    height = heights[stage] + (count - 1) * cells.line_height(stage)
                    rows[stage] = QRectF(0, top, self.box.width(), height)
                    top += height
                area = QRectF(self._headings, start, room, top - start)
                self.bands.append(Band(rows, self._placed(stages, widths, area), lines))
                top += px(_BAND_GAP)
        self.scroll_over(QSizeF(0, top - px(_BAND_GAP)), self.box.size(), px(24))

    def _headings_width(self, stages: EncodingStages) -> float:
        style, end = self.paint_style, Moment.after(stages.timeline.steps)
        headings = (stages.heading(stage, end) for stage in self.shown)
        widest = max(max(style.width(a, 13, 600), style.width(b, 11)) for a, b in headings)
        # In steps, so that the words do not shift whenever a count gains a digit.
        step = style.px(30)
        return min((widest + style.px(24)) // step * step + step, self.width() / 3)

    def _wrapped(
        self, stages: EncodingStages, cells: Cells, room: float
    ) -> Iterator[dict[int, float]]:
        """Yield the columns of each band, with their widths."""
        known, self._widths, gap = self._widths, {}, self.paint_style.px(_GAP)
        band, taken = dict[int, float](), 0.0
        for at, column in enumerate(stages.columns):
            width = known.get(column) or self._widths.get(column) or round(cells.width(at))
            self._widths[column] = width
            if band and taken + width > room:
                yield band
                band, taken = {}, 0
            band[at] = width
            taken += width + gap
        yield band

    def _row_heights(
        self, stages: EncodingStages, cells: Cells, bands: int, may_grow: bool
    ) -> dict[Stage, int]:
        """The rows share any spare height, and a lattice takes the most."""
        px = self.paint_style.px
        heights = {stage: max(px(_LEAST_HEIGHT), cells.line_height(stage)) for stage in self.shown}
        heights[Stage.MODEL] += px(4)
        shares = dict.fromkeys(heights, 1) | {Stage.MODEL: 12 if stages.timeline.lattices else 1}
        room = (self.box.height() - 2 - (bands - 1) * px(_BAND_GAP)) / bands
        slack = min(max(0, room - sum(heights.values())) / sum(shares.values()), px(_MOST_SLACK))
        return {s: least + int(may_grow * slack * shares[s]) for s, least in heights.items()}

    def _placed(
        self, stages: EncodingStages, widths: dict[int, float], area: QRectF
    ) -> dict[int, QRectF]:
        """Place a band's words in the order in which they are read."""
        is_rtl = direction_of(stages.text) is Direction.RIGHT_TO_LEFT
        directions = [direction_of(stages.columns[at].word) for at in widths]
        backwards = dict(zip(widths, right_to_left(directions, is_rtl), strict=True))
        boxes, x = {}, 0.0
        for run_is_rtl, run in groupby(widths, backwards.__getitem__):
            for at in list(run)[:: 1 if run_is_rtl == is_rtl else -1]:
                width = min(widths[at], area.width())
                left = area.right() - x - width if is_rtl else area.left() + x
                boxes[at] = QRectF(left, area.top(), width, area.height())
                x += width + self.paint_style.px(_GAP)
        return boxes

    def _band_of(self, column: int) -> Band:
        return next(band for band in self.bands if column in band.words)

    def word_box(self, column: int) -> QRectF:
        """Return where a word's column is in the view, as that is scrolled now."""
        return self._band_of(column).words[column].translated(0, -self.verticalScrollBar().value())

    def _reveal(self, column: int, along: float = 0) -> None:
        """Scroll only if the model's work on this word is out of sight."""
        band, bar, room = self._band_of(column), self.verticalScrollBar(), self.box.height()
        row, lines = band.rows[Stage.MODEL], band.lines[Stage.MODEL]
        top, bottom = band.words[column].top(), band.words[column].bottom()
        if bottom - top > room:
            top, bottom = row.top(), row.bottom()
        if bottom - top > room:
            pitch, line = row.height() / lines, None
            if self.stages:
                line = self._measuring(self.stages).acting_line(column, band.words[column].width())
            spot = top + (along * lines if line is None else line + 0.5) * pitch
            top, bottom = spot - min(pitch, room / 2), spot + min(pitch, room / 2)
        if top < bar.value() or bottom > bar.value() + room:
            bar.setValue(round((top + bottom - room) / 2))

    def _follow(self) -> None:
        if not self.moment.beats:
            self.verticalScrollBar().setValue(0)
        elif self.stages and (focus := self.stages.timeline.focus(self.moment)):
            self._reveal(*focus)

    # Painting

    def draw(self, painter: QPainter) -> None:
        if (stages := self.stages) is None:
            self.say_empty(painter, self.empty)
            return
        theme, scrolled = self.paint_style.theme, -self.verticalScrollBar().value()
        chips_at = partial(self.chips, stages.snapshot)
        cells = Cells(stages, chips_at, self.moment, self.box, self._cache)
        for band in self.bands:
            whole = next(iter(band.words.values())).translated(0, scrolled)
            if whole.bottom() < 0 or whole.top() > self.box.bottom():
                continue
            rows = {stage: row.translated(0, scrolled) for stage, row in band.rows.items()}
            if is_later := band is not self.bands[0]:
                y = whole.top() - self.paint_style.px(_BAND_GAP) // 2
                fill(painter, QRectF(0, y, self.box.width(), 1), theme.line, 0)
            fill(painter, rows[Stage.MODEL], model_ground(theme), 8)
            ring(painter, rows[Stage.MODEL], blend(theme.card, theme.accent, 0.45), 8, 1, -0.5)
            for stage, row in rows.items():
                self._paint_heading(painter, stages, stage, row, band.lines[stage], is_later)
                for at, word in band.words.items() if row.intersects(self.box) else ():
                    box = QRectF(round(word.left()), row.top(), word.width(), row.height())
                    cells.paint(painter, stage, at, box, band.lines[stage])
        is_pointed_at = self.underMouse() or (self.shows_focus and self.hasFocus())
        if self._current is not None and is_pointed_at and not self.projected:
            ring(painter, self.word_box(self._current).adjusted(-4, 0, 3, -1), theme.bar, 7, 1)

    def _paint_heading(
        self,
        painter: QPainter,
        stages: EncodingStages,
        stage: Stage,
        row: QRectF,
        lines: int,
        is_later: bool,
    ) -> None:
        """The notes count the whole text, so only the first band has them."""
        style, (title, note) = self.paint_style, stages.heading(stage, self.moment)
        theme, px = style.theme, style.px
        middle = row.top() + max(row.height() / lines, px(_LEAST_HEIGHT)) / 2
        line = QRectF(px(10), middle - px(8 if is_later else 16), self._headings - px(14), px(16))
        colour = theme.accent if stage is Stage.MODEL else theme.dim if is_later else theme.ink
        style.text(painter, line, title, 13, colour, weight=600)
        if not is_later:
            style.text(painter, line.translated(0, px(15)), note, 11, theme.dim)

    # What the user does

    def _cell_at(self, point: QPointF) -> tuple[Stage | None, int | None]:
        point = point + QPointF(0, self.verticalScrollBar().value())
        for band in self.bands:
            if stage := next((s for s, row in band.rows.items() if row.contains(point)), None):
                found = (at for at, box in band.words.items() if box.contains(point))
                return stage, next(found, None)
        return None, None

    def tip_at(self, point: QPointF) -> str:
        stage, at = self._cell_at(point)
        if self.stages is None or stage is None:
            return ""
        if at is None:
            return self.stages.hint(stage) if point.x() < self._headings else ""
        column = self.stages.columns[at]
        if stage is Stage.SPLIT and column.branch and column.branch.pattern:
            return f"This part of the split pattern found the word:\n{column.branch.pattern}"
        marks = {
            Stage.TEXT: {stretch.mark for stretch in column.typed},
            Stage.NORMALIZE: {stretch.mark for stretch in column.normalized},
            Stage.SYMBOLS: {symbol.mark for symbol in column.symbols},
        }.get(stage, set())
        fates = (fate for (row, mark), fate in _FATES.items() if row is stage and mark in marks)
        return super().tip_at(point) or "\n".join(fates)

    def _ask_why(self, column: int | None) -> None:
        if self.stages and column is not None:
            *earlier, own = self.stages.columns[: column + 1]
            start = sum(len(stretch.text) for each in earlier for stretch in each.typed)
            # Where one typed character makes several words, only the first of them holds it.
            position = start if own.typed else max(0, start - 1)
            self.workspace.selection.ask_why(
                TypedWord(position, own.tokens[0].id if own.tokens else -1)
            )

    def click(self, point: QPointF) -> None:
        super().click(point)
        self._ask_why(self._cell_at(point)[1])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (at := self._cell_at(event.position())[1]) != self._current:
            self._current, shapes = at, Qt.CursorShape
            self.viewport().setCursor(
                shapes.ArrowCursor if at is None else shapes.PointingHandCursor
            )
            self.redraw()

    def leaveEvent(self, event: object) -> None:
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.stages and event.key() in UP_DOWN:
            at = 0 if self._current is None else self._current + UP_DOWN[event.key()]
            self._current, self.shows_focus = min(max(at, 0), len(self.stages.columns) - 1), True
            self._reveal(self._current)
            self.redraw()
        elif event.key() in ENTER:
            self._ask_why(self._current)
        else:
            event.ignore()

    def restyle(self) -> None:
        self._widths, self._lines = {}, {}
        self._lay_out()
        super().restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
