"""Grading 200 merge lists on the CS336 corpus, half of them wrong, in every spelling."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import report

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support import beginners
from tests.support.merge_files import FORMS

LISTS, ROUNDS = 200, 243  # the assignment's vocabulary of 500

if "BPE_VIZ_CS336" not in os.environ:
    report("Grading", "skipped: BPE_VIZ_CS336 is not set")
    sys.exit()
corpus = Path(os.environ["BPE_VIZ_CS336"], "corpus.en")
text = corpus.read_text("utf-8")
right = beginners.train(text, ROUNDS)
trainers = [(bug, "largest") for bug in beginners.BUGS]
trainers += [(None, "first"), (None, "last"), ("skips-last-pair", "first")]
wrong = [merges for how in trainers if (merges := beginners.train(text, ROUNDS, *how)) != right]
# A wrong trainer may use tokens that it never made, and those have no ids.
forms = [
    save
    for name, save in FORMS.items()
    if name not in ("ids", "id-triples", "id-dict", "minbpe-log")
]

with tempfile.TemporaryDirectory() as folder:
    for n in range(LISTS):
        saves = forms if n % 2 else list(FORMS.values())
        merges = wrong[n // 2 % len(wrong)] if n % 2 else right
        Path(folder, f"{n:03}.txt").write_text(saves[n // 2 % len(saves)](merges), "utf-8")
    command = ["-m", "bpe_viz", "check", corpus, "--preset", "cs336", "--against", folder, "--csv"]
    began = time.perf_counter()
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - began

rows = list(csv.DictReader(done.stdout.splitlines()))
assert len(rows) == LISTS, done.stderr
passed = sum(row["result"] == "right" for row in rows[::2])
named = sum(bool(row["causes"]) for row in rows[1::2])
report(f"Grading {LISTS} lists of {ROUNDS} merges, whole process", f"{seconds:.1f} s")
report("Right lists passed; wrong lists given a cause", f"{passed}; {named}, of {LISTS // 2} each")
