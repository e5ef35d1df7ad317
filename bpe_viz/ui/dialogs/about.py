"""About the program, its shortcuts, and the report of an unexpected error."""

import platform
import traceback
from collections.abc import Sequence

import PySide6
from PySide6.QtWidgets import QApplication, QWidget

from bpe_viz._version import __version__
from bpe_viz.ui.dialogs.common import Dialog, code_box, message
from bpe_viz.ui.widgets.controls import button
from bpe_viz.ui.widgets.labels import label
from bpe_viz.ui.widgets.layouts import frame, grid, scrolling

_SHEET_HEIGHT = 460  # with its title and button, this fits a screen of 640 pixels


def _versions() -> str:
    return (
        f"bpe-viz {__version__}, Python {platform.python_version()}, PySide6 "
        f"{PySide6.__version__}, {platform.system()}"
    )


def about(parent: QWidget) -> None:
    what = (
        "Byte-pair encoding made visible: watch each round count, pick and merge, try the "
        "tokenizer on your own text, and export it."
    )
    message(parent, "About bpe-viz", f"{what}\n\n{_versions()}")


def shortcut_sheet(parent: QWidget, shortcuts: Sequence[tuple[str, str]]) -> Dialog:
    dialog = Dialog(parent, "Keyboard shortcuts", 720)
    sheet, half = grid(16, 3), -(-len(shortcuts) // 2)
    sheet.setContentsMargins(0, 0, 0, 0)
    for at, (title, keys) in enumerate(shortcuts):
        sheet.addWidget(label(title), at % half, at // half * 2)
        sheet.addWidget(label(keys, "dim"), at % half, at // half * 2 + 1)
    note = (
        "In a text field the keys edit text; Esc leaves the field. Tab reaches every control; "
        "Up, Down and Enter choose in bars and lists."
    )
    area = scrolling(frame(sheet))
    area.setMaximumHeight(_SHEET_HEIGHT)
    dialog.lay_out((area, 1), label(note, "small", wrap=True), close="Close")
    return dialog


def crash_dialog(parent: QWidget, error: BaseException) -> Dialog:
    dialog = Dialog(parent, "Something went wrong", 620)
    details = f"{_versions()}\n\n{''.join(traceback.format_exception(error))}"
    why = (
        "This is a fault in bpe-viz. Your work is still here, and you can go on. If you report "
        "it, please include these details."
    )
    copy = button("Copy details", lambda: QApplication.clipboard().setText(details))
    dialog.lay_out(
        label(why, wrap=True), code_box("Details", details, 12), buttons=[copy], close="Close"
    )
    return dialog
