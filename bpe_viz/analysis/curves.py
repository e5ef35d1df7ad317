"""How well a vocabulary compresses a text, at every size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.history import History
from bpe_viz.core.bpe.lengths import lengths_by_step
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.splitting import Splitter

_HINT_SAMPLE = 50_000


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    size: int  # bytes
    lengths: Array  # tokens at each step

    @property
    def bytes_per_token(self) -> Array:
        ratios: Array = self.size / np.maximum(self.lengths, 1)
        return ratios


@dataclass(frozen=True)
class SplitHint:
    """Merges never cross words, so a text cannot have fewer tokens than words."""

    words: int
    better: str
    better_words: int


@dataclass(frozen=True, eq=False)
class Measures:
    sizes: Array  # of the vocabulary, at each step
    curves: list[Curve]
    counts: Array  # the winner's, in each round; none where they are unknown
    token_lengths: Array


def measures(
    final: Snapshot, history: History | None, texts: Sequence[HeldOut], monitor: Monitor
) -> Measures:
    curves = [corpus_curve(history)] if history else []
    curves += [text_curve(text, final, monitor) for text in texts]
    counts = np.maximum(np.array(final.model.counts or [], np.int64), 1)
    return Measures(vocabulary_sizes(final), curves, counts, token_lengths(final))


def corpus_curve(history: History) -> Curve:
    return Curve("the corpus", history.words.text_bytes, history.lengths)


def text_curve(text: HeldOut, final: Snapshot, monitor: Monitor) -> Curve:
    return Curve(text.name, text.size, lengths_by_step(final, text.documents, monitor))


def vocabulary_sizes(final: Snapshot) -> Array:
    """At each step."""
    new = np.bincount(list(final.model.rounds.values()), minlength=final.step + 1)
    return final.earlier(0).size + np.cumsum(new)


def token_lengths(final: Snapshot) -> Array:
    """The bytes of the token that each round makes."""
    vocabulary = final.vocabulary
    return np.array([len(vocabulary.tokens[made]) for _, _, made in final.merges], np.int64)


def split_hint(splitter: Splitter, sample: str) -> SplitHint | None:
    """Another built-in pattern, if it cuts the text into at least a third fewer words."""
    if splitter.name in ("none", "whitespace", "spaces"):
        return None
    words = sum(1 for _ in splitter.words(sample))
    others = {
        name: len(list(Splitter.of(name).words(sample))) for name in ("gpt4o", "gpt4", "gpt2")
    }
    better = min(others, key=others.__getitem__)
    if words and 3 * others[better] <= 2 * words:
        return SplitHint(words, better, others[better])
    return None


def first_split_hint(splitter: Splitter, texts: Sequence[HeldOut]) -> tuple[str, SplitHint] | None:
    """With the name of the text that it is about."""
    for text in texts:
        if hint := split_hint(splitter, text.start(_HINT_SAMPLE)):
            return text.name, hint
    return None
