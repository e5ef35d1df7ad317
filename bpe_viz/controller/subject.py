"""The tokenizer that the window shows: the user's run, an opened one, or an encode-only one."""

from dataclasses import dataclass
from typing import TypeAlias

from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import Snapshot, as_snapshot
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.project.project_file import NamedTokenizer
from bpe_viz.project.training import TrainedRun


@dataclass(frozen=True)
class _WithRun:
    run: TrainedRun

    @property
    def final(self) -> Snapshot:
        """The tokenizer at the last step of the timeline."""
        return self.run.final

    @property
    def history(self) -> MergeHistory | None:
        """The pair counts of each round. A run that prunes has none."""
        return self.run.merging


@dataclass(frozen=True)
class OwnRun(_WithRun):
    """What the user trained, from the corpus and settings in the side column."""

    has_timeline = True

    @property
    def tokenizer(self) -> BaseTokenizer:
        return self.final


@dataclass(frozen=True)
class OpenedTokenizer:
    """A tokenizer from a file. Its merges can be played, but there is no corpus to count."""

    name: str
    final: Snapshot
    run = None
    history = None

    @property
    def tokenizer(self) -> BaseTokenizer:
        return self.final

    @property
    def has_timeline(self) -> bool:
        return self.final.step > 0


@dataclass(frozen=True)
class EncodeOnly(_WithRun):
    """A tokenizer whose stages cannot be followed. The run keeps the timeline, out of sight."""

    name: str
    tokenizer: BaseTokenizer
    has_timeline = False


Subject: TypeAlias = OwnRun | OpenedTokenizer | EncodeOnly


def subject_for(chosen: NamedTokenizer | None, run: TrainedRun) -> Subject:
    """Show the tokenizer that was chosen from the library, or else the run."""
    if chosen is None or chosen.tokenizer is None:
        return OwnRun(run)
    if final := as_snapshot(chosen.tokenizer):
        return OpenedTokenizer(chosen.name, final)
    return EncodeOnly(run, chosen.name, chosen.tokenizer)
