"""One file of a corpus: checked once, and then read whenever it is trained on."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import mul
from typing import NamedTuple

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.counts.table_layouts import Row
from bpe_viz.corpus.records.records import kind_of, naming_file, record_texts, records_of
from bpe_viz.corpus.survey import Survey
from bpe_viz.files.binary import NotText
from bpe_viz.files.decoding import Decoded, decode, with_lf
from bpe_viz.files.options import FileFormat, Kind, ReadOptions
from bpe_viz.files.questions import Question
from bpe_viz.files.source import Source

_PARQUET_SIGNATURE = b"PAR1\x15"
_DIGESTED_ROWS = 2048  # at a time; another number would change the digests in saved projects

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
    fields: tuple[str, ...] = ()  # the text fields that the user can choose from

    @property
    def has_records(self) -> bool:
        return bool(self.format.fields)


def is_parquet(source: Source) -> bool:
    return source.signature().startswith(_PARQUET_SIGNATURE)


def read_file(
    source: Source,
    options: ReadOptions,
    progress: Progress,
    most: int,
    most_held: int,
    digests: bool,
) -> CorpusFile:
    """The text of records stays in memory if it fits into `most_held` bytes."""
    known = options.format_of(source.path)
    survey = Survey(source.name, options.keep_line_ends, progress, most, digests)
    held: list[bytes] = []

    def inspect(blocks: Iterator[bytes]) -> None:
        for block in blocks:
            survey.read([block])
            if survey.size <= most_held:
                held.append(block)

    blocks: Blocks
    if is_parquet(source) and not options.counts:
        from bpe_viz.corpus.records.parquet import ParquetRecords

        decoded, known = None, FileFormat(kind=Kind.PARQUET, fields=known.fields)
        with naming_file(source.name, can_be_plain=False):
            texts = record_texts(ParquetRecords(source), known.fields, inspect, progress)
        remarks = texts.notices
    else:
        decoded = decode(source, known.encoding, progress, most)
        if decoded.size <= len(decoded.mark):
            raise NotText(f"{source.name} is empty.")
        if options.counts:
            return _count_table(decoded, FileFormat(known.encoding), options, progress)
        with naming_file(source.name, can_be_plain=True):
            kind = known.kind or kind_of(decoded, known.fields)
            if kind is Kind.TEXT:
                texts, known, remarks = None, FileFormat(known.encoding, Kind.TEXT), []
            else:
                known = replace(known, kind=kind)
                records, known, about_format = records_of(decoded, known, options.headings)
                texts = record_texts(records, known.fields, inspect, progress)
                remarks = [*texts.notices, *about_format()]
    if texts:
        known = replace(known, fields=texts.paths)
        blocks = partial(filter, None, held) if survey.size <= most_held else texts.blocks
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
    )


def _read_again(source: Source, blocks: Blocks, keep_line_ends: bool) -> Iterable[bytes]:
    source.refuse_change()  # also where its bytes or its text are held in memory
    return blocks() if keep_line_ends else with_lf(blocks())


def _count_table(
    decoded: Decoded, known: FileFormat, options: ReadOptions, progress: Progress
) -> CorpusFile:
    from bpe_viz.corpus.counts.tables import parse_table  # slow to import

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
    survey = Survey(name, True, progress, sys.maxsize)
    size = 0
    for start in range(0, len(rows), _DIGESTED_ROWS):
        some = rows[start : start + _DIGESTED_ROWS]
        words = [word.encode(errors="replace") for word, _ in some]
        counts = [count for _, count in some]
        size += sum(map(mul, map(len, words), counts))
        survey.read([b"\n".join(words), str(counts).encode()])
    return CorpusFile(
        source=decoded.source,
        format=known,
        digest=survey.digest,
        size=size,
        blocks=lambda: with_lf(decoded.utf8_blocks()),
        notices=[*decoded.notices, *(f"{name}: {remark}" for remark in remarks), *survey.notices],
        decoded=decoded,
        rows=rows,
    )
