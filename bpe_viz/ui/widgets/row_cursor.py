"""The keyboard's place among the rows that a view has just painted."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QKeyEvent, QPainter

from bpe_viz.paint.style import ring
from bpe_viz.ui.widgets.rows import ENTER, UP_DOWN
from bpe_viz.ui.widgets.view import View


class RowCursor:
    def __init__(self) -> None:
        self._at = 0
        self._line: QRectF | None = None

    def paint(self, view: View, painter: QPainter, hits: Sequence[tuple[QRectF, object]]) -> None:
        self._line = hits[self._at % len(hits)][0] if hits else None
        if self._line and view.keyed and view.hasFocus():
            ring(painter, self._line.adjusted(-3, 0, 3, 0), view.paint_style.theme.ink, 5, 1)

    def press(self, view: View, event: QKeyEvent) -> None:
        if event.key() in UP_DOWN:
            if view.keyed:  # the first press only shows where the focus is
                self._at += UP_DOWN[event.key()]
            view.keyed = True
            view.redraw()
        elif event.key() in ENTER and view.keyed:
            view.viewport().repaint()
            if self._line:
                view.click(self._line.center())
        else:
            event.ignore()
