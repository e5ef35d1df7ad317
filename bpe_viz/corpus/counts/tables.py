"""Reading a word-count table: its header, its one layout, and what is said about its lines."""

import csv
import io
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import TypeAlias

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.corpus.counts.table_layouts import (
    COUNT_SPACES,
    LAYOUTS,
    SPACES,
    TAB,
    WHOLE_QUOTED,
    Row,
    RowLayout,
    is_literal,
    literal_rows,
    whole_count,
)
from bpe_viz.files.questions import UnclearTotal

Line: TypeAlias = tuple[int, str]

# As subword-nmt's get-vocab writes it: anything but a space belongs to the word, even a tab.
_VERBATIM = regex.compile(r"(?P<word>[^ ]+) (?P<count>[0-9]{1,18})")

_COUNT_NAMES = r"counts?|freq(?:uency|uencies)?|occurrences|n|times"
_WORD_NAMES = r"words?|tokens?|terms?|text"
_HEADER = regex.compile(
    rf"(?i)\W*(?:(?:{_WORD_NAMES})\W+(?:{_COUNT_NAMES})|(?:{_COUNT_NAMES})\W+(?:{_WORD_NAMES}))\W*"
)
_SINGLE_QUOTED = regex.compile(r"'.+'")
_BLANK = regex.compile(r'[\s,;"]*|[-|:+= ]{3,}')
NEARLY_A_ROW = regex.compile(r"\s*[^\s,;]+[\s,;:]+[-+−(]?[\d.,]*\d[\d.,eE+%)]*[\s,;]*")
# What heads a column of counts in other languages, or in other words.
_OTHER_COUNT_NAME = regex.compile(
    rf"(?i)(?<![a-z])(?:{_COUNT_NAMES}|cnt|qty|num|number|total|amount|value|weight|tf|anzahl|aantal"
    r"|antal|veces|nombre|cantidad|liczba|počet|sayı)(?![a-z/])|häufigk|fr[eé][cqk][uvw]e|occ?urr"
    r"|частот|количеств|кількіст|次数|次數|频|頻|数量|回数|빈도|횟수|تكرار|عدد"
)
_NO_TITLE_WORD = regex.compile(
    r"(?i)nan?|none|null|one|two|three|four|five|six|seven|eight|nine|ten|many|once|twice"
)
_TOTAL = regex.compile(r"(?i)\W*(?:(?:grand )?totals?|sum|summe|gesamt|итого|всего|合计|合計)\W*")
MOST_TITLE_LINES = 10
_LONGEST_LINE = 20_000
_SAMPLE_LINES = 200
_ROWS_BEYOND_CHANCE = 10  # so many do not add up to the count of the word "total" by chance


class BadRow(BpeVizError):
    """A line that is not a word and its count. `is_first` says that no row stands above it."""

    def __init__(self, number: int, line: str, is_first: bool) -> None:
        title = " If it is a title, delete it or begin it with #." if is_first else ""
        super().__init__(
            f"Line {number}, {shortened(line.strip())!r}, is not a word and a whole count of 1 or "
            f"more. Write the word, a tab, then the count.{title}"
        )
        self.line, self.is_first = line, is_first


def parse_table(
    text: str, total_row: str | None = None, headings: Collection[str] = ()
) -> tuple[list[Row], list[str]]:
    """Return the rows in order, and notices about the lines that were skipped.

    `total_row` settles a row that may be the sum of the others. `headings` are lines to pass over.
    """
    if is_literal(text):
        return literal_rows(text), []
    lines, notices = _below_header(lines_of(text), headings)
    has_header = bool(notices)
    if not lines:
        return [], notices
    for number, line in lines:
        if len(line) > _LONGEST_LINE:
            raise BpeVizError(f"Line {number} is too long to be a word and its count.")

    if rows := _verbatim_rows(lines):
        return rows, [*notices, "Tabs were kept as part of the words."]
    scores = _scores(lines)
    best = max(scores, key=scores.__getitem__)
    if best is SPACES and 0 < scores[COUNT_SPACES] == scores[best]:
        number, line = next((n, text) for n, text in lines if best.pattern.fullmatch(text))
        raise BpeVizError(
            f"Line {number} is ambiguous: either part of {shortened(line.strip())!r} could be "
            "the count. Write the word, a tab, then the count."
        )
    if not has_header:
        lines = _below_titles(lines, best, notices)
    rows = _rows(lines, best, notices)
    if (at := _total_among(rows, lines, total_row, has_header)) is not None:
        notices.append(f"Line {lines[at][0]} is the total of the others and was skipped.")
        del rows[at]
    return _unquoted(rows, best.keeps_spaces, notices), notices


