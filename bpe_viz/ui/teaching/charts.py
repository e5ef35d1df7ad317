"""Painting a lesson's curves and bars."""

from PySide6.QtCore import QPointF, QRectF, Qt

from bpe_viz.paint.style import CENTRE, RIGHT, fill, stroke
from bpe_viz.story.axes import thinned, ticks
from bpe_viz.teaching.lessons.views import (
    ChartView,
    CountsView,
    Plot,
)
from bpe_viz.ui.teaching.canvas import Canvas
from bpe_viz.ui.widgets.chart import DASHES

_LEGEND = 190


def paint_chart(view: ChartView, canvas: Canvas) -> None:
    box = QRectF(canvas.box)
    if view.counts:
        side = box.adjusted(box.width() * 0.67, 0, 0, 0)
        box.setRight(side.left() - canvas.style.px(20))
        _paint_curves(canvas, side, view.counts)
    _paint_curves(canvas, box, view.compression)


def _paint_curves(canvas: Canvas, box: QRectF, shown: Plot) -> None:
    """Draw a plot by hand, since Measure's widgets can only be drawn on the UI thread."""
    title, xs, curves, at = shown.title, shown.xs, shown.curves, shown.at
    painter, style = canvas.painter, canvas.style
    theme, px, has_legend = style.theme, style.px, bool(curves[0][0])
    style.text(painter, QRectF(box.left(), box.top(), box.width(), px(28)), title, 18, weight=600)
    plot = box.adjusted(px(48), px(42), -px(_LEGEND if has_legend else 14), -px(28))
    low, high, top = shown.bounds

    def point(x: float, y: float) -> QPointF:
        left = plot.left() + (x - low) / (high - low) * plot.width()
        return QPointF(left, plot.bottom() - y / top * plot.height())

    for value, text in ticks(0, top, 5, whole=not has_legend):
        y = point(low, value).y()
        fill(painter, QRectF(plot.left(), y, plot.width(), 1), theme.line, 0)
        style.text(painter, QRectF(box.left(), y - 10, px(40), 20), text, 15, theme.dim, RIGHT)
    for value, text in ticks(low, high, 5, whole=True):
        below = QRectF(point(value, 0).x() - px(40), plot.bottom(), px(80), px(28))
        style.text(painter, below, text, 15, theme.dim, CENTRE)
    fill(painter, QRectF(point(xs[at], 0).x(), plot.top(), 1, plot.height()), theme.outline, 0)
    floor, end = plot.top() - px(20), int(xs.argmax())
    for series, (name, ys) in sorted(enumerate(curves), key=lambda each: -each[1][1][end]):
        colour, here = theme.series[series % len(theme.series)], point(xs[at], ys[at])
        stroke(painter, colour, px(3))
        if dashes := DASHES[series % len(DASHES)]:
            pen = painter.pen()
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setDashPattern(dashes)
            painter.setPen(pen)
        painter.drawPolyline([point(xs[index], ys[index]) for index in thinned(len(xs))])
        fill(painter, QRectF(here.x() - px(6), here.y() - px(6), px(12), px(12)), colour, px(6))
        if has_legend:
            y = max(point(high, ys[end]).y() - px(12), floor)
            line = QRectF(plot.right() + px(14), y, px(_LEGEND - 14), px(24))
            style.text(painter, line, name, 16, colour, weight=600)
            now = f"{ys[at]:,.{2 if ys.dtype.kind == 'f' else 0}f} at the dot"
            line.translate(0, px(18))
            style.text(painter, line, now, 14, theme.dim)
            floor = line.bottom()


def paint_counts(view: CountsView, canvas: Canvas) -> None:
    """Draw a bar for the tokens of each text under each tokenizer."""
    painter, style, box = canvas.painter, canvas.style, canvas.box
    theme, px, names, texts = style.theme, style.px, view.names, view.texts
    pitch = min(px(44), box.height() / (len(texts) + 1))
    size, gutter = min(19, 0.68 * pitch / style.zoom), px(160)
    share = (box.width() - gutter) / len(names)
    most = max(1, *(tokens for _, counts in texts for tokens, _ in counts))
    has_unknown = any(unknown for _, counts in texts for _, unknown in counts)
    room = share - px(190 if has_unknown else 80)
    for column, name in enumerate(names):
        cell = QRectF(box.left() + gutter + column * share, box.top(), share - px(12), pitch)
        style.text(painter, cell, name, size, weight=600)
        for text, counts in texts:
            cell.translate(0, pitch)
            if not column:
                style.text(painter, QRectF(box.left(), cell.top(), gutter, pitch), text, size)
            tokens, unknown = counts[column]
            length = max(2, room * tokens / most)
            bar = QRectF(cell.left(), cell.top() + 0.18 * pitch, length, 0.64 * pitch)
            fill(painter, bar, theme.series[column % len(theme.series)], 3)
            x = style.run(painter, bar.right() + px(8), cell, f"{tokens:,}", size)
            if unknown:
                style.run(painter, x + px(8), cell, f"{unknown:,} unknown", size, theme.error)
