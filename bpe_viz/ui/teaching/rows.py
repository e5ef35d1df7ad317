"""Painting a lesson's rows of tokens, as large as the page allows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF

from bpe_viz.core.support.wording import plural
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import CENTRE, Style
from bpe_viz.story.scripts import Direction, direction_of
from bpe_viz.teaching.lessons.views import (
    RowsView,
    TokenRow,
)
from bpe_viz.ui.teaching.canvas import Canvas, over_note

_CHIP_SIZES = 54, 46, 40, 34, 30, 26, 23, 20, 18, 16, 14, 12
_COLUMN_TITLE = 34


class _Block:
    """A row of tokens laid out at one font size, and wrapped to the room that it has."""

    def __init__(self, style: Style, row: TokenRow, size: float, room: float) -> None:
        self.row, self.size = row, size
        self.id_size = max(min(13, size), size * 0.42)
        self.label_size = max(13, size * 0.78) if row.is_text else min(20, max(13, size * 0.7))
        chips = Chips(style, row.tokenizer, size)
        self._label_height = style.px(self.label_size * 1.6)
        self._pitch = chips.height + style.px(self.id_size * 1.7)
        self._cells: list[tuple[QRectF, int]] = []
        x, y, self.width = 0.0, self._label_height, 0.0
        for id in row.ids:
            width = max(chips[id].width, style.width(str(id), self.id_size, mono=True) + 4)
            if x and x + width > room:
                x, y = 0, y + self._pitch
            self._cells.append((QRectF(x, y, width, chips.height), id))
            self.width = max(self.width, x + width)
            x += width + chips.gap + 1
        self.height, self.wraps = y + self._pitch, y > self._label_height
        self._count = plural(len(row.ids), "token")
        self._count_size = min(max(13, self.id_size), self.label_size, 18)
        self._count_width = style.width(self._count, self._count_size) + style.px(16)
        self._label_width = min(
            style.width(row.label, self.label_size, 400, row.is_text), room - self._count_width
        )
        self._chips_width = self.width
        self.width = max(self.width, self._label_width + self._count_width)

    def paint(self, canvas: Canvas, left: float, top: float) -> None:
        painter, style, row = canvas.painter, canvas.style, self.row
        dim, chips = style.theme.dim, canvas.chips(row.tokenizer, self.size)
        line = QRectF(left, top, self._label_width + 2, self._label_height)
        colour = dim if row.is_text else None
        style.text(painter, line, row.label, self.label_size, colour, mono=row.is_text)
        if row.withheld and not canvas.answered:
            asking = chips.plain(" ? ", style.theme.card, dim, style.theme.outline)
            chips.put(painter, round(left), round(line.bottom()), asking)
            return
        line = QRectF(line.right() + style.px(14), top, self._count_width, self._label_height)
        style.text(painter, line, self._count, self._count_size, dim)
        backwards = row.is_text and direction_of(row.label) is Direction.RIGHT_TO_LEFT
        for cell, id in self._cells:
            x = self._chips_width - cell.right() if backwards else cell.left()
            box = QRectF(left + x, top + cell.top(), cell.width(), cell.height())
            if box.bottom() > canvas.box.bottom():
                break
            x = round(box.center().x() - chips[id].width / 2)
            chips.draw(painter, x, round(box.top()), id, 0, backwards)
            below = QRectF(box.left(), box.bottom(), box.width(), self._pitch - box.height())
            style.text(painter, below, str(id), self.id_size, dim, CENTRE, mono=True)


def paint_rows(view: RowsView, canvas: Canvas) -> None:
    """Paint the columns side by side, with their titles if there are several."""
    if view.note:
        over_note(partial(paint_rows, replace(view, note="")), view.note, canvas)
        return
    style, box, columns = canvas.style, canvas.box, view.columns
    title = style.px(_COLUMN_TITLE) if len(columns) > 1 else 0
    share = box.width() / len(columns)
    room = share - (style.px(30) if title else 0)
    for size in _CHIP_SIZES:
        blocks = [[_Block(style, row, size, room) for row in rows] for _, rows in columns]
        gap = style.px(size * 0.45)
        heights = [max(each.height for each in line) + gap for line in zip(*blocks, strict=True)]
        wraps = any(each.wraps for column in blocks for each in column)
        if title + sum(heights) - gap <= box.height() and not (wraps and size > 26):
            break
    for at, ((name, _), column) in enumerate(zip(columns, blocks, strict=True)):
        width = max(style.width(name, 18, 600) if title else 0, *(each.width for each in column))
        left = box.left() + at * share + max(0, share - width) / 2
        top = box.top() + max(0, box.height() - title - sum(heights) + gap) / 2
        if title:
            style.text(canvas.painter, QRectF(left, top, room, title), name, 18, weight=600)
        top += title
        for block, height in zip(column, heights, strict=True):
            if top < box.bottom():
                block.paint(canvas, left, top)
            top += height
