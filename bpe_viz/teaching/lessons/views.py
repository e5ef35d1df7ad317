"""Works out the view of a page, for the window, the slides and the web page alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from bpe_viz.analysis.comparison import overlap
from bpe_viz.analysis.curves import Measures, measures
from bpe_viz.analysis.held_out import count_tokens
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural, steps_taken
from bpe_viz.core.text.features import Feature
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.project.training import TrainedRun, train_document
from bpe_viz.story.encoding.stages import EncodingStages, Stage, stages_of
from bpe_viz.teaching.lessons.lessons import translations
from bpe_viz.teaching.lessons.page import Lesson, Page, Show

_MOST_LINES = 12

Named: TypeAlias = tuple[str, BaseTokenizer]


@dataclass(frozen=True)
class TokenRow:
    label: str
    tokenizer: BaseTokenizer
    ids: Sequence[int]
    is_text: bool = True  # the label is what was encoded, and not a tokenizer's name


@dataclass(frozen=True)
class RowsView:
    columns: Sequence[tuple[str, Sequence[TokenRow]]]  # titled, with equally many rows
    note: str = ""


@dataclass(frozen=True)
class CountsView:
    """For each text, its tokens and how many of them are unknown, under each tokenizer."""

    names: Sequence[str]
    texts: Sequence[tuple[str, Sequence[tuple[int, int]]]]


@dataclass(frozen=True)
class TreeView:
    snapshot: Snapshot
    id: int


@dataclass(frozen=True)
class EncodingView:
    stages: EncodingStages
    shown: Sequence[Stage]


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    xs: Array
    curves: Sequence[tuple[str, Array]]  # named ones get a legend
    at: int  # the index of the page's step

    @property
    def bounds(self) -> tuple[float, float, float]:
        """The lowest and highest x, and the highest y."""
        low, top = float(self.xs.min()), max(float(ys.max()) for _, ys in self.curves)
        return low, max(float(self.xs.max()), low + 1), 1.08 * max(1.0, top)


@dataclass(frozen=True)
class ChartView:
    compression: Plot
    counts: Plot | None


@dataclass(frozen=True)
class EmptyView:
    reason: str


View: TypeAlias = RowsView | CountsView | TreeView | EncodingView | ChartView | EmptyView


def runs_of(lesson: Lesson, progress: Progress) -> Iterator[TrainedRun]:
    """One for each page. Pages with the same corpus and settings get the same run."""
    runs: dict[object, TrainedRun] = {}
    run = None
    for page in lesson.pages:
        document = page.project.document
        settings = page.project.settings
        forced = page.project.forced
        key = document.raw, document.options, settings, forced
        if key not in runs:
            runs[key] = train_document(document, settings, dict(forced), progress, run)
            progress.check()  # a cancelled training gives only its first rounds
        run = runs[key]
        yield run


def snapshot_of(page: Page, run: TrainedRun) -> Snapshot:
    return run.final.earlier(min(page.project.moment.step, run.final.step))


def view_of(
    page: Page, run: TrainedRun, text: str, fetched: Sequence[Named], progress: Progress
) -> View:
    """Of any page but a stage. `fetched` holds the tokenizer that the page needs, if at hand."""
    project, snapshot = page.project, snapshot_of(page, run)
    steps = steps_taken(snapshot.step, prunes=run.merging is None)
    own = f"This lesson ({snapshot.model.title}, {steps})", snapshot
    match page.show:
        case Show.TREE if page.token is not None:
            return TreeView(snapshot if snapshot.has(page.token) else run.final, page.token)
        case Show.CHART:
            return _chart(measures(run.final, run.history, project.texts, progress), snapshot.step)
        case Show.ENCODING if text:
            return _encoding(stages_of(snapshot, text, True), page.view == "longest")
        case Show.COMPARISON:
            others = [
                (each.name, each.tokenizer) for each in project.compared if each and each.tokenizer
            ]
            others += [each for each in fetched if each not in others]
            return _comparison(page, [own, *others], text, progress)
    return _lines([own, *fetched], text)


def _chart(found: Measures, step: int) -> View:
    if len(found.sizes) < 2:
        return EmptyView("There are no rounds to measure.")
    curves, counts = [(curve.name, curve.bytes_per_token) for curve in found.curves], None
    if len(found.counts):
        rounds, title = np.arange(1, len(found.counts) + 1), "The winner's count, by round"
        counts = Plot(title, rounds, [("", found.counts)], max(step - 1, 0))
    return ChartView(Plot("Bytes per token, by vocabulary size", found.sizes, curves, step), counts)


def _encoding(stages: EncodingStages, longest_match: bool) -> View:
    shown = list(Stage)
    if not (longest_match and stages.timeline.has_contrast):
        shown.remove(Stage.LONGEST_MATCH)
    if Feature.NORMALIZER not in stages.snapshot.vocabulary.normalizer.features:
        shown.remove(Stage.NORMALIZE)
    return EncodingView(stages, shown)


def _lines(named: Sequence[Named], text: str) -> View:
    lines = [line for line in text.split("\n") if line][:_MOST_LINES]
    if not lines:
        return EmptyView("Type some text below to see its tokens.")
    columns = [
        (name, [TokenRow(line, each, each.encode(line, True).ids) for line in lines])
        for name, each in named
    ]
    return RowsView(columns)


def _comparison(page: Page, named: Sequence[Named], text: str, progress: Progress) -> View:
    if page.view == "texts":
        texts = []
        for held_out in dict.fromkeys((*page.project.texts, *translations())):
            counts = [count_tokens(each, held_out, progress) for _, each in named]
            texts.append((held_out.name, [(count.tokens, count.unknown) for count in counts]))
        return CountsView([name for name, _ in named], texts)
    rows = [TokenRow(name, each, each.encode(text, True).ids, False) for name, each in named]
    summary = ""
    if page.view == "vocabularies" and len(named) > 1 and (other := as_snapshot(named[-1][1])):
        rows = [rows[0], _misread(rows[0], named[-1][0], other), rows[-1]]
        if own := as_snapshot(named[0][1]):
            found = overlap(own, other)
            summary = (
                f"They share {plural(found.shared, 'token')}: {found.same_id:,} with the same "
                f"id and {len(found.moved):,} with another."
            )
    return RowsView([("", rows)], summary)


def _misread(row: TokenRow, name: str, other: Snapshot) -> TokenRow:
    known = [id for id in row.ids if other.has(id)]
    which = "The same ids" if len(known) == len(row.ids) else "Those of the ids that it has"
    return TokenRow(f"{which}, read by “{name}”", other, known, False)
