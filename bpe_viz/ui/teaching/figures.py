"""The painters of a lesson's views, which serve the window and the PDF alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.code import CODE_SHARE, paint_code
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.scenes import paint_frame, paint_merge_scene
from bpe_viz.paint.style import CENTRE, RIGHT, Style, fill, ring, stroke
from bpe_viz.paint.tree import Tree
from bpe_viz.project.training import TrainedRun
from bpe_viz.story.axes import thinned, ticks
from bpe_viz.story.code.encoding import follow_encoding
from bpe_viz.story.code.following import follow_frame
from bpe_viz.story.code.state import CodeState
from bpe_viz.story.encoding.stages import Stage
from bpe_viz.story.merging.frame import MergeFrame, StageState
from bpe_viz.story.merging.trace import STAGED_CHARACTERS
from bpe_viz.story.moment import Moment
from bpe_viz.story.scripts import Direction, direction_of
from bpe_viz.teaching.lessons.lessons import view_of
from bpe_viz.teaching.lessons.page import LessonPage
from bpe_viz.teaching.lessons.views import (
    AncestryView,
    ChartView,
    CountsView,
    EmptyView,
    EncodingView,
    Named,
    Plot,
    RowsView,
    TokenRow,
)
from bpe_viz.teaching.lessons.worked import WorkedView
from bpe_viz.ui.encode.cells import Cells, model_ground
from bpe_viz.ui.teaching.worked import paint_worked
from bpe_viz.ui.widgets.chart import DASHES

SLIDE_SIZE = 1280, 720  # a page of this size has a zoom of 1
MARGIN = 40
_CHIP_SIZES = 54, 46, 40, 34, 30, 26, 23, 20, 18, 16, 14, 12
_COLUMN_TITLE = 34
_HEADINGS, _GAP, _ROW, _LATTICE, _SENTENCE = 170, 12, 40, 130, 26
_LIST_PITCH, _LIST_WIDTH = 40, 400
_LEGEND = 190
# The code's share of the width, and the height that it and its variables need at a zoom of 1.
_LONG_CODE, _SHORT_CODE = (CODE_SHARE, 530), (0.52, 330)


@dataclass(frozen=True)
class Canvas:
    painter: QPainter
    box: QRectF
    style: Style
    moment: Moment | None = None  # how far an encoding has been replayed
    painted: list[Chips] = field(default_factory=list)  # the chips drawn, for their tooltips
    links: dict[str, QRectF] = field(default_factory=dict)  # where each lesson can be clicked
    answered: bool = False

    def chips(self, tokenizer: BaseTokenizer, size: float, longest: int = 28) -> Chips:
        self.painted.append(Chips(self.style, tokenizer, size, None, longest))
        return self.painted[-1]

    def say(self, text: str) -> None:
        self.style.text(self.painter, self.box, text, 18, self.style.theme.dim, CENTRE)


Figure = Callable[[Canvas], None]


def figure_of(
    page: LessonPage,
    run: TrainedRun,
    typed: str,
    fetched: Sequence[Named],
    progress: Progress,
) -> Figure:
    """Work out a page's view, with any `typed` text in place of its own. This can be slow."""
    if page.is_stage and page.show.has_code:
        frame = run.timeline.frame(page.project.moment.round)
        state = follow_frame(frame, page.project.moment)
        return partial(_beside_code, _stage(page, run), lambda _: state, page.helper, _LONG_CODE)
    if page.is_stage:
        return _stage(page, run)
    text = (typed or page.project.try_it)[:STAGED_CHARACTERS]
    view = view_of(page, run, text, fetched, progress)
    figure = partial(_PAINTERS[type(view)], view)
    if page.show.has_code and isinstance(view, EncodingView):
        is_short = not page.helper and page.project.settings.algorithm == "bpe"
        room = _SHORT_CODE if is_short else _LONG_CODE
        timeline, end = view.stages.timeline, Moment.after(view.stages.timeline.steps)
        return partial(
            _beside_code, figure, lambda at: follow_encoding(timeline, at or end), page.helper, room
        )
    return partial(_with_rings, figure, page.focus.encode()) if page.focus else figure


