"""The top of a page: the lesson's title, page dots, a heading, and captions with chips."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex
from PySide6.QtCore import QRectF

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import Style, fill
from bpe_viz.teaching.lessons.page import Caption, Lesson, TokenGroup
from bpe_viz.ui.teaching.canvas import Canvas

_TITLE_HEIGHT, _GAP = 44, 8
_SIZES = 23, 21, 19, 17, 15, 13  # a caption takes the first that leaves room for the view
_MOST_SHARE = 0.42  # of the page's height
_HEADING, _CHIP, _PITCH = 1.3, 0.82, 1.55  # times a caption's size
_WORDS = regex.compile(r"\S+|\s+")

Atom = str | TokenGroup


def _groups(caption: Caption) -> Iterator[list[Atom]]:
    """Cut a caption at its spaces, so that a chip and its punctuation stay on one line.

    So do the two chips of a pair.
    """
    group: list[Atom] = []
    for part in caption:
        if part == " + ":
            group.append(part)
            continue
        atoms: list[Atom] = _WORDS.findall(part) if isinstance(part, str) else [part]
        for atom in atoms:
            if not (isinstance(atom, str) and atom.isspace()):
                group.append(atom)
            elif group:
                yield group
                group = []
    if group:
        yield group


class Paragraph:
    def __init__(
        self, style: Style, caption: Caption, width: float, size: float, weight: int = 400
    ) -> None:
        self._style, self._size, self._weight, self._width = style, size, weight, width
        self._pitch = style.px(size * _PITCH)
        self._placed: list[tuple[float, int, Atom]] = []
        x, line = 0.0, 0
        for group in _groups(caption):
            if x and x + sum(map(self._width_of, group)) > width:
                x, line = 0, line + 1
            for atom in self._broken(group):
                if x and x + self._width_of(atom) > width:
                    x, line = 0, line + 1
                self._placed.append((x, line, atom))
                x += self._width_of(atom)
            x += self._width_of(" ")
        self.height = (line + 1) * self._pitch if self._placed else 0

    def _broken(self, group: list[Atom]) -> Iterator[Atom]:
        """Break up any word or row of chips that is wider than a whole line."""
        for atom in group:
            if self._width_of(atom) <= self._width:
                yield atom
            elif isinstance(atom, str):
                yield from regex.findall(r"\X", atom)
            else:
                yield from (TokenGroup(atom.tokenizer, (id,)) for id in atom.ids)

    def _width_of(self, atom: Atom) -> float:
        if isinstance(atom, str):
            return self._style.width(atom, self._size, self._weight)
        chips = Chips(self._style, atom.tokenizer, self._size * _CHIP)
        return chips.width(atom.ids) + 2 * chips.gap

    def paint(self, canvas: Canvas, left: float, top: float, colour: str | None = None) -> None:
        for x, line, atom in self._placed:
            box = QRectF(left + x, top + line * self._pitch, self._width_of(atom) + 2, self._pitch)
            if isinstance(atom, str):
                self._style.text(canvas.painter, box, atom, self._size, colour, weight=self._weight)
            else:
                chips = canvas.chips(atom.tokenizer, self._size * _CHIP)
                chips.row(canvas.painter, round(box.left()) + chips.gap, box, atom.ids)


@dataclass(frozen=True)
class Head:
    title: str
    index: int
    count: int
    heading: str
    caption: Caption
    answer: Caption = ()
    dimmed: bool = False  # the picture has moved on from what the words say

    @staticmethod
    def of(lesson: Lesson, index: int, answered: bool = False) -> "Head":
        page = lesson.pages[index]
        answer = (page.answer_caption or (page.answer or "",)) if answered else ()
        return Head(lesson.title, index, len(lesson.pages), page.heading, page.caption, answer)

    def _paragraphs(self, style: Style, width: float, page_height: float) -> list[Paragraph]:
        for size in _SIZES:
            made = [
                Paragraph(style, (self.heading,), width, size * _HEADING, 600),
                Paragraph(style, self.caption, width, size),
                Paragraph(style, self.answer, width - style.px(18), size),
            ]
            if _height(style, made) <= _MOST_SHARE * page_height:
                break
        return made

    def height(self, style: Style, width: float, page_height: float) -> int:
        return _height(style, self._paragraphs(style, width, page_height))

    def paint(self, canvas: Canvas, page_height: float) -> None:
        painter, box, style = canvas.painter, canvas.box, canvas.style
        theme, px = style.theme, style.px
        pitch = min(px(22), box.width() / 2 / self.count)
        line = QRectF(box.left(), box.top(), box.width() - pitch * self.count, px(36))
        style.text(painter, line, self.title, 16, theme.dim, weight=600)
        for at in range(self.count):
            side = pitch * 0.55
            left = line.right() + (at + 1) * pitch - side
            dot = QRectF(left, line.center().y() - side / 2, side, side)
            fill(painter, dot, theme.accent if at <= self.index else theme.line, side / 2)
        heading, caption, answer = self._paragraphs(style, box.width(), page_height)
        top = box.top() + px(_TITLE_HEIGHT)
        heading.paint(canvas, box.left(), top, theme.dim if self.dimmed else None)
        top += heading.height
        caption.paint(canvas, box.left(), top, theme.dim if answer.height or self.dimmed else None)
        if answer.height:
            top += caption.height + px(_GAP)
            fill(painter, QRectF(box.left(), top, px(4), answer.height), theme.accent, 2)
            answer.paint(canvas, box.left() + px(18), top)


def _height(style: Style, paragraphs: list[Paragraph]) -> int:
    gaps = 2 if paragraphs[-1].height else 1
    return style.px(_TITLE_HEIGHT + gaps * _GAP) + sum(each.height for each in paragraphs)
