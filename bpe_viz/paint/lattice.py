"""A word's lattice: its characters along a line, and an arc for each longer token that fits."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from bpe_viz.core.support.wording import signed
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.models.unigram import Edge
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import CENTRE, blend, fill, ring, stroke
from bpe_viz.paint.symbols import paint_symbol, symbol_width
from bpe_viz.story.encoding.columns import Symbol, edge_symbol
from bpe_viz.story.scripts import reads_right_to_left

_NOT_REACHED = 0.6  # opacity


def node_offsets(chips: Chips, word: str) -> list[float]:
    """Return the x of each point between characters. The last is the lattice's least width."""
    widths = (symbol_width(chips, Symbol(text=utf8(character))) for character in word)
    steps = (max(3.1 * chips.pixels, width + chips.pixels) for width in widths)
    return list(accumulate(steps, initial=0.0))


class Lattice:
    """The layout of a lattice, sized by its chips and stretched to `width` if that is more.

    Each arc runs in a *lane* above or below the line. One that finds no lane within `height` is
    drawn without a label, so the arcs of `best` and `second` choose first.
    """

    def __init__(
        self,
        chips: Chips,
        word: str,
        edges: Sequence[Edge],
        best: Sequence[Edge],
        second: Sequence[Edge] = (),
        *,
        height: float,
        width: float = 0,
    ) -> None:
        self.word, self.edges, self.best, self.second = word, edges, best, second
        offsets = node_offsets(chips, word)
        self.nodes = [offset * max(1, width / offsets[-1]) for offset in offsets]
        if reads_right_to_left(utf8(word)):
            self.nodes = [self.nodes[-1] - offset for offset in self.nodes]
        self._score_size = chips.size * 0.8
        self._under = chips.style.px(self._score_size) + 2  # for the characters' scores
        least = chips.height + 2
        half = (height - self._under - chips.height) / 2
        self._lanes = self._assign(2 * max(1, int(half // least)))
        self._pitch = min(half / max(1, *map(abs, self._lanes.values())), 1.6 * least)
        self._spine = (height - self._under) / 2  # the same for neighbouring words

    def _assign(self, count: int) -> dict[Edge, int]:
        """Give arcs their lanes, negative below the line. Short arcs lie near it, so few cross."""
        order = [n // 2 + 1 if n % 2 == 0 else -(n // 2 + 1) for n in range(count)]
        on_paths, load = {*self.best, *self.second}, [0] * len(self.word)
        lanes, labelled = {e: 0 for e in self.edges if e.end - e.start == 1}, []
        for edge in sorted(self.edges, key=lambda edge: (edge not in on_paths, -edge.score)):
            if edge not in lanes and max(load[edge.start : edge.end]) < count:
                labelled.append(edge)
                for at in range(edge.start, edge.end):
                    load[at] += 1
        for paths_first in (False, True):
            taken: dict[int, set[int]] = {lane: set() for lane in order}
            arcs = {}
            labelled.sort(key=lambda e: (paths_first and e not in on_paths, e.end - e.start))
            for edge in labelled:
                covered = range(edge.start, edge.end)
                if lane := next((n for n in order if taken[n].isdisjoint(covered)), 0):
                    taken[lane].update(covered)
                    arcs[edge] = lane
            if on_paths <= arcs.keys() | lanes.keys():
                break
        return lanes | arcs

    def _ends(self, edge: Edge) -> tuple[float, float]:
        """Return the left and the right end of an arc, whichever way the word is read."""
        start, end = self.nodes[edge.start], self.nodes[edge.end]
        return (start, end) if start < end else (end, start)

    def _rise(self, edge: Edge) -> float:
        lane = self._lanes.get(edge, 0.5)
        return -lane * self._pitch + (self._under if lane < 0 else 0)

    def paint(
        self,
        painter: QPainter,
        chips: Chips,
        corner: QPointF,
        within: QRectF,
        *,
        lit: float = 1,
        reached: int | None = None,
        path: Collection[Edge] | None = None,
        ground: str | None = None,
        marked: Mapping[int, float] | None = None,
    ) -> None:
        """Paint the lattice. `lit` fades the best path from the accent colour to amber.

        During a search, what lies beyond `reached` is faint, and `path` is the best one so far.
        `marked` lights chips by their ids, in place of those on the best path.
        """
        theme, left, y = chips.style.theme, corner.x(), corner.y() + self._spine
        best, second = set(self.best if path is None else path), set(self.second)
        reached = len(self.word) if reached is None else reached
        low, high = within.left() - left, within.right() - left
        edges = [e for e in self.edges if (ends := self._ends(e))[1] > low and ends[0] < high]
        edges.sort(key=lambda edge: (edge in best, edge in second))
        for edge in edges:
            painter.setOpacity(1 if edge.end <= reached else _NOT_REACHED)
            if edge in best:
                stroke(painter, blend(theme.accent, theme.winner, lit), chips.pixels / 4.5)
            elif edge in second:
                stroke(painter, theme.accent, chips.pixels / 7)
            else:
                stroke(painter, theme.bar, 1)
            painter.drawPath(self._arc(edge).translated(left, y))
        for edge in filter(self._lanes.__contains__, edges):
            painter.setOpacity(1 if edge.end <= reached else _NOT_REACHED + 0.25)
            amber = (lit if edge in best else 0) if marked is None else marked.get(edge.id, 0)
            self._label(painter, chips, QPointF(left, y), within, edge, edge in best, amber, ground)
        painter.setOpacity(1)
        radius = chips.pixels / 4.5
        for at, offset in enumerate(self.nodes):
            if low - radius < offset < high + radius:
                dot = QRectF(left + offset - radius, y - radius, 2 * radius, 2 * radius)
                fill(painter, dot, theme.ink if at <= reached else theme.bar, radius)

    def _arc(self, edge: Edge) -> QPainterPath:
        (left, right), rise = self._ends(edge), self._rise(edge)
        bend = min((right - left) / 2, self._pitch * 1.3)
        arc = QPainterPath(QPointF(left, 0))
        arc.quadTo(left + bend / 8, rise, left + bend, rise)
        arc.lineTo(right - bend, rise)
        arc.quadTo(right - bend / 8, rise, right, 0)
        return arc

    def _label(
        self,
        painter: QPainter,
        chips: Chips,
        origin: QPointF,
        within: QRectF,
        edge: Edge,
        is_best: bool,
        lit: float,
        ground: str | None,
    ) -> None:
        style, symbol, score = chips.style, edge_symbol(self.word, edge), signed(edge.score, 1)
        width, room = symbol_width(chips, symbol), style.width(score, self._score_size) + 4
        middle = origin.x() + (self.nodes[edge.start] + self.nodes[edge.end]) / 2
        if self._lanes[edge]:  # where the arc runs out of sight, its label stays in
            half = (width + room) / 2
            middle = max(min(middle, within.right() - half), within.left() + half)
        top = round(origin.y() + self._rise(edge) - chips.height / 2)
        if self._lanes[edge]:
            box = QRectF(round(middle - (width + room) / 2), top, width, chips.height)
            figure = QRectF(box.right(), box.center().y() - self._under / 2, room, self._under)
        else:
            box = QRectF(round(middle - width / 2), top, width, chips.height)
            figure = QRectF(middle - room / 2, box.bottom(), room, self._under)
        opacity = painter.opacity()
        painter.setOpacity(1)  # so that no line shows through
        for covered in (box, figure):
            fill(painter, covered, ground or style.theme.card, chips.radius)
        painter.setOpacity(opacity)
        paint_symbol(painter, chips, box.left(), top, symbol, lit)
        if is_best and edge.id >= 0:
            ring(painter, box, style.theme.ink, chips.radius, 1.2)
        colour = style.theme.ink if is_best else style.theme.dim
        style.text(painter, figure, score, self._score_size, colour, CENTRE)