def _beside_code(
    figure: Figure,
    follow: Callable[[Moment | None], CodeState],
    helper: str,
    room: tuple[float, int],
    canvas: Canvas,
) -> None:
    box, state = canvas.box, follow(canvas.moment)
    share, height = room
    style = replace(canvas.style, zoom=round(box.height() / height, 1))
    left = QRectF(box.left(), box.top() + 8, box.width() * share, box.height() - 16)
    opened = state.usually_open | {helper}
    canvas.painted.append(paint_code(canvas.painter, left, style, state, opened))
    figure(replace(canvas, box=box.adjusted(left.width() + 8, 0, 0, 0), style=style))


def _with_rings(figure: Figure, token: bytes, canvas: Canvas) -> None:
    """Paint a figure, and ring a token wherever it stands."""
    figure(canvas)
    for chips in canvas.painted:
        pen, colour = max(2, chips.pixels / 11), chips.style.theme.accent
        for x, y, id in chips.drawn:
            if chips[id].data == token:
                ring(canvas.painter, chips.box(x, y, id), colour, chips.radius, pen, pen / 3)


def _stage(page: LessonPage, run: TrainedRun) -> Figure:
    moment = page.project.moment
    frame = run.timeline.frame(moment.round)
    if page.focus and isinstance(frame, MergeFrame):  # Unigram's focus comes with its frame
        state = StageState(
            frame,
            moment,
            frame.passage,
            only_occurrences=frame.is_sparse,
            token=page.focus.encode(),
        )
        return lambda on: paint_merge_scene(on.painter, on.box, on.style, state, Pager())
    return lambda on: paint_frame(on.painter, on.box, on.style, frame, moment, Pager())


def over_note(figure: Figure, note: str, canvas: Canvas) -> None:
    box, height = canvas.box, canvas.style.px(32)
    figure(replace(canvas, box=box.adjusted(0, 0, 0, -height)))
    replace(canvas, box=box.adjusted(0, box.height() - height, 0, 0)).say(note)


class _Block:
    """A row of tokens laid out at one font size, and wrapped to the room that it has."""

    def __init__(self, style: Style, row: TokenRow, size: float, room: float) -> None:
        self.row, self.size = row, size
        self.id_size = max(min(13, size), size * 0.42)
        self.label_size = max(13, size * 0.78) if row.is_text else min(20, max(13, size * 0.7))
        chips = Chips(style, row.tokenizer, size)
        self._label_height = style.px(self.label_size * 1.6)
        self._pitch = chips.height + style.px(self.id_size * 1.7)
        self._cells: list[tuple[QRectF, int]] = []
        x, y, self.width = 0.0, self._label_height, 0.0
        for id in row.ids:
            width = max(chips[id].width, style.width(str(id), self.id_size, mono=True) + 4)
            if x and x + width > room:
                x, y = 0, y + self._pitch
            self._cells.append((QRectF(x, y, width, chips.height), id))
            self.width = max(self.width, x + width)
            x += width + chips.gap + 1
        self.height, self.wraps = y + self._pitch, y > self._label_height
        self._count = plural(len(row.ids), "token")
        self._count_size = min(max(13, self.id_size), self.label_size, 18)
        self._count_width = style.width(self._count, self._count_size) + style.px(16)
        self._label_width = min(
            style.width(row.label, self.label_size, 400, row.is_text), room - self._count_width
        )
        self._chips_width = self.width
        self.width = max(self.width, self._label_width + self._count_width)

    def paint(self, canvas: Canvas, left: float, top: float) -> None:
        painter, style, row = canvas.painter, canvas.style, self.row
        dim, chips = style.theme.dim, canvas.chips(row.tokenizer, self.size)
        line = QRectF(left, top, self._label_width + 2, self._label_height)
        colour = dim if row.is_text else None
        style.text(painter, line, row.label, self.label_size, colour, mono=row.is_text)
        if row.withheld and not canvas.answered:
            asking = chips.plain(" ? ", style.theme.card, dim, style.theme.outline)
            chips.put(painter, round(left), round(line.bottom()), asking)
            return
        line = QRectF(line.right() + style.px(14), top, self._count_width, self._label_height)
        style.text(painter, line, self._count, self._count_size, dim)
        backwards = row.is_text and direction_of(row.label) is Direction.RIGHT_TO_LEFT
        for cell, id in self._cells:
            x = self._chips_width - cell.right() if backwards else cell.left()
            box = QRectF(left + x, top + cell.top(), cell.width(), cell.height())
            if box.bottom() > canvas.box.bottom():
                break
            x = round(box.center().x() - chips[id].width / 2)
            chips.draw(painter, x, round(box.top()), id, 0, backwards)
            below = QRectF(box.left(), box.bottom(), box.width(), self._pitch - box.height())
            style.text(painter, below, str(id), self.id_size, dim, CENTRE, mono=True)


