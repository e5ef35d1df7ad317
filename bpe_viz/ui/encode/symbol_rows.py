"""Rows of symbols that wrap, run the way their word is read, and have characters over bytes."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.meanings import stands_for
from bpe_viz.core.text.spelling import is_partial
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.overline import overline_height, overline_of, paint_overline
from bpe_viz.paint.symbols import paint_symbol, symbol_width
from bpe_viz.story.encoding.columns import Symbol
from bpe_viz.story.scripts import reads_right_to_left, split_characters

FIGURE_SIZE = 10.5  # of an id or a score under its token


class Placed(NamedTuple):
    symbol: Symbol
    box: QRectF
    lit: float = 0
    figure: str = ""


class Wrapper:
    """Hands out places from the top of a box, and starts a new line when one is full."""

    def __init__(self, box: QRectF, pitch: float, right_to_left: bool = False) -> None:
        self._box, self._pitch, self._right_to_left = box, pitch, right_to_left
        self._x, self.lines, self.widest = 0.0, 1, 0.0

    def place(self, width: float, height: float, advance: float) -> QRectF:
        if self._x and self._x + width > self._box.width() + 1:
            self._x, self.lines = 0, self.lines + 1
        box, x = self._box, self._x
        self._x, self.widest = x + advance, max(self.widest, x + advance)
        left = box.right() - x - width if self._right_to_left else box.left() + x
        return QRectF(round(left), round(box.top() + (self.lines - 1) * self._pitch), width, height)


def line_starts(widths: Iterable[float], room: float) -> list[int]:
    """Return the index of the first item of each line, and then the number of items."""
    starts, taken, count = [0], 0.0, 0
    for count, width in enumerate(widths, 1):
        if taken and taken + width > room:
            starts.append(count - 1)
            taken = 0
        taken += width
    return [*starts, count]


def _meaning(chips: Chips, symbol: Symbol) -> bytes:
    return symbol.text if symbol.id < 0 else stands_for(chips.tokenizer, symbol.id)[:4096]


def runs_right_to_left(chips: Chips, symbols: Sequence[Symbol]) -> bool:
    return reads_right_to_left(b"".join(_meaning(chips, symbol) for symbol in symbols))


def has_fragments(chips: Chips, symbols: Sequence[Symbol]) -> bool:
    return any(is_partial(_meaning(chips, symbol)) for symbol in set(symbols))


def headroom(chips: Chips) -> int:
    """Return the room that characters need over their bytes."""
    return overline_height(chips) + 2


def figure_height(chips: Chips) -> int:
    return chips.style.px(FIGURE_SIZE + 5)


def slot_width(chips: Chips, symbol: Symbol, figure: str = "") -> float:
    """Return the room for a symbol over its figure, with the gap after them."""
    under = chips.style.width(f"{figure} ", FIGURE_SIZE, mono=True) if figure else 0
    return round(max(symbol_width(chips, symbol), under)) + chips.gap


def place_symbols(
    chips: Chips, wrapper: Wrapper, symbols: Sequence[Symbol], figures: Sequence[str] = ()
) -> list[Placed]:
    placed = []
    for symbol, figure in zip(symbols, figures or [""] * len(symbols), strict=True):
        slot = slot_width(chips, symbol, figure)
        box = wrapper.place(slot - chips.gap, chips.height, slot)
        placed.append(Placed(symbol, box, figure=figure))
    return placed


def paint_placed(
    painter: QPainter,
    chips: Chips,
    placed: Sequence[Placed],
    within: QRectF,
    right_to_left: bool = False,
    overlines: bool = False,
) -> None:
    """Paint the symbols that lie `within`, since a word can be very long."""
    style, margin = chips.style, 2 * chips.height
    seen = within.adjusted(0, -margin, 0, margin)
    shown = [at for at, each in enumerate(placed) if seen.intersects(each.box)]
    for at in shown:
        symbol, box, lit, figure = placed[at]
        paint_symbol(painter, chips, box.left(), box.top(), symbol, lit, right_to_left)
        if figure:
            under = QRectF(box.left() + 1, box.bottom() + 1, box.width(), figure_height(chips))
            style.text(painter, under, figure, FIGURE_SIZE, style.theme.dim, mono=True)
    if overlines and shown:
        # A character may begin before the first symbol in sight, or end after the last.
        _paint_overlines(
            painter, chips, placed[max(0, shown[0] - 3) : shown[-1] + 4], right_to_left
        )


def _paint_overlines(
    painter: QPainter, chips: Chips, placed: Sequence[Placed], right_to_left: bool
) -> None:
    for character in split_characters([_meaning(chips, each.symbol) or b" " for each in placed]):
        parts = (
            each for each in placed[character.first : character.last + 1] if each.symbol.id >= 0
        )
        for top, line in groupby(parts, lambda each: each.box.top()):
            ends = [(each.box.left(), chips.facing(each.symbol.id, right_to_left)) for each in line]
            paint_overline(painter, chips, overline_of(character, ends[0], ends[-1]), 0, top)
