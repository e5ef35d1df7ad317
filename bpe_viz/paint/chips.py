"""Tokens as chips. A token has one colour everywhere and at every step."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import regex
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from bpe_viz.analysis.meanings import stands_for
from bpe_viz.core.text.spelling import Spelling, is_partial, to_gpt2, visible
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, TokenKind
from bpe_viz.core.tokenizer.snapshot import as_snapshot
from bpe_viz.paint.stamps import Drawing, scale_of, stamp
from bpe_viz.paint.style import (
    CENTRE,
    ONE_LINE,
    Style,
    advance,
    fill,
    font_of,
    pen_of,
    ring,
)
from bpe_viz.paint.theme import Theme
from bpe_viz.story.merging.passage import DOCUMENT_END
from bpe_viz.story.scripts import Direction, direction_of, reads_right_to_left
from bpe_viz.story.shades import shade_of

_LONGEST = 28
_PARTS = regex.compile(r"[\udc80-\udcff]|[^\udc80-\udcff]+")
_RIGHT_TO_LEFT_MARK = "\u200f"
_LABEL = CENTRE | ONE_LINE


def colour_of(theme: Theme, tokenizer: BaseTokenizer, id: int) -> str:
    if (shade := shade_of(tokenizer, id)) is not None:
        return theme.tokens[shade]
    return theme.wash if tokenizer.kind_of(id) is TokenKind.SPECIAL else theme.base


def spelled(data: bytes, id: int, spelling: Spelling, longest: int = _LONGEST) -> str:
    if spelling is Spelling.IDS:
        return str(id)
    if not data:
        return "‹empty›"
    data = data[: 4 * longest + 4]
    if spelling is Spelling.HEX:
        text = data.hex(" ").upper()
    else:
        text = to_gpt2(data) if spelling is Spelling.GPT2 else visible(data)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def origin_of(tokenizer: BaseTokenizer, id: int) -> str:
    if round := tokenizer.round_of(id):
        return f"made by merge {round:,}"
    snapshot, kind = as_snapshot(tokenizer), tokenizer.kind_of(id)
    if kind is TokenKind.SPECIAL:
        return "special token"
    if snapshot is None:
        return "base symbol" if kind is TokenKind.BASE else "learned token"
    model, is_learned = snapshot.model, kind is TokenKind.LEARNED
    if id in model.fallback_bytes:
        return "fallback byte"
    if (first_new := snapshot.vocabulary.first_new) is not None:
        return "added character" if id >= first_new else "from the tokenizer that was extended"
    if model.merges_apply:
        symbols = model.bare(id) if model.alphabet.is_bytes else model.bare(id).decode()
        is_base = len(symbols) == 1 or id == model.symbol_ids.marker
        return "base symbol" if is_base else "made by no merge"
    origin = "learned token" if is_learned else "base symbol"
    score = snapshot.ordinary_scores.get(id)
    return origin if score is None else f"{origin} · score {score:.2f}"


def described(tokenizer: BaseTokenizer, id: int) -> str:
    """Write the tooltip of a token."""
    data = tokenizer.token(id)
    lines = [spelled(data, id, Spelling.TEXT, 80), f"id {id}, its number in the vocabulary"]
    if tokenizer.kind_of(id) is not TokenKind.OPAQUE:
        meant = spelled(stands_for(tokenizer, id), id, Spelling.HEX, 72)
        lines += [f"bytes {meant}", origin_of(tokenizer, id)]
    return "\n".join(lines)


class LabelPart(NamedTuple):
    """A part of a chip's label: whole characters, or one byte of a character that is not whole."""

    text: str
    left: float
    width: float
    is_byte: bool = False
    offset: int = 0  # in the token's bytes


def _byte_pixels(pixels: int) -> int:
    return max(9, round(pixels * 0.72))


def _chip(
    painter: QPainter,
    width: float,
    height: float,
    runs: tuple[LabelPart, ...],
    pixels: int,
    *colours: str,
) -> None:
    ground, ink, outline = colours
    box = QRectF(0, 0, width, height)
    if ground:
        fill(painter, box, ground, pixels / 3.5)
    if outline:
        ring(painter, box, outline, pixels / 3.5, max(1, pixels / 18), -max(1, pixels / 18) / 2)
    painter.setPen(pen_of(ink))
    for run in runs:
        painter.setFont(font_of(_byte_pixels(pixels) if run.is_byte else pixels, mono=True))
        painter.drawText(QRectF(run.left, 0, run.width, height), _LABEL, run.text)


