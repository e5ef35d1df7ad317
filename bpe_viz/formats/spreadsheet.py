"""CSV, for looking at a vocabulary in a spreadsheet."""

import csv
import io

import regex

from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.spelling import escaped, printable
from bpe_viz.formats.base import Export, Format

# A spreadsheet would take these for a formula, number, date, error or truth value, or trim them.
_HEX_AS_NUMBER = regex.compile(r"\d+(?:e\d+)?|\d*(?:feb|dec)\d*")
_NOT_TEXT = regex.compile(
    r"""(?i)[\s'"=+\-@#(.,%\p{Sc}\p{N}＝＋－＠]|(?:true|false)\s*$|.*\d|.*\s$"""
)
_LOADER = """\
import csv

with open(PATH, encoding="utf-8-sig", newline="") as file:
    tokens = {int(row["id"]): bytes.fromhex(row["hex"].lstrip("'")) for row in csv.DictReader(file)}
"""


def as_text(cell: str) -> str:
    return "'" + cell if _NOT_TEXT.match(cell) else cell


def write(snapshot: Snapshot) -> Export:
    vocabulary, out = snapshot.vocabulary, io.StringIO()
    table = csv.writer(out)
    table.writerow(["id", "token", "hex", "parents", "round", "count"])
    for id in sorted([*snapshot.ordinary(), *snapshot.special_by_id]):
        data, round = snapshot.token(id), snapshot.round_of(id)
        parents = "{} + {}".format(*vocabulary.merges[round - 1]) if round else ""
        count = vocabulary.counts[round - 1] if round and vocabulary.counts else ""
        digits = data.hex()
        digits = "'" + digits if _HEX_AS_NUMBER.fullmatch(digits) else digits
        table.writerow([id, as_text(printable(escaped(data))), digits, parents, round or "", count])
    caveats = (
        "A table to read; no tokenizer loads it.",
        "A cell that a spreadsheet would take for a formula, number or date starts with '.",
    )
    return Export({"": "\ufeff" + out.getvalue()}, _LOADER, caveats)


FORMAT = Format(
    "csv",
    "CSV table",
    "For a spreadsheet: each token's id, text, bytes, parents, round and count.",
    "vocabulary.csv",
    write,
)
