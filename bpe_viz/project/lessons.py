"""Lessons and samples, from resources/. A caption's figures are computed, never typed in."""

import os
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.core.bpe.history import History
from bpe_viz.core.corpus_words import words_of
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.run import history_of
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.unigram.history import PruneHistory
from bpe_viz.project import hub_address
from bpe_viz.project.importing import is_remote
from bpe_viz.project.lesson_facts import Scene, check_round, filled, id_of
from bpe_viz.project.lesson_file import (
    BEAT_BY_NAME,
    CORPUS_KEYS,
    check_choice,
    parsed,
    read_source,
    settings_of,
)
from bpe_viz.project.lesson_lines import Location, Mistake, at, naming_lines
from bpe_viz.project.lesson_page import Lesson, Page, Show
from bpe_viz.project.paths import resource
from bpe_viz.project.project_file import NamedTokenizer, Project
from bpe_viz.reading.document import Document
from bpe_viz.reading.options import ReadOptions
from bpe_viz.story.moment import Moment
from bpe_viz.story.sample_line import SAMPLE_SENTENCE

SAMPLES = {
    "harbour": "Harbour (short)",
    "prose": "Prose",
    "python-code": "Python code",
    "languages": "Several languages (model-translated)",
    "dna": "DNA (made up)",
}
_VIEWS = {Show.COMPARISON: ("text", "texts", "vocabularies"), Show.ENCODING: ("", "longest")}


@cache
def languages() -> dict[str, str]:
    return tomllib.loads(resource("languages.toml").read_text("utf-8"))


def translation(language: str) -> HeldOut:
    return HeldOut.of(language, languages()[language])


@cache
def translations() -> tuple[HeldOut, ...]:
    """One paragraph in every language."""
    return tuple(map(translation, languages()))


def sample(name: str) -> Document:
    if name == "languages":
        return Document("languages.txt", "\n\n".join(languages().values()) + "\n")
    return Document(f"{name}.txt", resource("samples", f"{name}.txt").read_text("utf-8"))


def opening_project() -> Project:
    return Project(document=sample("harbour"), try_it=SAMPLE_SENTENCE)


@cache
def _sources() -> dict[str, str]:
    """By name, in the course's order. A file is named ORDER-NAME.toml."""
    files = sorted(resource("lessons").glob("*.toml"))
    return {file.stem.partition("-")[2]: file.read_text("utf-8") for file in files}


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    return {name: tomllib.loads(source) for name, source in _sources().items()}


def _file_of(name: str | Path) -> Path | None:
    """None for a built-in lesson."""
    if name in _sources():
        return None
    path = Path(name)
    if isinstance(name, str) and not (path.suffix or len(path.parts) > 1 or os.path.isfile(path)):
        raise BpeVizError(f"There is no lesson {name!r}. The lessons: {', '.join(_sources())}.")
    return path.absolute()


def stored_lesson(name: str | Path) -> dict[str, Any]:
    path = _file_of(name)
    return _checked(read_source(path), path.name) if path else catalogue()[str(name)]


def _checked(source: str, name: str) -> dict[str, Any]:
    """Beyond the file's form: the names in it are of things that exist."""
    stored = parsed(source, name)
    tables: list[tuple[Location, dict[str, Any]]] = [((), stored)]
    for key in ("pages", "compare"):
        tables += [((key, index), table) for index, table in enumerate(stored.get(key, []))]
    with naming_lines(source, name):
        for location, table in tables:
            if "sample" in table:
                check_choice((*location, "sample"), "sample", table["sample"], SAMPLES)
            for language in table.get("held_out", []):
                check_choice((*location, "held_out"), "language", language, languages())
            with at(*location, "needs"):
                _check_offer(table.get("needs", ""))
    return stored


def _check_offer(needs: str) -> None:
    if needs.startswith(hub_address.PREFIX):
        hub_address.parse(needs)
    elif needs and (not is_remote(needs) or hub_address.is_web_address(needs)):
        raise BpeVizError("needs must name a published tokenizer, such as hf:OWNER/MODEL.")


def setup_of(stored: dict[str, Any], name: str | Path) -> tuple[Document, Settings]:
    if not stored.keys() & CORPUS_KEYS:
        stored = _turned(stored, stored["pages"][0])
    settings = settings_of(stored.get("settings", {}))
    if "sample" in stored:
        return sample(stored["sample"]), settings
    rows = "".join(f"{word}\t{count}\n" for word, count in stored.get("counts", {}).items())
    options = ReadOptions(counts=bool(rows))
    return Document(Path(name).stem, stored.get("corpus", rows), options), settings


def load(name: str | Path, monitor: Monitor) -> Lesson:
    """A built-in lesson by its name, or a lesson file."""
    if path := _file_of(name):
        return replace(from_source(read_source(path), path.name, monitor), path=path)
    return from_source(_sources()[str(name)], str(name), monitor)


def from_source(source: str, name: str, monitor: Monitor) -> Lesson:
    stored = _checked(source, name)
    with naming_lines(source, name):
        pages = _Builder(stored, name, monitor).pages()
    monitor.check()
    return Lesson(name, stored["title"], pages, source)


