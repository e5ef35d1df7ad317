"""Says so when the run on show is not the one that the corpus and settings would give."""

from PySide6.QtWidgets import QFrame

from bpe_viz.controller.workspace import Workspace
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import row


class RunBanner(QFrame):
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
