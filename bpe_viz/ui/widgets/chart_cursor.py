"""A chart's cursor, of plain Qt items: it moves with every step, and pyqtgraph's paint slowly."""

from typing import Any

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsLineItem

from bpe_viz.paint.theme import Theme

_DOT = 11  # pixels across


class ChartCursor:
    def __init__(self, view_box: Any) -> None:
        self._box = view_box
        self._x: float | None = None
        self._y: float | None = None
        self._line = QGraphicsLineItem(view_box)
        self._dot = QGraphicsEllipseItem(-_DOT / 2, -_DOT / 2, _DOT, _DOT, view_box)
        for item in (self._line, self._dot):
            item.setZValue(10)
        view_box.sigTransformChanged.connect(self._place)

    def reset(self, theme: Theme, width: float) -> None:
        """It is hidden until it is moved."""
        self._line.setPen(QPen(QColor(theme.accent), width, c=Qt.PenCapStyle.FlatCap))
        self._dot.setPen(QPen(QColor(theme.card)))
        self._dot.setBrush(QColor(theme.accent))
        self.move_to(None, None)

    def move_to(self, x: float | None, y: float | None) -> None:
        self._x, self._y = x, y
        self._box.updateMatrix()
        self._place()

    def _place(self) -> None:
        self._line.setVisible(self._x is not None)
        self._dot.setVisible(self._y is not None)
        at = self._box.childGroup.transform().map(QPointF(self._x or 0, self._y or 0))
        self._line.setLine(at.x(), 0, at.x(), self._box.height())
        self._dot.setPos(at)
