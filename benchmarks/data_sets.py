"""Time `bpe-viz train` on one text stored in each way: python benchmarks/data_sets.py TEXT_FILE"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from bpe_viz.files.atomic import write_file

RUNS = 3


def seconds(*arguments: object) -> float:
    command = [sys.executable, "-m", "bpe_viz", "train", "--merges", "1000", *map(str, arguments)]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


def write_cases(text: str, folder: Path) -> dict[str, list[object]]:
    paragraphs = [paragraph + "\n\n" for paragraph in text.split("\n\n")]
    plain, table, lines = folder / "a.txt", folder / "a.parquet", folder / "a.jsonl.zst"
    write_file(plain, text.encode())
    write_file(folder / "a.txt.zst", text.encode())
    write_file(lines, "\n".join(json.dumps({"text": part}) for part in paragraphs).encode())
    pq.write_table(pa.table({"text": paragraphs}), table, row_group_size=10_000)
    return {
        "one text file": [plain],
        "Parquet": [table],
        "text, Zstandard": [folder / "a.txt.zst"],
        "JSON Lines, Zstandard": [lines],
        "Parquet, a quarter sampled": [table, "--sample", plain.stat().st_size // 4],
        "Parquet, counted 3 times": [table, "--weight", f"{table}=3"],
    }


def main() -> None:
    text = Path(sys.argv[1]).read_text("utf-8", errors="replace")
    with tempfile.TemporaryDirectory() as folder:
        cases = write_cases(text, Path(folder))
        # In turns, so that a busy moment does not fall on one case.
        runs = [{name: seconds(*case) for name, case in cases.items()} for _ in range(RUNS)]
    best = {name: min(run[name] for run in runs) for name in cases}
    for name, taken in best.items():
        print(f"{name:28}{taken:6.2f} s{taken / best['one text file']:6.2f}x")


if __name__ == "__main__":
    main()