class Chip(NamedTuple):
    label: str
    width: int
    colour: str
    data: bytes
    drawing: Drawing
    runs: tuple[LabelPart, ...]
    direction: Direction  # of its whole characters
    is_fragment: bool

    def byte_box(self, offset: int) -> tuple[float, float]:
        """Return the left and right edge of where a byte is written."""
        run = next((r for r in self.runs if r.is_byte and r.offset == offset), None)
        return (run.left, run.left + run.width) if run else (0, self.width)


def _parts(data: bytes, longest: int) -> Iterator[tuple[str, bool, int]]:
    """Yield (text, whether it is a lone byte, its offset), up to about `longest` characters."""
    offset = 0
    for part in _PARTS.findall(data[: 4 * longest + 4].decode("utf-8", "surrogateescape")):
        raw = part.encode("utf-8", "surrogateescape")
        is_byte = "\udc80" <= part[0] <= "\udcff"
        text = raw.hex().upper() if is_byte else visible(raw)
        if len(text) > longest:
            yield ("" if is_byte else text[: max(0, longest - 1)]) + "…", False, offset
            return
        yield text, is_byte, offset
        offset, longest = offset + len(raw), longest - len(text)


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
        if (chip := self._known.get(id)) is None:
            chip = self._known[id] = self._make(id)
        return chip

    def data_of(self, id: int) -> bytes:
        """Return a token's bytes without making a chip, which might never be drawn."""
        chip = self._known.get(id)
        return chip.data if chip else self.tokenizer.token(id)

    def facing(self, id: int, right_to_left: bool) -> Chip:
        """Return a token's chip. In right-to-left text, a fragment's bytes run that way too."""
        chip = self[id]
        if not (right_to_left and len(chip.runs) > 1):
            return chip
        runs = tuple(run._replace(left=chip.width - run.left - run.width) for run in chip.runs)
        drawing = _chip, chip.width, self.height, (runs, *chip.drawing[3][1:])
        return chip._replace(runs=runs, drawing=drawing)

    def without_prefix(self, id: int, chip: Chip) -> tuple[Chip | None, Chip]:
        """Split a chip's label into WordPiece's `##`, if it has that, and the rest."""
        snapshot, run = as_snapshot(self.tokenizer), chip.runs[0]
        model = snapshot.model if snapshot else None
        if not (model and model.continues_word(id)):
            return None, chip
        if not run.text.startswith(model.prefix):  # it is spelled in another way
            return None, chip
        width = advance(model.prefix, self.pixels, 400, True)
        prefix = LabelPart(model.prefix, run.left, width)
        rest = LabelPart(run.text.removeprefix(model.prefix), run.left + width, run.width - width)
        return chip._replace(runs=(prefix,)), chip._replace(runs=(rest, *chip.runs[1:]))

    def _make(self, id: int) -> Chip:
        theme, tokenizer, spelling = self.style.theme, self.tokenizer, self.style.spelling
        if id == DOCUMENT_END:
            runs, width = self._laid_out([("¶", False, 0)])
            drawing = self._drawing(runs, width, theme.card, theme.dim, theme.line)
            return Chip("¶", width, theme.card, b"", drawing, runs, Direction.NEUTRAL, False)
        data, kind = tokenizer.token(id), tokenizer.kind_of(id)
        if spelling is not Spelling.IDS and kind in (TokenKind.SPECIAL, TokenKind.OPAQUE):
            spelling = Spelling.TEXT
        label, start = spelled(data, id, spelling, self._longest), data[: 4 * self._longest + 4]
        is_fragment = is_partial(data[:4096])
        direction = direction_of(start.decode(errors="ignore"))
        if spelling is Spelling.TEXT and is_fragment:
            runs, width = self._laid_out(_parts(data, self._longest))
        else:
            runs, width = self._whole(label)
        colour = colour_of(theme, tokenizer, id)
        outline = theme.accent if kind is TokenKind.SPECIAL else None
        drawing = self._drawing(runs, width, colour, theme.ink, outline)
        return Chip(label, width, colour, data, drawing, runs, direction, is_fragment)

    def _whole(self, label: str) -> tuple[tuple[LabelPart, ...], int]:
        """Do as `_laid_out` does, but faster, for a label of one part, as nearly all are."""
        if direction_of(label) is Direction.RIGHT_TO_LEFT:
            return self._laid_out([(label, False, 0)])
        width = advance(label, self.pixels, 400, True)
        total = max(round(width) + 2 * self.padding, self.pixels)
        return (LabelPart(label, (total - width) / 2, width),), total

    def _laid_out(
        self, parts: Iterable[tuple[str, bool, int]]
    ) -> tuple[tuple[LabelPart, ...], int]:
        runs, x = [], 0.0
        for text, is_byte, offset in parts:
            if is_byte:
                width = advance(text, _byte_pixels(self.pixels), 400, True) + self.pixels / 5
            else:
                width = advance(text, self.pixels, 400, True)
            if direction_of(text) is Direction.RIGHT_TO_LEFT:  # a leading space goes on the right
                text = _RIGHT_TO_LEFT_MARK + text + _RIGHT_TO_LEFT_MARK
            runs.append(LabelPart(text, x, width, is_byte, offset))
            x += width
        padding = self.padding if not all(run.is_byte for run in runs) else 1
        total = max(round(x) + 2 * padding, self.pixels)
        return tuple(run._replace(left=run.left + (total - x) / 2) for run in runs), total

    def _drawing(
        self, runs: tuple[LabelPart, ...], width: int, colour: str, ink: str, outline: str | None
    ) -> Drawing:
        if outline is None:
            outline = self.style.theme.outline if self.style.outlined else ""
        return _chip, width, self.height, (runs, self.pixels, colour, ink, outline)

    def plain(self, label: str, colour: str, ink: str, outline: str | None = None) -> Drawing:
        """Make a chip with any label. An empty colour leaves that part out."""
        return self._drawing(*self._whole(label), colour, ink, outline)

    def recoloured(self, chip: Chip, colour: str, ink: str, outline: str | None = None) -> Drawing:
        return self._drawing(chip.runs, chip.width, colour, ink, outline)

    def put(self, painter: QPainter, x: float, y: float, drawing: Drawing) -> None:
        if self._scale is None:
            self._scale = scale_of(painter, self.style.vector)
        stamp(painter, self._scale, x, y, drawing)

    def box(self, x: float, y: float, id: int) -> QRectF:
        return QRectF(x, y, self[id].width, self.height)

    def draw(
        self,
        painter: QPainter,
        x: float,
        y: float,
        id: int,
        lit: float = 0,
        right_to_left: bool = False,
    ) -> float:
        """Draw a token and return its right edge. `lit` fades in the winner's amber."""
        chip, theme = self.facing(id, True) if right_to_left else self[id], self.style.theme
        if lit < 1:
            self.put(painter, x, y, chip.drawing)
        if lit > 0:
            opacity = painter.opacity()
            painter.setOpacity(opacity * lit)
            self.put(painter, x, y, self.recoloured(chip, theme.winner, theme.on_winner))
            painter.setOpacity(opacity)
        if chip.data == self._selected:
            ring(painter, self.box(x, y, id), theme.accent, self.radius, 2)
        self.drawn.append((x, y, id))
        return x + chip.width

    def width(self, ids: Iterable[int]) -> int:
        return max(0, sum([self[id].width + self.gap for id in ids]) - self.gap)

    def right_to_left(self, ids: Iterable[int]) -> bool:
        """Whether these tokens, side by side, stand with the first one on the right."""
        return reads_right_to_left(b"".join([self[id].data[:64] for id in ids]))

    def row(
        self, painter: QPainter, x: float, line: QRectF, ids: Iterable[int], lit: float = 0
    ) -> float:
        """Draw tokens side by side from `x`, in the direction that they are read.

        Those that do not fit the line are left out. Return where the row ends.
        """
        y, ids = round(line.center().y() - self.height / 2), list(ids)
        backwards = self.right_to_left(ids)
        shown = self._fitting(ids, line.right() - x)
        is_cut = len(shown) < len(ids)
        if backwards and is_cut:  # the text goes on to the left
            x = round(self._ellipsis(painter, x, y)) + self.gap
            shown = self._fitting(ids, line.right() - x)
        for id in reversed(shown) if backwards else shown:
            x = self.draw(painter, x, y, id, lit, backwards) + self.gap
        if is_cut and not backwards:
            self._ellipsis(painter, x, y)
        return line.right() if is_cut else x - self.gap

    def _fitting(self, ids: list[int], room: float) -> list[int]:
        for at, id in enumerate(ids):
            width = self[id].width
            if width > room:
                return ids[:at]
            room -= width + self.gap
        return ids

    def _ellipsis(self, painter: QPainter, x: float, y: float) -> float:
        box = QRectF(x, y, self.style.px(20), self.height)
        return self.style.run(painter, x, box, "…", 12, self.style.theme.dim)

    def begin(self) -> "Chips":
        """Forget the last painting, for chips that are kept between paintings."""
        self.drawn, self._scale = [], None
        return self

    def at(self, point: QPointF) -> int | None:
        found = (id for x, y, id in reversed(self.drawn) if self.box(x, y, id).contains(point))
        return next((id for id in found if id != DOCUMENT_END), None)
