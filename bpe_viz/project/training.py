"""Training on a document, into a timeline that can be played."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from bpe_viz.core.support import limits
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.corpus_words import word_rules, words_of
from bpe_viz.core.training.merging.history import History
from bpe_viz.core.training.merging.training import train_words
from bpe_viz.core.training.pruning.history import PruneHistory
from bpe_viz.core.training.pruning.training import prune_words
from bpe_viz.corpus.document import Document
from bpe_viz.story.merging.timeline import TrainingTimeline
from bpe_viz.story.pruning.timeline import PruneTimeline


@dataclass(frozen=True, eq=False)
class TrainedRun:
    document: Document
    timeline: TrainingTimeline | PruneTimeline
    notices: tuple[str, ...]
    greedy: History | None = None  # the same run without its forced rounds

    @property
    def history(self) -> History | PruneHistory:
        return self.timeline.history

    @property
    def merging(self) -> History | None:
        """The record of pairs, which Unigram does not have."""
        return self.history if isinstance(self.history, History) else None

    @property
    def final(self) -> Snapshot:
        return self.timeline.final


def train_document(
    document: Document,
    settings: Settings,
    forced: Mapping[int, Pair],
    progress: Progress,
    earlier: TrainedRun | None = None,
    preview: Callable[[TrainedRun], None] | None = None,
) -> TrainedRun:
    """An earlier run lends its word counts, where they still hold."""
    if (
        earlier
        and earlier.document is document
        and word_rules(earlier.history.settings) == word_rules(settings)
    ):
        words, notices = earlier.history.words, earlier.notices
    else:
        corpus, remarks = document.corpus()
        words = words_of(corpus, settings, progress, limits.WORDS_IN_ORDER)
        notices, earlier = (*remarks, *words.notices), None
    if settings.algorithm == "unigram":

        def pruned(history: PruneHistory) -> TrainedRun:
            return TrainedRun(document, PruneTimeline(history), notices)

        early = (lambda history: preview(pruned(history))) if preview else None
        return pruned(prune_words(words, settings, progress, early))
    timeline: TrainingTimeline | None = None

    def playable(history: History) -> TrainedRun:
        nonlocal timeline
        timeline = TrainingTimeline.of(history, not document.options.counts, timeline)
        return TrainedRun(document, timeline, notices)

    show = (lambda history: preview(playable(history))) if preview else None
    history = train_words(words, settings, progress, forced=forced, preview=show)
    trained = playable(history)
    if not history.forced_rounds or progress.cancelled:
        return trained
    return replace(trained, greedy=train_words(words, settings, progress))