def _paint_rows(view: RowsView, canvas: Canvas) -> None:
    """Paint the columns side by side, with their titles if there are several."""
    if view.note:
        over_note(partial(_paint_rows, replace(view, note="")), view.note, canvas)
        return
    style, box, columns = canvas.style, canvas.box, view.columns
    title = style.px(_COLUMN_TITLE) if len(columns) > 1 else 0
    share = box.width() / len(columns)
    room = share - (style.px(30) if title else 0)
    for size in _CHIP_SIZES:
        blocks = [[_Block(style, row, size, room) for row in rows] for _, rows in columns]
        gap = style.px(size * 0.45)
        heights = [max(each.height for each in line) + gap for line in zip(*blocks, strict=True)]
        wraps = any(each.wraps for column in blocks for each in column)
        if title + sum(heights) - gap <= box.height() and not (wraps and size > 26):
            break
    for at, ((name, _), column) in enumerate(zip(columns, blocks, strict=True)):
        width = max(style.width(name, 18, 600) if title else 0, *(each.width for each in column))
        left = box.left() + at * share + max(0, share - width) / 2
        top = box.top() + max(0, box.height() - title - sum(heights) + gap) / 2
        if title:
            style.text(canvas.painter, QRectF(left, top, room, title), name, 18, weight=600)
        top += title
        for block, height in zip(column, heights, strict=True):
            if top < box.bottom():
                block.paint(canvas, left, top)
            top += height


def _paint_tree(view: AncestryView, canvas: Canvas) -> None:
    box = canvas.box
    for size in range(48, 8, -2):
        tree = Tree(canvas.chips(view.snapshot, size), view.snapshot, view.id)
        if tree.width <= box.width() and tree.height <= box.height():
            break
    middle = box.center()
    top = max(box.top(), middle.y() - tree.height / 2)
    tree.paint(canvas.painter, round(middle.x() - tree.width / 2), round(top))


