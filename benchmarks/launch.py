"""Exit at the first painted frame: of our window, or with `empty` of a bare pyqtgraph one."""

import os
import sys


def exit_at_first_frame(widget):
    from PySide6.QtCore import QEvent, QObject, QTimer

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                QTimer.singleShot(0, lambda: os._exit(0))
            return False

    widget.installEventFilter(Watcher(widget))


def empty():
    from PySide6.QtWidgets import QApplication

    application = QApplication([])
    import pyqtgraph

    plot = pyqtgraph.PlotWidget()
    exit_at_first_frame(plot.viewport())
    plot.show()
    application.exec()


def ours():
    from bpe_viz.cli import main, window

    def watch_the_window():  # at the point where the program itself imports Qt
        from bpe_viz.ui.shell import app

        app.start = lambda window, *_: exit_at_first_frame(window)

    window.need_display = watch_the_window
    main.program()


{"ours": ours, "empty": empty}[sys.argv.pop()]()
