"""A widget that a painter fills. Any chip drawn in it has a tooltip and can be selected."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea, QSizePolicy, QToolTip

from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.paint.chips import Chips, described
from bpe_viz.paint.pictures.still import Picture, captioned
from bpe_viz.paint.style import CENTRE, Style, ring, smooth
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import tip

_BY_KEY = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason


class View(QAbstractScrollArea):
    def __init__(self, workspace: Workspace, appearance: Appearance, name: str) -> None:
        super().__init__()
        self.setObjectName("view")
        self.workspace, self.appearance = workspace, appearance
        self.projected: Style | None = None  # presentation mode's larger style
        self.painted: list[Chips] = []
        self.shows_focus = False  # the focus came by keyboard, and so is shown
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)
        # Opaque, so that the card behind it is not painted again for every frame.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        appearance.changed.connect(self.restyle)
        workspace.selection.changed.connect(self.redraw)

    @property
    def paint_style(self) -> Style:
        return self.projected or self.appearance.style

    @property
    def box(self) -> QRectF:
        return QRectF(self.viewport().rect())

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    @contextmanager
    def drawing_in(self, style: Style) -> Iterator[None]:
        """Draw for a picture, without taking its chips for those that can be clicked."""
        before = self.projected, self.painted
        self.projected, self.painted = style, []
        try:
            yield
        finally:
            self.projected, self.painted = before

    def picture(self, name: str, file_stem: str, caption: str, height: float = 0) -> Picture:
        """Return a picture of what is on show, or of only its top `height` pixels."""

        def paint(painter: QPainter, style: Style) -> None:
            with self.drawing_in(style):
                self.draw(painter)

        size = round(self.box.width()), round(min(height or self.box.height(), self.box.height()))
        return captioned(Picture(name, file_stem, *size, self.paint_style, paint), caption)

    def redraw(self) -> None:
        self.viewport().update()

    def restyle(self) -> None:
        self.updateGeometry()
        self.redraw()

    def chips(self, tokenizer: BaseTokenizer, size: float = 13, longest: int = 28) -> Chips:
        chips = Chips(
            self.paint_style, tokenizer, size, self.workspace.selection.token_text, longest
        )
        self.painted.append(chips)
        return chips

    def scroll_over(self, content: QSizeF, room: QSizeF, step: int) -> None:
        """Set both scroll bars, in pixels, for content of this size."""
        for bar, size, fitting in (
            (self.horizontalScrollBar(), content.width(), room.width()),
            (self.verticalScrollBar(), content.height(), room.height()),
        ):
            bar.setRange(0, max(0, round(size - fitting)))
            bar.setPageStep(round(fitting))
            bar.setSingleStep(step)

    def say_empty(self, painter: QPainter, text: str) -> None:
        box, wrap = self.box.adjusted(16, 0, -16, 0), Qt.TextFlag.TextWordWrap.value
        self.paint_style.text(painter, box, text, 13, self.paint_style.theme.dim, CENTRE | wrap)

    def token_at(self, point: QPointF) -> tuple[BaseTokenizer, int] | None:
        found = ((chips.tokenizer, chips.at(point)) for chips in self.painted)
        return next(((tokenizer, id) for tokenizer, id in found if id is not None), None)

    def tip_at(self, point: QPointF) -> str:
        token = self.token_at(point)
        return described(*token) if token else ""

    def click(self, point: QPointF) -> None:
        if token := self.token_at(point):
            self.workspace.selection.select_like(*token)
        else:
            self.workspace.selection.select_token(None)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.paint_style.px(30))

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted = []
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(self.paint_style.theme.card))
            self.draw(smooth(painter))
            if self.shows_focus and self.hasFocus():
                painter.resetTransform()
                ring(painter, self.box, self.paint_style.theme.accent, 6, 1.5, -1)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tip(self.tip_at(QPointF(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.viewport().repaint()  # what is hit must be what is current
            self.click(event.position())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.shows_focus = event.reason() in _BY_KEY
        self.redraw()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.redraw()


class PaintedLine(View):
    """One line that a function paints, such as a table's head."""

    def __init__(
        self, workspace: Workspace, appearance: Appearance, name: str, height: int
    ) -> None:
        super().__init__(workspace, appearance, name)
        self._height = height
        self._paint: Callable[[QPainter, QRectF], object] = lambda *_: None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_line(self, paint: Callable[[QPainter, QRectF], object]) -> None:
        self._paint = paint
        self.redraw()

    def draw(self, painter: QPainter) -> None:
        self._paint(painter, self.box.adjusted(4, 0, -4, 0))

    def sizeHint(self) -> QSize:
        return QSize(100, self.paint_style.px(self._height))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()