def _paint_stages(view: EncodingView, canvas: Canvas) -> None:
    painter, box, stages = canvas.painter, canvas.box, view.stages
    moment = canvas.moment or Moment.after(stages.timeline.steps)
    heights = dict.fromkeys(view.shown, _ROW)
    heights[Stage.SPLIT] = heights[Stage.TOKENS] = _ROW + 4  # each has a line under its chips
    if stages.timeline.lattices:
        heights[Stage.MODEL] = _LATTICE
    plain = partial(Chips, replace(canvas.style, zoom=1), stages.snapshot)
    measured = Cells(stages, plain, moment, QRectF(), {})
    heights |= {s: measured.line_height(s) + 4 for s in stages.with_fragments if s in heights}
    columns = range(len(stages.columns))
    width = _HEADINGS + sum(measured.width(at) + _GAP for at in columns)
    height = sum(heights.values()) + _SENTENCE
    zoom = max(0.7, min(box.height() / height, 0.96 * box.width() / width, 2 * canvas.style.zoom))
    canvas = replace(canvas, style=replace(canvas.style, zoom=int(zoom * 20) / 20))
    style, theme, px = canvas.style, canvas.style.theme, canvas.style.px
    sentence = QRectF(box.left(), box.bottom() - px(_SENTENCE), box.width(), px(_SENTENCE))
    if canvas.moment:  # at rest it would speak of the last merge, which is not marked
        style.text(painter, sentence, stages.timeline.sentence(moment), 12, theme.dim, CENTRE)
    spare = max(0, box.width() - px(width + 2 * _GAP)) / 2
    box = box.adjusted(spare, 0, -spare, 0)
    words = box.adjusted(px(_HEADINGS), 0, 0, 0)
    cells = Cells(stages, partial(canvas.chips, stages.snapshot), moment, words, {})
    top = box.top() + max(0, box.height() - px(height)) / 2
    for stage, row_height in heights.items():
        row = QRectF(box.left(), top, box.width(), px(row_height))
        if stage is Stage.MODEL:
            fill(painter, row, model_ground(theme), 8)
        title, note = stages.heading(stage, moment)
        line = QRectF(row.left() + px(10), row.center().y() - px(17), px(_HEADINGS - 16), px(18))
        style.text(painter, line, title, 13, weight=600)
        style.text(painter, line.translated(0, px(17)), note, 11, theme.dim)
        x = words.left()
        for at in columns:
            if x > box.right():
                break
            cell = QRectF(round(x), top, round(cells.width(at)), row.height())
            cells.paint(painter, stage, at, cell)
            x = cell.right() + px(_GAP)
        top = row.bottom()


def _paint_worked(view: WorkedView, canvas: Canvas) -> None:
    chips_at = partial(canvas.chips, view.snapshot)
    paint_worked(canvas.painter, canvas.box, view, chips_at, canvas.answered)


