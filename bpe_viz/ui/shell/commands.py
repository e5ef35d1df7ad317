"""Commands as data, the menus and buttons that are made from them, and who gets a key."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QMainWindow,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QTableView,
    QWidget,
)

from bpe_viz.ui.widgets.controls import button, live_menu, menu_button

_SIDEWAYS = {Qt.Key.Key_Left, Qt.Key.Key_Right}
_FAR = {Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown}


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    act: Callable[[], object]
    keys: str = ""  # several are separated by spaces
    enabled: Callable[[], object] = lambda: True
    ticked: Callable[[], bool] | None = None
    mac_keys: str = ""  # come first on macOS, where Qt's Ctrl is ⌘ and its Meta is ⌃
    title_now: Callable[[], str] | None = None  # for a title that depends on what is on show


@dataclass(frozen=True)
class Submenu:
    name: str
    title: str
    fill: Callable[[QMenu], object]


# By menu; None is a separator. The commands under "" are only for panels to ask for.
Table = Mapping[str, Sequence[Command | Submenu | None]]
IS_MAC = sys.platform == "darwin"
_MAC_ROLES = {"quit": QAction.MenuRole.QuitRole, "about": QAction.MenuRole.AboutRole}


class Commands(QObject):
    def __init__(self, window: QMainWindow, table: Table) -> None:
        super().__init__(window)
        self._entries = {
            entry.name: entry for entries in table.values() for entry in entries if entry
        }
        self.actions: dict[str, QAction] = {}
        for title, entries in table.items():
            menu = window.menuBar().addMenu(title) if title else QMenu(window)
            menu.aboutToShow.connect(self._update)
            menu.aboutToHide.connect(self._enable_all)
            for entry in entries:
                if isinstance(entry, Command):
                    menu.addAction(self._action(entry))
                    window.addAction(self.actions[entry.name])  # works while the menus are hidden
                elif entry:
                    live_menu(menu.addMenu(entry.title), entry.fill)
                else:
                    menu.addSeparator()

    def _action(self, command: Command) -> QAction:
        action = self.actions[command.name] = QAction(
            command.title, self, checkable=command.ticked is not None
        )
        every = f"{command.mac_keys} {command.keys}" if IS_MAC else command.keys
        action.setShortcuts([QKeySequence(keys) for keys in every.split()])
        action.setMenuRole(_MAC_ROLES.get(command.name, QAction.MenuRole.NoRole))
        action.triggered.connect(lambda: self.run(command.name))
        return action

    def run(self, name: str) -> None:
        command = self._entries[name]
        if isinstance(command, Command) and command.enabled():
            command.act()

    def _update(self) -> None:
        for name, action in self.actions.items():
            if isinstance(command := self._entries[name], Command):
                action.setEnabled(bool(command.enabled()))
                action.setChecked(bool(command.ticked and command.ticked()))
                if command.title_now:
                    action.setText(command.title_now())

    def _enable_all(self) -> None:
        """A shortcut must not depend on how things stood when a menu was last open."""
        for action in self.actions.values():
            action.setEnabled(True)

    def button(self, name: str, role: str = "") -> QPushButton:
        entry = self._entries[name]
        title = entry.title.replace("&", "")
        if isinstance(entry, Submenu):
            return menu_button(title, entry.fill)
        return button(title, partial(self.run, name), role)

    def shortcuts(self) -> list[tuple[str, str]]:
        native = QKeySequence.SequenceFormat.NativeText
        return [
            (
                action.iconText().rstrip("…"),
                ", ".join(keys.toString(native) for keys in action.shortcuts()),
            )
            for action in self.actions.values()
            if action.shortcuts()
        ]


def _needed_by(widget: QObject) -> set[Qt.Key]:
    if isinstance(widget, QLineEdit) and not widget.isReadOnly():  # PgUp and PgDown still step
        return {Qt.Key.Key_Space, *_SIDEWAYS, Qt.Key.Key_Home, Qt.Key.Key_End}
    if isinstance(widget, QPlainTextEdit | QAbstractSpinBox):
        return set() if widget.isReadOnly() else {Qt.Key.Key_Space, *_SIDEWAYS, *_FAR}
    if isinstance(widget, QAbstractButton | QComboBox):  # which take focus only from Tab
        return {Qt.Key.Key_Space}
    if isinstance(widget, QTabBar):
        return _SIDEWAYS
    return _FAR if isinstance(widget, QTableView) else set()


class KeyGuard(QObject):
    """Lets the focused control keep the keys that it needs, which would otherwise play or step.

    It watches only that control, since a filter on the application would slow every event.
    """

    def __init__(self, parent: QObject, rest_focus: Callable[[], None]) -> None:
        super().__init__(parent)
        self._rest_focus = rest_focus
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if old:
            old.removeEventFilter(self)
        if new and new.window() is self.parent():
            new.installEventFilter(self)
            if old and old.window() is new.window() and not (old.isVisible() and old.isEnabled()):
                # Qt moved on to whatever comes next, and Space would now type or press there.
                QTimer.singleShot(0, self, self._rest_focus)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        asked = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if asked and event.key() in _needed_by(watched):  # type: ignore[attr-defined]
            event.accept()
            return True
        return False
