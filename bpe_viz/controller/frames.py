"""The timeline on the stage: that of the user's run, or an import's on the try-it text."""

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Jobs
from bpe_viz.controller.playback import Playback
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.story.frame import Frame
from bpe_viz.story.timeline import ImportTimeline, Timeline
from bpe_viz.story.trace import trace

# How much of the try-it text the stage shows.
STAGED_CHARACTERS = 3000
_JOB = "stage-text"


class Frames(QObject):
    """A timeline holds on to its subject, so a job may use it."""

    arrived = Signal()  # a timeline that took a job

    def __init__(self, jobs: Jobs, playback: Playback, timeline: Timeline, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._playback = jobs, playback
        self._current: Frame | None = None
        self.show(timeline)

    @property
    def current(self) -> Frame:
        round = self._playback.moment.round
        if self._current is None or self._current.round != round:
            self._current = self.timeline.frame(round)
        return self._current

    def show(self, timeline: Timeline) -> None:
        self._jobs.drop(_JOB)
        self.timeline, self._current = timeline, None
        self._playback.stops = timeline.stops

    def show_import(self, final: Snapshot, text: str, special: bool) -> None:
        def on(text: str) -> Timeline:
            return ImportTimeline(trace(final, text[:STAGED_CHARACTERS], special))

        def done(timeline: Timeline) -> None:
            self.show(timeline)
            self.arrived.emit()

        if final.takes_linear_time:
            self.show(on(text))
        else:
            self.show(on(""))
            self._jobs.submit(_JOB, lambda _: on(text), done, lambda _: None)
