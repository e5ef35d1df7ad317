"""Grading a folder of merge lists."""

import csv
import io
import os
from dataclasses import dataclass
from pathlib import Path

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.spelling import printable
from bpe_viz.files.paths import is_hidden
from bpe_viz.files.source import Source
from bpe_viz.teaching.grading.checker import Checker
from bpe_viz.teaching.grading.merge_lists import merge_list_texts, read_merge_lists
from bpe_viz.teaching.grading.verdict import Verdict

COLUMNS = ("file", "result", "round", "causes", "merges", "remaining", "spelling", "problem")
UNREAD_ROUND = 0  # a script would take a missing round to mean that the list is right


@dataclass(frozen=True)
class Grade:
    file: str
    verdict: Verdict | None = None
    problem: str = ""  # why there is no verdict

    @property
    def result(self) -> str:
        return self.verdict.result if self.verdict else "unreadable"

    def cells(self) -> dict[str, str]:
        cells = dict.fromkeys(COLUMNS, "")
        cells |= {"file": self.file, "result": self.result, "problem": self.problem}
        if verdict := self.verdict:
            cells |= {
                "round": str(verdict.round or ""),
                "causes": " ".join(verdict.causes),
                "merges": str(verdict.checked),
                "remaining": str(verdict.remaining or ""),
                "spelling": verdict.spelling,
            }
        return {column: printable(cell) for column, cell in cells.items()}


def lists_in(folder: Path) -> list[Path]:
    """Find the files that are not hidden, also in subfolders, such as one for each student."""
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        for listed in (folders, names):
            listed[:] = [n for n in listed if not (n.startswith("__") or is_hidden(parent, n))]
        files += (Path(parent, name) for name in names)
    files = sorted(filter(Path.is_file, files))
    if not files:
        raise BpeVizError(f"{folder} has no files to check.")
    return files


def grade_folder(folder: Path, checker: Checker, progress: Progress) -> list[Grade]:
    files, grades = lists_in(folder), []
    for done, path in enumerate(files):
        progress.report("Checking lists", done, len(files))
        name = path.relative_to(folder).as_posix()
        try:
            texts = merge_list_texts(Source.of(path, limits.STORED_FILE))
            grades.append(Grade(name, checker.check(read_merge_lists(texts))))
        except BpeVizError as error:
            grades.append(Grade(name, problem=str(error)))
    return grades


def summary(grades: list[Grade]) -> str:
    results = [grade.result for grade in grades]
    kinds = ("right", "lossy", "short", "wrong", "unreadable")
    return ", ".join(f"{results.count(kind):,} {kind}" for kind in kinds if kind in results) + "."


def as_csv(grades: list[Grade]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(COLUMNS)
    for grade in grades:
        # Students name their files, and a spreadsheet would run a name such as =A1.
        cells = (grade.cells() | ({} if grade.verdict else {"round": str(UNREAD_ROUND)})).values()
        writer.writerow(f"./{c}" if c.startswith(("=", "+", "-", "@")) else c for c in cells)
    return out.getvalue()
