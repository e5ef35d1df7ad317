"""RowList, columns and frames, written as nested calls."""

from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

L = TypeVar("L", bound=QBoxLayout)
Margins = tuple[int, int, int, int]
STRETCH = None  # in a row or column: empty space that grows
_NO_MARGINS = 0, 0, 0, 0


def grid(across: int, down: int) -> QGridLayout:
    """Return a grid with these gaps, whose second column takes the spare room."""
    made = QGridLayout()
    made.setHorizontalSpacing(across)
    made.setVerticalSpacing(down)
    made.setColumnStretch(1, 1)
    return made


LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None


def _filled(layout: L, parts: tuple[LayoutItem, ...], spacing: int, margins: Margins) -> L:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def row(*parts: LayoutItem, spacing: int = 8, margins: Margins = _NO_MARGINS) -> QHBoxLayout:
    """Lay parts side by side. A number is a gap, and (part, n) stretches the part."""
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: LayoutItem, spacing: int = 8, margins: Margins = _NO_MARGINS) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def frame(layout: QLayout, name: str = "bare") -> QFrame:
    """`name` picks its look in the style sheet: card, banner, toolbar or bare."""
    made = QFrame()
    made.setObjectName(name)
    made.setLayout(layout)
    return made


def rule(vertical: bool = False) -> QFrame:
    made = QFrame()
    made.setObjectName("rule")
    (made.setFixedWidth if vertical else made.setFixedHeight)(1)
    return made


def show_instead(substitute: QWidget, usual: QWidget, *, when: bool) -> None:
    """Show one of two widgets. The other is hidden first, or the window would grow for both."""
    if when == substitute.isHidden():
        coming, going = (substitute, usual) if when else (usual, substitute)
        going.hide()
        coming.show()


class WorkArea(QFrame):
    """As large as its layout needs, and never smaller than `least`."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self.setObjectName("ground")
        self.setLayout(layout)
        self._least = QSize()

    def set_least(self, least: QSize) -> None:
        self._least = least
        self.updateGeometry()

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().expandedTo(self._least)


class _Scrolling(QScrollArea):
    """Asks for all the height its content needs, and makes do with less."""

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().viewportEvent(event)

    def sizeHint(self) -> QSize:
        content = self.widget()
        if content is None:
            return QSize()
        # As if the scroll bar were there, or one that has once come would never go.
        wrapped = content.heightForWidth(self.width() - self.verticalScrollBar().sizeHint().width())
        return QSize(100, max(wrapped, content.minimumSizeHint().height()))


def scrolling(content: QWidget) -> QScrollArea:
    area = _Scrolling(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content.setMinimumWidth(1)  # it narrows for the scroll bar
    area.setWidget(content)
    area.viewport().setAutoFillBackground(False)
    content.setAutoFillBackground(False)
    return area


def banner(text: QWidget, *links: QWidget, padding: int) -> QFrame:
    """A tinted strip that holds a text and the links that act on it."""
    return frame(row((text, 1), *links, margins=(10, padding, 6, padding)), "banner")
