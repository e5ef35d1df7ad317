"""The real window at 1440x900: frames, keystrokes, stalls and waits.

After the corpus, `jumps`, `algorithms [PRESET...]` or `extremes` runs that part alone.
BPE_VIZ_CS336 names the folder of the CS336 corpus, and BPE_VIZ_O200K a copy of o200k_base.tiktoken.
"""

import os
import random
import sys
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from measuring import corpus_path, ms, percentiles, race, report, timed
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from bpe_viz import Settings, load
from bpe_viz.controller.navigation import Tab
from bpe_viz.project.importing.hub import GPT2
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.ui.shell.app import application
from bpe_viz.ui.shell.window import Window

qt, window = application(), Window()
workspace, playback = window.workspace, window.workspace.playback
window.resize(1440, 900)
window.show()
QTest.qWaitForWindowExposed(window)
QTest.qWait(100)


def watch(start, done=lambda: not (workspace.jobs.busy or workspace.training.pending)):
    """Run the event loop until done. Gives the time taken, and the longest stall."""
    ticks, loop, timer = (
        [time.perf_counter()],
        QEventLoop(),
        QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer),
    )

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


def report_wait(what, start):
    total, stall = watch(start)
    report(what, f"{ms(total)}; longest stall {ms(stall)}")


def painted(act):
    return timed(lambda: (act(), qt.processEvents(), qt.processEvents()))


def open_corpus():
    workspace.training.ask(settings=Settings(vocab_size=50_000, min_count=1))
    window.session.opener.corpus([corpus_path()])


def scrubbing(name=""):
    draw, last = random.Random(1), workspace.subject.final.step
    steps = list(range(1, min(last, 11)))  # the most frequent pairs
    steps += [draw.randrange(1, workspace.subject.final.step) for _ in range(300)]
    jumps = [painted(lambda k=k: playback.go_to_round(k, Beat.PICK)) for k in steps]
    report(f"{name}Jump to a step, 95th percentile", percentiles(jumps))
    frames = []
    for first in (1, 300, 20_000):
        playback.seek(Moment.after(first % max(1, last - 3)))
        playback.toggle()
        playback.clock.stop()
        frames += [painted(lambda: playback.advance(1 / 60)) for _ in range(650)]
        playback.pause()
    report(f"{name}Animation frame, 95th percentile", percentiles(frames))


def other_algorithms():
    sizes = {"llama2": 32_000, "bert": 30_000, "wordpiece": 2000, "unigram": 8000}
    for preset in sys.argv[3:] or sizes:
        size = sizes[preset]
        workspace.training.ask(settings=Settings.preset(preset, vocab_size=size))
        report_wait(f"`{preset}`: training", lambda: window.session.opener.corpus([corpus_path()]))
        scrubbing(f"`{preset}`: ")


def extremes():
    opener, training = window.session.opener, workspace.training
    training.ask(settings=Settings(split="none", merges=500))
    report_wait("Training 40 MB unsplit", lambda: opener.corpus([corpus_path()]))
    jumps = [painted(lambda k=k: playback.go_to_round(k, Beat.PICK)) for k in range(1, 500, 7)]
    report("Its slowest jump", ms(max(jumps)))
    # Once each pair occurs once, one token grows by a little in every round.
    with tempfile.TemporaryDirectory() as folder, corpus_path().open(encoding="utf-8") as stream:
        path = Path(folder, "short.txt")
        path.write_text(stream.read(1_000_000)[-60_000:], "utf-8")
        watch(lambda: opener.corpus([path]))
        watch(lambda: training.ask(settings=Settings(split="none", merges=50_000, min_count=1)))
    size = sum(map(len, workspace.subject.final.ordinary().values())) / 2**20
    report_wait(f"Export dialog, {size:.0f} MB of tokens", lambda: window.commands.run("export"))
    report("Closing it", ms(painted(qt.activeModalWidget().reject)))
    watch(lambda: training.ask(settings=Settings()))


def jumps():
    report_wait("Opening and training 40 MB", open_corpus)
    scrubbing()


def typing():
    field = window.try_it.field
    with corpus_path().open(encoding="utf-8") as stream:
        text = " ".join(stream.read(2_000_000)[-40_000:].split())[:10_000]
    workspace.try_it.set_use_final(True)
    watch(lambda: workspace.try_it.set_text(text))
    field.setFocus()
    keys = [
        painted(lambda key=key: QTest.keyClicks(field, key)) for key in "the quick brown fox " * 5
    ]
    report("Keystroke to colours, 95th percentile", percentiles(keys))
    workspace.try_it.set_text(text[:60])


def stopping():
    def merging():
        job = workspace.jobs.shown
        return job and job.progress and job.progress.cancel_keeps_work

    watch(workspace.training.retrain, merging)
    report("Cancel, until the rounds so far are shown", ms(watch(workspace.cancel)[0]))
    watch(workspace.training.retrain, merging)
    report("Closing in mid-run", ms(timed(window.leave)))


def editing(path):
    watch(lambda: window.session.opener.corpus([path]))
    watch(lambda: workspace.training.ask(settings=Settings(merges=3000)))
    training = workspace.training
    edits = [
        watch(lambda: training.ask(replace(training.document, raw=training.document.raw + "a")))[0]
        for _ in range(5)
    ]
    report("Retraining the CS336 corpus, 3,000 merges", ms(sorted(edits)[2]))


PARTS = {
    "jumps": jumps,
    "algorithms": other_algorithms,
    "extremes": extremes,
}
if sys.argv[2:]:
    PARTS[sys.argv[2]]()
    os._exit(0)

launch = Path(__file__).with_name("launch.py")
ours, empty = (
    seconds
    for seconds, _ in race({kind: ([launch, kind], {}) for kind in ("ours", "empty")}).values()
)
report("Launch to first frame", f"{ours:.2f} s; empty window {empty:.2f} s; {ours / empty:.2f}×")
jumps()
typing()
if cs336 := os.environ.get("BPE_VIZ_CS336"):
    editing(Path(cs336, "corpus.en"))
    watch(open_corpus)
playback.to_end()
workspace.pin_run()
for tab in (Tab.VOCABULARY, Tab.MEASURE, Tab.COMPARE, Tab.ENCODE, Tab.TRAIN):
    report_wait(
        f"Opening the {tab.value.title()} tab", lambda tab=tab: workspace.navigation.go_to(tab)
    )
report_wait(
    "Opening the pair inspector",
    lambda: workspace.stage.choose_pair(workspace.stage.frame.bars[0][0]),
)
workspace.selection.inspect(False)
report_wait("Opening the export dialog", lambda: window.commands.run("export"))
qt.activeModalWidget().reject()
report("Changing the theme", ms(painted(lambda: window.appearance.set_theme("dark"))))
window.appearance.set_theme("system")
load(GPT2)
report_wait("Opening GPT-2 from the cache", lambda: window.session.importer.open(GPT2))
if o200k := os.environ.get("BPE_VIZ_O200K"):
    report_wait("Opening o200k", lambda: window.session.importer.open(Path(o200k)))
    report_wait("Its Vocabulary tab", lambda: workspace.navigation.go_to(Tab.VOCABULARY))
    workspace.navigation.go_to(Tab.TRAIN)
other_algorithms()
extremes()
watch(open_corpus)
stopping()
os._exit(0)
