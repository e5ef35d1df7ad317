"""One file of a corpus: checked once, and then read whenever it is trained on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter, mul
from typing import NamedTuple

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL
from bpe_viz.reading.binary import NotText
from bpe_viz.reading.compression import GZIP, compression_of
from bpe_viz.reading.decoding import (
    Decoded,
    decode,
    encoding_name,
    plain_utf8,
    text_notices,
    with_lf,
)
from bpe_viz.reading.document import ReadOptions
from bpe_viz.reading.records import may_hold_records, record_texts
from bpe_viz.reading.source import BLOCK, Source, too_large
from bpe_viz.reading.table_layouts import Row
from bpe_viz.reading.tables import parse_table

_PARQUET_SIGNATURE = b"PAR1\x15"
_ROWS_AT_ONCE = 2048

Blocks = Callable[[], Iterable[bytes]]


class CorpusFile(NamedTuple):
    source: Source
    digest: str
    size: int  # of its text
    blocks: Blocks
    notices: list[str]
    decoded: Decoded | None = None  # Parquet has no encoding to settle
    rows: Sequence[Row] = ()
    has_half_characters: bool = False  # in its rows, which a JSON escape can put there
    fields: tuple[str, ...] = ()
    has_records: bool = False
    beyond_version_1: bool = False
    held: int = 0  # bytes of its records' text that stay in memory


def read_file(
    source: Source, options: ReadOptions, monitor: Monitor, most: int, most_held: int
) -> CorpusFile:
    """A small file, or the text of records, stays in memory if it fits into `most_held` bytes."""
    if source.size <= most_held:
        source = source.held()
    signature = source.signature()
    is_parquet = signature.startswith(_PARQUET_SIGNATURE)
    compression = compression_of(signature)
    if not (is_parquet or compression) and (plain := _plain_text(source, options, monitor)):
        return plain
    is_newer = is_parquet or compression not in (None, GZIP)
    if is_newer and options.version_1_rules:
        raise NotText(f"{source.name} is of a kind that was not read when the project was saved.")
    if is_parquet and not options.counts:
        return _parquet(source, options, monitor, most)
    decoded = decode(source, options.encoding, monitor, most)
    if decoded.size <= len(decoded.mark):
        raise NotText(f"{source.name} is empty.")
    # Windows-1252 is the one guess that can be relied on to be made under both rules.
    is_newer = is_newer or (decoded.guessed and decoded.encoding != "cp1252")
    if options.counts:
        return _table(decoded, is_newer)

    survey, held = (
        _Survey(source.name, options, monitor, decoded.encoding),
        _Held(source, most_held),
    )
    records = record_texts(decoded, options, lambda blocks: survey.read(held.keeping(blocks)))
    blocks: Blocks
    if records:
        blocks = held.blocks if held.size else records.blocks
    else:
        blocks = decoded.utf8_blocks
        survey.read(blocks())
    return CorpusFile(
        source=source,
        digest=decoded.digest,
        size=survey.size,
        blocks=_with_line_ends(blocks, options),
        notices=[*decoded.notices, *(records.notices if records else ()), *survey.notices],
        decoded=decoded,
        fields=records.choices if records else (),
        has_records=records is not None,
        beyond_version_1=is_newer or (records is not None and records.beyond_version_1),
        held=held.size,
    )


def _plain_text(source: Source, options: ReadOptions, monitor: Monitor) -> CorpusFile | None:
    """The short way for a small text in UTF-8, of which a folder may have a great many."""
    if not 0 < len(source.data) <= BLOCK or options.counts or options.encoding or options.field:
        return None
    decoded = plain_utf8(source)
    if not decoded or may_hold_records(source):
        return None
    monitor.report("Reading", decoded.size, decoded.size)
    text = source.data
    notices = text_notices(source.name, [text], options.keep_line_ends)
    if b"\r" in text and not options.keep_line_ends:
        text = b"".join(with_lf([text]))
    blocks = partial(_unless_changed, source, [text])
    return CorpusFile(source, decoded.digest, len(text), blocks, notices, decoded)


def _unless_changed(source: Source, blocks: Iterable[bytes]) -> Iterable[bytes]:
    source.refuse_change()
    return blocks


def _with_line_ends(blocks: Blocks, options: ReadOptions) -> Blocks:
    return blocks if options.keep_line_ends else lambda: with_lf(blocks())


class _Held:
    """All of a file's blocks, or none if they are too large."""

    def __init__(self, source: Source, most: int) -> None:
        self._source, self._most = source, most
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
        with self._source.stored():  # which refuses a file that has changed
            yield from filter(None, self._blocks)


@dataclass
class _Survey:
    """One pass over a text, for its size and the notices about it."""

    name: str
    options: ReadOptions
    monitor: Monitor
    encoding: str = "utf-8"
    most: int | None = None
    size: int = 0
    replaced: bool = False
    notices: list[str] = field(default_factory=list)

    def read(self, blocks: Iterable[bytes]) -> None:
        self.notices = text_notices(self.name, self._watched(blocks), self.options.keep_line_ends)
        if self.replaced:
            encoding = encoding_name(self.encoding)
            self.notices.append(f"{self.name} has U+FFFD where its bytes are not valid {encoding}.")

    def _watched(self, blocks: Iterable[bytes]) -> Iterator[bytes]:
        for block in blocks:
            self.monitor.check()
            self.size += len(block) - (block.count(WALL) if WALL in block else 0)
            if not self.options.keep_line_ends and b"\r" in block:
                self.size -= block.count(b"\r\n")
            if self.most is not None and self.size > self.most:
                raise too_large(self.name, self.most)
            if self.encoding != "utf-8" and "\ufffd".encode() in block:
                self.replaced = True
            yield block


def _parquet(source: Source, options: ReadOptions, monitor: Monitor, most: int) -> CorpusFile:
    from bpe_viz.reading.parquet import ParquetTexts

    texts = ParquetTexts(source, options.fields)
    survey = _Survey(source.name, options, monitor, most=most)
    digest = texts.digest(monitor)
    survey.read(texts.checked_blocks())
    return CorpusFile(
        source=source,
        digest=digest,
        size=survey.size,
        blocks=_with_line_ends(texts.blocks, options),
        notices=[*texts.notices, *survey.notices],
        fields=texts.choices,
        has_records=True,
        beyond_version_1=True,
    )


def _table(decoded: Decoded, beyond_version_1: bool) -> CorpusFile:
    name = decoded.source.name
    try:
        rows, remarks = parse_table("".join(decoded.texts()))
    except BpeVizError as error:
        raise BpeVizError(f"{name}: {error}") from None
    if not rows:
        raise NotText(f"{name} has no row with a word and its count.")
    size, has_half_characters, unusual = 0, False, []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        words = list(map(itemgetter(0), some))
        text, sizes = "\n".join(words), map(len, words)
        if not text.isascii():
            sizes = map(len, [word.encode(errors="replace") for word in words])
            unusual.append(text.encode(errors="replace"))
            has_half_characters = has_half_characters or unusual[-1].decode() != text
        size += sum(map(mul, sizes, map(itemgetter(1), some)))
    notices = [*decoded.notices, *(f"{name}: {remark}" for remark in remarks)]
    return CorpusFile(
        source=decoded.source,
        digest=decoded.digest,
        size=size,
        blocks=lambda: with_lf(decoded.utf8_blocks()),
        notices=notices + text_notices(name, unusual, keep_line_ends=True),
        decoded=decoded,
        rows=rows,
        has_half_characters=has_half_characters,
        beyond_version_1=beyond_version_1,
    )
