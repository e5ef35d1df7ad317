"""How things are drawn: theme, size and spelling, with the strokes that all painters use."""

import sys
import threading
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QPainter, QPen

from bpe_viz.core.spelling import Spelling
from bpe_viz.ui.paint.theme import Theme

LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
CENTRE = Qt.AlignmentFlag.AlignCenter.value
WRAPPED = Qt.AlignmentFlag.AlignTop.value | Qt.TextFlag.TextWordWrap.value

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
def family(mono: bool) -> str:
    kinds = QFontDatabase.SystemFont
    system = QFontDatabase.systemFont(kinds.FixedFont if mono else kinds.GeneralFont)
    return next(filter(QFontDatabase.hasFamily, _PREFERRED[mono]), system.family())


def font_of(pixels: int, weight: int = 400, mono: bool = False) -> QFont:
    known: dict[tuple[int, int, bool], QFont] = vars(_fonts).setdefault("known", {})
    if (pixels, weight, mono) not in known:
        font = known[pixels, weight, mono] = QFont(family(mono))
        font.setPixelSize(max(1, pixels))
        font.setWeight(QFont.Weight(weight))
        font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        # A ligature would draw `->` or `</` as one sign, across a token boundary.
        font.setFeature(QFont.Tag("calt"), 0)
        font.setFeature(QFont.Tag("liga"), 0)
    return known[pixels, weight, mono]


@lru_cache(maxsize=1 << 14)
def advance(text: str, pixels: int, weight: int, mono: bool) -> float:
    return QFontMetricsF(font_of(pixels, weight, mono)).horizontalAdvance(text)


@dataclass(frozen=True)
class Style:
    """Sizes given to its methods are those at zoom 1."""

    theme: Theme
    zoom: float = 1.0
    spelling: Spelling = Spelling.TEXT
    outlined: bool = False  # pale fills wash out on a projector
    vector: bool = False  # SVG and PDF get shapes and text, never cached images

    def px(self, size: float) -> int:
        return round(size * self.zoom)

    def width(self, text: str, size: float, weight: int = 400, mono: bool = False) -> float:
        return advance(text, self.px(size), weight, mono)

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
        """Plain text. One line is elided to fit its box."""
        font = font_of(self.px(size), weight, mono)
        if not align & Qt.TextFlag.TextWordWrap.value:
            align |= Qt.TextFlag.TextSingleLine.value | Qt.TextFlag.TextDontClip.value
            if self.width(text, size, weight, mono) > box.width() + 1:
                text = QFontMetricsF(font).elidedText(
                    text, Qt.TextElideMode.ElideRight, box.width()
                )
        painter.setFont(font)
        painter.setPen(QColor(colour or self.theme.ink))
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
        """Text that starts at `x` in a line. Gives where it ends."""
        box = QRectF(x, line.top(), max(0.0, line.right() - x), line.height())
        self.text(painter, box, text, size, colour, weight=weight)
        return x + self.width(text, size, weight)


def fill(painter: QPainter, box: QRectF, colour: str, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(box, radius, radius)


def stroke(painter: QPainter, colour: str, width: float) -> None:
    """Take up a pen, and put down the brush."""
    painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def ring(
    painter: QPainter, box: QRectF, colour: str, radius: float, width: float, grow: float = 0
) -> None:
    stroke(painter, colour, width)
    painter.drawRoundedRect(box.adjusted(-grow, -grow, grow, grow), radius + grow, radius + grow)


def smooth(painter: QPainter) -> QPainter:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
    return painter
