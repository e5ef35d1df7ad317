"""The timeline on the stage: that of the user's run, or an import's on the try-it text."""

import time

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Jobs
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.try_it import KEY_SECONDS
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.training import TrainedRun
from bpe_viz.story.merging.frame import MergeFrame
from bpe_viz.story.merging.timeline import ImportTimeline, MergeTimeline
from bpe_viz.story.merging.trace import STAGED_CHARACTERS, trace

_STAGED_AT_ONCE = 120  # bytes
_JOB = "stage-text"


class Frames(QObject):
    """A timeline holds on to its subject, so a job may use it."""

    arrived = Signal()  # a timeline that took a job

    def __init__(self, jobs: Jobs, playback: Playback, run: TrainedRun, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._playback = jobs, playback
        self._current: MergeFrame | None = None
        self.show_run(run)

    @property
    def current(self) -> MergeFrame:
        round = self._playback.moment.round
        if self._current is None or self._current.round != round:
            self._current = self.timeline.frame(round)
        return self._current

    def show(self, timeline: MergeTimeline | ImportTimeline) -> None:
        self._jobs.drop(_JOB)
        self.timeline, self._current = timeline, None
        self._playback.stops = timeline.stops
        self._playback.skips_count = timeline.history is None  # so there is nothing to count

    def show_run(self, run: TrainedRun) -> None:
        if isinstance(run.timeline, MergeTimeline):
            self.show(run.timeline)
        else:  # pruning has a stage of its own, so ours is empty
            self.show(ImportTimeline(trace(run.final.alone(), "", False)))
            self._playback.stops, self._playback.skips_count = None, False

    def show_import(self, final: Snapshot, text: str, special: bool) -> None:
        def on(text: str) -> ImportTimeline:
            return ImportTimeline(trace(final, text[:STAGED_CHARACTERS], special))

        def done(timeline: ImportTimeline) -> None:
            self.show(timeline)
            self.arrived.emit()

        def after_the_key(_: object) -> ImportTimeline:
            time.sleep(KEY_SECONDS)
            return on(text)

        is_on_show = self.timeline.final is final
        if not final.step:  # nothing would happen to the text
            if not is_on_show:
                self.show(on(""))
        elif final.takes_linear_time and len(text.encode(errors="replace")) <= _STAGED_AT_ONCE:
            self.show(on(text))
        else:
            if not is_on_show:  # otherwise the earlier text stays until then
                self.show(on(""))
            self._jobs.submit(_JOB, after_the_key, done, lambda _: None)