def _scores(lines: list[Line]) -> dict[RowLayout, int]:
    sample = [line for _, line in lines[:_SAMPLE_LINES]]
    return {
        layout: sum(bool(layout.pattern.fullmatch(line)) for line in sample) for layout in LAYOUTS
    }


def lines_of(text: str) -> list[Line]:
    """Return the lines that are not blank."""
    lines = (line.removesuffix("\n") for line in io.StringIO(text, newline=None))
    return [(n, s) for n, s in enumerate(lines, 1) if s[-1:].isalnum() or not _BLANK.fullmatch(s)]


def _verbatim_rows(lines: list[Line]) -> list[Row]:
    """Return the rows, if a space separates each word from its count and tabs are part of words."""
    if not _VERBATIM.fullmatch(lines[0][1]):
        return []
    with_tabs = [line for _, line in lines if "\t" in line]
    if not with_tabs:
        return []
    matches = [_VERBATIM.fullmatch(line) for _, line in lines]
    rows = [(match["word"], int(match["count"])) for match in matches if match]
    if len(rows) < len(lines) or not all(count for _, count in rows):
        return []
    has_no_other_reading = not all(
        SPACES.pattern.fullmatch(line) or TAB.pattern.fullmatch(line) for line in with_tabs
    )
    # In a list that a program sorted, a tab before a few of the words is no indentation.
    is_sorted = all(above[1] >= below[1] for above, below in pairwise(rows))
    return rows if has_no_other_reading or (is_sorted and 2 * len(with_tabs) < len(rows)) else []


def _below_header(lines: list[Line], headings: Collection[str]) -> tuple[list[Line], list[str]]:
    """Drop a recognised header, the title above it, and the columns that are not needed."""
    if headings:
        lines = [(number, line) for number, line in lines if line not in headings]
    for index, (number, line) in enumerate(lines[:MOST_TITLE_LINES]):
        notice = f"Line {number} was taken as the header" + (", below a title." if index else ".")
        above = [text for _, text in lines[:index] if NEARLY_A_ROW.fullmatch(text)]
        if len(above) > 1 or any(text.strip()[0].islower() for text in above):  # not "Table 1"
            break
        if is_header(line):
            pick = _column_picker(line)
            below = [(n, text) for n, text in lines[index + 1 :] if text != line]
            return [(n, pick(text)) for n, text in below] if pick else below, [notice]
    return lines, []


def is_header(line: str) -> bool:
    return bool(_HEADER.fullmatch(line) or _column_picker(line))


def _below_titles(lines: list[Line], layout: RowLayout, notices: list[str]) -> list[Line]:
    """Drop the lines at the top that cannot be a word with a missing or mistyped count."""
    matches = filter(None, (layout.pattern.fullmatch(line) for _, line in lines[:_SAMPLE_LINES]))
    capitals = [match["word"].lstrip('"')[:1].isupper() for match in matches]
    has_names = 2 * sum(capitals) > len(capitals)
    for index, ((number, line), (following, _)) in enumerate(pairwise(lines[:MOST_TITLE_LINES])):
        stands_apart = following > number + 1
        if layout.pattern.fullmatch(line) or not _is_title(line, stands_apart, has_names):
            return lines[index:]
        notices.append(f"Line {number}, {shortened(line)!r}, was skipped as a heading.")
    return lines[min(len(lines), MOST_TITLE_LINES) - 1 :]


