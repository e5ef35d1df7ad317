"""A row for each stage and a column for each word. The headings stay while the words scroll."""

from bisect import bisect_right
from functools import partial
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QResizeEvent, QWheelEvent

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import blend, fill, ring
from bpe_viz.story.encoding.columns import Mark
from bpe_viz.story.encoding.stages import EncodingStages, Stage
from bpe_viz.story.moment import Moment
from bpe_viz.ui.encode.cells import Cells, Lattices, model_ground
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.view import View

_HEADINGS, _GAP = 164, 12
_LEAST_HEIGHTS = {Stage.SPLIT: 44, Stage.TOKENS: 44, Stage.LONGEST_MATCH: 44, Stage.MODEL: 42}
_LEAST_HEIGHT, _LEAST_LATTICE, _MOST_SLACK = 38, 120, 44
_FATES = {
    (Stage.TEXT, Mark.DROPPED): "Struck out: the normalizer removes it.",
    (Stage.NORMALIZE, Mark.CHANGED): "Boxed: the normalizer wrote it.",
    (Stage.NORMALIZE, Mark.DROPPED): "Struck out: the split drops it.",
    (Stage.SYMBOLS, Mark.UNKNOWN): "Outlined: it has no token of its own.",
    (Stage.SYMBOLS, Mark.DROPPED): "Struck out: it has no token, and is dropped.",
}


