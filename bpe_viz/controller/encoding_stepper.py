"""Stepping through the encoding of the try-it text."""

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Derived
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.subject import EncodeOnly
from bpe_viz.controller.workspace import Workspace
from bpe_viz.story.encoding.stages import EncodingStages, stages_of
from bpe_viz.story.merging.trace import STAGED_CHARACTERS
from bpe_viz.story.moment import Moment


class EncodingStepper(QObject):
    """Keeps the stages up to date while their tab is on show, and has their playback."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._derived: Derived[EncodingStages] = Derived(workspace.jobs, "encoding", self)
        self.stages: EncodingStages | None = None
        self.shows_longest_match = False
        self.playback = Playback(self)
        self.playback.moved.connect(self.changed)
        self.playback.used.connect(workspace.selection.close_word)
        workspace.navigation.changed.connect(self._navigated)
        for signal in (workspace.try_it.encoded, self._derived.ready):
            signal.connect(self._follow)

    @property
    def problem(self) -> str:
        return self._derived.problem

    def show_longest_match(self, shown: bool) -> None:
        self.shows_longest_match = shown
        self.changed.emit()

    def _navigated(self) -> None:
        self.shows_longest_match |= self._workspace.navigation.view == "longest"
        self._follow()

    def _follow(self) -> None:
        workspace = self._workspace
        if workspace.navigation.tab is not Tab.ENCODE:
            self.playback.pause()
            return
        snapshot, try_it = workspace.navigation.snapshot_in(Tab.ENCODE), workspace.try_it
        request = try_it.shown_text[:STAGED_CHARACTERS], try_it.special
        stages = None
        if try_it.shown_text and not isinstance(workspace.subject, EncodeOnly):
            stages = self._derived.latest(
                snapshot, request, lambda _: stages_of(snapshot, *request)
            )
        if stages is not self.stages:
            self.stages = stages
            self.playback.set_rounds(stages.timeline.steps if stages else 0, at=Moment())
        self.changed.emit()
