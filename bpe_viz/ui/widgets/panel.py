"""What panels share: they redraw only while they can be seen, and say what they cannot show."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLayout

from bpe_viz.controller.jobs import Derived
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.subject import EncodeOnly, OpenedTokenizer
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.wording import shortened
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.story.merging import captions
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, show_instead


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
        """Return the pictures that the user may save from this panel."""
        return []


class Placeholder(QFrame):
    """Holds a panel's content, and says why instead if it means nothing for the subject."""

    def __init__(self, workspace: Workspace, content: QLayout) -> None:
        super().__init__()
        self.setObjectName("bare")
        self._workspace = workspace
        self.active = False
        self.title, self.reason = label(role="title", wrap=True), label(role="dim", wrap=True)
        for text in (self.title, self.reason):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.encode = button(
            "See how it encodes", lambda: workspace.navigation.go_to(Tab.ENCODE), "primary"
        )
        self.compare = button("Compare it", lambda: workspace.navigation.go_to(Tab.COMPARE))
        self.back = button("Back to your run", lambda: workspace.library.activate(None))
        buttons = row(STRETCH, self.encode, self.compare, self.back, STRETCH)
        words = column(STRETCH, self.title, self.reason, 8, buttons, STRETCH)
        self._content, self._message = frame(content), frame(row(STRETCH, (words, 4), STRETCH))
        self.setLayout(column(self._content, self._message))
        self._message.hide()

    def take_over(self, needs_merges: bool = False) -> bool:
        """Show the reason or the content, and return True if it is the reason."""
        subject = self._workspace.subject
        if isinstance(subject, EncodeOnly):
            self.title.setText(f"{shortened(subject.name, 60)} is encode-only")
            self.reason.setText(
                f"Its stages cannot be followed here: {subject.tokenizer.limitation}. "
                "Try it and Compare still show its tokens."
            )
        elif needs_merges and isinstance(subject, OpenedTokenizer) and not subject.has_timeline:
            self.title.setText(f"{shortened(subject.name, 60)} has no merges to play")
            self.reason.setText(captions.no_merges(subject.final.model))
        else:
            return self._show_message(False)
        self.encode.setVisible(isinstance(subject, OpenedTokenizer))
        return self._show_message(True)

    def _show_message(self, active: bool) -> bool:
        self.active = active
        show_instead(self._message, self._content, when=active)
        return active


class RunBanner(QFrame):
    """Warns when the run on show is not the one that the corpus and settings would give."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("warning")
        self._workspace = workspace
        self.text = label(role="note", wrap=True)
        self.again = button("Train again", workspace.training.retrain, "link")
        self.setLayout(row((self.text, 1), self.again, margins=(10, 4, 6, 4)))
        workspace.run_state_changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        warning = self._workspace.run_warning
        self.text.setText(warning)
        self.again.setVisible(self._workspace.training.problem is None)
        self.setVisible(bool(warning))
