"""Opening files and folders as one corpus."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.corpus import SEPARATOR, Corpus, Language
from bpe_viz.corpus import folders
from bpe_viz.corpus.corpus_file import CorpusFile, read_file
from bpe_viz.corpus.document import Document, fits_editor, preview_of
from bpe_viz.corpus.mixing import FilePart, mix_notices, read_parts, source_parts
from bpe_viz.corpus.parallel import (
    check_pairing,
    corpus_of_documents,
    language_names,
    lopsided_notices,
)
from bpe_viz.corpus.records.records import RECORD_SUFFIXES
from bpe_viz.files.binary import NotText
from bpe_viz.files.decoding import Decoded
from bpe_viz.files.options import FileFormat, Kind, ReadOptions, Side, normal_path
from bpe_viz.files.questions import Question, UnclearHeader, UnknownEncoding
from bpe_viz.files.source import STANDARD_INPUT, Source, TooLarge, shown_name, too_large

_MOST_NOTICES = 20
_MOST_HELD = 64 * limits.MB  # of small files and the text of records, in all
_MOST_CHARACTER_BYTES = 4


class NeedsSample(TooLarge):
    """The corpus is past the limit, but a part of it can be used."""


class _Selection(NamedTuple):
    """The files that one of the user's paths stands for."""

    folder: Path | None
    files: list[Path]
    paperwork: Sequence[Path] = ()


def open_corpus(
    paths: Sequence[Path],
    options: ReadOptions | None = None,
    progress: Progress | None = None,
    *,
    digests: bool = True,
) -> Document:
    """Check every file once, then give a corpus that reads them again whenever it is trained on.

    `digests` takes time, and only a document that may be saved in a project needs it.
    """
    options, progress = options or ReadOptions(), progress or Progress()
    if not paths:
        raise BpeVizError("No file was given as the corpus.")
    try:
        return _opened(paths, options, progress, digests)
    except Question as question:
        question.options = options
        raise
    except TooLarge as error:
        if options.counts:
            raise
        advice = "a smaller sample" if options.sample else "a sample of it (--sample)"
        raise NeedsSample(f"{error} Take {advice}.") from None


def read_held_out(
    path: Path, options: ReadOptions, progress: Progress
) -> tuple[HeldOut, tuple[str, ...]]:
    """Read a held-out text exactly as a corpus is read. Return it, and the notices about it."""
    if options.weights:
        raise BpeVizError("A weight is for training. A text that is measured counts once.")
    if os.path.isfile(path) and not os.path.getsize(path):
        return HeldOut(path.name, (), (path.absolute(),)), ()
    document = open_corpus([path], options, progress)
    corpus = document.corpus()[0]
    if corpus.size > limits.STORED_FILE:
        name = f"The text that {path} counts" if corpus.table else str(path)
        raise too_large(name, limits.STORED_FILE)
    if corpus.table is None:
        documents = [part.decode() for part in b"".join(corpus.read()).split(SEPARATOR) if part]
    else:
        documents = [word for word, count in corpus.table for _ in range(count)]
    return HeldOut(document.name, tuple(documents), document.files), document.notices


