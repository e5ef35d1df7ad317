"""Word-count tables, in the many ways that people and programs write them."""

import ast
import csv
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import TypeAlias

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.wording import shortened
from bpe_viz.reading.literals import literal, parse_json, parse_python

Row: TypeAlias = tuple[str, int]
Line: TypeAlias = tuple[int, str]

_SCIENTIFIC = r"[0-9](?:[.,][0-9]{1,20})?[eE]\+?[0-9]{1,2}"
_DIGITS = (
    rf"{_SCIENTIFIC}|"
    r"[1-9][0-9]{0,2}(?P<mark>[,.'’_ \xa0\u202f\u2009])[0-9]{3}(?:(?P=mark)[0-9]{3}){0,4}"
    r"|[1-9][0-9]?(?:,[0-9]{2}){1,6},[0-9]{3}|[0-9]{1,18}"
)
_COUNT = rf"""[ \xa0]*(?P<quote>"?) *\+?(?P<count>{_DIGITS})(?:[.,]0{{1,2}})?[ \xa0]*(?P=quote) *"""
_BARE_COUNT = r" *(?P<count>[0-9](?:\.[0-9]{1,20})?[eE]\+?[0-9]{1,2}|[0-9]{1,18})(?:\.00?)? *"
_QUOTED = r'"(?:[^"]|"")*"'


@dataclass(frozen=True)
class _Layout:
    """One way to write a row. Its pattern has the groups `word` and `count`."""

    pattern: regex.Pattern[str]
    count_first: bool
    keeps_spaces: bool  # a word may hold spaces without being quoted
    # The rows that programs write, which `pattern` reads alike. `re` is much quicker at these.
    plain: re.Pattern[str] | None


def _layout(
    pattern: str, *, count_first: bool = False, keeps_spaces: bool = False, plain: str = ""
) -> _Layout:
    whole_line = re.compile(f"(?m)^{plain}$") if plain else None
    return _Layout(regex.compile(pattern), count_first, keeps_spaces, whole_line)


_PLAIN_COUNT = r"(?P<count>[1-9][0-9]{0,17})"
_PLAIN_QUOTED = r'"[^"\n]*(?:""[^"\n]*)*"'
_TAB = _layout(
    rf"\t*(?P<word>[^\t]+)\t+{_COUNT}\t*",
    keeps_spaces=True,
    plain=rf"(?P<word>[^\t\n]+)\t{_PLAIN_COUNT}",
)
_SEMICOLON = _layout(
    rf"[ ;]*?(?P<word>{_QUOTED}|;|[^; ][^;]*?) *;{_COUNT}[; ]*",
    plain=rf"(?P<word>{_PLAIN_QUOTED}|[^; \n]+);{_PLAIN_COUNT}",
)
# `low 1,234` is not the word `low 1`, and `low,1,234` could be anything.
_COMMA = _layout(
    rf"[ ,]*?(?P<word>{_QUOTED}|,|[^, ][^,]*?)(?!(?<= [0-9]{{1,3}}),[0-9]{{3}}) *,"
    rf'(?:(?= *"){_COUNT}|(?![^,]*,[0-9]){_COUNT})[, ]*',
    plain=rf"(?P<word>{_PLAIN_QUOTED}|[^, \n]+),{_PLAIN_COUNT}",
)
_BAR = _layout(rf"[ |]*(?P<word>[^| ]+) *\|{_COUNT}\|? *")
_COLON = _layout(rf"[ \t]*(?P<word>{_QUOTED}|\S+?)[ \t]*(?::|=|->|→)\t*{_COUNT},?")
_TIMES = _layout(rf"[ \t]*(?P<word>{_QUOTED}|\S+)(?:[ \t]+[x*]|[ \t]*×){_COUNT}")
_SPACES = _layout(
    rf"[ \t]*(?P<word>{_QUOTED}|[^ \t]+)[ \t]+{_COUNT}\t*",
    plain=rf"(?P<word>[^ \t\n]+) {_PLAIN_COUNT}",
)
_COUNT_TAB = _layout(
    rf"{_COUNT}\t(?P<word>[^\t]+)\t*",
    count_first=True,
    keeps_spaces=True,
    plain=rf"{_PLAIN_COUNT}\t(?P<word>[^\t\n]+)",
)
_COUNT_COMMA = _layout(rf"{_BARE_COUNT}[,;] *(?P<word>{_QUOTED}|[^,; ]+)[,; ]*", count_first=True)
_COUNT_SPACES = _layout(
    rf"{_COUNT} (?P<word>{_QUOTED}|[^ \t]+) *",
    count_first=True,
    plain=rf" *{_PLAIN_COUNT} (?P<word>[^ \t\n]+)",
)
# In order of preference. A table has one layout: the one that reads most of its lines.
_WORD_FIRST = (_TAB, _SEMICOLON, _COMMA, _BAR, _COLON, _TIMES, _SPACES)
_LAYOUTS = (*_WORD_FIRST, _COUNT_TAB, _COUNT_COMMA, _COUNT_SPACES)

