"""CSV, for looking at a vocabulary in a spreadsheet."""

import csv
from types import SimpleNamespace

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.spelling import escaped, printable
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.formats.common.base import Export, Format, Match, TokenizerFile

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


def _as_text_cell(cell: str) -> str:
    return "'" + cell if _NOT_TEXT.match(cell) else cell


def write(snapshot: Snapshot) -> Export:
    model, rows = snapshot.model, ["\ufeff"]
    table = csv.writer(SimpleNamespace(write=rows.append))
    table.writerow(["id", "token", "hex", "parents", "round", "count"])
    for id in sorted([*snapshot.ordinary(), *snapshot.special_by_id]):
        data, round = snapshot.token(id), snapshot.round_of(id)
        parents = "{} + {}".format(*model.merges[round - 1]) if round else ""
        count = model.counts[round - 1] if round and model.counts else ""
        digits = data.hex()
        digits = "'" + digits if _HEX_AS_NUMBER.fullmatch(digits) else digits
        table.writerow(
            [id, _as_text_cell(printable(escaped(data))), digits, parents, round or "", count]
        )
    caveats = (
        "A table to read; no tokenizer loads it.",
        "A cell that a spreadsheet would take for a formula, number or date starts with '.",
    )
    return Export("".join(rows).encode(), _LOADER, caveats)


def recognise(file: TokenizerFile) -> Match:
    return Match.POSSIBLE if file.text.startswith("id,token,hex") else Match.NO


def read(file: TokenizerFile) -> Vocabulary:
    raise BpeVizError("CSV is for reading only. Export the vocabulary in another format.")


FORMAT = Format(
    name="csv",
    title="CSV table",
    purpose="For a spreadsheet: each token's id, text, bytes, parents, round and count.",
    filename="vocabulary.csv",
    holds=frozenset(Feature),  # it lists tokens, and says that it is no tokenizer
    opens_again=False,
    signature=rb"id,token,hex,parents,round,count\r?\n",
    write=write,
    recognise=recognise,
    read=read,
)
