"""From a corpus and settings to a run: count the words, spell them, and drive the trainer."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import Cancelled, SettingsError
from bpe_viz.core.support.progress import Progress, ProgressReport
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.base import base_to_train
from bpe_viz.core.tokenizer.building import extended
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.symbols import Symbols, spell_out
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import DEFAULT_MERGES, Settings, ranks_by_ratio
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.history import Stop
from bpe_viz.core.training.merging.extending import start_from
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.core.training.merging.parity import ParityHistory, ParityTrainer
from bpe_viz.core.training.merging.record import COUNT, LEFT, RIGHT, Record, Task
from bpe_viz.core.training.merging.start import Start, start_of
from bpe_viz.core.training.merging.trainer import BaseTrainer, Trainer

AnyTrainer = TypeVar("AnyTrainer", bound=BaseTrainer)

FIRST_PREVIEW_SECONDS = 0.15
_MOST_FOR_RATIO = 2**35  # symbols; beyond, the trainer could not compare scores exactly


def train_corpus(
    corpus: Corpus, settings: Settings, progress: Progress | None = None
) -> MergeHistory:
    progress = progress or Progress()
    return train_words(words_of(corpus, settings, progress), settings, progress)


def train_words(
    words: Words,
    settings: Settings,
    progress: Progress,
    *,
    forced: Mapping[int, Pair] | None = None,
    preview: Callable[[MergeHistory], None] | None = None,
    keeps_steps: bool = True,
) -> MergeHistory:
    """Train BPE or WordPiece. Once rounds are under way, cancelling keeps them.

    Forced pairs are given in the trainer's ids, which do not depend on how many merges follow.
    """
    if settings.algorithm == "unigram":
        raise SettingsError("algorithm", "Unigram prunes tokens, so it has no merges.")
    if base := base_to_train(settings):
        start, spelled = start_from(base, words, settings, progress)
    else:
        start = start_of(words, settings, progress)
        unknown = Snapshot(start.vocabulary, 0).unknown
        spelled = spell_out(words, start.vocabulary.model, unknown, progress)
    merges, goal = _goal(settings, start.vocabulary)
    task = Task(
        symbols=spelled,
        texts=start.texts,
        constraints=start.constraints,
        by_ratio=ranks_by_ratio(settings),
        tie=settings.tie,
        merges=merges,
        min_count=min(settings.min_count, limits.TOTAL_COUNT),
        most_text=limits.TOKEN_TEXT,
        forced=forced or {},
        keeps_steps=keeps_steps,
    )
    if task.by_ratio and task.symbols.total > _MOST_FOR_RATIO:
        raise SettingsError("score", "The counts are too large to compare their ratios exactly.")
    if words.languages:
        return _train_with_parity(words, start, task, goal, progress, preview)
    trainer = Trainer(task, progress)

    def so_far(trainer: Trainer) -> MergeHistory:
        return _history(start, words, spelled, trainer.record(), None)

    stop = _run(trainer, merges, goal, progress, preview and (lambda each: preview(so_far(each))))
    record = trainer.record()
    del trainer  # its arrays make room for the vocabulary
    return _history(start, words, spelled, record, stop)


def _train_with_parity(
    words: Words,
    start: Start,
    task: Task,
    goal: Stop,
    progress: Progress,
    preview: Callable[[MergeHistory], None] | None,
) -> ParityHistory:
    model, unknown = cast(BpeModel, start.vocabulary.model), Snapshot(start.vocabulary, 0).unknown
    texts = [model.starting_symbols(each.words, unknown, progress) for each in words.languages]
    sides = [model.starting_symbols(each.side, unknown, progress) for each in words.languages]
    trainer = ParityTrainer(task, texts, sides, progress)

    def history(stop: Stop | None) -> ParityHistory:
        whole = _history(start, words, task.symbols, trainer.record(), stop)
        parts = zip(words.languages, texts, trainer.language_records(), strict=True)
        return ParityHistory(
            **vars(whole),
            languages=tuple(
                _history(start, language.words, symbols, record, stop, whole.vocabulary)
                for language, symbols, record in parts
            ),
            turns=trainer.turns(),
            side_lengths=trainer.side_lengths(),
        )

    show = (lambda _: preview(history(None))) if preview else None
    return history(_run(trainer, task.merges, goal, progress, show))


def _history(
    start: Start,
    words: Words,
    symbols: Symbols,
    record: Record,
    stop: Stop | None,
    vocabulary: Vocabulary | None = None,
) -> MergeHistory:
    """Turn the trainer's ids into the real ones, and make the vocabulary unless it is given."""
    if start.first_merge != start.symbol_count:
        real = start.real_ids(len(record.rounds))
        symbols = replace(symbols, ids=real.astype(np.int32)[symbols.ids])
        record = record.renumbered(real)
    if vocabulary is None:
        rounds = record.rounds
        pairs = zip(rounds[:, LEFT].tolist(), rounds[:, RIGHT].tolist(), strict=True)
        vocabulary = extended(start.vocabulary, pairs, rounds[:, COUNT].tolist(), start.first_merge)
    return MergeHistory(start.settings, words, symbols, record, vocabulary, stop, start)


def _run(
    trainer: AnyTrainer,
    merges: int,
    goal: Stop,
    progress: Progress,
    preview: Callable[[AnyTrainer], None] | None,
) -> Stop:
    """Drive the trainer until it stops, and return why it did."""
    began, due = time.monotonic(), FIRST_PREVIEW_SECONDS
    while not (stop := _advance(trainer, progress)):
        progress.tell(ProgressReport("Merging", trainer.rounds, merges, cancel_keeps_work=True))
        if preview and time.monotonic() - began > due:
            preview(trainer)
            # Each preview costs time in all rounds so far.
            due = 2 * max(time.monotonic() - began, FIRST_PREVIEW_SECONDS)
    return goal if stop is Stop.MERGES else stop


def _advance(trainer: BaseTrainer, progress: Progress) -> Stop | None:
    try:
        progress.check()
        return trainer.advance()
    except Cancelled:
        return Stop.CANCELLED


def _goal(settings: Settings, start: Vocabulary) -> tuple[int, Stop]:
    """Return how many merges to make at most, and the reason to give on getting there."""
    fixed = len(start.tokens) + len(start.specials)
    if settings.vocab_size is not None:
        if settings.vocab_size < fixed:
            parts = plural(len(start.tokens), "base symbol")
            if start.specials:
                parts += f" and {plural(len(start.specials), 'special token')}"
            parts += "".join(f" ({s.text} is one)" for s in start.specials if s.unknown)
            if settings.base:
                parts = f"the tokens of {settings.base}"
            raise SettingsError(
                "vocab_size",
                f"A vocabulary of {settings.vocab_size:,} is too small: it starts with {parts}, "
                f"so it needs at least {fixed:,}.",
            )
        return settings.vocab_size - fixed, Stop.VOCAB_SIZE
    merges = DEFAULT_MERGES if settings.merges is None else settings.merges
    if fixed + merges > limits.TOKENS:
        return limits.TOKENS - fixed, Stop.TOKEN_LIMIT
    return merges, Stop.MERGES
