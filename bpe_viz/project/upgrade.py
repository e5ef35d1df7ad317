"""Turning a project of version 1 or 2 into version 3, with the same rounds.

The programs that wrote those versions did not store how they chose to read a corpus, so their
choices are made once more here. `version` is always the project's.
"""

import codecs
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus import folders
from bpe_viz.corpus.corpus_file import is_parquet
from bpe_viz.corpus.counts import tables
from bpe_viz.corpus.files import as_one_question
from bpe_viz.corpus.records import delimiters, fields, records
from bpe_viz.corpus.records.delimited import DelimitedFile, title_rows
from bpe_viz.corpus.records.fields import Record
from bpe_viz.corpus.records.headers import FirstRow, first_row_of
from bpe_viz.corpus.records.json_records import whole_records
from bpe_viz.files.binary import NotText
from bpe_viz.files.compression import GZIP, compression_of
from bpe_viz.files.decoding import Decoded, decode
from bpe_viz.files.literals import parse_json
from bpe_viz.files.options import TOTAL_ROWS, FileFormat, Kind, ReadOptions, normal_path
from bpe_viz.files.questions import Question, UnknownEncoding
from bpe_viz.files.source import BLOCK, Source
from bpe_viz.files.structs import optional, take
from bpe_viz.formats.common.stored_settings import OLD_LINE_LIMIT, upgraded_settings
from bpe_viz.project.project_corpus import options_from_json, options_to_json

_ANY_SIZE = 1 << 62  # with a sample, the files may be past the limit
_ISO_2022_ESCAPE = regex.compile(rb"\x1b\$(?:[@AB]|\([CDOPQ]|\)C)")
_STARTS_AS_JSON = regex.compile(r'\s*(?:\[\s*)*\{\s*"')
_CHAT = regex.compile(r'(?s)\s*[\[{].*?"(?:role|from|speaker)"\s*:\s*"')


def upgrade(stored: dict[str, Any], paths: Sequence[Path], progress: Progress) -> dict[str, Any]:
    """Write down what the older program chose without storing it. `paths` are the corpus's.

    It raises `UnknownEncoding` where that program guessed an encoding.
    """
    settings = upgraded_settings(take(stored, "settings", dict))
    if _continues_sentencepiece_run(stored):
        settings = {"max_line_bytes": OLD_LINE_LIMIT} | settings
    corpus = take(stored, "corpus", dict)
    options = options_from_json(corpus, paths)
    if paths:
        digest = optional(corpus, "sha256", str)
        # A version 1 project may also lie in a folder that has gained exports since.
        for rules in range(stored["version"], 3):
            if found := _with_old_formats(options, paths, rules, digest, progress):
                # The files are unchanged. Otherwise the old digest stays, and matches no text.
                corpus, options = corpus | {"sha256": None}, found
                break
    elif options.counts:
        options = _with_old_rows(options, take(corpus, "text", str))
    corpus = corpus | options_to_json(options, paths)
    return stored | {"version": 3, "settings": settings, "corpus": corpus}


def _continues_sentencepiece_run(stored: dict[str, Any]) -> bool:
    """Tell whether the run continued a SentencePiece run, whose settings it then read by."""
    base, entries = stored.get("base"), take(stored, "tokenizers", list, [])
    if type(base) is int and 0 <= base < len(entries):
        base = entries[base]
    match base:
        case {"data": {"settings": {"split": "sentencepiece"} as own}}:
            return own.get("base") is None
    return False


def _with_old_formats(
    options: ReadOptions,
    paths: Sequence[Path],
    version: int,
    digest: str | None,
    progress: Progress,
) -> ReadOptions | None:
    """Return the options with each file's format settled, or None if the files have changed."""
    formats = dict(options.own_formats)
    found: list[tuple[Path, Source, Decoded | None]] = []
    questions: list[Question] = []
    digests = []
    for path in _files(paths, options, version, progress):
        source, encoding = Source.of(path, _ANY_SIZE), options.format_of(path).encoding
        is_newer = is_parquet(source) or compression_of(source.signature()) not in (None, GZIP)
        if is_newer and version == 1:
            formats[normal_path(path)] = FileFormat(kind=Kind.LEFT_OUT)
            continue
        try:
            found.append((path, source, _decoded(source, encoding, options.counts, progress)))
        except NotText:
            continue
        except UnknownEncoding as question:
            question.paths = (path,)
            questions.append(question)
        digests.append(_digest(source, progress))
    if hashlib.sha256("".join(digests).encode()).hexdigest() != digest:
        return None
    if questions:
        raise as_one_question(questions, options)

    today = set(_files(paths, options, 2, progress))
    for path, source, decoded in found:
        progress.check()
        known = FileFormat(kind=Kind.TEXT)
        if decoded is None:
            known = _parquet_format(source, options.fields)
        elif options.counts:
            options = _with_old_rows(options, "".join(decoded.texts()))
        else:
            known, headings = _format(decoded, options.fields, version)
            options = replace(options, headings=(*options.headings, *headings))
        if decoded and (decoded.damaged_line or decoded.encoding != "utf-8"):
            known = replace(known, encoding=decoded.encoding)
        is_plain = known == FileFormat(kind=Kind.TEXT) and not options.field
        if not is_plain or path not in today or _may_be_read_otherwise(source, path):
            formats[normal_path(path)] = known
    return replace(options, formats=tuple(formats.items()))


