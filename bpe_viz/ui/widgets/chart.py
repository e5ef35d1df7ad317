"""A pyqtgraph plot in the theme's colours, with a cursor, a readout and a plain-text legend."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QGraphicsItem,
    QGraphicsLineItem,
    QGraphicsRectItem,
    QGraphicsSimpleTextItem,
    QSizePolicy,
    QToolTip,
    QWidget,
)

# isort: split
import pyqtgraph as pg  # after PySide6, or it looks for PyQt first
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QGraphicsEllipseItem

from bpe_viz.core.support.arrays import Array
from bpe_viz.paint.pictures.still import Picture
from bpe_viz.paint.style import Style, font_of
from bpe_viz.paint.theme import Theme
from bpe_viz.story.axes import log_ticks, thinned, ticks
from bpe_viz.ui.widgets.appearance import Appearance
from bpe_viz.ui.widgets.labels import label, tip
from bpe_viz.ui.widgets.layouts import column

_DOT = 11  # pixels across
# Curves differ in their dashes too, so that none is told by colour alone.
DASHES = ((), (5, 2), (1.5, 1.5), (6, 2, 1.5, 2))
_AXIS_CELLS = {"left": (0, 0), "bottom": (1, 1)}
_SAMPLE = 28  # pixels of a curve in the legend, with the gap after it


class ChartCursor:
    """It moves with every step, so it is made of plain Qt items, which paint faster."""

    def __init__(self, view_box: Any) -> None:
        self._box = view_box
        self._x: float | None = None
        self._y: float | None = None
        self._line = QGraphicsLineItem(view_box)
        self._dot = QGraphicsEllipseItem(-_DOT / 2, -_DOT / 2, _DOT, _DOT, view_box)
        for item in (self._line, self._dot):
            item.setZValue(10)
        view_box.sigTransformChanged.connect(self._place)

    def reset(self, theme: Theme, width: float) -> None:
        """Set the cursor's colours, and hide it until it is next moved."""
        self._line.setPen(QPen(QColor(theme.accent), width, c=Qt.PenCapStyle.FlatCap))
        self._dot.setPen(QPen(QColor(theme.card)))
        self._dot.setBrush(QColor(theme.accent))
        self.move_to(None, None)

    def move_to(self, x: float | None, y: float | None) -> None:
        self._x, self._y = x, y
        self._box.updateMatrix()
        self._place()

    def _place(self) -> None:
        self._line.setVisible(self._x is not None)
        self._dot.setVisible(self._y is not None)
        at = self._box.childGroup.transform().map(QPointF(self._x or 0, self._y or 0))
        self._line.setLine(at.x(), 0, at.x(), self._box.height())
        self._dot.setPos(at)


