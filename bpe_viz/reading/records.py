"""JSON Lines and CSV corpora: one field of each record is a document."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL
from bpe_viz.core.wording import plural, shortened
from bpe_viz.reading.decoding import Decoded
from bpe_viz.reading.literals import InvalidJson, parse_json

Records: TypeAlias = Iterator[tuple[int, dict[str, Any]]]  # with their line numbers

_TEXT_NAMES = ("text", "content", "body", "document", "sentence", "article", "review", "message")
_LINE = regex.compile(r"[^\r\n]*+(?:\r\n|\r(?=[^\n])|\n)")
_SURROGATE = regex.compile(r"\p{Cs}")
_SAMPLE = 200


class UnclearField(BpeVizError):
    """The records cannot be read as they are; the user may choose a field, or plain text."""

    def __init__(self, message: str, choices: tuple[str, ...]) -> None:
        super().__init__(message)
        self.choices = choices


@dataclass(frozen=True)
class Field:
    name: str
    choices: tuple[str, ...]
    blocks: Callable[[], Iterator[bytes]]
    notices: tuple[str, ...]


def text_field(decoded: Decoded, wanted: str | None, monitor: Monitor) -> Field | None:
    """The documents of a file of records; None if it is to be read as plain text."""
    suffix, name = decoded.source.suffix, decoded.source.name
    if wanted == "none":
        return None
    read: Callable[[Decoded], Records]
    if suffix in (".jsonl", ".ndjson") or (
        (wanted or suffix in ("", ".json")) and _looks_like_json_lines(decoded)
    ):
        read = _json_records
    elif suffix in (".csv", ".tsv") or (wanted and not suffix):
        read = _csv_records
    else:
        return None

    try:
        sample = [record for _, record in islice(read(decoded), _SAMPLE)]
        choices = tuple(dict.fromkeys(_text_keys(sample)))
        field = _choose(sample, choices, wanted)
        filled = empty = broken = 0
        for number, record in read(decoded):
            monitor.check()
            value = record.get(field)
            if not isinstance(value, str | None):
                raise BpeVizError(f"On line {number}, the field {field!r} is not a text.")
            if not value:
                empty += 1
                continue
            filled += 1
            if not value.isascii() and _SURROGATE.search(value):
                broken += 1
    except BpeVizError as error:
        choices = error.choices if isinstance(error, UnclearField) else ()
        message = f"{name}: {error} With the field 'none' it is read as plain text."
        raise UnclearField(message, choices) from None

    def blocks() -> Iterator[bytes]:
        texts = (value for _, record in read(decoded) if (value := record.get(field)))
        while batch := list(islice(texts, 100)):
            yield b"".join(_SURROGATE.sub("\ufffd", text).encode() + WALL for text in batch)

    notices = [f"{name}: took the field {field!r} of {plural(filled, 'record')}."]
    if empty:
        notices.append(f"{name}: skipped {plural(empty, 'record')} without that field.")
    if broken:
        notices.append(f"{name}: U+FFFD replaces half characters in {broken:,} of them.")
    return Field(field, choices, blocks, tuple(notices))


def _text_keys(records: list[dict[str, Any]]) -> Iterator[str]:
    for record in records:
        yield from (key for key, value in record.items() if isinstance(value, str))


def _choose(sample: list[dict[str, Any]], choices: tuple[str, ...], wanted: str | None) -> str:
    names = shortened(", ".join(choices), 200)
    if not choices:
        raise BpeVizError("No record has a text field.")
    if wanted in choices:
        return str(wanted)
    folded = {choice.strip().lower(): choice for choice in choices}
    for name in [wanted.lower()] if wanted else _TEXT_NAMES:
        if name in folded:
            return folded[name]
    if wanted:
        raise BpeVizError(f"There is no text field {wanted!r}. The fields are: {names}.")
    letters = {
        choice: sum(c.isalpha() for record in sample for c in str(record.get(choice, ""))[:500])
        for choice in choices
    }
    best, *others = sorted(letters, key=letters.__getitem__, reverse=True)
    if others and letters[best] < 2 * letters[others[0]]:
        raise UnclearField(f"Which field holds the text? Choose one of: {names}.", choices)
    return best


def _lines(decoded: Decoded) -> Iterator[str]:
    """With their ends. Unlike `splitlines`, not at U+2028 and its like."""
    held: list[str] = []
    for text in decoded.texts():
        if "\n" not in text and "\r" not in text:
            held.append(text)
            if sum(map(len, held)) > limits.STORED_FILE:
                raise BpeVizError("A line is longer than the limit of 256 MB.")
            continue
        text, done = "".join([*held, text]), 0
        while match := _LINE.match(text, done):
            yield match[0]
            done = match.end()
        held = [text[done:]]
    if last := "".join(held):
        yield last


def _looks_like_json_lines(decoded: Decoded) -> bool:
    if not next(decoded.texts()).lstrip().startswith("{"):
        return False
    try:
        return len(list(islice(_json_records(decoded), 2))) == 2
    except BpeVizError:
        return False


def _json_records(decoded: Decoded) -> Records:
    for number, line in enumerate(_lines(decoded), 1):
        if line.strip():
            try:
                record = parse_json(line)
            except InvalidJson as error:
                raise BpeVizError(
                    f"Line {number} is no record. The JSON is not valid: {error.problem}."
                ) from None
            except BpeVizError as error:
                raise BpeVizError(f"Line {number} is no record. {error}") from None
            if not isinstance(record, dict | str):
                raise BpeVizError(f"Line {number} is not a JSON object.")
            yield number, record if isinstance(record, dict) else {"text": record}


class _Shape(NamedTuple):
    """The commonest number of cells in a row, and how many rows have it."""

    rows: int
    width: int


_ONE_COLUMN = _Shape(rows=0, width=1)


def _shape(lines: list[str], delimiter: str) -> _Shape:
    try:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if any(row))
    except csv.Error:
        return _ONE_COLUMN
    shape = max((_Shape(rows, width) for width, rows in widths.items()), default=_ONE_COLUMN)
    return shape if shape.width > 1 and 2 * shape.rows > widths.total() else _ONE_COLUMN


def _csv_records(decoded: Decoded) -> Records:
    csv.field_size_limit(limits.STORED_FILE)
    lines = _lines(decoded)
    head = list(islice(lines, _SAMPLE))
    candidates = "\t,;|" if decoded.source.suffix == ".tsv" else ",;\t|"
    delimiter = max(candidates, key=lambda candidate: _shape(head, candidate).rows)
    width = _shape(head, delimiter).width
    first = next((line for line in head if delimiter in line), "")
    padded = first.count(delimiter) == first.count(delimiter + " ") > 0  # as in `id, text`
    reader = csv.reader(
        chain(head, lines), delimiter=delimiter, strict=delimiter != "\t", skipinitialspace=padded
    )
    header: list[str] = []
    try:
        for row in reader:
            filled = sum(bool(cell.strip()) for cell in row)
            if not filled or row == header:
                continue
            if not header:
                # Rows above the header hold a title, in one cell.
                first_cell = row[0].strip().lower()
                is_title = width > 1 and filled == 1 and first_cell not in ("", *_TEXT_NAMES)
                if not is_title:
                    header = row
            elif any(row[len(header) :]):
                raise BpeVizError(f"Line {reader.line_num} has more cells than the header.")
            else:
                yield reader.line_num, dict(zip(header, row, strict=False))
    except csv.Error as error:
        raise BpeVizError(f"Line {reader.line_num} is not valid CSV: {error}.") from None
