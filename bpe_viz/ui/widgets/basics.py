"""Labels, buttons and layouts. Whatever text they are given stays plain text."""

import html
from collections.abc import Callable, Mapping
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

L = TypeVar("L", bound=QBoxLayout)
W = TypeVar("W", bound=QWidget)
Margins = tuple[int, int, int, int]
STRETCH = None  # in a row or column: empty space that grows
_NO_MARGINS = 0, 0, 0, 0


def tip(text: str) -> str:
    """A tooltip, which Qt would otherwise read as markup."""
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
    """One line that is elided when room runs out. Unless `fitted`, it takes the room it is given,
    so a new text costs no new layout.
    """

    def __init__(self, role: str = "small", right: bool = False, fitted: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._text, self._fitted = "", fitted
        self.setProperty("role", role)
        side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        self.setAlignment(side | Qt.AlignmentFlag.AlignVCenter)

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

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, text)


def button(
    text: str, act: Callable[[], object] | None = None, role: str = "", hint: str = ""
) -> QPushButton:
    """A click leaves the focus where it is, so that Space still plays."""
    made = QPushButton(no_mnemonic(text), autoDefault=False)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setToolTip(tip(hint))
    if role == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    if act:
        made.clicked.connect(lambda: act())
    return made


def menu_button(text: str, fill: Callable[[QMenu], object], hint: str = "") -> QPushButton:
    made = button(text, role="menu", hint=hint)
    made.setMenu(live_menu(QMenu(made), fill))
    # The menu takes the pointer's leaving for itself, and the button would stay lit.
    made.menu().aboutToHide.connect(
        lambda: made.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    )
    return made


def live_menu(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    """Filled anew whenever it opens."""

    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def menu_item(
    menu: QMenu, text: str, act: Callable[[], object], ticked: bool | None = None
) -> None:
    action = menu.addAction(no_mnemonic(text))
    action.setCheckable(ticked is not None)
    action.setChecked(bool(ticked))
    action.triggered.connect(lambda: act())


def checkbox(text: str, act: Callable[[bool], object], hint: str = "") -> QCheckBox:
    made = QCheckBox(no_mnemonic(text))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setToolTip(tip(hint))
    made.clicked.connect(lambda: act(made.isChecked()))
    return made


def named(widget: W, name: str) -> W:
    """For a screen reader."""
    widget.setAccessibleName(name)
    return widget


def field(name: str, placeholder: str = "") -> QLineEdit:
    return named(QLineEdit(placeholderText=placeholder), name)


def grid(across: int, down: int) -> QGridLayout:
    """With these gaps. Its second column takes the spare room."""
    made = QGridLayout()
    made.setHorizontalSpacing(across)
    made.setVerticalSpacing(down)
    made.setColumnStretch(1, 1)
    return made


class Choice(QComboBox):
    """A drop-down of {value: title}. Only the user's choice calls `act`."""

    def __init__(self, name: str, titles: Mapping[str, str], act: Callable[[str], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setView(QListView())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(16)
        self.offer(titles)
        self.activated.connect(lambda: act(self.value))

    def offer(self, titles: Mapping[str, str]) -> None:
        value = self.value
        self.clear()
        for key, title in titles.items():
            self.addItem(title, key)
        self.setCurrentIndex(max(0, self.findData(value)))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)

    def narrow(self, characters: int) -> "Choice":
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        return self

    @property
    def value(self) -> str:
        return str(self.currentData())

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a setting must not change it


class Number(QSpinBox):
    stepped = Signal()  # by an arrow key

    def __init__(self, name: str, least: int, most: int, value: int = 0) -> None:
        super().__init__(minimum=least, maximum=most, value=value)
        self.setAccessibleName(name)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def stepBy(self, steps: int) -> None:
        super().stepBy(steps)
        self.stepped.emit()

    def minimumSizeHint(self) -> QSize:
        return QSize(50, super().minimumSizeHint().height())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Segments(QWidget):
    """A few buttons of which one is on. Which one is up to the owner: see `show_value`."""

    chosen = Signal(object)

    def __init__(self, titles: Mapping[str, str], role: str = "segment") -> None:
        super().__init__()
        self.value = ""
        self.buttons = {key: button(title, role=role) for key, title in titles.items()}
        for key, made in self.buttons.items():
            made.setCheckable(True)
            made.clicked.connect(lambda *_, key=key: self._choose(key))
        self.setLayout(row(*self.buttons.values(), spacing=5 if role == "segment" else 2))
        self.show_value(next(iter(titles)))

    def _choose(self, value: str) -> None:
        self.show_value(value)
        self.chosen.emit(value)

    def show_value(self, value: str) -> None:
        self.value = value
        for key, made in self.buttons.items():
            made.setChecked(key == value)


Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None


def _filled(layout: L, parts: tuple[Part, ...], spacing: int, margins: Margins) -> L:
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


def row(*parts: Part, spacing: int = 8, margins: Margins = _NO_MARGINS) -> QHBoxLayout:
    """A number is a space; (part, n) stretches the part."""
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: Margins = _NO_MARGINS) -> QVBoxLayout:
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
