"""The transport's keys work anywhere, except in a control that needs them for itself."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QTableView,
    QWidget,
)

_SIDEWAYS = {Qt.Key.Key_Left, Qt.Key.Key_Right}
_FAR = {Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown}


def _needed_by(widget: QObject) -> set[Qt.Key]:
    if isinstance(widget, QLineEdit) and not widget.isReadOnly():  # a clicker's keys go by
        return {Qt.Key.Key_Space, *_SIDEWAYS, Qt.Key.Key_Home, Qt.Key.Key_End}
    if isinstance(widget, QPlainTextEdit | QAbstractSpinBox):
        return set() if widget.isReadOnly() else {Qt.Key.Key_Space, *_SIDEWAYS, *_FAR}
    if isinstance(widget, QAbstractButton | QComboBox):  # which take focus only from Tab
        return {Qt.Key.Key_Space}
    if isinstance(widget, QTabBar):
        return _SIDEWAYS
    return _FAR if isinstance(widget, QTableView) else set()


class KeyGuard(QObject):
    """Watches only the focused widget: a filter on the application would slow every event."""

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
