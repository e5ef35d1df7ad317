"""The left column: the corpus and settings, or the inspector."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QSizePolicy

from bpe_viz.controller.session import Session
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.ui.sidebar.corpus import CorpusPanel
from bpe_viz.ui.sidebar.inspector import Inspector
from bpe_viz.ui.sidebar.settings import SettingsPanel
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.panel import Panel


class Sidebar(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace = session.workspace
        super().__init__(workspace, appearance)
        self.inspector = Inspector(workspace, appearance)
        self.corpus = CorpusPanel(workspace, appearance)
        self.settings = SettingsPanel(workspace, appearance)
        # Room goes to the settings first; the corpus takes what is left.
        for panel, least in ((self.corpus, 150), (self.settings, 90)):
            panel.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
            panel.setMinimumHeight(appearance.style.px(least))
        self.setLayout(
            column((self.inspector, 1), (self.corpus, 1), (self.settings, 99), spacing=9)
        )
        self.refresh()
        self.corpus.command_requested.connect(self.command_requested)
        self.follow(workspace.selection.changed)

    def refresh(self) -> None:
        inspecting = self.workspace.selection.inspecting
        self.setMinimumWidth(self.appearance.style.px(270))
        shown = {
            self.inspector: inspecting,
            self.corpus: not inspecting,
            self.settings: not inspecting,
        }
        for panel in sorted(shown, key=shown.__getitem__):  # hide first, or the window grows
            panel.setVisible(shown[panel])

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.settings.setMaximumHeight(
                max(self.settings.sizeHint().height(), self.settings.minimumHeight())
            )
        return super().event(event)

    def pictures(self) -> list[Picture]:
        return self.inspector.pictures()
