"""The leading pairs as bars: they are tallied in Count, light up in Pick, and re-rank in Merge."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.merging.bar_motion import (
    Bar,
    bars_of,
    is_counting,
    is_too_rare,
    pairs_at_rest,
    scored,
)
from bpe_viz.paint.style import (
    RIGHT,
    WRAPPED,
    Style,
    blend,
    brush_of,
    ease,
    fill,
    mix,
    ring,
    stroke,
)
from bpe_viz.paint.titles import first_fitting, paint_list_title
from bpe_viz.story.merging.frame import MergeFrame, StageState
from bpe_viz.story.merging.standings import pair_name, short_score_text
from bpe_viz.story.merging.tally import Tally
from bpe_viz.story.moment import Beat
from bpe_viz.story.scripts import joint_note

ROW = 27
TITLE = 28
_FOOT = 22  # for what counting would have picked
_score_text = lru_cache(maxsize=256)(short_score_text)  # reducing a fraction is slow


def rows_in(box: QRectF, style: Style) -> int:
    return max(1, int(box.height() - style.px(TITLE)) // style.px(ROW))


class _Label(NamedTuple):
    chips: Chips
    note: str  # on what the pair's fragments make
    width: float


class _Labels:
    """Lays out each pair of a round once, as chips. Only the long ones are cut."""

    def __init__(self, style: Style, state: StageState, width: float) -> None:
        self._style, self._width = style, width
        sizes = (12.5, 28), (10.5, 28), (10.5, 12), (10.5, 6), (10.5, 3)
        snapshot = state.frame.snapshot
        self._choices = [Chips(style, snapshot, size, state.token, most) for size, most in sizes]
        self._known: dict[Pair, _Label] = {}

    def begin(self) -> "_Labels":
        for chips in self._choices:
            chips.begin()
        return self

    def __getitem__(self, pair: Pair) -> _Label:
        if pair not in self._known:
            self._known[pair] = self._laid_out(pair)
        return self._known[pair]

    def _laid_out(self, pair: Pair) -> _Label:
        room = 0.68 * self._width - self._style.px(8)
        chips = next((c for c in self._choices if c.width(pair) <= room), self._choices[-1])
        left, right, width = chips[pair[0]], chips[pair[1]], chips.width(pair)
        note = joint_note(left.data, right.data) if left.is_fragment or right.is_fragment else ""
        with_note = width + self._style.width(note, _note_size(note)) + 6
        fits = note and with_note <= room
        return _Label(chips, note, with_note) if fits else _Label(chips, "", width)

    def column(self, pairs: Iterable[Pair]) -> float:
        widest = max([self[pair].width for pair in pairs], default=0) + self._style.px(8)
        return min(max(widest, 0.26 * self._width), 0.68 * self._width)


_last_labels: WeakKeyDictionary[MergeFrame, tuple[object, _Labels]] = WeakKeyDictionary()


def _labels_of(style: Style, state: StageState, width: float) -> _Labels:
    key, last = (style, state.token, width), _last_labels.get(state.frame)
    if last is None or last[0] != key:
        last = _last_labels[state.frame] = key, _Labels(style, state, width)
    return last[1].begin()


def _note_size(note: str) -> float:
    return 13 if len(note) < 3 else 10.5


def _paint_title(
    painter: QPainter, box: QRectF, style: Style, state: StageState, rows: int, counts: float
) -> None:
    """Paint the heading. `counts` is the width of the column of counts beside the scores."""
    frame, merge = state.frame, state.through(Beat.MERGE)
    line = QRectF(box.left(), box.top(), box.width(), style.px(TITLE - 4))
    if scored(state) > 0.5 and frame.bars:
        x = style.run(painter, line.left(), line, "Pair scores", 14, weight=600)
        style.text(painter, line, "count", 11.5, style.theme.dim, RIGHT)
        line.adjust(0, 0, -counts, 0)
        score = first_fitting(style, line.right() - x - style.px(4), 11.5, "score")
        style.text(painter, line, score, 11.5, style.theme.dim, RIGHT)
        return
    if is_counting(state) or not frame.bars:
        paint_list_title(painter, line, style, "Pair counts" + " so far" * bool(frame.bars), 14)
        return
    after = merge > 0.5 and not state.predicting and frame.pair is not None
    total = frame.next_bars[1] if after else frame.pairs
    shown = len(pairs_at_rest(frame, rows, after))
    if not total:
        notes = ["none left"]
    elif state.hidden:
        notes = [f"the best {shown}, in no order", "in no order"]
    elif shown == total:
        notes = [f"all {total} pairs" if total > 1 else "the only pair", f"all {total}"]
    else:
        notes = [f"showing {shown} of {total:,}", f"{shown} of {total:,}"]
    paint_list_title(painter, line, style, "Pair counts", 14, *notes)


def _paint_by_count(painter: QPainter, line: QRectF, style: Style, state: StageState) -> None:
    """Say what BPE would have picked, for as long as this round's scores are on show."""
    frame = state.frame
    opacity = ease(state.through(Beat.PICK), 0.5, 0.9)
    if not state.predicting:
        opacity *= 1 - ease(state.through(Beat.MERGE), 0.1, 0.4)
    if state.hidden or not (opacity and frame.pair):
        return
    pair = frame.counted[0][0]
    name = "it" if pair == frame.pair else pair_name(frame.snapshot, pair)
    text = f"By count, {name} would win{' too' if pair == frame.pair else ''}."
    size = next((size for size in (12.5, 11.5) if style.width(text, size) <= line.width()), 10)
    painter.setOpacity(opacity)
    style.text(painter, line, text, size, style.theme.dim)
    painter.setOpacity(1)


