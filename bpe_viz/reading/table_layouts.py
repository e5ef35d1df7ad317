"""The ways to write a word and its count on one line: `low,5`, `low × 5`, `5 low`."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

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
class Layout:
    """One way to write a row. Its pattern has the groups `word` and `count`."""

    pattern: re.Pattern[str]
    count_first: bool
    keeps_spaces: bool  # a word may hold spaces without being quoted


def _layout(pattern: str, *, count_first: bool = False, keeps_spaces: bool = False) -> Layout:
    return Layout(re.compile(pattern), count_first, keeps_spaces)


# `low 1,234` is not the word `low 1`.
_NO_THOUSANDS = r"(?!(?:(?<= [0-9])|(?<= [0-9]{2})|(?<= [0-9]{3})),[0-9]{3})"
TAB = _layout(rf"\t*(?P<word>[^\t]+)\t+{_COUNT}\t*", keeps_spaces=True)
_SEMICOLON = _layout(rf"[ ;]*?(?P<word>{_QUOTED}|;|[^; ](?:[^;]*[^; ])?) *;{_COUNT}[; ]*")
# `low,1,234` could be anything, so it is no row.
_COMMA = _layout(
    rf"[ ,]*?(?P<word>{_QUOTED}|,|[^, ](?:[^,]*[^, ])?){_NO_THOUSANDS} *,"
    rf'(?:(?= *")|(?![^,]*,[0-9])){_COUNT}[, ]*'
)
_BAR = _layout(rf"[ |]*(?P<word>[^| ]+) *\|{_COUNT}\|? *")
_COLON = _layout(rf"[ \t]*(?P<word>{_QUOTED}|\S+?)[ \t]*(?::|=|->|→)\t*{_COUNT},?")
_TIMES = _layout(rf"[ \t]*(?P<word>{_QUOTED}|\S+)(?:[ \t]+[x*]|[ \t]*×){_COUNT}")
SPACES = _layout(rf"[ \t]*(?P<word>{_QUOTED}|[^ \t]++)[ \t]+{_COUNT}\t*")
_COUNT_TAB = _layout(rf"{_COUNT}\t(?P<word>[^\t]+)\t*", count_first=True, keeps_spaces=True)
_COUNT_COMMA = _layout(rf"{_BARE_COUNT}[,;] *(?P<word>{_QUOTED}|[^,; ]+)[,; ]*", count_first=True)
COUNT_SPACES = _layout(rf"{_COUNT} (?P<word>{_QUOTED}|[^ \t]+) *", count_first=True)
# In order of preference. A table has one layout: the one that reads most of its lines.
_WORD_FIRST = (TAB, _SEMICOLON, _COMMA, _BAR, _COLON, _TIMES, SPACES)
LAYOUTS = (*_WORD_FIRST, _COUNT_TAB, _COUNT_COMMA, COUNT_SPACES)

WHOLE_QUOTED = re.compile(_QUOTED)
_WHOLE_SCIENTIFIC = re.compile(_SCIENTIFIC)


def whole_count(written: str) -> int:
    """0 for what is not a whole number within the limit."""
    if written.isdigit():
        return int(written)
    if not _WHOLE_SCIENTIFIC.fullmatch(written):
        return int("".join(filter(str.isdigit, written)))
    value = Decimal(written.replace(",", "."))
    return int(value) if value == int(value) and value < COUNT_LIMIT else 0
