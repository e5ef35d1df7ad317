"""What each token's removal would cost, the line where the round cuts, and what has gone."""

from math import exp

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.core.support.wording import signed
from bpe_viz.paint.backdrop import Backdrop
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.style import RIGHT, Style, blend, ease, fill
from bpe_viz.paint.titles import paint_list_title
from bpe_viz.story.pruning.state import PRUNE, WEIGH, PruneState, cut_text, loss_text
from bpe_viz.story.pruning.steps import PruneStep

_ROW = 25
_MOST_BARS = 12
_MOST_CHOICES = 6
_MOST_REMOVED_CHIPS = 16

Hits = list[tuple[QRectF, int]]


def _line(box: QRectF, style: Style, row: int) -> QRectF:
    return QRectF(box.left(), box.top() + row * style.px(_ROW), box.width(), style.px(_ROW))


def _gone(painter: QPainter, chips: Chips, x: float, line: QRectF, id: int) -> None:
    theme = chips.style.theme
    hollow = chips.recoloured(chips[id], theme.card, theme.dim, theme.bar)
    chips.put(painter, x, round(line.center().y() - chips.height / 2), hollow)


def paint_losses(
    painter: QPainter, box: QRectF, style: Style, state: PruneState, backdrop: Backdrop
) -> Hits:
    """Paint the losses, or before Weigh the scores. Return each loss's box with its token."""
    frame, rows = state.frame, int(box.height() // style.px(_ROW))
    listed = min(frame.timeline.steps, max(0, (rows - 7) // 2))  # the same in every round
    room = max(4, min(_MOST_BARS, rows - 2 - (listed + 2 if listed else 0)))
    room = min(room, len(frame.before.cheapest) + 1 if frame.timeline.steps else room)
    chips = Chips(style, frame.before.snapshot, 12.5, longest=12)
    weighs = len(frame.before.cheapest) > 0 and (state.hidden or state.through(WEIGH) > 0)

    def draw_still(painter: QPainter) -> None:
        title = _line(box, style, 0)
        if weighs:
            note = "pick one" if state.hidden else "lowest first"
            paint_list_title(painter, title, style, "Loss if removed", 13, note)
        else:
            notes = "score (log probability)", "score"
            paint_list_title(painter, title, style, "Likeliest tokens", 13, *notes)
            _paint_scores(painter, box, chips, frame.before, room)
        if listed:
            below = box.adjusted(0, (room + 2.5) * style.px(_ROW), 0, 0)
            _paint_removed(painter, below, style, state, listed)

    key = frame, weighs, state.hidden, state.moment.step
    backdrop.paint(painter, box, style, key, draw_still)
    if not weighs:
        return []
    if not state.hidden:
        return _paint_bars(painter, box, chips, state, room)
    choices = frame.choices(min(room, _MOST_CHOICES))
    hits = [(_line(box, style, row), id) for row, id in enumerate(choices, 1)]
    for line, id in hits:
        chips.row(painter, line.left(), line, [id])
        style.text(painter, line, "?", 12, style.theme.dim, RIGHT)
    return hits


def _paint_scores(painter: QPainter, box: QRectF, chips: Chips, step: PruneStep, room: int) -> None:
    """Paint the likeliest tokens, each with a bar in proportion to its probability."""
    style, ids, scores = chips.style, step.likeliest(room), step.model.scores
    left = box.left() + max((chips[id].width for id in ids), default=0) + style.px(10)
    longest = max(0, box.right() - left - style.px(50))
    for row, id in enumerate(ids, 1):
        line, width = _line(box, style, row), max(2, longest * exp(scores[id] - scores[ids[0]]))
        chips.row(painter, line.left(), line, [id])
        bar = QRectF(left, line.center().y() - style.px(6.5), width, style.px(13))
        fill(painter, bar, style.theme.bar, 2)
        style.text(painter, line, signed(scores[id], 2), 12, style.theme.dim, RIGHT)


def _paint_bars(painter: QPainter, box: QRectF, chips: Chips, state: PruneState, room: int) -> Hits:
    frame, style, theme = state.frame, chips.style, chips.style.theme
    bars, step, weigh = frame.bars(room), frame.before, state.through(WEIGH)
    ids = [*bars.first, *bars.last, *bars.staying]
    cut, gone = ease(weigh, 0.7, 1), ease(state.through(PRUNE), 0.2, 0.7)
    left = box.left() + max(chips[id].width for id in ids) + style.px(10)
    figures = max(style.width(loss_text(step.cost(id)), 12) for id in ids) + style.px(8)
    scale = max(0, box.right() - left - figures) / (max(map(step.cost, ids)) or 1)
    hits, row = Hits(), 1
    for at, id in enumerate(ids):
        if bars.skipped and at == len(bars.first):
            painter.setOpacity(ease(weigh, 0, 0.3))
            style.text(painter, _line(box, style, row), f"⋮  {bars.skipped:,} more", 12, theme.dim)
            row += 1
        line, goes = _line(box, style, row), bool(frame.goes[id])
        hits.append((line, id))
        shown = ease(weigh, 0.4 * at / len(ids), 0.4 * at / len(ids) + 0.3)
        painter.setOpacity(shown)
        is_weighed = state.focus is not None and state.focus.token == id
        if is_weighed:
            fill(painter, line.adjusted(-4, 1, 4, -1), theme.wash, 5)
        if goes and gone:
            _gone(painter, chips, line.left(), line, id)
            painter.setOpacity(1 - gone)
        chips.row(painter, line.left(), line, [id], float(is_weighed))
        painter.setOpacity(shown * (1 - 0.55 * gone if goes else 1))
        width = max(2, scale * step.cost(id) * shown)
        bar = QRectF(left, line.center().y() - style.px(6.5), width, style.px(13))
        fill(painter, bar, blend(theme.bar, theme.winner, cut if goes else 0), 2)
        painter.setOpacity(shown)
        style.run(painter, bar.right() + style.px(6), line, loss_text(step.cost(id)), 12)
        row += 1
        if goes and id == frame.going[-1]:
            painter.setOpacity(cut)
            _paint_cut(painter, _line(box, style, row), style, len(frame.going))
            row += 1
    painter.setOpacity(1)
    return hits


def _paint_cut(painter: QPainter, line: QRectF, style: Style, count: int) -> None:
    text = cut_text(count)
    width = line.width() - style.width(text, 11.5) - style.px(10)
    fill(painter, QRectF(line.left(), round(line.center().y()), width, 1), style.theme.dim, 0)
    style.text(painter, line, text, 11.5, style.theme.dim, RIGHT)


def _paint_removed(
    painter: QPainter, box: QRectF, style: Style, state: PruneState, rows: int
) -> None:
    done, dim = state.moment.step, style.theme.dim
    style.text(painter, _line(box, style, 0), "Removed so far", 13, weight=600)
    if not done:
        style.text(painter, _line(box, style, 1), "None yet.", 12, dim)
    for row, number in enumerate(range(max(0, done - rows) + 1, done + 1), 1):
        frame, line = state.frame.timeline.frame(number), _line(box, style, row)
        sizes = f"{frame.before.size:,} → {frame.after.size:,}"
        style.text(painter, line, str(number), 11.5, dim)
        style.text(painter, line, sizes, 11.5, dim, RIGHT)
        chips = Chips(style, frame.before.snapshot, 11.5, longest=10)
        x, end = line.left() + style.px(18), line.right() - style.width(sizes, 11.5) - style.px(16)
        for id in frame.going[:_MOST_REMOVED_CHIPS].tolist():
            if x + chips[id].width > end:
                style.run(painter, x, line, "…", 11.5, dim)
                break
            _gone(painter, chips, x, line, id)
            x += chips[id].width + chips.gap + 1
