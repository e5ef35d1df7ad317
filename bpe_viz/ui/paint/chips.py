"""Tokens as chips. A token has one colour everywhere and at every step."""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from bpe_viz.core.encoding import BaseTokenizer, TokenKind
from bpe_viz.core.spelling import Spelling, to_gpt2, visible
from bpe_viz.story.passage import DOCUMENT_END
from bpe_viz.ui.paint.stamps import Drawing, scale_of, stamp
from bpe_viz.ui.paint.style import CENTRE, Style, advance, fill, font_of, ring
from bpe_viz.ui.paint.theme import Theme

_LONGEST = 28
_LABEL = CENTRE | Qt.TextFlag.TextSingleLine.value | Qt.TextFlag.TextDontClip.value


def colour_of(theme: Theme, tokenizer: BaseTokenizer, id: int) -> str:
    match tokenizer.kind_of(id):
        case TokenKind.SPECIAL:
            return theme.wash
        case TokenKind.BASE:
            return theme.base
        case TokenKind.LEARNED if round := tokenizer.round_of(id):
            return theme.tokens[(round - 1) % len(theme.tokens)]
    return theme.tokens[id % len(theme.tokens)]


def spelled(data: bytes, id: int, spelling: Spelling, longest: int = _LONGEST) -> str:
    if spelling is Spelling.IDS:
        return str(id)
    data = data[: 4 * longest + 4]
    if spelling is Spelling.HEX:
        text = data.hex(" ").upper()
    else:
        text = to_gpt2(data) if spelling is Spelling.GPT2 else visible(data)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def origin_of(tokenizer: BaseTokenizer, id: int) -> str:
    if round := tokenizer.round_of(id):
        return f"made in round {round:,}"
    return "special token" if tokenizer.kind_of(id) is TokenKind.SPECIAL else "base symbol"


def described(tokenizer: BaseTokenizer, id: int) -> str:
    """What a tooltip says about a token."""
    data = tokenizer.token(id)
    lines = [spelled(data, id, Spelling.TEXT, 80), f"id {id}"]
    if tokenizer.kind_of(id) is not TokenKind.OPAQUE:
        lines += [f"bytes {spelled(data, id, Spelling.HEX, 72)}", origin_of(tokenizer, id)]
    return "\n".join(lines)


def _chip(
    painter: QPainter, width: float, height: float, label: str, pixels: int, *colours: str
) -> None:
    ground, ink, outline = colours
    box = QRectF(0, 0, width, height)
    if ground:
        fill(painter, box, ground, pixels / 3.5)
    if outline:
        ring(painter, box, outline, pixels / 3.5, max(1, pixels / 18), -max(1, pixels / 18) / 2)
    painter.setFont(font_of(pixels, mono=True))
    painter.setPen(QColor(ink))
    painter.drawText(box, _LABEL, label)


class Chip(NamedTuple):
    label: str
    width: int
    colour: str
    data: bytes
    drawing: Drawing


_made: WeakKeyDictionary[BaseTokenizer, dict[object, dict[int, Chip]]] = WeakKeyDictionary()


class Chips:
    """Draws one tokenizer's tokens at one size, and remembers where it put them."""

    def __init__(
        self,
        style: Style,
        tokenizer: BaseTokenizer,
        size: float = 13,
        selected: bytes | None = None,
        longest: int = _LONGEST,
    ) -> None:
        self.style, self.tokenizer, self.size = style, tokenizer, size
        self.pixels = style.px(size)
        self.height = round(self.pixels * 1.62)
        self.padding = round(self.pixels * 0.27)
        self.gap = max(2, round(self.pixels / 8))
        self.radius = self.pixels / 3.5
        self.drawn: list[tuple[float, float, int]] = []
        self._selected, self._longest = selected, longest
        self._known = _made.setdefault(tokenizer, {}).setdefault((style, size, longest), {})
        self._scale: float | None = None

    def __getitem__(self, id: int) -> Chip:
        if id not in self._known:
            self._known[id] = self._make(id)
        return self._known[id]

    def _make(self, id: int) -> Chip:
        theme, tokenizer = self.style.theme, self.tokenizer
        if id == DOCUMENT_END:
            drawing = self.plain("¶", theme.card, theme.dim, theme.line)
            return Chip("¶", int(drawing[1]), theme.card, b"", drawing)
        data, colour = tokenizer.token(id), colour_of(theme, tokenizer, id)
        kind, spelling = tokenizer.kind_of(id), self.style.spelling
        special = kind is TokenKind.SPECIAL
        if spelling is not Spelling.IDS and (special or kind is TokenKind.OPAQUE):
            spelling = Spelling.TEXT
        label = spelled(data, id, spelling, self._longest)
        drawing = self.plain(label, colour, theme.ink, theme.accent if special else None)
        return Chip(label, int(drawing[1]), colour, data, drawing)

    def plain(self, label: str, colour: str, ink: str, outline: str | None = None) -> Drawing:
        """A chip with any label. An empty colour leaves that part out."""
        if outline is None:
            outline = self.style.theme.outline if self.style.outlined else ""
        width = round(advance(label, self.pixels, 400, True)) + 2 * self.padding
        return (
            _chip,
            max(width, self.pixels),
            self.height,
            (label, self.pixels, colour, ink, outline),
        )

    def put(self, painter: QPainter, x: float, y: float, drawing: Drawing) -> None:
        if self._scale is None:
            self._scale = scale_of(painter, self.style.vector)
        stamp(painter, self._scale, x, y, drawing)

    def box(self, x: float, y: float, id: int) -> QRectF:
        return QRectF(x, y, self[id].width, self.height)

    def draw(self, painter: QPainter, x: float, y: float, id: int, lit: float = 0) -> float:
        """`lit` fades in the winner's amber. Gives the right edge."""
        chip, theme = self[id], self.style.theme
        if lit < 1:
            self.put(painter, x, y, chip.drawing)
        if lit > 0:
            opacity = painter.opacity()
            painter.setOpacity(opacity * lit)
            self.put(painter, x, y, self.plain(chip.label, theme.winner, theme.on_winner))
            painter.setOpacity(opacity)
        if chip.data == self._selected:
            ring(painter, self.box(x, y, id), theme.accent, self.radius, 2)
        self.drawn.append((x, y, id))
        return x + chip.width

    def width(self, ids: Iterable[int]) -> int:
        return max(0, sum(self[id].width + self.gap for id in ids) - self.gap)

    def row(
        self, painter: QPainter, x: float, line: QRectF, ids: Iterable[int], lit: float = 0
    ) -> float:
        """Chips side by side from `x`, in the middle of a line, as far as they fit."""
        y = round(line.center().y() - self.height / 2)
        for id in ids:
            if x + self[id].width > line.right():
                self.style.text(
                    painter, QRectF(x, y, 20, self.height), "…", 12, self.style.theme.dim
                )
                return line.right()
            x = self.draw(painter, x, y, id, lit) + self.gap
        return x - self.gap

    def begin(self) -> "Chips":
        """Forget the last painting, for chips that are kept between paintings."""
        self.drawn, self._scale = [], None
        return self

    def at(self, point: QPointF) -> int | None:
        found = (id for x, y, id in reversed(self.drawn) if self.box(x, y, id).contains(point))
        return next((id for id in found if id != DOCUMENT_END), None)
