"""The table of algorithms. Other code looks an algorithm up here, and does not ask which it is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.history import History
from bpe_viz.core.training.lengths import bpe_lengths, lengths_by_encoding, wordpiece_lengths
from bpe_viz.core.training.merging.training import train_words
from bpe_viz.core.training.pruning.training import prune_words


class Train(Protocol):
    """`forced` gives the user's own pair for some rounds, and `preview` gets the run as it grows.

    Without `keeps_steps`, the history need only know its rounds and its vocabulary.
    """

    def __call__(
        self,
        words: Words,
        settings: Settings,
        progress: Progress,
        *,
        forced: Mapping[int, Pair] | None = None,
        preview: Callable[[History], None] | None = None,
        keeps_steps: bool = True,
    ) -> History: ...


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    title: str
    settings: tuple[str, ...]  # the fields of `Settings` that it heeds and some other ignores
    train: Train
    timeline: Literal["merging", "pruning"]  # the folder of `story/` that plays its rounds
    lengths: Callable[[Snapshot, Sequence[str], Progress], Array]  # see `lengths_by_step`

    @property
    def makes_merges(self) -> bool:
        return self.timeline == "merging"


# A key is a value of `Settings.algorithm`, and the `kind` of the model that comes out.
ALGORITHMS = {
    "bpe": Algorithm(
        title="BPE",
        settings=("tie", "min_count"),
        train=train_words,
        timeline="merging",
        lengths=bpe_lengths,
    ),
    "wordpiece": Algorithm(
        title="WordPiece",
        settings=("tie", "min_count", "score"),
        train=train_words,
        timeline="merging",
        lengths=wordpiece_lengths,
    ),
    "unigram": Algorithm(
        title="Unigram",
        settings=(),
        train=prune_words,
        timeline="pruning",
        lengths=lengths_by_encoding,
    ),
}


def algorithm_of(settings: Settings) -> Algorithm:
    return ALGORITHMS[settings.algorithm]


def history_of(
    words: Words, settings: Settings, progress: Progress, *, keeps_steps: bool = True
) -> History:
    return algorithm_of(settings).train(words, settings, progress, keeps_steps=keeps_steps)


def lengths_by_step(snapshot: Snapshot, documents: Sequence[str], progress: Progress) -> Array:
    """Count the documents' tokens at each step up to the snapshot's."""
    return ALGORITHMS[snapshot.model.kind].lengths(snapshot, documents, progress)
