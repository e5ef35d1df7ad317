"""Headings that are never cut. Where room runs out, the type shrinks and details are left out."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.style import RIGHT, Style

_TITLE_SIZES = 23, 20, 17, 14


def first_fitting(style: Style, room: float, size: float, *wordings: str) -> str:
    """Return the first of these wordings that fits the room, or "" if none does."""
    return next((text for text in wordings if style.width(text, size) <= room), "")


def paint_round_title(
    painter: QPainter, box: QRectF, style: Style, title: str, total: str = ""
) -> float:
    """Paint `Round 3` and then `of 38`. Return where what follows them may begin."""
    gap = style.px(8)
    size, total = next(
        (
            (size, after)
            for after in (total, "")
            for size in _TITLE_SIZES
            if style.width(title, size, 600) + gap + style.width(after, 14) <= box.width()
        ),
        (_TITLE_SIZES[-1], ""),
    )
    x = style.run(painter, box.left(), box, title, size, weight=600) + gap
    line = box.translated(0, style.px((size - 14) / 3))  # onto the title's baseline
    return style.run(painter, x, line, total, 14, style.theme.dim) + style.px(22)


def paint_list_title(
    painter: QPainter, line: QRectF, style: Style, title: str, size: float, *notes: str
) -> None:
    """Paint a list's title, and at the right the first of the notes that has room."""
    x = style.run(painter, line.left(), line, title, size, weight=600)
    note = first_fitting(style, line.right() - x - style.px(8), 12, *notes)
    style.text(painter, line, note, 12, style.theme.dim, RIGHT)
