"""The corpus in a project file: its text, or the way to its files."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.formats.fields import (
    optional,
    take,
    take_list,
)
from bpe_viz.reading.decoding import known_encoding
from bpe_viz.reading.document import Document, ReadOptions, normal_path, typed_document
from bpe_viz.reading.files import open_corpus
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


def _mix_json(document: Document) -> dict[str, object]:
    """A weight is stored by its source's number, so that it follows a corpus that has moved."""
    options = document.options
    if document.editable or document.held:
        return {}
    weights = []
    for number, source in enumerate(map(normal_path, document.paths)):
        inside = {path: k for path, k in options.weights if path.is_relative_to(source)}
        if (weight := options.weight_of(source)) > 1:
            inside[source] = weight
        weights += [
            {"file": number, "inside": path.relative_to(source).as_posix(), "weight": weight}
            for path, weight in inside.items()
        ]
    stored = {"include": options.include, "weights": weights, "sample": options.sample}
    return {key: value for key, value in stored.items() if value}


def _with_mix(options: ReadOptions, corpus: dict[str, Any], paths: Sequence[Path]) -> ReadOptions:
    weights = []
    for entry in take(corpus, "weights", list, []):
        if not 0 <= (number := take(entry, "file", int)) < len(paths):
            raise BpeVizError(f"It weights source {number + 1}, but the corpus has {len(paths)}.")
        weights.append((paths[number] / take(entry, "inside", str), take(entry, "weight", int)))
    sample = optional(corpus, "sample", int)
    return replace(
        options,
        include=tuple(take_list(corpus, "include", str)),
        weights=tuple(weights),
        sample=None if sample is None else parse_size(sample),
    )


def needs_version_2(document: Document, path: Path) -> bool:
    if len(document.options.fields) > 1 or _mix_json(document):
        return True
    if document.editable or document.held or document.options.version_1_rules:
        return False
    # By version 1's rules, a project would be part of the folder that it lies in.
    is_inside = any(path.resolve().is_relative_to(folder.resolve()) for folder in document.paths)
    return document.beyond_version_1 or is_inside


def corpus_to_json(document: Document, path: Path) -> dict[str, Any]:
    corpus: dict[str, Any] = {
        "name": document.name,
        "counts": document.options.counts,
        "encoding": document.options.encoding,
        "keep_line_ends": document.options.keep_line_ends,
        "field": document.options.field,
    }
    if document.editable or document.held:
        corpus |= {"text": document.held or document.raw}
        corpus |= {"saved_as": document.encoding, "mark": document.mark.hex()}
    else:
        corpus |= {"files": [_relative(file, path.parent) for file in document.paths]}
        corpus |= {"sha256": document.digest} | _mix_json(document)
    return corpus


def corpus_from_json(
    corpus: dict[str, Any],
    version: int,
    folder: Path,
    monitor: Monitor,
    corpus_at: Sequence[Path],
    notices: list[str],
) -> Document:
    has_several_fields = isinstance(corpus.get("field"), list)
    options = ReadOptions(
        counts=take(corpus, "counts", bool, False),
        encoding=optional(corpus, "encoding", str),
        keep_line_ends=take(corpus, "keep_line_ends", bool, False),
        field=(
            take_list(corpus, "field", str)
            if has_several_fields
            else optional(corpus, "field", str)
        ),
    )
    if "files" not in corpus:
        mark = take(corpus, "mark", str, "")
        if mark not in ("", "efbbbf", "fffe", "feff", "fffe0000", "0000feff"):
            raise BpeVizError("The corpus's byte order mark is unknown.")
        document = typed_document(take_text(corpus, "name"), take(corpus, "text", str), options)
        encoding = known_encoding(take(corpus, "saved_as", str, "utf-8"))
        return replace(document, encoding=encoding, mark=bytes.fromhex(mark))
    paths = corpus_at or [folder.absolute() / name for name in take_list(corpus, "files", str)]
    for path in paths:
        if not os.path.isfile(path) and not os.path.isdir(path):
            raise CorpusMoved(
                f"The project's corpus is not at {os.path.normpath(path)}. A large corpus is not "
                "stored in the project, so it must move with it."
            )
    if version > 1:
        return open_corpus(paths, _with_mix(options, corpus, paths), monitor)
    return _version_1_corpus(paths, options, corpus.get("sha256"), monitor, notices)


def _version_1_corpus(
    paths: Sequence[Path],
    options: ReadOptions,
    digest: object,
    monitor: Monitor,
    notices: list[str],
) -> Document:
    """Unchanged files give the text that they gave then, or the stored rounds would not hold."""
    current = None
    with suppress(BpeVizError):  # a fault that is one by both rules is raised below
        current = open_corpus(paths, options, monitor)
    if current and not current.beyond_version_1:
        return current
    try:
        original = open_corpus(paths, replace(options, version_1_rules=True), monitor)
    except BpeVizError:
        if current is None:
            raise
        return current
    if current and original.digest != digest:
        return current
    if not current or (current.digest, current.raw) != (original.digest, original.raw):
        notices.append(
            f"{original.name} was read as it was when the project was saved. "
            "Opened anew as a corpus, it would be read differently."
        )
    return original