# As subword-nmt's get-vocab writes it: anything but a space belongs to the word, even a tab.
_VERBATIM = regex.compile(r"(?P<word>[^ ]+) (?P<count>[0-9]{1,18})")

_COUNT_NAMES = r"counts?|freq(?:uency|uencies)?|occurrences|n|times"
_WORD_NAMES = r"words?|tokens?|terms?|text"
_HEADER = regex.compile(
    rf"(?i)\W*(?:(?:{_WORD_NAMES})\W+(?:{_COUNT_NAMES})|(?:{_COUNT_NAMES})\W+(?:{_WORD_NAMES}))\W*"
)
_WHOLE_QUOTED = re.compile(_PLAIN_QUOTED)
_SINGLE_QUOTED = regex.compile(r"'.+'")
_WHOLE_SCIENTIFIC = regex.compile(_SCIENTIFIC)
_BLANK = regex.compile(r'[\s,;"]*|[-|:+= ]{3,}')
_NEARLY_A_ROW = regex.compile(r"\s*[^\s,;]+[\s,;:]+[-+−(]?[\d.,]*\d[\d.,eE+%)]*[\s,;]*")
_LITERAL = regex.compile(r"""\s*+(?:\w++\s*+=\s*+)?(?:[\w.]++\()?\s*+(?:\{|\[\s*[(\[])\s*["'}]""")
_MOST_TITLE_LINES = 10
_LONGEST_LINE = 20_000
_SAMPLE_LINES = 200
_STRETCH = 1 << 14  # characters


def parse_table(text: str) -> tuple[list[Row], list[str]]:
    """The rows in order, and notices about what was skipped or assumed."""
    if _LITERAL.match(text):
        return _from_literal(text), []
    lines, rows_above = _lines_of(_with_lf(text))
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
    if best is _SPACES and 0 < scores[_COUNT_SPACES] == scores[best]:
        number, line = next((n, text) for n, text in lines if best.pattern.fullmatch(text))
        raise BpeVizError(
            f"Line {number} is ambiguous: either part of {shortened(line.strip())!r} could be "
            "the count. Write the word, a tab, then the count."
        )
    return _rows(lines, rows_above, best, notices), notices


def may_be_table(text: str) -> bool:
    """A quick look at the top. False only where `parse_table` would refuse the whole."""
    if _LITERAL.match(text):
        return True
    if len(text) > _LONGEST_LINE and "\n" not in text and "\r" not in text:
        return False
    lines, _ = _lines_of(_with_lf(text[:_STRETCH]).rpartition("\n")[0])
    lines, _ = _below_header(lines)
    patterns = (_VERBATIM, *(layout.pattern for layout in _LAYOUTS))
    below_titles = lines[_MOST_TITLE_LINES:_SAMPLE_LINES]
    return all(any(pattern.fullmatch(line) for pattern in patterns) for _, line in below_titles)


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _scores(lines: list[Line]) -> dict[_Layout, int]:
    sample = [line for _, line in lines[:_SAMPLE_LINES]]
    return {
        layout: sum(bool(layout.pattern.fullmatch(line)) for line in sample) for layout in _LAYOUTS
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


def _settled_layout(top: list[Line], has_tabs: bool) -> _Layout | None:
    """None if the lines further down may yet be read in another way."""
    below, _ = _below_header(top)
    if len(below) < _SAMPLE_LINES or (has_tabs and _VERBATIM.fullmatch(below[0][1])):
        return None
    if any(_column_picker(line) for _, line in top[:_MOST_TITLE_LINES]):
        return None
    scores = _scores(below)
    return max(scores, key=scores.__getitem__)


def _plain_rows(stretch: str, layout: _Layout) -> list[Row]:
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
        _SPACES.pattern.fullmatch(line) or _TAB.pattern.fullmatch(line) for line in with_tabs
    )
    # In a list that a program sorted, a tab before a few of the words is no indentation.
    is_sorted = all(above[1] >= below[1] for above, below in pairwise(rows))
    return rows if has_no_other_reading or (is_sorted and 2 * len(with_tabs) < len(rows)) else []


