"""Whole processes: `bpe-viz train` beside the Rust trainers.

`training.py CORPUS flags` times only the flags, beside the plain run.
"""

import shutil
import sys
from pathlib import Path

from measuring import corpus_path, race, report

from bpe_viz.core.settings import NORMALIZERS
from bpe_viz.core.text.splitting import PATTERNS

corpus = corpus_path()


def ours(path, *flags, size=50_000):
    output = corpus.with_name("vocabulary.json")
    return [
        "-m",
        "bpe_viz",
        "train",
        path,
        "--vocab-size",
        size,
        "--min-count",
        1,
        "-o",
        output,
        *flags,
    ], {}


def peer(tool, path, split="gpt2", size=50_000):
    env = {"PYTHONPATH": str(Path(sys.prefix, "tokenizers-0.23"))}
    return [Path(__file__).with_name("peer.py"), tool, path, size, PATTERNS[split]], env


def show(results, against):
    for name, (seconds, memory) in results.items():
        report(
            name,
            f"{seconds:.2f} s, {memory:.0f} MB, {seconds / results[against][0]:.2f}× {against}",
        )


flags = ["--split-digits", "--max-token-length 16", *(f"--normalize {n}" for n in NORMALIZERS)]
show(race({"plain": ours(corpus)} | {f: ours(corpus, *f.split()) for f in flags}, 3), "plain")
if sys.argv[2:] == ["flags"]:
    sys.exit()

peers = {tool: peer(tool, corpus) for tool in ("rustbpe", "gigabpe", "tokenizers")}
show(race({"bpe-viz": ours(corpus)} | peers), "rustbpe")
show(race({split: ours(corpus, "--split", split) for split in ("gpt2", "gpt4", "gpt4o")}), "gpt2")

tenfold, small = corpus.with_name("tenfold.txt"), corpus.with_name("small.txt")
with tenfold.open("wb") as target:
    for _ in range(10):
        with corpus.open("rb") as source:
            shutil.copyfileobj(source, target)
show(race({"40 MB": ours(corpus), "400 MB": ours(tenfold)}, 3), "40 MB")
tenfold.unlink()

with corpus.open(encoding="utf-8") as source:
    small.write_text(source.read(1_000_000), "utf-8")
unsplit = {
    "1 MB unsplit, bpe-viz": ours(small, "--split", "none", size=5256),
    "rustbpe": peer("rustbpe", small, "none", 5256),
}
show(race(unsplit, 3), "rustbpe")
