"""The project file (.bpeviz): versioned JSON with all of a user's work. It holds no code."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, cast

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core import limits
from bpe_viz.core.base import Base
from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.pairs import Pair
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import as_snapshot
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.formats.fields import (
    check_version,
    is_beyond_version_1,
    optional,
    settings_from_json,
    settings_to_json,
    take,
    take_list,
)
from bpe_viz.formats.native import version_for
from bpe_viz.formats.opening import PROJECT_KIND, from_embedded_json, to_embedded_json
from bpe_viz.project.downloads import NotFetched
from bpe_viz.project.importing import is_remote, open_tokenizer
from bpe_viz.reading.decoding import known_encoding, read_text
from bpe_viz.reading.document import Document, ReadOptions, normal_path, typed_document
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.literals import parse_json
from bpe_viz.reading.sizes import parse_size
from bpe_viz.reading.source import Source
from bpe_viz.story.moment import Beat, Moment

VERSION = 2  # the newest; a project is written in the oldest version that can hold it
_BEATS = "count", "pick", "merge"  # as stored


class CorpusMoved(BpeVizError):
    """The project is sound, but the file that it points to is not there."""


@dataclass(frozen=True, eq=False)
class NamedTokenizer:
    """An imported tokenizer or a pinned run. One that is not downloaded yet has only its name."""

    name: str
    tokenizer: BaseTokenizer | None
    remote: str | None = None
    files: tuple[Path, ...] = ()  # that it was read from; not stored

    @cached_property
    def stored(self) -> str:
        if self.remote or self.tokenizer is None:
            return "null"
        return to_embedded_json(self.tokenizer)


@dataclass(frozen=True, kw_only=True)
class Project:
    document: Document
    settings: Settings = field(default_factory=Settings)
    forced: tuple[tuple[int, Pair], ...] = ()
    moment: Moment = field(default_factory=Moment)
    try_it: str = ""
    tokenizers: tuple[NamedTokenizer, ...] = ()
    compared: tuple[NamedTokenizer | None, ...] = (None,)  # None is the user's run
    texts: tuple[HeldOut, ...] = ()
    origin: Path | None = None  # of an autosave: the file that the work belongs to


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive
        return path.as_posix()


def _held_out_json(text: HeldOut) -> dict[str, object]:
    if len(text.documents) > 1:
        return {"name": text.name, "documents": text.documents}
    return {"name": text.name, "text": "".join(text.documents)}


def _held_out(stored: object) -> HeldOut:
    documents = take_list(stored, "documents", str) or [take(stored, "text", str, "")]
    return HeldOut(_text(stored, "name"), tuple(strict_utf8(text).decode() for text in documents))


def _entry_json(entry: NamedTokenizer, compared: bool) -> str:
    name, flag, remote = map(json.dumps, (entry.name, compared, entry.remote))
    return f'{{"name": {name}, "compared": {flag}, "remote": {remote}, "data": {entry.stored}}}'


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


@lru_cache(maxsize=1)  # so that each autosave need not write it out again
def _as_entry(base: Base) -> NamedTokenizer:
    return NamedTokenizer(base.name, base.snapshot, base.remote)


def _base_json(base: Base, entries: Sequence[NamedTokenizer]) -> str:
    """Its place among the open tokenizers, or else an entry of its own."""
    places = (at for at, entry in enumerate(entries) if entry.tokenizer is base.snapshot)
    return next(map(str, places), None) or _entry_json(_as_entry(base), False)


def _with_base(
    settings: Settings,
    stored: object,
    entries: Sequence[NamedTokenizer],
    monitor: Monitor,
    notices: list[str],
) -> Settings:
    """One that is not downloaded yet keeps only its name, and training says so."""
    if stored is None:
        return settings
    is_open = type(stored) is int and 0 <= stored < len(entries)
    entry = entries[cast(int, stored)] if is_open else _entry(stored, monitor, notices)
    base = entry.tokenizer and Base.of(entry.name, entry.tokenizer, entry.remote)
    return replace(settings, base=base or entry.name)


def _version_for(project: Project, path: Path) -> int:
    document = project.document
    snapshots = list(filter(None, (as_snapshot(entry.tokenizer) for entry in project.tokenizers)))
    if any(version_for(snapshot) > 1 for snapshot in snapshots):
        return 2
    if is_beyond_version_1(project.settings) or len(document.options.fields) > 1:
        return 2
    if any(len(text.documents) > 1 for text in project.texts):
        return 2
    if _mix_json(document):
        return 2
    if document.editable or document.held or document.options.version_1_rules:
        return 1
    # By version 1's rules, a project would be part of the folder that it lies in.
    is_inside = any(path.resolve().is_relative_to(folder.resolve()) for folder in document.paths)
    return 2 if document.beyond_version_1 or is_inside else 1


def to_bytes(project: Project, path: Path) -> bytes:
    document, moment = project.document, project.moment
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
    head = {
        "format": PROJECT_KIND,
        "version": _version_for(project, path),
        "corpus": corpus,
        "settings": settings_to_json(project.settings),
        "forced": [{"round": k, "left": a, "right": b} for k, (a, b) in project.forced],
        "position": {
            "round": moment.round,
            "beat": _BEATS[moment.beat],
            "progress": moment.progress,
        },
        "try_it": project.try_it,
        "texts": [_held_out_json(text) for text in project.texts],
        "run_compared": None in project.compared,
    } | ({"origin": str(project.origin)} if project.origin else {})
    # The tokenizers are JSON already, and can be large, so the outer object is joined by hand.
    members = {key: json.dumps(value, indent=1).replace("\n", "\n ") for key, value in head.items()}
    entries = (_entry_json(entry, entry in project.compared) for entry in project.tokenizers)
    members["tokenizers"] = f"[{', '.join(entries)}]"
    if isinstance(project.settings.base, Base):
        members["base"] = _base_json(project.settings.base, project.tokenizers)
    body = ",\n".join(f' "{key}": {value}' for key, value in members.items())
    data = f"{{\n{body}\n}}\n".encode()
    if len(data) > limits.STORED_FILE:
        raise BpeVizError(
            "The project would be larger than the limit of 256 MB. "
            "Remove a tokenizer or a held-out text."
        )
    return data


def load(path: Path, monitor: Monitor, corpus_at: Sequence[Path] = ()) -> tuple[Project, list[str]]:
    """The project and notices about it. `corpus_at` stands in for a corpus that has moved."""
    text = read_text(Source.of(path, limits.STORED_FILE))[0]
    try:
        return _from_json(parse_json(text), path.parent, monitor, corpus_at)
    except CorpusMoved:
        raise
    except BpeVizError as error:
        raise BpeVizError(f"{path} cannot be opened. {error}") from None


def _from_json(
    stored: Any, folder: Path, monitor: Monitor, corpus_at: Sequence[Path]
) -> tuple[Project, list[str]]:
    if not isinstance(stored, dict) or stored.get("format") != PROJECT_KIND:
        raise BpeVizError("It is not a bpe-viz project.")
    check_version(stored, VERSION)
    notices: list[str] = []
    forced = tuple(
        (take(entry, "round", int), (take(entry, "left", int), take(entry, "right", int)))
        for entry in take(stored, "forced", list, [])
    )
    if any(not 0 <= number <= limits.TOKENS for k, pair in forced for number in (k, *pair)):
        raise BpeVizError("A forced round is out of range.")
    listed = take(stored, "tokenizers", list, [])
    entries = [_entry(entry, monitor, notices) for entry in listed]
    compared: list[NamedTokenizer | None] = (
        [None] if take(stored, "run_compared", bool, True) else []
    )
    compared += (e for e, entry in zip(entries, listed, strict=True) if entry.get("compared"))
    origin, corpus = optional(stored, "origin", str), take(stored, "corpus", dict)
    settings = settings_from_json(take(stored, "settings", dict))
    project = Project(
        settings=_with_base(settings, stored.get("base"), entries, monitor, notices),
        forced=forced,
        moment=_moment(take(stored, "position", dict, {})),
        try_it=_text(stored, "try_it")[: limits.TRY_IT_CHARACTERS],
        tokenizers=tuple(entries),
        compared=tuple(compared[:4]),
        texts=tuple(map(_held_out, take(stored, "texts", list, []))),
        origin=Path(origin) if origin else None,
        document=_document(corpus, stored["version"], folder, monitor, corpus_at, notices),
    )
    if project.document.digest != corpus.get("sha256", ""):
        notices.append(
            f"{project.document.name} has changed since the project was saved, so the rounds may "
            "differ." + (" The forced rounds were left out." if forced else "")
        )
        project = replace(project, forced=())
    return project, notices


def _text(source: object, name: str) -> str:
    return strict_utf8(take(source, name, str, "")).decode()


def _moment(stored: dict[str, Any]) -> Moment:
    round, progress = take(stored, "round", int, 1), take(stored, "progress", float, 0.0)
    beat = take(stored, "beat", str, "count").lower()
    if beat not in _BEATS or not 0 < round <= 2 * limits.TOKENS or not 0 <= progress <= 1:
        raise BpeVizError("The position is out of range.")
    return Moment(Moment.after(round, Beat(_BEATS.index(beat))).beats - 1 + progress)


def _entry(stored: object, monitor: Monitor, notices: list[str]) -> NamedTokenizer:
    name, remote = _text(stored, "name"), optional(stored, "remote", str)
    if remote is None:
        return NamedTokenizer(name, from_embedded_json(take(stored, "data", dict)))
    if not is_remote(remote):
        raise BpeVizError(f"{remote!r} is not the name of a published tokenizer.")
    try:
        found = open_tokenizer(remote, monitor=monitor, online=False, allow_encode_only=True)
    except NotFetched as error:
        notices.append(f"{error} The Compare tab can fetch it.")
        return NamedTokenizer(name, None, remote)
    return NamedTokenizer(name, found.tokenizer, remote)


def _document(
    corpus: dict[str, Any],
    version: int,
    folder: Path,
    monitor: Monitor,
    corpus_at: Sequence[Path],
    notices: list[str],
) -> Document:
    has_several_fields = isinstance(corpus.get("field"), list)
    options = ReadOptions(
        take(corpus, "counts", bool, False),
        optional(corpus, "encoding", str),
        take(corpus, "keep_line_ends", bool, False),
        take_list(corpus, "field", str) if has_several_fields else optional(corpus, "field", str),
    )
    if "files" not in corpus:
        mark = take(corpus, "mark", str, "")
        if mark not in ("", "efbbbf", "fffe", "feff", "fffe0000", "0000feff"):
            raise BpeVizError("The corpus's byte order mark is unknown.")
        document = typed_document(_text(corpus, "name"), take(corpus, "text", str), options)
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
