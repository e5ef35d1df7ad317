"""Tokens side by side with text that has no token yet. Unknown and dropped ones are marked."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QTextLayout

from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.spelling import is_partial, utf8, visible
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.stamps import Drawing
from bpe_viz.paint.style import Style, blend, fill, font_of, ring, stroke
from bpe_viz.story.encoding.columns import Mark, MarkedText, Symbol

_LONGEST_LABEL = 40
_LONGEST_TEXT = 200


def _drawing(chips: Chips, symbol: Symbol) -> Drawing:
    theme = chips.style.theme
    colours = {
        Mark.UNKNOWN: (theme.card, theme.error, theme.error),
        Mark.DROPPED: (theme.card, theme.error, theme.line),
        Mark.TRIED: (theme.card, theme.ink, theme.winner),
    }.get(symbol.mark)
    if symbol.id >= 0:
        chip = chips[symbol.id]
        return chips.recoloured(chip, *colours) if colours else chip.drawing
    text = symbol.text
    label = text.hex().upper() if is_partial(text) else visible(text)
    return chips.plain(shortened(label, _LONGEST_LABEL), *(colours or (theme.base, theme.ink)))


def symbol_width(chips: Chips, symbol: Symbol) -> float:
    return chips[symbol.id].width if symbol.id >= 0 else _drawing(chips, symbol)[1]


def symbols_width(chips: Chips, symbols: Iterable[Symbol]) -> float:
    """Measure a row of symbols, with a gap after each."""
    return sum(symbol_width(chips, symbol) + chips.gap for symbol in symbols)


def paint_symbol(
    painter: QPainter,
    chips: Chips,
    x: float,
    y: float,
    symbol: Symbol,
    lit: float = 0,
    right_to_left: bool = False,
) -> float:
    """Draw a symbol, and return its right edge. `right_to_left` is the direction of its word."""
    if symbol.id >= 0 and symbol.mark is Mark.NONE:
        return chips.draw(painter, x, y, symbol.id, lit, right_to_left)
    drawing = _drawing(chips, symbol)
    chips.put(painter, x, y, drawing)
    if symbol.id >= 0:
        chips.drawn.append((x, y, symbol.id))
    if symbol.mark is Mark.DROPPED:
        _strike(painter, QRectF(x, y, drawing[1], chips.height), chips.style.theme.error)
    return x + drawing[1]


def _strike(painter: QPainter, box: QRectF, colour: str) -> None:
    stroke(painter, colour, 1)
    inner = box.adjusted(1, box.height() / 4, -1, -box.height() / 4)
    painter.drawLine(QLineF(inner.bottomLeft(), inner.topRight()))


def _labels(stretches: Sequence[MarkedText]) -> list[str]:
    labels, room = list[str](), _LONGEST_TEXT
    for text, _ in stretches:
        if room > 0:
            # After a letter, a combining mark needs no dotted circle to sit on.
            label = visible(b"x" + utf8(text))[1:] if labels else visible(utf8(text))
            labels.append(shortened(label, room))
            room -= len(label)
    return labels


def stretches_width(style: Style, stretches: Sequence[MarkedText], size: float) -> float:
    return style.width("".join(_labels(stretches)), size, mono=True)


def paint_stretches(
    painter: QPainter, style: Style, at: QPointF, stretches: Sequence[MarkedText], size: float
) -> None:
    """Draw text from `at`, the middle of its left edge, over the marks of what has changed."""
    labels, theme = _labels(stretches), style.theme
    layout = QTextLayout("".join(labels), font_of(style.px(size), mono=True))
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    height = style.px(size) * 1.55
    ends = accumulate((len(label.encode("utf-16-le")) // 2 for label in labels), initial=0)
    for (text, mark), (start, end) in zip(stretches, pairwise(ends), strict=False):
        if mark is Mark.NONE:
            continue
        box = QRectF()
        for run in line.glyphRuns(start, end - start):
            box = box.united(run.boundingRect())
        box = QRectF(at.x() + box.left(), at.y() - height / 2, max(box.width(), 4), height)
        if mark is Mark.DROPPED:
            _strike(painter, box, theme.outline if text.isspace() else theme.error)
        else:
            fill(painter, box, blend(theme.card, theme.accent, 0.14), 3)
            ring(painter, box, theme.accent, 3, 1)
    painter.setPen(QColor(theme.ink))
    layout.draw(painter, at + QPointF(0, style.px(size) * 0.36 - line.ascent()))