def kept_in(project: Project, monitor: Monitor, notices: list[str]) -> Lesson | None:
    """Return the lesson that a project was saved in. If it has a mistake, `notices` says so."""
    if project.lesson is None:
        return None
    try:
        return from_source(project.lesson.source, project.lesson.name, monitor)
    except BpeVizError as error:
        notices.append(f"The project was opened without its lesson. {error}")
        return None


def _turned(before: dict[str, Any], page: dict[str, Any]) -> dict[str, Any]:
    """A page keeps what it does not set, but for what belonged to a key that it does set."""
    dropped = {"heading", "answer"}
    for keys, going in (
        (CORPUS_KEYS, (*CORPUS_KEYS, "token")),
        (("round",), ("beat", "token")),
        (("show",), ("view", "token")),
    ):
        if page.keys() & keys:
            dropped.update(going)
    settings, changes = before.get("settings", {}), page.get("settings", {})
    if "preset" in changes:
        settings = {}
    elif changes.keys() & (sizes := {"merges", "vocab_size"}):
        settings = {key: value for key, value in settings.items() if key not in sizes}
    kept = {key: value for key, value in before.items() if key not in dropped}
    return kept | page | {"settings": settings | changes}


class _Builder:
    """Trains a lesson's runs, each once, and fills in its pages."""

    def __init__(self, stored: dict[str, Any], name: str, monitor: Monitor) -> None:
        self._stored, self._name, self._monitor = stored, name, monitor
        self._runs: dict[object, tuple[Document, History | PruneHistory]] = {}
        self._compared = {}
        for index, other in enumerate(stored.get("compare", [])):
            with at("compare", index):
                self._compared[other["name"]] = self._trained(*setup_of(other, name))[1]
        self._entries = tuple(
            NamedTokenizer(title, Snapshot.final(other.vocabulary))
            for title, other in self._compared.items()
        )

    def _trained(
        self, document: Document, settings: Settings
    ) -> tuple[Document, History | PruneHistory]:
        key = document.raw, document.options.counts, settings
        if key not in self._runs:
            words = words_of(document.corpus()[0], settings, self._monitor)
            self._runs[key] = document, history_of(words, settings, self._monitor)
        return self._runs[key]

    def pages(self) -> tuple[Page, ...]:
        state, pages = self._stored, []
        for index, written in enumerate(self._stored["pages"]):
            state = _turned(state, written)
            with at("pages", index):
                page, scene = self._page(state, index)
            pages.append(_worded(page, scene, written, ("pages", index), "text"))
        if "question" in self._stored:
            page = replace(page, heading="A question")
            pages.append(_worded(page, scene, self._stored, (), "question"))
        return tuple(pages)

    def _page(self, state: dict[str, Any], index: int) -> tuple[Page, Scene]:
        def location(key: str) -> Location:
            """The page's own line, or else the top's if no page has changed the key."""
            changed = any(key in page for page in self._stored["pages"][: index + 1])
            return (key,) if key in self._stored and not changed else ("pages", index, key)

        with at(*location("settings")[:-1]):
            document, settings = setup_of(state, self._name)
            document, history = self._trained(document, settings)
        round = history.steps if state.get("round") == "last" else state.get("round", 0)
        with at(*location("round")):
            check_round(round, history, 0)
        moment = (
            Moment.after(round, BEAT_BY_NAME[state.get("beat", "merge")]) if round else Moment()
        )
        show, view = Show(state.get("show", "stage")), state.get("view", "")
        views = _VIEWS.get(show, ("",))
        if view and view not in views:
            raise Mistake(location("view"), f'show = "{show}" has no view {view!r}.')
        try_it = state.get("try_it", "")
        if not try_it and show in (Show.TEXT, Show.ENCODING):
            raise Mistake(location("show"), "There is no text to show: give try_it.")
        with at(*location("token" if "token" in state else "show")):
            token = _root(state.get("token"), history, moment.step) if show is Show.TREE else None
        project = Project(
            document=document,
            settings=settings,
            moment=moment,
            try_it=try_it,
            tokenizers=self._entries,
            compared=(None, *self._entries),
            texts=tuple(map(translation, dict.fromkeys(state.get("held_out", [])))),
        )
        page = Page(
            caption=(),
            text="",
            project=project,
            show=show,
            view=view or views[0],
            token=token,
            needs=state.get("needs") or None,
        )
        return page, Scene(history, moment, try_it, self._compared, languages())


def _root(token: str | None, history: History | PruneHistory, step: int) -> int:
    if isinstance(history, PruneHistory):
        raise BpeVizError("Unigram merges nothing, so its tokens have no tree.")
    if token is not None:
        return id_of(token, Snapshot(history.vocabulary, step))
    if not step:
        raise BpeVizError("No token is merged yet, so there is no tree. Give a round.")
    return history.round(step).id


def _worded(
    page: Page, scene: Scene, written: dict[str, Any], location: Location, key: str
) -> Page:
    heading, caption, answer = (
        filled(written.get(name, ""), scene, (*location, name))
        for name in ("heading", key, "answer")
    )
    return replace(
        page,
        heading=heading.text or page.heading,
        caption=caption.caption,
        text=caption.text,
        answer=answer.text or None,
        answer_caption=answer.caption,
    )
