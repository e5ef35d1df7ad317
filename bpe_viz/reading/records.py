"""JSON Lines and CSV corpora: each text in the chosen fields of a record is a document."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.wording import plural
from bpe_viz.reading import fields
from bpe_viz.reading.decoding import Decoded
from bpe_viz.reading.delimited import Table
from bpe_viz.reading.document import ReadOptions
from bpe_viz.reading.fields import Record
from bpe_viz.reading.fields import UnclearField as UnclearField
from bpe_viz.reading.json_records import (
    Records,
    line_records,
    looks_like_chat,
    looks_like_json_lines,
    whole_records,
)
from bpe_viz.reading.record_blocks import RecordPass
from bpe_viz.reading.source import Source

SAMPLE_RECORDS = 200
_LINE_SUFFIXES = ".jsonl", ".ndjson"
_TABLE_SUFFIXES = ".csv", ".tsv"
_JSON_SUFFIXES = "", ".json"

Inspect = Callable[[Iterator[bytes]], None]


@dataclass(frozen=True)
class RecordTexts:
    choices: tuple[str, ...]
    blocks: Callable[[], Iterator[bytes]]
    notices: tuple[str, ...]
    beyond_version_1: bool


def record_texts(decoded: Decoded, options: ReadOptions, inspect: Inspect) -> RecordTexts | None:
    """The documents of a file of records; None if it is to be read as plain text.

    `inspect` must read all the blocks that it is given: that pass also checks the records.
    """
    suffix, wanted = decoded.source.suffix, options.fields
    if wanted == ("none",):
        return None
    try:
        if suffix in _LINE_SUFFIXES or (
            (wanted or suffix in _JSON_SUFFIXES) and looks_like_json_lines(decoded)
        ):
            return _texts(decoded, partial(line_records, decoded), options, inspect)
        if suffix in _TABLE_SUFFIXES or (wanted and not suffix and not _starts_as_json(decoded)):
            table = Table(decoded, wanted, options.version_1_rules)
            found = _texts(decoded, table.records, options, inspect)
            remarks = (f"{decoded.source.name}: {notice}" for notice in table.notices)
            beyond = found.beyond_version_1 or table.beyond_version_1
            return RecordTexts(found.choices, found.blocks, (*found.notices, *remarks), beyond)
        may_be_json = suffix in _JSON_SUFFIXES and not options.version_1_rules
        if may_be_json and (_starts_as_json(decoded) if wanted else _is_chat(decoded)):
            found = _texts(decoded, partial(whole_records, decoded), options, inspect)
            return replace(found, beyond_version_1=True)
    except BpeVizError as error:
        choices = error.choices if isinstance(error, UnclearField) else ()
        message = f"{decoded.source.name}: {error} With the field 'none' it is read as plain text."
        raise UnclearField(message, choices) from None
    return None


def may_hold_records(source: Source) -> bool:
    """Of UTF-8 in memory, when no field is asked for. If not, `record_texts` would find none."""
    suffix = source.suffix
    if suffix in _JSON_SUFFIXES:
        return source.data.decode().lstrip().startswith(("{", "["))
    return suffix in _LINE_SUFFIXES or suffix in _TABLE_SUFFIXES


def _starts_as_json(decoded: Decoded) -> bool:
    return bool(regex.match(r'\s*(?:\[\s*)*\{\s*"', next(decoded.texts())))


def _is_chat(decoded: Decoded) -> bool:
    with suppress(BpeVizError):  # then it is a text that merely looks like JSON
        if looks_like_chat(decoded):
            sample = _sample(whole_records(decoded))
            return bool(fields.chat_fields(sample)) or all(map(fields.is_turn, sample))
    return False


def _sample(records: Records) -> list[Record]:
    return [record for _, record in islice(records, SAMPLE_RECORDS)]


def _texts(
    decoded: Decoded, read: Callable[[], Records], options: ReadOptions, inspect: Inspect
) -> RecordTexts:
    sample = _sample(read())
    choices = fields.text_fields(sample)
    flat = _version_1_field(sample, options.fields)
    if options.fields:
        paths = tuple(dict.fromkeys(fields.spelled_as_in(choices, n) for n in options.fields))
    elif options.version_1_rules and flat is not None:
        paths = (flat,)
    else:
        paths = (fields.obvious_field(sample, choices),)

    seen = RecordPass(read(), paths)
    inspect(seen.blocks())
    refuse_missing([path for path in paths if path in seen.unseen], choices)

    def blocks() -> Iterator[bytes]:
        return filter(None, RecordPass(read(), paths).blocks())

    offered = () if options.fields else choices
    notices = field_notices(sample, paths, offered, seen.filled, seen.empty)
    if seen.broken:
        notices.append(f"U+FFFD replaces half characters in {seen.broken:,} of them.")
    named = tuple(f"{decoded.source.name}: {notice}" for notice in notices)
    return RecordTexts(choices, blocks, named, paths != (flat,) or seen.has_nested_value)


def refuse_missing(unseen: Sequence[str], choices: tuple[str, ...]) -> None:
    if missing := [path for path in unseen if path not in choices]:
        if not choices:
            raise BpeVizError("No record has a text field.")
        raise UnclearField(
            f"There is no text field {missing[0]!r}. The fields are: {fields.listed(choices)}.",
            choices,
        )


def field_notices(
    sample: list[Record], paths: Sequence[str], offered: Sequence[str], filled: int, empty: int
) -> list[str]:
    """`offered` are the fields among which the choice was made for the user."""
    noun, those = ("fields", "those fields") if len(paths) > 1 else ("field", "that field")
    notices = [f"took the {noun} {', '.join(map(repr, paths))} of {plural(filled, 'record')}."]
    if offered and (others := _other_prose(sample, offered, paths[0])):
        notices.append(f"left out the text in {fields.listed(others)}; fields can be chosen.")
    if empty:
        notices.append(f"skipped {plural(empty, 'record')} without {those}.")
    return notices


def _version_1_field(sample: list[Record], wanted: Sequence[str]) -> str | None:
    """The choice if only one text at the top of a record can be read."""
    choices = fields.top_level_fields(sample)
    if wanted:
        name = fields.spelled_as_in(choices, wanted[0])
        return name if name in choices else None
    try:
        return fields.obvious_among(sample, choices)
    except BpeVizError:
        return None


def _other_prose(sample: list[Record], choices: Sequence[str], taken: str) -> list[str]:
    least = max(40 * len(sample), fields.letters_in(sample, taken) // 5)
    return [path for path in choices if path != taken and fields.letters_in(sample, path) > least]
