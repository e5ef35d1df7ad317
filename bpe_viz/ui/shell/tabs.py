"""The main card: its tabs, which tokenizer they show, and the transport under them."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QTabBar

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.ui.compare.panel import ComparePanel
from bpe_viz.ui.encode.panel import EncodingPanel
from bpe_viz.ui.measure.panel import MeasurePanel
from bpe_viz.ui.train.panel import TrainPanel
from bpe_viz.ui.vocabulary.panel import VocabularyPanel
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.controls import Segments, button
from bpe_viz.ui.widgets.labels import named, no_mnemonic, tip
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule
from bpe_viz.ui.widgets.panel import Panel, RunBanner
from bpe_viz.ui.widgets.transport import Transport

TAB_TITLES = {
    Tab.TRAIN: "Train",
    Tab.ENCODE: "Encode",
    Tab.VOCABULARY: "Vocabulary",
    Tab.MEASURE: "Measure",
    Tab.COMPARE: "Compare",
}
PANELS: dict[Tab, Callable[[Session, Appearance], Panel]] = {
    Tab.TRAIN: lambda session, appearance: TrainPanel(session.workspace, appearance),
    Tab.ENCODE: EncodingPanel,
    Tab.VOCABULARY: lambda session, appearance: VocabularyPanel(session.workspace, appearance),
    Tab.MEASURE: lambda session, appearance: MeasurePanel(session.workspace, appearance),
    Tab.COMPARE: ComparePanel,
}
# The bar's last tab is Merges. It shows an opened tokenizer in the panel that Train has for a run.
_BAR = (*Tab, Tab.TRAIN)
_MERGES = len(_BAR) - 1
_IDLE_MS = 700
_GAPS, _PADDING = 66, 26  # in pixels: all those of the tabs' row, and around a button's text
_NO_ROOM = QSizePolicy.Policy.Ignored  # a hidden tab must not claim any


class Tabs(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace, library = session.workspace, session.workspace.library
        super().__init__(workspace, appearance, "card")
        self._session = session
        self.panels: dict[Tab, Panel] = {}
        self.bar = named(QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), "Tabs")
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bar.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        for title in (*TAB_TITLES.values(), "Merges"):
            self.bar.addTab(title)
        self.bar.setTabVisible(_MERGES, False)
        self.bar.setTabToolTip(_MERGES, "Replay its merges on your text. No other tab changes")
        self.subject = Segments({"run": "Your run", "imported": ""})
        self.predict = button(
            "Predict", self.requester("predict"), "link", "Guess each round's winner"
        )
        self._stack = QStackedWidget()
        self.transport = Transport(workspace, appearance)
        self._footer = frame(column(rule(), self.transport, spacing=0))
        head = row(self.bar, STRETCH, self.subject, self.predict, spacing=6, margins=(18, 0, 14, 0))
        self.warning = RunBanner(workspace)
        warning = row(self.warning, margins=(18, 4, 14, 0))
        self.setLayout(column(head, rule(), warning, (self._stack, 1), self._footer, spacing=0))
        QTimer.singleShot(_IDLE_MS, self, self._build_one)
        self.transport.command_requested.connect(self.command_requested)
        self.bar.currentChanged.connect(self._chosen)
        self.subject.chosen.connect(
            lambda key: library.activate(None if key == "run" else library.last_active)
        )
        self.follow(
            workspace.navigation.changed, library.switched, library.changed, workspace.quiz.changed
        )

    def _build_one(self) -> None:
        if tab := next((tab for tab in Tab if tab not in self.panels), None):
            if not (self.workspace.jobs.busy or self.workspace.playback.playing):
                self.panel(tab).ensurePolished()
            QTimer.singleShot(_IDLE_MS, self, self._build_one)

    def panel(self, tab: Tab) -> Panel:
        """A panel is built when it is first needed, or when idle, to keep the launch short."""
        if tab not in self.panels:
            self.panels[tab] = PANELS[tab](self._session, self.appearance)
            self.panels[tab].command_requested.connect(self.command_requested)
            self.panels[tab].setSizePolicy(_NO_ROOM, _NO_ROOM)
            self._stack.addWidget(self.panels[tab])
        return self.panels[tab]

    def _chosen(self, index: int) -> None:
        if _BAR[index] != self.workspace.navigation.tab:
            self.workspace.navigation.go_to(_BAR[index])

    def _arrange_bar(self) -> None:
        navigation = self.workspace.navigation
        in_merges = navigation.is_whole and navigation.tab is Tab.TRAIN
        has_merges = navigation.is_whole and self.workspace.subject.has_timeline
        with QSignalBlocker(self.bar):
            for at, shown in ((0, not navigation.is_whole), (_MERGES, has_merges or in_merges)):
                if shown != self.bar.isTabVisible(at):
                    self.bar.setTabVisible(at, shown)
                    self.bar.updateGeometry()
            self.bar.setCurrentIndex(_MERGES if in_merges else _BAR.index(navigation.tab))

    def refresh(self) -> None:
        workspace, library = self.workspace, self.workspace.library
        current = self.panel(workspace.navigation.tab)
        for panel in self.panels.values():
            policy = QSizePolicy.Policy.Preferred if panel is current else _NO_ROOM
            panel.setSizePolicy(policy, policy)
        if current is not self._stack.currentWidget() and self._stack.isAncestorOf(
            self.window().focusWidget()
        ):
            self.setFocus()  # or Qt would hand it to the first control, which takes Space
        self._stack.setCurrentWidget(current)
        self._arrange_bar()
        self._footer.setVisible(workspace.navigation.has_playback(workspace.navigation.tab))
        self.predict.setVisible(workspace.navigation.tab is Tab.TRAIN and workspace.can_inspect)
        self.subject.setVisible(library.last_active is not None)
        self.subject.show_value("imported" if library.active else "run")
        self._name_import()

    def _name_import(self) -> None:
        """Shorten the opened tokenizer's name to the room that the tabs leave."""
        entry, px = self.workspace.library.last_active, self.appearance.style.px
        if entry is None:
            return
        imported = self.subject.buttons["imported"]
        imported.ensurePolished()
        imported.setMinimumWidth(px(30) + _PADDING)
        others = self.bar, self.subject.buttons["run"], self.predict
        taken = sum(each.sizeHint().width() for each in others if not each.isHidden())
        room = min(max(self.width() - taken - _GAPS - _PADDING, px(30)), px(200))
        name = imported.fontMetrics().elidedText(entry.name, Qt.TextElideMode.ElideMiddle, room)
        imported.setText(no_mnemonic(name))
        imported.setToolTip(tip(entry.name))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_import()

    def pictures(self) -> list[Picture]:
        timeline = self.transport.pictures() if self.transport.isVisible() else []
        return [*self.panel(self.workspace.navigation.tab).pictures(), *timeline]
