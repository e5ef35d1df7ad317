"""The painter of a worked example: lines of tokens over a table, as large as they fit."""

from collections.abc import Callable, Sequence
from itertools import accumulate

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import CENTRE, fill
from bpe_viz.teaching.lessons.worked import Item, Look, WorkedView

_SIZES = 46, 42, 38, 35, 32, 30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10
_LARGEST_WRAPPED = 30  # a line of tokens wraps rather than shrink below this size


class _Layout:
    """A worked example at one font size, in a given width."""

    def __init__(self, view: WorkedView, chips: Chips, room: float) -> None:
        self.view, self.chips, self.style = view, chips, chips.style
        px, size = self.style.px, chips.size
        self._small = min(size, max(13, size * 0.62))
        self._title_size = min(size, 18)
        self._title = px(self._title_size * 1.7)
        self._gap, self._gutter = px(size * 0.22), px(size * 0.9)
        self._lines = [self._wrapped(strip.items, room) for strip in view.strips]
        self._columns = [
            max(
                self.style.width(title, self._title_size),
                *(self._width(row[at].items) for row in view.rows),
            )
            for at, title in enumerate(view.titles)
        ]
        self._heights = [self._pitch([i for cell in row for i in cell.items]) for row in view.rows]
        lines = [line for strip in self._lines for line in strip]
        self.wraps = len(lines) > len(view.strips)
        self._table_width = sum(self._columns) + self._gutter * (len(self._columns) - 1)
        self.width = max([self._table_width, *map(self._width, lines)])
        blocks = len(view.strips) + bool(view.rows)
        self.height = sum(map(self._pitch, lines)) + sum(self._heights) + blocks * self._title
        self.height += (blocks - 1) * 2 * self._gap + view.has_total * self._gap

    def _font(self, item: Item) -> tuple[float, int, bool]:
        """Return the size and the weight of an item's text, and whether it has a fixed pitch."""
        size = self.chips.size * (0.75 if item.look is Look.DIM else 1)
        return size, 600 if item.look is Look.RESULT else 400, item.look in (Look.WORD, Look.MISS)

    def _own_width(self, item: Item) -> float:
        if item.id is not None:
            return self.chips[item.id].width
        padding = 0 if item.look in (Look.PLAIN, Look.DIM) else 2 * self.chips.padding
        return self.style.width(item.text, *self._font(item)) + padding

    def _slot(self, item: Item) -> float:
        return (
            max(self._own_width(item), self.style.width(f" {item.under}", self._small)) + self._gap
        )

    def _width(self, items: Sequence[Item]) -> float:
        return sum(map(self._slot, items))

    def _pitch(self, items: Sequence[Item]) -> float:
        under = self.style.px(self._small * 1.35) if any(item.under for item in items) else 0
        return self.chips.height + under + self._gap

    def _wrapped(self, items: Sequence[Item], room: float) -> list[list[Item]]:
        lines: list[list[Item]] = [[]]
        for item in items:
            if lines[-1] and self._width([*lines[-1], item]) > room:
                lines.append([])
            lines[-1].append(item)
        return lines

    def paint(self, painter: QPainter, left: float, top: float, answered: bool) -> None:
        view, theme = self.view, self.style.theme
        for strip, lines in zip(view.strips, self._lines, strict=True):
            self._heading(painter, left, top, strip.title)
            top += self._title
            for line in lines:
                self._items(painter, left, top, line)
                top += self._pitch(line)
            top += 2 * self._gap
        lefts = list(accumulate((each + self._gutter for each in self._columns), initial=left))
        for at, title in enumerate(view.titles):
            if any(row[at].items and view.shows(row[at], answered) for row in view.rows):
                self._heading(painter, lefts[at], top, title)
        top += self._title
        for row, height in zip(view.rows, self._heights, strict=True):
            shown = [(x, c) for x, c in zip(lefts, row, strict=False) if view.shows(c, answered)]
            if view.has_total and row is view.rows[-1]:
                if any(cell.items for _, cell in shown):
                    fill(painter, QRectF(left, top, self._table_width, 1), theme.outline, 0)
                top += self._gap
            for x, cell in shown:
                self._items(painter, x, top, cell.items)
            top += height

    def _heading(self, painter: QPainter, left: float, top: float, text: str) -> None:
        box = QRectF(left, top, self.style.width(text, self._title_size) + 2, self._title)
        self.style.text(painter, box, text, self._title_size, self.style.theme.dim)

    def _items(self, painter: QPainter, x: float, top: float, items: Sequence[Item]) -> None:
        chips, style, theme = self.chips, self.style, self.style.theme
        for item in items:
            slot, width = self._slot(item) - self._gap, self._own_width(item)
            box = QRectF(round(x + (slot - width) / 2), round(top), width, chips.height)
            if item.id is not None:
                chips.draw(painter, box.left(), box.top(), item.id)
            else:
                self._text(painter, box, item)
            if item.under:
                below = QRectF(x - 1, box.bottom(), slot + 2, style.px(self._small * 1.35))
                style.text(painter, below, item.under, self._small, theme.dim, CENTRE)
            x += slot + self._gap

    def _text(self, painter: QPainter, box: QRectF, item: Item) -> None:
        chips, theme = self.chips, self.style.theme
        size, weight, mono = self._font(item)
        colour = theme.dim if item.look in (Look.DIM, Look.MISS) else theme.ink
        if item.look is Look.RESULT:
            fill(painter, box, theme.winner, chips.radius)
            colour = theme.on_winner
        self.style.text(painter, box, item.text, size, colour, CENTRE, weight, mono)
        if item.look is Look.MISS:
            line = box.adjusted(chips.padding / 2, box.height() * 0.55, -chips.padding / 2, 0)
            line.setHeight(max(1, chips.pixels / 18))
            fill(painter, line, theme.error, 0)


def paint_worked(
    painter: QPainter,
    box: QRectF,
    view: WorkedView,
    chips_at: Callable[[float], Chips],
    answered: bool,
) -> None:
    """Room is kept for the steps that are still covered, so that nothing moves between pages."""
    for size in _SIZES:
        layout = _Layout(view, chips_at(size), box.width())
        fits = layout.width <= box.width() and layout.height <= box.height()
        if fits and not (layout.wraps and size > _LARGEST_WRAPPED):
            break
    left = box.left() + max(0, box.width() - layout.width) / 2
    layout.paint(painter, left, box.top() + max(0, box.height() - layout.height) / 2, answered)
