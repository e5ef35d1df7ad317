"""What all dialogs share. None of them blocks: each is opened, and calls back."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QPushButton, QWidget

from bpe_viz.ui.widgets.appearance import stored_settings
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.editor import Editor
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import Part, column, frame, scrolling

Act = Callable[[], object]


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int = 460) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(round(width * parent.font().pixelSize() / 13))
        self.buttons: dict[str, QPushButton] = {}

    def lay_out(self, *parts: Part, buttons: Mapping[str, Act], close: str = "Cancel") -> None:
        """The first button is the one that Enter presses."""
        box, roles = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        for at, (text, act) in enumerate({**buttons, close: self.reject}.items()):
            made = self.buttons[text] = button(text, act, "" if at else "primary")
            role = (
                roles.RejectRole if text == close else roles.ActionRole if at else roles.AcceptRole
            )
            box.addButton(made, role)
            made.setDefault(not at)
        title = label(self.windowTitle(), "headline", wrap=True)
        self.setLayout(column(title, *parts, 4, box, spacing=10, margins=(22, 18, 22, 18)))
        next(iter(self.buttons.values())).setFocus()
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
    choices: Mapping[str, Act] | None = None,
    close: str = "Close",
) -> Dialog:
    dialog = Dialog(parent, title)
    body = label(text, wrap=True)
    body.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    buttons = {name: dialog.closing(act) for name, act in (choices or {}).items()}
    dialog.lay_out(
        scrolling(frame(column(body))) if len(text) > 900 else body, buttons=buttons, close=close
    )
    dialog.open()
    return dialog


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
