"""Chooses the painter of a page's view, for the window and the PDF alike."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bpe_viz.core.support.progress import Progress
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.merging.scene import paint_scene
from bpe_viz.paint.pruning.scene import paint_prune_scene
from bpe_viz.project.training import TrainedRun
from bpe_viz.story.merging.stage_state import StageState
from bpe_viz.story.merging.trace import STAGED_CHARACTERS
from bpe_viz.story.pruning.state import PruneState
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.teaching.lessons import views
from bpe_viz.teaching.lessons.lessons import view_of
from bpe_viz.teaching.lessons.page import LessonPage
from bpe_viz.ui.teaching.canvas import Canvas, Figure
from bpe_viz.ui.teaching.charts import paint_chart, paint_counts
from bpe_viz.ui.teaching.diagrams import paint_stages, paint_tree
from bpe_viz.ui.teaching.token_rows import paint_token_rows


def figure_of(
    page: LessonPage,
    run: TrainedRun,
    typed: str,
    fetched: Sequence[views.Named],
    progress: Progress,
) -> Figure:
    """Work out a page's view, with any `typed` text in place of its own. This can be slow."""
    if page.is_stage:
        return _stage(page, run)
    text = (typed or page.project.try_it)[:STAGED_CHARACTERS]
    match view := view_of(page, run, text, fetched, progress):
        case views.AncestryView():
            return partial(paint_tree, view.snapshot, view.id)
        case views.ChartView():
            return partial(paint_chart, view)
        case views.EncodingView():
            return partial(paint_stages, view.stages, view.shown)
        case views.CountsView():
            return partial(paint_counts, view.names, view.texts)
        case views.RowsView():
            rows = partial(paint_token_rows, view.columns)
            return partial(over_note, rows, view.note) if view.note else rows
        case views.EmptyView():
            return partial(Canvas.say, text=view.reason)


def _stage(page: LessonPage, run: TrainedRun) -> Figure:
    moment, timeline = page.project.moment, run.timeline
    if isinstance(timeline, PruneTimeline):
        pruned = timeline.frame(moment.round)
        pruning = PruneState(pruned, moment, pruned.focus)
        return lambda on: paint_prune_scene(on.painter, on.box, on.style, pruning)
    frame = timeline.frame(moment.round)
    state = StageState(frame, moment, timeline.passage(), only_occurrences=frame.is_sparse)
    return lambda on: paint_scene(on.painter, on.box, on.style, state, Pager())


def over_note(figure: Figure, note: str, canvas: Canvas) -> None:
    box, height = canvas.box, canvas.style.px(32)
    figure(replace(canvas, box=box.adjusted(0, 0, 0, -height)))
    replace(canvas, box=box.adjusted(0, box.height() - height, 0, 0)).say(note)
