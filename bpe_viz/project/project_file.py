"""The project file (.bpeviz): versioned JSON with all of a user's work. It holds no code."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.core.vocabulary import Pair
from bpe_viz.formats import native
from bpe_viz.formats.encode_only import EncodeOnlyTokenizer
from bpe_viz.formats.fields import (
    check_version,
    optional,
    settings_from_json,
    settings_to_json,
    take,
    take_list,
)
from bpe_viz.formats.importing import from_json, is_remote, open_tokenizer
from bpe_viz.formats.published import NotFetched
from bpe_viz.reading.decoding import known_encoding, read_text
from bpe_viz.reading.document import Document, ReadOptions, typed_document
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.literals import parse_json
from bpe_viz.reading.source import Source
from bpe_viz.story.frame import Beat, Moment

KIND = "bpe-viz-project"
VERSION = 1
SUFFIX = ".bpeviz"


class CorpusMoved(BpeVizError):
    """The project is sound, but the file that it points to is not there."""


@dataclass(frozen=True, eq=False)
class NamedTokenizer:
    """An imported tokenizer or a pinned run. One that is not downloaded yet has only its name."""

    name: str
    tokenizer: Snapshot | EncodeOnlyTokenizer | None
    remote: str | None = None

    @cached_property
    def stored(self) -> str:
        if self.remote or self.tokenizer is None:
            return "null"
        if isinstance(self.tokenizer, EncodeOnlyTokenizer):
            return json.dumps(self.tokenizer.document)
        return native.to_text(self.tokenizer)


@dataclass(frozen=True, kw_only=True)
class Project:
    document: Document
    settings: Settings = field(default_factory=Settings)
    forced: tuple[tuple[int, Pair], ...] = ()
    moment: Moment = field(default_factory=Moment)
    try_it: str = ""
    tokenizers: tuple[NamedTokenizer, ...] = ()
    compared: tuple[NamedTokenizer | None, ...] = (None,)  # None is the user's run
    texts: tuple[tuple[str, str], ...] = ()  # held-out texts, with their names
    origin: Path | None = None  # of an autosave: the file that the work belongs to


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive
        return path.as_posix()


def to_bytes(project: Project, path: Path) -> bytes:
    document, moment = project.document, project.moment
    corpus: dict[str, Any] = {"name": document.name, **asdict(document.options)}
    if document.editable or document.held:
        corpus |= {"text": document.held or document.raw}
        corpus |= {"saved_as": document.encoding, "mark": document.mark.hex()}
    else:
        corpus |= {"files": [_relative(file, path.parent) for file in document.paths]}
        corpus |= {"sha256": document.digest}
    head = {
        "format": KIND,
        "version": VERSION,
        "corpus": corpus,
        "settings": settings_to_json(project.settings),
        "forced": [{"round": k, "left": a, "right": b} for k, (a, b) in project.forced],
        "position": {
            "round": moment.round,
            "beat": moment.beat.name.lower(),
            "progress": moment.progress,
        },
        "try_it": project.try_it,
        "texts": [{"name": name, "text": text} for name, text in project.texts],
        "run_compared": None in project.compared,
    } | ({"origin": str(project.origin)} if project.origin else {})
    entries = [
        json.dumps({"name": e.name, "compared": e in project.compared, "remote": e.remote})[:-1]
        + f', "data": {e.stored}}}'
        for e in project.tokenizers
    ]
    data = (
        f'{json.dumps(head, indent=1)[:-2]},\n "tokenizers": [{", ".join(entries)}]\n}}\n'.encode()
    )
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
    if not isinstance(stored, dict) or stored.get("format") != KIND:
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
    compared = [e for e, entry in zip(entries, listed, strict=True) if entry.get("compared")]
    origin, corpus = optional(stored, "origin", str), take(stored, "corpus", dict)
    project = Project(
        settings=settings_from_json(take(stored, "settings", dict)),
        forced=forced,
        moment=_moment(take(stored, "position", dict, {})),
        try_it=_text(stored, "try_it")[: limits.TRY_IT_CHARACTERS],
        tokenizers=tuple(entries),
        compared=((None,) * take(stored, "run_compared", bool, True) + tuple(compared))[:4],
        texts=tuple((_text(t, "name"), _text(t, "text")) for t in take(stored, "texts", list, [])),
        origin=Path(origin) if origin else None,
        document=_document(corpus, folder, monitor, corpus_at),
    )
    if project.document.digest != corpus.get("sha256", ""):
        notices.append(
            f"{project.document.name} has changed since the project was saved, so the rounds may "
            "differ." + " The forced rounds were left out." * bool(forced)
        )
        project = replace(project, forced=())
    return project, notices


def _text(source: object, name: str) -> str:
    return strict_utf8(take(source, name, str, "")).decode()


def _moment(stored: dict[str, Any]) -> Moment:
    round, progress = take(stored, "round", int, 1), take(stored, "progress", float, 0.0)
    beat = Beat.__members__.get(take(stored, "beat", str, "count").upper())
    if beat is None or not 0 < round <= 2 * limits.TOKENS or not 0 <= progress <= 1:
        raise BpeVizError("The position is out of range.")
    return Moment(Moment.after(round, beat).beats - 1 + progress)


def _entry(stored: object, monitor: Monitor, notices: list[str]) -> NamedTokenizer:
    name, remote = _text(stored, "name"), optional(stored, "remote", str)
    if remote is None:
        return NamedTokenizer(name, from_json(take(stored, "data", dict), external=True))
    if not is_remote(remote):
        raise BpeVizError(f"{remote!r} is not the name of a published tokenizer.")
    try:
        found = open_tokenizer(remote, monitor=monitor, online=False, external=True)
    except NotFetched as error:
        notices.append(f"{error} The Compare tab can fetch it.")
        return NamedTokenizer(name, None, remote)
    return NamedTokenizer(name, found.tokenizer, remote)


def _document(
    corpus: dict[str, Any], folder: Path, monitor: Monitor, corpus_at: Sequence[Path]
) -> Document:
    options = ReadOptions(
        take(corpus, "counts", bool, False),
        optional(corpus, "encoding", str),
        take(corpus, "keep_line_ends", bool, False),
        optional(corpus, "field", str),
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
    return open_corpus(paths, options, monitor)
