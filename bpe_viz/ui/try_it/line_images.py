"""The colours of each visible line as an image, so that a keystroke draws only what it changed."""

from collections.abc import Hashable
from math import ceil

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QTextLine

from bpe_viz.core.text.offsets import Span
from bpe_viz.paint.style import smooth
from bpe_viz.paint.underlay import Underlay

_Drawn = tuple[QImage, list[tuple[QRectF, int]]]  # tokens are counted from the line's first


class LineImages:
    def __init__(self) -> None:
        self._look: object = None
        self._earlier: dict[Hashable, _Drawn] = {}
        self._current: dict[Hashable, _Drawn] = {}

    def begin_frame(self, look: object) -> None:
        """The last frame's images are of use only while `look` stays the same."""
        self._earlier = self._current if look == self._look else {}
        self._current, self._look = {}, look

    def paint(
        self,
        underlay: Underlay,
        painter: QPainter,
        line: QTextLine,
        block: int,
        origin: QPointF,
        part: Span,
    ) -> list[tuple[QRectF, int]]:
        """As `Underlay.paint`."""
        start, end = underlay.line_span(line, block, part)
        if start >= end:
            return []
        first, content = underlay.content((start, end))
        room, scale = line.rect().translated(origin), painter.deviceTransform().m11()
        edges = (line.cursorToX(underlay.offsets.unit(at) - block) for at in (start, end))
        key = content, room.getRect(), scale, *(edge[0] for edge in edges)  # type: ignore[index]
        top = round(room.top())
        if (drawn := self._earlier.get(key)) is None:
            size = ceil(painter.device().width() * scale), ceil((room.height() + 2) * scale)
            image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(scale)
            image.fill(0)
            with QPainter(image) as inner:
                smooth(inner).translate(0, -top)
                boxes = underlay.paint(inner, line, block, origin, part)
            drawn = image, [(box, index - first) for box, index in boxes]
        self._current[key] = drawn
        painter.drawImage(0, top, drawn[0])
        return [(box, first + index) for box, index in drawn[1]]
