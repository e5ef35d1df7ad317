"""What a lesson's page can show, worked out once for the window, the slides and the web page.

To add a view, write the function that works it out, and add a `Show` to the table at the end. If
it returns a new class of view, give that a painter in `ui/teaching/figures.py`, and for the web
page in `web/lesson_views.py` and `lesson-views.js`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from bpe_viz.analysis.comparison import overlap
from bpe_viz.analysis.curves import measures
from bpe_viz.analysis.held_out import HeldOut, count_tokens
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.features import Feature
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.project.project_file import Project
from bpe_viz.project.training import TrainedRun
from bpe_viz.project.variant_curves import VARIANTS
from bpe_viz.story.encoding.stages import EncodingStages, Stage, stages_of
from bpe_viz.story.pruning.steps import LONGEST_WORD
from bpe_viz.story.pruning.timeline import PruneTimeline
from bpe_viz.teaching.lessons import worked
from bpe_viz.teaching.lessons.recorded import RecordedTokenizer
from bpe_viz.teaching.lessons.worked import WorkedView

_MOST_LINES = 12

Named: TypeAlias = tuple[str, BaseTokenizer]


@dataclass(frozen=True)
class TokenRow:
    label: str
    tokenizer: BaseTokenizer
    ids: Sequence[int]
    is_text: bool = True  # whether the label is the encoded text, or a tokenizer's name
    withheld: bool = False  # the tokens are not shown before the answer


@dataclass(frozen=True)
class RowsView:
    columns: Sequence[tuple[str, Sequence[TokenRow]]]  # each has a title, and equally many rows
    note: str = ""


@dataclass(frozen=True)
class CountsView:
    """For each text, its tokens and how many of them are unknown, under each tokenizer."""

    names: Sequence[str]
    texts: Sequence[tuple[str, Sequence[tuple[int, int]]]]


@dataclass(frozen=True)
class AncestryView:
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
    curves: Sequence[tuple[str, Array]]  # curves that have names get a legend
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


View: TypeAlias = (
    RowsView | CountsView | AncestryView | EncodingView | ChartView | WorkedView | EmptyView
)


@dataclass(frozen=True, kw_only=True)
class ViewInput:
    """Everything that a view may be worked out from."""

    project: Project
    run: TrainedRun
    snapshot: Snapshot  # the run's tokenizer at the page's step
    text: str  # the page's try-it text, or what the reader has typed instead
    token: int | None
    focus: str
    ask: str  # a text whose tokens are withheld until the answer
    name: str  # of the page's own run
    fetched: Sequence[Named]  # the published tokenizer that the page needs, if it is at hand
    recorded: RecordedTokenizer | None  # what the lesson holds of it, which serves otherwise
    translations: Sequence[HeldOut]
    progress: Progress

    @property
    def own(self) -> Named:
        return self.name, self.snapshot

    def published(self, texts: Sequence[str]) -> Sequence[Named]:
        """Return the tokenizer that the page needs, if its tokens for these texts can be had."""
        if self.fetched or not (texts and self.recorded and self.recorded.has_texts(texts)):
            return self.fetched
        return [(self.recorded.name, self.recorded)]

    def compared(self, *texts: str) -> list[Named]:
        """List the page's own tokenizer, the lesson's other runs, and the published one."""
        entries = self.project.compared
        others = [(each.name, each.tokenizer) for each in entries if each and each.tokenizer]
        return [self.own, *others, *(each for each in self.published(texts) if each not in others)]


def _lines(page: ViewInput) -> View:
    """Show each line of the text over its tokens and their ids."""
    lines = [line for line in page.text.split("\n") if line][:_MOST_LINES]
    lines += [page.ask] if page.ask else []
    if not lines:
        return EmptyView("Type some text below to see its tokens.")
    columns = [
        (name, [TokenRow(t, each, each.encode(t).ids, withheld=t == page.ask) for t in lines])
        for name, each in (page.own, *page.published(lines))
    ]
    return RowsView(columns)


def _encoding(page: ViewInput, longest_match: bool = False) -> View:
    """Show the stages through which the text becomes ids."""
    if not page.text:
        return _lines(page)
    stages, shown = stages_of(page.snapshot, page.text, True), list(Stage)
    if not (longest_match and stages.timeline.has_contrast):
        shown.remove(Stage.LONGEST_MATCH)
    if Feature.NORMALIZER not in stages.snapshot.vocabulary.normalizer.features:
        shown.remove(Stage.NORMALIZE)
    return EncodingView(stages, shown)


def _tree(page: ViewInput) -> View:
    """Show the merges that built the page's token."""
    if page.token is None:
        return _lines(page)
    return AncestryView(
        page.snapshot if page.snapshot.has(page.token) else page.run.final, page.token
    )


