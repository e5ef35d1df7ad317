"""The left column: the corpus and settings, an opened tokenizer's facts, or the inspector."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QSizePolicy

from bpe_viz.controller.session import Session
from bpe_viz.controller.subject import OwnRun
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.ui.sidebar.corpus import CorpusPanel
from bpe_viz.ui.sidebar.facts import FactsPanel
from bpe_viz.ui.sidebar.inspector import Inspector
from bpe_viz.ui.sidebar.settings import SettingsPanel
from bpe_viz.ui.widgets.appearance import Appearance, stored_settings
from bpe_viz.ui.widgets.layouts import column
from bpe_viz.ui.widgets.panel import Panel


class Sidebar(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace = session.workspace
        super().__init__(workspace, appearance)
        self.inspector = Inspector(workspace, appearance)
        self.facts = FactsPanel(workspace, appearance)
        self.corpus = CorpusPanel(workspace, appearance)
        self.settings = SettingsPanel(workspace, appearance)
        # Room goes to the settings first; the corpus takes what is left.
        for panel, least in ((self.corpus, 150), (self.settings, 90)):
            panel.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
            panel.setMinimumHeight(appearance.style.px(least))
        parts = (self.inspector, 1), (self.facts, 1), (self.corpus, 1), (self.settings, 99)
        self.setLayout(column(*parts, spacing=9))
        self.refresh()
        self.corpus.command_requested.connect(self.command_requested)
        self.facts.command_requested.connect(self.command_requested)
        self.follow(workspace.selection.changed, workspace.library.switched)

    def refresh(self) -> None:
        inspecting = self.workspace.selection.inspecting
        is_own = isinstance(self.workspace.subject, OwnRun)
        self.setMinimumWidth(self.appearance.style.px(270))
        shown = {
            self.inspector: inspecting,
            self.facts: not is_own,
            self.corpus: is_own and not inspecting,
            self.settings: is_own and not inspecting,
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


class Folding(QObject):
    """Whether the side column is on show. The user's choice is remembered.

    The inspector opens the column while it lasts, and a narrow window folds it.
    """

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = session.workspace
        self._folded = stored_settings().value("sidebar") == "folded"
        self._cramped = False  # the window has no room for it
        self._asked_for = False  # the user opened it although there is no room
        self._opened_to_inspect = False
        self._inspected = self._inspection()
        self._workspace.selection.changed.connect(self._follow)

    @property
    def shown(self) -> bool:
        has_room = self._asked_for or not self._cramped
        return self._opened_to_inspect or (has_room and not self._folded)

    def toggle(self) -> None:
        self.show(not self.shown)

    def show(self, shown: bool) -> None:
        self._folded, self._asked_for, self._opened_to_inspect = not shown, shown, False
        stored_settings().setValue("sidebar", "shown" if shown else "folded")
        self.changed.emit()

    def set_cramped(self, cramped: bool) -> None:
        if cramped != self._cramped:
            self._cramped, self._asked_for = cramped, False
            self.changed.emit()

    def _inspection(self) -> tuple[object, ...]:
        """Return the inspected pair (or None) in a tuple, or () if the inspector is closed."""
        return (self._workspace.selection.pair,) if self._workspace.selection.inspecting else ()

    def _follow(self) -> None:
        if (inspected := self._inspection()) != self._inspected:
            self._inspected, self._opened_to_inspect = inspected, bool(inspected)
            self.changed.emit()
