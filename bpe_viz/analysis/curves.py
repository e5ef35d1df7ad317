"""How well a vocabulary compresses a text, at every size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bpe_viz.analysis.held_out import HeldOut, count_tokens
from bpe_viz.analysis.meanings import stands_for
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.splitting import Splitter
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.algorithms import lengths_by_step
from bpe_viz.core.training.history import History

_HINT_SAMPLE = 50_000


@dataclass(frozen=True, eq=False)
class Curve:
    name: str
    size: int  # bytes
    lengths: Array  # tokens at each step
    unknown: int = 0  # how many of them are unknown; counted only where there is a single step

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
    counts: Array  # the winning pair's count in each round, if the counts are known
    token_lengths: Array  # of each learned token, in the bytes that it stands for
    token_rounds: Array  # the round that makes each of those, or 0 if no merge does
    scores: Array  # Unigram's, highest first
    earlier: tuple["Measures", ...] = ()  # without curves, for the steps of a run that prunes

    def scores_at(self, step: int) -> Array:
        return self.earlier[step].scores if step < len(self.earlier) else self.scores

    def lengths_at(self, step: int) -> Array:
        if step < len(self.earlier):
            return self.earlier[step].token_lengths
        lengths: Array = self.token_lengths[self.token_rounds <= step]
        return lengths


def measures(
    final: Snapshot,
    history: History | None,
    texts: Sequence[HeldOut],
    progress: Progress,
) -> Measures:
    curves = [corpus_curve(history)] if history else []
    curves += [text_curve(text, final, progress) for text in texts]
    counts = np.maximum(np.array(final.model.counts or [], np.int64), 1)
    learned = [id for id in final.ordinary() if final.model.is_learned(id)]
    return Measures(
        sizes=vocabulary_sizes(final),
        curves=curves,
        counts=counts,
        token_lengths=np.array([len(stands_for(final, id)) for id in learned], np.int64),
        token_rounds=np.array([final.round_of(id) for id in learned], np.int64),
        scores=np.sort(list(final.ordinary_scores.values()))[::-1],
        earlier=tuple(
            measures(final.earlier(step).alone(), None, (), progress)
            for step in range(min(final.step, len(final.vocabulary.earlier_models)))
        ),
    )


def corpus_curve(history: History) -> Curve:
    return Curve("the corpus", history.words.text_bytes, history.lengths)


def text_curve(text: HeldOut, final: Snapshot, progress: Progress) -> Curve:
    if not final.step:
        tokens, unknown = count_tokens(final, text, progress)
        return Curve(text.name, text.size, np.array([tokens]), unknown)
    return Curve(text.name, text.size, lengths_by_step(final, text.documents, progress))


def vocabulary_sizes(final: Snapshot) -> Array:
    if final.vocabulary.earlier_models:
        return np.array([final.earlier(step).size for step in range(final.step + 1)])
    new = np.bincount(np.fromiter(final.model.rounds.values(), np.int64), minlength=final.step + 1)
    return final.earlier(0).size + np.cumsum(new)


def split_hint(splitter: Splitter, sample: str) -> SplitHint | None:
    """Suggest another built-in pattern, if it cuts the text into at least a third fewer words."""
    if splitter.name in ("none", "whitespace", "spaces", "superwords"):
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
    """Return the first hint that any of the texts gives, with that text's name."""
    for text in texts:
        if hint := split_hint(splitter, text.start(_HINT_SAMPLE)):
            return text.name, hint
    return None
