"""Parity-aware BPE beside tokenizers' trainer, and SuperBPE beside a plain run.

Each is a whole process, and is judged by its CPU time. The further languages are the corpus's own
text in other alphabets, since no large text in other languages comes with it.
"""

import resource
import statistics
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import corpus_path, report

REPEATS = 3
TRAIN = ["-m", "bpe_viz", "train"]
# Each language's first letter, and how many characters of text it has.
LANGUAGES = {"latin": ("a", 4_000_000), "cyrillic": ("а", 400_000), "han": ("一", 100_000)}
SIDE = 20_000  # characters

LIBRARY = """
import sys
sys.path.insert(0, sys.prefix + "/tokenizers-0.23")
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
output, *paths = sys.argv[1:]
tokenizer = Tokenizer(models.BPE())
tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
texts, sides = ([open(path + end, encoding="utf-8") for path in paths] for end in ("", ".side"))
trainer = trainers.ParityBpeTrainer(num_merges=4000, variant="base")
trainer.train_from_iterator(tokenizer, train_iterators=texts, dev_iterators=sides)
tokenizer.save(output)
"""


def cpu_seconds(arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(what, ours, theirs):
    runs = [(cpu_seconds(ours), cpu_seconds(theirs)) for _ in range(REPEATS)]
    first, second = map(statistics.median, zip(*runs, strict=True))
    report(what, f"{first:.2f} s against {second:.2f} s: {first / second:.2f}×")


def parity(folder):
    text, paths = corpus_path().read_text("utf-8"), [folder / name for name in LANGUAGES]
    for path, (first, size) in zip(paths, LANGUAGES.values(), strict=True):
        letters = {ord(letter): ord(first) + at for at, letter in enumerate(string.ascii_lowercase)}
        path.write_text(text[:size].translate(letters), "utf-8")
        path.with_suffix(".side").write_text(text[-SIDE:].translate(letters), "utf-8")
    sides = [f"--parallel={path}={path}.side" for path in paths]
    compare(
        "Parity-aware BPE, 4,000 merges, against ParityBpeTrainer (target: under 1×)",
        [*TRAIN, *paths, *sides, "--merges", 4000, "-o", folder / "tokenizer.json"],
        ["-c", LIBRARY, folder / "theirs.json", *paths],
    )


def superbpe(folder):
    train, base = [*TRAIN, corpus_path(), "--vocab-size"], folder / "base.json"
    cpu_seconds([*train, 24_000, "-o", base])
    compare(
        "SuperBPE from 24,000 to 32,000 tokens, against a plain 32,000 (target: 3× at most)",
        [*train, 32_000, "--from", base, "--split", "superwords", "-o", folder / "super.json"],
        [*train, 32_000, "-o", folder / "plain.json"],
    )


with tempfile.TemporaryDirectory() as scratch:
    parity(Path(scratch))
    superbpe(Path(scratch))
