"""A text editor that gives back exactly what is in it, and never takes more than it can hold."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from bpe_viz.paint.style import font_of
from bpe_viz.paint.underlay import Utf16Offsets
from bpe_viz.ui.widgets.rows import ENTER


class Editor(QPlainTextEdit):
    edited = Signal(object)  # by the user
    overflowed = Signal(object)  # the text that a paste would have made
    undo_wanted = Signal()  # while it is read-only, and so has no history of its own

    def __init__(self, name: str, fits: Callable[[str], bool] = lambda _: True) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFont(font_of(13, mono=True))
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._fits, self._showing = fits, False
        self._last = ""
        self.textChanged.connect(self._changed)

    @property
    def text(self) -> str:
        """`toPlainText` would turn no-break spaces and U+2028 into something else."""
        return self.document().toRawText().replace("\u2029", "\n")

    def show_text(self, text: str, undoable: bool = False) -> None:
        if text == self._last:
            return
        self._showing = True
        if undoable:
            self._insert_over_all(text)
        else:
            self._load(text)
            self.verticalScrollBar().setValue(0)  # before its first layout, Qt scrolls a line down
        self._showing, self._last = False, text

    def unit_at(self, position: int) -> int:
        """A position in the document, as UTF-16 units of `text`."""
        return position

    def insert(self, text: str) -> None:
        """As if it were typed."""
        cursor = self.textCursor()
        self._insert(cursor, text)
        self.setTextCursor(cursor)

    def _insert(self, cursor: QTextCursor, text: str) -> None:
        cursor.insertText(text)

    def _insert_over_all(self, text: str) -> None:
        cursor = self.textCursor()
        cursor.select(QTextCursor.SelectionType.Document)
        self._insert(cursor, text)

    def _load(self, text: str) -> None:
        self.setPlainText(text)

    def _around_selection(self) -> tuple[str, str, str]:
        """The text before the selection, in it and after it."""
        cursor, text = self.textCursor(), self.text
        units = map(self.unit_at, (cursor.selectionStart(), cursor.selectionEnd()))
        start, end = map(Utf16Offsets(text).point, units)
        return text[:start], text[start:end], text[end:]

    def undo(self) -> None:
        if self.isReadOnly():
            self.undo_wanted.emit()
        else:
            super().undo()

    def sizeHint(self) -> QSize:
        return QSize(200, 4 * self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 2 * self.fontMetrics().height())

    def _changed(self) -> None:
        if not self._showing and (text := self.text) != self._last:
            self._last = text
            self.edited.emit(text)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped file is for the window to open."""
        return source.hasText() and not any(url.isLocalFile() for url in source.urls())

    def createMimeDataFromSelection(self) -> QMimeData:
        data = super().createMimeDataFromSelection()
        data.text()  # makes it fill itself in now, not later over our text
        data.clear()
        data.setText(self._around_selection()[1])
        return data

    def insertFromMimeData(self, source: QMimeData) -> None:
        (before, _, after), pasted = self._around_selection(), source.text()
        if self._fits(whole := before + pasted + after):
            self.insert(pasted)
            self.ensureCursorVisible()
        else:
            self.overflowed.emit(whole)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in ENTER and shifted and not self.isReadOnly():
            self.insertPlainText("\n")  # not Qt's U+2028
        else:
            super().keyPressEvent(event)
