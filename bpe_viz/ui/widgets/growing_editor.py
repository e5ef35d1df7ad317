"""An editor in a form, as tall as its text."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from bpe_viz.corpus.document import fits_editor
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.rows import ENTER

_MOST_LINES = 8


class GrowingEditor(Editor):
    def __init__(self, name: str, placeholder: str, least_lines: int = 1) -> None:
        """With one line at least, it holds one paragraph, which wraps."""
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

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._least > 1 or event.key() not in ENTER:
            super().keyPressEvent(event)
