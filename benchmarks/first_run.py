"""The very first run after an install: in the window, and on the command line.

The Chinese text is Debian's fortunes-zh.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import REPEATS, corpus_path, install, race, report

CHINESE = Path("/usr/share/games/fortunes/chinese")
PRESETS = ("default", "llama2", "bert", "wordpiece", "unigram")
SIZE = 1_000_000


def open_in_window(path, preset):
    """Prints the seconds from opening the file until round 1 is painted."""
    from PySide6.QtCore import QTimer
    from PySide6.QtTest import QTest

    from bpe_viz import Settings
    from bpe_viz.ui.shell.app import application
    from bpe_viz.ui.shell.window import Window

    qt, window = application(), Window()
    workspace = window.workspace
    window.resize(1440, 900)
    window.show()
    QTest.qWaitForWindowExposed(window)
    workspace.training.ask(settings=Settings.preset(preset))
    while workspace.training.pending:
        qt.processEvents()

    def look():
        if workspace.training.problem:
            print(f"refused: {workspace.training.problem[1]}", flush=True)
            os._exit(0)
        if workspace.subject.run.document.name == path.name:
            window.repaint()
            waited, worked = time.perf_counter() - began, time.process_time() - worked_before
            figure = f"{waited:.2f} s ({worked:.2f} s of CPU)"
            print(figure if workspace.subject.final.step else "has no rounds", flush=True)
            os._exit(0)

    timer = QTimer(interval=5, timeout=look)
    timer.start()
    began, worked_before = time.perf_counter(), time.process_time()
    window.session.opener.corpus([path])
    qt.exec()


def corpora(folder):
    texts = {"DNA": "".join(random.Random(1).choices("ACGT", k=SIZE))}
    for name, path in (("English", corpus_path()), ("Chinese", CHINESE)):
        if path.exists():
            with path.open("rb") as stream:
                texts[name] = stream.read(SIZE).decode(errors="ignore")
    for name, text in texts.items():
        path = folder / f"{name}.txt"
        path.write_text(text, encoding="utf-8")
        yield path


def new_install(folder):
    place = Path(tempfile.mkdtemp(dir=folder))
    return install(corpus_path(), place / "site") | {"BPE_VIZ_HOME": str(place / "home")}


def window(folder):
    for path in corpora(folder):
        figures = []
        for preset in PRESETS:
            command, env = (
                [sys.executable, __file__, path, preset],
                os.environ | new_install(folder),
            )
            printed = subprocess.check_output(command, env=env, text=True)
            figures.append(f"`{preset}` {printed.strip()}")
        report(f"1 MB of {path.stem}, until round 1", "; ".join(figures))


def command_line(folder):
    options = ["--vocab-size", 50_000, "--min-count", 1, "-o", folder / "out.json"]
    train, runs = ["-m", "bpe_viz", "train", corpus_path(), *options], []
    for _ in range(REPEATS):
        env = new_install(folder)
        runs.append(race({"first": (train, env), "later": (train, env)}, 1))
    first, later = (statistics.median(run[kind][0] for run in runs) for kind in runs[0])
    figure = f"{first:.2f} s; the second time {later:.2f} s; {first / later:.2f}×"
    report("40 MB to 50,000 tokens, the very first time", figure)


if sys.argv[2:]:
    open_in_window(corpus_path(), sys.argv[2])
with tempfile.TemporaryDirectory() as scratch:
    command_line(Path(scratch))
    window(Path(scratch))