def _chart(page: ViewInput) -> View:
    """Show how compression, and the winning pair's count, change from round to round."""
    found = measures(page.run.final, page.run.history, page.project.texts, page.progress)
    if len(found.sizes) < 2:
        return EmptyView("There are no rounds to measure.")
    if variant := next((each for each in VARIANTS if each.applies(page.run)), None):
        own = variant.work_out(page.run, page.project.texts, page.progress)
        return ChartView(Plot(variant.title, own.sizes, own.curves, page.snapshot.step), None)
    curves = [(curve.name, curve.bytes_per_token) for curve in found.curves]
    step, counts = page.snapshot.step, None
    if len(found.counts):
        rounds, title = np.arange(1, len(found.counts) + 1), "The winner's count, by round"
        counts = Plot(title, rounds, [("", found.counts)], max(step - 1, 0))
    return ChartView(Plot("Bytes per token, by vocabulary size", found.sizes, curves, step), counts)


def _token_counts(page: ViewInput) -> View:
    """Show how many tokens each tokenizer needs for each of several texts."""
    named, texts = page.compared(), []
    for held_out in dict.fromkeys((*page.project.texts, *page.translations)):
        counts = [count_tokens(each, held_out, page.progress) for _, each in named]
        texts.append((held_out.name, [(count.tokens, count.unknown) for count in counts]))
    return CountsView([name for name, _ in named], texts)


def _side_by_side(page: ViewInput) -> RowsView:
    """Show the same text under each tokenizer."""
    named = page.compared(page.text)
    rows = [TokenRow(name, each, each.encode(page.text).ids, False) for name, each in named]
    return RowsView([("", rows)])


def _vocabularies(page: ViewInput) -> View:
    """Show that ids mean nothing to another tokenizer, and how many tokens the two share."""
    plain = _side_by_side(page)
    own, *others = plain.columns[0][1]
    other, summary = others[-1].tokenizer if others else None, ""
    if whole := as_snapshot(other):
        known, found = [id for id in own.ids if whole.has(id)], overlap(page.snapshot, whole)
        summary = (
            f"They share {plural(found.shared, 'token')}: {found.same_id:,} with the same "
            f"id and {len(found.moved):,} with another."
        )
    elif isinstance(other, RecordedTokenizer) and other.tokens.keys() >= set(own.ids):
        known = list(own.ids)
    else:
        return plain
    assert other
    which = "The same ids" if len(known) == len(own.ids) else "Those of the ids that it has"
    misread = TokenRow(f"{which}, read by “{others[-1].label}”", other, known, False)
    return RowsView([("", [own, misread, others[-1]])], summary)


def _vocabulary(page: ViewInput) -> View:
    """Show the tokens. Unigram's come with the words that their scores are made from."""
    timeline = page.run.timeline
    words = timeline.words if isinstance(timeline, PruneTimeline) else None
    return worked.vocabulary(page.snapshot, words)


