"""Whether the plain code is on show, which helpers are open in it, and where it stands."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.encoding_stepper import EncodingStepper
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.subject import EncodeOnly, OwnRun
from bpe_viz.controller.workspace import Workspace
from bpe_viz.story.code.differences import RUNNING_TEXT
from bpe_viz.story.code.encoding import at_rest, follow_encoding, follow_replay
from bpe_viz.story.code.merging import follow_merging
from bpe_viz.story.code.pruning import follow_pruning
from bpe_viz.story.code.state import CodeState
from bpe_viz.story.merging.tally import Tally


class CodeFollower(QObject):
    """It works nothing out until a view asks, so it costs nothing while the code is hidden."""

    switched = Signal()  # the code was shown or hidden
    changed = Signal()  # a helper was opened or closed

    def __init__(self, workspace: Workspace, stepper: EncodingStepper) -> None:
        super().__init__(workspace)
        self._workspace, self._stepper = workspace, stepper
        self.shown = False
        self._toggled: set[str] = set()

    def show(self, shown: bool) -> None:
        if shown != self.shown:
            self.shown = shown
            self.switched.emit()

    def opened(self, state: CodeState) -> frozenset[str]:
        return state.usually_open ^ self._toggled

    def toggle(self, helper: str) -> None:
        self._toggled ^= {helper}
        self.changed.emit()

    def open_only(self, *helpers: str) -> None:
        self._toggled = set(helpers)
        self.changed.emit()

    def state(self, sweep: Callable[[], Tally | None]) -> CodeState | None:
        """Follow the tab on show. `sweep` gives the tally of the stage, if one can be seen."""
        workspace, stages = self._workspace, self._stepper.stages
        subject, tab, stage = workspace.subject, workspace.navigation.tab, workspace.stage
        if isinstance(subject, EncodeOnly):
            return None
        if tab is Tab.ENCODE and stages:
            return follow_encoding(stages.timeline, self._stepper.playback.moment)
        if tab is Tab.TRAIN and not isinstance(subject, OwnRun):
            return follow_replay(stage.frame, workspace.playback.moment)
        if tab is Tab.ENCODE or not isinstance(subject, OwnRun):
            return at_rest(subject.final)
        if stage.pruning:
            return follow_pruning(stage.pruning.state)
        state = follow_merging(stage.state, sweep())
        if "count_pairs" in self._toggled and not stage.passage.distinct:
            return replace(state, notes=(*state.notes, RUNNING_TEXT))
        return state
