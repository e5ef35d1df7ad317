"""How things are drawn: theme, size and spelling, with the strokes that all painters use."""

import sys
import threading
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontDatabase,
    QFontInfo,
    QFontMetricsF,
    QPainter,
    QPen,
)

from bpe_viz.core.text.spelling import Spelling
from bpe_viz.files.paths import resource
from bpe_viz.paint.shaped_text import draw_again
from bpe_viz.paint.theme import Theme

LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
CENTRE = Qt.AlignmentFlag.AlignCenter.value
_WRAP = Qt.TextFlag.TextWordWrap.value
WRAPPED = Qt.AlignmentFlag.AlignTop.value | _WRAP
ONE_LINE = Qt.TextFlag.TextSingleLine.value | Qt.TextFlag.TextDontClip.value
_SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing
_NO_PEN, _NO_BRUSH = QPen(Qt.PenStyle.NoPen), QBrush(Qt.BrushStyle.NoBrush)
# In a fixed-pitch font, none of these changes its neighbour's width.
_UNSHAPED = frozenset(map(chr, range(33, 127))).union("·↵▁")

# The system's own font may be any, so it comes last. Arial and Liberation Sans have the same
# metrics, as have Menlo and DejaVu Sans Mono: what fits on one system fits on the others.
_FREE_SANS = "Liberation Sans", "Arimo", "Noto Sans"
_FREE_MONO = "DejaVu Sans Mono", "Liberation Mono", "Noto Sans Mono"
_SYSTEM_SANS = {"win32": ("Arial",), "darwin": ("Arial",)}
_SYSTEM_MONO = {"win32": ("Cascadia Mono", "Consolas"), "darwin": ("Menlo",)}
_PREFERRED = {
    False: ("Inter", *_SYSTEM_SANS.get(sys.platform, ()), *_FREE_SANS),
    True: ("JetBrains Mono", *_SYSTEM_MONO.get(sys.platform, ()), *_FREE_MONO),
}
_fonts = threading.local()  # a QFont must not be shared between threads


@cache
def _add_own_fonts() -> None:
    """The bundled app brings its fonts along. Otherwise that folder does not exist."""
    for file in resource("fonts").glob("*"):
        QFontDatabase.addApplicationFont(str(file))


@cache
def family(mono: bool) -> str:
    _add_own_fonts()
    kinds = QFontDatabase.SystemFont
    system = QFontDatabase.systemFont(kinds.FixedFont if mono else kinds.GeneralFont)
    return next(filter(QFontDatabase.hasFamily, _PREFERRED[mono]), system.family())


def font_of(pixels: int, weight: int = 400, mono: bool = False) -> QFont:
    known: dict[tuple[int, int, bool], QFont] = vars(_fonts).setdefault("known", {})
    if (font := known.get((pixels, weight, mono))) is None:
        font = known[pixels, weight, mono] = QFont(family(mono))
        font.setPixelSize(max(1, pixels))
        font.setWeight(QFont.Weight(weight))
        font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        # A ligature would draw `->` or `</` as one sign, across a token boundary.
        font.setFeature(QFont.Tag("calt"), 0)
        font.setFeature(QFont.Tag("liga"), 0)
    return font


@cache
def _is_fixed_pitch() -> bool:
    return QFontInfo(font_of(16, mono=True)).fixedPitch()


@lru_cache(maxsize=1 << 14)
def advance(text: str, pixels: int, weight: int, mono: bool) -> float:
    if mono and len(text) > 1 and _UNSHAPED.issuperset(text) and _is_fixed_pitch():
        return sum([advance(each, pixels, weight, mono) for each in text])
    return QFontMetricsF(font_of(pixels, weight, mono)).horizontalAdvance(text)


@lru_cache(maxsize=1024)
def pen_of(colour: str) -> QPen:
    return QPen(QColor(colour))


@lru_cache(maxsize=1024)
def _round_pen(colour: str, width: float) -> QPen:
    return QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap)


@lru_cache(maxsize=1024)
def brush_of(colour: str) -> QBrush:
    return QBrush(QColor(colour))


@dataclass(frozen=True)
class Style:
    """The look of a painting. Sizes are given to its methods as they are at zoom 1."""

    theme: Theme
    zoom: float = 1.0
    spelling: Spelling = Spelling.TEXT
    outlined: bool = False  # pale fills wash out on a projector
    vector: bool = False  # SVG and PDF get shapes and text, never cached images

    def px(self, size: float) -> int:
        return round(size * self.zoom)

    def width(self, text: str, size: float, weight: int = 400, mono: bool = False) -> float:
        return advance(text, round(size * self.zoom), weight, mono)

    def text(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        size: float = 13,
        colour: str | None = None,
        align: int = LEFT,
        weight: int = 400,
        mono: bool = False,
    ) -> None:
        """Draw plain text. Unless it wraps, it is shortened to fit its box."""
        if not text:
            return
        pixels = self.px(size)
        font = font_of(pixels, weight, mono)
        if not align & _WRAP:
            align |= ONE_LINE
            # No ASCII character is wider than this, and measuring costs nearly as much as drawing.
            room = box.width() + 1
            surely_fits = text.isascii() and 1.2 * pixels * len(text) <= room
            if not surely_fits and advance(text, pixels, weight, mono) > room:
                text = QFontMetricsF(font).elidedText(
                    text, Qt.TextElideMode.ElideRight, box.width()
                )
        painter.setFont(font)
        painter.setPen(pen_of(colour or self.theme.ink))
        if align & _WRAP or self.vector or not draw_again(painter, box, align, text, font):
            painter.drawText(box, align, text)

    def run(
        self,
        painter: QPainter,
        x: float,
        line: QRectF,
        text: str,
        size: float = 13,
        colour: str | None = None,
        weight: int = 400,
    ) -> float:
        """Draw text that starts at `x` in a line, and return where it ends."""
        box = QRectF(x, line.top(), max(0.0, line.right() - x), line.height())
        self.text(painter, box, text, size, colour, weight=weight)
        return x + self.width(text, size, weight)


def fill(painter: QPainter, box: QRectF, colour: str, radius: float) -> None:
    painter.setPen(_NO_PEN)
    painter.setBrush(brush_of(colour))
    painter.drawRoundedRect(box, radius, radius)


def stroke(painter: QPainter, colour: str, width: float) -> None:
    """Set the painter to draw lines, and to fill nothing."""
    painter.setPen(_round_pen(colour, width))
    painter.setBrush(_NO_BRUSH)


def ring(
    painter: QPainter, box: QRectF, colour: str, radius: float, width: float, grow: float = 0
) -> None:
    stroke(painter, colour, width)
    painter.drawRoundedRect(box.adjusted(-grow, -grow, grow, grow), radius + grow, radius + grow)


def smooth(painter: QPainter) -> QPainter:
    painter.setRenderHints(_SMOOTH)
    return painter


def ease(progress: float, start: float = 0.0, end: float = 1.0) -> float:
    """Go from 0 at `start` to 1 at `end`, slowly at both."""
    t = min(max((progress - start) / (end - start), 0.0), 1.0)
    return t * t * (3 - 2 * t)


def mix(a: float, b: float, t: float) -> float:
    return a + (b - a) * t


def blend(a: str, b: str, t: float) -> str:
    if not 0 < t < 1:
        return b if t >= 1 else a
    x, y = QColor(a), QColor(b)
    channels = (x.red(), y.red()), (x.green(), y.green()), (x.blue(), y.blue())
    return QColor(*(round(mix(p, q, t)) for p, q in channels)).name()
