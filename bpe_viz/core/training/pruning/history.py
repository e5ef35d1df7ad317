"""Everything that is known about one Unigram run.

The trainer knows a token by its place in the *seed*, the vocabulary that it starts from: first the
characters, then the substrings that cover most of the corpus.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.spelling import BYTE_NAMES
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.stages import normalizer_of, splitter_of
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.core.training.constraints import Traits
from bpe_viz.core.training.corpus_words import leading_specials, template_for
from bpe_viz.core.training.history import Stop

# A score is a log probability times this, as a whole number, so that sums and ties are exact.
UNIT = 1 << 20


@dataclass(frozen=True)
class PruneTask:
    words: dict[str, int]  # with their counts, and cut at characters that get no token
    traits: dict[str, Traits]  # of each character
    longest: int


@dataclass(frozen=True, eq=False)
class RemovalLosses:
    """The state at one step. Each array has an entry for each token that is left."""

    tokens: Array
    scores: Array  # in `UNIT`s, as are the losses
    uses: Array  # how often each stands on the words' best paths
    costs: Array  # the loss that removing each would add; 0 for a character
    loss: int


@dataclass(frozen=True, kw_only=True)
class PruneRound:
    """Split, weigh, prune: one round of Unigram.

    Attributes:
        number: Counted from 1.
        size: The tokens before pruning, special tokens and fallback bytes left out.
        loss: Minus the log probability of the corpus on its best paths, before pruning.
        removed: The tokens that went, the cheapest first.
        costs: The loss that removing each of those alone would have added.
        tokens: The corpus's length afterwards, special tokens left out.
    """

    number: int
    size: int
    loss: float
    removed: tuple[str, ...]
    costs: tuple[float, ...]
    tokens: int


@dataclass(frozen=True, eq=False)
class PruneHistory:
    """Round k splits and weighs with the model of step k - 1. Ids differ from step to step."""

    settings: Settings
    words: Words
    task: PruneTask
    pieces: Sequence[str]  # the seed
    by_step: Sequence[RemovalLosses]
    stop: Stop | None  # None while later rounds are still being trained

    forced_rounds = ()

    @property
    def origin(self) -> object:
        return self.task

    @property
    def steps(self) -> int:
        return len(self.by_step) - 1

    @cached_property
    def lengths(self) -> Array:
        return np.array([losses.uses.sum() for losses in self.by_step], np.int64)

    @property
    def why_it_stopped(self) -> str:
        if self.stop is Stop.VOCAB_SIZE and not self.steps:
            return "found no more tokens than were asked for"
        asked = self.settings.vocab_size, self.settings.merges
        if self.stop is Stop.VOCAB_SIZE and asked == (None, None):
            return "stopped at the size that it chose for this corpus"
        return self.stop.explained(min_count=2) if self.stop else "still training"

    @property
    def summary(self) -> str:
        return f"{plural(self.steps, 'round')} of pruning: {self.why_it_stopped}"

    @cached_property
    def _text_order(self) -> Array:
        return text_order(self.pieces)

    @cached_property
    def _is_character(self) -> Array:
        return np.array([len(piece) == 1 for piece in self.pieces], bool)

    def cheapest(self, step: int) -> Array:
        """List the rows of `by_step[step]` that can be removed, in the order they would be."""
        return removal_order(self.by_step[step], self._text_order, self._is_character)

    def round(self, number: int) -> PruneRound:
        before, after = self.by_step[number - 1 : number + 1]
        rows = self.cheapest(number - 1)[: len(before.tokens) - len(after.tokens)]
        return PruneRound(
            number=number,
            size=len(before.tokens),
            loss=before.loss / UNIT,
            removed=tuple(self.pieces[token] for token in before.tokens[rows].tolist()),
            costs=tuple((before.costs[rows] / UNIT).tolist()),
            tokens=int(self.lengths[number]),
        )

    def round_as_json(self, number: int) -> dict[str, object]:
        round = self.round(number)
        return {"round": number, "size": round.size, "loss": round.loss, "removed": round.removed}

    def rows_by_id(self, step: int) -> Array:
        """List the rows of `by_step[step]` in the order of their ids, which start at `first_id`."""
        losses = self.by_step[step]
        return np.lexsort((self._text_order[losses.tokens], -losses.scores))

    @cached_property
    def first_id(self) -> int:
        return fixed_size(self.settings)

    def uses(self, step: int) -> Array:
        uses = self.by_step[step].uses[self.rows_by_id(step)]
        return np.append(np.zeros(self.first_id, np.int64), uses)

    def _model(self, step: int) -> UnigramModel:
        losses, rows = self.by_step[step], self.rows_by_id(step)
        names = BYTE_NAMES if self.settings.byte_fallback else ()
        fallback = range(self.first_id - len(names), self.first_id)
        texts = [*names, *(self.pieces[token] for token in losses.tokens[rows].tolist())]
        scores = (losses.scores[rows] / UNIT).astype(np.float32)  # as a .model file holds them
        by_lines = self.settings.split == "sentencepiece"
        return UnigramModel(
            tokens=dict(enumerate(map(str.encode, texts), fallback.start)),
            scores=dict(enumerate(scores.tolist(), self.first_id)),
            fallback=tuple(fallback),
            sums_like="sentencepiece" if by_lines else "tokenizers",
        )

    @cached_property
    def models(self) -> list[UnigramModel]:
        return [self._model(step) for step in range(self.steps + 1)]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        *earlier, final = self.models
        specials = leading_specials(self.settings)
        return Vocabulary(
            specials=specials,
            normalizer=normalizer_of(self.settings),
            splitter=splitter_of(self.settings),
            model=final,
            earlier_models=tuple(earlier),
            template=template_for(self.settings, specials),
            settings=self.settings,
        )

    def prepare(self) -> None:
        """Build the look-up tables now, so that a worker does it and not the window."""
        for model in self.models:
            model.prepare()


def fixed_size(settings: Settings) -> int:
    """Count the special tokens and fallback bytes, which get the first ids."""
    return len(leading_specials(settings)) + (256 if settings.byte_fallback else 0)


def text_order(pieces: Sequence[str]) -> Array:
    return np.argsort(sorted(range(len(pieces)), key=pieces.__getitem__))


def removal_order(losses: RemovalLosses, order: Array, is_character: Array) -> Array:
    """Order the tokens that can be removed by cost, then by score, then by text."""
    rows = np.lexsort((order[losses.tokens], losses.scores, losses.costs))
    removable: Array = rows[~is_character[losses.tokens[rows]]]
    return removable
