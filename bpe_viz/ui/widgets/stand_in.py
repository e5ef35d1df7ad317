"""What takes a panel's place when it would mean nothing for the tokenizer on show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.subject import EncodeOnly, OpenedTokenizer
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.wording import shortened
from bpe_viz.story.merging import captions
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, show_instead


class StandIn(QFrame):
    """Holds the panel's content, and shows either that or the reason."""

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
        """Whether the panel has to make way."""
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
