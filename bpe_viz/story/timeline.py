"""What playback needs of anything that it plays: a run that merges or prunes, or an import."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.core.training.history import History
from bpe_viz.story.merging.parity import ParityTimeline
from bpe_viz.story.merging.timeline import MergeTimeline
from bpe_viz.story.pruning.timeline import PruneTimeline


class Frame(Protocol):
    """All that one round shows. `paint/scenes.py` finds its painter by its type."""

    @property
    def round(self) -> int: ...


class Timeline(Protocol):
    @property
    def title(self) -> str:
        """The name of the method, for the title of a document."""

    @property
    def beats(self) -> tuple[str, str, str]:
        """The titles of a round's three beats."""

    @property
    def steps(self) -> int: ...

    @property
    def stops(self) -> Sequence[int] | None:
        """The only rounds that are worth stopping at, or None if all are."""

    @property
    def final(self) -> Snapshot:
        """The tokenizer after the last round."""

    @property
    def history(self) -> History | None:
        """The record of the training, which an imported tokenizer does not have."""

    @property
    def sample(self) -> str:
        """A short text that suits the tokenizer, for Try it to start with."""

    def frame(self, round: int) -> Frame: ...


def _merging(history: Any, has_order: bool, earlier: Any) -> Timeline:
    make = ParityTimeline.of_languages if history.words.languages else MergeTimeline.of
    return make(history, has_order, earlier)


_TIMELINES: dict[str, Callable[[Any, bool, Any], Timeline]] = {
    "merging": _merging,
    "pruning": lambda history, has_order, earlier: PruneTimeline(history),
}


def timeline_of(history: History, has_order: bool, earlier: Timeline | None = None) -> Timeline:
    """Make a run playable. `earlier` is the timeline of a preview, whose work is used again.

    Without `has_order`, the corpus was a table of counts, and cannot be shown as running text.
    """
    return _TIMELINES[algorithm_of(history.settings).timeline](history, has_order, earlier)
