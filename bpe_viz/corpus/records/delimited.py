"""The records of CSV and TSV files."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeAlias

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.corpus.records.delimiters import (
    SAMPLE_ROWS,
    at_tabs,
    delimiter_of,
    is_padded,
    shape_of,
)
from bpe_viz.corpus.records.fields import Batches, Record
from bpe_viz.corpus.records.headers import FirstRow, first_row_of, names_a_text
from bpe_viz.files.decoding import Decoded
from bpe_viz.files.options import FileFormat
from bpe_viz.files.questions import UnclearHeader

Row: TypeAlias = tuple[int, list[str]]  # the number of its last line, and its cells

_MOST_LINES_IN_A_CELL = 100_000
_MOST_TITLES = 10
_ROWS_AT_ONCE = 1000


def title_rows(head: Sequence[Row], width: int) -> int:
    """Return how many rows at the top look like a title, which fills only its first cell."""

    def is_title(row: list[str]) -> bool:
        alone = bool(row[0].strip()) and not any(map(str.strip, row[1:]))
        return alone and not names_a_text(row[0])

    start = next((at for at, (_, row) in enumerate(head) if not is_title(row)), len(head))
    if width > 1:
        return start
    # In one column every row looks like a title, so only a header can tell.
    return start if start < min(len(head), 4) and names_a_text(head[start][1][0]) else 0


class DelimitedFile:
    """Reads a CSV or TSV file. Its notices are complete once all batches have been read."""

    def __init__(self, decoded: Decoded, known: FileFormat, headings: Sequence[str] = ()) -> None:
        csv.field_size_limit(limits.STORED_FILE)
        self._decoded, self._headings = decoded, headings
        self._notices: dict[str, str] = {}  # by topic, since the file is read more than once
        self._delimiter = delimiter = known.delimiter or delimiter_of(decoded)
        self._always_quoted = known.always_quoted
        self.width = shape_of(decoded.lines, delimiter).width
        self._padded = is_padded(decoded, delimiter) if known.padded is None else known.padded
        self.head = list(islice(self.rows(), SAMPLE_ROWS))
        titles, header = known.titles, known.header
        if titles is None or header is None:
            titles, header = self._top(known) if self.head else (0, False)
        self._titles = titles
        self._header = self.head[titles][1] if header and titles < len(self.head) else None
        if titles:
            self._notices["title"] = f"skipped {plural(titles, 'line')} at the top as a title."
        if not header:
            self._notices["header"] = "it has no header, so its columns are numbered from 1."
        self.format = replace(
            known, delimiter=delimiter, padded=self._padded, titles=titles, header=header
        )

    def notices(self) -> list[str]:
        return list(self._notices.values())

    def _top(self, known: FileFormat) -> tuple[int, bool]:
        """Return the number of title rows, and whether a header follows. Titles need one."""
        head, titles = self.head, title_rows(self.head, self.width)
        if titles >= min(len(head), _MOST_TITLES):
            titles = 0
        if self.width == 1 and titles and head[titles][1][0] not in known.fields:
            # In one column, only a blank line tells a title from a record.
            titles = titles if head[titles][0] > head[titles - 1][0] + 1 else 0
        if known.header is not None:
            return titles if known.header else 0, known.header
        number, first = head[titles]
        verdict = first_row_of([row for _, row in head[titles:]], known.fields)
        by_number = any(name.isdigit() and name not in first for name in known.fields)
        if verdict is FirstRow.HEADER:
            return titles, True
        if verdict is FirstRow.RECORD or by_number:
            return 0, False
        raise UnclearHeader(
            f"Line {number}, {shortened(', '.join(first), 60)!r}, could be the header that names "
            "the columns, or a record like the others.",
            "Give --header or --no-header. A --field that is a column's name, or its number "
            "from 1, settles it too.",
        )

    def batches(self, paths: Sequence[str] = ()) -> Batches:
        """Yield records in batches.

        Their keys are the columns' names, or numbers if `paths` has any.
        """
        header, first = self._header, self.head[self._titles : self._titles + 1]
        width = len(header) if header else max([self.width, *(len(row) for _, row in first)])
        numbers = [str(column) for column in range(1, width + 1)]
        names = [name or number for name, number in zip(header or numbers, numbers, strict=True)]
        numbered = [path for path in paths if path in numbers and path not in names]
        repeated = [name for name, count in Counter(names).items() if count > 1]
        rows = islice(self.rows(), self._titles + bool(header), None)
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            cells = list(self._checked(batch, width))
            # A row may be shorter than the header. Passing `strict=False` would double the time.
            records: list[Record] = [dict(zip(names, row)) for row in cells]  # noqa: B905
            for record, row in zip(records, cells, strict=True) if repeated or numbered else ():
                for name in repeated:  # columns of one name are one field, with several texts
                    record[name] = [c for n, c in zip(names, row, strict=False) if n == name]
                record.update({n: row[int(n) - 1] for n in numbered if int(n) <= len(row)})
            yield records

    def _checked(self, rows: Iterable[Row], width: int) -> Iterator[list[str]]:
        for number, row in rows:
            if len(row) > width and any(row[width:]):
                first = "the header" if self._header else "the first row"
                raise BpeVizError(f"Line {number} has more cells than {first}.")
            # Tables that were joined repeat their header. In one column, that could be a record.
            if row == self._header and (width > 1 or row[0] in self._headings):
                self._notices.setdefault("again", f"skipped the header again on line {number}.")
            else:
                yield row

    def rows(self) -> Iterator[Row]:
        """Give all rows that are not blank, with the titles and the header."""
        is_tsv = self._delimiter == "\t" and not self._always_quoted
        rows = self._tab_rows() if is_tsv else self._csv_rows()
        return ((number, row) for number, row in rows if any(map(str.strip, row)))

    def _csv_rows(self) -> Iterator[Row]:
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

    def _tab_rows(self) -> Iterator[Row]:
        """Spreadsheets quote TSV cells and most programs do not, so each row is tried both ways."""
        lines, number = self._decoded.lines(), 0
        ahead: deque[str] = deque()
        while line := (ahead.popleft() if ahead else next(lines, "")):
            number += 1
            row = at_tabs(line)
            if self._padded:
                row = [cell.lstrip(" ") for cell in row]
            if '"' in line and any(cell.startswith('"') for cell in row):
                taken = [line]
                if quoted := self._quoted_row(taken, ahead, lines):
                    if len(taken) > 1 and self.width == 1:
                        self._notices.setdefault(
                            "joined", f"quotes make one cell of several lines from line {number}."
                        )
                    row, number = quoted, number + len(taken) - 1
                else:
                    ahead.extendleft(reversed(taken[1:]))
                    self._notices.setdefault(
                        "quotes", f"kept quotes that enclose no cell, first on line {number}."
                    )
            yield number, row

    def _quoted_row(
        self, taken: list[str], ahead: deque[str], lines: Iterator[str]
    ) -> list[str] | None:
        """Return the row if its quotes enclose whole cells. The lines read are added to `taken`."""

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
        whole_rows = all(len(at_tabs(line)) == self.width for line in (taken[0], taken[-1]))
        swallows = len(taken) > 1 or len(row) < self.width
        return None if self.width > 1 and whole_rows and swallows else row
