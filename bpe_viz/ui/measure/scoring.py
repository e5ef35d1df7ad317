"""The slow figures of the Measure tab, which jobs work out."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpe_viz.analysis.curves import Curve, text_curve, vocabulary_sizes
from bpe_viz.analysis.held_out import HeldOut, Readout, count_tokens, readout_of, recounted
from bpe_viz.analysis.usage import SAMPLE_BYTES, first_documents
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.base import base_of
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.project.training import TrainedRun


@dataclass(frozen=True, eq=False)
class Scored:
    """One text under the tokenizer on show, at its last step, and under that one's rivals."""

    text: HeldOut
    readout: Readout
    before: int | None  # its tokens under the tokenizer that the run continues
    rivals: dict[str, Readout]


@dataclass(frozen=True, eq=False)
class Overlay:
    """A pinned run's curve."""

    name: str
    sizes: Array
    curve: Curve
    loses_text: bool


def rivals_of(workspace: Workspace) -> tuple[NamedTokenizer, ...]:
    """Return the other tokenizers in Compare. A run's base has a column of its own instead."""
    run, library = workspace.subject.run, workspace.library
    base = base_of(run.history.settings) if run else None
    others = (entry for entry in library.compared if entry and entry is not library.active)
    return tuple(e for e in others if e.tokenizer and not (base and e.tokenizer is base.snapshot))


def scored_texts(
    final: Snapshot,
    run: TrainedRun | None,
    texts: Sequence[HeldOut],
    rivals: Sequence[NamedTokenizer],
    progress: Progress,
) -> list[Scored | None]:
    """Score the corpus and the texts. A corpus that is a table, or too long, gets None."""
    base = base_of(run.history.settings) if run else None

    def scored(text: HeldOut) -> Scored:
        before = count_tokens(base.snapshot, text, progress).tokens if base else None
        others = {e.name: readout_of(e.tokenizer, text, progress) for e in rivals if e.tokenizer}
        return Scored(text, readout_of(final, text, progress), before, others)

    if run is None:
        return [scored(text) for text in texts]
    corpus = _corpus_text(run, progress)
    return [scored(corpus) if corpus else None, *map(scored, texts)]


def at_step(
    scored: Sequence[Scored | None], snapshot: Snapshot, progress: Progress
) -> list[Readout | None]:
    return [recounted(s.readout, snapshot, s.text, progress) if s else None for s in scored]


def overlays(rivals: Sequence[NamedTokenizer], scored: Scored, progress: Progress) -> list[Overlay]:
    """Draw only what was trained here, since a real model's sizes would dwarf a run's."""
    snapshots = ((entry.name, as_snapshot(entry.tokenizer)) for entry in rivals)
    return [
        Overlay(
            name,
            vocabulary_sizes(snapshot),
            text_curve(scored.text, snapshot, progress),
            scored.rivals[name].lost > 0,
        )
        for name, snapshot in snapshots
        if snapshot and snapshot.vocabulary.settings
    ]


def _corpus_text(run: TrainedRun, progress: Progress) -> HeldOut | None:
    """Return the corpus without its special tokens, which its curve leaves out too."""
    corpus = run.document.corpus()[0]
    if corpus.table is not None or corpus.size > SAMPLE_BYTES:
        return None
    documents, is_all = first_documents(corpus, progress)
    for special in run.final.specials:
        if special.matched:
            documents = [part for text in documents for part in text.split(special.text)]
    return HeldOut("the corpus", tuple(documents)) if is_all else None