class StagesView(View):
    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__(workspace, appearance, "Stages of the encoding")
        self.stages: EncodingStages | None = None
        self.moment, self.empty = Moment(), ""
        self.shown: list[Stage] = []
        self._lefts = [0.0]  # where each column starts, and then where the last one ends
        self._widths: dict[object, float] = {}  # so that a keystroke measures only its word
        self._lattices: Lattices = {}

    def show_stages(
        self, stages: EncodingStages | None, moment: Moment, contrast: bool, empty: str = ""
    ) -> None:
        shown = [stage for stage in Stage if contrast or stage is not Stage.LONGEST_MATCH]
        is_new, has_moved = stages is not self.stages, moment != self.moment
        if is_new and not (stages and self.stages and stages.snapshot is self.stages.snapshot):
            self._widths = {}
        self.stages, self.moment, self.empty = stages, moment, empty
        if is_new or shown != self.shown:
            self.shown = shown
            self._measure()
        if has_moved and not is_new:
            self._follow()
        self.redraw()

    def _cells(self, stages: EncodingStages) -> Cells:
        chips_at = partial(self.chips, stages.snapshot)
        return Cells(stages, chips_at, self.moment, self._words_box, self._lattices)

    def _measure(self) -> None:
        self._lattices, self._lefts = {}, [0.0]
        if stages := self.stages:
            chips_at = partial(Chips, self.paint_style, stages.snapshot)
            cells = Cells(stages, chips_at, self.moment, QRectF(), {})
            known, self._widths, widths = self._widths, {}, []
            for at, column in enumerate(stages.columns):
                width = known.get(column) or self._widths.get(column) or round(cells.width(at))
                self._widths[column] = width
                widths.append(width + self.paint_style.px(_GAP))
            self._lefts = list(accumulate(widths, initial=0.0))
        self._set_ranges()

    @property
    def _words_box(self) -> QRectF:
        return self.box.adjusted(min(self.paint_style.px(_HEADINGS), self.width() / 3), 0, -4, 0)

    def rows(self) -> dict[Stage, QRectF]:
        """Return each stage's row. They share any spare height, and a lattice takes the most."""
        px, top = self.paint_style.px, float(-self.verticalScrollBar().value())
        heights = {stage: px(_LEAST_HEIGHTS.get(stage, _LEAST_HEIGHT)) for stage in self.shown}
        shares = dict.fromkeys(heights, 1)
        if self.stages and self.stages.timeline.lattices:
            heights[Stage.MODEL], shares[Stage.MODEL] = px(_LEAST_LATTICE), 20
        slack = max(0, self.box.height() - sum(heights.values())) / max(1, sum(shares.values()))
        rows = {}
        for stage, least in heights.items():
            height = least + int(min(slack, px(_MOST_SLACK)) * shares[stage])
            rows[stage] = QRectF(0, top, self.box.width(), height)
            top += height
        return rows

    def _set_ranges(self) -> None:
        height = sum(row.height() for row in self.rows().values()) if self.stages else 0
        px = self.paint_style.px
        self.scroll_over(QSizeF(self._lefts[-1] - px(_GAP), height), self._words_box.size(), px(24))

    def _follow(self) -> None:
        """Scrolls only if what the round acts on is out of sight."""
        bar, room = self.horizontalScrollBar(), self._words_box.width()
        if not self.moment.beats:
            bar.setValue(0)
        elif self.stages and (focus := self.stages.timeline.focus(self.moment)):
            column, along = focus
            left, right = self._lefts[column : column + 2]
            if right - left > room:
                spot = left + along * (right - left)
                left, right = spot - room / 8, spot + room / 4
            if left < bar.value() or right > bar.value() + room:
                bar.setValue(round(left - min(room / 8, room - (right - left))))

    def _column_at(self, x: float) -> int:
        offset = x - self._words_box.left() + self.horizontalScrollBar().value()
        return bisect_right(self._lefts, offset) - 1

    def draw(self, painter: QPainter) -> None:
        if self.stages is None:
            self.say_empty(painter, self.empty)
            return
        style, words, rows = self.paint_style, self._words_box, self.rows()
        theme, px = style.theme, style.px
        fill(painter, rows[Stage.MODEL], model_ground(theme), 8)
        ring(painter, rows[Stage.MODEL], blend(theme.card, theme.accent, 0.45), 8, 1, -0.5)
        for stage, row in rows.items():
            title, note = self.stages.heading(stage, self.moment)
            line = QRectF(px(10), row.center().y() - px(17), words.left() - px(16), px(18))
            colour = theme.accent if stage is Stage.MODEL else theme.ink
            style.text(painter, line, title, 13, colour, weight=600)
            style.text(painter, line.translated(0, px(17)), note, 11, theme.dim)
        painter.save()
        painter.setClipRect(words.adjusted(-2, 0, 0, 0), Qt.ClipOperation.IntersectClip)
        cells, origin = self._cells(self.stages), words.left() - self.horizontalScrollBar().value()
        last = min(self._column_at(words.right()), len(self.stages.columns) - 1)
        for at in range(self._column_at(words.left()), last + 1):
            left, right = self._lefts[at : at + 2]
            for stage, row in rows.items():
                box = QRectF(round(origin + left), row.top(), right - left - px(_GAP), row.height())
                cells.paint(painter, stage, at, box)
        painter.restore()

    def token_at(self, point: QPointF) -> tuple[BaseTokenizer, int] | None:
        return super().token_at(point) if self._words_box.contains(point) else None

    def tip_at(self, point: QPointF) -> str:
        stage = next((stage for stage, row in self.rows().items() if row.contains(point)), None)
        if self.stages is None or stage is None:
            return ""
        if point.x() < self._words_box.left():
            return self.stages.heading(stage, self.moment)[1]
        if (at := self._column_at(point.x())) >= len(self.stages.columns):
            return ""
        column = self.stages.columns[at]
        if stage is Stage.SPLIT and column.branch and column.branch.pattern:
            return f"Matched by this branch of the pattern:\n{column.branch.pattern}"
        marks = {
            Stage.TEXT: {stretch.mark for stretch in column.typed},
            Stage.NORMALIZE: {stretch.mark for stretch in column.normalized},
            Stage.SYMBOLS: {symbol.mark for symbol in column.symbols},
        }.get(stage, set())
        fates = (fate for (row, mark), fate in _FATES.items() if row is stage and mark in marks)
        return super().tip_at(point) or "\n".join(fates)

    def restyle(self) -> None:
        self._widths = {}
        self._measure()
        super().restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lattices = {}
        self._set_ranges()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.verticalScrollBar().maximum():
            super().wheelEvent(event)
        else:
            self.horizontalScrollBar().event(event)
