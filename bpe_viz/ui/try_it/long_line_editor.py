"""An editor that stays quick on one very long line.

Qt shapes and wraps a whole paragraph again at each keystroke. So a long line is held as several
paragraphs, with *soft breaks* between them that are no part of the text. A soft break is a
paragraph separator with a mark in its character format, so undo and redo carry it along.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

import regex
from PySide6.QtGui import (
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)

from bpe_viz.paint.underlay import Utf16Offsets
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.rows import ENTER

LONGEST_PARAGRAPH = 1500
_PIECE = 800
_SOFT = QTextFormat.Property.UserProperty.value
_LONG_LINE = regex.compile(rf"(?<![^\n\r\u2029])[^\n\r\u2029]{{{LONGEST_PARAGRAPH + 1},}}")
_CLUSTER = regex.compile(r"\X")
_KEY, _MOVE = QKeySequence.StandardKey, QTextCursor.MoveOperation
_BACKWARD = _KEY.Backspace, _KEY.DeleteStartOfWord
_FORWARD = _KEY.Delete, _KEY.DeleteEndOfWord
_STEPS = _KEY.MoveToNextChar, _KEY.MoveToPreviousChar, _KEY.SelectNextChar, _KEY.SelectPreviousChar


def _cuts(text: str) -> Iterator[int]:
    """Where long lines get soft breaks: after a space if one is near, else between clusters."""
    for line in _LONG_LINE.finditer(text):
        at, end = line.span()
        while end - at > LONGEST_PARAGRAPH:
            at += _PIECE
            near = max(at - 60, text.rfind(" ", at - 60, at))
            at = next(_CLUSTER.finditer(text, near, at + 60)).end()
            yield at


def _soft_format() -> QTextCharFormat:
    soft = QTextCharFormat()
    soft.setProperty(_SOFT, True)
    return soft


class LongLineEditor(Editor):
    _breaks: list[int]  # the document positions of the soft breaks, rising

    def __init__(self, name: str, most_characters: int) -> None:
        super().__init__(name, lambda text: len(text) <= most_characters)
        self._breaks, self._ever_broken = [], False
        self.document().contentsChange.connect(self._track_breaks)

    def _track_breaks(self, start: int, removed: int, added: int) -> None:
        if not self._ever_broken:
            return
        found, block = [], self.document().findBlock(start).next()
        while block.isValid() and (at := block.position() - 1) < start + added:
            if block.charFormat().hasProperty(_SOFT):
                found.append(at)
            block = block.next()
        old = self._breaks
        later = [at + added - removed for at in old[bisect_left(old, start + removed) :]]
        self._breaks = old[: bisect_left(old, start)] + found + later

    @property
    def text(self) -> str:
        raw = self.document().toRawText()
        if self._breaks:
            points = map(Utf16Offsets(raw).point, self._breaks)
            raw = "".join(raw[a + 1 : b] for a, b in pairwise([-1, *points, len(raw)]))
        return raw.replace("\u2029", "\n")

    def unit_at(self, position: int) -> int:
        return position - bisect_left(self._breaks, position)

    def _insert(self, cursor: QTextCursor, text: str) -> None:
        cursor.beginEditBlock()
        cursor.removeSelectedText()
        for start, end in pairwise([0, *_cuts(text), len(text)]):
            if start:
                self._break_at(cursor)
            cursor.insertText(text[start:end], QTextCharFormat())
        self._break_up(cursor.position())
        cursor.endEditBlock()

    def _load(self, text: str) -> None:
        self._insert_over_all(text)
        self.document().clearUndoRedoStacks()
        self.moveCursor(_MOVE.Start)

    def _break_at(self, cursor: QTextCursor) -> None:
        self._ever_broken = True
        cursor.insertBlock(QTextBlockFormat(), _soft_format())
        cursor.setCharFormat(QTextCharFormat())

    def _break_up(self, position: int) -> None:
        """Cut the paragraph there, if editing has made it long."""
        block = self.document().findBlock(position)
        text, cursor = block.text(), QTextCursor(block)
        start, offsets = block.position(), Utf16Offsets(text)
        for cut in reversed(list(_cuts(text))):
            cursor.setPosition(start + offsets.unit(cut))
            self._break_at(cursor)

    def _keep_short(self) -> None:
        cursor = self.textCursor()
        if any(_cuts(cursor.block().text())):
            cursor.joinPreviousEditBlock()  # one undo takes back the keystroke with its break
            self._break_up(cursor.position())
            cursor.endEditBlock()

    def _is_break(self, position: int) -> bool:
        return self.unit_at(position) == self.unit_at(position + 1)

    def _cross_breaks(self, step: int) -> None:
        """Move the cursor past soft breaks, so that a deletion takes a character."""
        cursor = self.textCursor()
        if self.unit_at(cursor.anchor()) != self.unit_at(position := cursor.position()):
            return
        while self._is_break(position + min(step, 0)):
            position += step
        if position != cursor.anchor() or cursor.hasSelection():
            cursor.setPosition(position)
            self.setTextCursor(cursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:  # Qt's own new paragraph could inherit the mark
            self.insert("\n")
            return
        if event.text() == "\b" or any(map(event.matches, _BACKWARD)):
            self._cross_breaks(-1)
        elif any(map(event.matches, _FORWARD)):
            self._cross_breaks(1)
        before, text = self.textCursor().position(), self._last
        super().keyPressEvent(event)
        after = self.textCursor().position()
        only_crossed = before != after and self.unit_at(before) == self.unit_at(after)
        if only_crossed and any(map(event.matches, _STEPS)):
            super().keyPressEvent(event)
        if text != self._last and not any(map(event.matches, (_KEY.Undo, _KEY.Redo))):
            self._keep_short()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if not self.textCursor().hasSelection() and self.currentCharFormat().hasProperty(_SOFT):
            self.setCurrentCharFormat(QTextCharFormat())
        super().inputMethodEvent(event)
        if event.commitString() and not event.preeditString():
            self._keep_short()
