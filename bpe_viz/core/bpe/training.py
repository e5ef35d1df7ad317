"""From a corpus and settings to a run: count the words, choose a trainer, drive it."""

import time
from collections.abc import Callable, Mapping

from bpe_viz.core import kernels, limits
from bpe_viz.core.bpe.history import History
from bpe_viz.core.bpe.model import base_vocabulary, extended
from bpe_viz.core.bpe.record import COUNT, LEFT, RIGHT, Record, Stop, Task, Trainer
from bpe_viz.core.bpe.recorder import TextbookTrainer
from bpe_viz.core.bpe.symbols import characters_of, spell_out
from bpe_viz.core.errors import SettingsError
from bpe_viz.core.monitor import Monitor, Progress
from bpe_viz.core.pairs import Pair
from bpe_viz.core.settings import DEFAULT_MERGES, UNKNOWN, Settings, splitter_of
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.word_counts import count_words
from bpe_viz.core.text.words import Words
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wording import plural

# Symbols times merges. Up to here recounting is done about as soon as numba would have loaded.
TEXTBOOK_WORK = 3_000_000
TEXTBOOK_WORK_ONCE_LOADED = 20_000
FIRST_PREVIEW_SECONDS = 0.15


def words_of(corpus: Corpus, settings: Settings, monitor: Monitor, in_order: int = 0) -> Words:
    most_bytes = limits.SYMBOLS * (1 if settings.alphabet == "bytes" else 4)
    splitter = splitter_of(settings)
    return count_words(
        corpus, splitter, settings.specials, monitor, in_order=in_order, most_bytes=most_bytes
    )


def train_corpus(corpus: Corpus, settings: Settings, monitor: Monitor | None = None) -> History:
    monitor = monitor or Monitor()
    return train_words(words_of(corpus, settings, monitor), settings, monitor)


def starting_vocabulary(words: Words, settings: Settings) -> Vocabulary:
    return base_vocabulary(settings, characters_of(words) if settings.alphabet == "chars" else ())


def train_words(
    words: Words,
    settings: Settings,
    monitor: Monitor,
    *,
    forced: Mapping[int, Pair] | None = None,
    preview: Callable[[History], None] | None = None,
) -> History:
    """`preview` gets the run as it grows. Once rounds are under way, cancelling keeps them."""
    start = starting_vocabulary(words, settings)
    merges, goal = _goal(settings, start)
    task = Task(
        symbols=spell_out(words, start.model),
        texts=list(start.tokens.values()),
        tie=settings.tie,
        merges=merges,
        min_count=min(settings.min_count, limits.TOTAL_COUNT),
        most_text=limits.TOKEN_TEXT,
        forced=forced or {},
    )
    trainer = choose_trainer(task, monitor)

    def history(record: Record, stop: Stop | None) -> History:
        rounds = record.rounds
        pairs = zip(rounds[:, LEFT].tolist(), rounds[:, RIGHT].tolist(), strict=True)
        vocabulary = extended(start, pairs, counts=rounds[:, COUNT].tolist())
        return History(settings, words, task.symbols, record, vocabulary, stop)

    began = time.monotonic()
    due = FIRST_PREVIEW_SECONDS
    while not (stop := Stop.CANCELLED if monitor.cancelled else trainer.advance()):
        monitor.tell(Progress("Merging", trainer.rounds, merges, cancel_keeps_work=True))
        if preview and time.monotonic() - began > due:
            preview(history(trainer.record(), None))
            due = 2 * (time.monotonic() - began)  # each preview costs time in all rounds so far
    return history(trainer.record(), goal if stop is Stop.MERGES else stop)


def choose_trainer(task: Task, monitor: Monitor) -> Trainer:
    size = len(task.symbols.ids)
    work = size * max(1, min(task.merges, size // 2))
    loaded = kernels.is_loaded(kernels.BPE_TRAINING)
    if work <= (TEXTBOOK_WORK_ONCE_LOADED if loaded else TEXTBOOK_WORK):
        return TextbookTrainer(task)
    kernels.load(kernels.BPE_TRAINING, monitor)
    from bpe_viz.core.bpe.compiled.trainer import CompiledTrainer

    return CompiledTrainer(task)


def _goal(settings: Settings, start: Vocabulary) -> tuple[int, Stop]:
    """How many merges to make at most, and the reason to give on getting there."""
    fixed = len(start.tokens) + len(start.specials)
    if settings.vocab_size is not None:
        if settings.vocab_size < fixed:
            parts = plural(len(start.tokens), "base symbol")
            if start.specials:
                parts += f" and {plural(len(start.specials), 'special token')}"
            if any(special.unknown for special in start.specials):
                parts += f" ({UNKNOWN} is one)"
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
