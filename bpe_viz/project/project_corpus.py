"""The corpus in a project file: its text, or the way to its files and how they were read."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.formats.fields import optional, take, take_list
from bpe_viz.reading.decoding import known_encoding
from bpe_viz.reading.document import Document, typed_document
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.options import FileFormat, Kind, ReadOptions, normal_path
from bpe_viz.reading.questions import Question
from bpe_viz.reading.sizes import parse_size


class CorpusMoved(BpeVizError):
    """The project is sound, but the file that it points to is not there."""


def take_text(source: object, name: str) -> str:
    return strict_utf8(take(source, name, str, "")).decode()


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
    stored = {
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


def _format_from_json(stored: object) -> FileFormat:
    kind, delimiter = optional(stored, "kind", str), optional(stored, "delimiter", str)
    titles = optional(stored, "titles", int)
    if kind not in (None, *Kind) or delimiter not in (None, *",;\t|") or (titles or 0) < 0:
        raise BpeVizError("The format of one of its corpus files is unknown.")
    return FileFormat(
        encoding=optional(stored, "encoding", str),
        kind=Kind(kind) if kind else None,
        fields=tuple(take_list(stored, "fields", str)),
        delimiter=delimiter,
        padded=optional(stored, "padded", bool),
        always_quoted=optional(stored, "always_quoted", bool),
        titles=titles,
        header=optional(stored, "header", bool),
    )


def options_from_json(corpus: dict[str, Any], paths: Sequence[Path]) -> ReadOptions:
    weights = []
    for entry in take(corpus, "weights", list, []):
        if not 0 <= (number := take(entry, "file", int)) < len(paths):
            raise BpeVizError(f"It weights source {number + 1}, but the corpus has {len(paths)}.")
        weights.append((paths[number] / take(entry, "inside", str), take(entry, "weight", int)))
    formats = [
        (paths[number] / take(entry, "inside", str), _format_from_json(entry))
        for entry in take(corpus, "formats", list, [])
        if 0 <= (number := take(entry, "file", int)) < len(paths)
    ]
    has_several = isinstance(corpus.get("field"), list)
    sample = optional(corpus, "sample", int)
    return ReadOptions(
        counts=take(corpus, "counts", bool, False),
        encoding=optional(corpus, "encoding", str),
        keep_line_ends=take(corpus, "keep_line_ends", bool, False),
        formats=tuple(formats),
        field=take_list(corpus, "field", str) if has_several else optional(corpus, "field", str),
        header=optional(corpus, "header", bool),
        total_row=optional(corpus, "total_row", str),
        headings=tuple(take_list(corpus, "headings", str)),
        include=tuple(take_list(corpus, "include", str)),
        weights=tuple(weights),
        sample=None if sample is None else parse_size(sample),
    )


def corpus_to_json(document: Document, path: Path) -> dict[str, Any]:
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
    """There are none if the project holds the text itself."""
    if "files" not in corpus:
        return ()
    paths = moved_to or [folder.absolute() / name for name in take_list(corpus, "files", str)]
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
    corpus: dict[str, Any], paths: Sequence[Path], monitor: Monitor, is_answered: bool
) -> Document:
    """`is_answered` says that the user has just said how the files are to be read."""
    options = options_from_json(corpus, paths)
    if "files" not in corpus:
        mark = take(corpus, "mark", str, "")
        if mark not in ("", "efbbbf", "fffe", "feff", "fffe0000", "0000feff"):
            raise BpeVizError("The corpus's byte order mark is unknown.")
        document = typed_document(take_text(corpus, "name"), take(corpus, "text", str), options)
        encoding = known_encoding(take(corpus, "saved_as", str, "utf-8"))
        return replace(document, encoding=encoding, mark=bytes.fromhex(mark))
    if options.formats and not is_answered:
        with suppress(Question):
            if not has_changed(document := open_corpus(paths, options, monitor), corpus):
                return document
        # A file that has changed may have another encoding or header now.
        options = replace(options, formats=())
    return open_corpus(paths, options, monitor)
