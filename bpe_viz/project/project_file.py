"""The project file (.bpeviz): versioned JSON with all of a user's work. It holds no code."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.corpus.document import Document
from bpe_viz.files.decoding import read_text
from bpe_viz.files.literals import parse_json
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.questions import Question
from bpe_viz.files.source import Source
from bpe_viz.files.structs import check_version, checked, take
from bpe_viz.formats.chat.conversation import Conversation
from bpe_viz.formats.common.stored_settings import settings_from_json, settings_to_json
from bpe_viz.formats.opening import PROJECT_KIND, from_embedded_json, to_embedded_json
from bpe_viz.project.importing.downloads import NotFetched
from bpe_viz.project.importing.opening import is_remote, open_tokenizer
from bpe_viz.project.project_corpus import (
    CorpusMoved,
    corpus_from_json,
    corpus_paths,
    corpus_to_json,
    has_changed,
    options_to_json,
    valid_text,
)
from bpe_viz.project.upgrade import upgrade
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
    chat: Conversation | None = None  # Try it's, unless that is the sample
    tokenizers: tuple[NamedTokenizer, ...] = ()
    shown: NamedTokenizer | None = field(default=None, compare=False)  # None is the user's run
    compared: tuple[NamedTokenizer | None, ...] = (None,)  # None is the user's run
    texts: tuple[HeldOut, ...] = ()
    origin: Path | None = None  # of an autosave: the file that the work belongs to
    lesson: KeptLesson | None = None


# The file's fields. Their names are part of the format.

_Id = Annotated[int, Meta(ge=0, le=limits.TOKENS)]


class _Forced(Struct):
    round: _Id
    left: _Id
    right: _Id


class _Position(Struct, frozen=True):
    round: Annotated[int, Meta(gt=0, le=2 * limits.TOKENS)] = 1
    beat: str = "count"
    progress: Annotated[float, Meta(ge=0, le=1)] = 0.0


class _Text(Struct):
    name: str = ""
    text: str = ""
    documents: tuple[str, ...] = ()
    parallel: bool = False


class _Entry(Struct):
    name: str = ""
    compared: bool = False
    remote: str | None = None
    data: Any = None


class _Lesson(Struct):
    name: str = ""
    source: str = ""
    page: int = 1


class _File(Struct):
    corpus: dict[str, Any]
    settings: dict[str, Any]
    base: int | _Entry | None = None
    forced: tuple[_Forced, ...] = ()
    position: _Position = _Position()
    try_it: str = ""
    chat: dict[str, Any] | None = None
    texts: tuple[_Text, ...] = ()
    tokenizers: tuple[_Entry, ...] = ()
    shown: int | None = None
    run_compared: bool = True
    lesson: _Lesson | None = None
    origin: str | None = None


def _held_out_json(text: HeldOut) -> dict[str, object]:
    head: dict[str, object] = {"name": text.name} | ({"parallel": True} if text.parallel else {})
    if len(text.documents) > 1:
        return head | {"documents": text.documents}
    return head | {"text": "".join(text.documents)}


def _entry_json(entry: NamedTokenizer, compared: bool) -> bytes:
    name, flag, remote = map(json.dumps, (entry.name, compared, entry.remote))
    head = f'{{"name": {name}, "compared": {flag}, "remote": {remote}, "data": '
    return b"".join([head.encode(), entry.stored, b"}"])


@lru_cache(maxsize=1)  # so that each autosave need not write it out again
def _as_entry(base: Base) -> NamedTokenizer:
    return NamedTokenizer(base.name, base.snapshot, base.remote)


def _base_json(base: Base, entries: Sequence[NamedTokenizer]) -> bytes:
    """Store the base by its place among the open tokenizers, or else as an entry of its own."""
    for index, entry in enumerate(entries):
        if entry.tokenizer is base.snapshot:
            return b"%d" % index
    return _entry_json(_as_entry(base), compared=False)


def _with_base(
    settings: Settings,
    stored: int | _Entry | None,
    entries: Sequence[NamedTokenizer],
    progress: Progress,
    notices: list[str],
) -> Settings:
    """A base that is not downloaded yet keeps only its name, and training says so."""
    if stored is None:
        return settings
    if isinstance(stored, int) and not 0 <= stored < len(entries):
        raise BpeVizError("Its base is not among its tokenizers.")
    entry = entries[stored] if isinstance(stored, int) else _entry(stored, progress, notices)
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
    if project.shown:
        head["shown"] = project.tokenizers.index(project.shown)
    # Without a tokenizer to show it, a chat would travel in a shared project unseen.
    if project.chat and (project.tokenizers or project.settings.base):
        head["chat"] = project.chat.to_dict()
    # The tokenizers are JSON already, and can be large, so the outer object is joined by hand.
    small = json.dumps(head, indent=1).removesuffix("\n}")
    entries = [_entry_json(entry, entry in project.compared) for entry in project.tokenizers]
    pieces = [small.encode(), b',\n "tokenizers": [', b", ".join(entries), b"]"]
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
    progress: Progress,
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
            stored = upgrade(stored, paths, progress)
        return _from_json(stored, paths, progress, answer is not None)
    except (CorpusMoved, Question):
        raise
    except BpeVizError as error:
        raise BpeVizError(f"{path} cannot be opened. {error}") from None


def _from_json(
    document: dict[str, Any], paths: Sequence[Path], progress: Progress, is_answered: bool
) -> tuple[Project, list[str]]:
    stored, notices = checked(document, _File), list[str]()
    entries = [_entry(entry, progress, notices) for entry in stored.tokenizers]
    compared: list[NamedTokenizer | None] = [None] if stored.run_compared else []
    compared += (e for e, entry in zip(entries, stored.tokenizers, strict=True) if entry.compared)
    settings, lesson = settings_from_json(stored.settings), stored.lesson
    project = Project(
        settings=_with_base(settings, stored.base, entries, progress, notices),
        forced=tuple((each.round, (each.left, each.right)) for each in stored.forced),
        moment=_moment(stored.position),
        try_it=valid_text(stored.try_it)[: limits.TRY_IT_CHARACTERS],
        chat=None if stored.chat is None else Conversation.of(stored.chat),
        tokenizers=tuple(entries),
        shown=next((e for at, e in enumerate(entries) if at == stored.shown and e.tokenizer), None),
        compared=tuple(compared[:MOST_COMPARED]),
        texts=tuple(
            HeldOut(
                valid_text(text.name),
                tuple(map(valid_text, text.documents or [text.text])),
                parallel=text.parallel,
            )
            for text in stored.texts
        ),
        origin=Path(stored.origin) if stored.origin else None,
        lesson=None
        if lesson is None
        else KeptLesson(valid_text(lesson.name), valid_text(lesson.source), lesson.page - 1),
        document=corpus_from_json(stored.corpus, paths, progress, is_answered),
    )
    if has_changed(project.document, stored.corpus):
        notices.append(
            f"{project.document.name} has changed since the project was saved, so the rounds may "
            "differ." + (" The forced rounds were left out." if project.forced else "")
        )
        project = replace(project, forced=())
    return project, notices


def _moment(position: _Position) -> Moment:
    if position.beat.lower() not in _BEATS:
        raise BpeVizError("The position is out of range.")
    beat = Beat(_BEATS.index(position.beat.lower()))
    return Moment(Moment.after(position.round, beat).beats - 1 + position.progress)


def _entry(stored: _Entry, progress: Progress, notices: list[str]) -> NamedTokenizer:
    name, remote = valid_text(stored.name), stored.remote
    if remote is None:
        return NamedTokenizer(name, from_embedded_json(checked(stored.data, dict, "data")))
    if not is_remote(remote):
        raise BpeVizError(f"{remote!r} is not the name of a published tokenizer.")
    try:
        found = open_tokenizer(remote, progress=progress, online=False, allow_encode_only=True)
    except NotFetched as error:
        notices.append(f"{error} The Compare tab can fetch it.")
        return NamedTokenizer(name, None, remote)
    return NamedTokenizer(name, found.tokenizer, remote)
