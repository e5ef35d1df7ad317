"""The transport's icons, drawn in whatever colour the theme asks for."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from bpe_viz.paint.style import smooth, stroke

_BAR = [(12, 3), (13, 3), (13, 13), (12, 13)]
_SHAPES: dict[str, list[Sequence[tuple[float, float]]]] = {
    "play": [[(4.5, 3), (13, 8), (4.5, 13)]],
    "pause": [[(x, 3), (x + 2, 3), (x + 2, 13), (x, 13)] for x in (4, 10)],
    "end": [[(3, 3.5), (10, 8), (3, 12.5)], _BAR],
    "next": [[(6, 3.5), (10.5, 8), (6, 12.5), (10.5, 8)]],
}
_MIRRORED = {"start": "end", "previous": "next"}


def icon(name: str, colour: str) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        smooth(painter).scale(4, 4)
        stroke(painter, colour, 2 if name in ("next", "previous") else 1)
        pen = painter.pen()
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.setBrush(QColor(colour))
        for shape in _SHAPES[_MIRRORED.get(name, name)]:
            painter.drawPolygon([QPointF(16 - x if name in _MIRRORED else x, y) for x, y in shape])
    return QIcon(pixmap)