def _paint_passed_over(
    painter: QPainter, room: QRectF, style: Style, count: str, reason: str
) -> None:
    """Strike out a pair's count and give the reason, in place of a bar."""
    x = style.run(painter, room.left(), room, count, 12.5, style.theme.dim)
    stroke(painter, style.theme.dim, 1)
    painter.drawLine(QLineF(room.left() - 1, room.center().y(), x + 1, room.center().y()))
    x, whole = x + style.px(7), f"passed over: {reason}"
    text = whole if x + style.width(whole, 11.5) <= room.right() else reason
    style.run(painter, x, room, text, 11.5, style.theme.dim)


def _score_columns(style: Style, bars: list[Bar]) -> tuple[float, float]:
    """Return the widths of the columns of scores and of counts, each with a gap before it."""
    scores = (style.width(_score_text(bar.score), 12.5, 700) for bar in bars if bar.score)
    counts = (style.width(f"{round(bar.count):,}", 12.5) for bar in bars)
    gap = style.px(8)
    return max([style.px(30), *scores]) + gap, max([style.px(31), *counts]) + gap


def paint_bars(
    painter: QPainter, box: QRectF, style: Style, state: StageState, tally: Tally
) -> list[tuple[QRectF, Pair]]:
    """Paint the bars, and return each one's box and pair, from the top down."""
    frame, theme = state.frame, style.theme
    count, pick, merge = map(state.through, Beat)
    rows = rows_in(box.adjusted(0, 0, 0, -style.px(_FOOT) if frame.by_ratio else 0), style)
    if not frame.bars:
        _paint_title(painter, box, style, state, rows, 0)
        why = "No pair that may merge is left." if frame.pairs else "No pair is left."
        why = why if frame.history else "A tokenizer's file has no corpus to count pairs in."
        style.text(painter, box.adjusted(0, style.px(TITLE), 0, 0), why, 13, theme.dim, WRAPPED)
        return []
    bars, standing = bars_of(state, tally, rows), pairs_at_rest(frame, rows, merged=False)
    later = pairs_at_rest(frame, rows, merged=True) if merge and not state.predicting else []
    score_width = count_width = 0.0
    if frame.by_ratio:
        widths = _score_columns(style, standing), _score_columns(style, later or standing)
        score_width, count_width = (
            mix(now, then, ease(merge, 0.2, 0.5)) for now, then in zip(*widths, strict=True)
        )
    _paint_title(painter, box, style, state, rows, count_width)
    labels = _labels_of(style, state, box.width() * (0.72 if frame.by_ratio else 1))
    column, latest = labels.column(bar.pair for bar in standing), None
    if frame.by_ratio:
        column = mix(labels.column(pair for pair, _ in frame.counted[:rows]), column, scored(state))
        foot = box.top() + style.px(TITLE) + len(standing) * style.px(ROW) + 2
        _paint_by_count(
            painter, QRectF(box.left(), foot, box.width(), style.px(_FOOT)), style, state
        )
    if is_counting(state):
        swept = tally.swept(count)
        if swept.in_view and not (swept.rest or state.hidden):
            latest = tally.seen[swept.in_view - 1].pair
    elif later:
        column = mix(column, labels.column(bar.pair for bar in later), ease(merge, 0.5, 0.8))
    numbers = style.width(f"{frame.counted[0][1]:,}", 12.5, 700) + style.px(40)
    counting, by_score = is_counting(state), scored(state)
    longest = max(8.0, box.width() - column - mix(numbers, score_width + count_width, by_score))

    hits = []
    for bar in reversed(bars):  # a bar that overtakes passes in front
        if not bar.opacity:
            continue
        painter.setOpacity(bar.opacity)
        y = box.top() + style.px(TITLE) + round(bar.row * style.px(ROW))
        line = QRectF(box.left(), y, box.width(), style.px(ROW))
        if bar.pair == state.pair:
            fill(painter, line.adjusted(-4, 0, 4, 0), theme.wash, 5)
        elif counting or (0 < by_score < 1 and bar.opacity == 1):
            painter.fillRect(line.adjusted(0, 2, 0, -2), brush_of(theme.card))
        lit = ease(pick, 0.1, 0.55) if bar.pair == frame.pair else 0
        chips, note, _ = labels[bar.pair]
        x = chips.row(painter, line.left(), line, bar.pair, lit)
        hits.append((line, bar.pair))
        left = max(line.left() + column, x + 4)
        if note and left - x - 6 >= style.width(note, _note_size(note)):
            room = QRectF(x + 5, line.top(), left - x - 7, line.height())
            style.text(painter, room, note, _note_size(note), theme.dim)
        line = line.adjusted(left - line.left(), 0, 0, 0)
        if state.hidden and state.hide_counts:
            style.run(painter, left, line, "?", 12.5, theme.dim)
        elif obstacle := frame.obstacle(bar.pair):
            _paint_passed_over(painter, line, style, f"{round(bar.count):,}", obstacle.title)
        elif bar.score and is_too_rare(frame, bar.score):
            _paint_passed_over(painter, line, style, f"{bar.score.pair:,}", "too rare")
        else:
            colour = theme.accent if bar.pair == latest else blend(theme.bar, theme.winner, lit)
            body = _paint_body(painter, line, style, longest * min(1.0, bar.length), colour)
            weight = 700 if lit > 0.5 or bar.pair == latest else 400
            if bar.score and by_score > 0.5:
                _paint_score(painter, line, style, bar, weight, count_width)
                _paint_inner_note(painter, body, style, bar, lit, left + longest)
            else:
                _paint_count(painter, line, style, bar, weight, body.right())
    painter.setOpacity(1)
    return sorted(hits, key=lambda hit: hit[0].top())


