"""A character written over the bytes that it is still in pieces of."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from bpe_viz.core.text.spelling import visible
from bpe_viz.paint.chips import Chip, Chips
from bpe_viz.paint.style import CENTRE, fill, font_of
from bpe_viz.story.scripts import SplitCharacter


class Overline(NamedTuple):
    text: str
    left: float
    right: float


def overline_height(chips: Chips) -> int:
    return round(chips.pixels * 1.3)


def overline_of(
    character: SplitCharacter, first: tuple[float, Chip], last: tuple[float, Chip]
) -> Overline:
    """Place a character over its bytes, given its first and last chip, each with its x."""
    edges = [first[0] + edge for edge in first[1].byte_box(character.start)]
    edges += [last[0] + edge for edge in last[1].byte_box(character.end - 1)]
    return Overline(visible(character.text.encode()), min(edges), max(edges))


def _draw(
    painter: QPainter, width: float, height: float, text: str, pixels: int, ink: str, line: str
) -> None:
    fill(painter, QRectF(1, height - 3, width - 2, 1.3), line, 0)
    painter.setFont(font_of(pixels if len(text) < 3 else round(pixels * 0.6)))
    painter.setPen(QColor(ink))
    painter.drawText(QRectF(0, 0, width, height - 3), CENTRE | Qt.TextFlag.TextDontClip.value, text)


def paint_overline(painter: QPainter, chips: Chips, line: Overline, x: float, top: float) -> None:
    """Paint a character over its bytes. `top` is the top of the chips."""
    theme, height = chips.style.theme, overline_height(chips) + 3
    details = line.text, chips.pixels, theme.ink, theme.bar
    chips.put(
        painter,
        x + line.left,
        top - height,
        (_draw, round(line.right - line.left), height, details),
    )
