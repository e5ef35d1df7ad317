"""The round's number, its merge as an equation, and the sentence under them."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import WRAPPED, Style, ease, font_of
from bpe_viz.paint.titles import paint_round_title
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.moment import Beat
from bpe_viz.story.scripts import begun_note

HEADING_HEIGHT = 40
SENTENCE_HEIGHT = 38  # two lines


def equation_fades(state: StageState) -> tuple[float, float]:
    """Return how far the equation has appeared, and how much its pair is lit."""
    shown = 0 if state.hidden else ease(state.through(Beat.PICK), 0.2, 0.7)
    return shown, 1 - ease(state.through(Beat.MERGE), 0.3, 0.7)


def paint_heading(painter: QPainter, box: QRectF, style: Style, state: StageState) -> Chips:
    frame = state.frame
    if frame.round <= frame.rounds:
        x = paint_round_title(painter, box, style, f"Round {frame.round:,}", f"of {frame.rounds:,}")
    else:
        x = paint_round_title(painter, box, style, "No merges")
    shown, lit = equation_fades(state)
    if not (frame.pair and shown):
        return Chips(style, frame.snapshot)
    painter.setOpacity(shown)
    chips = _paint_equation(
        painter, QRectF(QPointF(x, box.top()), box.bottomRight()), style, state, lit
    )
    painter.setOpacity(1)
    return chips


def _paint_equation(
    painter: QPainter, box: QRectF, style: Style, state: StageState, lit: float
) -> Chips:
    """Paint `a + b → ab`. If room runs out, drop the notes and `ab`, then cut the labels."""
    frame, dim = state.frame, style.theme.dim
    assert frame.pair
    forced = "forced" if frame.facts and frame.facts.forced else ""
    notes = [begun_note(frame.snapshot.token(frame.made)), forced]
    short, long = (
        " · ".join(filter(None, parts)) for parts in (notes, [f"id {frame.made}", *notes])
    )
    whole = (*frame.pair, frame.made)
    for ids, note, size, longest in (
        *((whole, long, size, 64) for size in (20, 17, 14)),
        *((whole, short, size, 64) for size in (17, 14, 12)),
        *((whole, forced, size, 64) for size in (17, 14, 12)),
        *((frame.pair, forced, size, 64) for size in (17, 14, 12)),
        *((frame.pair, "", 11, longest) for longest in (64, 28, 12, 7, 4)),
    ):
        chips = Chips(style, frame.snapshot, size, state.token, longest)
        signs = style.px(28) * (len(ids) - 1) + (style.width(note, 13) + style.px(9) if note else 0)
        if chips.width(ids) + signs <= box.width():
            break
    else:  # half an equation would mislead, and the bars show the pair too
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
