"""The records of JSON Lines, and of a JSON list."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TypeAlias

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.reading.decoding import Decoded
from bpe_viz.reading.fields import Record, is_turn
from bpe_viz.reading.literals import InvalidJson, parse_json
from bpe_viz.reading.source import too_large

Records: TypeAlias = Iterator[tuple[int, Record]]  # with their line numbers

_DECODER = json.JSONDecoder()
_LINE_END = object()
_LINES_DECODER = json.JSONDecoder(parse_constant={"NaN": _LINE_END}.__getitem__)
_BATCH = 1 << 15  # characters
_LIST_START = regex.compile(r"\s*\[\s*(?=[{\[])")
_ROLE = regex.compile(r'"(?:role|from|speaker)"\s*:\s*"')
_AFTER_ITEM = regex.compile(r"\s*(?:,\s*|(?P<end>\]\s*\Z))")


def _record(value: Any, number: int) -> Record:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, list) and any(map(is_turn, value)):
        return {"messages": value}
    raise BpeVizError(f"Line {number} is not a JSON object.")


def _plain_records(lines: list[str]) -> list[Record] | None:
    """The short way for usual lines, each one object of ordinary size: they are parsed as one list.

    A NaN, which none of them holds, goes between the lines. Where all of those come out as every
    other item, no value runs over a line's end and no line has two.
    """
    text = f"[{',NaN,'.join(lines)}]"
    if len(text) > limits.MB or text.count("NaN") >= len(lines):
        return None
    try:
        items = _LINES_DECODER.decode(text)
    except (ValueError, KeyError, RecursionError):
        return None
    records: list[Record] = items[::2]
    is_one_a_line = len(records) == len(lines) and items[1::2] == [_LINE_END] * (len(lines) - 1)
    return records if is_one_a_line and set(map(type, records)) == {dict} else None


def line_records(decoded: Decoded) -> Records:
    def by_batch() -> Iterator[Records]:
        first = 1
        for lines in decoded.line_batches(_BATCH):
            records = _plain_records(lines)
            yield enumerate(records, first) if records else _one_by_one(lines, first)
            first += len(lines)

    return chain.from_iterable(by_batch())


def _plain_record(line: str) -> Record | None:
    """The short way for a usual line among others."""
    if line[0] != "{" or len(line) > limits.MB:
        return None
    record: Record
    try:
        record, end = _DECODER.raw_decode(line)
    except (ValueError, RecursionError):
        return None
    return record if line[end:] in ("\n", "\r\n") else None


def _one_by_one(lines: list[str], first: int) -> Records:
    for number, line in enumerate(lines, first):
        if (record := _plain_record(line)) is not None:
            yield number, record
        elif line.strip():
            try:
                value = parse_json(line)
            except InvalidJson as error:
                raise BpeVizError(
                    f"Line {number} is no record. The JSON is not valid: {error.problem}."
                ) from None
            except BpeVizError as error:
                raise BpeVizError(f"Line {number} is no record. {error}") from None
            yield number, _record(value, number)


def looks_like_json_lines(decoded: Decoded) -> bool:
    if not next(decoded.texts()).lstrip().startswith("{"):
        return False
    try:
        return len(list(islice(line_records(decoded), 2))) == 2
    except BpeVizError:
        return False


def whole_records(decoded: Decoded) -> Records:
    """Of a file that is one JSON value. A list is parsed an item at a time, to stay responsive."""
    if decoded.size > limits.STORED_FILE:
        raise too_large("JSON that is not JSON Lines", limits.STORED_FILE)
    text = "".join(decoded.texts())
    if not (start := _LIST_START.match(text)):
        yield 1, _record(parse_json(text), 1)
        return
    at, counted, number = start.end(), 0, 1
    while True:
        number, counted = number + text.count("\n", counted, at), at
        try:
            value, end = _DECODER.raw_decode(text, at)
            after = _AFTER_ITEM.match(text, end)
        except (ValueError, RecursionError):
            after = None
        if not after:
            raise BpeVizError(f"The JSON is not valid in or after the record on line {number}.")
        yield number, _record(value, number)
        if after["end"]:
            return
        at = after.end()


def looks_like_chat(decoded: Decoded) -> bool:
    head = next(decoded.texts())[: 1 << 16]
    return head.lstrip().startswith(("[", "{")) and bool(_ROLE.search(head))
