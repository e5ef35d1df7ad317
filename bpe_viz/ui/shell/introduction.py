"""The line that tells a newcomer what this is, until it is dismissed."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.teaching.lessons.lessons import catalogue
from bpe_viz.ui.widgets.appearance import Appearance, stored_settings
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label, named
from bpe_viz.ui.widgets.layouts import STRETCH, row
from bpe_viz.ui.widgets.panel import Panel

_SENTENCES = (
    "Models read text in pieces called tokens.",
    "BPE learns them by merging frequent pairs.",
)


class Introduction(Panel):
    dismissed = Signal()

    def __init__(self, session: Session, appearance: Appearance) -> None:
        super().__init__(session.workspace, appearance, "banner")
        self._lessons = session.lessons
        self._dismissed = stored_settings().value("introduction") == "dismissed"
        self.text = label(" ".join(_SENTENCES), "note")
        self.text.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.text.setMinimumWidth(1)
        self.play = button("Play", self._play, "link", "Watch it learn (Space)")
        self.lesson = button("Start with a lesson", self._open_lesson, "link")
        self.dismiss = named(button("×", self._dismiss, "choice", "Dismiss for good"), "Dismiss")
        parts = self.text, STRETCH, self.play, self.lesson, self.dismiss
        self.setLayout(row(*parts, spacing=4, margins=(10, 0, 4, 0)))

    @property
    def wanted(self) -> bool:
        return not self._dismissed and self._lessons.lesson is None

    def _play(self) -> None:
        self.workspace.navigation.go_to(Tab.TRAIN)
        if not self.workspace.playback.playing:
            self.workspace.playback.toggle()

    def _open_lesson(self) -> None:
        self._lessons.open(next(iter(catalogue())))

    def _dismiss(self) -> None:
        self._dismissed = True
        stored_settings().setValue("introduction", "dismissed")
        self.dismissed.emit()

    def refresh(self) -> None:
        """Where one line would be cut, each sentence gets its own."""
        buttons = sum(each.sizeHint().width() for each in (self.play, self.lesson, self.dismiss))
        line = " ".join(_SENTENCES)
        fits = self.text.fontMetrics().horizontalAdvance(line) + buttons + 32 <= self.width()
        self.text.setText(line if fits else "\n".join(_SENTENCES))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()
