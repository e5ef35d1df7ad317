"""The corpus in a project file: its text, or the way to its files and how they were read."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.corpus.document import Document, LanguageTexts, typed_document
from bpe_viz.corpus.files import open_corpus
from bpe_viz.corpus.parallel import parallel_document, side_without_source
from bpe_viz.files.decoding import known_encoding
from bpe_viz.files.options import FileFormat, Kind, ReadOptions, Side, normal_path, parse_size
from bpe_viz.files.questions import Question
from bpe_viz.files.structs import checked, optional, take


class CorpusMoved(BpeVizError):
    """The project is sound, but the file that it points to is not there."""


class _Place(Struct):
    file: int  # the source's number
    inside: str


class _Weight(_Place):
    weight: int


class _Format(_Place):
    encoding: str | None = None
    kind: Kind | None = None
    fields: tuple[str, ...] = ()
    delimiter: Literal[",", ";", "\t", "|"] | None = None
    padded: bool | None = None
    always_quoted: bool | None = None
    titles: Annotated[int, Meta(ge=0)] | None = None
    header: bool | None = None


class _Side(Struct):
    file: int  # the source's number
    name: str
    documents: tuple[str, ...]


class _Language(Struct):
    name: str
    text: str
    side: str


class _Options(Struct):
    counts: bool = False
    encoding: str | None = None
    keep_line_ends: bool = False
    field: str | list[str] | None = None
    header: bool | None = None
    total_row: str | None = None
    headings: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    sample: int | None = None
    weights: tuple[_Weight, ...] = ()
    formats: tuple[_Format, ...] = ()
    parallel: tuple[_Side, ...] = ()


def valid_text(text: str) -> str:
    """Replace halves of surrogate pairs.

    JSON can spell them, but no file could be saved with one.
    """
    return strict_utf8(text).decode()


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive
        return path.as_posix()


def _places(path: Path, sources: Sequence[Path]) -> Iterator[dict[str, object]]:
    """A file is stored by its source's number, so that it follows a corpus that has moved."""
    for number, source in enumerate(sources):
        if path.is_relative_to(source):
            yield {"file": number, "inside": path.relative_to(source).as_posix()}


def options_to_json(options: ReadOptions, paths: Sequence[Path]) -> dict[str, Any]:
    stored: dict[str, Any] = {
        "counts": options.counts,
        "encoding": options.encoding,
        "keep_line_ends": options.keep_line_ends,
        "field": list(options.fields) if len(options.fields) > 1 else options.field,
        "header": options.header,
        "total_row": options.total_row,
        "headings": list(options.headings),
    }
    if not paths:
        return stored
    sources = list(map(normal_path, paths))
    weights = {source: k for source in sources if (k := options.weight_of(source)) > 1}
    if sides := dict(options.parallel):  # they are short, so the project holds their text
        stored["parallel"] = [
            {"file": number, "name": side.name, "documents": list(side.documents)}
            for number, source in enumerate(sources)
            if isinstance(side := sides.get(source), Side)
        ]
    return stored | {
        "include": list(options.include),
        "sample": options.sample,
        "weights": [
            place | {"weight": weight}
            for path, weight in (dict(options.weights) | weights).items()
            for place in _places(path, sources)
        ],
        "formats": [
            place | _format_to_json(known)
            for path, known in options.own_formats.items()
            for place in _places(path, sources)
        ],
    }


def _format_to_json(known: FileFormat) -> dict[str, object]:
    stored = vars(known) | {"kind": known.kind and known.kind.value, "fields": list(known.fields)}
    return {key: value for key, value in stored.items() if value not in (None, [])}


def options_from_json(corpus: dict[str, Any], paths: Sequence[Path]) -> ReadOptions:
    stored = checked(corpus, _Options, "corpus")
    weights, formats = [], []
    for entry in stored.weights:
        if not 0 <= entry.file < len(paths):
            raise BpeVizError(
                f"It weights source {entry.file + 1}, but the corpus has {len(paths)}."
            )
        weights.append((paths[entry.file] / entry.inside, entry.weight))
    for known in map(structs.asdict, stored.formats):
        if 0 <= (number := known.pop("file")) < len(paths):
            formats.append((paths[number] / known.pop("inside"), FileFormat(**known)))
    parallel = []
    for side in stored.parallel:
        name = valid_text(side.name)
        if not 0 <= side.file < len(paths):
            raise side_without_source(name, f"source {side.file + 1}")
        parallel.append((paths[side.file], Side(name, tuple(map(valid_text, side.documents)))))
    sample = None if stored.sample is None else parse_size(stored.sample)
    changed: dict[str, Any] = {
        "weights": tuple(weights),
        "formats": tuple(formats),
        "sample": sample,
        "parallel": tuple(parallel),
    }
    return ReadOptions(**structs.asdict(stored) | changed)


def corpus_to_json(document: Document, path: Path) -> dict[str, Any]:
    if document.languages:
        return {"name": document.name, "languages": list(map(vars, document.languages))}
    if document.editable or document.held:
        return {
            "name": document.name,
            **options_to_json(document.options, ()),
            "text": document.held or document.raw,
            "saved_as": document.encoding,
            "mark": document.mark.hex(),
        }
    return {
        "name": document.name,
        "files": [_relative(file, path.parent) for file in document.paths],
        "sha256": document.digest,
        **options_to_json(replace(document.options, formats=document.formats), document.paths),
    }


def corpus_paths(corpus: dict[str, Any], folder: Path, moved_to: Sequence[Path]) -> Sequence[Path]:
    """Find the corpus's files. There are none if the project holds the text itself."""
    if "files" not in corpus:
        return ()
    paths = moved_to or [folder.absolute() / name for name in take(corpus, "files", list[str], [])]
    for path in paths:
        if not os.path.isfile(path) and not os.path.isdir(path):
            raise CorpusMoved(
                f"The project's corpus is not at {os.path.normpath(path)}. A large corpus is not "
                "stored in the project, so it must move with it."
            )
    return paths


def has_changed(document: Document, corpus: dict[str, Any]) -> bool:
    return optional(corpus, "sha256", str) not in (None, document.digest)


def corpus_from_json(
    corpus: dict[str, Any], paths: Sequence[Path], progress: Progress, is_answered: bool
) -> Document:
    """`is_answered` says that the user has just said how the files are to be read."""
    options = options_from_json(corpus, paths)
    if stored := take(corpus, "languages", list[_Language], []):
        languages = [LanguageTexts(*map(valid_text, structs.astuple(each))) for each in stored]
        return parallel_document(valid_text(take(corpus, "name", str, "")), languages)
    if "files" not in corpus:
        mark = take(corpus, "mark", str, "")
        if mark not in ("", "efbbbf", "fffe", "feff", "fffe0000", "0000feff"):
            raise BpeVizError("The corpus's byte order mark is unknown.")
        name = valid_text(take(corpus, "name", str, ""))
        document = typed_document(name, take(corpus, "text", str), options)
        encoding = known_encoding(take(corpus, "saved_as", str, "utf-8"))
        return replace(document, encoding=encoding, mark=bytes.fromhex(mark))
    if options.formats and not is_answered:
        with suppress(Question):
            if not has_changed(document := open_corpus(paths, options, progress), corpus):
                return document
        # A file that has changed may have another encoding or header now.
        options = replace(options, formats=())
    return open_corpus(paths, options, progress)
