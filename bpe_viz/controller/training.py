"""The corpus and settings that the user asked for, and the last run that came of them."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, QTimer, Signal

from bpe_viz.controller.jobs import Job, Jobs
from bpe_viz.core.errors import BpeVizError, SettingsError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.pairs import Pair
from bpe_viz.core.settings import Settings
from bpe_viz.project.training import TrainedRun, train_document
from bpe_viz.reading.document import Document

_TYPING_PAUSE_MS = 120


class Training(QObject):
    asked = Signal()  # the document, the settings or the forced rounds changed
    trained = Signal()
    problem_changed = Signal()  # `problem` changed

    def __init__(self, jobs: Jobs, document: Document, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.document, self.settings = document, settings
        self.forced: dict[int, Pair] = {}
        self.problem: tuple[str, str] | None = None  # (a setting's name or "corpus", message)
        self.result = train_document(document, settings, {}, Monitor())
        self.keep_rounds = 0  # a preview with fewer would move the user's place
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self.retrain)

    @property
    def pending(self) -> bool:
        return self._typing.isActive() or self._jobs.current("train") is not None

    def ask(
        self,
        document: Document | None = None,
        settings: Settings | None = None,
        forced: Mapping[int, Pair] | None = None,
        *,
        typing: bool = False,
    ) -> None:
        """Forced pairs are ids, which mean nothing under another corpus or other rules."""
        document, settings = document or self.document, settings or self.settings
        sizes = {"merges": None, "vocab_size": None, "min_count": 1}
        same_rules = vars(settings) | sizes == vars(self.settings) | sizes
        if forced is None:
            forced = self.forced if document is self.document and same_rules else {}
        self.document, self.settings, self.forced = document, settings, dict(forced)
        if typing:
            self._jobs.drop("train")
            self._typing.start()
        else:
            self.retrain()
        self.asked.emit()

    def force(self, round: int, pair: Pair) -> None:
        self.ask(forced={k: p for k, p in self.forced.items() if k < round} | {round: pair})

    def undo_force(self) -> None:
        self.ask(forced=dict(sorted(self.forced.items())[:-1]))

    def retrain(self) -> None:
        self._typing.stop()
        request = self.document, self.settings, dict(self.forced)
        earlier = self.result

        def work(job: Job) -> TrainedRun:
            def preview(trained: TrainedRun) -> None:
                job.send(lambda: self._take(trained))

            return train_document(*request, job, earlier, preview)

        self._jobs.submit("train", work, self._take, self.report, shown=True)

    def report(self, error: BpeVizError | None) -> None:
        field = error.field if isinstance(error, SettingsError) else "corpus"
        self.problem = (field, str(error)) if error else None
        self.problem_changed.emit()

    def stop(self) -> None:
        self._typing.stop()

    def _take(self, trained: TrainedRun) -> None:
        if trained.history.stop is None and trained.history.steps < self.keep_rounds:
            return
        self.result = trained
        if self.problem:
            self.report(None)
        self.trained.emit()
