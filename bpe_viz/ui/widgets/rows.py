"""A list of any length that paints only its visible rows."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent

from bpe_viz.controller.workspace import Workspace
from bpe_viz.paint.style import fill
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.view import View

ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter
UP_DOWN: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
PaintRow = Callable[[QPainter, QRectF, int], object]


class RowList(View):
    def __init__(
        self, workspace: Workspace, appearance: Appearance, name: str, pitch: int = 25
    ) -> None:
        super().__init__(workspace, appearance, name)
        self.count = self.current = 0
        self._pitch, self._empty = pitch, ""
        self._paint: PaintRow = lambda *_: None
        self._act: Callable[[int], object] | None = None
        self._hovered: int | None = None
        self.viewport().setMouseTracking(True)

    def show_rows(
        self,
        count: int,
        paint: PaintRow,
        act: Callable[[int], object] | None = None,
        empty: str = "",
    ) -> None:
        self.count, self._paint, self._act, self._empty = count, paint, act, empty
        self.current = min(self.current, max(0, count - 1))
        self._set_range()
        self.redraw()

    @property
    def fitting(self) -> int:
        return max(1, self.viewport().height() // self.paint_style.px(self._pitch))

    def reveal(self, index: int) -> None:
        self.current, bar = min(max(index, 0), max(0, self.count - 1)), self.verticalScrollBar()
        bar.setValue(min(max(bar.value(), self.current - self.fitting + 1), self.current))
        self.redraw()

    def line(self, index: int) -> QRectF:
        pitch = self.paint_style.px(self._pitch)
        top = (index - self.verticalScrollBar().value()) * pitch
        return QRectF(4, top, self.box.width() - 8, pitch)

    def _index_at(self, point: QPointF) -> int | None:
        offset = int(point.y() // self.paint_style.px(self._pitch))
        index = self.verticalScrollBar().value() + offset
        return index if 0 <= offset < self.fitting and index < self.count else None

    def _set_range(self) -> None:
        self.verticalScrollBar().setRange(0, max(0, self.count - self.fitting))
        self.verticalScrollBar().setPageStep(self.fitting)

    def draw(self, painter: QPainter) -> None:
        if not self.count:
            self.say_empty(painter, self._empty)
        first = self.verticalScrollBar().value()
        marked = self.current if self.shows_focus and self.hasFocus() else None
        for index in range(first, min(self.count, first + self.fitting)):
            if self._act and (index == marked or (index == self._hovered and self.underMouse())):
                fill(
                    painter, self.line(index).adjusted(-4, 0, 4, 0), self.paint_style.theme.wash, 5
                )
            self._paint(painter, self.line(index), index)

    def click(self, point: QPointF) -> None:
        if self._act is None:
            super().click(point)
        elif (index := self._index_at(point)) is not None:
            self.current = index
            self._act(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = self._index_at(event.position())
        self.redraw()

    def leaveEvent(self, event: object) -> None:
        self.redraw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._act and event.key() in UP_DOWN:
            self.shows_focus = True
            self.reveal(self.current + UP_DOWN[event.key()])
        elif self._act and event.key() in ENTER and self.count:
            self._act(self.current)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        bar = self.verticalScrollBar()
        at_end = 0 < bar.value() == bar.maximum()
        self._set_range()
        if at_end:
            bar.setValue(bar.maximum())

    def restyle(self) -> None:
        self._set_range()
        super().restyle()
