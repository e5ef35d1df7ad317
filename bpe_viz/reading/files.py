"""Opening files and folders as one corpus."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL, Corpus
from bpe_viz.core.wording import plural
from bpe_viz.reading import folders
from bpe_viz.reading.binary import NotText
from bpe_viz.reading.decoding import Decoded, decode, encoding_name, text_notices, with_lf
from bpe_viz.reading.document import Document, ReadOptions, fits_editor, preview_of
from bpe_viz.reading.own_files import is_export, is_project_file
from bpe_viz.reading.records import record_texts
from bpe_viz.reading.source import STANDARD_INPUT, Source, too_large
from bpe_viz.reading.tables import Row, parse_table

_MOST_NOTICES = 20
_MOST_CHARACTER_BYTES = 4


@dataclass(frozen=True)
class _CorpusFile:
    decoded: Decoded
    blocks: Callable[[], Iterable[bytes]]
    rows: list[Row]
    fields: tuple[str, ...]
    notices: list[str]
    has_newer_records: bool = False

    @property
    def beyond_version_1(self) -> bool:
        # Windows-1252 is the one guess that can be relied on to be made under both rules.
        is_other_guess = self.decoded.guessed and self.decoded.encoding != "cp1252"
        return self.has_newer_records or is_other_guess


class _Selection(NamedTuple):
    """What one path that the user gave stands for."""

    folder: Path | None
    files: list[Path]
    own: list[Path]  # projects and exports


def open_corpus(
    paths: Sequence[Path], options: ReadOptions | None = None, monitor: Monitor | None = None
) -> Document:
    """Check every file once, then give a corpus that reads them again whenever it is trained on."""
    options, monitor = options or ReadOptions(), monitor or Monitor()
    if not paths:
        raise BpeVizError("No file was given as the corpus.")
    selections = [_select(path, options, monitor) for path in paths]
    size = sum(folders.size_of(file) for selection in selections for file in selection.files)
    if size > limits.CORPUS_BYTES:
        raise too_large(str(paths[0]) if len(paths) == 1 else "The corpus", limits.CORPUS_BYTES)
    notices: list[str] = []
    parts = list(_parts(selections, options, monitor, notices))
    if not parts:
        raise BpeVizError(" ".join([f"{paths[0]} holds no text file.", *notices]))
    notices += (notice for part in parts for notice in part.notices)
    if len(notices) > _MOST_NOTICES:
        notices[_MOST_NOTICES:] = [f"And {plural(len(notices) - _MOST_NOTICES, 'more notice')}."]

    def read() -> Iterator[bytes]:
        for index, part in enumerate(parts):
            yield WALL if index else b""
            yield from part.blocks() if options.keep_line_ends else with_lf(part.blocks())

    first = parts[0].decoded
    name = Path(first.source.name if paths[0] == STANDARD_INPUT else os.path.abspath(paths[0])).name
    name = folders.shown_name(name)
    document = Document(
        name=name if len(paths) == 1 else f"{name} and {len(paths) - 1} more",
        raw="",
        options=options,
        encoding=first.encoding,
        mark=first.mark,
        paths=tuple(path.absolute() for path in paths),
        files=tuple(path for part in parts if (path := part.decoded.source.path)),
        digest=hashlib.sha256("".join(part.decoded.digest for part in parts).encode()).hexdigest(),
        fields=tuple(dict.fromkeys(field for part in parts for field in part.fields)),
        beyond_version_1=any(part.beyond_version_1 for part in parts)
        or any(selection.own for selection in selections),
        notices=tuple(notices),
    )
    if len(parts) == 1 and not parts[0].fields and (raw := _editable_text(first)) is not None:
        return replace(document, raw=raw)
    if options.counts:
        stream = Corpus.of_counts(row for part in parts for row in part.rows)
    else:
        stream = Corpus(sum(part.decoded.size for part in parts), read)
    return replace(document, raw=_preview(read()), stream=stream)


def _select(path: Path, options: ReadOptions, monitor: Monitor) -> _Selection:
    if not os.path.isdir(path):
        return _Selection(None, [path], [])
    selection = _Selection(path, [], [])
    for file in folders.files_in(path, monitor):
        monitor.check()
        is_own = is_project_file(file) or (not options.version_1_rules and is_export(file))
        (selection.own if is_own else selection.files).append(file)
    return selection


def _parts(
    selections: Sequence[_Selection], options: ReadOptions, monitor: Monitor, notices: list[str]
) -> Iterator[_CorpusFile]:
    """`notices` gains what is left out of each folder."""
    room = limits.CORPUS_BYTES
    for folder, files, own in selections:
        read, skipped = [], []
        for file in files:
            try:
                part = _read(file, options, monitor)
            except NotText as error:
                if folder is None:
                    raise
                skipped.append(folders.Skipped(file, str(error)))
                continue
            room -= part.decoded.size
            if room < 0:
                raise too_large("The corpus", limits.CORPUS_BYTES)
            read.append(file)
            yield part
        if folder is not None:
            if len(selections) == 1 and not options.version_1_rules:
                folders.refuse_paperwork(folder, read, skipped)
            notices += folders.skip_notices(folder, read, skipped)
        if own:
            notices.append(folders.own_files_notice(own))


def _read(path: Path, options: ReadOptions, monitor: Monitor) -> _CorpusFile:
    most = limits.STORED_FILE if options.counts else limits.CORPUS_BYTES
    source = Source.of(path, most)
    decoded = decode(source, options.encoding, monitor, most)
    if decoded.size <= len(decoded.mark):
        raise NotText(f"{source.name} is empty.")
    notices = list(decoded.notices)
    if options.counts:
        try:
            rows, remarks = parse_table("".join(decoded.texts()))
        except BpeVizError as error:
            raise BpeVizError(f"{source.name}: {error}") from None
        if not rows:
            raise NotText(f"{source.name} has no row with a word and its count.")
        words = "\n".join(word for word, _ in rows).encode(errors="replace")
        notices += [f"{source.name}: {remark}" for remark in remarks]
        notices += text_notices(source.name, [words], keep_line_ends=True)
        return _CorpusFile(decoded, decoded.utf8_blocks, rows=rows, fields=(), notices=notices)

    records = record_texts(decoded, options, monitor)
    blocks = records.blocks if records else decoded.utf8_blocks
    if records:
        notices += records.notices
    replaced = False

    def watched() -> Iterator[bytes]:
        nonlocal replaced
        for block in blocks():
            monitor.check()
            if decoded.encoding != "utf-8" and "\ufffd".encode() in block:
                replaced = True
            yield block

    notices += text_notices(source.name, watched(), options.keep_line_ends)
    if replaced:
        name = encoding_name(decoded.encoding)
        notices.append(f"{source.name} has U+FFFD where its bytes are not valid {name}.")
    if records is None:
        return _CorpusFile(decoded, blocks, rows=[], fields=(), notices=notices)
    return _CorpusFile(
        decoded,
        blocks,
        rows=[],
        fields=records.choices,
        notices=notices,
        has_newer_records=records.beyond_version_1,
    )


def _editable_text(decoded: Decoded) -> str | None:
    if decoded.size > _MOST_CHARACTER_BYTES * limits.EDITABLE_BYTES:
        return None
    text = "".join(decoded.texts("surrogateescape" if decoded.encoding == "utf-8" else "replace"))
    return text if fits_editor(text) else None


def _preview(blocks: Iterable[bytes]) -> str:
    head = b""
    for block in blocks:
        head += block
        if len(head) > _MOST_CHARACTER_BYTES * limits.EDITABLE_LINE:
            break
    head = head[: _MOST_CHARACTER_BYTES * (limits.EDITABLE_LINE + 1)]
    return preview_of(head.replace(WALL, b"\n\n").decode(errors="ignore"))
