"""The ways to write down a word and its count: `low,5`, `low × 5`, `5 low`, `{"low": 5}`."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.literals import literal, parse_json, parse_python

Row: TypeAlias = tuple[str, int]
COUNT_LIMIT = 10**18  # the patterns take 18 digits

_SCIENTIFIC = r"[0-9](?:[.,][0-9]{1,20})?[eE]\+?[0-9]{1,2}"
_DIGITS = (
    rf"[0-9]{{1,18}}+$|{_SCIENTIFIC}|"
    r"[1-9][0-9]{0,2}(?P<mark>[,.'’_ \xa0\u202f\u2009])[0-9]{3}(?:(?P=mark)[0-9]{3}){0,4}"
    r"|[1-9][0-9]?(?:,[0-9]{2}){1,6},[0-9]{3}|[0-9]{1,18}"
)
_COUNT = rf"""[ \xa0]*(?P<quote>"?) *\+?(?P<count>{_DIGITS})(?:[.,]0{{1,2}})?[ \xa0]*(?P=quote) *"""
_BARE_COUNT = r" *(?P<count>[0-9](?:\.[0-9]{1,20})?[eE]\+?[0-9]{1,2}|[0-9]{1,18})(?:\.00?)? *"
_QUOTED = r'"(?:[^"]|"")*"'


@dataclass(frozen=True)
class RowLayout:
    """One way to write a row. Its pattern has the groups `word` and `count`."""

    source: str
    count_first: bool = False
    keeps_spaces: bool = False  # a word may hold spaces without being quoted

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """It is compiled only when a table is read, so that other commands start sooner."""
        return re.compile(self.source)


# `low 1,234` is not the word `low 1`.
_NO_THOUSANDS = r"(?!(?:(?<= [0-9])|(?<= [0-9]{2})|(?<= [0-9]{3})),[0-9]{3})"
TAB = RowLayout(rf"\t*(?P<word>[^\t]+)\t+{_COUNT}\t*", keeps_spaces=True)
_SEMICOLON = RowLayout(rf"[ ;]*?(?P<word>{_QUOTED}|;|[^; ](?:[^;]*[^; ])?) *;{_COUNT}[; ]*")
# `low,1,234` could be anything, so it is no row.
_COMMA = RowLayout(
    rf"[ ,]*?(?P<word>{_QUOTED}|,|[^, ](?:[^,]*[^, ])?){_NO_THOUSANDS} *,"
    rf'(?:(?= *")|(?![^,]*,[0-9])){_COUNT}[, ]*'
)
_BAR = RowLayout(rf"[ |]*(?P<word>[^| ]+) *\|{_COUNT}\|? *")
_COLON = RowLayout(rf"[ \t]*(?P<word>{_QUOTED}|\S+?)[ \t]*(?::|=|->|→)\t*{_COUNT},?")
_TIMES = RowLayout(rf"[ \t]*(?P<word>{_QUOTED}|\S+)(?:[ \t]+[x*]|[ \t]*×){_COUNT}")
SPACES = RowLayout(rf"[ \t]*(?P<word>{_QUOTED}|[^ \t]++)[ \t]+{_COUNT}\t*")
_COUNT_TAB = RowLayout(rf"{_COUNT}\t(?P<word>[^\t]+)\t*", count_first=True, keeps_spaces=True)
_COUNT_COMMA = RowLayout(rf"{_BARE_COUNT}[,;] *(?P<word>{_QUOTED}|[^,; ]+)[,; ]*", count_first=True)
COUNT_SPACES = RowLayout(rf"{_COUNT} (?P<word>{_QUOTED}|[^ \t]+) *", count_first=True)
# In order of preference. A table has one layout: the one that reads most of its lines.
_WORD_FIRST = (TAB, _SEMICOLON, _COMMA, _BAR, _COLON, _TIMES, SPACES)
LAYOUTS = (*_WORD_FIRST, _COUNT_TAB, _COUNT_COMMA, COUNT_SPACES)

WHOLE_QUOTED = re.compile(_QUOTED)
_WHOLE_SCIENTIFIC = re.compile(_SCIENTIFIC)
_LITERAL = regex.compile(r"""\s*+(?:\w++\s*+=\s*+)?(?:[\w.]++\()?\s*+(?:\{|\[\s*[(\[])\s*["'}]""")
_EXACT_FLOATS = 2**53  # from here on, a float may have been rounded


def whole_count(written: str) -> int:
    """Return the count, or 0 if it is not a whole number within the limit."""
    if written.isdigit():
        return int(written)
    if not _WHOLE_SCIENTIFIC.fullmatch(written):
        return int("".join(filter(str.isdigit, written)))
    value = Decimal(written.replace(",", "."))
    return int(value) if value == int(value) and value < COUNT_LIMIT else 0


def is_literal(text: str) -> bool:
    """Tell whether the table was written as JSON, or printed by Python."""
    return bool(_LITERAL.match(text))


def literal_rows(text: str) -> list[Row]:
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
        case (str(word), int(count)) if word and type(count) is int and 0 < count < COUNT_LIMIT:
            return word, count
        case (str(word), float(count)) if word and count.is_integer() and 0 < count < _EXACT_FLOATS:
            return word, int(count)
    raise BpeVizError(
        f"Line {line} has an entry that is not a word and a whole count of 1 or more."
    )
