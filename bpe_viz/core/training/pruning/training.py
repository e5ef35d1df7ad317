"""Unigram's loop: start from too many tokens, and drop those that the corpus would miss least."""

import itertools
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array
from bpe_viz.core.support.errors import BpeVizError, Cancelled, SettingsError
from bpe_viz.core.support.progress import Progress, ProgressReport
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.corpus import SEPARATOR
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import DEFAULT_MERGES, Settings
from bpe_viz.core.training.constraints import traits_of
from bpe_viz.core.training.corpus_words import character_counts, covered_characters
from bpe_viz.core.training.history import Stop
from bpe_viz.core.training.pruning.estimator import Estimator
from bpe_viz.core.training.pruning.history import (
    UNIT,
    PruneHistory,
    PruneTask,
    RemovalLosses,
    fixed_size,
    removal_order,
    text_order,
)

LONGEST_TOKEN = 16
_LENGTH_LIMIT = 512  # as sentencepiece's, whatever the settings ask for
SEED_FACTOR = 4
EM_PASSES = 2
PREVIEW_SECONDS = 0.3  # a run that has made round 1 sooner is about to end
_WORDS_BETWEEN_CHECKS = 10_000
_DECODED_SEPARATOR = SEPARATOR.decode(errors="surrogateescape")
_MOST_CHARACTERS = 2**36  # with counts; beyond, a loss would not fit in 64 bits


def _table_of(words: Words, progress: Progress) -> dict[str, int]:
    """Decode the words in batches, with a separator after each to cut them apart again."""
    data, table = np.frombuffer(words.data, np.uint8), dict[str, int]()
    for low in range(0, len(words), _WORDS_BETWEEN_CHECKS):
        progress.check()
        high = low + _WORDS_BETWEEN_CHECKS
        bounds = words.offsets[low : high + 1]
        separated = np.insert(data[bounds[0] : bounds[-1]], bounds[1:] - bounds[0], ord(SEPARATOR))
        texts = separated.tobytes().decode(errors="surrogateescape").split(_DECODED_SEPARATOR)
        table.update(zip(texts[:-1], words.counts[low:high].tolist(), strict=True))
    return table


def _cut_at(characters: set[str], table: dict[str, int], progress: Progress) -> dict[str, int]:
    cut = regex.compile(f"[{regex.escape(''.join(characters), special_only=False)}]")
    parts: dict[str, int] = {}
    for index, (word, count) in enumerate(table.items()):
        if not index % _WORDS_BETWEEN_CHECKS:
            progress.check()
        for part in [word] if characters.isdisjoint(word) else cut.split(word):
            parts[part] = parts.get(part, 0) + count
    return parts


def task_of(words: Words, settings: Settings, progress: Progress) -> PruneTask:
    """Prepare the words. A character that is too rare to get a token cuts its word in two."""
    characters = covered_characters(words, settings, progress)
    counts = np.add(*character_counts(words, progress))
    if counts[list(map(ord, characters))].sum() > _MOST_CHARACTERS:
        raise BpeVizError("The counts are too large for Unigram's exact sums.")
    others = set(map(chr, np.flatnonzero(counts).tolist())).difference(characters)
    table = _table_of(words, progress)
    if others:
        table = _cut_at(others, table, progress)
    table.pop("", None)
    # Scripts are kept apart under any split.
    rules = replace(settings, split="sentencepiece", pattern=None)
    traits = {character: traits_of(character, 0, rules) for character in characters}
    return PruneTask(table, traits, min(settings.max_token_length or LONGEST_TOKEN, _LENGTH_LIMIT))


def scores_from(counts: Array) -> Array:
    counts = np.maximum(counts, 0.5)
    scores: Array = np.rint(np.log(counts / math.fsum(counts.tolist())) * UNIT).astype(np.int64)
    return scores


def _target(settings: Settings, characters: int) -> int:
    """Return the size to prune down to, not counting special tokens and fallback bytes."""
    fixed = fixed_size(settings)
    if settings.vocab_size is None:
        longer = DEFAULT_MERGES if settings.merges is None else settings.merges
        return min(characters + longer, limits.TOKENS - fixed)
    if settings.vocab_size < fixed + characters:
        raise SettingsError(
            "vocab_size",
            f"A vocabulary of {settings.vocab_size:,} is too small: Unigram keeps all "
            f"{plural(characters, 'character')}, so it needs at least {fixed + characters:,}.",
        )
    return settings.vocab_size - fixed


def _sizes(seed: int, target: int) -> list[int]:
    """List the vocabulary's size at each step. A round removes up to a quarter of the tokens."""
    sizes = [seed]
    while sizes[-1] > target:
        sizes.append(max(target, sizes[-1] - max(1, sizes[-1] // 4)))
    return sizes


def prune_words(
    words: Words,
    settings: Settings,
    progress: Progress,
    *,
    forced: Mapping[int, Pair] | None = None,
    preview: Callable[[PruneHistory], None] | None = None,
    keeps_steps: bool = True,
) -> PruneHistory:
    """Train Unigram. It has no pairs to force, and it always keeps its few steps.

    `preview` gets the run once, at an early round. From then on, cancelling keeps the rounds.
    """
    began = time.monotonic()
    task = task_of(words, settings, progress)
    progress.check()
    characters = len(task.traits)
    target, estimator = _target(settings, characters), Estimator(task, progress)
    progress.report("Finding substrings")
    pieces, counts = estimator.seed(SEED_FACTOR * target)
    if settings.vocab_size is None and settings.merges is None:
        # With no size asked for, a small corpus still has something to prune.
        target = min(target, characters + (len(pieces) - characters) // SEED_FACTOR)
    order, is_character = text_order(pieces), np.arange(len(pieces)) < characters
    tokens, scores, by_step = np.arange(len(pieces)), scores_from(counts), list[RemovalLosses]()
    sizes = _sizes(len(pieces), max(target, characters))
    passes, all_passes = itertools.count(), len(sizes) * (EM_PASSES + 1)
    previewed = False

    def history(stop: Stop | None) -> PruneHistory:
        return PruneHistory(settings, words, task, pieces, by_step.copy(), stop)

    def report() -> None:
        progress.check()
        progress.tell(
            ProgressReport("Pruning", next(passes), all_passes, cancel_keeps_work=previewed)
        )

    try:
        for size in sizes:
            if by_step:
                going = removal_order(by_step[-1], order, is_character)[: len(tokens) - size]
                tokens, scores = np.delete(tokens, going), np.delete(scores, going)
            is_due = len(by_step) > 1 and time.monotonic() - began > PREVIEW_SECONDS
            if preview and is_due and not previewed:
                previewed = True
                preview(history(None))
            for _ in range(EM_PASSES):
                report()
                scores = scores_from(estimator.expected_counts(tokens, scores))
            report()
            by_step.append(estimator.removal_losses(tokens, scores))
    except Cancelled:
        if not previewed:
            raise
        return history(Stop.CANCELLED)
    return history(Stop.VOCAB_SIZE)
