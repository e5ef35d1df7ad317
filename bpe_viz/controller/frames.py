"""The rounds that the stage draws: those of the user's run, or an import's on the try-it text."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Jobs
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.training import TrainedRun
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.story.frame import Frame, imported_frame, training_frame
from bpe_viz.story.trace import Trace, trace

# How much of the try-it text the stage shows.
STAGED_CHARACTERS = 3000
_JOB = "stage-text"


class Frames(QObject):
    """`of` gives the frame of any round. It holds on to its subject, so a job may use it."""

    arrived = Signal()  # a trace that took a job

    def __init__(
        self, jobs: Jobs, playback: Playback, trained: TrainedRun, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._jobs, self._playback = jobs, playback
        self._current: Frame | None = None
        self.show_run(trained)

    @property
    def current(self) -> Frame:
        round = self._playback.moment.round
        if self._current is None or self._current.round != round:
            self._current = self.of(round)
        return self._current

    def show_run(self, trained: TrainedRun) -> None:
        self._jobs.drop(_JOB)
        self._use(partial(training_frame, trained.history, trained.final), None)

    def show_import(self, final: Snapshot, text: str, special: bool) -> None:
        self._jobs.drop(_JOB)
        traced = partial(trace, final, text[:STAGED_CHARACTERS], special)
        if final.vocabulary.splitter.name:
            self._use_trace(traced())
            return

        def done(found: Trace) -> None:
            self._use_trace(found)
            self.arrived.emit()

        self._use_trace(trace(final, ""))  # a file's pattern may backtrack, so a job runs it
        self._jobs.submit(_JOB, lambda _: traced(), done, lambda _: None)

    def _use_trace(self, traced: Trace) -> None:
        self._use(partial(imported_frame, traced), traced)

    def _use(self, of: Callable[[int], Frame], traced: Trace | None) -> None:
        self.of, self.trace = of, traced
        self._current = None
        self._playback.stops = sorted(set(traced.rounds)) if traced else None
