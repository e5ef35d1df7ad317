"""Heading, sentence, stage and bars as one picture."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.merging.bars import paint_bars
from bpe_viz.paint.merging.heading import (
    HEADING_HEIGHT,
    SENTENCE_HEIGHT,
    paint_heading,
    paint_sentence,
)
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.merging.stage import Stage, page_in
from bpe_viz.paint.style import Style, fill
from bpe_viz.story.merging.stage_state import StageState

SCENE_SIZE = 1024, 576
SCENE_ZOOM = 1.15


def paint_scene(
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
    Stage(page, state, box).paint(painter)
    if state.frame.history:  # last, which is also the order in which a PDF is read
        paint_bars(painter, bars, style, state, page.tally)
