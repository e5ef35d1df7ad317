"""The leading pairs as bars: they are tallied in Count, light up in Pick, and re-rank in Merge."""

from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from bpe_viz.core.pairs import Pair
from bpe_viz.story.moment import Beat
from bpe_viz.story.scripts import joint_note
from bpe_viz.story.stage_state import StageState
from bpe_viz.story.tally import Tally
from bpe_viz.ui.paint.chips import Chips
from bpe_viz.ui.paint.motion import blend, ease, mix
from bpe_viz.ui.paint.style import RIGHT, WRAPPED, Style, fill, ring

ROW = 27
TITLE = 28
_GLIDE = (0, 0.012, 0.024, 0.036)  # a bar's row is the mean of its ranks so long ago, in beats


@dataclass(frozen=True)
class Bar:
    pair: Pair
    row: float
    count: float
    opacity: float = 1
    note: str = ""
    note_opacity: float = 0


def is_counting(state: StageState) -> bool:
    """The very start is no part of it: there the bars show the corpus as it is."""
    return 0 < state.through(Beat.COUNT) < 1


def _tallied(state: StageState, tally: Tally, rows: int) -> list[Bar]:
    progress = state.through(Beat.COUNT)
    rankings = [
        tally.ranked(tally.swept(progress - ago)) for ago in _GLIDE[: 1 if state.at_rest else None]
    ]
    ranks = [{pair: rank for rank, (pair, _) in enumerate(ranked[:rows])} for ranked in rankings]
    return [
        Bar(pair, sum(earlier.get(pair, rank) for earlier in ranks) / len(ranks), count)
        for rank, (pair, count) in enumerate(rankings[0][:rows])
    ]


