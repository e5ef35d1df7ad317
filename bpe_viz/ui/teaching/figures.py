"""The painter of a page's view, for the window and the PDF alike. Too slow for the UI thread."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bpe_viz.core.support.progress import Progress
from bpe_viz.paint.merging.paging import Pager
from bpe_viz.paint.scenes import paint_frame
from bpe_viz.project.training import TrainedRun
from bpe_viz.story.merging.trace import STAGED_CHARACTERS
from bpe_viz.teaching.lessons import views
from bpe_viz.teaching.lessons.page import Page, Show
from bpe_viz.ui.teaching.canvas import Canvas, Figure
from bpe_viz.ui.teaching.charts import paint_chart, paint_counts
from bpe_viz.ui.teaching.diagrams import paint_stages, paint_tree
from bpe_viz.ui.teaching.token_rows import paint_token_rows


def figure_of(
    page: Page, run: TrainedRun, typed: str, fetched: Sequence[views.Named], progress: Progress
) -> Figure:
    """What the reader `typed` stands in for the page's text."""
    if page.show is Show.STAGE:
        return _stage(page, run)
    text = (typed or page.project.try_it)[:STAGED_CHARACTERS]
    match view := views.view_of(page, run, text, fetched, progress):
        case views.TreeView():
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


def _stage(page: Page, run: TrainedRun) -> Figure:
    moment = page.project.moment
    frame = run.timeline.frame(moment.round)
    return lambda on: paint_frame(on.painter, on.box, on.style, frame, moment, Pager())


def over_note(figure: Figure, note: str, canvas: Canvas) -> None:
    box, height = canvas.box, canvas.style.px(32)
    figure(replace(canvas, box=box.adjusted(0, 0, 0, -height)))
    replace(canvas, box=box.adjusted(0, box.height() - height, 0, 0)).say(note)
