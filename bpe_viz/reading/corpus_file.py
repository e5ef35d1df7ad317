"""One file of a corpus: checked once, and then read whenever it is trained on."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from operator import itemgetter, mul
from typing import NamedTuple

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.reading.binary import NotText
from bpe_viz.reading.decoding import Decoded, decode, with_lf
from bpe_viz.reading.options import FileFormat, Kind, ReadOptions
from bpe_viz.reading.questions import Question
from bpe_viz.reading.records import kind_of, naming_file, record_texts, records_of
from bpe_viz.reading.source import Source
from bpe_viz.reading.survey import Survey
from bpe_viz.reading.table_layouts import Row
from bpe_viz.reading.tables import parse_table

_PARQUET_SIGNATURE = b"PAR1\x15"
_ROWS_AT_ONCE = 2048

Blocks = Callable[[], Iterable[bytes]]


class CorpusFile(NamedTuple):
    source: Source
    format: FileFormat
    digest: str  # of its text
    size: int  # of its text
    blocks: Blocks
    notices: list[str]
    decoded: Decoded | None = None  # Parquet has no encoding to settle
    rows: Sequence[Row] = ()
    has_half_characters: bool = False  # in its rows, which a JSON escape can put there
    fields: tuple[str, ...] = ()  # that its records offer
    held: int = 0  # bytes of its records' text that stay in memory

    @property
    def has_records(self) -> bool:
        return bool(self.format.fields)


@cache  # a folder can have a great many such files
def _as_text(encoding: str | None) -> FileFormat:
    return FileFormat(encoding, Kind.TEXT)


def is_parquet(source: Source) -> bool:
    return source.signature().startswith(_PARQUET_SIGNATURE)


def read_file(
    source: Source, options: ReadOptions, monitor: Monitor, most: int, most_held: int
) -> CorpusFile:
    """The text of records stays in memory if it fits into `most_held` bytes."""
    known = options.format_of(source.path)
    survey = Survey(source.name, options.keep_line_ends, monitor, most)
    held = _Held(most_held)

    def inspect(blocks: Iterator[bytes]) -> None:
        survey.read(held.keeping(blocks))

    blocks: Blocks
    if is_parquet(source) and not options.counts:
        from bpe_viz.reading.parquet import ParquetRecords

        decoded, known = None, FileFormat(kind=Kind.PARQUET, fields=known.fields)
        with naming_file(source.name, can_be_plain=False):
            texts = record_texts(ParquetRecords(source), known.fields, inspect, monitor)
        remarks = texts.notices
    else:
        decoded = decode(source, known.encoding, monitor, most)
        if decoded.size <= len(decoded.mark):
            raise NotText(f"{source.name} is empty.")
        if options.counts:
            return _count_table(decoded, FileFormat(known.encoding), options, monitor)
        with naming_file(source.name, can_be_plain=True):
            kind = known.kind or kind_of(decoded, known.fields)
            if kind is Kind.TEXT:
                texts, known, remarks = None, _as_text(known.encoding), []
            else:
                known = replace(known, kind=kind)
                records, known, about_format = records_of(decoded, known, options.headings)
                texts = record_texts(records, known.fields, inspect, monitor)
                remarks = [*texts.notices, *about_format()]
    if texts:
        blocks, known = (
            held.blocks if held.size else texts.blocks,
            replace(known, fields=texts.paths),
        )
    elif decoded:
        blocks = decoded.utf8_blocks
        survey.read(blocks())
    return CorpusFile(
        source=source,
        format=known,
        digest=survey.digest,
        size=survey.size,
        blocks=partial(_read_again, source, blocks, options.keep_line_ends),
        notices=[
            *(decoded.notices if decoded else ()),
            *(f"{source.name}: {remark}" for remark in remarks),
            *survey.notices,
        ],
        decoded=decoded,
        fields=texts.choices if texts else (),
        held=held.size,
    )


def _read_again(source: Source, blocks: Blocks, keep_line_ends: bool) -> Iterable[bytes]:
    source.refuse_change()  # also where its bytes or its text are held in memory
    return blocks() if keep_line_ends else with_lf(blocks())


class _Held:
    """All of a file's blocks, or none if they are too large."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._blocks: list[bytes] = []
        self.size = 0

    def keeping(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in blocks:
            yield block
            self._blocks.append(block)
            self.size += len(block)
            if self.size > self._most:
                self._blocks, self.size = [], 0
                break
        yield from blocks

    def blocks(self) -> Iterator[bytes]:
        return filter(None, self._blocks)


def _count_table(
    decoded: Decoded, known: FileFormat, options: ReadOptions, monitor: Monitor
) -> CorpusFile:
    name = decoded.source.name
    try:
        rows, remarks = parse_table("".join(decoded.texts()), options.total_row, options.headings)
    except Question as question:
        question.cause = f"{name}: {question.cause}"
        raise
    except BpeVizError as error:
        raise BpeVizError(f"{name}: {error}") from None
    if not rows:
        raise NotText(f"{name} has no row with a word and its count.")
    survey = Survey(name, True, monitor, sys.maxsize)
    size, has_half_characters = 0, False
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        words, counts = list(map(itemgetter(0), some)), list(map(itemgetter(1), some))
        encoded = [word.encode(errors="replace") for word in words]
        text = b"\n".join(encoded)
        has_half_characters = has_half_characters or text.decode() != "\n".join(words)
        size += sum(map(mul, map(len, encoded), counts))
        survey.read([text, str(counts).encode()])
    return CorpusFile(
        source=decoded.source,
        format=known,
        digest=survey.digest,
        size=size,
        blocks=lambda: with_lf(decoded.utf8_blocks()),
        notices=[*decoded.notices, *(f"{name}: {remark}" for remark in remarks), *survey.notices],
        decoded=decoded,
        rows=rows,
        has_half_characters=has_half_characters,
    )
