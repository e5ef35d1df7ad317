"""Whether the side column is on show."""

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.session import Session
from bpe_viz.ui.appearance import stored_settings


class Folding(QObject):
    """The user's choice is remembered. The inspector opens the column while it lasts,
    and a window without room for it folds it until the user asks.
    """

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = session.workspace
        self._folded = stored_settings().value("sidebar") == "folded"
        self._cramped = self._insisted = self._lent = False
        self._contents = self._guests()
        self._workspace.selected.connect(self._follow)

    @property
    def shown(self) -> bool:
        has_room = self._insisted or not self._cramped
        return self._lent or (has_room and not self._folded)

    def toggle(self) -> None:
        self.show(not self.shown)

    def show(self, shown: bool) -> None:
        self._folded, self._insisted, self._lent = not shown, shown, False
        stored_settings().setValue("sidebar", "shown" if shown else "folded")
        self.changed.emit()

    def set_cramped(self, cramped: bool) -> None:
        if cramped != self._cramped:
            self._cramped, self._insisted = cramped, False
            self.changed.emit()

    def _guests(self) -> tuple[object, ...]:
        """What is in the column besides the corpus and its settings."""
        return (self._workspace.pair,) if self._workspace.inspecting else ()

    def _follow(self) -> None:
        if (contents := self._guests()) != self._contents:
            self._contents, self._lent = contents, bool(contents)
            self.changed.emit()
