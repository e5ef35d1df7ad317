"""Whole processes: the presets llama2, bert, wordpiece and unigram beside their libraries.

Names after the corpus choose among them. BPE_VIZ_CS336 names the folder of the CS336 corpus,
without which `wordpiece` takes a slice.
"""

import os
import sys
import tempfile
from pathlib import Path

import sentencepiece
from measuring import corpus_path, race, report

from bpe_viz import Settings, load, train

REPEATS = 3
CS336_BYTES = 133_000
UNIGRAM_BYTES, HELD_OUT_BYTES = 10_000_000, 1_000_000


def ours(preset, corpus, output, *size):
    return ["-m", "bpe_viz", "train", corpus, "--preset", preset, *size, "-o", output], {}


def peer(preset, corpus, output, size):
    env = {"PYTHONPATH": str(Path(sys.prefix, "tokenizers-0.23"))}
    return [Path(__file__).with_name("algorithms_peer.py"), preset, corpus, size, output], env


def compare(title, mine, library, theirs):
    """Our last two arguments name the export, which is tried in its library before it is kept."""
    results = race(
        {library: theirs, "training alone": (mine[0][:-2], {}), "with the export": mine}, REPEATS
    )
    figures = (
        f"{name} {time:.2f} s, {memory:.0f} MB, {time / results[library][0]:.2f}×"
        for name, (time, memory) in results.items()
    )
    report(title, "; ".join(figures))


def at_size(preset, corpus, folder, size, library, output):
    compare(
        f"`{preset}`, {corpus.stat().st_size / 1e6:.0f} MB, {size:,} tokens",
        ours(preset, corpus, folder / output, "--vocab-size", size),
        library,
        peer(preset, corpus, folder / "theirs", size),
    )


def whole_lines(data):
    return data[: data.rfind(b"\n") + 1]


def llama2(corpus, folder):
    at_size("llama2", corpus, folder, 32_000, "sentencepiece", "ours.model")


def bert(corpus, folder):
    at_size("bert", corpus, folder, 30_000, "tokenizers", "vocab.txt")


def wordpiece(corpus, folder):
    """No library ranks by the ratio, so the peer is one that counts, to the same size."""
    if cs336 := os.environ.get("BPE_VIZ_CS336"):
        small = Path(cs336, "corpus.en")
    else:
        small = folder / "small.txt"
        small.write_bytes(whole_lines(corpus.read_bytes()[:CS336_BYTES]))
    start = train(small.read_text("utf-8"), Settings.preset("wordpiece", merges=0)).tokenizer()
    compare(
        f"`wordpiece`, {small.stat().st_size / 1e3:.0f} kB, 2,000 rounds",
        ours("wordpiece", small, folder / "ours.json", "--merges", 2000),
        "tokenizers, by count",
        peer("wordpiece", small, folder / "theirs", start.vocab_size + 2000),
    )


def unigram(corpus, folder):
    """The held-out text is what follows the part trained on."""
    data, part = corpus.read_bytes(), folder / "part.txt"
    trained = whole_lines(data[: min(UNIGRAM_BYTES, len(data) * 10 // 11)])
    part.write_bytes(trained)
    at_size("unigram", part, folder, 8000, "sentencepiece", "ours.model")
    held_out = whole_lines(data[len(trained) :][:HELD_OUT_BYTES]).decode()
    library = sentencepiece.SentencePieceProcessor(str(folder / "theirs.model"))
    mine, theirs = (len(side.encode(held_out)) for side in (load(folder / "ours.model"), library))
    report(
        "`unigram`, tokens of held-out text",
        f"bpe-viz {mine:,}; sentencepiece {theirs:,}; {mine / theirs - 1:+.1%}",
    )


ROWS = {row.__name__: row for row in (llama2, bert, wordpiece, unigram)}
if unknown := [name for name in sys.argv[2:] if name not in ROWS]:
    sys.exit(f"There is no row {unknown[0]}. Choose from {', '.join(ROWS)}.")
for name in sys.argv[2:] or ROWS:
    with tempfile.TemporaryDirectory() as scratch:
        ROWS[name](corpus_path(), Path(scratch))
