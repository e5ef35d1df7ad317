"""Text on screen. Whatever it holds, it stays plain text."""

import html
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

W = TypeVar("W", bound=QWidget)

SPLIT_TITLES = {
    "gpt2": "GPT-2 pattern",
    "gpt4": "GPT-4 pattern",
    "gpt4o": "GPT-4o pattern",
    "whitespace": "At whitespace",
    "spaces": "At spaces only",
    "none": "Not at all",
    "bert": "As BERT",
    "sentencepiece": "As SentencePiece",
    "superwords": "Across spaces",
    "pattern": "Custom pattern",
}


def tip(text: str) -> str:
    """Escape a tooltip, which Qt would otherwise read as markup."""
    space = "pre-wrap" if max(map(len, text.split("\n"))) > 110 else "pre"
    return f'<p style="white-space:{space}">{html.escape(text, quote=False)}</p>' if text else ""


def no_mnemonic(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ").replace("\n", " ")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def say(target: QLabel, text: str) -> None:
    """A label with nothing to say takes no room."""
    target.setText(text)
    target.setVisible(bool(text))


class Line(QLabel):
    """One line. Unless it is `fitted`, a new text does not change its size.

    Where room runs out, the details after a " · " go whole, since a cut figure reads as another.
    """

    def __init__(
        self, role: str = "small", right: bool = False, fitted: bool = False, text: str = ""
    ) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._text, self._fitted = "", fitted
        self.setProperty("role", role)
        side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        self.setAlignment(side | Qt.AlignmentFlag.AlignVCenter)
        self.setText(text)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.setToolTip(tip(text) if len(text) > 24 else "")
            self.update()
            if self._fitted:
                self.updateGeometry()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(
            metrics.horizontalAdvance(self._text) + 1 if self._fitted else 10, metrics.height()
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(10, self.fontMetrics().height())

    @property
    def shown(self) -> str:
        metrics, room = self.fontMetrics(), self.width() + 1
        text = self._text
        while " · " in text and metrics.horizontalAdvance(text) > room:
            text = text.rpartition(" · ")[0]
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, self.shown)


def named(widget: W, name: str) -> W:
    """Give a widget the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget
