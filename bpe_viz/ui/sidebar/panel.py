"""The left column: the corpus and settings or a tokenizer's facts, the code, or the inspector."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QTabBar, QWidget

from bpe_viz.controller.session import Session
from bpe_viz.controller.subject import OwnRun
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.ui.code.panel import CodePanel
from bpe_viz.ui.sidebar.corpus import CorpusPanel
from bpe_viz.ui.sidebar.facts import FactsPanel
from bpe_viz.ui.sidebar.inspector import Inspector
from bpe_viz.ui.sidebar.settings import SettingsPanel
from bpe_viz.ui.widgets.appearance import Appearance, stored_settings
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.layouts import STRETCH, column, frame, row, rule
from bpe_viz.ui.widgets.panel import Panel

_WIDTH, _LEAST_WIDTH = 300, 270
_CODE_WIDTH, _LEAST_CODE_WIDTH = 450, 390
_ROOM_BESIDE_STAGE = 1160  # in a narrower window the column would crowd the stage
_ROOM_BESIDE_TABS = 960  # an opened tokenizer has no stage, and its facts are only here


class Sidebar(Panel):
    def __init__(self, session: Session, appearance: Appearance) -> None:
        workspace = session.workspace
        super().__init__(workspace, appearance)
        self._code = session.code
        self._code.show(stored_settings().value("side-tab") == "code")
        self._width_without_code = appearance.style.px(_WIDTH)
        self.inspector = Inspector(workspace, appearance)
        self.facts = FactsPanel(workspace, appearance)
        self.corpus = CorpusPanel(workspace, appearance)
        self.settings = SettingsPanel(workspace, appearance)
        self.code = CodePanel(session, appearance)
        self.code.setContentsMargins(0, 8, 0, 6)
        self.bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.bar.setAccessibleName("Corpus or code")
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bar.addTab("Corpus")
        self.bar.addTab("Code")
        self.bar.setTabToolTip(1, "The algorithm in Python, following the animation line by line")
        hint = "One Python file with this code, your corpus and your settings"
        self.save = button("Save as a script…", self.requester("script"), "link", hint)
        head = row(self.bar, (self.corpus.name, 99), STRETCH, self.save, margins=(14, 0, 10, 0))
        pages = ((page, 1) for page in (self.corpus, self.facts, self.code))
        self._card = frame(column(head, rule(), *pages, spacing=0), "card")
        for page in (self.corpus, self.facts):
            page.setObjectName("bare")
        # Room goes to the settings first; the corpus takes what is left.
        for panel, least in ((self._card, 160), (self.settings, 90)):
            panel.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
            panel.setMinimumHeight(appearance.style.px(least))
        self.setLayout(column((self.inspector, 1), (self._card, 1), (self.settings, 99), spacing=9))
        self.refresh()
        self.bar.currentChanged.connect(lambda at: self._code.show(at == 1))
        self.corpus.command_requested.connect(self.command_requested)
        self.facts.command_requested.connect(self.command_requested)
        self._code.switched.connect(self._switched)
        self.follow(workspace.selection.changed, workspace.library.switched)

    def _switched(self) -> None:
        """The code needs a wider column, and gives the room back when it goes."""
        shown, splitter = self._code.shown, self.parentWidget()
        stored_settings().setValue("side-tab", "code" if shown else "corpus")
        if shown and self.isVisible():
            self._width_without_code = self.width()
        self.refresh()
        if isinstance(splitter, QSplitter):
            wide = min(self.appearance.style.px(_CODE_WIDTH), splitter.width() // 3)
            width = max(wide if shown else 0, self._width_without_code)
            splitter.setSizes([width, splitter.width() - splitter.handleWidth() - width])

    def refresh(self) -> None:
        inspecting, has_code = self.workspace.selection.inspecting, self._code.shown
        is_own = isinstance(self.workspace.subject, OwnRun)
        self.setMinimumWidth(
            self.appearance.style.px(_LEAST_CODE_WIDTH if has_code else _LEAST_WIDTH)
        )
        self.bar.setTabText(0, "Corpus" if is_own else "Tokenizer")
        self.bar.setCurrentIndex(int(has_code))
        shown: dict[QWidget, bool] = {
            self.inspector: inspecting,
            self._card: not (is_own and inspecting),
            self.facts: not (is_own or has_code),
            self.corpus: is_own and not has_code,
            self.corpus.name: is_own and not has_code,
            self.settings: is_own and not (inspecting or has_code),
            self.code: has_code,
            self.save: is_own and has_code,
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
        self._width: float = _ROOM_BESIDE_STAGE  # the window's, at normal text size
        self._asked_for = False  # the user opened it although there is no room
        self._opened_to_inspect = False
        self._inspected = self._inspection()
        self._workspace.selection.changed.connect(self._follow)
        self._workspace.library.switched.connect(self.changed)

    @property
    def shown(self) -> bool:
        least = _ROOM_BESIDE_TABS if self._workspace.library.active else _ROOM_BESIDE_STAGE
        has_room = self._asked_for or self._width >= least
        return self._opened_to_inspect or (has_room and not self._folded)

    def toggle(self) -> None:
        self.show(not self.shown)

    def show(self, shown: bool) -> None:
        self._folded, self._opened_to_inspect = not shown, False
        self._asked_for = shown and self._width < _ROOM_BESIDE_STAGE
        stored_settings().setValue("sidebar", "shown" if shown else "folded")
        self.changed.emit()

    def fit(self, width: float) -> None:
        """Follow the window's width, which is given as it would be at normal text size."""
        was_shown, self._width = self.shown, width
        self._asked_for &= width < _ROOM_BESIDE_STAGE
        if self.shown != was_shown:
            self.changed.emit()

    def _inspection(self) -> tuple[object, ...]:
        """Return the inspected pair (or None) in a tuple, or () if the inspector is closed."""
        return (self._workspace.selection.pair,) if self._workspace.selection.inspecting else ()

    def _follow(self) -> None:
        if (inspected := self._inspection()) != self._inspected:
            self._inspected, self._opened_to_inspect = inspected, bool(inspected)
            self.changed.emit()