def _whole_count(written: str) -> int:
    """0 for what is not a whole number within the limit."""
    if not _WHOLE_SCIENTIFIC.fullmatch(written):
        return int("".join(filter(str.isdigit, written)))
    value = Decimal(written.replace(",", "."))
    return int(value) if value == int(value) and value < 10**18 else 0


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
    lines: list[Line], rows_above: Mapping[int, list[Row]], layout: _Layout, notices: list[str]
) -> list[Row]:
    rows: list[Row] = []
    dot_notice, plain = None, layout.plain
    for index, (number, line) in enumerate(lines):
        if plain and (usual := plain.fullmatch(line)):
            rows += rows_above.get(number, ())
            rows.append((usual["word"], int(usual["count"])))
            continue
        match = layout.pattern.fullmatch(line)
        if not match and rows and not layout.count_first:  # such as a row added by hand
            match = _TAB.pattern.fullmatch(line) or _SPACES.pattern.fullmatch(line)
        if not match:
            is_title = not rows and index < min(_MOST_TITLE_LINES, len(lines) - 1)
            if is_title and not _NEARLY_A_ROW.fullmatch(line):
                notices.append(f"Line {number}, {shortened(line)!r}, was skipped as a heading.")
                continue
            raise _bad_row(number, line)
        count = _whole_count(match["count"])
        if not count:
            raise _bad_row(number, line)
        if not dot_notice and any(sign in match["count"] for sign in ".eE"):
            dot_notice = f"On line {number}, {match['count']} was read as {count}."
        rows.append((match["word"], count))
    if dot_notice:
        notices.append(dot_notice)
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
            if '"' not in inside or _WHOLE_QUOTED.fullmatch(word):
                rows[at], has_quoted = (inside.replace('""', '"'), count), True
    if keeps_spaces and has_quoted:
        notices.append("Double quotes around words were removed.")
    return rows


def _bad_row(number: int, line: str) -> BpeVizError:
    return BpeVizError(
        f"Line {number}, {shortened(line.strip())!r}, is not a word and a whole count of 1 or "
        "more. Write the word, a tab, then the count."
    )


def _from_literal(text: str) -> list[Row]:
    with suppress(BpeVizError, TypeError):  # JSON first: Python reads its escapes differently
        return [_checked(row, line=1) for row in parse_json(text, object_pairs_hook=list)]
    node = parse_python(text)
    if isinstance(node, ast.Call) and len(node.args) == 1:  # Counter({...}), as it prints
        node = node.args[0]
    if isinstance(node, ast.Dict):
        entries = zip(node.keys, node.values, strict=True)
        return [
            _checked((literal(key or value), literal(value)), value.lineno)
            for key, value in entries
        ]
    if isinstance(node, ast.List):
        return [_checked(literal(item), item.lineno) for item in node.elts]
    raise BpeVizError("Expected a dict of words and counts, such as {'low': 5, 'lower': 2}.")


def _checked(row: object, line: int) -> Row:
    match row:
        case (str(word), int(count)) if word and type(count) is int and 0 < count < 10**18:
            return word, count
        case (str(word), float(count)) if word and count.is_integer() and 0 < count < 2**53:
            return word, int(count)
    raise BpeVizError(
        f"Line {line} has an entry that is not a word and a whole count of 1 or more."
    )
