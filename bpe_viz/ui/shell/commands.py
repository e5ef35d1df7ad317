"""Commands as data, and the menus, buttons and shortcut sheet that are made from them."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton

from bpe_viz.ui.widgets.controls import button, live_menu, menu_button


@dataclass(frozen=True)
class Command:
    name: str
    title: str
    act: Callable[[], object]
    keys: str = ""  # several are separated by spaces
    enabled: Callable[[], object] = lambda: True
    ticked: Callable[[], bool] | None = None
    mac_keys: str = ""  # come first on macOS, where Qt's Ctrl is ⌘ and its Meta is ⌃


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
