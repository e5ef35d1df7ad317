"""The plain code with its lit line, and its variables as chips."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from bpe_viz.core.text.spelling import Spelling
from bpe_viz.paint.chips import Chips, spelled
from bpe_viz.paint.stamps import scale_of, stamp
from bpe_viz.paint.style import (
    LEFT,
    ONE_LINE,
    WRAPPED,
    Style,
    advance,
    blend,
    fill,
    font_of,
    pen_of,
    stroke,
)
from bpe_viz.paint.theme import Theme
from bpe_viz.story.code.listing import COLUMNS, Function, Line
from bpe_viz.story.code.state import CodeState, Entry, Variable

CODE_SHARE = 0.38  # of the width of a screen or a slide
CHIP_SIZE, LONGEST_LABEL = 12.5, 16
VARIABLE_HEIGHT = 26
_GUTTER = 22
_NAMES = 82  # the width of the variables' names
_NOTE_SIZE = 12
_COMMA, _ELLIPSIS = 11, 16  # their widths


class Row(NamedTuple):
    function: Function
    line: Line
    top: int
    is_open: bool | None = None  # None unless this is a helper's `def`, which opens and closes it


def _text(
    painter: QPainter, _: float, height: float, line: Line, pixels: int, theme: Theme, is_dim: bool
) -> None:
    colours = {"plain": theme.ink, "keyword": theme.accent, "literal": theme.series[2]}
    painter.setFont(font_of(pixels, mono=True))
    x = 0.0
    for text, role in line.spans:
        width = advance(text, pixels, 400, True)
        painter.setPen(pen_of(theme.dim if is_dim else colours.get(role, theme.dim)))
        painter.drawText(QRectF(x, 0, width, height), LEFT | ONE_LINE, text)
        x += width


@lru_cache(maxsize=64)
def _pixels(style: Style, width: float) -> int:
    """Find the largest font in which the longest line that any function may have fits."""
    room, sizes = width - style.px(_GUTTER), range(style.px(14), 9, -1)
    return next((size for size in sizes if COLUMNS * advance("0", size, 400, True) <= room), 9)


class Listing:
    """Functions laid out in a column. The first is always open."""

    def __init__(
        self, style: Style, width: float, functions: Sequence[Function], opened: Collection[str]
    ) -> None:
        self.style, self.width, self._pixels = style, width, _pixels(style, width)
        self.pitch = round(self._pixels * 1.62)
        self.rows: list[Row] = []
        top = 0
        for at, function in enumerate(functions):
            is_open = not at or function.name in opened
            for line in function.lines if is_open else function.lines[:1]:
                is_switch = at > 0 and line is function.lines[0]
                self.rows.append(Row(function, line, top, is_open if is_switch else None))
                top += self.pitch
            top += self.pitch // 2 if is_open and function is not functions[-1] else 0
        self.height = top

    def box_of(self, row: Row) -> QRectF:
        return QRectF(0, row.top, self.width, self.pitch)

    def row_at(self, y: float) -> Row | None:
        return next((row for row in self.rows if row.top <= y < row.top + self.pitch), None)

    def lit(self, lines: Sequence[int]) -> list[Row]:
        """Find the rows of these lines that are on show, in the same order."""
        return [row for number in lines for row in self.rows if row.line.number == number]

    def paint(
        self, painter: QPainter, area: QRectF, lines: Sequence[int], at_work: Collection[str] = ()
    ) -> None:
        """Paint the rows in an area. The last lit line is amber, and its callers are grey."""
        style, theme, lit = self.style, self.style.theme, self.lit(lines)
        for row in lit:
            box, is_last = QRectF(0, row.top, area.width(), self.pitch), row is lit[-1]
            fill(painter, box, blend(theme.card, theme.winner, 0.2) if is_last else theme.base, 0)
            box.setWidth(style.px(3))
            fill(painter, box, theme.winner if is_last else theme.bar, 0)
        scale, left = scale_of(painter, style.vector), style.px(_GUTTER)
        for row in self.rows:
            if not area.top() - self.pitch < row.top < area.bottom():
                continue
            is_working = row.function.name in at_work
            details = row.line, self._pixels, theme, row.is_open is False and not is_working
            width = advance("0", self._pixels, 400, True) * len(row.line.text) + 2
            stamp(painter, scale, left, row.top, (_text, width, self.pitch, details))
            if row.is_open is not None:
                self._paint_arrow(painter, row, is_working)

    def _paint_arrow(self, painter: QPainter, row: Row, is_working: bool) -> None:
        style, size = self.style, self._pixels / 4
        x, y = style.px(_GUTTER * 0.55), row.top + self.pitch / 2
        tips = (-1, -0.5), (0, 0.5), (1, -0.5)
        colour = style.theme.accent if is_working else style.theme.dim
        stroke(painter, colour, style.zoom * (2.2 if is_working else 1.3))
        turned = tips if row.is_open else [(down, across) for across, down in tips]
        painter.drawPolyline([QPointF(x + size * a, y + size * b) for a, b in turned])


def _text_chip_label(token: bytes) -> str:
    return spelled(token, -1, Spelling.TEXT)


def _width(chips: Chips, entry: Entry) -> float:
    style = chips.style
    widths = (
        chips[token].width
        if isinstance(token, int)
        else chips.plain(_text_chip_label(token), "", "")[1]
        for token in entry.tokens
    )
    width = sum(width + chips.gap for width in widths)
    return width + (style.width(entry.figure, 13) + style.px(3) if entry.figure else -chips.gap)


def _paint_entry(
    painter: QPainter, x: float, line: QRectF, chips: Chips, entry: Entry, is_winner: bool
) -> float:
    style, theme = chips.style, chips.style.theme
    ids = [token for token in entry.tokens if isinstance(token, int)]
    room = line.adjusted(0, 0, -style.width(entry.figure, 13) - style.px(_ELLIPSIS), 0)
    if len(ids) < len(entry.tokens):
        y = round(line.center().y() - chips.height / 2)
        for token in entry.tokens:
            if x >= room.right():
                break
            if isinstance(token, int):
                x = chips.draw(painter, x, y, token, is_winner) + chips.gap
            else:
                outlined = chips.plain(_text_chip_label(token), theme.card, theme.ink, theme.bar)
                chips.put(painter, x, y, outlined)
                x += outlined[1] + chips.gap
    elif ids:
        x = min(chips.row(painter, x, room, ids, is_winner), room.right())
        x += style.px(_ELLIPSIS) if x == room.right() else 0
    if entry.figure:
        x = style.run(painter, x + (style.px(5) if entry.tokens else 0), line, entry.figure)
    return x


def paint_variable(painter: QPainter, line: QRectF, chips: Chips, variable: Variable) -> None:
    """Paint a name and as much of its value as fits: the latest of a list that grows."""
    style, dim, px = chips.style, chips.style.theme.dim, chips.style.px
    style.text(painter, line, variable.name, 12, dim, mono=True)
    x, keeps_end = line.left() + px(_NAMES), variable.name == "merges" or variable.cut == "start"
    if not variable.entries:
        style.run(painter, x, line, "empty", 13, dim)
        return
    room, shown = line.right() - x - px(_ELLIPSIS), list[Entry]()
    for entry in reversed(variable.entries) if keeps_end else variable.entries:
        room -= _width(chips, entry) + px(_COMMA)
        if room < 0 and shown:
            break
        shown.append(entry)
    is_cut = bool(variable.cut) or len(shown) < len(variable.entries)
    if keeps_end:
        shown.reverse()
    if is_cut and keeps_end:
        style.run(painter, x, line, "…", 13, dim)
        x += px(_ELLIPSIS)
    for at, entry in enumerate(shown):
        if at:
            style.run(painter, x + 1, line, ",", 13, dim)
            x += px(_COMMA)
        x = _paint_entry(painter, x, line, chips, entry, variable.is_winner)
    if is_cut and not keeps_end and x + px(_ELLIPSIS) <= line.right():
        style.run(painter, x + px(3), line, "…", 13, dim)


def variable_line(box: QRectF, style: Style, at: int) -> QRectF:
    """Return the line of the variable at this place. The title has the place -1."""
    height, left = style.px(VARIABLE_HEIGHT), style.px(_GUTTER * 0.6)
    return QRectF(box.left() + left, box.top() + (at + 1) * height, box.width() - left - 6, height)


def paint_title(painter: QPainter, box: QRectF, style: Style) -> None:
    style.text(painter, variable_line(box, style, -1), "Right now", weight=600)


@lru_cache(maxsize=16)
def notes_height(style: Style, width: float, notes: tuple[str, ...]) -> int:
    if not notes:
        return 0
    room = variable_line(QRectF(0, 0, width, 0), style, 0)
    metrics = QFontMetricsF(font_of(style.px(_NOTE_SIZE)))
    return round(metrics.boundingRect(room, WRAPPED, " ".join(notes)).height()) + style.px(8)


def paint_notes(painter: QPainter, box: QRectF, style: Style, notes: tuple[str, ...]) -> None:
    """Paint the notes at the foot of a box."""
    room, height = variable_line(box, style, 0), notes_height(style, box.width(), notes)
    room.setRect(room.left(), box.bottom() - height + style.px(4), room.width(), height)
    style.text(painter, room, " ".join(notes), _NOTE_SIZE, style.theme.dim, WRAPPED)


def paint_code(
    painter: QPainter, box: QRectF, style: Style, state: CodeState, opened: Collection[str]
) -> Chips:
    """Paint the whole view for a slide. What does not fit above the variables is left out."""
    variables = state.variables(opened)
    below = (len(variables) + 1) * style.px(VARIABLE_HEIGHT) + style.px(6)
    below += notes_height(style, box.width(), state.notes)
    functions = [f for at, f in enumerate(state.functions) if not at or f.name in opened]
    listing = Listing(style, box.width(), functions, opened)
    height = min(listing.height, int((box.height() - below) // listing.pitch) * listing.pitch)
    lowest = max((row.top for row in listing.lit(state.lines)), default=0) + 2 * listing.pitch
    area = QRectF(0, max(0, min(lowest, listing.height) - height), box.width(), height)
    painter.save()
    painter.translate(box.left(), box.top() - area.top())
    painter.setClipRect(area)
    listing.paint(painter, area, state.lines)
    painter.restore()
    box = box.adjusted(0, height + style.px(6), 0, 0)
    chips = Chips(style, state.snapshot, CHIP_SIZE, longest=LONGEST_LABEL)
    paint_title(painter, box, style)
    for at, variable in enumerate(variables):
        paint_variable(painter, variable_line(box, style, at), chips, variable)
    paint_notes(painter, box, style, state.notes)
    return chips
