"""What a lesson's page shows: the run that it is about, and its view of that run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.training import TrainedRun, train_document
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.teaching.lessons.page import Lesson, LessonPage
from bpe_viz.teaching.lessons.samples import translations
from bpe_viz.teaching.lessons.views import Named, View, ViewInput
from bpe_viz.teaching.lessons.worked import WorkedView


def runs_of(lesson: Lesson, progress: Progress) -> Iterator[TrainedRun]:
    """Train the run of each page. Pages with the same corpus and settings share one.

    If a page puts something in the focus of Unigram's stage, its run's timeline has that focus.
    """
    runs: dict[object, TrainedRun] = {}
    run = None
    for page in lesson.pages:
        project = page.project
        document, settings, forced = project.document, project.settings, project.forced
        key = document.raw, document.languages, document.options, settings, forced
        if key not in runs:
            runs[key] = train_document(document, settings, dict(forced), progress, run)
            progress.check()  # a cancelled training gives only its first rounds
        run = runs[key]
        if page.focus and page.is_stage and isinstance(run.timeline, PruneTimeline):
            about = project.moment.round, page.focus
            if (key, about) not in runs:
                runs[key, about] = replace(run, timeline=run.timeline.about(*about))
            yield runs[key, about]
        else:
            yield run


def snapshot_of(page: LessonPage, run: TrainedRun) -> Snapshot:
    return run.final.earlier(min(page.project.moment.step, run.final.step))


def view_of(
    page: LessonPage, run: TrainedRun, text: str, fetched: Sequence[Named], progress: Progress
) -> View:
    """Work out the view of a page that is not a stage. `text` is the page's, or the reader's."""
    assert page.show.work_out
    is_typed = text != page.project.try_it
    given = ViewInput(
        project=page.project,
        run=run,
        snapshot=snapshot_of(page, run),
        text=text,
        token=page.token,
        focus=page.focus,
        ask="" if is_typed else page.ask,
        name=page.name,
        fetched=fetched,
        recorded=page.recorded,
        translations=translations(),
        progress=progress,
    )
    view = page.show.work_out(given)
    if isinstance(view, WorkedView) and not is_typed:
        return replace(view, steps=page.steps)
    return view


def lacks_published(page: LessonPage, text: str) -> bool:
    """Tell whether a page can show its published tokenizer on a text only once that is open."""
    if not (page.needs and page.show.compares):
        return False
    lines = [text]
    if page.show.name == "text":
        lines = [line for line in (*text.split("\n"), page.ask) if line]
    return not (page.recorded and page.show.reads_text and page.recorded.has_texts(lines))
