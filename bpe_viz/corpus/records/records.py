"""JSON and CSV corpora: each text in the chosen fields of a record is a document."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, Protocol

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.corpus import SEPARATOR
from bpe_viz.corpus.records import fields
from bpe_viz.corpus.records.fields import Batches, Record
from bpe_viz.corpus.records.json_records import is_data, json_kind, line_records, whole_records
from bpe_viz.corpus.records.prose import is_prose, obvious_field, unclear
from bpe_viz.files.decoding import Decoded
from bpe_viz.files.options import FileFormat, Kind
from bpe_viz.files.questions import Question, UnclearField

SAMPLE_RECORDS = 200
LINE_SUFFIXES = ".jsonl", ".ndjson"
TABLE_SUFFIXES = ".csv", ".tsv"
JSON_SUFFIXES = "", ".json"
RECORD_SUFFIXES = (*LINE_SUFFIXES, *TABLE_SUFFIXES, ".json")
_LARGEST_SAMPLE = 2000  # records
_SURROGATE = regex.compile(r"\p{Cs}")


class Records(Protocol):
    """A file of records, in any format."""

    head: list[Record]
    declared: tuple[str, ...]  # the fields that a schema names

    def late_records(self, progress: Progress) -> list[Record]:
        """Return some records for each field that is empty throughout `head`."""

    def batches(self, paths: Sequence[str]) -> Batches:
        """Yield all records. Fields to which no path leads may be left out."""


class RecordTexts(NamedTuple):
    paths: tuple[str, ...]
    choices: tuple[str, ...]
    blocks: Callable[[], Iterator[bytes]]
    notices: list[str]


class TextRecords:
    """Records in a text file."""

    declared: tuple[str, ...] = ()

    def __init__(self, batches: Callable[[Sequence[str]], Batches]) -> None:
        self._batches = batches
        self.head = list(islice(chain.from_iterable(batches(())), SAMPLE_RECORDS))

    def late_records(self, progress: Progress) -> list[Record]:
        seen = {key for record in self.head for key, value in record.items() if value}
        late: list[Record] = []
        for records in self.batches(()):
            progress.check()
            for key in sorted(set().union(*records) - seen):
                if found := [record for record in records if record.get(key)]:
                    late += found[:SAMPLE_RECORDS]
                    seen.add(key)
                if len(late) > _LARGEST_SAMPLE:
                    return late
        return late

    def batches(self, paths: Sequence[str]) -> Batches:
        return self._batches(paths)


class _FieldReader:
    """Takes the texts of the chosen fields out of records, and counts what it meets."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self.found: set[str] = set()  # the fields in which some record had a text
        self.records = self.empty = self.broken = 0

    def blocks(self, records: Records) -> Iterator[bytes]:
        """Give a block for each batch, also an empty one, so that reading can be cancelled."""
        for batch in records.batches(self._paths):
            yield SEPARATOR.join([*self._encoded(self._texts(batch)), b""])

    def _texts(self, batch: list[Record]) -> list[str]:
        if len(self._paths) == 1:  # the usual case, for which the loop below is slow
            values: list[Any] = [record.get(self._paths[0]) for record in batch]
            if set(map(type, values)) == {str} and all(values):
                self.records += len(batch)
                self.found.update(self._paths)
                return values
        texts: list[str] = []
        for record in batch:
            self.records += 1
            before = len(texts)
            for path in self._paths:
                if type(value := record.get(path)) is str and value:
                    texts.append(value)
                elif nested := fields.texts_at(record, path):
                    texts += nested
                else:
                    self._refuse_number(record, path)
                    continue
                self.found.add(path)
            self.empty += len(texts) == before
        return texts

    def _refuse_number(self, record: Record, path: str) -> None:
        if any(isinstance(value, int | float) for value in fields.values_at(record, path)):
            raise BpeVizError(f"In record {self.records:,}, the field {path!r} is not a text.")

    def _encoded(self, texts: list[str]) -> list[bytes]:
        try:
            return list(map(str.encode, texts))
        except UnicodeEncodeError:  # a JSON escape can spell half a character
            self.broken += sum(1 for text in texts if _SURROGATE.search(text))
            return [_SURROGATE.sub("\ufffd", text).encode() for text in texts]


def kind_of(decoded: Decoded, wanted: Sequence[str]) -> Kind:
    """Decide in which form a file holds its records, if its name says that it holds some."""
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
    """Return a file's records, its completed format, and a call that gives its notices."""
    if known.kind is Kind.TABLE:
        from bpe_viz.corpus.records.delimited import DelimitedFile  # slow to import

        table = DelimitedFile(decoded, known, headings)
        return TextRecords(table.batches), table.format, table.notices
    if known.kind is Kind.JSON_LINES:
        return TextRecords(partial(line_records, decoded)), known, list
    return TextRecords(lambda _: whole_records(decoded)), known, list


@contextmanager
def naming_file(name: str, can_be_plain: bool) -> Iterator[None]:
    """Turn a fault in the records into a question that names the file."""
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
    progress: Progress,
) -> RecordTexts:
    """`inspect` must read all the blocks that it is given: that pass also checks the records."""
    sample = records.head
    filled = [path for path in fields.text_fields(sample) if fields.letters_in(sample, path)]
    is_named = "text" in map(str.lower, filled) or bool(fields.chat_fields(sample))
    if not (wanted or is_named):  # then the choice depends on all the other fields
        sample = [*sample, *records.late_records(progress)]
    choices = _choices(records, sample)
    spelled = (fields.spelled_as_in(choices, name) for name in wanted)
    paths = tuple(dict.fromkeys(spelled)) or (obvious_field(sample, choices),)

    seen = _FieldReader(paths)
    inspect(seen.blocks(records))
    _refuse_missing([path for path in paths if path not in seen.found], choices)
    if seen.empty and is_named and not wanted:  # their text may be in a field of another name
        sample = [*sample, *records.late_records(progress)]
        choices = _choices(records, sample)
        if (obvious_field(sample, choices),) != paths:
            raise unclear(choices)

    noun, those = ("fields", "those fields") if len(paths) > 1 else ("field", "that field")
    filled_records = plural(seen.records - seen.empty, "record")
    notices = [f"took the {noun} {', '.join(map(repr, paths))} of {filled_records}."]
    others = (
        () if wanted else (path for path in choices if not f"{path}.".startswith(f"{paths[0]}."))
    )
    if left_out := [path for path in others if is_prose(sample, path)]:
        notices.append(f"left out the text in {fields.listed(left_out)}; fields can be chosen.")
    if seen.empty:
        notices.append(f"skipped {plural(seen.empty, 'record')} without {those}.")
    if seen.broken:
        notices.append(f"U+FFFD replaces half characters in {plural(seen.broken, 'text')}.")
    return RecordTexts(
        paths, choices, lambda: filter(None, _FieldReader(paths).blocks(records)), notices
    )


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
