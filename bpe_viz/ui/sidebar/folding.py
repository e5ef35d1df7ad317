"""Whether the side column is on show."""

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.session import Session
from bpe_viz.ui.widgets.appearance import stored_settings


class Folding(QObject):
    """The user's choice is remembered. The inspector opens the column while it lasts,
    and a window without room for it folds it until the user asks.
    """

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = session.workspace
        self._folded = stored_settings().value("sidebar") == "folded"
        self._cramped = False  # the window has no room for it
        self._asked_for = False  # by the user, since the room last changed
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
        """Empty without the inspector; otherwise its pair, which may be None."""
        return (self._workspace.selection.pair,) if self._workspace.selection.inspecting else ()

    def _follow(self) -> None:
        if (inspected := self._inspection()) != self._inspected:
            self._inspected, self._opened_to_inspect = inspected, bool(inspected)
            self.changed.emit()