def bars_of(state: StageState, tally: Tally, rows: int) -> list[Bar]:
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
        if is_counting(state):
            so_far = dict(tally.ranked(tally.swept(state.through(Beat.COUNT))))
            leaders = [(pair, so_far.get(pair, 0)) for pair, _ in leaders]
        return [
            Bar(pair, mix(by_text.index(pair), row, ranked), count, 1, tie(count), ranked)
            for row, (pair, count) in enumerate(leaders)
        ]
    if is_counting(state):
        return _tallied(state, tally, rows)
    if not merge:
        return [
            Bar(pair, row, count, 1, tie(count), ease(pick, 0.4, 0.9))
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


class _Labels:
    """Each pair as chips, with a word on what its fragments are. Only the long ones are cut."""

    def __init__(self, style: Style, state: StageState, width: float) -> None:
        self._style, self._width = style, width
        sizes = (12.5, 28), (10.5, 28), (10.5, 12), (10.5, 6), (10.5, 3)
        snapshot = state.frame.snapshot
        self._choices = [Chips(style, snapshot, size, state.token, most) for size, most in sizes]

    def chips(self, pair: Pair) -> Chips:
        room = 0.68 * self._width - self._style.px(8)
        return next((c for c in self._choices if c.width(pair) <= room), self._choices[-1])

    def note(self, pair: Pair) -> str:
        left, right = (self._choices[0][id] for id in pair)
        return joint_note(left.data, right.data) if left.is_fragment or right.is_fragment else ""

    def column(self, pairs: Iterable[Pair]) -> float:
        def width(pair: Pair) -> float:
            note = self.note(pair)
            return self.chips(pair).width(pair) + (
                self._style.width(note, _note_size(note)) + 6 if note else 0
            )

        widest = max(map(width, pairs), default=0) + self._style.px(8)
        return min(max(widest, 0.26 * self._width), 0.68 * self._width)


def _note_size(note: str) -> float:
    return 13 if len(note) < 3 else 10.5


def _paint_title(
    painter: QPainter, box: QRectF, style: Style, state: StageState, rows: int
) -> None:
    frame, merge = state.frame, state.through(Beat.MERGE)
    line = QRectF(box.left(), box.top(), box.width(), style.px(TITLE - 4))
    counting = is_counting(state) and bool(frame.bars)
    style.text(painter, line, "Pair counts so far" if counting else "Pair counts", 14, weight=600)
    if counting or not frame.bars:
        return
    after = merge > 0.5 and not state.predicting and frame.pair is not None
    total = frame.next_bars[1] if after else frame.pairs
    shown = min(total, rows, len(frame.next_bars[0]) if after else len(frame.bars))
    amount = f"all {total}" if shown == total else f"top {shown} of {total:,}"
    amount = f"top {shown}, unranked" if state.hidden else amount
    style.text(painter, line, amount if total else "none left", 12, style.theme.dim, RIGHT)


def paint_bars(
    painter: QPainter, box: QRectF, style: Style, state: StageState, tally: Tally
) -> list[tuple[QRectF, Pair]]:
    """Gives each bar's row, top first."""
    frame, theme, rows = state.frame, style.theme, rows_in(box, style)
    count, pick, merge = map(state.through, Beat)
    _paint_title(painter, box, style, state, rows)
    if not frame.bars:
        why = "No pair is left." if frame.history else "Unknown: a tokenizer's file has no corpus."
        style.text(painter, box.adjusted(0, style.px(TITLE), 0, 0), why, 13, theme.dim, WRAPPED)
        return []
    bars, labels = bars_of(state, tally, rows), _Labels(style, state, box.width())
    top, column = float(frame.bars[0][1]), labels.column(pair for pair, _ in frame.bars[:rows])
    latest = None
    if is_counting(state):
        swept = tally.swept(count)
        top = max([tally.top_in_view, *(bar.count for bar in bars)])
        if swept.in_view and not (swept.rest or state.hidden):
            latest = tally.seen[swept.in_view - 1].pair
    elif merge and not state.predicting and (later := list(frame.next_bars[0].items())[:rows]):
        top = mix(top, later[0][1][1], ease(merge, 0.5, 1))
        column = mix(column, labels.column(pair for pair, _ in later), ease(merge, 0.5, 0.8))
    numbers = style.width(f"{frame.bars[0][1]:,}", 12.5, 700) + style.px(40)
    longest_bar = max(8.0, box.width() - column - numbers)

    hits = []
    for bar in reversed(bars):  # a bar that overtakes passes in front
        if not bar.opacity:
            continue
        painter.setOpacity(bar.opacity)
        y = box.top() + style.px(TITLE) + round(bar.row * style.px(ROW))
        line = QRectF(box.left(), y, box.width(), style.px(ROW))
        if bar.pair == state.pair:
            fill(painter, line.adjusted(-4, 0, 4, 0), theme.wash, 5)
        elif is_counting(state):
            fill(painter, line.adjusted(0, 2, 0, -2), theme.card, 0)
        lit = ease(pick, 0.1, 0.55) if bar.pair == frame.pair else 0
        x = labels.chips(bar.pair).row(painter, line.left(), line, bar.pair, lit)
        hits.append((line, bar.pair))
        left = max(line.left() + column, x + 4)
        if (note := labels.note(bar.pair)) and left - x > style.px(16):
            room = QRectF(x + 5, line.top(), left - x - 7, line.height())
            style.text(painter, room, note, _note_size(note), theme.dim)
        if state.hidden and state.hide_counts:
            style.run(painter, left, line, "?", 12.5, theme.dim)
            continue
        length = max(3.0, longest_bar * min(1.0, bar.count / top))
        body = QRectF(left, line.center().y() - style.px(8), length, style.px(16))
        colour = theme.accent if bar.pair == latest else blend(theme.bar, theme.winner, lit)
        fill(painter, body, colour, 3)
        if style.outlined:
            ring(painter, body, theme.outline, 3, 1)
        x, weight = left + length + style.px(6), 700 if lit > 0.5 or bar.pair == latest else 400
        x = style.run(painter, x, line, f"{round(bar.count):,}", 12.5, weight=weight)
        if bar.note and bar.note_opacity:
            painter.setOpacity(bar.opacity * bar.note_opacity)
            wider = line.adjusted(0, 0, style.px(12), 0)
            style.run(painter, x + style.px(5), wider, bar.note, 11, theme.accent, 600)
    painter.setOpacity(1)
    return sorted(hits, key=lambda hit: hit[0].top())
