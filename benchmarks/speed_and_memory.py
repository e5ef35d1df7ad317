"""Whole processes beside gigabpe: the corpus, the corpus ten times over, and Chinese."""

import random
import re
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from measuring import corpus_path, race, report

FORTUNES = Path("/usr/share/games/fortunes/chinese")  # Debian's fortunes-zh
SIZE = 50_000


def ours(path, *flags):
    return ["-m", "bpe_viz", "train", path, "--vocab-size", SIZE, "--min-count", 1, *flags], {}


def beside_gigabpe(what, path, folder, repeats):
    """gigabpe writes no file, so we run both with one and without."""
    commands = {
        "gigabpe": ([Path(__file__).with_name("peer.py"), "gigabpe", path, SIZE, ""], {}),
        "training alone": ours(path),
        "with the export": ours(path, "-o", folder / "vocabulary.json"),
    }
    results = race(commands, repeats)
    figures = (
        f"{name} {seconds:.2f} s, {memory:.0f} MB, {seconds / results['gigabpe'][0]:.2f}×"
        for name, (seconds, memory) in results.items()
    )
    report(what, "; ".join(figures))


def write_chinese(path, size):
    """The fortunes are too short, so each character is drawn from those that follow the last."""
    text = re.sub(r"[^\u3000-\u9fff\uff00-\uffef\n]+", "", FORTUNES.read_text("utf-8"))
    text = re.sub(r"\n+", "\n", text)
    followers = defaultdict(list)
    for character, follower in zip(text, text[1:] + text[0], strict=True):
        followers[character].append(follower)
    choose, character = random.Random(0), text[0]
    with path.open("wb") as target:
        while size > 0:
            character = choose.choice(followers[character])
            size -= target.write(character.encode())


with tempfile.TemporaryDirectory() as name:
    corpus, folder = corpus_path(), Path(name)
    beside_gigabpe("40 MB to 50,000 tokens", corpus, folder, 15)

    with (folder / "tenfold.txt").open("wb") as tenfold:
        for _ in range(10):
            with corpus.open("rb") as source:
                shutil.copyfileobj(source, tenfold)
    beside_gigabpe("The corpus ten times over", folder / "tenfold.txt", folder, 9)

    if FORTUNES.exists():
        write_chinese(folder / "chinese.txt", 10_000_000)
        beside_gigabpe("10 MB of Chinese", folder / "chinese.txt", folder, 15)

    steps = {"40 MB with --steps": ours(corpus, "--steps")}
    for what, (seconds, memory) in race(steps, 1).items():
        report(what, f"{seconds:.2f} s, {memory:.0f} MB")