def _is_title(line: str, stands_apart: bool, has_names: bool) -> bool:
    """Tell whether a line is a title.

    A capital is no sign of one if the words have capitals too, which `has_names` says.
    """
    if NEARLY_A_ROW.fullmatch(line):
        return False
    cells = [cell.strip(' "') for cell in regex.split(r"[\t,;|]+", line.strip('\t,;| "'))]
    words = cells[0].split()
    if line.startswith("#") or (len(cells) == 1 and len(words) > 1 and line.endswith(":")):
        return True
    if len(cells) > 1:
        return _names_counts(cells) or (len(words) > 2 and words[0].istitle() and not has_names)
    if not words or words[0][0].islower():
        return False
    if stands_apart or _names_counts(words):
        return True
    is_no_count = words[-1].isalpha() and not _NO_TITLE_WORD.fullmatch(words[-1])
    return not has_names and (len(words) > 2 or (len(words) == 2 and is_no_count))


def _names_counts(cells: list[str]) -> bool:
    """Tell whether these cells are a header, with a name where a row has its count."""
    if any(map(str.isdigit, "".join(cells))):
        return False
    counts_first = len(cells) > 1 and cells[1].istitle() and cells[1].isalpha()
    return any(map(_OTHER_COUNT_NAME.search, cells if counts_first else cells[1:]))


def _column_picker(header: str) -> Callable[[str], str] | None:
    delimiter = max("\t;,", key=header.count)
    names = [name.strip(' "').lower() for name in header.split(delimiter)]
    word_columns, count_columns = [
        [at for at, name in enumerate(names) if regex.fullmatch(wanted, name)]
        for wanted in (_WORD_NAMES, _COUNT_NAMES)
    ]
    if len(names) < 3 or len(word_columns) != 1 or len(count_columns) != 1:
        return None

    def pick(line: str) -> str:
        try:
            cells = next(csv.reader([line], delimiter=delimiter))
            return f"{cells[word_columns[0]]}\t{cells[count_columns[0]]}"
        except (IndexError, csv.Error):
            return line

    return pick


def _rows(lines: list[Line], layout: RowLayout, notices: list[str]) -> list[Row]:
    rows: list[Row] = []
    count_notice, read = None, layout.pattern.fullmatch
    for number, line in lines:
        match = read(line)
        if not match and rows and not layout.count_first:  # such as a row added by hand
            match = TAB.pattern.fullmatch(line) or SPACES.pattern.fullmatch(line)
        if not match or not (count := whole_count(written := match["count"])):
            raise BadRow(number, line, is_first=not (rows or match))
        if not (written.isdigit() or count_notice) and any(sign in written for sign in ".eE"):
            count_notice = f"On line {number}, {written} was read as {count}."
        rows.append((match["word"], count))
    if count_notice:
        notices.append(count_notice)
    return rows


def _total_among(
    rows: list[Row], lines: list[Line], choice: str | None, has_header: bool
) -> int | None:
    """Return the place of a first or last row that is no word, but the sum of the others."""
    if choice == "keep" or len(rows) <= 2:
        return None
    for at in (len(rows) - 1, 0):
        word, count = rows[at]
        if not _TOTAL.fullmatch(word):
            continue
        others = rows[:at] + rows[at + 1 :]
        adds_up = count == sum(n for _, n in others)
        is_a_label = word != word.lower() and all(other == other.lower() for other, _ in others)
        is_sure = len(others) >= _ROWS_BEYOND_CHANCE or (is_a_label and has_header)
        if adds_up and is_sure:
            return at
        if adds_up or (at and word != word.lower() and count > max(n for _, n in others)):
            if choice == "skip":
                return at
            number, line = lines[at]
            raise UnclearTotal(
                f"Line {number}, {shortened(line.strip())!r}, could be a word, or the sum of the "
                "other rows."
            )
    return None


def _unquoted(rows: list[Row], keeps_spaces: bool, notices: list[str]) -> list[Row]:
    if rows and all(_SINGLE_QUOTED.fullmatch(word) for word, _ in rows):
        return [(word[1:-1], count) for word, count in rows]
    has_quoted = False
    for at, (word, count) in enumerate(rows):
        if word[0] == '"' == word[-1] and len(word) > 2:
            inside = word[1:-1]
            if '"' not in inside or WHOLE_QUOTED.fullmatch(word):
                rows[at], has_quoted = (inside.replace('""', '"'), count), True
    if keeps_spaces and has_quoted:
        notices.append("Double quotes around words were removed.")
    return rows
