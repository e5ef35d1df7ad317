"""Whether a table's first row names its columns, or is a record like the others."""

from collections.abc import Sequence
from enum import Enum, auto

import regex

from bpe_viz.reading.fields import TEXT_NAMES

_USUAL_NAMES = (*TEXT_NAMES, "id", "label", "title", "name", "index", "date", "url", "category")
_NUMBER_OR_DATE = regex.compile(r"[-+(]?\p{Sc}?\d[\d\s.,:/'’+\-TZeE%)\p{Sc}]*")
_NO_NUMBER = regex.compile(r"(?i)nan|n/?a|null|none|-?inf(?:inity)?|#[a-z/0]+[!?]|#n/a")
_NUMBERED = regex.compile(r"(\D{1,12})\d+")  # as in `doc17`
_SENTENCE = regex.compile(r"(?s)[.!?。！？…][\"'”’»]?$|[，、\n]|\S+(?:\s+\S+){3}|[^\x00-\x7f]{20}")


class FirstRow(Enum):
    HEADER = auto()
    RECORD = auto()
    EITHER = auto()


def names_a_text(cell: str) -> bool:
    return cell.strip().lower() in TEXT_NAMES


def first_row_of(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> FirstRow:
    """Each cell of the first row is held against the cells below it."""
    first = [cell.strip() for cell in rows[0]]
    below = [row for row in rows[1:] if row != rows[0]]
    columns = [
        (cell, [row[at].strip() for row in below if at < len(row) and row[at].strip()])
        for at, cell in enumerate(first)
        if cell
    ]
    asked_for = {name.lower() for name in wanted if not name.isdigit()}
    is_numbering = len(first) > 1 and [cell for cell, _ in columns] == [
        str(at) for at in range(len(columns))
    ]
    if is_numbering or any(cell.lower() in asked_for for cell in first):
        return FirstRow.HEADER
    numeric = [cell for cell, rest in columns if rest and all(map(_NUMBER_OR_DATE.fullmatch, rest))]
    numeric = [cell for cell in numeric if not _NO_NUMBER.fullmatch(cell)]
    if any(cell.lower() in _USUAL_NAMES and cell not in rest for cell, rest in columns):
        return FirstRow.HEADER
    is_like_the_rest = any(_is_like(cell, rest) for cell, rest in columns)
    if not all(map(_NUMBER_OR_DATE.fullmatch, numeric)):  # a word above numbers
        return FirstRow.EITHER if is_like_the_rest else FirstRow.HEADER
    if numeric or is_like_the_rest:
        return FirstRow.RECORD
    return FirstRow.HEADER if any(map(names_a_text, first)) else FirstRow.EITHER


def _is_like(cell: str, rest: list[str]) -> bool:
    if cell in rest or _SENTENCE.search(cell[:500]):
        return True
    stems = {match[1] if (match := _NUMBERED.fullmatch(text)) else None for text in [cell, *rest]}
    return bool(rest) and len(stems) == 1 and None not in stems
