"""Token colours under text that Qt has shaped. Colouring the text itself would break clusters."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter

import numpy as np
import regex
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTextLine

from bpe_viz.core.text.offsets import Span
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.paint.chips import colour_of
from bpe_viz.paint.stamps import scale_of, stamp
from bpe_viz.paint.style import Style, blend, fill
from bpe_viz.paint.theme import Theme
from bpe_viz.story.typed_text import TryItResult


class Utf16Offsets:
    def __init__(self, text: str) -> None:
        self._points: list[int] = []
        self._units: list[int] = []
        if not text.isascii():
            codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
            astral = np.flatnonzero(codes > 0xFFFF)
            self._points, self._units = astral.tolist(), (astral + np.arange(len(astral))).tolist()

    def unit(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def point(self, unit: int) -> int:
        return unit - bisect_left(self._units, unit)


_CLUSTER = regex.compile(r"\X")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")
_ONE_WAY = regex.compile(  # a cluster with right-to-left letters on both sides
    r"(?<=[\p{bc=R}\p{bc=AL}]\p{M}* ?)[\p{bc=R}\p{bc=AL} ]\p{M}* ?[\p{bc=R}\p{bc=AL}]"
)
_GAP = 1  # between two tints, in pixels


def _touching(spans: Sequence[Span], start: int, end: int) -> range:
    first = bisect_right(spans, start, key=itemgetter(1))
    return range(first, bisect_left(spans, end, first, key=itemgetter(0)))


def tint_of(theme: Theme, tokenizer: BaseTokenizer, id: int) -> str:
    """Return a token's colour. The palest are deepened, since only a gap divides two tints."""
    colour = colour_of(theme, tokenizer, id)
    if colour == theme.wash:
        return blend(theme.card, theme.accent, 0.35)
    return theme.line if colour == theme.base else colour


def _tint(painter: QPainter, width: float, height: float, colour: str) -> None:
    fill(painter, QRectF(0, 0, width, height), colour, min(4, width / 3))


class Underlay:
    def __init__(self, style: Style, result: TryItResult) -> None:
        self._style, self._result = style, result
        self.offsets = Utf16Offsets(result.text)
        self._colours: dict[int, str] = {}

    def _stretches(self, start: int, end: int) -> Iterator[Span]:
        """Yield the clusters that are drawn as one sign; in ASCII, whole tokens will do."""
        text, spans = self._result.text, self._result.spans
        if self._result.lost or not text[start:end].isascii():
            return (cluster.span() for cluster in _CLUSTER.finditer(text, start, end))
        inner = (spans[at][1] for at in _touching(spans, start, end))
        return pairwise(sorted({start, end, *(min(stop, end) for stop in inner)}))

    def line_span(self, line: QTextLine, block: int, part: Span) -> Span:
        """Return the span that a line shows of this part of the text."""
        first, point = block + line.textStart(), self.offsets.point
        return max(part[0], point(first)), min(part[1], point(first + line.textLength()))

    def content(self, span: Span) -> tuple[int, Hashable]:
        """Return the index of a span's first token, and a key to all that decides its look."""
        result, (start, end) = self._result, span
        indexes = _touching(result.spans, start, end)
        ids = tuple(result.ids[indexes.start : indexes.stop])
        begun = start - result.spans[indexes.start][0] if indexes else 0
        lost = tuple(result.lost[at] for at in _touching(result.lost, start, end))
        return indexes.start, (result.text[start:end], ids, begun, lost)

    def _clusters(
        self, line: QTextLine, block: int, shown: Span
    ) -> Iterator[tuple[int, int, float, float]]:
        """Yield each cluster's span and its two edges, in reading order."""
        offsets, text = self.offsets, self._result.text
        start, end = shown
        if start >= end:
            return
        # A line of neutral signs takes its direction from the paragraph.
        mixed = _RIGHT_TO_LEFT.search(text, start, end) or any(
            run.isRightToLeft() for run in line.glyphRuns()
        )
        b = offsets.unit(start) - block
        right: float = line.cursorToX(b)[0]  # type: ignore[index]
        for span in self._stretches(start, end):
            a, b = b, offsets.unit(span[1]) - block
            left, right = right, line.cursorToX(b)[0]  # type: ignore[index]
            # Where the direction turns, a cursor position has two places on the line.
            may_turn = mixed and not (
                start < span[0] and span[1] < end and _ONE_WAY.match(text, span[0])
            )
            if may_turn and (runs := line.glyphRuns(a, b - a)):
                boxes = [run.boundingRect() for run in runs]
                edges = min(box.left() for box in boxes), max(box.right() for box in boxes)
                yield *span, *(edges[::-1] if runs[0].isRightToLeft() else edges)
            else:
                yield *span, left, right

    def paint(
        self,
        painter: QPainter,
        line: QTextLine,
        block: int,
        origin: QPointF,
        part: Span | None = None,
    ) -> list[tuple[QRectF, int]]:
        """Paint a line's token boxes, and return each with its token's index.

        Tokens that share a cluster share its width. `block` is the start of the line's paragraph in
        UTF-16 units. Only `part` of the text is painted.
        """
        result, x = self._result, origin.x()
        top, height = round(origin.y() + line.y()) + 1, round(line.height()) - 2
        pieces: list[tuple[float, float, int]] = []
        lost = []
        shown = self.line_span(line, block, part or (0, len(result.text)))
        # Searching this short list for each cluster is far quicker than searching all the spans.
        tokens = _touching(result.spans, *shown)
        spans = result.spans[tokens.start : tokens.stop]
        for start, end, near, far in self._clusters(line, block, shown):
            if result.lost and _touching(result.lost, start, end):
                lost.append(sorted((x + near, x + far)))
            indexes = _touching(spans, start, end)
            edge, share = x + near, (far - near) / (len(indexes) or 1)
            for index in tokens[indexes.start : indexes.stop]:
                left, right = (edge, edge + share) if share > 0 else (edge + share, edge)
                edge += share
                if pieces and pieces[-1][2] == index:
                    low, high, _ = pieces[-1]
                    if left <= high + 2 and right >= low - 2:
                        pieces[-1] = min(low, left), max(high, right), index
                        continue
                pieces.append((left, right, index))
        boxes = self._paint_boxes(painter, pieces, top, height)
        dotted = Qt.PenStyle.DotLine, Qt.PenCapStyle.FlatCap
        painter.setPen(QPen(QColor(self._style.theme.error), 2.5, *dotted))
        for left, right in lost:
            painter.drawLine(QPointF(left + 1, top + height), QPointF(right, top + height))
        return boxes

    def _paint_boxes(
        self, painter: QPainter, pieces: list[tuple[float, float, int]], top: int, height: int
    ) -> list[tuple[QRectF, int]]:
        """Paint the boxes on whole pixels, or the gaps between them would blur away."""
        result, theme, colours = self._result, self._style.theme, self._colours
        scale, boxes = scale_of(painter, self._style.vector), []
        for left, right, index in pieces:
            if (id := result.ids[index]) not in colours:
                colours[id] = tint_of(theme, result.tokenizer, id)
            x = round(left)
            width = max(1, round(right) - x - _GAP)
            stamp(painter, scale, x, top, (_tint, width, height, (colours[id],)))
            boxes.append((QRectF(x, top, width, height), index))
        return boxes