def _on_a_word(work: Callable[[Snapshot, str], WorkedView], page: ViewInput) -> View:
    """Work an example out on the word that the page asks about, or else on its first word."""
    word = worked.first_word(page.snapshot, page.ask or page.text)
    if not 0 < len(word) <= LONGEST_WORD:
        return EmptyView(f"Type a word of up to {LONGEST_WORD} characters to see how it is cut.")
    return replace(work(page.snapshot, word), withheld=bool(page.ask))


def _paths(page: ViewInput) -> View:
    """Show a word's paths. The vocabulary takes room from them, so only a question has it."""
    view = _on_a_word(worked.paths, page)
    return replace(view, strips=()) if isinstance(view, WorkedView) and not page.ask else view


def _loss(page: ViewInput) -> View:
    """Work out the loss of the token in focus, or else of the cheapest that some word uses."""
    timeline = page.run.timeline
    assert isinstance(timeline, PruneTimeline)
    step = timeline.by_step[page.snapshot.step]
    in_use = (id for id in step.cheapest.tolist() if step.uses[id])
    id = step.id_of(page.focus) if page.focus else next(in_use, None)
    if id is None:
        return EmptyView("No word uses a token that could be removed.")
    return worked.loss(step, timeline.words, id)


@dataclass(frozen=True)
class Show:
    """A view that a page can ask for, with `show = name` and, if it has one, `view = variant`."""

    name: str
    tab: str  # the window's tab that has this view with all its tools
    work_out: Callable[[ViewInput], View] | None  # None for the stage, which plays a round
    variant: str = ""
    reads_text: bool = False  # the reader may type a text of their own
    needs_text: bool = False  # the page must give a try-it text
    needs_token: bool = False  # it is about one token: by default, the one that the round made
    compares: bool = False  # a published tokenizer can be put beside the lesson's
    replays: bool = False  # it can be played step by step
    asks: bool = False  # it can withhold the tokens of a text until the answer
    has_steps: bool = False  # it is a worked example, which `steps` can uncover bit by bit
    has_code: bool = False  # the plain code stands beside it
    algorithm: str = ""  # the only one that has this view


_ENCODING: dict[str, Any] = {"reads_text": True, "needs_text": True, "replays": True}
_ON_A_WORD: dict[str, Any] = dict.fromkeys(("reads_text", "needs_text", "asks", "has_steps"), True)
# The first of each name is its default variant, and the first of each tab is the tab's default.
SHOWS = (
    Show("stage", "train", None),
    Show("text", "train", _lines, reads_text=True, needs_text=True, compares=True, asks=True),
    Show("encoding", "encoding", _encoding, "", **_ENCODING),
    Show("encoding", "encoding", partial(_encoding, longest_match=True), "longest", **_ENCODING),
    Show("tree", "vocabulary", _tree, needs_token=True),
    Show("chart", "measure", _chart),
    Show("comparison", "compare", _side_by_side, "text", reads_text=True, compares=True),
    Show("comparison", "compare", _token_counts, "texts", compares=True),
    Show("comparison", "compare", _vocabularies, "vocabularies", reads_text=True, compares=True),
    Show("vocabulary", "vocabulary", _vocabulary),
    Show(
        "matching",
        "encoding",
        partial(_on_a_word, worked.matching),
        algorithm="wordpiece",
        **_ON_A_WORD,
    ),
    Show("paths", "encoding", _paths, algorithm="unigram", **_ON_A_WORD),
    Show("loss", "train", _loss, has_steps=True, algorithm="unigram"),
    Show("code", "train", None, has_code=True),
    Show("code", "encoding", _encoding, "encoding", has_code=True, **_ENCODING),
)
STAGE = SHOWS[0]


def show_named(name: str, variant: str = "") -> Show | None:
    return next((s for s in SHOWS if s.name == name and variant in ("", s.variant)), None)


def show_for(tab: str) -> Show:
    return next((show for show in SHOWS if show.tab == tab), STAGE)
