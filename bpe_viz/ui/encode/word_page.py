"""A word's story as a page: laid out once for a width, and painted as far as it is in sight."""

from typing import NamedTuple

import regex
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import CENTRE, LEFT, ring
from bpe_viz.paint.symbols import symbol_width
from bpe_viz.story.encoding.columns import Symbol
from bpe_viz.story.encoding.why import Explanation
from bpe_viz.story.encoding.word_story import Sentence, StoryLine
from bpe_viz.ui.encode.symbol_rows import (
    Placed,
    Wrapper,
    figure_height,
    has_fragments,
    headroom,
    paint_placed,
    place_symbols,
    runs_right_to_left,
    slot_width,
)

CHIP_SIZE = 14
_TITLE, _PROSE, _GAP, _PLUS = 18, 13, 16, 14
_WORDS = regex.compile(r"\S+\s*|\s+")


class _Text(NamedTuple):
    box: QRectF
    text: str
    is_dim: bool = False
    size: float = _PROSE
    weight: int = 400
    align: int = LEFT


class _Row(NamedTuple):
    placed: list[Placed]
    right_to_left: bool
    overlines: bool = False
    ringed: int = -1


class WordPage:
    def __init__(self, explanation: Explanation, chips: Chips, width: float) -> None:
        self._explanation, self._chips, self._width = explanation, chips, width
        self._style, px = chips.style, chips.style.px
        self._texts: list[_Text] = []
        self._rows: list[_Row] = []
        self._top, self._widest = 0.0, 0.0
        self._prose([explanation.title], size=_TITLE, weight=600)
        self._prose([explanation.rule], is_dim=True)
        self._top += px(4)
        lines = explanation.lines
        self._labels = max(self._style.width(line.label, _PROSE) for line in lines) + px(_GAP)
        pairs = max(self._pair_width(line.pair) for line in lines)
        # In a narrow page the pairs give way: the ring still shows what each merge makes.
        self._pairs = pairs + px(_GAP) if 0 < pairs < width / 3 else 0
        self._totals = max(self._style.width(line.total, _PROSE, 600) for line in lines)
        room = width - self._labels - self._pairs - (self._totals and self._totals + px(_GAP))
        self._room = max(px(60), min(room, max(map(self._natural_width, lines))))
        for line in lines:
            self._line(line)
        self._top += px(2)
        self._prose(explanation.ending)
        self.size = QSizeF(min(width, self._widest + 2), self._top)

    def _natural_width(self, line: StoryLine) -> float:
        figures = line.figures or [""] * len(line.symbols)
        return sum(
            slot_width(self._chips, *each) for each in zip(line.symbols, figures, strict=True)
        )

    def _pair_width(self, pair: tuple[Symbol, ...]) -> float:
        pluses = max(0, len(pair) - 1) * self._style.px(_PLUS)
        return sum(symbol_width(self._chips, symbol) for symbol in pair) + pluses

    def _pair(self, pair: tuple[Symbol, ...], x: float, y: float) -> None:
        chips, plus = self._chips, self._style.px(_PLUS)
        backwards, placed = runs_right_to_left(chips, pair), list[Placed]()
        for symbol in pair[:: -1 if backwards else 1]:
            if placed:
                self._texts.append(
                    _Text(QRectF(x - plus, y, plus, chips.height), "+", align=CENTRE)
                )
            placed.append(Placed(symbol, QRectF(x, y, symbol_width(chips, symbol), chips.height)))
            x = placed[-1].box.right() + plus
        self._rows.append(_Row(placed, backwards))

    def _line(self, line: StoryLine) -> None:
        chips, px, backwards = self._chips, self._style.px, self._explanation.right_to_left
        overlines = line.is_word and has_fragments(chips, line.symbols)
        over, under = overlines * headroom(chips), bool(line.figures) * figure_height(chips)
        pitch, y = over + chips.height + under + px(6), self._top + over
        box = QRectF(self._labels + self._pairs, y, self._room, chips.height)
        wrapper = Wrapper(box, pitch, backwards)
        placed = place_symbols(chips, wrapper, line.symbols, line.figures)
        self._rows.append(_Row(placed, backwards, overlines, line.made))
        self._texts.append(_Text(QRectF(0, y, self._labels, chips.height), line.label, True))
        if self._pairs:
            self._pair(line.pair, self._labels, y)
        if line.total:
            box = QRectF(box.right() + px(_GAP), y, self._totals + 1, chips.height)
            self._texts.append(_Text(box, line.total, weight=600))
        self._top += wrapper.lines * pitch
        self._widest = max(self._widest, box.right())

    def _prose(
        self, sentence: Sentence, is_dim: bool = False, size: float = _PROSE, weight: int = 400
    ) -> None:
        """Lay out words, and the chips among them, in as many lines as they take."""
        style, has_chips = self._style, not all(isinstance(part, str) for part in sentence)
        height = self._chips.height if has_chips else style.px(size * 1.3)
        pitch = height + style.px(4)
        wrapper = Wrapper(QRectF(0, self._top, self._width, height), pitch)
        for part in sentence:
            if not isinstance(part, str):
                width = self._pair_width(part)
                box = wrapper.place(width, height, width + 2)
                self._pair(part, box.left(), box.top())
                continue
            for word in _WORDS.findall(part):
                width = style.width(word, size, weight)
                box = wrapper.place(width + 1, height, width)
                self._texts.append(_Text(box, word, is_dim, size, weight))
        self._top += wrapper.lines * pitch
        self._widest = max(self._widest, wrapper.widest)

    def paint(self, painter: QPainter, chips: Chips, x: float, y: float, within: QRectF) -> None:
        """Paint the page with its corner at (x, y), with chips that remember where they are."""
        style, seen = chips.style, within.translated(-x, -y).adjusted(0, -60, 0, 60)
        for box, text, is_dim, size, weight, align in self._texts:
            if box.intersects(seen):
                colour = style.theme.dim if is_dim else style.theme.ink
                style.text(painter, box.translated(x, y), text, size, colour, align, weight)
        for placed, backwards, overlines, ringed in self._rows:
            if not (placed and placed[0].box.united(placed[-1].box).intersects(seen)):
                continue
            moved = [each._replace(box=each.box.translated(x, y)) for each in placed]
            paint_placed(painter, chips, moved, within, backwards, overlines)
            for each in moved:
                if each.symbol.id == ringed >= 0:
                    ring(painter, each.box, style.theme.outline, chips.radius, 1, -0.5)