def _opened(
    paths: Sequence[Path], options: ReadOptions, progress: Progress, digests: bool
) -> Document:
    check_pairing(paths, options)
    selections = [_select(path, options, progress) for path in paths]
    _refuse_idle_weights(selections, options)
    size = sum(folders.size_of(file) for selection in selections for file in selection.files)
    if size > limits.CORPUS_BYTES and not options.sample:
        raise too_large(str(paths[0]) if len(paths) == 1 else "The corpus", limits.CORPUS_BYTES)
    notices: list[str] = []
    if options.include and not any(selection.folder for selection in selections):
        notices.append("Patterns choose among a folder's files, and no folder was given.")
    try:
        by_source = list(_files(selections, options, progress, notices, digests))
    except UnknownEncoding as question:
        if len(question.paths) < sum(len(selection.files) for selection in selections):
            question.advice += " It holds for every file: if others are UTF-8, save all as that."
        raise
    files = [file for source in by_source for file in source]
    if not files:
        raise BpeVizError(" ".join([f"{paths[0]} holds no text file.", *notices]))
    mixed = [
        source_parts(path, source, options, progress)
        for path, source in zip(paths, by_source, strict=True)
    ]
    shares, parts = [share for share, _ in mixed], [part for _, some in mixed for part in some]
    if options.sample and sum(share.size for share in shares) > limits.CORPUS_BYTES:
        raise too_large("The corpus", limits.CORPUS_BYTES)
    sides = {source: _side(given, options, progress, notices) for source, given in options.parallel}
    options = replace(options, parallel=tuple(sides.items()))
    notices += (*lopsided_notices(sides.values()), *mix_notices(shares))
    notices += (notice for file in files for notice in file.notices)
    if len(notices) > _MOST_NOTICES:
        notices[_MOST_NOTICES:] = [f"And {plural(len(notices) - _MOST_NOTICES, 'more notice')}."]

    # The window shows one encoding for the corpus, and one that was named says most.
    first = next((file for file in files if file.format.encoding), files[0]).decoded
    name = files[0].source.name if paths[0] == STANDARD_INPUT else os.path.abspath(paths[0])
    name = shown_name(Path(name).name)
    digest = hashlib.sha256("".join(file.digest for file in files).encode())
    document = Document(
        name=name if len(paths) == 1 else f"{name} and {len(paths) - 1} more",
        raw="",
        options=options,
        encoding=first.encoding if first else "utf-8",
        mark=first.mark if first else b"",
        paths=tuple(path.absolute() for path in paths),
        files=(
            *(path for file in files if (path := file.source.path)),
            *(path for side in sides.values() for path in side.files),
        ),
        sources=tuple(shares),
        digest=digest.hexdigest() if digests else "",
        fields=tuple(dict.fromkeys(field for file in files for field in file.fields)),
        formats=_formats(files, options),
        excerpt=first.excerpt if first else b"",
        notices=tuple(notices),
    )
    is_as_stored = all(share.whole == share.size == share.counted for share in shares)
    is_one_text = len(files) == 1 and not files[0].fields and is_as_stored and not sides
    if is_one_text and first and (raw := _editable_text(first)) is not None:
        return replace(document, raw=raw)
    stream = _stream(files, parts, options)
    if sides:
        names = language_names(paths)
        languages = tuple(
            Language(
                name,
                _stream(source, some, options),
                corpus_of_documents(sides[normal_path(path)].documents),
            )
            for name, path, source, (_, some) in zip(names, paths, by_source, mixed, strict=True)
        )
        stream = replace(stream, languages=languages)
    preview = _preview(read_parts(part._replace(weight=1) for part in parts))
    return replace(document, raw=preview, stream=stream)


def _stream(files: list[CorpusFile], parts: list[FilePart], options: ReadOptions) -> Corpus:
    if not options.counts:
        return Corpus(sum(part.size * part.weight for part in parts), partial(read_parts, parts))
    return Corpus.of_counts(
        (word, count * part.weight)
        for file, part in zip(files, parts, strict=True)
        for word, count in file.rows
    )


def _side(given: Side | Path, options: ReadOptions, progress: Progress, notices: list[str]) -> Side:
    """Read a side as its source is read, but whole: a sample would no longer say the same."""
    if isinstance(given, Side):
        return given
    whole = replace(options, counts=False, include=(), weights=(), sample=None, parallel=())
    try:
        text, remarks = read_held_out(given, whole, progress)
    except TooLarge:  # no sample of the corpus would help
        raise BpeVizError(str(too_large(str(given), limits.STORED_FILE))) from None
    notices += remarks
    return Side(text.name, text.documents, text.files)


