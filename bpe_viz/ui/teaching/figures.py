"""Choosing and arranging the figure of a lesson's page, for the window and the PDF alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF

from bpe_viz.core.support.progress import Progress
from bpe_viz.paint.chips import Chips
from bpe_viz.paint.code import CODE_SHARE, paint_code
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.scenes import paint_frame, paint_merge_scene
from bpe_viz.paint.style import CENTRE, fill, ring
from bpe_viz.paint.tree import Tree
from bpe_viz.project.training import TrainedRun
from bpe_viz.story.code.encoding import follow_encoding
from bpe_viz.story.code.following import follow_frame
from bpe_viz.story.code.state import CodeState
from bpe_viz.story.encoding.stages import Stage
from bpe_viz.story.merging.frame import MergeFrame, StageState
from bpe_viz.story.merging.trace import STAGED_CHARACTERS
from bpe_viz.story.moment import Moment
from bpe_viz.teaching.lessons.page import LessonPage
from bpe_viz.teaching.lessons.showing import view_of
from bpe_viz.teaching.lessons.views import (
    AncestryView,
    ChartView,
    CountsView,
    EmptyView,
    EncodingView,
    Named,
    RowsView,
)
from bpe_viz.teaching.lessons.worked import WorkedView
from bpe_viz.ui.encode.cells import Cells, model_ground
from bpe_viz.ui.teaching.canvas import Canvas, Figure
from bpe_viz.ui.teaching.charts import paint_chart, paint_counts
from bpe_viz.ui.teaching.rows import paint_rows
from bpe_viz.ui.teaching.worked import paint_worked

_HEADINGS, _GAP, _ROW, _LATTICE, _SENTENCE = 170, 12, 40, 130, 26
# The code's share of the width, and the height that it and its variables need at a zoom of 1.
_LONG_CODE, _SHORT_CODE = (CODE_SHARE, 530), (0.52, 330)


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


_PAINTERS: dict[type, Callable[[Any, Canvas], None]] = {
    RowsView: paint_rows,
    AncestryView: _paint_tree,
    EncodingView: _paint_stages,
    ChartView: paint_chart,
    CountsView: paint_counts,
    WorkedView: _paint_worked,
    EmptyView: lambda view, canvas: canvas.say(view.reason),
}
