"""What all panels share: they redraw from the workspace, and only while they can be seen."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from bpe_viz.controller.derived import Derived
from bpe_viz.controller.workspace import Workspace
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.ui.widgets.appearance import Appearance


class Panel(QFrame):
    command_requested = Signal(str)  # a command, by its name

    def __init__(self, workspace: Workspace, appearance: Appearance, name: str = "bare") -> None:
        super().__init__()
        self.setObjectName(name)
        # A click on any button in here takes the focus out of a text field, so that Space plays.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.workspace, self.appearance = workspace, appearance
        self._stale = True
        self.follow(appearance.changed)

    def follow(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.outdate)

    def requester(self, command: str) -> Callable[[], None]:
        return lambda: self.command_requested.emit(command)

    def derived(self, name: str) -> Derived[Any]:
        """A value for this panel that a job works out."""
        made: Derived[Any] = Derived(self.workspace.jobs, name, self)
        self.follow(made.ready)
        return made

    def outdate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._stale = False
            self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError

    def pictures(self) -> list[Picture]:
        """What the user may save from here."""
        return []
