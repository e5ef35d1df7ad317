"""A round of pruning as one picture."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.merging.heading import HEADING_HEIGHT, SENTENCE_HEIGHT, paint_sentence
from bpe_viz.paint.pruning.losses import paint_losses
from bpe_viz.paint.pruning.stage import paint_prune_heading, paint_prune_stage
from bpe_viz.paint.style import Style, fill
from bpe_viz.story.pruning.state import PruneState


def paint_prune_scene(painter: QPainter, box: QRectF, style: Style, state: PruneState) -> None:
    margin = style.px(20)
    box = box.adjusted(margin, margin * 0.8, -margin, -margin * 0.7)
    side = box.adjusted(box.width() - style.px(232), style.px(8), 0, 0)
    fill(painter, QRectF(side.left() - margin, box.top(), 1, box.height()), style.theme.line, 0)
    box.setRight(side.left() - 2 * margin)
    line = QRectF(box.left(), box.top(), box.width(), style.px(HEADING_HEIGHT))
    paint_prune_heading(painter, line, style, state)
    line.moveTop(line.bottom() + style.px(6))
    line.setHeight(style.px(SENTENCE_HEIGHT))
    paint_sentence(painter, line, style, state.sentence)
    box.setTop(line.bottom())
    paint_prune_stage(painter, box, style, state)
    paint_losses(painter, side, style, state)
