"""The round's number, its merge as an equation, and the sentence under them."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import WRAPPED, Style, ease, font_of
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.moment import Beat
from bpe_viz.story.scripts import script_begun

HEADING_HEIGHT = 40
SENTENCE_HEIGHT = 38  # two lines


def paint_heading(painter: QPainter, box: QRectF, style: Style, state: StageState) -> Chips:
    frame, dim = state.frame, style.theme.dim
    exists = frame.round <= frame.rounds
    title = f"Round {frame.round:,}" if exists else "No merges"
    x = style.run(painter, box.left(), box, title, 23, weight=600) + style.px(8)
    if exists:
        x = style.run(painter, x, box.translated(0, style.px(3)), f"of {frame.rounds:,}", 14, dim)
    x += style.px(22)
    shown = 0 if state.hidden else ease(state.through(Beat.PICK), 0.2, 0.7)
    if not (frame.pair and shown):
        return Chips(style, frame.snapshot)

    lit = 1 - ease(state.through(Beat.MERGE), 0.3, 0.7)
    painter.setOpacity(shown)
    chips = _paint_equation(
        painter, QRectF(QPointF(x, box.top()), box.bottomRight()), style, state, lit
    )
    painter.setOpacity(1)
    return chips


def _paint_equation(
    painter: QPainter, box: QRectF, style: Style, state: StageState, lit: float
) -> Chips:
    """Paint `a + b → ab`. If room runs out, drop the id, then the new token, then cut labels."""
    frame, dim = state.frame, style.theme.dim
    assert frame.pair
    script = script_begun(frame.snapshot.token(frame.made))
    notes = [
        f"begins a character: {script}" if script else "",
        "forced" if frame.facts and frame.facts.forced else "",
    ]
    short, long = (
        " · ".join(filter(None, parts)) for parts in (notes, [f"id {frame.made}", *notes])
    )
    whole = (*frame.pair, frame.made)
    for ids, note, size, longest in (
        *((whole, long, size, 64) for size in (20, 17, 14)),
        *((whole, short, size, 64) for size in (17, 14, 12)),
        *((frame.pair, short, size, 64) for size in (17, 14, 12)),
        *((frame.pair, "", 11, longest) for longest in (64, 28, 12, 7, 4)),
    ):
        chips = Chips(style, frame.snapshot, size, state.token, longest)
        signs = style.px(28) * (len(ids) - 1) + (style.width(note, 13) + style.px(9) if note else 0)
        if chips.width(ids) + signs <= box.width():
            break
    else:  # half an equation would mislead, and the sentence below names the pair
        return chips
    backwards = chips.right_to_left(frame.pair)
    if backwards:
        ids = (ids[1], ids[0], *ids[2:])
    x, y = box.left(), round(box.center().y() - chips.height / 2)
    for id, sign in zip(ids, ("", "+", "→"), strict=False):
        if sign:
            x = style.run(painter, x + style.px(7), box, sign, 17, dim) + style.px(7)
        x = chips.draw(painter, x, y, id, 0 if sign == "→" else lit, backwards)
    style.run(painter, x + style.px(9), box, note, 13, dim)
    return chips


def paint_sentence(painter: QPainter, box: QRectF, style: Style, sentence: str) -> None:
    """Paint the caption, in smaller type if it would not fit."""
    for size in (14, 13, 12, 11, 10):
        needed = QFontMetricsF(font_of(style.px(size))).boundingRect(box, WRAPPED, sentence)
        if needed.height() <= box.height():
            break
    colour = style.theme.ink if style.outlined else style.theme.dim
    style.text(painter, box, sentence, size, colour, WRAPPED)
