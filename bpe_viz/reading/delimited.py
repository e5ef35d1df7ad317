"""The records of CSV and TSV files."""

import csv
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.wording import plural, shortened
from bpe_viz.reading.decoding import Decoded
from bpe_viz.reading.fields import Record
from bpe_viz.reading.headers import FirstRow, first_row_of, names_a_text

Rows: TypeAlias = Iterator[tuple[int, list[str]]]  # with their line numbers

_QUOTED = regex.compile(r'[,;|\t]?"[^"]*"')  # with a separator that touches it
_SAMPLE_LINES = 200
_MOST_LINES_IN_A_CELL = 100_000


class _Shape(NamedTuple):
    """The commonest number of cells in a row, and how many rows have it."""

    rows: int
    width: int


_ONE_COLUMN = _Shape(rows=0, width=1)


def _commonest(rows: Iterator[list[str]]) -> _Shape:
    try:
        widths = Counter(len(row) for row in rows if any(row))
    except csv.Error:
        return _ONE_COLUMN
    shape = max((_Shape(rows, width) for width, rows in widths.items()), default=_ONE_COLUMN)
    return shape if shape.width > 1 and 2 * shape.rows > widths.total() else _ONE_COLUMN


def _shape(lines: list[str], delimiter: str) -> _Shape:
    quoted = _commonest(csv.reader(lines, delimiter=delimiter))
    if delimiter == "\t" and quoted == _ONE_COLUMN:  # perhaps for a quote that is never closed
        return _commonest(map(_at_tabs, lines))
    return quoted


def _at_tabs(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")


def _is_padded(line: str, delimiter: str) -> bool:
    """As in `id, text`."""
    return line.count(delimiter) == line.count(delimiter + " ") > 0


class Table:
    """What it had to assume is known once `records` has been read to the end."""

    def __init__(self, decoded: Decoded, wanted: Sequence[str], version_1_rules: bool) -> None:
        csv.field_size_limit(limits.STORED_FILE)
        self._decoded, self._wanted, self._version_1_rules = decoded, wanted, version_1_rules
        head = list(islice(decoded.lines(), _SAMPLE_LINES))
        candidates = "\t,;|" if decoded.source.suffix == ".tsv" else ",;\t|"
        delimiter = max(candidates, key=lambda candidate: _shape(head, candidate).rows)
        first = next((line for line in head if delimiter in line), "")
        self._delimiter, self._width = delimiter, _shape(head, delimiter).width
        self._padded = _is_padded(first if version_1_rules else _QUOTED.sub("", first), delimiter)
        self._notices: dict[str, str] = {}  # by topic, since the file is read more than once
        self.beyond_version_1 = self._padded != _is_padded(first, delimiter)

    @property
    def notices(self) -> list[str]:
        return list(self._notices.values())

    def records(self) -> Iterator[tuple[int, Record]]:
        rows = ((number, row) for number, row in self._rows() if any(map(str.strip, row)))
        head = self._below_title(list(islice(rows, _SAMPLE_LINES)))
        if not head:
            return
        header = head[0][1] if self._has_header(head) else None
        width = max(self._width, len(head[0][1]))
        names = header or [str(column) for column in range(1, width + 1)]
        for number, row in chain(head, rows):
            if len(row) > len(names) and any(row[len(names) :]):
                first = "the header" if header else "the first row"
                raise BpeVizError(f"Line {number} has more cells than {first}.")
            if row != header:
                yield number, dict(zip(names, row))  # noqa: B905 (a keyword doubles its time)

    def _below_title(self, head: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
        """Rows above the header hold a title, in one cell."""

        def is_title(row: list[str]) -> bool:
            alone = bool(row[0].strip()) and not any(map(str.strip, row[1:]))
            return alone and not names_a_text(row[0])

        start = next((at for at, (_, row) in enumerate(head) if not is_title(row)), len(head))
        if self._width == 1:  # every row looks like a title, so only a header can tell
            above_header = start < min(len(head), 4) and names_a_text(head[start][1][0])
            if self._version_1_rules or not start or not above_header:
                return head
            self.beyond_version_1 = True
        if start:
            self._notices["title"] = f"skipped {plural(start, 'line')} at the top as a title."
        return head[start:]

    def _has_header(self, head: list[tuple[int, list[str]]]) -> bool:
        if self._version_1_rules:
            return True
        number, first = head[0]
        verdict = first_row_of([row for _, row in head], self._wanted)
        by_number = any(name.isdigit() and name not in first for name in self._wanted)
        if verdict is FirstRow.RECORD or (verdict is FirstRow.EITHER and by_number):
            self._notices["header"] = "it has no header, so its columns are numbered from 1."
            self.beyond_version_1 = True
            return False
        if verdict is FirstRow.EITHER:
            self._notices["header"] = (
                f"took line {number}, {shortened(', '.join(first))!r}, as the header. If it is a "
                "record, give the field as a column's number, from 1."
            )
        return True

    def _rows(self) -> Rows:
        if self._delimiter == "\t" and not self._version_1_rules:
            yield from self._tab_rows()
            return
        reader = csv.reader(
            self._decoded.lines(),
            delimiter=self._delimiter,
            strict=self._delimiter != "\t",
            skipinitialspace=self._padded,
        )
        done = 0
        try:
            for row in reader:
                done = reader.line_num
                yield done, row
        except csv.Error as error:
            raise BpeVizError(f"Line {done + 1} is not valid CSV: {error}.") from None

    def _tab_rows(self) -> Rows:
        """Spreadsheets quote TSV cells and most programs do not, so each row is tried both ways."""
        lines, number = self._decoded.lines(), 0
        ahead: deque[str] = deque()
        while line := (ahead.popleft() if ahead else next(lines, "")):
            number += 1
            row = _at_tabs(line)
            if self._padded:
                row = [cell.lstrip(" ") for cell in row]
            if '"' in line and any(cell.startswith('"') for cell in row):
                taken = [line]
                if quoted := self._quoted_row(taken, ahead, lines):
                    if len(taken) > 1 and self._width == 1:
                        self._notices.setdefault(
                            "joined", f"quotes make one cell of several lines from line {number}."
                        )
                    row, number = quoted, number + len(taken) - 1
                else:
                    ahead.extendleft(reversed(taken[1:]))
                    self.beyond_version_1 = True
                    self._notices.setdefault(
                        "quotes", f"kept quotes that enclose no cell, first on line {number}."
                    )
            yield number, row

    def _quoted_row(
        self, taken: list[str], ahead: deque[str], lines: Iterator[str]
    ) -> list[str] | None:
        """The row if its quotes enclose cells. `taken` gains the lines that were looked at."""

        def offered() -> Iterator[str]:
            yield taken[0]
            while len(taken) < _MOST_LINES_IN_A_CELL and (
                line := ahead.popleft() if ahead else next(lines, "")
            ):
                taken.append(line)
                yield line

        reader = csv.reader(offered(), delimiter="\t", strict=True, skipinitialspace=self._padded)
        try:
            row = next(reader)
        except csv.Error:
            return None
        # A stray quote can be closed by another, cells or rows later.
        whole_rows = all(len(_at_tabs(line)) == self._width for line in (taken[0], taken[-1]))
        swallows = len(taken) > 1 or len(row) < self._width
        return None if self._width > 1 and whole_rows and swallows else row
