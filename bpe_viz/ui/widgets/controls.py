"""Buttons, menus and fields."""

from collections.abc import Callable, Mapping
from typing import cast

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from bpe_viz.ui.widgets.labels import named, no_mnemonic, tip
from bpe_viz.ui.widgets.layouts import row


class _Button(QPushButton):
    """On a filled button a thin border is lost, so its focus ring has two tones."""

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() and self.property("role") == "primary":
            palette = QApplication.palette()
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                for inset, brush in ((3, palette.highlightedText()), (1, palette.windowText())):
                    painter.setPen(QPen(brush, 2))
                    box = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
                    painter.drawRoundedRect(box, 7 - inset, 7 - inset)


def button(
    text: str, act: Callable[[], object] | None = None, role: str = "", hint: str = ""
) -> QPushButton:
    """A click leaves the focus where it is, so that Space still plays."""
    made = _Button(no_mnemonic(text), autoDefault=False)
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
    """Have `fill` fill the menu anew whenever it opens."""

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


def field(name: str, placeholder: str = "") -> QLineEdit:
    return named(QLineEdit(placeholderText=placeholder), name)


class Choice(QComboBox):
    """A drop-down of {value: title}. Only the user's choice calls `act`."""

    def __init__(self, name: str, titles: Mapping[str, str], act: Callable[[str], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setView(QListView())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(16)
        self._titles: dict[str, str] = {}
        self.offer(titles)
        self.activated.connect(lambda: act(self.value))

    def offer(self, titles: Mapping[str, str]) -> None:
        if titles == self._titles:  # an open list stays as it is
            return
        value, self._titles = self.value, dict(titles)
        self.clear()
        for key, title in titles.items():
            self.addItem(title, str(key))
        self.setCurrentIndex(max(0, self.findData(value)))
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)

    def disable(self, value: str) -> None:
        if (at := self.findData(value)) >= 0:
            cast(QStandardItemModel, self.model()).item(at).setEnabled(False)

    def narrow(self, characters: int) -> "Choice":
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        return self

    @property
    def value(self) -> str:
        return str(self.currentData())

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(str(value)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a setting must not change it


class Number(QSpinBox):
    stepped = Signal()  # the user pressed an arrow key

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
