"""The leading pairs as bars: they rise in Count, light up in Pick, and re-rank in Merge."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.core.pairs import Pair
from bpe_viz.story.moment import Beat
from bpe_viz.story.stage_state import StageState
from bpe_viz.ui.paint.chips import Chips
from bpe_viz.ui.paint.motion import blend, ease, mix
from bpe_viz.ui.paint.stage import SWEEP
from bpe_viz.ui.paint.style import RIGHT, WRAPPED, Style, fill, ring

ROW = 27
TITLE = 28


@dataclass(frozen=True)
class Bar:
    pair: Pair
    row: float
    count: float
    opacity: float = 1
    note: str = ""
    note_opacity: float = 0


def bars_of(state: StageState, rows: int) -> list[Bar]:
    frame = state.frame
    leaders = list(frame.bars[:rows])
    if frame.facts and frame.pair not in dict(leaders):  # a forced pair
        leaders[-1] = frame.facts.pair, frame.facts.count
    pick, merge = state.through(Beat.PICK), state.through(Beat.MERGE)
    tied = bool(frame.facts and frame.facts.tied > 1 and not frame.facts.forced)

    def tie(count: int) -> str:
        return "tied" if tied and count == leaders[0][1] else ""

    if state.predicting:  # rank would give the winner away, and after the merge the next one
        tokens = frame.snapshot.vocabulary.tokens
        by_text = sorted((pair for pair, _ in leaders), key=lambda p: (tokens[p[0]], tokens[p[1]]))
        ranked = 0 if state.hidden else ease(pick, 0, 0.6)
        return [
            Bar(pair, mix(by_text.index(pair), row, ranked), count, 1, tie(count), ranked)
            for row, (pair, count) in enumerate(leaders)
        ]
    if not merge:
        fade = 1 - ease(state.through(Beat.COUNT), 0, SWEEP[0])
        return [
            Bar(pair, row, count, 1, tie(count), ease(pick, 0.4, 0.9) * (1 - fade))
            for row, (pair, count) in enumerate(leaders)
        ]

    resized, slid = ease(merge, 0.15, 0.55), ease(merge, 0.5, 1)
    was = {pair: row for row, (pair, _) in enumerate(leaders)}
    later = dict(list(frame.next_bars[0].items())[:rows])
    bars = [
        Bar(
            pair,
            row,
            count * (1 - resized) if pair == frame.pair else count,
            1 - ease(merge, 0.4, 0.65),
        )
        for row, (pair, count) in enumerate(leaders)
        if pair not in later
    ]
    for row, (pair, (before, after)) in enumerate(later.items()):
        note = "" if before == after else f"−{before - after:,}" if before else "new"
        if pair in was:
            bars.append(
                Bar(pair, mix(was[pair], row, slid), mix(before, after, resized), 1, note, resized)
            )
        else:
            arrived = ease(merge, 0.7, 1)
            bars.append(Bar(pair, row + 0.6 * (1 - arrived), after, arrived, note, 1))
    return bars


def rows_in(box: QRectF, style: Style) -> int:
    return max(1, int(box.height() - style.px(TITLE)) // style.px(ROW))


def _label_width(chips: Chips, pairs: list[Pair], width: float) -> float:
    widest = max((chips.width(pair) for pair in pairs), default=0)
    return min(max(widest + chips.style.px(10), 0.26 * width), 0.6 * width)


def paint_bars(
    painter: QPainter, box: QRectF, style: Style, state: StageState
) -> list[tuple[QRectF, Pair]]:
    """Gives each bar's row, top first."""
    frame, theme, rows = state.frame, style.theme, rows_in(box, style)
    count, pick, merge = map(state.through, Beat)
    after = bool(merge) and not state.predicting and frame.pair is not None
    bars = bars_of(state, rows) if frame.bars else []
    total = frame.next_bars[1] if after and merge > 0.5 else frame.pairs
    title = QRectF(box.left(), box.top(), box.width(), style.px(TITLE - 4))
    style.text(painter, title, "Pair counts", 14, weight=600)
    if not bars:
        why = "No pair is left." if frame.history else "Unknown: a tokenizer's file has no corpus."
        style.text(painter, box.adjusted(0, style.px(TITLE), 0, 0), why, 13, theme.dim, WRAPPED)
        return []
    shown = min(total, rows, len(frame.next_bars[0]) if after else len(frame.bars))
    amount = f"all {total}" if shown == total else f"top {shown} of {total:,}"
    amount = f"top {shown}, unranked" if state.hidden else amount
    style.text(painter, title, amount if total else "none left", 12, theme.dim, RIGHT)

    room = 0.6 * box.width() - style.px(10)
    for longest in (28, 9, 6, 4):
        chips = Chips(style, frame.snapshot, 12.5, state.token, longest)
        if all(chips.width(bar.pair) <= room for bar in bars):
            break
    top = float(frame.bars[0][1])
    labels = _label_width(chips, [pair for pair, _ in frame.bars[:rows]], box.width())
    if after and (later := list(frame.next_bars[0].items())[:rows]):
        top = mix(top, later[0][1][1], ease(merge, 0.5, 1))
        wanted = _label_width(chips, [pair for pair, _ in later], box.width())
        labels = mix(labels, wanted, ease(merge, 0.5, 0.8))
    numbers = style.width(f"{frame.bars[0][1]:,}", 12.5, 700) + style.px(40)
    longest_bar = max(8.0, box.width() - labels - numbers)
    emptied, risen = ease(count, 0, SWEEP[0]), ease(count, *SWEEP)

    hits = []
    for bar in bars:
        if not bar.opacity:
            continue
        painter.setOpacity(bar.opacity)
        y = box.top() + style.px(TITLE) + round(bar.row * style.px(ROW))
        line = QRectF(box.left(), y, box.width(), style.px(ROW))
        if bar.pair == state.pair:
            fill(painter, line.adjusted(-4, 0, 4, 0), theme.wash, 5)
        lit = ease(pick, 0.1, 0.55) if bar.pair == frame.pair else 0
        chips.row(painter, line.left(), line, bar.pair, lit)
        hits.append((line, bar.pair))
        left = line.left() + labels
        if state.hidden and state.hide_counts:
            style.run(painter, left, line, "?", 12.5, theme.dim)
            continue
        length = max(3.0, longest_bar * min(1.0, bar.count / top))
        body = QRectF(left, line.center().y() - style.px(8), length, style.px(16))
        colour, number = blend(theme.bar, theme.winner, lit), bar.count
        if count < 1:  # the last round's bars pale, and this round's count fills them again
            fill(painter, body, blend(colour, theme.base, emptied), 3)
            body.setWidth(length * risen)
            number *= risen if emptied == 1 else 1
        if body.width() > 1:
            fill(painter, body, colour, 3)
            if style.outlined:
                ring(painter, body, theme.outline, 3, 1)
        x, weight = left + length + style.px(6), 700 if lit > 0.5 else 400
        x = style.run(painter, x, line, f"{round(number):,}", 12.5, weight=weight)
        if bar.note and bar.note_opacity:
            painter.setOpacity(bar.opacity * bar.note_opacity)
            style.run(
                painter,
                x + style.px(5),
                line.adjusted(0, 0, style.px(12), 0),
                bar.note,
                11,
                theme.accent,
                600,
            )
    painter.setOpacity(1)
    return sorted(hits, key=lambda hit: hit[0].top())
