"""WordPiece's score as a fraction: in words at first, then with the winner's counts."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.paging import MOST_LISTED
from bpe_viz.paint.style import Style, ease, fill
from bpe_viz.story.merging.frame import StageState
from bpe_viz.story.merging.standings import score_text
from bpe_viz.story.moment import Beat

_BAND = 58  # the fraction's height, where it stands under running text
_SIDE = 0.5  # its share of the width, where it stands beside a short list of words
_SIZES = ((19, 12), (17, 12), (15, 12), (13, 12), (11, 8), (10, 4))  # each with its longest label

_Term = str | tuple[int, ...]  # text, or the ids of tokens


def share_stage(box: QRectF, style: Style, state: StageState) -> tuple[QRectF, QRectF | None]:
    """Divide the stage into a box for the text, and one for the fraction if that is shown."""
    if not (state.frame.by_ratio and state.frame.pair):
        return box, None
    passage = state.passage
    is_list = passage.distinct and len(passage.order) <= MOST_LISTED
    is_low = box.height() < 3 * style.px(_BAND)
    if (is_list or is_low) and box.width() > style.px(540):
        text = box.adjusted(0, 0, -min(round(box.width() * _SIDE), style.px(440)), 0)
        return text, box.adjusted(text.width(), 0, 0, 0)
    if is_low:
        return box, None
    text = box.adjusted(0, 0, 0, -style.px(_BAND))
    return text, box.adjusted(0, text.height(), 0, 0)


def _width(chips: Chips, parts: list[_Term]) -> float:
    return sum(
        chips.style.width(part, chips.size) if isinstance(part, str) else chips.width(part) + 1
        for part in parts
    )


def _paint_line(
    painter: QPainter, chips: Chips, line: QRectF, parts: list[_Term], colour: str
) -> None:
    x = line.center().x() - _width(chips, parts) / 2
    for part in parts:
        if isinstance(part, str):
            x = chips.style.run(painter, x, line, part, chips.size, colour)
        else:
            x = chips.row(painter, x, line, part) + 1


def paint_fraction(painter: QPainter, box: QRectF, style: Style, state: StageState) -> None:
    frame, theme = state.frame, style.theme
    assert frame.pair
    shown = 0 if state.hidden else ease(state.through(Beat.PICK), 0.2, 0.8)
    above: list[_Term] = ["count of the pair"]
    below: list[_Term] = ["count of left  ×  count of right"]
    result, ink = "", theme.dim
    if shown > 0.5:
        (left, right), ratio = frame.pair, frame.scores[frame.pair]
        above = [f"{ratio.pair:,} of ", frame.pair]
        below = [f"{ratio.left:,} of ", (left,), f"  ×  {ratio.right:,} of ", (right,)]
        result, ink = f" = {score_text(ratio)}", theme.ink
    for size, longest in _SIZES:
        chips = Chips(style, frame.snapshot, size, state.token, longest)
        lead, tail = style.width("score =  ", size), style.width(result, size, 700)
        rule = max(_width(chips, above), _width(chips, below)) + style.px(14)
        if lead + rule + tail + 8 <= box.width() and 2 * chips.height + 9 <= box.height():
            break
    x, y = box.center().x() - (lead + rule + tail) / 2, round(box.center().y())
    middle = QRectF(x, y - chips.height / 2, box.right() - x, chips.height)
    painter.setOpacity(abs(2 * shown - 1))
    x = style.run(painter, x, middle, "score =  ", size, theme.dim)
    fill(painter, QRectF(x, y - 0.7, rule, 1.4), theme.dim, 0)
    _paint_line(painter, chips, QRectF(x, y - chips.height - 4, rule, chips.height), above, ink)
    _paint_line(painter, chips, QRectF(x, y + 4, rule, chips.height), below, ink)
    style.run(painter, x + rule + 2, middle, result, size, weight=700)
    painter.setOpacity(1)
