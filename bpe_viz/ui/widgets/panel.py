"""What all panels share: they redraw from the workspace, and only while they can be seen."""

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from bpe_viz.controller.workspace import Workspace
from bpe_viz.ui.look import Look
from bpe_viz.ui.pictures.still import Picture


class Panel(QFrame):
    def __init__(self, workspace: Workspace, look: Look, name: str = "bare") -> None:
        super().__init__(objectName=name)
        self.workspace, self.look = workspace, look
        self._stale = True
        self.follow(look.changed)

    def follow(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.outdate)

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
