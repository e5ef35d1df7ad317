"""One word's cell in each stage's row: how large it is, and how it is painted.

A word that is wider than its cell wraps, and the cell then has several lines.
"""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from itertools import groupby, pairwise, repeat
from typing import Any, TypeAlias

import regex
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from bpe_viz.core.text.spelling import utf8
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.lattice import Lattice, node_offsets
from bpe_viz.paint.style import LEFT, RIGHT, blend, ease, mix, ring
from bpe_viz.paint.symbols import (
    paint_stretches,
    paint_symbol,
    stretches_width,
    symbol_width,
    symbols_width,
)
from bpe_viz.paint.theme import Theme
from bpe_viz.story.encoding.columns import MarkedText, Symbol
from bpe_viz.story.encoding.stages import EncodingStages, Stage
from bpe_viz.story.encoding.timeline import Group
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.story.scripts import reads_right_to_left
from bpe_viz.ui.encode.symbol_rows import (
    FIGURE_SIZE,
    Placed,
    Wrapper,
    figure_height,
    headroom,
    line_starts,
    paint_placed,
    place_symbols,
    slot_width,
)

_TEXT, _CHIP, _SYMBOL, _EDGE = 16, 14, 13, 12  # font sizes
_LATTICE_HEIGHT, _LINE_GAP = 116, 4
_MOST_IN_A_LINE = 150  # characters of text, which is fewer than `paint_stretches` cuts off at
_CLUSTER = regex.compile(r"\X")
_WITH_FIGURES = Stage.SPLIT, Stage.TOKENS, Stage.LONGEST_MATCH

# Layouts that outlast one painting. Its owner empties it for another text, style or size.
LayoutCache: TypeAlias = dict[Hashable, Any]


def model_ground(theme: Theme) -> str:
    """Return the colour behind the model's row, pale enough for unmerged symbols to show."""
    return blend(theme.card, theme.wash, 0.3)


def _figures(stage: Stage, tokens: Sequence[Symbol]) -> list[str]:
    return [str(token.id) for token in tokens] if stage in _WITH_FIGURES else []


