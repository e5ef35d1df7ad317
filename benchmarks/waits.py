"""How long the window takes to fill each view, and its longest stall meanwhile.

After the corpus, `algorithms` or `extremes` runs that part alone.
BPE_VIZ_CS336 names the folder of the CS336 corpus, and BPE_VIZ_O200K a copy of o200k_base.tiktoken.
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from driving import ALGORITHMS, open_corpus, painted, playback, qt, watch, window, workspace
from measuring import corpus_path, ms, race, report, timed

from bpe_viz import Settings, load
from bpe_viz.controller.navigation import Tab
from bpe_viz.project.importing.hub import GPT2
from bpe_viz.story.moment import Beat


def report_wait(what, start):
    total, stall = watch(start)
    report(what, f"{ms(total)}; longest stall {ms(stall)}")


def algorithms():
    for name in list(ALGORITHMS)[1:]:
        report_wait(f"Training {name}", lambda name=name: open_corpus(name))


def extremes():
    opener, training = window.session.opener, workspace.training
    training.ask(settings=Settings(split="none", merges=500))
    report_wait("Training 40 MB unsplit", lambda: opener.corpus([corpus_path()]))
    jumps = [painted(lambda k=k: playback.go_to_round(k, Beat.PICK)) for k in range(1, 500, 7)]
    report("Its slowest jump", ms(max(jumps).clock))
    # Once each pair occurs once, one token grows by a little in every round.
    with tempfile.TemporaryDirectory() as folder, corpus_path().open(encoding="utf-8") as stream:
        path = Path(folder, "short.txt")
        path.write_text(stream.read(1_000_000)[-60_000:], "utf-8")
        watch(lambda: opener.corpus([path]))
        watch(lambda: training.ask(settings=Settings(split="none", merges=50_000, min_count=1)))
    size = sum(map(len, workspace.subject.final.ordinary().values())) / 2**20
    report_wait(f"Export dialog, {size:.0f} MB of tokens", lambda: window.commands.run("export"))
    report("Closing it", ms(painted(qt.activeModalWidget().reject).clock))
    watch(lambda: training.ask(settings=Settings()))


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
    "algorithms": algorithms,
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
report_wait("Opening and training 40 MB", open_corpus)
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
load(GPT2)
report_wait("Opening GPT-2 from the cache", lambda: window.session.importer.open(GPT2))
if o200k := os.environ.get("BPE_VIZ_O200K"):
    report_wait("Opening o200k", lambda: window.session.importer.open(Path(o200k)))
    report_wait("Its Vocabulary tab", lambda: workspace.navigation.go_to(Tab.VOCABULARY))
    workspace.navigation.go_to(Tab.TRAIN)
algorithms()
extremes()
watch(open_corpus)
stopping()
os._exit(0)
