"""Training on a document, into a timeline that can be played."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from bpe_viz.core.support import limits
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.algorithms import algorithm_of
from bpe_viz.core.training.corpus_words import check_parity, word_rules, words_of
from bpe_viz.core.training.history import History
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.corpus.document import Document
from bpe_viz.story.timeline import Timeline, timeline_of


@dataclass(frozen=True, eq=False)
class TrainedRun:
    document: Document
    history: History
    timeline: Timeline
    notices: tuple[str, ...]
    greedy: History | None = None  # the same run without its forced rounds

    @property
    def merging(self) -> MergeHistory | None:
        """The history with its pair counts, or None for Unigram, which counts no pairs."""
        return self.history if isinstance(self.history, MergeHistory) else None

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
    """Train on a document. The word counts of an `earlier` run are reused if they still hold."""
    if (
        earlier
        and earlier.document is document
        and word_rules(earlier.history.settings) == word_rules(settings)
    ):
        words, notices = earlier.history.words, earlier.notices
        if words.languages:
            check_parity(settings)
    else:
        corpus, remarks = document.corpus()
        words = words_of(corpus, settings, progress, limits.WORDS_IN_ORDER)
        notices, earlier = (*remarks, *words.notices), None
    timeline: Timeline | None = None

    def playable(history: History) -> TrainedRun:
        nonlocal timeline
        timeline = timeline_of(history, not document.options.counts, timeline)
        return TrainedRun(document, history, timeline, notices)

    train = algorithm_of(settings).train
    show = (lambda history: preview(playable(history))) if preview else None
    trained = playable(train(words, settings, progress, forced=forced, preview=show))
    if not trained.history.forced_rounds or progress.cancelled:
        return trained
    return replace(trained, greedy=train(words, settings, progress))
