"""Typing in the try-it field, in the middle of one long line of each script.

Not named typing.py, which would hide the standard library's module from every benchmark.
"""

import gc
import os
import random
import statistics
import sys
import time

from measuring import ms, report
from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest

from bpe_viz.core.support import limits
from bpe_viz.ui.shell.app import application
from bpe_viz.ui.shell.window import Window

WORDS = {
    "English": [f"{word} " for word in ("the", "painter", "is", "waiting", "in", "a", "kitchen")],
    "Chinese": list("画家在厨房里等着水手早上出海，。"),
    "DNA": list("ACGT"),
    "Hindi": [f"{word} " for word in ("चित्रकार", "रसोई", "में", "इंतज़ार", "कर", "रहा", "है")],
    "Arabic": [f"{word} " for word in ("الرسام", "ينتظر", "في", "المطبخ", "كتاب", "جديد")],
}
KEYS = {10_000: 20, limits.TRY_IT_CHARACTERS - 100: 3}

qt, window = application(), Window()
workspace, field = window.workspace, window.try_it.field
window.resize(1440, 900)
window.show()
QTest.qWaitForWindowExposed(window)
field.setFocus()


def painted(act):
    """Time on the clock, and this thread's processor time, which other programs do not touch."""
    clock, processor = time.perf_counter(), time.thread_time()
    act()
    qt.processEvents()
    qt.processEvents()
    return time.perf_counter() - clock, time.thread_time() - processor


def settle():
    """The turns of the event loop until the colours are there."""
    turns = []
    while workspace.jobs.busy:
        time.sleep(0.002)
        turns.append(painted(lambda: None))
    return turns


def press(character):
    for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
        qt.sendEvent(field, QKeyEvent(kind, 0, Qt.KeyboardModifier.NoModifier, character))


def both(times, summary):
    clock, processor = (ms(summary(column)) for column in zip(*times, strict=True))
    return f"{clock} ({processor} CPU)"


def measure(script, length, presses):
    text = "".join(random.Random(1).choices(WORDS[script], k=length))[:length]
    workspace.try_it.set_text("")
    settle()
    gc.collect()
    data = QMimeData()
    data.setText(text)
    paste = painted(lambda: field.insertFromMimeData(data))
    turns, keys, waits = settle(), [], []
    cursor = field.textCursor()
    cursor.setPosition(length // 2)
    turns.append(painted(lambda: field.setTextCursor(cursor)))
    for character in text[:presses]:
        began = time.perf_counter()
        keys.append(painted(lambda character=character: press(character)))
        turns += settle()
        waits.append(time.perf_counter() - began)
    assert len(workspace.try_it.result.text) == length + presses
    report(
        f"{script}, {length:,} characters",
        f"key {both(keys, statistics.median)}; colours {ms(statistics.median(waits))}; "
        f"longest stall {both(keys + turns, max)}; paste {both([paste], max)}",
    )


for length, presses in KEYS.items():
    for script in sys.argv[2:] or WORDS:
        measure(script, length, presses)
os._exit(0)
