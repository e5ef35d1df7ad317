"""Typing in Try it, in the middle of one long line of each script, under each algorithm.

A key's time is the longest that the window is busy at once until the key's colours are there.
Not named typing.py, which would hide the standard library's module from every benchmark.
"""

import gc
import os
import random
import statistics
import sys
from functools import partial

from driving import (
    ALGORITHMS,
    both,
    field,
    keystroke,
    move_cursor,
    open_corpus,
    painted,
    settle,
    watch,
    workspace,
)
from measuring import ms, report
from PySide6.QtCore import QMimeData

from bpe_viz.core.support import limits

WORDS = {
    "English": [f"{word} " for word in ("the", "painter", "is", "waiting", "in", "a", "kitchen")],
    "Chinese": list("画家在厨房里等着水手早上出海，。"),
    "DNA": list("ACGT"),
    "Hindi": [f"{word} " for word in ("चित्रकार", "रसोई", "में", "इंतज़ार", "कर", "रहा", "है")],
    "Arabic": [f"{word} " for word in ("الرسام", "ينتظر", "في", "المطبخ", "كتاب", "جديد")],
}
SCRIPTS = sys.argv[2:] or WORDS


def typed(script, length, presses):
    """Paste a line and type in it. Return the paste's time, the other turns, and the keys."""
    text = "".join(random.Random(1).choices(WORDS[script], k=length))[:length]
    workspace.try_it.set_text("")
    settle()
    gc.collect()
    data = QMimeData()
    data.setText(text)
    paste = painted(lambda: field.insertFromMimeData(data))
    turns = [*settle(), move_cursor(length // 2)]
    keys = [keystroke(character) for character in text[:presses]]
    assert len(workspace.try_it.result.text) == length + presses
    return paste, turns, keys


for script in SCRIPTS:
    length = limits.TRY_IT_CHARACTERS - 100
    paste, turns, keys = typed(script, length, 3)
    stall = both(turns + [key for key, _ in keys], max)
    report(f"{script}, {length:,} characters", f"longest stall {stall}; paste {both([paste], max)}")
for algorithm in ALGORITHMS:
    workspace.try_it.set_text("")
    watch(partial(open_corpus, algorithm))
    workspace.try_it.set_use_final(True)
    for script in SCRIPTS:
        times, waits = zip(*typed(script, 10_000, 40)[2], strict=True)
        report(
            f"{algorithm}, {script}, 10,000 characters",
            f"key, 95th percentile {both(times)}; colours, median {ms(statistics.median(waits))}",
        )
os._exit(0)
