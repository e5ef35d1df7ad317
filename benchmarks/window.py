"""How smooth the window is, for each algorithm: a frame, a jump, a keystroke and a theme change.

    python benchmarks/window.py CORPUS [--beside CHECKOUT] [--only ALGORITHM]

Each is timed until it is painted, and given at the 95th percentile. `--beside` first takes the same
figures of the version in another folder, such as one that `git archive` made.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path)
parser.add_argument("--beside", type=Path, metavar="CHECKOUT")
parser.add_argument("--only", default="", metavar="ALGORITHM", help="how its name starts")
options = parser.parse_args()
if options.beside:
    for checkout in (options.beside.resolve(), Path(__file__).resolve().parents[1]):
        print(f"\n{checkout}\n", flush=True)
        with tempfile.TemporaryDirectory() as home:
            env = os.environ | {"PYTHONPATH": str(checkout), "BPE_VIZ_HOME": home}
            command = sys.executable, __file__, options.corpus, "--only", options.only
            subprocess.run(command, env=env, check=True)
    sys.exit()

from driving import (  # noqa: E402
    ALGORITHMS,
    both,
    keystroke,
    move_cursor,
    open_corpus,
    painted,
    playback,
    watch,
    window,
    workspace,
)
from PySide6.QtTest import QTest  # noqa: E402

from bpe_viz.story.moment import Beat, Moment  # noqa: E402

JUMPS, THEMES = 150, 20
FRAMES = 300  # a whole round at 60 frames a second, and the start of the next
TYPED = "the quick brown fox " * 3


def frames():
    """Play a round at the start, one a little later, and one near the end."""
    times = []
    for share in (0, 0.01, 0.8):
        playback.seek(Moment.after(max(1, int(share * playback.rounds))))
        playback.toggle()
        playback.clock.stop()
        painted(lambda: None)
        times += [painted(partial(playback.advance, 1 / 60)) for _ in range(FRAMES)]
        playback.pause()
    return times


def jumps():
    """Go to the first ten rounds, which have the most frequent pairs, and to others at random."""
    draw, last = random.Random(1), playback.rounds
    rounds = [*range(1, min(last, 11)), *(draw.randrange(1, last) for _ in range(JUMPS))]
    return [painted(partial(playback.go_to_round, round, Beat.PICK)) for round in rounds]


def keystrokes():
    """Type in the middle of one line of 10,000 characters."""
    with options.corpus.open(encoding="utf-8") as stream:
        text = " ".join(stream.read(2_000_000)[-40_000:].split())[:10_000]
    workspace.try_it.set_use_final(True)
    watch(lambda: workspace.try_it.set_text(text))
    move_cursor(len(text) // 2)
    times = [keystroke(character)[0] for character in TYPED]
    assert len(workspace.try_it.result.text) == len(text) + len(TYPED)
    workspace.try_it.set_use_final(False)
    watch(lambda: workspace.try_it.set_text(text[:60]))
    return times


def themes():
    names = ("dark", "light") * (THEMES // 2)
    return [painted(partial(window.appearance.set_theme, name)) for name in names]


if __name__ == "__main__":
    workspace.try_it.set_use_final(False)
    QTest.qWait(3200)  # meanwhile the window builds its other tabs, which a theme must dress too
    print("| Algorithm | Frame | Jump | Keystroke | Theme |\n|---|---|---|---|---|")
    print("| Target | 8 ms | 33 ms | 16 ms | 100 ms |", flush=True)
    for name in ALGORITHMS:
        if name.startswith(options.only):
            watch(partial(open_corpus, name))
            figures = [both(measure()) for measure in (frames, jumps, keystrokes, themes)]
            print(f"| {name} | {' | '.join(figures)} |", flush=True)
    os._exit(0)
