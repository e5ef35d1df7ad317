"""A text editor that gives back exactly what is in it, and never takes more than it can hold."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from bpe_viz.ui.paint.offsets import Utf16Offsets
from bpe_viz.ui.paint.style import font_of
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
            cursor = self.textCursor()
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.insertText(text)
        else:
            self.setPlainText(text)
            self.verticalScrollBar().setValue(0)  # before its first layout, Qt scrolls a line down
        self._showing, self._last = False, text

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
        data.formats()  # makes it fill itself in now, not later over our text
        data.clear()
        data.setText(self.textCursor().selectedText().replace("\u2029", "\n"))
        return data

    def insertFromMimeData(self, source: QMimeData) -> None:
        cursor, text, pasted = self.textCursor(), self.text, source.text()
        start, end = map(Utf16Offsets(text).point, (cursor.selectionStart(), cursor.selectionEnd()))
        if self._fits(whole := text[:start] + pasted + text[end:]):
            self.insertPlainText(pasted)
            self.ensureCursorVisible()
        else:
            self.overflowed.emit(whole)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in ENTER and shifted and not self.isReadOnly():
            self.insertPlainText("\n")  # not Qt's U+2028
        else:
            super().keyPressEvent(event)
