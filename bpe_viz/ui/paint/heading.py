"""The round's number, its merge as an equation, and the sentence under them."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from bpe_viz.story.moment import Beat
from bpe_viz.story.stage_state import StageState
from bpe_viz.ui.paint.chips import Chips
from bpe_viz.ui.paint.motion import ease
from bpe_viz.ui.paint.style import WRAPPED, Style, font_of

HEADING_HEIGHT = 40
SENTENCE_HEIGHT = 38  # two lines


def paint_heading(painter: QPainter, box: QRectF, style: Style, state: StageState) -> Chips:
    frame, dim = state.frame, style.theme.dim
    exists = frame.round <= frame.rounds
    title = f"{frame.noun} {frame.round:,}" if exists else "No merges"
    x = style.run(painter, box.left(), box, title, 23, weight=600) + style.px(8)
    if exists:
        x = style.run(painter, x, box.translated(0, style.px(3)), f"of {frame.rounds:,}", 14, dim)
    x += style.px(22)
    shown = 0 if state.hidden else ease(state.through(Beat.PICK), 0.2, 0.7)
    if not (frame.pair and shown):
        return Chips(style, frame.snapshot)

    name = f"id {frame.made}" + (" · forced" if frame.facts and frame.facts.forced else "")
    room = box.right() - x - style.px(66) - style.width(name, 13)
    for size, longest in ((20, 28), (17, 28), (14, 28), (13, 12), (12, 7), (11, 4)):
        chips = Chips(style, frame.snapshot, size, state.token, longest)
        if chips.width([*frame.pair, frame.made]) <= room:
            break
    lit = 1 - ease(state.through(Beat.MERGE), 0.3, 0.7)
    painter.setOpacity(shown)
    for id, sign in zip(frame.pair, "+→", strict=True):
        x = chips.row(painter, x, box, [id], lit) + style.px(7)
        x = style.run(painter, x, box, sign, 17, dim) + style.px(7)
    x = chips.row(painter, x, box, [frame.made])
    style.run(painter, x + style.px(9), box, name, 13, dim)
    painter.setOpacity(1)
    return chips


def paint_sentence(painter: QPainter, box: QRectF, style: Style, sentence: str) -> None:
    """In smaller type if it would not fit."""
    for size in (14, 13, 12, 11, 10):
        needed = QFontMetricsF(font_of(style.px(size))).boundingRect(box, WRAPPED, sentence)
        if needed.height() <= box.height():
            break
    colour = style.theme.ink if style.outlined else style.theme.dim
    style.text(painter, box, sentence, size, colour, WRAPPED)
