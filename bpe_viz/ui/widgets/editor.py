"""A text editor that gives back exactly what is in it, and never takes more than it can hold."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QTextCursor, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from bpe_viz.corpus.document import fits_editor
from bpe_viz.paint.style import font_of
from bpe_viz.paint.underlay import Utf16Offsets
from bpe_viz.ui.widgets.rows import ENTER

_MOST_LINES = 8


class Editor(QPlainTextEdit):
    edited = Signal(object)  # the user changed the text
    overflowed = Signal(object)  # the text that a paste would have made
    undo_wanted = Signal()  # Undo was pressed while it is read-only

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
        """The exact text. Qt's `toPlainText` would replace no-break spaces and U+2028."""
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
        """Turn a position in the document into an offset in `text`, in UTF-16 units."""
        return position

    def insert(self, text: str) -> None:
        """Insert a text as if it were typed."""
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


class GrowingEditor(Editor):
    def __init__(self, name: str, placeholder: str, least_lines: int = 1) -> None:
        """It is as tall as its text. If `least_lines` is 1, Enter starts no new line."""
        super().__init__(name, fits_editor)
        self._least = least_lines
        self.setPlaceholderText(placeholder)
        self.document().documentLayout().documentSizeChanged.connect(self.fit)

    def fit(self) -> None:
        lines = int(self.document().size().height())  # a plain text layout counts lines
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if lines > _MOST_LINES else policy.ScrollBarAlwaysOff
        )
        margins = self.contentsMargins()
        around = margins.top() + margins.bottom() + 2 * int(self.document().documentMargin()) + 2
        shown = min(max(lines, self._least), _MOST_LINES)
        self.setFixedHeight(shown * (self.fontMetrics().lineSpacing() + 1) + around)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit()  # Qt wraps the text anew here, but does not signal that it has more lines

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._least > 1 or event.key() not in ENTER:
            super().keyPressEvent(event)
