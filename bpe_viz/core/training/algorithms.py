"""Training by whichever algorithm the settings name."""

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.training.merging.history import History
from bpe_viz.core.training.merging.training import train_words
from bpe_viz.core.training.pruning.history import PruneHistory
from bpe_viz.core.training.pruning.training import prune_words


def history_of(
    words: Words, settings: Settings, progress: Progress, *, keeps_steps: bool = True
) -> History | PruneHistory:
    """Train by whichever algorithm the settings name."""
    if settings.algorithm == "unigram":
        return prune_words(words, settings, progress)
    return train_words(words, settings, progress, keeps_steps=keeps_steps)
