"""The corpus and settings that the user asked for, and the last run that came of them."""

from collections.abc import Mapping
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from bpe_viz.controller.jobs import Job, Jobs
from bpe_viz.core.support.errors import BpeVizError, SettingsError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.core.training.history import Stop
from bpe_viz.corpus.document import Document
from bpe_viz.project.training import TrainedRun, train_document

_TYPING_PAUSE_MS = 120
TRAIN_JOB = "train"


class RunState(Enum):
    """How the run on show relates to the corpus and settings that were asked for."""

    CURRENT = auto()
    UNDER_WAY = auto()  # it will be replaced soon
    CUT_SHORT = auto()  # the right run, but cancelled before its end
    STALE = auto()  # an earlier one: training failed, or was cancelled before its first round


class Problem(NamedTuple):
    field: str  # a setting's name, or "corpus"
    message: str


class Training(QObject):
    asked = Signal()  # the document, the settings or the forced rounds changed
    trained = Signal()
    typing_must_end = Signal()  # a form that waits for a pause in typing must submit now
    problem_changed = Signal()

    def __init__(self, jobs: Jobs, document: Document, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.document, self.settings = document, settings
        self.forced: dict[int, Pair] = {}
        self._problem: Problem | None = None
        self.result = train_document(document, settings, {}, Progress())
        self._answered = self._request  # the request that `result` was trained for
        self._form_problem: Problem | None = None
        self.keep_rounds = 0  # a preview with fewer rounds would move playback back
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self.retrain)

    @property
    def pending(self) -> bool:
        return self._typing.isActive() or self._jobs.current(TRAIN_JOB) is not None

    @property
    def _request(self) -> tuple[Document, Settings, dict[int, Pair]]:
        return self.document, self.settings, dict(self.forced)

    @property
    def is_outdated(self) -> bool:
        """Whether `result` belongs to another corpus or other settings."""
        return self._answered != self._request or self._form_problem is not None

    @property
    def state(self) -> RunState:
        if self.pending:
            return RunState.UNDER_WAY
        if self.is_outdated:
            return RunState.STALE
        stop = self.result.history.stop
        return RunState.CUT_SHORT if stop in (None, Stop.CANCELLED) else RunState.CURRENT

    @property
    def warning(self) -> str:
        """Why `result` is not what the corpus and settings would give, or "" if it is."""
        run = self.result
        match self.state:
            case RunState.CUT_SHORT:
                made = plural(run.history.steps, "merge" if run.merging else "round")
                return f"Training was cancelled after {made}, so this vocabulary is incomplete."
            case RunState.STALE:
                return (
                    f"This is the earlier run on {run.document.name}. The corpus and settings "
                    "as they are now have not been trained."
                )
        return ""

    @property
    def problem(self) -> Problem | None:
        return self._form_problem or self._problem

    def finish_typing(self) -> None:
        """Take in what is being typed. Call this before the settings are saved or exported."""
        self.typing_must_end.emit()

    def refuse_form(self, error: SettingsError | None) -> None:
        """Note that the form holds no valid settings, or with None that it does again."""
        problem = Problem(error.field, str(error)) if error else None
        if problem != self._form_problem:
            self._form_problem = problem
            self.problem_changed.emit()

    def ask(
        self,
        document: Document | None = None,
        settings: Settings | None = None,
        forced: Mapping[int, Pair] | None = None,
        *,
        typing: bool = False,
    ) -> None:
        """Train anew. Forced pairs are dropped if a new corpus or new rules change their ids."""
        document, settings = document or self.document, settings or self.settings
        sizes = {"merges": None, "vocab_size": None, "min_count": 1}
        same_rules = vars(settings) | sizes == vars(self.settings) | sizes
        if forced is None:
            forced = self.forced if document is self.document and same_rules else {}
        if settings != self.settings:
            self._form_problem = None
        self.document, self.settings, self.forced = document, settings, dict(forced)
        if typing:
            self._typing.start()
            self._jobs.drop(TRAIN_JOB)
        else:
            self.retrain()
        self.asked.emit()

    def force(self, round: int, pair: Pair) -> None:
        self.ask(forced={k: p for k, p in self.forced.items() if k < round} | {round: pair})

    def undo_force(self) -> None:
        self.ask(forced=dict(sorted(self.forced.items())[:-1]))

    def retrain(self) -> None:
        request, earlier = self._request, self.result
        take = partial(self._take, request)

        def work(job: Job) -> TrainedRun:
            def preview(trained: TrainedRun) -> None:
                job.send(lambda: take(trained))

            return train_document(*request, job, earlier, preview)

        self._jobs.submit(TRAIN_JOB, work, take, self.report, shown=True)
        self._typing.stop()

    def report(self, error: BpeVizError | None) -> None:
        field = error.field if isinstance(error, SettingsError) else "corpus"
        self._problem = Problem(field, str(error)) if error else None
        self.problem_changed.emit()

    def stop(self) -> None:
        self._typing.stop()

    def _take(
        self, request: tuple[Document, Settings, dict[int, Pair]], trained: TrainedRun
    ) -> None:
        if trained.history.stop is None and trained.history.steps < self.keep_rounds:
            return
        self.result, self._answered = trained, request
        if self._problem:
            self.report(None)
        self.trained.emit()
