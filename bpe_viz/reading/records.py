"""JSON and CSV corpora: each text in the chosen fields of a record is a document."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, Protocol

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.wording import plural
from bpe_viz.reading import fields
from bpe_viz.reading.decoding import Decoded
from bpe_viz.reading.delimited import Table
from bpe_viz.reading.fields import Batches, Record
from bpe_viz.reading.json_records import is_data, json_kind, line_records, whole_records
from bpe_viz.reading.options import FileFormat, Kind
from bpe_viz.reading.prose import is_prose, obvious_field, unclear
from bpe_viz.reading.questions import Question, UnclearField
from bpe_viz.reading.record_blocks import RecordPass

SAMPLE_RECORDS = 200
LINE_SUFFIXES = ".jsonl", ".ndjson"
TABLE_SUFFIXES = ".csv", ".tsv"
JSON_SUFFIXES = "", ".json"
RECORD_SUFFIXES = (*LINE_SUFFIXES, *TABLE_SUFFIXES, ".json")
_LARGEST_SAMPLE = 2000  # records


class Pass(Protocol):
    """A pass over a file's records. Its counts hold once its blocks have been read."""

    unseen: set[str]  # the fields that no record had a text in
    filled: int
    empty: int
    broken: int

    def blocks(self) -> Iterator[bytes]: ...


class Records(Protocol):
    """A file of records, in any format."""

    head: list[Record]
    declared: tuple[str, ...]  # the fields that a schema names

    def late_records(self, monitor: Monitor) -> list[Record]:
        """Return some records for each field that is empty throughout `head`."""

    def read(self, paths: Sequence[str]) -> Pass: ...


class RecordTexts(NamedTuple):
    paths: tuple[str, ...]
    choices: tuple[str, ...]
    blocks: Callable[[], Iterator[bytes]]
    notices: list[str]


class TextRecords:
    """Records in a text file. Given paths, `batches` may leave the other fields out."""

    declared: tuple[str, ...] = ()

    def __init__(self, batches: Callable[[Sequence[str]], Batches]) -> None:
        self._batches = batches
        self.head = list(islice(chain.from_iterable(batches(())), SAMPLE_RECORDS))

    def late_records(self, monitor: Monitor) -> list[Record]:
        seen = {key for record in self.head for key, value in record.items() if value}
        late: list[Record] = []
        for records in self._batches(()):
            monitor.check()
            for key in sorted(set().union(*records) - seen):
                if found := [record for record in records if record.get(key)]:
                    late += found[:SAMPLE_RECORDS]
                    seen.add(key)
                if len(late) > _LARGEST_SAMPLE:
                    return late
        return late

    def read(self, paths: Sequence[str]) -> RecordPass:
        return RecordPass(self._batches(paths), paths)


def kind_of(decoded: Decoded, wanted: Sequence[str]) -> Kind:
    """The file's name says that it holds records, and its content in which form."""
    suffix = decoded.source.suffix
    if tuple(wanted) == ("none",):
        return Kind.TEXT
    if suffix in LINE_SUFFIXES:
        is_list = next(decoded.texts(), "").lstrip().startswith(("[", "{\n", "{\r"))
        return (is_list and json_kind(decoded)) or Kind.JSON_LINES
    found = json_kind(decoded) if wanted or suffix in JSON_SUFFIXES else None
    if found is Kind.JSON_LINES:
        return found
    if suffix in TABLE_SUFFIXES or (wanted and not suffix and not found):
        return Kind.TABLE
    return found if found and (wanted or is_data(decoded)) else Kind.TEXT


def records_of(
    decoded: Decoded, known: FileFormat, headings: Sequence[str]
) -> tuple[TextRecords, FileFormat, Callable[[], list[str]]]:
    """Also return the file's completed format, and a call that gives the notices about it."""
    if known.kind is Kind.TABLE:
        table = Table(decoded, known, headings)
        return TextRecords(table.batches), table.format, table.notices
    batches = line_records if known.kind is Kind.JSON_LINES else whole_records
    return TextRecords(partial(batches, decoded)), known, list


@contextmanager
def naming_file(name: str, can_be_plain: bool) -> Iterator[None]:
    """A fault in the records becomes a question, since the user may choose how to read them."""
    advice = "With --field none it is read as plain text." if can_be_plain else ""
    try:
        yield
    except Question as question:
        question.cause = f"{name}: {question.cause}"
        if isinstance(question, UnclearField):
            question.advice = f"{question.advice} {advice}".strip()
        raise
    except BpeVizError as error:
        if not can_be_plain:
            raise
        raise UnclearField(f"{name}: {error}", (), advice) from None


def record_texts(
    records: Records,
    wanted: Sequence[str],
    inspect: Callable[[Iterator[bytes]], None],
    monitor: Monitor,
) -> RecordTexts:
    """`inspect` must read all the blocks that it is given: that pass also checks the records."""
    sample = records.head
    filled = [path for path in fields.text_fields(sample) if fields.letters_in(sample, path)]
    is_named = "text" in map(str.lower, filled) or bool(fields.chat_fields(sample))
    if not (wanted or is_named):  # then the choice depends on all the other fields
        sample = [*sample, *records.late_records(monitor)]
    choices = _choices(records, sample)
    spelled = (fields.spelled_as_in(choices, name) for name in wanted)
    paths = tuple(dict.fromkeys(spelled)) or (obvious_field(sample, choices),)

    seen = records.read(paths)
    inspect(seen.blocks())
    _refuse_missing([path for path in paths if path in seen.unseen], choices)
    if seen.empty and is_named and not wanted:  # their text may be in a field of another name
        sample = [*sample, *records.late_records(monitor)]
        choices = _choices(records, sample)
        if (obvious_field(sample, choices),) != paths:
            raise unclear(choices)

    noun, those = ("fields", "those fields") if len(paths) > 1 else ("field", "that field")
    notices = [f"took the {noun} {', '.join(map(repr, paths))} of {plural(seen.filled, 'record')}."]
    others = (
        () if wanted else (path for path in choices if not f"{path}.".startswith(f"{paths[0]}."))
    )
    if left_out := [path for path in others if is_prose(sample, path)]:
        notices.append(f"left out the text in {fields.listed(left_out)}; fields can be chosen.")
    if seen.empty:
        notices.append(f"skipped {plural(seen.empty, 'record')} without {those}.")
    if seen.broken:
        notices.append(f"U+FFFD replaces half characters in {plural(seen.broken, 'text')}.")
    return RecordTexts(paths, choices, lambda: filter(None, records.read(paths).blocks()), notices)


def _choices(records: Records, sample: list[Record]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*fields.text_fields(sample), *records.declared]))


def _refuse_missing(unseen: Sequence[str], choices: tuple[str, ...]) -> None:
    if missing := [path for path in unseen if path not in choices]:
        if not choices:
            raise BpeVizError("No record has a text field.")
        raise UnclearField(
            f"There is no text field {missing[0]!r}. The fields are: {fields.listed(choices)}.",
            choices,
        )
