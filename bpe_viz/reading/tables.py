"""Reading a word-count table: its header, its one layout, and what is said about its lines."""

import csv
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import TypeAlias

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.wording import shortened
from bpe_viz.reading.decoding import text_with_lf
from bpe_viz.reading.table_layouts import (
    COUNT_SPACES,
    LAYOUTS,
    SPACES,
    TAB,
    WHOLE_QUOTED,
    Layout,
    Row,
    whole_count,
)
from bpe_viz.reading.table_literals import is_literal, literal_rows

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
_NEARLY_A_ROW = regex.compile(r"\s*[^\s,;]+[\s,;:]+[-+−(]?[\d.,]*\d[\d.,eE+%)]*[\s,;]*")
_MOST_TITLE_LINES = 10
_LONGEST_LINE = 20_000
_SAMPLE_LINES = 200
_STRETCH = 1 << 14  # characters


def parse_table(text: str) -> tuple[list[Row], list[str]]:
    """The rows in order, and notices about what was skipped or assumed."""
    if is_literal(text):
        return literal_rows(text), []
    lines, rows_above = _lines_of(text_with_lf(text))
    lines, notices = _below_header(lines)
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
    return _rows(lines, rows_above, best, notices), notices


def may_be_table(text: str) -> bool:
    """A quick look at the top. False only where `parse_table` would refuse the whole."""
    if is_literal(text):
        return True
    if len(text) > _LONGEST_LINE and "\n" not in text and "\r" not in text:
        return False
    lines, _ = _lines_of(text_with_lf(text[:_STRETCH]).rpartition("\n")[0])
    lines, _ = _below_header(lines)
    patterns = (_VERBATIM, *(layout.pattern for layout in LAYOUTS))
    below_titles = lines[_MOST_TITLE_LINES:_SAMPLE_LINES]
    return all(any(pattern.fullmatch(line) for pattern in patterns) for _, line in below_titles)


def _scores(lines: list[Line]) -> dict[Layout, int]:
    sample = [line for _, line in lines[:_SAMPLE_LINES]]
    return {
        layout: sum(bool(layout.pattern.fullmatch(line)) for line in sample) for layout in LAYOUTS
    }


def _stretches(text: str) -> Iterator[str]:
    """Of whole lines, without the last one's end."""
    start = 0
    while (stop := text.find("\n", start + _STRETCH)) >= 0:
        yield text[start:stop]
        start = stop + 1
    yield text[start:]


def _lines_of(text: str) -> tuple[list[Line], dict[int, list[Row]]]:
    """The lines that are not blank. Once the layout is settled, a stretch of plain rows is read
    at once: only its last line is listed, and the rows above that come under its number.
    """
    lines, rows_above = list[Line](), dict[int, list[Row]]()
    layout, is_sampled, first = None, False, 1
    for stretch in _stretches(text):
        if not is_sampled and len(lines) >= _MOST_TITLE_LINES + _SAMPLE_LINES:
            layout, is_sampled = _settled_layout(lines, "\t" in text), True
        last = first + stretch.count("\n")
        rows = _plain_rows(stretch, layout) if layout else []
        if len(rows) == last + 1 - first:
            rows_above[last] = rows[:-1]
            lines.append((last, stretch.rpartition("\n")[2]))
        else:
            numbered = enumerate(stretch.split("\n"), first)
            lines += [(n, s) for n, s in numbered if s[-1:].isalnum() or not _BLANK.fullmatch(s)]
        first = last + 1
    return lines, rows_above


def _settled_layout(top: list[Line], has_tabs: bool) -> Layout | None:
    """None if the lines further down may yet be read in another way."""
    below, _ = _below_header(top)
    if len(below) < _SAMPLE_LINES or (has_tabs and _VERBATIM.fullmatch(below[0][1])):
        return None
    if any(_column_picker(line) for _, line in top[:_MOST_TITLE_LINES]):
        return None
    scores = _scores(below)
    return max(scores, key=scores.__getitem__)


def _plain_rows(stretch: str, layout: Layout) -> list[Row]:
    if not layout.plain or len(stretch) > _LONGEST_LINE:
        return []
    if layout.count_first:
        return [(word, int(count)) for count, word in layout.plain.findall(stretch)]
    return [(word, int(count)) for word, count in layout.plain.findall(stretch)]


def _verbatim_rows(lines: list[Line]) -> list[Row]:
    """The rows, if a space parts each word from its count and tabs can only be in the words."""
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


def _below_header(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """Drop a recognised header, the title above it, and the columns that are not needed."""
    for index, (number, line) in enumerate(lines[:_MOST_TITLE_LINES]):
        notice = f"Line {number} was taken as the header" + (", below a title." if index else ".")
        above = [text for _, text in lines[:index]]
        if sum(bool(_NEARLY_A_ROW.fullmatch(text)) for text in above) > 1:
            break
        pick = _column_picker(line)
        if pick or _HEADER.fullmatch(line):
            below = [(n, text) for n, text in lines[index + 1 :] if text != line]
            return [(n, pick(text)) for n, text in below] if pick else below, [notice]
    return lines, []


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


def _rows(
    lines: list[Line], rows_above: Mapping[int, list[Row]], layout: Layout, notices: list[str]
) -> list[Row]:
    rows: list[Row] = []
    count_notice, plain = None, layout.plain
    for index, (number, line) in enumerate(lines):
        if plain and (usual := plain.fullmatch(line)):
            rows += rows_above.get(number, ())
            rows.append((usual["word"], int(usual["count"])))
            continue
        match = layout.pattern.fullmatch(line)
        if not match and rows and not layout.count_first:  # such as a row added by hand
            match = TAB.pattern.fullmatch(line) or SPACES.pattern.fullmatch(line)
        if not match:
            is_title = not rows and index < min(_MOST_TITLE_LINES, len(lines) - 1)
            if is_title and not _NEARLY_A_ROW.fullmatch(line):
                notices.append(f"Line {number}, {shortened(line)!r}, was skipped as a heading.")
                continue
            raise _bad_row(number, line)
        count = whole_count(match["count"])
        if not count:
            raise _bad_row(number, line)
        if not count_notice and any(sign in match["count"] for sign in ".eE"):
            count_notice = f"On line {number}, {match['count']} was read as {count}."
        rows.append((match["word"], count))
    if count_notice:
        notices.append(count_notice)
    if _ends_with_total(rows):
        notices.append(f"Line {lines[-1][0]} is the total of the others and was skipped.")
        rows.pop()
    return _unquoted(rows, layout.keeps_spaces, notices)


def _ends_with_total(rows: list[Row]) -> bool:
    if len(rows) <= 2:
        return False
    word, total = rows[-1]
    is_named_so = word.strip('"').lower() in ("total", "sum")
    return is_named_so and total == sum(count for _, count in rows[:-1])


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


def _bad_row(number: int, line: str) -> BpeVizError:
    return BpeVizError(
        f"Line {number}, {shortened(line.strip())!r}, is not a word and a whole count of 1 or "
        "more. Write the word, a tab, then the count."
    )
