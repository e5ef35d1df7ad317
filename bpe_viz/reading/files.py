"""Opening files and folders as one corpus."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL, Corpus
from bpe_viz.core.wording import plural
from bpe_viz.reading import folders
from bpe_viz.reading.binary import NotText
from bpe_viz.reading.corpus_file import CorpusFile, read_file
from bpe_viz.reading.decoding import Decoded
from bpe_viz.reading.document import Document, ReadOptions, fits_editor, normal_path, preview_of
from bpe_viz.reading.mixing import Part, mix_notices, read_parts, source_parts
from bpe_viz.reading.own_files import is_own_file
from bpe_viz.reading.source import STANDARD_INPUT, Source, TooLarge, shown_name, too_large
from bpe_viz.reading.table_layouts import Row

_MOST_NOTICES = 20
_LEAST_BLOCK = 1 << 19
_MOST_HELD = 64 * limits.MB  # of small files and the text of records, in all
_MOST_CHARACTER_BYTES = 4


class NeedsSample(TooLarge):
    """The corpus is past the limit, but a part of it can be used."""


class _Found(NamedTuple):
    path: Path
    small: Source | None = None  # if it has been read already

    @property
    def size(self) -> int:
        return self.small.size if self.small else folders.size_of(self.path)


class _Selection(NamedTuple):
    """What one path that the user gave stands for."""

    folder: Path | None
    files: list[_Found]
    own: list[Path]  # projects and exports
    paperwork: Sequence[Path] = ()
    hides_undotted: bool = False  # such as desktop.ini, which version 1 projects read


def open_corpus(
    paths: Sequence[Path], options: ReadOptions | None = None, monitor: Monitor | None = None
) -> Document:
    """Check every file once, then give a corpus that reads them again whenever it is trained on."""
    options, monitor = options or ReadOptions(), monitor or Monitor()
    if not paths:
        raise BpeVizError("No file was given as the corpus.")
    try:
        return _opened(paths, options, monitor)
    except TooLarge as error:
        if options.counts:
            raise
        advice = "a smaller sample" if options.sample else "a sample of it (--sample)"
        raise NeedsSample(f"{error} Take {advice}.") from None


def _opened(paths: Sequence[Path], options: ReadOptions, monitor: Monitor) -> Document:
    selections = [_select(path, options, monitor, _MOST_HELD // len(paths)) for path in paths]
    _refuse_idle_weights(selections, options)
    size = sum(file.size for selection in selections for file in selection.files)
    if size > limits.CORPUS_BYTES and not options.sample:
        raise too_large(str(paths[0]) if len(paths) == 1 else "The corpus", limits.CORPUS_BYTES)
    notices: list[str] = []
    if options.include and not any(selection.folder for selection in selections):
        notices.append("Patterns choose among a folder's files, and no folder was given.")
    by_source = list(_files(selections, options, monitor, notices))
    files = [file for source in by_source for file in source]
    if not files:
        raise BpeVizError(" ".join([f"{paths[0]} holds no text file.", *notices]))
    mixed = [
        source_parts(path, source, options, monitor)
        for path, source in zip(paths, by_source, strict=True)
    ]
    shares, parts = [share for share, _ in mixed], [part for _, some in mixed for part in some]
    if options.sample and sum(share.size for share in shares) > limits.CORPUS_BYTES:
        raise too_large("The corpus", limits.CORPUS_BYTES)
    notices += mix_notices(shares)
    notices += (notice for file in files for notice in file.notices)
    if len(notices) > _MOST_NOTICES:
        notices[_MOST_NOTICES:] = [f"And {plural(len(notices) - _MOST_NOTICES, 'more notice')}."]

    first = files[0].decoded
    name = files[0].source.name if paths[0] == STANDARD_INPUT else os.path.abspath(paths[0])
    name = shown_name(Path(name).name)
    document = Document(
        name=name if len(paths) == 1 else f"{name} and {len(paths) - 1} more",
        raw="",
        options=options,
        encoding=first.encoding if first else "utf-8",
        mark=first.mark if first else b"",
        paths=tuple(path.absolute() for path in paths),
        files=tuple(path for file in files if (path := file.source.path)),
        sources=tuple(shares),
        digest=hashlib.sha256("".join(file.digest for file in files).encode()).hexdigest(),
        fields=tuple(dict.fromkeys(field for file in files for field in file.fields)),
        beyond_version_1=any(file.beyond_version_1 for file in files)
        or any(selection.own or selection.hides_undotted for selection in selections),
        notices=tuple(notices),
    )
    is_as_stored = all(share.whole == share.size == share.counted for share in shares)
    is_one_text = len(files) == 1 and not files[0].fields and is_as_stored
    if is_one_text and first and (raw := _editable_text(first)) is not None:
        return replace(document, raw=raw)
    counted = sum(share.counted for share in shares)
    if options.counts:
        weighted = (_weighted(f.rows, part.weight) for f, part in zip(files, parts, strict=True))
        rows = tuple(chain.from_iterable(weighted))
        is_valid = not any(file.has_half_characters for file in files)
        stream = Corpus(counted, tuple, rows) if is_valid else Corpus.of_counts(rows)
    else:
        stream = Corpus(counted, partial(_read, parts))
    preview = _preview(read_parts(part._replace(weight=1) for part in parts))
    return replace(document, raw=preview, stream=stream)


def _weighted(rows: Sequence[Row], weight: int) -> Sequence[Row]:
    return rows if weight == 1 else [(word, count * weight) for word, count in rows]


def _read(parts: Sequence[Part]) -> Iterator[bytes]:
    """Small blocks are joined, since whoever reads a corpus pays for each block."""
    held, size = [], 0
    for block in read_parts(parts):
        held.append(block)
        size += len(block)
        if size >= _LEAST_BLOCK:
            yield b"".join(held)
            held, size = [], 0
    yield b"".join(held)


def _select(path: Path, options: ReadOptions, monitor: Monitor, room_to_hold: int) -> _Selection:
    if not os.path.isdir(path):
        return _Selection(None, [_Found(path)], [])
    files, hides_undotted = folders.files_in(path, monitor, options.version_1_rules)
    files = folders.included(path, files, options.include)
    takes_all = options.include or options.version_1_rules
    paperwork = [] if takes_all else folders.paperwork_beside_parquet(files)
    selection = _Selection(path, [], [], paperwork, hides_undotted)
    left_out = set(paperwork)
    for file in files:
        monitor.check()
        if left_out and file in left_out:
            continue
        small = Source.if_small(file) if room_to_hold > 0 else None
        data = small.data if small else b""
        if is_own_file(file, with_exports=not options.version_1_rules, data=data):
            selection.own.append(file)
        else:
            selection.files.append(_Found(file, small))
            room_to_hold -= len(data)
    return selection


def _refuse_idle_weights(selections: Sequence[_Selection], options: ReadOptions) -> None:
    for path, _ in options.weights:
        files = (file.path for selection in selections for file in selection.files)
        if not any(normal_path(file).is_relative_to(path) for file in files):
            raise BpeVizError(
                f"{shown_name(path)} has a weight, but is no file or folder of the corpus."
            )


def _files(
    selections: Sequence[_Selection], options: ReadOptions, monitor: Monitor, notices: list[str]
) -> Iterator[list[CorpusFile]]:
    """Those of each selection. `notices` gains what is left out of each folder."""
    room = sys.maxsize if options.sample else limits.CORPUS_BYTES
    most = limits.STORED_FILE if options.counts else room
    room_to_hold = _MOST_HELD
    for folder, found, own, paperwork, _ in selections:
        files, read, skipped = [], [], []
        for path, small in found:
            try:
                file = read_file(small or _source(path, most), options, monitor, most, room_to_hold)
            except NotText as error:
                if folder is None:
                    raise
                skipped.append(folders.Skipped(path, str(error)))
                continue
            room -= file.decoded.size if file.decoded else file.size
            if room < 0:
                raise too_large("The corpus", limits.CORPUS_BYTES)
            room_to_hold -= file.held + len(file.source.data)
            read.append(path)
            files.append(file)
        if folder is not None:
            if len(selections) == 1 and not options.version_1_rules:
                folders.refuse_paperwork(folder, read, skipped)
            notices += folders.skip_notices(folder, read, skipped)
        if own:
            notices.append(folders.own_files_notice(own))
        if paperwork:
            notices.append(folders.paperwork_notice(paperwork))
        yield files


def _source(path: Path, most: int) -> Source:
    # What comes through a pipe is held in memory, so no sample lifts its limit.
    is_lifted = most > limits.CORPUS_BYTES and os.path.isfile(path)
    return Source.of(path, most if is_lifted else min(most, limits.CORPUS_BYTES))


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
