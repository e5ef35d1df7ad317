"""Time `train` on many files, records or counts: python benchmarks/many_parts.py TEXT_FILE"""

import csv
import json
import tempfile
from collections import Counter
from itertools import cycle, islice, pairwise
from pathlib import Path

from measuring import corpus_path, race, report

FILES, FILE_CHARACTERS = 20_000, 500
ROWS = 1_000_000


def write_files(text: str, folder: Path) -> Path:
    parts = (text[at : at + FILE_CHARACTERS] for at in range(0, len(text), FILE_CHARACTERS))
    for number, part in enumerate(islice(cycle(parts), FILES)):
        path = folder / f"{number // 1000}" / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(part.encode())
    return folder


def write_lines(path: Path, lines: list[str]) -> Path:
    path.write_bytes("".join(line + "\n" for line in lines).encode())
    return path


def write_csv(path: Path, rows: list[tuple[object, object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_cases(text: str, folder: Path) -> dict[str, list[object]]:
    texts = list(enumerate(islice(cycle(filter(str.strip, text.split("\n"))), ROWS)))
    records = [json.dumps({"id": id, "text": line}) for id, line in texts]
    # No corpus at hand has a million distinct words, so pairs of words stand in for them.
    counts = Counter(map("-".join, pairwise(text.split()))).most_common(ROWS)
    tabs, spaces = ([f"{word}{gap}{count}" for word, count in counts] for gap in "\t ")
    table = f"{len(counts):,} counts"
    return {
        "10 MB as 20,000 files (target: 3 s)": [write_files(text, folder / "files")],
        "1,000,000 lines of plain text": [write_lines(folder / "a.txt", [t for _, t in texts])],
        "The same as JSON Lines (target: twice that)": [write_lines(folder / "a.jsonl", records)],
        "1,000,000 CSV records": [write_csv(folder / "a.csv", [("id", "text"), *texts])],
        f"{table}, tabs (target: 5 s)": [write_lines(folder / "n.tsv", tabs), "--counts"],
        f"{table}, spaces (target: 5 s)": [write_lines(folder / "n.txt", spaces), "--counts"],
        f"{table}, CSV (target: 5 s)": [write_csv(folder / "n.csv", list(counts)), "--counts"],
    }


def main() -> None:
    text = Path(corpus_path()).read_text("utf-8", errors="replace")
    with tempfile.TemporaryDirectory() as folder:
        train = ["-m", "bpe_viz", "train", "--merges", 1000]
        cases = write_cases(text, Path(folder))
        commands = {name: ([*train, *case], {}) for name, case in cases.items()}
        # No memory is reported: a child's peak would include what this process holds.
        for name, (seconds, _) in race(commands).items():
            report(name, f"{seconds:.1f} s")


if __name__ == "__main__":
    main()