def _paint_body(
    painter: QPainter, line: QRectF, style: Style, length: float, colour: str
) -> QRectF:
    body = QRectF(line.left(), line.center().y() - style.px(8), max(3.0, length), style.px(16))
    fill(painter, body, colour, 3)
    if style.outlined:
        ring(painter, body, style.theme.outline, 3, 1)
    return body


def _paint_count(
    painter: QPainter, line: QRectF, style: Style, bar: Bar, weight: int, x: float
) -> None:
    x = style.run(painter, x + style.px(6), line, f"{round(bar.count):,}", 12.5, weight=weight)
    if bar.note and bar.note_opacity:
        painter.setOpacity(bar.opacity * bar.note_opacity)
        wider = line.adjusted(0, 0, style.px(12), 0)
        style.run(painter, x + style.px(5), wider, bar.note, 11, style.theme.accent, 600)


def _paint_score(
    painter: QPainter, line: QRectF, style: Style, bar: Bar, weight: int, count_width: float
) -> None:
    assert bar.score
    style.text(painter, line, f"{bar.score.pair:,}", 12.5, style.theme.dim, RIGHT)
    line = line.adjusted(0, 0, -count_width, 0)
    style.text(painter, line, _score_text(bar.score), 12.5, align=RIGHT, weight=weight)


def _paint_inner_note(
    painter: QPainter, body: QRectF, style: Style, bar: Bar, lit: float, limit: float
) -> None:
    """Paint a bar's note after a short bar or inside a long one, since it has no column."""
    width = style.width(bar.note, 11, 600) + style.px(8)
    painter.setOpacity(bar.opacity * bar.note_opacity)
    if body.right() + width <= limit:
        after = QRectF(body.right() + style.px(5), body.top(), width, body.height())
        style.text(painter, after, bar.note, 11, style.theme.accent, weight=600)
    elif width <= body.width():
        ink = blend(style.theme.ink, style.theme.on_winner, lit)
        style.text(painter, body.adjusted(style.px(5), 0, 0, 0), bar.note, 11, ink, weight=600)
