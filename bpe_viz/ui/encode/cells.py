"""One word's cell in each stage's row: how wide it is, and how it is painted."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from bpe_viz.core.text.spelling import utf8
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.lattice import Lattice, node_offsets
from bpe_viz.paint.style import blend, ease, mix, ring
from bpe_viz.paint.symbols import (
    paint_stretches,
    paint_symbol,
    stretches_width,
    symbol_width,
    symbols_width,
)
from bpe_viz.paint.theme import Theme
from bpe_viz.story.encoding.columns import Symbol
from bpe_viz.story.encoding.stages import EncodingStages, Stage
from bpe_viz.story.encoding.timeline import Group, settled
from bpe_viz.story.moment import Beat, Moment

_TEXT, _CHIP, _SYMBOL, _EDGE, _NOTE = 16, 14, 13, 12, 10.5  # font sizes

Lattices = dict[tuple[int, float], Lattice]  # by column and height


def model_ground(theme: Theme) -> str:
    """Return the colour behind the model's row, pale enough for unmerged symbols to show."""
    return blend(theme.card, theme.wash, 0.3)


class Cells:
    """Paints the cells once. Only what lies `within` is drawn, since a word can be very long."""

    def __init__(
        self,
        stages: EncodingStages,
        chips_at: Callable[[float], Chips],
        moment: Moment,
        within: QRectF,
        lattices: Lattices,
    ) -> None:
        self._stages, self._moment, self._within, self._lattices = stages, moment, within, lattices
        self._chips, self._small, self._edges = map(chips_at, (_CHIP, _SYMBOL, _EDGE))
        self._style = self._chips.style

    def width(self, index: int) -> float:
        column, timeline = self._stages.columns[index], self._stages.timeline
        style, chips = self._style, self._chips
        widths = [
            *(
                stretches_width(style, text, _TEXT) + 4
                for text in (column.typed, column.normalized)
            ),
            style.width(column.branch.title, _NOTE) if column.branch else 0,
            symbols_width(self._small, column.symbols),
            symbol_width(chips, Symbol(text=utf8(column.word))),
            *(sum(map(self._slot, row)) for row in (column.tokens, column.by_longest_match)),
            *(symbols_width(chips, row) for row in timeline.widest_rows(index)),
        ]
        if index in timeline.lattices:
            widths.append(node_offsets(self._edges, column.word)[-1] + style.px(6))
        elif self._stages.snapshot.model.merges_apply:
            widths.append(symbols_width(chips, column.symbols))
        return max(widths)

    def _slot(self, token: Symbol) -> float:
        """The room for a token over its id."""
        figure = self._style.width(f"{token.id} ", _NOTE, mono=True)
        return max(symbol_width(self._chips, token), figure) + self._chips.gap

    def paint(self, painter: QPainter, stage: Stage, index: int, box: QRectF) -> None:
        column, timeline = self._stages.columns[index], self._stages.timeline
        match stage:
            case Stage.TEXT | Stage.NORMALIZE:
                text = column.typed if stage is Stage.TEXT else column.normalized
                start = QPointF(box.left() + self._chips.padding, box.center().y())
                paint_stretches(painter, self._style, start, text, _TEXT)
            case Stage.SPLIT if column.branch:
                word = Symbol(text=utf8(column.word)) if column.word else column.tokens[0]
                self._noted(painter, box, word, column.branch.title)
            case Stage.SYMBOLS:
                self._groups(painter, self._small, box, settled(column.symbols))
            case Stage.MODEL if index in timeline.lattices:
                self._lattice(painter, index, box)
            case Stage.MODEL:
                self._groups(painter, self._chips, box, timeline.row(index, self._moment))
            case Stage.TOKENS:
                self._tokens(painter, box, column.tokens)
            case Stage.LONGEST_MATCH if column.by_longest_match != column.tokens:
                self._tokens(painter, box, column.by_longest_match)
            case Stage.LONGEST_MATCH if column.word:
                self._style.text(painter, box, "same", _NOTE, self._style.theme.dim)

    def _noted(
        self, painter: QPainter, box: QRectF, symbol: Symbol, note: str, mono: bool = False
    ) -> None:
        style, chips, under = self._style, self._chips, self._style.px(_NOTE + 5)
        top = round(box.center().y() - (chips.height + under) / 2) + 1
        paint_symbol(painter, chips, box.left(), top, symbol)
        line = QRectF(box.left() + 1, top + chips.height + 1, box.width(), under)
        style.text(painter, line, note, _NOTE, style.theme.dim, mono=mono)

    def _tokens(self, painter: QPainter, box: QRectF, tokens: Sequence[Symbol]) -> None:
        slot = QRectF(box)
        for token in tokens:
            slot.setWidth(self._slot(token))
            if slot.left() > self._within.right():
                return
            if slot.right() > self._within.left():
                self._noted(painter, slot, token, str(token.id), mono=True)
            slot.moveLeft(round(slot.right()))

    def _groups(
        self, painter: QPainter, chips: Chips, box: QRectF, groups: Sequence[Group]
    ) -> None:
        x, y = box.left(), round(box.center().y() - chips.height / 2)
        joined = ease(self._moment.through(Beat.MERGE))
        picked = ease(self._moment.through(Beat.PICK), 0, 0.6)
        lit = picked * (1 - ease(joined, 0.5, 1))
        for symbols, becomes in groups:
            if x > self._within.right():
                return
            width = before = symbols_width(chips, symbols)
            if becomes is not None:
                width = mix(before, symbols_width(chips, becomes), joined)
            if x + before > self._within.left():
                is_new = becomes is not None and joined > 0.5
                at, squeeze = x, (before - width) / max(1, len(symbols) - 1)
                for symbol in becomes or () if is_new else symbols:
                    glow = 0 if becomes is None else lit
                    at = paint_symbol(painter, chips, at, y, symbol, glow) + chips.gap - squeeze
                if becomes is not None and lit > 0:
                    painter.setOpacity(lit)
                    outline = QRectF(x, y, width - chips.gap, chips.height)
                    ring(painter, outline, self._style.theme.ink, chips.radius, 1.5, 0.5)
                    painter.setOpacity(1)
            x += width

    def _lattice(self, painter: QPainter, index: int, box: QRectF) -> None:
        found, moment, style = self._stages.timeline.lattices[index], self._moment, self._style
        word, key = self._stages.columns[index].word, (index, box.height())
        if key not in self._lattices:
            self._lattices[key] = Lattice(
                self._edges,
                word,
                found.edges,
                found.path_to(len(word)),
                height=box.height() - style.px(6),
                width=box.width() - style.px(6),
            )
        lit = ease(moment.through(Beat.PICK), 0, 0.6) - ease(moment.through(Beat.MERGE))
        reached = found.reached(moment)
        self._lattices[key].paint(
            painter,
            self._edges,
            box.topLeft() + QPointF(style.px(3), style.px(3)),
            self._within,
            lit=lit if moment.round == found.round else 0,
            reached=reached,
            path=found.path_to(reached),
            ground=model_ground(style.theme),
        )
