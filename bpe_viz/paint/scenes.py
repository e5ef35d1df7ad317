"""A whole round as one picture, and the table that finds the painter for a frame."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.backdrop import Backdrop
from bpe_viz.paint.merging.bars import paint_bars
from bpe_viz.paint.merging.heading import (
    HEADING_HEIGHT,
    SENTENCE_HEIGHT,
    paint_heading,
    paint_sentence,
)
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.merging.stage import StagePainter, page_in
from bpe_viz.paint.pruning.losses import paint_losses
from bpe_viz.paint.pruning.stage import PruneStagePainter, paint_prune_heading
from bpe_viz.paint.style import Style, fill
from bpe_viz.story.merging.frame import MergeFrame, StageState
from bpe_viz.story.moment import Moment
from bpe_viz.story.pruning.state import PruneState
from bpe_viz.story.pruning.timeline import PruneFrame
from bpe_viz.story.timeline import Frame

SCENE_SIZE = 1024, 576
SCENE_ZOOM = 1.15


def paint_merge_scene(
    painter: QPainter, box: QRectF, style: Style, state: StageState, pager: Pager
) -> None:
    margin = style.px(20)
    box = box.adjusted(margin, margin * 0.8, -margin, -margin * 0.7)
    bars = box.adjusted(box.width() - style.px(232), style.px(8), 0, 0)
    if state.frame.history:
        fill(painter, QRectF(bars.left() - margin, box.top(), 1, box.height()), style.theme.line, 0)
        box.setRight(bars.left() - 1.6 * margin)
    line = QRectF(
        box.left() + style.px(5), box.top(), box.width() - style.px(5), style.px(HEADING_HEIGHT)
    )
    paint_heading(painter, line, style, state)
    line.moveTop(line.bottom() + style.px(6))
    line.setHeight(style.px(SENTENCE_HEIGHT))
    paint_sentence(painter, line, style, state.sentence)
    box.setTop(line.bottom())
    page = page_in(pager, style, state, box)
    StagePainter(page, state, box).paint(painter)
    if state.frame.history:  # last, which is also the order in which a PDF is read
        paint_bars(painter, bars, style, state, page.tally)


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
    PruneStagePainter().paint(painter, box, style, state)
    paint_losses(painter, side, style, state, Backdrop())


def _paint_merge_frame(
    painter: QPainter, box: QRectF, style: Style, frame: MergeFrame, moment: Moment, pager: Pager
) -> None:
    state = StageState(frame, moment, frame.passage, only_occurrences=frame.is_sparse)
    paint_merge_scene(painter, box, style, state, pager)


def _paint_prune_frame(
    painter: QPainter, box: QRectF, style: Style, frame: PruneFrame, moment: Moment, pager: Pager
) -> None:
    paint_prune_scene(painter, box, style, PruneState(frame, moment, frame.focus))


_PAINTERS: dict[type, Callable[[QPainter, QRectF, Style, Any, Moment, Pager], None]] = {
    MergeFrame: _paint_merge_frame,
    PruneFrame: _paint_prune_frame,
}


def paint_frame(
    painter: QPainter, box: QRectF, style: Style, frame: Frame, moment: Moment, pager: Pager
) -> None:
    """Paint a moment of any round, with nothing selected. `pager` keeps the place in the text."""
    _PAINTERS[type(frame)](painter, box, style, frame, moment, pager)
