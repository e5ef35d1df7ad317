"""Tokens in a row, each with its id beneath. Only the visible ones are laid out."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from bpe_viz.analysis.meanings import stands_for
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.text.spelling import is_partial
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.overline import overline_of, paint_overline
from bpe_viz.paint.style import ring
from bpe_viz.story.scripts import split_characters
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.rows import ENTER, UP_DOWN
from bpe_viz.ui.widgets.view import View

_PITCH = 46
_OVERLINE = 18
_SAMPLE = 2000  # tokens that decide whether there is room for characters over their bytes


class IdStrip(View):
    hovered = Signal(object)  # an index, or None
    chosen = Signal(int)  # the index of a token that was clicked, or chosen with Enter

    def __init__(
        self, workspace: Workspace, appearance: Appearance, name: str, empty: str = ""
    ) -> None:
        super().__init__(workspace, appearance, name)
        self.tokenizer: BaseTokenizer = workspace.subject.final
        self.ids: Sequence[int] = ()
        self.boxes: dict[int, QRectF] = {}
        self.marked: int | None = None
        self.empty = empty
        self._has_fragments = False
        self._whole: set[int] = set()  # the ids that are known to be no fragments
        self.viewport().setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def show_tokens(self, tokenizer: BaseTokenizer, ids: Sequence[int]) -> None:
        if tokenizer is not self.tokenizer:
            self._whole = set()
        self.tokenizer, self.ids, self.marked = tokenizer, ids, None
        unseen = set(ids[:_SAMPLE]) - self._whole
        fragments = any(is_partial(stands_for(tokenizer, id)[:64]) for id in unseen)
        if not fragments:
            self._whole |= unseen
        if fragments != self._has_fragments:
            self._has_fragments = fragments
            self.updateGeometry()
        self.setAccessibleDescription(" ".join(map(str, ids[:100])))
        self._set_range()
        self.redraw()

    def mark(self, index: int | None) -> None:
        self.marked = index
        if index is not None:
            self.reveal(index)
        self.redraw()

    def reveal(self, index: int) -> None:
        bar = self.horizontalScrollBar()
        first = bar.maximum() if index == len(self.ids) - 1 else self._first_showing(index)
        bar.setValue(min(max(bar.value(), first), index))

    def _cell(self, chips: Chips, id: int) -> float:
        style = self.paint_style  # ids need a wider gap than chips, or two read as one
        return max(
            chips[id].width + style.px(7), style.width(f"{id}", 10.5, mono=True) + style.px(11)
        )

    @property
    def _headroom(self) -> int:
        return self.paint_style.px(_OVERLINE) if self._has_fragments else 0

    @property
    def _pitch(self) -> int:
        return self.paint_style.px(_PITCH) + self._headroom

    @property
    def _rows(self) -> int:
        return max(1, int(self.box.height() + 4) // self._pitch)

    def _first_showing(self, last: int) -> int:
        """The earliest first token with which this one is still visible."""
        chips, x, row = Chips(self.paint_style, self.tokenizer, 15), 0.0, 1
        width, rows = self.box.width() - 2, self._rows
        for index in range(min(last, len(self.ids) - 1), -1, -1):
            cell = self._cell(chips, self.ids[index])
            if x and x + cell > width:
                x, row = 0, row + 1
            if row > rows:
                return index + 1
            x += cell
        return 0

    def _set_range(self) -> None:
        bar, most = self.horizontalScrollBar(), self._first_showing(len(self.ids) - 1)
        bar.setRange(0, most)
        bar.setPageStep(max(1, len(self.ids) - most))
        bar.setEnabled(most > 0)

    def _visible_rows(self, chips: Chips) -> Iterator[range]:
        start, width = self.horizontalScrollBar().value(), self.box.width()
        for _ in range(self._rows):
            x, stop = 2.0, start
            while stop < len(self.ids):
                x += self._cell(chips, self.ids[stop])
                if stop > start and x > width:
                    break
                stop += 1
            yield range(start, stop)
            start = stop

    def draw(self, painter: QPainter) -> None:
        chips, style, self.boxes = self.chips(self.tokenizer, 15), self.paint_style, {}
        if not self.ids:
            style.text(painter, self.box.adjusted(2, 0, 0, 0), self.empty, 12, style.theme.dim)
        for number, row in enumerate(filter(None, self._visible_rows(chips))):
            self._paint_row(painter, chips, row, 2 + number * self._pitch + self._headroom)
        if self.marked in self.boxes:
            ring(painter, self.boxes[self.marked], style.theme.ink, chips.radius, 1.5, 1)

    def _paint_row(self, painter: QPainter, chips: Chips, row: range, y: int) -> None:
        """In the order of the ids, whichever way the script runs."""
        style, x = self.paint_style, 2.0
        for index in row:
            id = self.ids[index]
            cell = self._cell(chips, id)
            chips.draw(painter, x, y, id)
            self.boxes[index] = chips.box(round(x), y, id)
            below = QRectF(x, y + chips.height + 2, cell, style.px(14))
            style.text(painter, below, str(id), 10.5, style.theme.dim, mono=True)
            x += cell
        if not self._has_fragments:
            return
        # A character may begin before the row, or end after it.
        first = max(0, row.start - 3)
        around = [stands_for(self.tokenizer, id)[:4096] for id in self.ids[first : row.stop + 3]]
        for character in split_characters(around):
            low, high = first + character.first, first + character.last
            if low < row.stop and high >= row.start:
                inside = max(low, row.start), min(high, row.stop - 1)
                ends = [(self.boxes[at].left(), chips[self.ids[at]]) for at in inside]
                paint_overline(painter, chips, overline_of(character, *ends), 0, y)

    def _index_at(self, point: QPointF) -> int | None:
        return next((index for index, box in self.boxes.items() if box.contains(point)), None)

    def click(self, point: QPointF) -> None:
        super().click(point)
        if (index := self._index_at(point)) is not None:
            self.chosen.emit(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._index_at(event.position()))

    def leaveEvent(self, event: object) -> None:
        self._hover(None)

    def _hover(self, index: int | None) -> None:
        if index != self.marked:
            self.mark(index)
            self.hovered.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in UP_DOWN and self.ids:
            index = 0 if self.marked is None else self.marked + UP_DOWN[event.key()]
            self._hover(min(max(index, 0), len(self.ids) - 1))
        elif event.key() in ENTER and self.marked is not None:
            self.workspace.selection.select_like(self.tokenizer, self.ids[self.marked])
            self.chosen.emit(self.marked)
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turned = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - round((turned.x() + turned.y()) / 30))

    def resizeEvent(self, event: object) -> None:
        self._set_range()

    def restyle(self) -> None:
        self._set_range()
        super().restyle()

    def minimumSizeHint(self) -> QSize:
        return QSize(80, self._pitch + 6)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()
