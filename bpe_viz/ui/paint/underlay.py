"""Token colours under text that Qt has shaped. Colouring the text itself would break clusters."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

import regex
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTextLine

from bpe_viz.controller.try_it import TryItResult
from bpe_viz.core.text.offsets import Span
from bpe_viz.ui.paint.chips import colour_of
from bpe_viz.ui.paint.offsets import Utf16Offsets
from bpe_viz.ui.paint.style import Style, fill, ring

_CLUSTER = regex.compile(r"\X")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")


def _touching(spans: list[Span], start: int, end: int) -> range:
    first = last = bisect_right(spans, start, key=itemgetter(1))
    while last < len(spans) and spans[last][0] < end:
        last += 1
    return range(first, last)


class Underlay:
    def __init__(self, style: Style, result: TryItResult) -> None:
        self._style, self._result = style, result
        self.offsets = Utf16Offsets(result.text)
        self._mixed = not result.text.isascii() and bool(_RIGHT_TO_LEFT.search(result.text))

    def _stretches(self, start: int, end: int) -> Iterator[Span]:
        """The clusters; in plain ASCII, where none can be broken, whole tokens."""
        text, spans = self._result.text, self._result.spans
        if self._result.lost or not text[start:end].isascii():
            return (cluster.span() for cluster in _CLUSTER.finditer(text, start, end))
        inner = (spans[at][1] for at in _touching(spans, start, end))
        return pairwise(sorted({start, end, *(min(stop, end) for stop in inner)}))

    def _clusters(self, line: QTextLine, block: int) -> Iterator[tuple[int, int, float, float]]:
        """Each cluster's span and its two edges. `block` is its paragraph's start, in units."""
        offsets, first = self.offsets, block + line.textStart()
        start, end = offsets.point(first), offsets.point(first + line.textLength())
        right: float = line.cursorToX(line.textStart())[0]  # type: ignore[index]
        for span in self._stretches(start, end):
            a, b = offsets.unit(span[0]) - block, offsets.unit(span[1]) - block
            left, right = right, line.cursorToX(b)[0]  # type: ignore[index]
            if self._mixed and (runs := line.glyphRuns(a, b - a)):
                # Where the direction turns, a cursor position has two places on the line.
                boxes = [run.boundingRect() for run in runs]
                edges = min(box.left() for box in boxes), max(box.right() for box in boxes)
                yield *span, *(edges[::-1] if runs[0].isRightToLeft() else edges)
            else:
                yield *span, left, right

    def paint(
        self, painter: QPainter, line: QTextLine, block: int, origin: QPointF
    ) -> list[tuple[QRectF, int]]:
        """Gives each box with its token's index. Tokens that share a cluster share its width."""
        result, theme = self._result, self._style.theme
        top, height = origin.y() + line.y() + 1, line.height() - 2
        pieces: list[tuple[float, float, int]] = []
        lost = []
        for start, end, near, far in self._clusters(line, block):
            if _touching(result.lost, start, end):
                lost.append(sorted((origin.x() + near, origin.x() + far)))
            indexes = _touching(result.spans, start, end)
            for share, index in enumerate(indexes):
                edges = (near + (far - near) * n / len(indexes) for n in (share, share + 1))
                left, right = sorted(origin.x() + edge for edge in edges)
                if pieces and pieces[-1][2] == index:
                    low, high, _ = pieces[-1]
                    if left <= high + 2 and right >= low - 2:
                        pieces[-1] = min(low, left), max(high, right), index
                        continue
                pieces.append((left, right, index))
        boxes = [(QRectF(a + 0.9, top, max(1, b - a - 1.8), height), at) for a, b, at in pieces]
        for box, index in boxes:
            fill(painter, box, colour_of(theme, result.tokenizer, result.ids[index]), 4)
            if self._style.outlined:
                ring(painter, box, theme.outline, 4, 1, -0.5)
        painter.setPen(QPen(QColor(theme.error), 2.5, Qt.PenStyle.DotLine, Qt.PenCapStyle.FlatCap))
        for left, right in lost:
            painter.drawLine(QPointF(left + 1, top + height), QPointF(right, top + height))
        return boxes