class Chart(QWidget):
    """Set `read` to give the tooltip for an x, and `go` to hear of a click or a drag there."""

    def __init__(self, appearance: Appearance, name: str, axes: bool = True) -> None:
        super().__init__()
        self.appearance, self.name = appearance, name
        self.read: Callable[[float], str] = lambda _: ""
        self.go: Callable[[float], object] | None = None
        self.curves: list[tuple[Array, Array]] = []  # as last given, before thinning
        self._legend, self._kept = list[Any](), list[Any]()
        # Not a PlotWidget, which builds ninety hidden controls.
        self.plot, self._grid = pg.GraphicsView(), pg.GraphicsLayout()
        self.plot.setCentralItem(self._grid)
        self.plot.setAccessibleName(name)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.setAntialiasing(True)
        self.plot.setMinimumSize(60, 36)
        self._grid.setSpacing(0)
        self._box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self._box.disableAutoRange()
        self._grid.addItem(self._box, 0, 1)
        self._axes = {side: self._new_axis(side) for side in _AXIS_CELLS if axes}
        self._cursor = ChartCursor(self._box)
        self.plot.viewport().installEventFilter(self)
        self.setAccessibleName(name)
        self.message = label(role="dim", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(self.plot, self.message))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def _new_axis(self, side: str) -> Any:
        axis = pg.AxisItem(side, linkView=self._box)
        axis.setZValue(-1000)
        self._grid.addItem(axis, *_AXIS_CELLS[side])
        return axis

    def sizeHint(self) -> QSize:
        return QSize(100, 60)

    def say(self, message: str) -> None:
        """Show a message in place of the plot."""
        self.curves = []
        self.plot.hide()
        self.message.setText(message)
        self.message.show()

    def begin(
        self, x: tuple[float, float], y: tuple[float, float], log: bool = False, whole: bool = False
    ) -> None:
        """Empty it and set its ranges. With `log`, y is in powers of ten; with `whole`, a count."""
        style = self.appearance.style
        self.message.hide()
        self.plot.show()
        self._box.clear()
        self._leave_above(1)
        for item in self._legend:
            item.scene().removeItem(item)
        self.curves, self._legend, self._kept = [], [], []
        self.plot.setBackground(style.theme.card)
        self._cursor.reset(style.theme, 1.2 if self._axes else 2)
        x, y = (x[0], max(x[1], x[0] + 1)), (y[0], max(y[1], y[0] + 1))
        self._box.setXRange(*x, padding=0.012)
        self._box.setYRange(y[0], y[1] + (y[1] - y[0]) * 0.07, padding=0)
        if self._axes:
            rows = 3 if self.height() < 150 else 5
            self._axis("left", log_ticks(y[1]) if log else ticks(*y, rows, whole=whole or y[1] > 9))
            self._axis("bottom", ticks(*x, max(3, self.width() // 80), whole=True))

    def _axis(self, side: str, ticks: Sequence[tuple[float, str]]) -> None:
        style, axis = self.appearance.style, self._axes[side]
        axis.setPen(style.theme.line)
        axis.setTextPen(style.theme.dim)
        axis.setStyle(tickFont=font_of(style.px(11)), tickLength=3, hideOverlappingLabels=False)
        axis.setTicks([ticks])
        if side == "left":
            axis.setWidth(max(style.width(text, 11) for _, text in [(0, "00"), *ticks]) + 10)
            for value, _ in ticks:
                self.add(pg.InfiniteLine(value, angle=0, pen=pg.mkPen(style.theme.base)))
        else:
            axis.setHeight(style.px(20))

    def add(self, item: Any) -> Any:
        self._box.addItem(item)
        return item

    def curve(self, x: Array, y: Array, series: int = 0, name: str = "", **options: Any) -> Any:
        theme = self.appearance.style.theme
        pen = pg.mkPen(theme.series[series % len(theme.series)], width=2 * self.devicePixelRatioF())
        if dashes := DASHES[series % len(DASHES)]:
            pen.setCapStyle(Qt.PenCapStyle.FlatCap)
            pen.setDashPattern(dashes)
        self.curves.append((x, y))
        if name:
            self._name(name, pen)
        at = thinned(len(x))
        options = {"pen": pen, "antialias": True} | options
        return self.add(pg.PlotCurveItem(x[at].astype(float), y[at].astype(float), **options))

    def keep_as_images(self, *items: Any) -> None:
        """Cache curves that stay as they are while the cursor moves over them."""
        self._kept += items
        self._cache(True)

    def _cache(self, on: bool) -> None:
        modes = QGraphicsItem.CacheMode
        for item in self._kept:
            item.setCacheMode(modes.DeviceCoordinateCache if on else modes.NoCache)

    def clip(self, item: Any) -> QGraphicsRectItem:
        """Return a rectangle, outside which the item is not drawn."""
        window = QGraphicsRectItem()
        window.setPen(Qt.PenStyle.NoPen)
        window.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape)
        item.setParentItem(self.add(window))
        return window

    def bars(self, x: Array, heights: Array) -> None:
        self.curves.append((x, heights))
        brush = self.appearance.style.theme.bar
        self.add(pg.BarGraphItem(x=x, height=heights, width=0.8, brush=brush, pen=pg.mkPen(None)))

    def diamonds(self, x: Sequence[float], y: Sequence[float], colour: str) -> None:
        pen = pg.mkPen(self.appearance.style.theme.card)
        marks = pg.ScatterPlotItem(x, y, size=11, brush=colour, pen=pen, symbol="d", antialias=True)
        self.add(marks).setZValue(20)

    def _name(self, name: str, pen: Any) -> None:
        """Names stand in rows above the plot, where no curve can cross them."""
        style, left = self.appearance.style, self._axes["left"].fixedWidth + 2
        pitch, x, y = style.px(17), left, 0.0
        if self._legend:
            last = self._legend[-1]
            x, y = last.x() + last.boundingRect().width() + style.px(14), last.y()
            if x + _SAMPLE + style.width(name, 11.5) > self.width():
                x, y = left, y + pitch
        middle = y + style.px(7)
        line = QGraphicsLineItem(x, middle, x + _SAMPLE - 6, middle, self._grid)
        line.setPen(pen)
        text = QGraphicsSimpleTextItem(name, self._grid)
        text.setFont(font_of(style.px(11.5)))
        text.setBrush(QColor(style.theme.ink))
        text.setPos(x + _SAMPLE, y)
        self._legend += [line, text]
        self._leave_above(y + pitch + 2)

    def _leave_above(self, top: float) -> None:
        right = self.appearance.style.px(12) if self._axes else 1  # for half of the last label
        self._grid.setContentsMargins(1, top, right, 1)

    def read_whole(self, least: int, most: int, tooltip: Callable[[int], str]) -> None:
        """Set `read` for an x that is a whole number in this range, such as a step."""
        self.read = lambda x: tooltip(min(max(round(x), least), most))

    def set_cursor(self, x: float, y: float | None = None) -> None:
        """Move the cursor's line to `x`, with a dot at `y` if that is given."""
        self._cursor.move_to(x, y)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return event.type() == QEvent.Type.Wheel
        x = self._box.mapSceneToView(self.plot.mapToScene(event.position().toPoint())).x()
        if self.go and event.buttons() & Qt.MouseButton.LeftButton:
            self.go(x)
        elif event.type() == QEvent.Type.MouseMove:
            QToolTip.showText(event.globalPosition().toPoint(), tip(self.read(x)), self)
        return True

    def picture(self) -> Picture:
        width, height, title = self.plot.width(), self.plot.height(), self.appearance.style.px(30)

        def paint(painter: QPainter, style: Style) -> None:
            style.text(painter, QRectF(14, 6, width, title), self.name, 14, weight=600)
            # The scene is asked, since pyqtgraph's own `render` takes other arguments.
            source = self.plot.mapToScene(self.plot.rect()).boundingRect()
            self._cache(False)  # a picture gets shapes
            self.plot.scene().render(painter, QRectF(12, title + 8, width, height), source)
            self._cache(True)

        return Picture(
            f"Chart: {self.name}",
            "chart",
            width + 28,
            height + title + 18,
            self.appearance.style,
            paint,
        )
