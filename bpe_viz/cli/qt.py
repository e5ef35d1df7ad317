"""Turns what would make Qt abort, such as a missing display or library, into a message."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from bpe_viz.cli.terminal import say
from bpe_viz.core.support.errors import BpeVizError

_NO_WINDOW = "The commands in bpe-viz --help work without one."


def need_display() -> None:
    hints = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, hints)):
        raise BpeVizError(f"There is no display to open the window on. {_NO_WINDOW}")


@contextmanager
def qt_errors() -> Iterator[None]:
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401
    except ImportError as error:
        raise BpeVizError(f"Qt cannot be loaded: {error}. Install that system library.") from None
    held: list[str] = []

    def heard(kind: QtCore.QtMsgType, context: QtCore.QMessageLogContext, text: str) -> None:
        if kind == QtCore.QtMsgType.QtFatalMsg:  # Qt aborts when this returns
            no_display = any("connect to display" in line for line in held)
            cause = (
                "the display does not answer"
                if no_display
                else (held or [text])[0].partition("\n")[0]
            )
            say(f"bpe-viz: The window cannot open: {cause.rstrip('.')}. {_NO_WINDOW}")
            sys.stderr.flush()
            os._exit(2)
        if (context.category or "").startswith("qt.qpa"):
            held.append(text)
        elif not (context.category or "").startswith("qt.text.font"):
            say(text)

    previous = QtCore.qInstallMessageHandler(heard)
    try:
        yield
    finally:
        QtCore.qInstallMessageHandler(previous)


def alert(message: str) -> None:
    """Show an error in a message box, for a program that was started without a terminal."""
    with suppress(BpeVizError), qt_errors():
        from PySide6.QtCore import Qt
        from PySide6.QtWidgets import QApplication, QMessageBox

        _application = QApplication.instance() or QApplication(["bpe-viz"])
        box = QMessageBox(QMessageBox.Icon.Warning, "bpe-viz", message.removeprefix("bpe-viz: "))
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.exec()
