"""From a corpus and settings to a run: count the words, choose a trainer, drive it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from bpe_viz.core import kernels, limits
from bpe_viz.core.base import base_of
from bpe_viz.core.bpe.extending import start_from
from bpe_viz.core.bpe.history import History
from bpe_viz.core.bpe.model import extended
from bpe_viz.core.bpe.record import COUNT, LEFT, RIGHT, Record, Task, Trainer
from bpe_viz.core.bpe.recorder import TextbookTrainer
from bpe_viz.core.bpe.stand_in import StandInTrainer, compiled_trainer
from bpe_viz.core.bpe.start import start_of
from bpe_viz.core.bpe.symbols import spell_out
from bpe_viz.core.corpus_words import words_of
from bpe_viz.core.errors import SettingsError
from bpe_viz.core.monitor import Monitor, Progress
from bpe_viz.core.pairs import Pair
from bpe_viz.core.settings import DEFAULT_MERGES, Settings, ranks_by_ratio
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.stop import Stop
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.words import Words
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wording import plural

# Symbols times merges. Up to here recounting is done about as soon as numba would have loaded.
TEXTBOOK_WORK = 3_000_000
TEXTBOOK_WORK_ONCE_LOADED = 20_000
# Up to here, training starts without waiting for the compiler. Beyond, that takes too much memory.
UNCOMPILED_SYMBOLS = 8_000_000
FIRST_PREVIEW_SECONDS = 0.15
# From this many symbols, or bytes that had to be counted, round 1 is previewed at once.
_SLOW_UNCOMPILED, _SLOW_TO_COUNT = 100_000, 400_000

_MOST_FOR_RATIO = 2**35  # symbols; beyond, the compiled trainer could not compare scores exactly


def train_corpus(corpus: Corpus, settings: Settings, monitor: Monitor | None = None) -> History:
    monitor = monitor or Monitor()
    return train_words(words_of(corpus, settings, monitor), settings, monitor)


def train_words(
    words: Words,
    settings: Settings,
    monitor: Monitor,
    *,
    forced: Mapping[int, Pair] | None = None,
    preview: Callable[[History], None] | None = None,
    keeps_steps: bool = True,
) -> History:
    """`preview` gets the run as it grows. Once rounds are under way, cancelling keeps them.

    Forced pairs have dense ids, which do not depend on how many merges follow.
    Without `keeps_steps`, the run knows its rounds and vocabulary, but no pairs or words by step.
    """
    if settings.algorithm == "unigram":
        raise SettingsError("algorithm", "Unigram prunes tokens, so it has no merges.")
    if base := base_of(settings):
        start, spelled = start_from(base, words, settings, monitor)
    else:
        start = start_of(words, settings)
        spelled = spell_out(words, start.vocabulary.model, Snapshot(start.vocabulary, 0).unknown)
    merges, goal = _goal(settings, start.vocabulary)
    task = Task(
        symbols=spelled,
        texts=start.texts,
        legality=start.legality,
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
    trainer = choose_trainer(task, monitor)

    def history(record: Record, stop: Stop | None) -> History:
        symbols = task.symbols
        if start.first_merge != start.base:
            real = start.real_ids(len(record.rounds))
            symbols, record = (
                replace(symbols, ids=real.astype(np.int32)[symbols.ids]),
                record.renumbered(real),
            )
        rounds = record.rounds
        pairs = zip(rounds[:, LEFT].tolist(), rounds[:, RIGHT].tolist(), strict=True)
        vocabulary = extended(start.vocabulary, pairs, rounds[:, COUNT].tolist(), start.first_merge)
        return History(settings, words, symbols, record, vocabulary, stop, start)

    began = time.monotonic()
    is_large = len(task.symbols.ids) > _SLOW_UNCOMPILED or words.text_bytes > _SLOW_TO_COUNT
    is_slow = isinstance(trainer, StandInTrainer) and is_large
    due = 0 if is_slow else FIRST_PREVIEW_SECONDS
    while not (stop := Stop.CANCELLED if monitor.cancelled else trainer.advance()):
        monitor.tell(Progress("Merging", trainer.rounds, merges, cancel_keeps_work=True))
        if preview and time.monotonic() - began > due:
            preview(history(trainer.record(), None))
            # Each preview costs time in all rounds so far.
            due = 2 * max(time.monotonic() - began, FIRST_PREVIEW_SECONDS)
    record = trainer.record()
    del trainer  # its arrays make room for the vocabulary
    return history(record, goal if stop is Stop.MERGES else stop)


def choose_trainer(task: Task, monitor: Monitor) -> Trainer:
    size = len(task.symbols.ids)
    work = (size + len(task.texts) // 4) * max(1, min(task.merges, size // 2))
    loaded = kernels.is_loaded(kernels.BPE_TRAINING)
    if work <= (TEXTBOOK_WORK_ONCE_LOADED if loaded else TEXTBOOK_WORK):
        return TextbookTrainer(task)
    if size <= UNCOMPILED_SYMBOLS and not kernels.load_if_cached(kernels.BPE_TRAINING, monitor):
        return StandInTrainer(task)
    return compiled_trainer(task, monitor)


def _goal(settings: Settings, start: Vocabulary) -> tuple[int, Stop]:
    """How many merges to make at most, and the reason to give on getting there."""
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
