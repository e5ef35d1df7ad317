"""Works out the view of a page, for the window and the PDF alike. Too slow for the UI thread."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bpe_viz.analysis.comparison import overlap
from bpe_viz.analysis.curves import measures
from bpe_viz.analysis.held_out import count_tokens
from bpe_viz.controller.frames import STAGED_CHARACTERS
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot, as_snapshot
from bpe_viz.core.wording import plural, steps_taken
from bpe_viz.project.lesson_page import Page, Show
from bpe_viz.project.lessons import translations
from bpe_viz.project.training import TrainedRun
from bpe_viz.story.encoding.stages import stages_of
from bpe_viz.story.pruning.state import PruneState
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.story.stage_state import StageState
from bpe_viz.ui.lesson.canvas import Canvas, Figure, Named
from bpe_viz.ui.lesson.charts import paint_counts, paint_measures
from bpe_viz.ui.lesson.diagrams import paint_stages, paint_tree
from bpe_viz.ui.lesson.token_rows import TokenRow, paint_token_rows
from bpe_viz.ui.paint.paging import Pager
from bpe_viz.ui.paint.pruning.scene import paint_prune_scene
from bpe_viz.ui.paint.scene import paint_scene

_MOST_LINES = 12


def figure_of(
    page: Page, run: TrainedRun, typed: str, fetched: Sequence[Named], monitor: Monitor
) -> Figure:
    """What the reader `typed` stands in for the page's text."""
    project = page.project
    snapshot = run.final.earlier(min(project.moment.step, run.final.step))
    text = (typed or project.try_it)[:STAGED_CHARACTERS]
    steps = steps_taken(snapshot.step, prunes=run.merging is None)
    own = f"This lesson ({snapshot.model.title}, {steps})", snapshot
    match page.show:
        case Show.STAGE:
            return _stage(page, run)
        case Show.TREE if page.token is not None:
            holder = snapshot if snapshot.has(page.token) else run.final
            return partial(paint_tree, holder, page.token)
        case Show.CHART:
            found = measures(run.final, run.history, project.texts, monitor)
            return partial(paint_measures, found, snapshot.step)
        case Show.ENCODING if text:
            return partial(paint_stages, stages_of(snapshot, text, True), page.view == "longest")
        case Show.COMPARISON:
            others = [
                (each.name, each.tokenizer) for each in project.compared if each and each.tokenizer
            ]
            return _comparison(page, [own, *others, *fetched], text, monitor)
    return _lines([own, *fetched], text)


def _stage(page: Page, run: TrainedRun) -> Figure:
    moment, timeline = page.project.moment, run.timeline
    if isinstance(timeline, PruneTimeline):
        pruned = timeline.frame(moment.round)
        pruning = PruneState(pruned, moment, pruned.focus)
        return lambda on: paint_prune_scene(on.painter, on.box, on.style, pruning)
    frame = timeline.frame(moment.round)
    state = StageState(frame, moment, timeline.passage(), only_occurrences=frame.is_sparse)
    return lambda on: paint_scene(on.painter, on.box, on.style, state, Pager())


def _lines(named: Sequence[Named], text: str) -> Figure:
    lines = [line for line in text.split("\n") if line][:_MOST_LINES]
    if not lines:
        return partial(Canvas.say, text="Type some text below to see its tokens.")
    columns = [
        (name, [TokenRow(line, each, each.encode(line, True).ids) for line in lines])
        for name, each in named
    ]
    return partial(paint_token_rows, columns)


def _comparison(page: Page, named: Sequence[Named], text: str, monitor: Monitor) -> Figure:
    if page.view == "texts":
        texts = []
        for held_out in dict.fromkeys((*page.project.texts, *translations())):
            counts = [count_tokens(each, held_out, monitor) for _, each in named]
            texts.append((held_out.name, [(count.tokens, count.unknown) for count in counts]))
        return partial(paint_counts, [name for name, _ in named], texts)
    rows = [TokenRow(name, each, each.encode(text, True).ids, False) for name, each in named]
    if page.view == "vocabularies" and len(named) > 1 and (other := as_snapshot(named[-1][1])):
        rows = [rows[0], _misread(rows[0], named[-1][0], other), rows[-1]]
        if own := as_snapshot(named[0][1]):
            found = overlap(own, other)
            summary = (
                f"They share {plural(found.shared, 'token')}: {found.same_id:,} with the same "
                f"id and {len(found.moved):,} with another."
            )
            return partial(over_note, partial(paint_token_rows, [("", rows)]), summary)
    return partial(paint_token_rows, [("", rows)])


def over_note(figure: Figure, note: str, canvas: Canvas) -> None:
    box, height = canvas.box, canvas.style.px(32)
    figure(replace(canvas, box=box.adjusted(0, 0, 0, -height)))
    replace(canvas, box=box.adjusted(0, box.height() - height, 0, 0)).say(note)


def _misread(row: TokenRow, name: str, other: Snapshot) -> TokenRow:
    known = [id for id in row.ids if other.has(id)]
    which = "The same ids" if len(known) == len(row.ids) else "Those of the ids that it has"
    return TokenRow(f"{which}, read by {name}", other, known, False)
