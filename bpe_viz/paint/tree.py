"""A token's merge tree, down to its base symbols."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from bpe_viz.analysis.inspection import MergeTree, merge_tree
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import CENTRE, stroke


@dataclass(frozen=True)
class _Node:
    id: int
    width: float
    depth: int
    parts: tuple["_Node", ...]


class Tree:
    def __init__(self, chips: Chips, snapshot: Snapshot, id: int) -> None:
        self.chips, self._snapshot = chips, snapshot
        self._root = self._measured(merge_tree(snapshot, id))
        self._gap = chips.pixels
        self._pitch = chips.height + self._gap
        self.width = self._root.width
        self.height = self._root.depth * self._pitch + chips.height + chips.style.px(4)

    def _measured(self, tree: MergeTree) -> _Node:
        own = self.chips[tree.id].width + 3 * self.chips.gap
        parts = tuple(map(self._measured, tree.parts))
        width = max(own, sum(part.width for part in parts))
        return _Node(tree.id, width, max((1 + part.depth for part in parts), default=0), parts)

    def paint(self, painter: QPainter, x: float, y: float) -> None:
        self._paint(painter, self._root, x, y + self._root.depth * self._pitch)

    def _paint(self, painter: QPainter, node: _Node, x: float, floor: float) -> QPointF:
        """Draw a subtree and return its top. The leaves share a line, and so spell the token."""
        chips, style = self.chips, self.chips.style
        y, middle = floor - node.depth * self._pitch, x + node.width / 2
        x += (node.width - sum(part.width for part in node.parts)) / 2
        joint = QPointF(middle, y + chips.height)
        for part in node.parts:
            end = self._paint(painter, part, x, floor)
            path = QPainterPath(joint)
            bend = joint.y() + 0.6 * self._gap
            path.cubicTo(
                QPointF(middle, bend),
                QPointF(end.x(), bend - 0.2 * self._gap),
                QPointF(end.x(), joint.y() + self._gap),
            )
            path.lineTo(end)
            stroke(painter, style.theme.outline, 1.2)
            painter.drawPath(path)
            x += part.width
        chips.draw(painter, round(middle - chips[node.id].width / 2), y, node.id)
        if not node.parts and self._snapshot.round_of(node.id):
            below = QRectF(middle - 10, y + chips.height - 6, 20, 12)
            style.text(painter, below, "…", 11, style.theme.dim, CENTRE)
        return QPointF(middle, y)
