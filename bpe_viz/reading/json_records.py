"""The records of JSON Lines, and of a file that is one JSON list or object."""

import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, TypedDict

import msgspec
import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.reading import fields
from bpe_viz.reading.decoding import Decoded, whole_lines, with_lf
from bpe_viz.reading.fields import Batches, Record
from bpe_viz.reading.literals import InvalidJson, parse_json
from bpe_viz.reading.options import Kind
from bpe_viz.reading.prose import is_prose
from bpe_viz.reading.source import too_large

# msgspec also refuses NaN and half characters, which Python writes. `json` has the last word.
_REFUSED = (ValueError, RecursionError, msgspec.MsgspecError)
# A comment or a Markdown fence above such a list is damage, and makes no plain text of it.
_ABOVE = r"(?:\s*+(?://|#|```)[^\n]*+){0,9}"
_LIST_OF_RECORDS = regex.compile(
    _ABOVE + r'\s*\[\s*(?:(?:\[\s*)?\{\s*["}]|"(?:[^"\\\n]|\\.)*+"\s*[,\]])'
)
_OBJECT = regex.compile(r'\s*\{\s*["}]')
_NO_SPACE = regex.compile(r"\S")
_TEXT_KEY = regex.compile(rf'(?i)"(?:{"|".join(fields.TEXT_NAMES + fields.ROLE_KEYS)})"\s*:\s*"')
_ITEMS_AT_ONCE = 1000


def _records(values: list[Any]) -> list[Record]:
    """A text is a record's text, a list of turns is a chat, and any other list holds records."""
    if set(map(type, values)) <= {dict}:
        return values
    records: list[Record] = []
    for value in values:
        if isinstance(value, list) and any(map(fields.is_turn, value)):
            records.append({"messages": value})
            continue
        for item in value if isinstance(value, list) else [value]:
            if not isinstance(item, dict | str):
                raise BpeVizError("A record must be a JSON object or a text.")
            records.append(item if isinstance(item, dict) else {"text": item})
    return records


def _decoder(paths: Sequence[str]) -> "msgspec.json.Decoder[Any]":
    """Given paths, it makes no Python objects of a record's other fields."""
    if not paths:
        return msgspec.json.Decoder()
    keys = (key for path in paths for key in accumulate(path.split("."), "{}.{}".format))
    record: Any = TypedDict("record", dict.fromkeys(keys, Any), total=False)  # type: ignore[misc]
    return msgspec.json.Decoder(record | str | list)


def line_records(decoded: Decoded, paths: Sequence[str] = ()) -> Batches:
    decoder, first = _decoder(paths), 1
    for block in whole_lines(with_lf(decoded.utf8_blocks())):
        try:
            records = _records(decoder.decode_lines(block))
        except _REFUSED:
            lines = enumerate(block.decode().split("\n"), first)
            records = [record for number, line in lines for record in _records_on(line, number)]
        yield records
        first += block.count(b"\n")


def _records_on(line: str, number: int) -> list[Record]:
    try:
        return _records([parse_json(line)]) if line.strip() else []
    except InvalidJson as error:
        problem = f"The JSON is not valid: {error.problem}."
    except BpeVizError as error:
        problem = str(error)
    raise BpeVizError(f"Line {number} is no record. {problem}")


def whole_records(decoded: Decoded, paths: Sequence[str] = ()) -> Batches:
    """Records are made a batch at a time, so that the window gets its turn in between."""
    if decoded.size > limits.STORED_FILE:
        raise too_large("JSON that is not JSON Lines", limits.STORED_FILE)
    data, decoder, done = b"".join(decoded.utf8_blocks()), _decoder(paths), 0
    with suppress(*_REFUSED):
        items = msgspec.json.decode(data, type=list[msgspec.Raw])
        for done in range(0, len(items), _ITEMS_AT_ONCE):
            yield _records(decoder.decode_lines(b"\n".join(items[done : done + _ITEMS_AT_ONCE])))
        return
    values = _values(data.decode())
    for start in range(done, len(values), _ITEMS_AT_ONCE):
        yield _records(values[start : start + _ITEMS_AT_ONCE])


def _values(text: str) -> list[Any]:
    """Return a list's items. Several lists or objects may follow each other, as jq prints them."""
    decoder = json.JSONDecoder(object_hook=lambda record: record)  # a call lets other threads in
    values, at = [], 0
    while start := _NO_SPACE.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InvalidJson.of(error) from None
        except (ValueError, RecursionError):
            raise BpeVizError("The JSON is nested too deeply, or has too long a number.") from None
        values += value if isinstance(value, list) else [value]
    return values


def json_kind(decoded: Decoded) -> Kind | None:
    """Tell JSON Lines from one JSON value by the first two lines. None is for any other text."""
    head = next(decoded.texts(), "")
    if not (_OBJECT.match(head) or _LIST_OF_RECORDS.match(head)):
        return None
    if decoded.size > limits.STORED_FILE and _OBJECT.match(head):
        return Kind.JSON_LINES
    lines = filter(str.strip, decoded.lines())
    first = next(lines)
    if next(lines, None) is None:
        return Kind.JSON
    try:
        parse_json(first)
    except BpeVizError:
        return Kind.JSON
    return Kind.JSON_LINES


def is_data(decoded: Decoded) -> bool:
    """Whether one JSON value holds records or a chat. A settings file, say, is plain text."""
    head = next(decoded.texts())
    if _LIST_OF_RECORDS.match(head):
        return True
    try:
        sample = next(whole_records(decoded))
    except BpeVizError:  # if it was meant as data, reading it will name the damage
        return bool(_TEXT_KEY.search(head))
    if len(sample) > 1 or fields.chat_fields(sample) or fields.is_turn(sample[0]):
        return True
    # As in {"version": 2, "data": [{"text": …}, …]}.
    values = list(sample[0].values())
    lists = [value for value in values if isinstance(value, list)]
    if all(isinstance(value, dict) and fields.named_as_text(list(value)) for value in values):
        lists = [values]  # records that are filed under their ids
    inner = [item for items in lists for item in items[:_ITEMS_AT_ONCE] if isinstance(item, dict)]
    own = [path.partition(".")[0] for path in fields.text_fields(sample)]
    paths = [path for path in fields.text_fields(inner) if is_prose(inner, path)]
    # A tokenizer's file has such a list too, of tokens that are a few letters long.
    has_prose = any(fields.letters_in(inner, path) >= 6 * len(inner) for path in paths)
    return has_prose or bool(fields.named_as_text(own))
