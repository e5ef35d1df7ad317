"""The real window at 1440x900, and timing what it does. Importing this opens the window."""

import statistics
import time
from itertools import pairwise
from typing import NamedTuple

from measuring import corpus_path, ms
from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest

from bpe_viz import Settings

try:
    from bpe_viz.ui.shell.app import application
    from bpe_viz.ui.shell.window import Window
except ModuleNotFoundError:  # the earlier version that `window.py --beside` measures
    from bpe_viz.ui.app import application
    from bpe_viz.ui.window import Window

ALGORITHMS = {
    "BPE": Settings(vocab_size=50_000, min_count=1),
    "SentencePiece BPE": Settings.preset("llama2", vocab_size=32_000),
    "WordPiece by count": Settings.preset("bert", vocab_size=30_000),
    "WordPiece by ratio": Settings.preset("wordpiece", vocab_size=2000),
    "Unigram": Settings.preset("unigram", vocab_size=8000),
}

qt, window = application(), Window()
workspace, playback, field = window.workspace, window.workspace.playback, window.try_it.field
window.resize(1440, 900)
window.show()
QTest.qWaitForWindowExposed(window)
QTest.qWait(100)


class Took(NamedTuple):
    clock: float
    processor: float  # of this thread, which other programs disturb far less than the clock


def painted(act):
    """Time an action until the window has painted what it changed."""
    clock, processor = time.perf_counter(), time.thread_time()
    act()
    qt.processEvents()
    qt.processEvents()
    return Took(time.perf_counter() - clock, time.thread_time() - processor)


def percentile_95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def both(times, summary=percentile_95):
    clock, processor = (ms(summary(column)) for column in zip(*times, strict=True))
    return f"{clock} ({processor} CPU)"


def watch(start, done=lambda: not (workspace.jobs.busy or workspace.training.pending)):
    """Run the event loop until done. Return the time taken, and the longest stall."""
    ticks, loop = [time.perf_counter()], QEventLoop()
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) > 3 and done():
            loop.quit()

    timer.timeout.connect(tick)
    start()
    timer.start()
    loop.exec()
    timer.stop()
    qt.processEvents()
    ticks.append(time.perf_counter())
    return ticks[-1] - ticks[0], max(b - a for a, b in pairwise(ticks))


def open_corpus(algorithm="BPE"):
    workspace.training.ask(settings=ALGORITHMS[algorithm])
    window.session.opener.corpus([corpus_path()])


def settle():
    """Return the turns of the event loop until no job is left."""
    turns = []
    while workspace.jobs.busy:
        time.sleep(0.002)
        turns.append(painted(lambda: None))
    return turns


def keystroke(character):
    """Type in Try it. Return the longest turn until the colours are there, and the whole wait."""

    def press():
        for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
            qt.sendEvent(field, QKeyEvent(kind, 0, Qt.KeyboardModifier.NoModifier, character))

    began = time.perf_counter()
    turns = [painted(press), *settle()]
    return Took(*map(max, zip(*turns, strict=True))), time.perf_counter() - began


def move_cursor(position):
    cursor = field.textCursor()
    cursor.setPosition(position)
    field.setFocus()
    return painted(lambda: field.setTextCursor(cursor))