def _formats(files: list[CorpusFile], options: ReadOptions) -> tuple[tuple[Path, FileFormat], ...]:
    formats = dict(options.own_formats)
    for file in files:
        source, known = file.source, file.format
        is_plain = known.kind in (None, Kind.TEXT) and not known.encoding
        if source.path and (not is_plain or source.suffix in RECORD_SUFFIXES):
            formats[normal_path(source.path)] = known
    return tuple(formats.items())


def _select(path: Path, options: ReadOptions, progress: Progress) -> _Selection:
    """List the files of one path. A file whose format is already settled keeps that format."""
    if not os.path.isdir(path):
        return _Selection(None, [path])
    files, folder = folders.files_in(path, progress), normal_path(path)
    settled = {
        path / file.relative_to(folder): known.kind
        for file, known in options.own_formats.items()
        if known.kind and file.is_relative_to(folder)
    }
    if hidden := settled.keys() - set(files) if settled else ():
        files = sorted([*files, *filter(os.path.isfile, hidden)], key=lambda file: file.parts)
    files = folders.included(path, files, options.include)
    beside = [] if options.include else folders.paperwork_beside_parquet(files)
    paperwork = [file for file in beside if file not in settled]
    if left_out := {*paperwork, *(file for file in settled if settled[file] is Kind.LEFT_OUT)}:
        files = [file for file in files if file not in left_out]
    return _Selection(path, files, paperwork)


def _refuse_idle_weights(selections: Sequence[_Selection], options: ReadOptions) -> None:
    for path, _ in options.weights:
        files = (file for selection in selections for file in selection.files)
        if not any(normal_path(file).is_relative_to(path) for file in files):
            raise BpeVizError(
                f"{shown_name(path)} has a weight, but is no file or folder of the corpus."
            )


def _files(
    selections: Sequence[_Selection],
    options: ReadOptions,
    progress: Progress,
    notices: list[str],
    digests: bool,
) -> Iterator[list[CorpusFile]]:
    """Yield the files of each selection, and add to `notices` what each folder leaves out."""
    room = sys.maxsize if options.sample else limits.CORPUS_BYTES
    most = limits.STORED_FILE if options.counts else room
    room_to_hold = _MOST_HELD
    questions: list[Question] = []
    for folder, found, paperwork in selections:
        files, read, skipped, own = [], [], [], []
        for path in found:
            progress.check()
            source = _source(path, most)
            source = source.held() if source.size <= room_to_hold else source
            is_settled = options.format_of(path).kind is not None
            if folder and not is_settled and folders.is_own_file(path, True, source.data):
                own.append(path)
                continue
            try:
                file = read_file(source, options, progress, most, room_to_hold, digests)
            except NotText as error:
                if folder is None:
                    raise
                skipped.append(folders.Skipped(path, str(error)))
                continue
            except (UnknownEncoding, UnclearHeader) as question:  # asked once, for all such files
                question.paths = (path,)
                questions.append(question.with_traceback(None))
                continue
            room -= file.decoded.size if file.decoded else file.size
            if room < 0:
                raise too_large("The corpus", limits.CORPUS_BYTES)
            room_to_hold -= file.size if file.has_records and file.size <= room_to_hold else 0
            room_to_hold -= len(source.data)
            read.append(path)
            files.append(file)
        if folder is not None:
            if len(selections) == 1 and not (options.formats or questions):
                folders.refuse_paperwork(folder, read, skipped)
            notices += folders.skip_notices(folder, read, skipped)
        if own:
            notices.append(folders.own_files_notice(own))
        if paperwork:
            notices.append(folders.paperwork_notice(paperwork))
        yield files
    if questions:
        raise as_one_question(questions, options)


def as_one_question(questions: list[Question], options: ReadOptions) -> Question:
    """Return the first question, widened to all the files that raise one of its kind."""
    first = questions[0]
    first.options = options
    first.paths = tuple(path for q in questions if type(q) is type(first) for path in q.paths)
    if len(first.paths) > 1:
        first.cause += f" The same goes for {plural(len(first.paths) - 1, 'more file')}."
    return first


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
    return preview_of(head.replace(SEPARATOR, b"\n\n").decode(errors="ignore"))
