"""Time `check` on a wrong list without a split: python benchmarks/checking.py TEXT_FILE"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import corpus_path, report

MERGES = 200
SIZES = 30_000, 120_000, 480_000
PROGRAM = sys.executable, "-m", "bpe_viz"
RULES = "--preset", "minbpe-basic"


def main() -> None:
    text = Path(corpus_path()).read_text("utf-8", errors="replace")
    with tempfile.TemporaryDirectory() as folder:
        corpus, merges = Path(folder, "corpus.txt"), Path(folder, "wrong.model")
        for size in SIZES:
            corpus.write_text(text[:size], "utf-8")
            # Most of the usual mistakes agree with this list for long, which is the slow case.
            wrong = ["--tie", "smallest", "--merges", str(MERGES), "-o", merges]
            subprocess.run([*PROGRAM, "train", corpus, *RULES, *wrong], check=True)
            began = time.perf_counter()
            command = [*PROGRAM, "check", corpus, *RULES, "--against", merges]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            seconds = time.perf_counter() - began
            assert "tie-smallest" in done.stdout, done.stdout + done.stderr
            report(f"Explaining {MERGES} wrong merges on {size:,} characters", f"{seconds:.1f} s")


if __name__ == "__main__":
    main()
