"""The try-it field: an editor with its tokens' colours under the text."""

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip

from bpe_viz.controller.try_it import TryItResult
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core import limits
from bpe_viz.ui.appearance import Appearance
from bpe_viz.ui.paint.chips import described
from bpe_viz.ui.paint.style import ring, smooth
from bpe_viz.ui.paint.underlay import Underlay
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import tip


class TokenField(Editor):
    hovered = Signal(object)  # a token's index, or None
    refitted = Signal()  # it needs more or fewer lines

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__("Try it", lambda text: len(text) <= limits.TRY_IT_CHARACTERS)
        self.setObjectName("try-it")
        self.setPlaceholderText("Type any text to see its tokens")
        self.document().setDocumentMargin(10)
        self.viewport().setMouseTracking(True)
        self._workspace, self._appearance = workspace, appearance
        self.boxes: list[tuple[QRectF, int]] = []
        self.marked: int | None = None
        self._lines = 1
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.show_tokens(workspace.try_it.result)

    def _fit(self, size: QSizeF) -> None:
        """Grow with the text, by as many lines as the window can spare. The size is in lines."""
        most = 4 if self.window().height() > self._appearance.style.px(800) else 2
        lines = min(max(1, round(size.height())), most)
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()
            self.refitted.emit()

    def show_tokens(self, result: TryItResult) -> None:
        self._result, self._underlay = (
            result,
            Underlay(self._appearance.style, result),
        )
        self.boxes, self.marked = [], None
        self.viewport().update()

    @property
    def cursor_point(self) -> int:
        return self._underlay.offsets.point(self.textCursor().position())

    def mark(self, index: int | None) -> None:
        self.marked = index
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self._paint_colours(smooth(painter))
        super().paintEvent(event)

    def _paint_colours(self, painter: QPainter) -> None:
        self.boxes, bottom = [], self.viewport().height()
        block = self.firstVisibleBlock()
        while block.isValid():
            origin = self.blockBoundingGeometry(block).translated(self.contentOffset()).topLeft()
            if origin.y() > bottom:
                break
            layout = block.layout()
            first = max(0, self.verticalScrollBar().value() - block.firstLineNumber() - 1)
            for index in range(first, layout.lineCount()):
                line = layout.lineAt(index)
                if origin.y() + line.y() > bottom:
                    break
                if origin.y() + line.y() + line.height() > 0:
                    self.boxes += self._underlay.paint(painter, line, block.position(), origin)
            block = block.next()
        result, theme, selected = (
            self._result,
            self._appearance.style.theme,
            self._workspace.token_text,
        )
        for box, index in self.boxes:
            if index == self.marked:
                ring(painter, box, theme.ink, 4, 1.5, 0.5)
            elif selected is not None and result.tokenizer.token(result.ids[index]) == selected:
                ring(painter, box, theme.accent, 4, 2)

    def _index_at(self, point: QPointF) -> int | None:
        return next(
            (at for box, at in self.boxes if box.adjusted(-1, 0, 1, 0).contains(point)), None
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        index = self._index_at(event.position())
        if index != self.marked and event.buttons() == Qt.MouseButton.NoButton:
            self.mark(index)
            self.hovered.emit(index)
            result = self._result
            text = "" if index is None else described(result.tokenizer, result.ids[index])
            # Above the field, where it hides neither the text nor the strip.
            corner = self.mapToGlobal(
                QPointF(event.position().x(), -self._appearance.style.px(100))
            )
            QToolTip.showText(corner.toPoint(), tip(text), self)

    def leaveEvent(self, event: object) -> None:
        self.mark(None)
        self.hovered.emit(None)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self._appearance.style.px(5 + 27 * self._lines) + 22)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()
