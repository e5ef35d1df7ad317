"""The left column: a lesson if one is open, then the corpus and settings, or the inspector."""

from bpe_viz.controller.desk import Desk
from bpe_viz.ui.look import Look
from bpe_viz.ui.panels.corpus import CorpusPanel
from bpe_viz.ui.panels.inspector import Inspector
from bpe_viz.ui.panels.lesson import LessonPanel
from bpe_viz.ui.panels.settings import SettingsPanel
from bpe_viz.ui.pictures.still import Picture
from bpe_viz.ui.widgets.basics import column
from bpe_viz.ui.widgets.panel import Panel


class Sidebar(Panel):
    def __init__(self, desk: Desk, look: Look) -> None:
        workspace = desk.workspace
        super().__init__(workspace, look)
        self._lessons = desk.lessons
        self.lesson, self.inspector = LessonPanel(desk, look), Inspector(workspace, look)
        self.corpus, self.settings = CorpusPanel(workspace, look), SettingsPanel(workspace, look)
        self.setLayout(
            column(self.lesson, (self.inspector, 1), (self.corpus, 1), self.settings, spacing=9)
        )
        self.corpus.wants.connect(self.wants)
        self.follow(desk.lessons.changed, workspace.selected)

    def refresh(self) -> None:
        inspecting, teaching = self.workspace.inspecting, self._lessons.lesson is not None
        self.setMinimumWidth(self.look.style.px(270))
        shown = {
            self.lesson: teaching,
            self.inspector: inspecting,
            self.corpus: not inspecting,
            self.settings: not inspecting,
        }
        for panel in sorted(shown, key=shown.__getitem__):  # hide first, or the window grows
            panel.setVisible(shown[panel])

    def pictures(self) -> list[Picture]:
        return self.inspector.pictures()
