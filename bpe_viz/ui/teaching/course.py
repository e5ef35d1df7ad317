"""Painting the list of all lessons, with those that are done."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from bpe_viz.paint.style import CENTRE, fill
from bpe_viz.ui.teaching.canvas import Canvas

_LIST_PITCH, _LIST_WIDTH = 40, 400


def paint_course(lessons: Sequence[tuple[str, str, bool]], following: int, canvas: Canvas) -> None:
    """List the lessons, each given as (name, title, done), and highlight that at `following`."""
    painter, style, box = canvas.painter, canvas.style, canvas.box
    theme, px = style.theme, style.px
    columns = -(-len(lessons) // max(1, int(box.height() // px(_LIST_PITCH))))
    rows, width = -(-len(lessons) // columns), min(px(_LIST_WIDTH), box.width() / columns)
    left = box.center().x() - columns * width / 2
    top = box.center().y() - rows * px(_LIST_PITCH) / 2
    for at, (name, title, done) in enumerate(lessons):
        x, y = left + at // rows * width, top + at % rows * px(_LIST_PITCH)
        line = canvas.links[name] = QRectF(x, y, width - px(12), px(_LIST_PITCH))
        if at == following:
            fill(painter, line, theme.wash, 8)
        mark = QRectF(x + px(8), line.center().y() - px(13), px(26), px(26))
        fill(painter, mark, theme.accent if done else theme.base, px(13))
        ink = theme.on_accent if done else theme.dim
        style.text(painter, mark, "✓" if done else str(at + 1), 13, ink, CENTRE, 600)
        weight = 600 if at == following else 400
        style.run(painter, mark.right() + px(12), line, title, 18, weight=weight)
