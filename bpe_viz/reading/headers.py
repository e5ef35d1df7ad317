"""Whether a table's first row names its columns, or is a record like the others."""

from collections.abc import Sequence
from enum import Enum, auto

import regex

from bpe_viz.reading.fields import TEXT_NAMES
from bpe_viz.reading.prose import is_phrase

_USUAL_NAMES = (*TEXT_NAMES, "id", "label", "title", "name", "index", "date", "url", "category")
# These are words too, so they make a header only of a row that nothing shows to be a record.
_LIKELY_NAMES = regex.compile(
    rf"(?i)(?:.*[\W_])?(?:{'|'.join(_USUAL_NAMES)}|question|answer|prompt|completion|response"
    r"|instruction|input|output|context|comment|tweet|post|summary|abstract|description|caption"
    r"|headline|source|target|author|user|speaker|utterance|line|word|phrase|paragraph|passage"
    r"|quote|feedback|translation|lyric|query|reply|sentiment|language|note)s?(?:[\W_\d].*)?"
)
_LANGUAGE_CODE = regex.compile(r"[a-z]{2}(?:[-_][A-Z]{2})?")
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
    is_like_the_rest = any(_is_like(cell, rest) for cell, rest in columns)
    has_word_above_numbers = not all(map(_NUMBER_OR_DATE.fullmatch, numeric))
    has_phrase = any(is_phrase(cell) and not _is_a_name(cell) for cell in first)
    if any(cell.lower() in _USUAL_NAMES and cell not in rest for cell, rest in columns):
        is_sure = has_word_above_numbers or any(map(names_a_text, first)) or not has_phrase
        return FirstRow.HEADER if is_sure else FirstRow.EITHER
    if has_word_above_numbers:
        return FirstRow.EITHER if is_like_the_rest or has_phrase else FirstRow.HEADER
    if numeric or is_like_the_rest:
        return FirstRow.RECORD
    if len(first) > 1:
        is_named = any(map(_is_a_name, first)) or all(map(_LANGUAGE_CODE.fullmatch, first))
    else:  # a list of words may well begin with one such as "answer"
        is_named = _is_a_name(first[0]) and any(map(is_phrase, columns[0][1]))
    return FirstRow.HEADER if is_named and not has_phrase else FirstRow.EITHER


def _is_a_name(cell: str) -> bool:
    """Whether it is a column's name such as `answer`, `review text` or `sentence_1`."""
    return len(cell) < 40 and len(cell.split()) <= 2 and bool(_LIKELY_NAMES.fullmatch(cell))


def _is_like(cell: str, rest: list[str]) -> bool:
    if cell in rest or _SENTENCE.search(cell[:500]):
        return True
    stems = {match[1] if (match := _NUMBERED.fullmatch(text)) else None for text in [cell, *rest]}
    return bool(rest) and len(stems) == 1 and None not in stems
