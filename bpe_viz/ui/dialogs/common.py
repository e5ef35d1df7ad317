"""What all dialogs share. None of them blocks: each is opened, and calls back."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QPushButton,
    QWidget,
)

from bpe_viz.ui.widgets.appearance import stored_settings
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import LayoutItem, column, frame, scrolling

Act = Callable[[], object]


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int = 460) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(round(width * parent.font().pixelSize() / 13))

    def lay_out(
        self,
        *parts: LayoutItem,
        buttons: Sequence[QPushButton] = (),
        close: str = "Cancel",
        enter_closes: bool = False,
    ) -> None:
        """Enter presses the first of `buttons`, or with `enter_closes` the one that closes."""
        box, roles = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        self.close_button = button(close, self.reject)
        every = [self.close_button, *buttons] if enter_closes else [*buttons, self.close_button]
        for each in every:
            role = roles.AcceptRole if each is every[0] else roles.ActionRole
            box.addButton(each, roles.RejectRole if each is self.close_button else role)
        every[0].setProperty("role", "primary")
        every[0].setDefault(True)
        title = label(self.windowTitle(), "headline", wrap=True)
        self.setLayout(column(title, *parts, 4, box, spacing=10, margins=(22, 18, 22, 18)))
        every[0].setFocus()
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest:  # Qt does not grow for wrapped text
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        return handled

    def closing(self, act: Act) -> Act:
        def both() -> None:
            self.accept()
            act()

        return both


def code_box(name: str, text: str = "", lines: int = 5) -> Editor:
    box = Editor(name)
    box.setObjectName("code")
    box.setReadOnly(True)
    box.show_text(text)
    box.setFixedHeight(lines * (box.fontMetrics().height() - 1) + 18)
    return box


def message(
    parent: QWidget,
    title: str,
    text: str,
    *answers: tuple[str, Act],
    close: str = "Cancel",
    enter_closes: bool = False,
) -> None:
    """Show a text, or ask a question. Each answer is a button's title and what it does."""
    dialog = Dialog(parent, title)
    body = label(text, wrap=True)
    body.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    dialog.lay_out(
        scrolling(frame(column(body))) if len(text) > 900 else body,
        buttons=[button(name, dialog.closing(act)) for name, act in answers],
        close=close if answers else "Close",
        enter_closes=enter_closes,
    )
    dialog.open()


def _file_dialog(
    parent: QWidget, title: str, chosen: Callable[[list[Path]], object]
) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(stored_settings().value("folder", "")))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def accepted() -> None:
        paths = [Path(name) for name in dialog.selectedFiles()]
        stored_settings().setValue("folder", str(paths[0].parent))
        chosen(paths)

    dialog.accepted.connect(accepted)
    return dialog


def choose_files(
    parent: QWidget,
    title: str,
    chosen: Callable[[list[Path]], object],
    mode: QFileDialog.FileMode = QFileDialog.FileMode.ExistingFile,
    kinds: str = "",
) -> None:
    dialog = _file_dialog(parent, title, chosen)
    dialog.setFileMode(mode)
    if kinds:
        dialog.setNameFilters([kinds, "All files (*)"])
    dialog.open()


def choose_target(parent: QWidget, title: str, name: str, chosen: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, lambda paths: chosen(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix.lstrip("."))
    dialog.selectFile(name)
    dialog.open()


def form_of(*rows: tuple[str, QWidget]) -> QFormLayout:
    form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
    form.setFieldGrowthPolicy(form.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, control in rows:
        form.addRow(label(title, "dim"), control)
    return form
