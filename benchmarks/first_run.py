"""The first run, with nothing in numba's cache: in the window, and on the command line.

BPE_VIZ_CS336 names the folder of the CS336 corpus. The Chinese text is Debian's fortunes-zh.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import corpus_path, race, report

CHINESE = Path("/usr/share/games/fortunes/chinese")
PRESETS = ("default", "llama2", "bert", "wordpiece", "unigram")
SIZE = 1_000_000


def open_in_window(path, preset):
    """Prints the seconds from opening the file until round 1 is painted."""
    from PySide6.QtCore import QTimer
    from PySide6.QtTest import QTest

    from bpe_viz import Settings
    from bpe_viz.ui.app import application
    from bpe_viz.ui.window import Window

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
        if workspace.run.document.name == path.name:
            window.repaint()
            waited, worked = time.perf_counter() - began, time.process_time() - worked_before
            figure = f"{waited:.2f} s ({worked:.2f} s of CPU)"
            print(figure if workspace.final.step else "has no rounds", flush=True)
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


def empty_cache(folder):
    return {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)}


def window(folder):
    for path in corpora(folder):
        figures = []
        for preset in PRESETS:
            env = os.environ | empty_cache(folder) | {"BPE_VIZ_HOME": tempfile.mkdtemp(dir=folder)}
            command = [sys.executable, __file__, path, preset]
            printed = subprocess.check_output(command, env=env, text=True)
            figures.append(f"`{preset}` {printed.strip()}")
        report(f"Empty cache, 1 MB of {path.stem}, until round 1", "; ".join(figures))


def command_line(folder, corpus):
    race({"fill": (["-c", "from bpe_viz.core import kernels; kernels.compile_all()"], {})}, 1)
    sizes = {
        "default size": [],
        "500 tokens": ["--preset", "cs336", "--vocab-size", 500],
        "5,000 merges": ["--preset", "cs336", "--merges", 5000, "--min-count", 1],
        "WordPiece, 3,000 merges": ["--preset", "wordpiece", "--merges", 3000],
        "Unigram": ["--preset", "unigram"],
    }
    for name, flags in sizes.items():
        train = ["-m", "bpe_viz", "train", corpus, *flags, "-o", folder / "out.json"]
        runs = [
            race({"first": (train, empty_cache(folder)), "later": (train, {})}, 1) for _ in range(3)
        ]
        first, later = (statistics.median(run[kind][0] for run in runs) for kind in runs[0])
        figure = f"{first:.2f} s; a later run {later:.2f} s; {first / later:.1f}×"
        report(f"Empty cache, `train` on the CS336 corpus, {name}", figure)


if sys.argv[2:]:
    open_in_window(corpus_path(), sys.argv[2])
with tempfile.TemporaryDirectory() as scratch:
    window(Path(scratch))
    if cs336 := os.environ.get("BPE_VIZ_CS336"):
        command_line(Path(scratch), Path(cs336, "corpus.en"))
