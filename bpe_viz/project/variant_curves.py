"""What parity-aware BPE and SuperBPE achieve, as curves for Measure and for lessons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bpe_viz.analysis.curves import vocabulary_sizes
from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import shortened
from bpe_viz.core.text.splitting import SUPERWORDS
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.algorithms import history_of, lengths_by_step
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.merging.parity import ParityHistory
from bpe_viz.project.training import TrainedRun


@dataclass(frozen=True, eq=False)
class Curves:
    sizes: Array  # of the vocabulary, at each step
    curves: Sequence[tuple[str, Array]]
    unit: str
    finding: Callable[[int], str]  # a sentence on what the curves show at a step


@dataclass(frozen=True)
class Variant:
    title: str
    applies: Callable[[TrainedRun], bool]
    work_out: Callable[[TrainedRun, Sequence[HeldOut], Progress], Curves]


def _parity_curves(run: TrainedRun, texts: Sequence[HeldOut], progress: Progress) -> Curves:
    history = run.history
    assert isinstance(history, ParityHistory)
    lengths = history.side_lengths
    spread = lengths.max(axis=1) / lengths.min(axis=1)

    def finding(step: int) -> str:
        start = f" Before any merge, it was {spread[0]:.2f}." if step else ""
        return f"The longest side takes {spread[step]:.2f} times the tokens of the shortest.{start}"

    curves = list(zip(history.names, lengths.T, strict=True))
    return Curves(vocabulary_sizes(run.final), curves, "tokens", finding)


def _crosses_spaces(run: TrainedRun) -> bool:
    """Whether it continues a tokenizer under SuperBPE's split, in place of that one's own."""
    base, split = run.history.settings.base, run.history.settings.split
    own = base.snapshot.vocabulary.splitter.name if isinstance(base, Base) else SUPERWORDS
    return split == SUPERWORDS != own


def _superword_curves(run: TrainedRun, texts: Sequence[HeldOut], progress: Progress) -> Curves:
    """Train the same base again under its own split, and compare on the corpus and on one text."""
    ours, steps = run.history, np.arange(run.history.steps + 1)
    settings = replace(ours.settings, split=Settings().split, merges=ours.steps, vocab_size=None)
    words = words_of(run.document.corpus()[0], settings, progress)
    usual = history_of(words, settings, progress, keeps_steps=False)
    progress.check()
    measured = [("the corpus", ours.words.text_bytes, ours.lengths, usual.lengths)]
    for text in texts[:1]:
        finals = run.final, Snapshot.final(usual.vocabulary)
        first, second = (lengths_by_step(final, text.documents, progress) for final in finals)
        measured.append((shortened(text.name, 20), text.size, first, second))
    curves, changes = list[tuple[str, Array]](), []
    for name, size, across, within in measured:
        # Within words, the pairs can run out sooner. The text then stays as long as it is.
        across, within = np.maximum(across, 1), np.maximum(within.take(steps, mode="clip"), 1)
        whose = f"{name}, " if texts else ""
        curves += (f"{whose}across spaces", size / across), (f"{whose}as usual", size / within)
        changes.append((name, across / within - 1))

    def finding(step: int) -> str:
        each = " and ".join(f"{name} {_more_or_fewer(change[step])}" for name, change in changes)
        return f"Compared with going on as usual, {each}."

    return Curves(vocabulary_sizes(run.final), curves, "bytes per token", finding)


def _more_or_fewer(change: float) -> str:
    if not change:
        return "takes as many tokens"
    return f"takes {abs(change):.1%} {'fewer' if change < 0 else 'more'} tokens"


VARIANTS = (
    Variant(
        "Tokens for the same text, by vocabulary size",
        lambda run: isinstance(run.history, ParityHistory),
        _parity_curves,
    ),
    Variant("Bytes per token, across spaces and as usual", _crosses_spaces, _superword_curves),
)