def paint_course(lessons: Sequence[tuple[str, str, bool]], following: int, canvas: Canvas) -> None:
    """List the lessons, each given as (name, title, done), and highlight that at `following`."""
    painter, style, box = canvas.painter, canvas.style, canvas.box
    theme, px = style.theme, style.px
    columns = -(-len(lessons) // max(1, int(box.height() // px(_LIST_PITCH))))
    rows, width = -(-len(lessons) // columns), min(px(_LIST_WIDTH), box.width() / columns)
    left = box.center().x() - columns * width / 2
    top = box.center().y() - rows * px(_LIST_PITCH) / 2
    for at, (name, title, done) in enumerate(lessons):
        x, y = left + at // rows * width, top + at % rows * px(_LIST_PITCH)
        line = canvas.links[name] = QRectF(x, y, width - px(12), px(_LIST_PITCH))
        if at == following:
            fill(painter, line, theme.wash, 8)
        mark = QRectF(x + px(8), line.center().y() - px(13), px(26), px(26))
        fill(painter, mark, theme.accent if done else theme.base, px(13))
        ink = theme.on_accent if done else theme.dim
        style.text(painter, mark, "✓" if done else str(at + 1), 13, ink, CENTRE, 600)
        weight = 600 if at == following else 400
        style.run(painter, mark.right() + px(12), line, title, 18, weight=weight)


def _paint_chart(view: ChartView, canvas: Canvas) -> None:
    box = QRectF(canvas.box)
    if view.counts:
        side = box.adjusted(box.width() * 0.67, 0, 0, 0)
        box.setRight(side.left() - canvas.style.px(20))
        _paint_curves(canvas, side, view.counts)
    _paint_curves(canvas, box, view.compression)


def _paint_curves(canvas: Canvas, box: QRectF, shown: Plot) -> None:
    """Draw a plot by hand, since Measure's widgets can only be drawn on the UI thread."""
    title, xs, curves, at = shown.title, shown.xs, shown.curves, shown.at
    painter, style = canvas.painter, canvas.style
    theme, px, has_legend = style.theme, style.px, bool(curves[0][0])
    style.text(painter, QRectF(box.left(), box.top(), box.width(), px(28)), title, 18, weight=600)
    plot = box.adjusted(px(48), px(42), -px(_LEGEND if has_legend else 14), -px(28))
    low, high, top = shown.bounds

    def point(x: float, y: float) -> QPointF:
        left = plot.left() + (x - low) / (high - low) * plot.width()
        return QPointF(left, plot.bottom() - y / top * plot.height())

    for value, text in ticks(0, top, 5, whole=not has_legend):
        y = point(low, value).y()
        fill(painter, QRectF(plot.left(), y, plot.width(), 1), theme.line, 0)
        style.text(painter, QRectF(box.left(), y - 10, px(40), 20), text, 15, theme.dim, RIGHT)
    for value, text in ticks(low, high, 5, whole=True):
        below = QRectF(point(value, 0).x() - px(40), plot.bottom(), px(80), px(28))
        style.text(painter, below, text, 15, theme.dim, CENTRE)
    fill(painter, QRectF(point(xs[at], 0).x(), plot.top(), 1, plot.height()), theme.outline, 0)
    floor, end = plot.top() - px(20), int(xs.argmax())
    for series, (name, ys) in sorted(enumerate(curves), key=lambda each: -each[1][1][end]):
        colour, here = theme.series[series % len(theme.series)], point(xs[at], ys[at])
        stroke(painter, colour, px(3))
        if dashes := DASHES[series % len(DASHES)]:
            pen = painter.pen()
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setDashPattern(dashes)
            painter.setPen(pen)
        painter.drawPolyline([point(xs[index], ys[index]) for index in thinned(len(xs))])
        fill(painter, QRectF(here.x() - px(6), here.y() - px(6), px(12), px(12)), colour, px(6))
        if has_legend:
            y = max(point(high, ys[end]).y() - px(12), floor)
            line = QRectF(plot.right() + px(14), y, px(_LEGEND - 14), px(24))
            style.text(painter, line, name, 16, colour, weight=600)
            now = f"{ys[at]:,.{2 if ys.dtype.kind == 'f' else 0}f} at the dot"
            line.translate(0, px(18))
            style.text(painter, line, now, 14, theme.dim)
            floor = line.bottom()


def _paint_counts(view: CountsView, canvas: Canvas) -> None:
    """Draw a bar for the tokens of each text under each tokenizer."""
    painter, style, box = canvas.painter, canvas.style, canvas.box
    theme, px, names, texts = style.theme, style.px, view.names, view.texts
    pitch = min(px(44), box.height() / (len(texts) + 1))
    size, gutter = min(19, 0.68 * pitch / style.zoom), px(160)
    share = (box.width() - gutter) / len(names)
    most = max(1, *(tokens for _, counts in texts for tokens, _ in counts))
    has_unknown = any(unknown for _, counts in texts for _, unknown in counts)
    room = share - px(190 if has_unknown else 80)
    for column, name in enumerate(names):
        cell = QRectF(box.left() + gutter + column * share, box.top(), share - px(12), pitch)
        style.text(painter, cell, name, size, weight=600)
        for text, counts in texts:
            cell.translate(0, pitch)
            if not column:
                style.text(painter, QRectF(box.left(), cell.top(), gutter, pitch), text, size)
            tokens, unknown = counts[column]
            length = max(2, room * tokens / most)
            bar = QRectF(cell.left(), cell.top() + 0.18 * pitch, length, 0.64 * pitch)
            fill(painter, bar, theme.series[column % len(theme.series)], 3)
            x = style.run(painter, bar.right() + px(8), cell, f"{tokens:,}", size)
            if unknown:
                style.run(painter, x + px(8), cell, f"{unknown:,} unknown", size, theme.error)


_PAINTERS: dict[type, Callable[[Any, Canvas], None]] = {
    RowsView: _paint_rows,
    AncestryView: _paint_tree,
    EncodingView: _paint_stages,
    ChartView: _paint_chart,
    CountsView: _paint_counts,
    WorkedView: _paint_worked,
    EmptyView: lambda view, canvas: canvas.say(view.reason),
}