class Cells:
    """Paints the cells once. Only what lies `within` is drawn, since a word can be very long."""

    def __init__(
        self,
        stages: EncodingStages,
        chips_at: Callable[[float], Chips],
        moment: Moment,
        within: QRectF,
        cache: LayoutCache,
    ) -> None:
        self._stages, self._moment, self._within, self._cache = stages, moment, within, cache
        self._chips, self._small, self._edges = map(chips_at, (_CHIP, _SYMBOL, _EDGE))
        self._style = self._chips.style

    # Measuring

    def width(self, index: int) -> float:
        """Return the width that a word needs to stand on one line in every stage."""
        column, timeline = self._stages.columns[index], self._stages.timeline
        style, chips = self._style, self._chips
        widths = [
            *(
                stretches_width(style, text, _TEXT) + 2 * chips.padding
                for text in (column.typed, column.normalized)
            ),
            style.width(column.branch.title, FIGURE_SIZE) + 2 if column.branch else 0,
            symbols_width(self._small, column.symbols),
            symbol_width(chips, Symbol(text=utf8(column.word))),
            *(
                sum(slot_width(chips, token, str(token.id)) for token in row)
                for row in (column.tokens, column.by_longest_match)
            ),
            *(symbols_width(chips, row) for row in timeline.widest_rows(index)),
        ]
        if index in timeline.lattices:
            widths.append(node_offsets(self._edges, column.word)[-1] + style.px(6))
        elif self._stages.snapshot.model.merges_apply:
            widths.append(symbols_width(chips, column.symbols))
        return max(widths)

    def line_height(self, stage: Stage) -> int:
        if stage is Stage.MODEL and self._stages.timeline.lattices:
            return self._style.px(_LATTICE_HEIGHT)
        chips = self._chips_of(stage)
        under = figure_height(chips) if stage in _WITH_FIGURES else 0
        return self._headroom(stage) + chips.height + under + self._style.px(_LINE_GAP)

    def lines(self, stage: Stage, index: int, width: float) -> int:
        """Count the lines that a word takes in a stage, at the moment when it takes the most."""
        column, timeline = self._stages.columns[index], self._stages.timeline

        match stage:
            case Stage.TEXT | Stage.NORMALIZE:
                return max(1, len(self._text_lines(stage, index, width)))
            case Stage.MODEL if index in timeline.lattices:
                return len(self._lattice_cuts(index, width)) - 1
            case Stage.MODEL:  # a pair that is being merged stays on one line, which wastes room
                rows = [column.tokens, *timeline.widest_rows(index)]
                rows += [column.symbols] * self._stages.snapshot.model.merges_apply
                slots = ((slot_width(self._chips, symbol) for symbol in row) for row in rows)
                return max(len(line_starts(row, width - self._style.px(48))) - 1 for row in slots)
            case Stage.LONGEST_MATCH if column.by_longest_match == column.tokens:
                return 1
        return len(self._starts(stage, index, width)) - 1

    def acting_line(self, index: int, width: float) -> int | None:
        """Return the line of the model's row in which this round merges or takes something."""
        groups = self._stages.timeline.row(index, self._moment)
        at = next((at for at, group in enumerate(groups) if group.becomes is not None), None)
        return None if at is None else bisect_right(self._starts(Stage.MODEL, index, width), at) - 1

    def _symbols(self, stage: Stage, index: int) -> Sequence[Symbol]:
        column = self._stages.columns[index]
        return {
            Stage.SYMBOLS: column.symbols,
            Stage.TOKENS: column.tokens,
            Stage.LONGEST_MATCH: column.by_longest_match,
        }.get(stage, ())

    def _starts(self, stage: Stage, index: int, width: float) -> list[int]:
        """Wrap a row. The model's row keeps its line breaks while a round moves its chips."""
        chips, is_model = self._chips_of(stage), stage is Stage.MODEL
        groups = self._stages.timeline.row(index, self._moment) if is_model else ()
        when = (self._moment.round, len(groups)) if is_model else None
        if (key := (stage, index, width, when)) not in self._cache:
            symbols = self._symbols(stage, index)
            figures = _figures(stage, symbols) or repeat("")
            widths = [
                *(slot_width(chips, *each) for each in zip(symbols, figures, strict=False)),
                *(symbols_width(chips, group.symbols) for group in groups),
            ]
            self._cache[key] = line_starts(widths, width)
        return list(self._cache[key])

    def _chips_of(self, stage: Stage) -> Chips:
        return self._small if stage is Stage.SYMBOLS else self._chips

    def _headroom(self, stage: Stage) -> int:
        return headroom(self._chips_of(stage)) if stage in self._stages.with_fragments else 0

    def _text_lines(self, stage: Stage, index: int, width: float) -> list[list[MarkedText]]:
        if (key := (stage, index, width)) not in self._cache:
            column, lines = self._stages.columns[index], list[list[MarkedText]]()
            wrapper = Wrapper(QRectF(0, 0, width - 2 * self._chips.padding, 1), 1)
            for text, mark in column.typed if stage is Stage.TEXT else column.normalized:
                for cluster in (MarkedText(each, mark) for each in _CLUSTER.findall(text)):
                    room = max(
                        stretches_width(self._style, [cluster], _TEXT), width / _MOST_IN_A_LINE
                    )
                    wrapper.place(room, 1, room)
                    lines += [[]] * (wrapper.lines - len(lines))
                    lines[-1].append(cluster)
            self._cache[key] = [
                [
                    MarkedText("".join(cluster.text for cluster in run), mark)
                    for mark, run in groupby(line, lambda cluster: cluster.mark)
                ]
                for line in lines
            ]
        return list(self._cache[key])

    def _lattice_cuts(self, index: int, width: float) -> list[float]:
        """Return how far along a lattice each of its lines begins, and then where it ends."""
        if (key := ("cuts", index, width)) not in self._cache:
            offsets, cuts = node_offsets(self._edges, self._stages.columns[index].word), [0.0]
            for last, offset in pairwise(offsets):
                if offset - cuts[-1] > width - self._style.px(6) + 1 and last > cuts[-1]:
                    cuts.append(last)
            self._cache[key] = [*cuts, offsets[-1]]
        return list(self._cache[key])

    # Painting

    def paint(
        self, painter: QPainter, stage: Stage, index: int, box: QRectF, lines: int = 1
    ) -> None:
        """Paint a cell in the middle of `box`. `lines` is what the method of that name gave."""
        column, timeline = self._stages.columns[index], self._stages.timeline
        if stage is Stage.MODEL and index in timeline.lattices:
            self._lattice(painter, index, box, lines)
            return
        chips, backwards = self._chips_of(stage), reads_right_to_left(utf8(column.word))
        pitch, gap = self.line_height(stage), self._style.px(_LINE_GAP)
        if stage is Stage.MODEL and timeline.lattices:  # a special token, among lattices
            pitch = chips.height + gap
        top = box.center().y() - (lines * pitch - gap) / 2 + self._headroom(stage)
        first = QRectF(box.left(), round(top), box.width(), chips.height)
        side = RIGHT if backwards else LEFT
        match stage:
            case Stage.TEXT | Stage.NORMALIZE:
                whole = [list(column.typed if stage is Stage.TEXT else column.normalized)]
                texts = whole if lines == 1 else self._text_lines(stage, index, box.width())
                for number, text in enumerate(texts):
                    self._text(painter, first.translated(0, number * pitch), text, backwards)
            case Stage.SPLIT if column.branch:
                word = Symbol(text=utf8(column.word)) if column.word else column.tokens[0]
                x = first.right() - symbol_width(chips, word) if backwards else first.left()
                paint_symbol(painter, chips, x, first.top(), word)
                under = QRectF(first.left(), first.bottom() + 1, box.width(), figure_height(chips))
                self._note(painter, under, column.branch.title, side)
            case Stage.LONGEST_MATCH if column.by_longest_match == column.tokens:
                self._note(painter, first, "same" if column.word else "", side)
            case Stage.SYMBOLS | Stage.MODEL | Stage.TOKENS | Stage.LONGEST_MATCH:
                self._row(painter, stage, index, first, lines)

    def _note(self, painter: QPainter, box: QRectF, note: str, side: int) -> None:
        self._style.text(painter, box, note, FIGURE_SIZE, self._style.theme.dim, side)

    def _text(
        self, painter: QPainter, line: QRectF, text: Sequence[MarkedText], backwards: bool
    ) -> None:
        if line.intersects(self._within):
            x = line.left() + self._chips.padding
            if backwards:
                x = line.right() - self._chips.padding - stretches_width(self._style, text, _TEXT)
            paint_stretches(painter, self._style, QPointF(x, line.center().y()), text, _TEXT)

    def _in_sight(
        self, starts: Sequence[int], first: QRectF, pitch: int
    ) -> Iterator[tuple[slice, QRectF]]:
        """Yield the items and the box of each line that can be seen, and of its neighbours."""
        low = max(0, int((self._within.top() - first.top()) // pitch) - 1)
        high = min(len(starts) - 1, int((self._within.bottom() - first.top()) // pitch) + 2)
        for line in range(low, high):
            yield slice(starts[line], starts[line + 1]), first.translated(0, line * pitch)

    def _place_groups(
        self, wrapper: Wrapper, groups: Sequence[Group], lit: float
    ) -> tuple[list[Placed], list[QRectF]]:
        """Place a line of the model's row, and boxes around what the round acts on."""
        chips, joined = self._chips, ease(self._moment.through(Beat.MERGE))
        placed, outlines = list[Placed](), list[QRectF]()
        for symbols, becomes in groups:
            if becomes is None:
                placed += place_symbols(chips, wrapper, symbols)
                continue
            width = mix(symbols_width(chips, symbols), symbols_width(chips, becomes), joined)
            shown = becomes if joined > 0.5 else symbols
            # The chips close up until they overlap, and then the new token takes their room.
            spare, boxes = width - symbols_width(chips, shown), []
            for at, symbol in enumerate(shown):
                own = symbol_width(chips, symbol)
                shift = spare if at == max(0, len(shown) - 2) else 0
                boxes.append(wrapper.place(own, chips.height, own + chips.gap + shift))
                placed.append(Placed(symbol, boxes[-1], lit))
            outlines += (reduce(QRectF.united, line) for _, line in groupby(boxes, QRectF.top))
        return placed, outlines

    def _row(self, painter: QPainter, stage: Stage, index: int, first: QRectF, lines: int) -> None:
        chips, pitch, moment = self._chips_of(stage), self.line_height(stage), self._moment
        backwards = reads_right_to_left(utf8(self._stages.columns[index].word))
        lit = ease(moment.through(Beat.PICK), 0, 0.6) * (
            1 - ease(ease(moment.through(Beat.MERGE)), 0.5, 1)
        )
        groups = self._stages.timeline.row(index, moment) if stage is Stage.MODEL else ()
        symbols = self._symbols(stage, index)
        starts = (
            self._starts(stage, index, first.width()) if lines > 1 else [0, len(groups or symbols)]
        )
        placed, outlines = list[Placed](), list[QRectF]()
        for items, line in self._in_sight(starts, first, pitch):
            wrapper = Wrapper(line, pitch, backwards)
            if stage is Stage.MODEL:
                more, around = self._place_groups(wrapper, groups[items], lit)
                placed, outlines = placed + more, outlines + around
            else:
                placed += place_symbols(
                    chips, wrapper, symbols[items], _figures(stage, symbols[items])
                )
        paint_placed(painter, chips, placed, self._within, backwards, self._headroom(stage) > 0)
        if outlines and lit > 0:
            painter.setOpacity(lit)
            for outline in outlines:
                ring(painter, outline, self._style.theme.ink, chips.radius, 1.5, 0.5)
            painter.setOpacity(1)

    def _lattice(self, painter: QPainter, index: int, box: QRectF, lines: int) -> None:
        """A lattice that wraps is painted once for each line, shifted and clipped."""
        found, moment, style = self._stages.timeline.lattices[index], self._moment, self._style
        word, inset = self._stages.columns[index].word, style.px(3)
        room, height = box.width() - 2 * inset, box.height() / lines
        if (key := ("lattice", index, height)) not in self._cache:
            path = found.path_to(len(word))
            stretched = room if lines == 1 else 0
            self._cache[key] = Lattice(
                self._edges, word, found.edges, path, height=height - 2 * inset, width=stretched
            )
        lit = ease(moment.through(Beat.PICK), 0, 0.6) - ease(moment.through(Beat.MERGE))
        reached = found.reached(moment)
        cuts = self._lattice_cuts(index, box.width()) if lines > 1 else [0, room]
        for number, (start, end) in enumerate(pairwise(cuts)):
            line = QRectF(box.left(), box.top() + number * height, end - start + 2 * inset, height)
            origin = line.left() + inset - start
            if reads_right_to_left(utf8(word)):
                line.moveRight(box.right())
                origin = line.right() - inset + start - cuts[-1]
            if not line.intersects(self._within):
                continue
            painter.save()
            if lines > 1:
                painter.setClipRect(line, Qt.ClipOperation.IntersectClip)
            self._cache[key].paint(
                painter,
                self._edges,
                QPointF(origin, line.top() + inset),
                line.adjusted(inset + 1, 0, -inset - 1, 0) if lines > 1 else line,
                lit=lit if moment.round == found.round else 0,
                reached=reached,
                path=found.path_to(reached),
                ground=model_ground(style.theme),
            )
            painter.restore()
