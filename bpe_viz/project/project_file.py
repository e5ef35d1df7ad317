"""The project file (.bpeviz): versioned JSON with all of a user's work. It holds no code."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core import limits
from bpe_viz.core.base import Base
from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.pairs import Pair
from bpe_viz.core.settings import Settings
from bpe_viz.core.text.corpus import strict_utf8
from bpe_viz.formats.fields import (
    check_version,
    optional,
    settings_from_json,
    settings_to_json,
    take,
    take_list,
)
from bpe_viz.formats.opening import PROJECT_KIND, from_embedded_json, to_embedded_json
from bpe_viz.project.downloads import NotFetched
from bpe_viz.project.importing import is_remote, open_tokenizer
from bpe_viz.project.project_corpus import (
    CorpusMoved,
    corpus_from_json,
    corpus_paths,
    corpus_to_json,
    has_changed,
    options_to_json,
    take_text,
)
from bpe_viz.project.upgrade import upgrade
from bpe_viz.reading.decoding import read_text
from bpe_viz.reading.document import Document
from bpe_viz.reading.literals import parse_json
from bpe_viz.reading.options import ReadOptions
from bpe_viz.reading.questions import Question
from bpe_viz.reading.source import Source
from bpe_viz.story.moment import Beat, Moment

VERSION = 3
MOST_COMPARED = 4  # tokenizers, the user's run among them
_BEATS = "count", "pick", "merge"  # as stored


@dataclass(frozen=True, eq=False)
class NamedTokenizer:
    """An imported tokenizer or a pinned run. One that is not downloaded yet has only its name."""

    name: str
    tokenizer: BaseTokenizer | None
    remote: str | None = None
    files: tuple[Path, ...] = ()  # that it was read from; not stored

    @cached_property
    def stored(self) -> bytes:
        if self.remote or self.tokenizer is None:
            return b"null"
        return to_embedded_json(self.tokenizer)


@dataclass(frozen=True)
class KeptLesson:
    """The lesson that a project was saved in."""

    name: str
    source: str
    page: int  # from 0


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
    lesson: KeptLesson | None = None


def _held_out_json(text: HeldOut) -> dict[str, object]:
    if len(text.documents) > 1:
        return {"name": text.name, "documents": text.documents}
    return {"name": text.name, "text": "".join(text.documents)}


def _held_out(stored: object) -> HeldOut:
    documents = take_list(stored, "documents", str) or [take(stored, "text", str, "")]
    return HeldOut(
        take_text(stored, "name"), tuple(strict_utf8(text).decode() for text in documents)
    )


def _entry_json(entry: NamedTokenizer, compared: bool) -> bytes:
    name, flag, remote = map(json.dumps, (entry.name, compared, entry.remote))
    head = f'{{"name": {name}, "compared": {flag}, "remote": {remote}, "data": '
    return b"".join([head.encode(), entry.stored, b"}"])


@lru_cache(maxsize=1)  # so that each autosave need not write it out again
def _as_entry(base: Base) -> NamedTokenizer:
    return NamedTokenizer(base.name, base.snapshot, base.remote)


def _base_json(base: Base, entries: Sequence[NamedTokenizer]) -> bytes:
    """Its index among the open tokenizers, or else an entry of its own."""
    for index, entry in enumerate(entries):
        if entry.tokenizer is base.snapshot:
            return b"%d" % index
    return _entry_json(_as_entry(base), compared=False)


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
    if type(stored) is int and 0 <= stored < len(entries):
        entry = entries[stored]
    else:
        entry = _entry(stored, monitor, notices)
    base = entry.tokenizer and Base.of(entry.name, entry.tokenizer, entry.remote)
    return replace(settings, base=base or entry.name)


def to_bytes(project: Project, path: Path) -> bytes:
    moment = project.moment
    head: dict[str, object] = {"format": PROJECT_KIND, "version": VERSION}
    if lesson := project.lesson:  # early, where `kind_of` looks for it
        head["lesson"] = {"name": lesson.name, "page": lesson.page + 1, "source": lesson.source}
    head |= {
        "corpus": corpus_to_json(project.document, path),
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
    # Unlike `str.join`, `bytes.join` lets the window run meanwhile.
    members = {key: json.dumps(value, indent=1).replace("\n", "\n ") for key, value in head.items()}
    small = ",\n".join(f' "{key}": {value}' for key, value in members.items())
    entries = [_entry_json(entry, entry in project.compared) for entry in project.tokenizers]
    pieces = [b"{\n", small.encode(), b',\n "tokenizers": [', b", ".join(entries), b"]"]
    if isinstance(project.settings.base, Base):
        pieces += [b',\n "base": ', _base_json(project.settings.base, project.tokenizers)]
    data = b"".join([*pieces, b"\n}\n"])
    if len(data) > limits.STORED_FILE:
        raise BpeVizError(
            "The project would be larger than the limit of 256 MB. "
            "Remove a tokenizer or a held-out text."
        )
    return data


def load(
    path: Path,
    monitor: Monitor,
    corpus_at: Sequence[Path] = (),
    answer: ReadOptions | None = None,
) -> tuple[Project, list[str]]:
    """Return the project, and notices about it.

    `corpus_at` stands in for a corpus that has moved, and `answer` settles the `Question` about
    its files that an earlier call raised.
    """
    try:
        text = read_text(Source.of(path, limits.STORED_FILE))[0]
    except Question as error:  # a project is always UTF-8, so there is nothing to ask
        raise BpeVizError(str(error)) from None
    try:
        stored = parse_json(text)
        if not isinstance(stored, dict) or stored.get("format") != PROJECT_KIND:
            raise BpeVizError("It is not a bpe-viz project.")
        check_version(stored, VERSION)
        paths = corpus_paths(take(stored, "corpus", dict), path.parent, corpus_at)
        if answer:
            stored["corpus"] |= options_to_json(answer, paths)
        if stored["version"] < VERSION:
            stored = upgrade(stored, paths, monitor)
        return _from_json(stored, paths, monitor, answer is not None)
    except (CorpusMoved, Question):
        raise
    except BpeVizError as error:
        raise BpeVizError(f"{path} cannot be opened. {error}") from None


def _from_json(
    stored: dict[str, Any], paths: Sequence[Path], monitor: Monitor, is_answered: bool
) -> tuple[Project, list[str]]:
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
        try_it=take_text(stored, "try_it")[: limits.TRY_IT_CHARACTERS],
        tokenizers=tuple(entries),
        compared=tuple(compared[:MOST_COMPARED]),
        texts=tuple(map(_held_out, take(stored, "texts", list, []))),
        origin=Path(origin) if origin else None,
        lesson=_lesson(optional(stored, "lesson", dict)),
        document=corpus_from_json(corpus, paths, monitor, is_answered),
    )
    if has_changed(project.document, corpus):
        notices.append(
            f"{project.document.name} has changed since the project was saved, so the rounds may "
            "differ." + (" The forced rounds were left out." if forced else "")
        )
        project = replace(project, forced=())
    return project, notices


def _lesson(stored: dict[str, Any] | None) -> KeptLesson | None:
    if stored is None:
        return None
    page = take(stored, "page", int, 1) - 1
    return KeptLesson(take_text(stored, "name"), take_text(stored, "source"), page)


def _moment(stored: dict[str, Any]) -> Moment:
    round, progress = take(stored, "round", int, 1), take(stored, "progress", float, 0.0)
    beat = take(stored, "beat", str, "count").lower()
    if beat not in _BEATS or not 0 < round <= 2 * limits.TOKENS or not 0 <= progress <= 1:
        raise BpeVizError("The position is out of range.")
    return Moment(Moment.after(round, Beat(_BEATS.index(beat))).beats - 1 + progress)


def _entry(stored: object, monitor: Monitor, notices: list[str]) -> NamedTokenizer:
    name, remote = take_text(stored, "name"), optional(stored, "remote", str)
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
