"""The try-it field: an editor with its tokens' colours under the text."""

from collections.abc import Hashable
from math import ceil

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QTextLine
from PySide6.QtWidgets import QToolTip

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support import limits
from bpe_viz.core.text.editing import changed_part
from bpe_viz.core.text.offsets import Span
from bpe_viz.paint.chips import described
from bpe_viz.paint.style import ring, smooth
from bpe_viz.paint.underlay import Underlay, Utf16Offsets
from bpe_viz.story.typed_text import TryItResult
from bpe_viz.ui.try_it.long_line_editor import LongLineEditor
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import tip

_Drawn = tuple[QImage, list[tuple[QRectF, int]]]  # tokens are counted from the line's first


class LineImages:
    """Keeps each line's colours as an image, so that a keystroke draws only what it changed."""

    def __init__(self) -> None:
        self._look: object = None
        self._earlier: dict[Hashable, _Drawn] = {}
        self._current: dict[Hashable, _Drawn] = {}

    def begin_frame(self, look: object) -> None:
        """The last frame's images are of use only while `look` stays the same."""
        self._earlier = self._current if look == self._look else {}
        self._current, self._look = {}, look

    def paint(
        self,
        underlay: Underlay,
        painter: QPainter,
        line: QTextLine,
        block: int,
        origin: QPointF,
        part: Span,
    ) -> list[tuple[QRectF, int]]:
        """Paint as `Underlay.paint` does, from the last frame's image if the line is unchanged."""
        start, end = underlay.line_span(line, block, part)
        if start >= end:
            return []
        first, content = underlay.content((start, end))
        room, scale = line.rect().translated(origin), painter.deviceTransform().m11()
        edges = (line.cursorToX(underlay.offsets.unit(at) - block) for at in (start, end))
        key = content, room.getRect(), scale, *(edge[0] for edge in edges)  # type: ignore[index]
        top = round(room.top())
        if (drawn := self._earlier.get(key)) is None:
            size = ceil(painter.device().width() * scale), ceil((room.height() + 2) * scale)
            image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(scale)
            image.fill(0)
            with QPainter(image) as inner:
                smooth(inner).translate(0, -top)
                boxes = underlay.paint(inner, line, block, origin, part)
            drawn = image, [(box, index - first) for box, index in boxes]
        self._current[key] = drawn
        painter.drawImage(0, top, drawn[0])
        return [(box, first + index) for box, index in drawn[1]]


class TokenField(LongLineEditor):
    hovered = Signal(object)  # a token's index, or None
    refitted = Signal()  # it needs more or fewer lines

    def __init__(self, workspace: Workspace, appearance: Appearance) -> None:
        super().__init__("Try it", limits.TRY_IT_CHARACTERS)
        self.setObjectName("try-it")
        self.setPlaceholderText("Type any text to see its tokens")
        self.document().setDocumentMargin(10)
        self.viewport().setMouseTracking(True)
        self._workspace, self._appearance = workspace, appearance
        self.boxes: list[tuple[QRectF, int]] = []
        self.marked: int | None = None
        self._lines = 1
        self._images = LineImages()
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
        self._result = result
        self._underlay = Underlay(self._appearance.style, result)
        self.boxes, self.marked = [], None
        self.viewport().update()

    @property
    def cursor_point(self) -> int:
        return self._underlay.offsets.point(self.unit_at(self.textCursor().position()))

    def _unedited(self) -> list[tuple[Span, int]]:
        """The parts of the encoded text that are still there, and how many units each has moved."""
        old, new = self._result.text, self._last
        if old == new:
            return [((0, len(old)), 0)]
        head, tail = changed_part(old, new)
        grown = Utf16Offsets(new).unit(len(new)) - self._underlay.offsets.unit(len(old))
        return [((0, head), 0), ((len(old) - tail, len(old)), grown)]

    def mark(self, index: int | None) -> None:
        self.marked = index
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            self._paint_colours(smooth(painter))
        super().paintEvent(event)

    def _paint_colours(self, painter: QPainter) -> None:
        self.boxes, bottom = [], self.viewport().height()
        self._images.begin_frame((self._result.tokenizer, self._appearance.style))
        block, parts = self.firstVisibleBlock(), self._unedited()
        while block.isValid():
            origin = self.blockBoundingGeometry(block).translated(self.contentOffset()).topLeft()
            if origin.y() > bottom:
                break
            layout, start = block.layout(), self.unit_at(block.position())
            first = max(0, self.verticalScrollBar().value() - block.firstLineNumber() - 1)
            for index in range(first, layout.lineCount()):
                line = layout.lineAt(index)
                if origin.y() + line.y() > bottom:
                    break
                if origin.y() + line.y() + line.height() > 0:
                    for part, moved in parts:
                        self.boxes += self._images.paint(
                            self._underlay, painter, line, start - moved, origin, part
                        )
            block = block.next()
        result = self._result
        theme = self._appearance.style.theme
        selected = self._workspace.selection.token_text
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

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        index = self._index_at(event.position())
        is_click = (
            event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        )
        if index is not None and is_click:
            self._workspace.selection.ask_why_token(self._result, index)

    def leaveEvent(self, event: object) -> None:
        self.mark(None)
        self.hovered.emit(None)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self._appearance.style.px(5 + 27 * self._lines) + 22)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()
