"""Which character parts the cells of a CSV or TSV file."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import regex

from bpe_viz.reading.decoding import Decoded
from bpe_viz.reading.headers import FirstRow, first_row_of, names_a_text

SAMPLE_ROWS = 200
_MOST_SAMPLE_LINES = 200_000  # a quote that is never closed would take in the whole file
_QUOTED = regex.compile(r'[,;|\t]?"[^"]*"')  # with a separator that touches it


class Shape(NamedTuple):
    """The commonest number of cells in a table's first rows, and how many of them have it."""

    width: int = 1
    rows: int = 0
    share: float = 0.0


def at_tabs(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")


def _commonest(rows: Iterator[list[str]]) -> Shape:
    try:
        widths = Counter(len(row) for row in islice(filter(any, rows), SAMPLE_ROWS))
    except csv.Error:
        return Shape()
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 1))
    is_a_table = width > 1 and 2 * count > widths.total()
    return Shape(width, count, count / widths.total()) if is_a_table else Shape()


def shape_of(lines: Callable[[], Iterable[str]], delimiter: str) -> Shape:
    quoted = _commonest(csv.reader(islice(lines(), _MOST_SAMPLE_LINES), delimiter=delimiter))
    if delimiter == "\t" and quoted.width == 1:  # perhaps for a quote that is never closed
        return _commonest(map(at_tabs, lines()))
    return quoted


def candidates_for(decoded: Decoded) -> list[str]:
    """The one that the file's name promises comes first."""
    return list("\t,;|" if decoded.source.suffix == ".tsv" else ",;\t|")


def is_padded(decoded: Decoded, delimiter: str, quotes_count: bool = False) -> bool:
    """Whether a space follows each delimiter, as in `id, text`."""
    line = next((line for line in islice(decoded.lines(), SAMPLE_ROWS) if delimiter in line), "")
    line = line if quotes_count else _QUOTED.sub("", line)
    return line.count(delimiter) == line.count(delimiter + " ") > 0


def delimiter_of(decoded: Decoded) -> str:
    """Return the one under which the rows are most alike in their number of cells."""
    promised, *others = candidates_for(decoded)
    first = next(filter(str.strip, decoded.lines()), "")
    if names_a_text(first.strip().strip('"')):
        return promised

    def fit(delimiter: str) -> tuple[float, int]:
        # A wrong delimiter does not see quoted cells, and makes a row of each of their lines.
        shape = shape_of(decoded.lines, delimiter)
        return shape.share, -shape.rows

    best = max([promised, *others], key=fit)
    if best != promised and best in ",;" and is_padded(decoded, best):
        # With a space after it, this may be the punctuation of a single column of sentences.
        lines = islice(decoded.lines(), SAMPLE_ROWS)
        rows = [row for line in lines if any(row := line.strip().split(best))]
        has_numbers = any(cell.strip().isdigit() for cell in rows[-1])
        if not has_numbers and first_row_of(rows, ()) is not FirstRow.HEADER:
            return promised
    return best
