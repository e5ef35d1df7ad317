"""Starting Qt, and keeping the window responsive and alive beside its worker threads."""

import gc
import signal
import sys
import threading
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from bpe_viz._version import __version__
from bpe_viz.controller.files.autosave import orphans
from bpe_viz.ui.shell.window import Window


class Collector(QTimer):
    """Collects garbage on the window's thread only: a worker must never destroy a Qt object.

    It does so often, since going through all that a long job made would be a visible stall. What
    the libraries have loaded is frozen, for the same reason.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, interval=100)
        self._modules = 0
        self.timeout.connect(self._collect)
        gc.disable()
        self.start()

    def _collect(self) -> None:
        if len(sys.modules) > self._modules + 20:
            self._modules = len(sys.modules)
            gc.freeze()
        else:
            _, young, middle = gc.get_count()  # collections since the next older one
            gc.collect(2 if middle >= 20 else 1 if young >= 4 else 0)


class Application(QApplication):
    """macOS does not pass a double-clicked file as an argument. It sends this event instead."""

    file_opened = Signal(object)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit([Path(event.file())])
            return True
        return super().event(event)


def application() -> Application:
    # With Python's 5 ms, every call into Qt would wait that long for a busy worker.
    sys.setswitchinterval(0.0002)
    threading.stack_size(16 << 20)  # macOS gives a thread too little for deeply nested JSON
    made = Application(["bpe-viz"])
    made.setApplicationVersion(__version__)
    made.setDesktopFileName("bpe-viz")
    Collector(made)
    return made


def start(window: Window, file: str | None, lesson: str | Path | None) -> None:
    """Work that a killed window left comes back, unless something else was asked for."""
    session = window.session
    if file:
        window.files.open_any([Path(file)])
    elif isinstance(lesson, Path):
        window.files.lesson_files.open(lesson)
    elif lesson:
        session.lessons.open(lesson)
    if file or lesson:
        session.autosave.offer_orphans()
    elif waiting := orphans():
        session.autosave.recover(waiting[0])


def catch_errors(window: Window) -> None:
    """An error in a slot gets a dialog, and the program goes on."""

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        sys.__excepthook__(kind, error, trace)
        QTimer.singleShot(0, window, lambda: window.report_crash(error))

    sys.excepthook = report


def run(file: str | None, lesson: str | Path | None, remote: str | None) -> int:
    app = application()
    window = Window()
    catch_errors(window)
    app.file_opened.connect(window.files.open_any)
    signal.signal(signal.SIGINT, lambda *_: app.exit(130))  # like a kill, it keeps the autosave
    window.show_on_screen()
    start(window, file, lesson)
    if remote:
        window.session.importer.open(remote, online=True)
    return app.exec()