def _may_be_read_otherwise(source: Source, path: Path) -> bool:
    return source.suffix in ("", *records.RECORD_SUFFIXES) or folders.is_paperwork(path)


def _files(
    paths: Sequence[Path], options: ReadOptions, version: int, progress: Progress
) -> Iterator[Path]:
    """Version 1 read a folder's exports, its README beside Parquet files, and its desktop.ini."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        if version == 1:
            files = folders.files_in(path, progress, lambda _, name: name.startswith("."))
        else:
            files = folders.included(path, folders.files_in(path, progress), options.include)
        takes_all = version == 1 or options.include
        paperwork = [] if takes_all else folders.paperwork_beside_parquet(files)
        files = [file for file in files if file not in paperwork]
        yield from (file for file in files if not folders.is_own_file(file, version > 1))


def _digest(source: Source, progress: Progress) -> str:
    digest = hashlib.sha256()
    for block in source.blocks(_ANY_SIZE):
        progress.check()
        digest.update(block)
    return digest.hexdigest()


def _decoded(
    source: Source, encoding: str | None, counts: bool, progress: Progress
) -> Decoded | None:
    """Return None for a Parquet file. A file that was skipped raises `NotText`."""
    if is_parquet(source) and not counts:
        from bpe_viz.corpus.records.parquet import ParquetRecords

        if not ParquetRecords(source).declared:
            raise NotText(f"{source.name} has no column of strings.")
        return None
    try:
        decoded = decode(source, encoding, progress, _ANY_SIZE)
    except UnknownEncoding as question:
        if question.offered != "cp1252":  # a mark, or the NUL bytes of UTF-16, told the encoding
            return decode(source, question.offered, progress, _ANY_SIZE)
        if _is_mostly_utf8(source):
            return decode(source, "utf-8", progress, _ANY_SIZE)
        raise
    if decoded.size <= len(decoded.mark):
        raise NotText(f"{source.name} is empty.")
    for block in () if encoding or decoded.mark else decoded.utf8_blocks():
        if not block.isascii():
            break
        if escape := _ISO_2022_ESCAPE.search(block):
            cause = f"{source.name} has the escapes of ISO-2022, so it was not read as UTF-8."
            raise UnknownEncoding(cause, "", block[escape.start() :][:2000], "iso2022_jp")
    return decoded


def _is_mostly_utf8(source: Source) -> bool:
    """Whether it has more valid characters beyond ASCII than damaged bytes."""
    lead = 0
    for text in codecs.iterdecode(source.blocks(_ANY_SIZE), "utf-8", "surrogateescape"):
        valid = len(text.encode(errors="ignore").decode())
        lead += (valid - len(text.encode("ascii", "ignore"))) - (len(text) - valid)
    return lead > 0


def _kind(decoded: Decoded, wanted: Sequence[str], version: int) -> Kind:
    suffix, head = decoded.source.suffix, next(decoded.texts(), "")
    may_be_json = suffix in records.JSON_SUFFIXES
    if tuple(wanted) == ("none",):
        return Kind.TEXT
    if suffix in records.LINE_SUFFIXES:
        return Kind.JSON_LINES
    with suppress(BpeVizError):
        if (wanted or may_be_json) and head.lstrip().startswith("{"):
            lines = islice(filter(str.strip, decoded.lines()), 2)
            if len(list(map(parse_json, lines))) == 2:
                return Kind.JSON_LINES
    is_json = bool(_STARTS_AS_JSON.match(head))
    if suffix in records.TABLE_SUFFIXES or (wanted and not suffix and not is_json):
        return Kind.TABLE
    if may_be_json and version > 1 and (is_json if wanted else _is_chat(decoded, head)):
        return Kind.JSON
    return Kind.TEXT


def _is_chat(decoded: Decoded, head: str) -> bool:
    with suppress(BpeVizError):
        if _CHAT.match(head[: 1 << 16]):
            sample = next(whole_records(decoded))[: records.SAMPLE_RECORDS]
            return bool(fields.chat_fields(sample)) or all(map(fields.is_turn, sample))
    return False


def _format(decoded: Decoded, wanted: Sequence[str], version: int) -> tuple[FileFormat, list[str]]:
    """Return the format that was chosen, and the header of a table of one column.

    That header was skipped wherever it came again.
    """
    known = FileFormat(kind=_kind(decoded, wanted, version))
    if known.kind is Kind.TEXT:
        return known, []
    header: list[str] = []
    if known.kind is Kind.TABLE:
        known, header = _table_format(decoded, wanted, version)
    sample = records.records_of(decoded, known, ())[0].head
    choices = fields.text_fields(sample)
    if version == 1 and not wanted:  # it knew no chats and no nested text
        flat = [path for path in choices if any(isinstance(r.get(path), str) for r in sample)]
        choices = tuple(flat) or choices
    # Of two columns with one name, the last was read.
    last = {name: str(at) for at, name in enumerate(header, 1) if header.count(name) > 1}
    paths = tuple(last.get(path, path) for path in _fields(sample, choices, wanted))
    return replace(known, fields=paths), header if len(header) == 1 else []


def _table_format(
    decoded: Decoded, wanted: Sequence[str], version: int
) -> tuple[FileFormat, list[str]]:
    lines = list(islice(decoded.lines(), 200))
    shape = partial(delimiters.shape_of, lines.copy)
    delimiter = max(delimiters.candidates_for(decoded), key=lambda each: shape(each).rows)
    known = FileFormat(
        kind=Kind.TABLE,
        delimiter=delimiter,
        padded=delimiters.is_padded(decoded, delimiter, quotes_count=version == 1),
        always_quoted=(version == 1 and delimiter == "\t") or None,
        titles=0,
        header=False,
    )
    head, width = DelimitedFile(decoded, known).head, shape(delimiter).width
    titles = 0 if width == version == 1 else title_rows(head, width)
    rows = [row for _, row in head[titles:]] or [[]]
    by_number = any(name.isdigit() and name not in rows[0] for name in wanted)
    is_record = version > 1 and (by_number or first_row_of(rows, wanted) is FirstRow.RECORD)
    return replace(known, titles=titles, header=not is_record), [] if is_record else rows[0]


def _parquet_format(source: Source, wanted: Sequence[str]) -> FileFormat:
    from bpe_viz.corpus.records.parquet import ParquetRecords

    table = ParquetRecords(source)
    choices = [path for path in fields.text_fields(table.head) if path not in table.binary]
    return FileFormat(kind=Kind.PARQUET, fields=_fields(table.head, choices, wanted))


def _fields(sample: list[Record], choices: Sequence[str], wanted: Sequence[str]) -> tuple[str, ...]:
    """Return the fields that were read: one named like `text`, else a chat, else the longest."""
    if wanted:
        return tuple(fields.spelled_as_in(choices, name) for name in wanted)
    chats = [path for path in fields.chat_fields(sample) if path in choices]
    by_letters = sorted(chats or choices, key=lambda path: -fields.letters_in(sample, path))
    return (*fields.named_as_text(choices), *by_letters)[:1]


def _with_old_rows(options: ReadOptions, text: str) -> ReadOptions:
    """Settle the lines of a count table that were passed over as a heading or as its total."""
    top = [line for _, line in tables.lines_of(text[:BLOCK])[: tables.MOST_TITLE_LINES]]
    above = top[: next((at for at, line in enumerate(top) if tables.is_header(line)), 0)]
    like_rows = [line for line in above if tables.NEARLY_A_ROW.fullmatch(line)]
    headings = [*options.headings, *(like_rows if len(like_rows) == 1 else ())]
    for _ in top:
        try:
            rows = tables.parse_table(text, "keep", headings)[0]
            break
        except tables.BadRow as bad:
            if not bad.is_first or tables.NEARLY_A_ROW.fullmatch(bad.line):
                return options
            headings.append(bad.line)
        except BpeVizError:  # a table can be saved while it has a mistake
            return options
    else:
        return options
    options = replace(options, headings=tuple(headings))
    is_named_total = len(rows) > 2 and rows[-1][0].lower() in ("total", "sum")
    if is_named_total and rows[-1][1] == sum(count for _, count in rows[:-1]):
        rows = rows[:-1]
    for choice in (options.total_row, *TOTAL_ROWS):
        with suppress(Question):
            if tables.parse_table(text, choice, headings)[0] == rows:
                return replace(options, total_row=choice)
    return options
