"""Lessons and samples, from resources/. A caption's figures are computed, never typed in."""

import tomllib
from dataclasses import replace
from functools import cache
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
from bpe_viz.project.lesson_facts import filled
from bpe_viz.project.lesson_page import Lesson, Page, Show
from bpe_viz.project.paths import resource
from bpe_viz.project.project_file import NamedTokenizer, Project
from bpe_viz.reading.document import Document, ReadOptions
from bpe_viz.story.moment import Beat, Moment

SAMPLES = {
    "harbour": "Harbour (short)",
    "prose": "Prose",
    "python-code": "Python code",
    "languages": "Several languages (model-translated)",
    "dna": "DNA (made up)",
}
_BEATS = {
    name: beat
    for names in (("count", "pick", "merge"), ("split", "weigh", "prune"))
    for name, beat in zip(names, Beat, strict=True)
}


_SHOWS = {
    "train": Show.STAGE,
    "encoding": Show.ENCODING,
    "vocabulary": Show.TREE,
    "measure": Show.CHART,
    "compare": Show.COMPARISON,
}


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
    return Project(document=sample("harbour"), try_it="The painter is waiting in the kitchen")


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """By name, in menu order. A file is named ORDER-NAME.toml."""
    files = sorted(resource("lessons").glob("*.toml"))
    return {file.stem.partition("-")[2]: tomllib.loads(file.read_text("utf-8")) for file in files}


def stored_lesson(name: str) -> dict[str, Any]:
    if name not in catalogue():
        raise BpeVizError(f"There is no lesson {name!r}. The lessons: {', '.join(catalogue())}.")
    return catalogue()[name]


def setup_of(stored: dict[str, Any], name: str) -> tuple[Document, Settings]:
    options = dict(stored.get("settings", {}))
    settings = Settings.preset(options.pop("preset", "default"), **options)
    if "sample" in stored:
        return sample(stored["sample"]), settings
    rows = "".join(f"{word}\t{count}\n" for word, count in stored.get("counts", {}).items())
    return Document(name, stored.get("corpus", rows), ReadOptions(counts=bool(rows))), settings


def _train(document: Document, settings: Settings, monitor: Monitor) -> History | PruneHistory:
    return history_of(words_of(document.corpus()[0], settings, monitor), settings, monitor)


def load(name: str, monitor: Monitor) -> Lesson:
    """A page keeps whatever it does not set from the page before."""
    stored = stored_lesson(name)
    document, _ = setup_of(stored, name)
    others = {
        other["name"]: _train(*setup_of(other, name), monitor)
        for other in stored.get("compare", [])
    }
    entries = [
        NamedTokenizer(title, Snapshot.final(other.vocabulary)) for title, other in others.items()
    ]
    runs: dict[Settings, History | PruneHistory] = {}
    state, pages = dict(stored), []
    for page in [*stored["pages"], {"text": stored["question"]}]:
        state |= page | {"settings": state.get("settings", {}) | page.get("settings", {})}
        settings = setup_of(state, name)[1]
        if settings not in runs:
            runs[settings] = _train(document, settings, monitor)
        history = runs[settings]
        round = history.steps if state.get("round") == "last" else state.get("round", 0)
        project = Project(
            document=document,
            settings=settings,
            moment=Moment.after(round, _BEATS[state.get("beat", "merge")]) if round else Moment(),
            try_it=state["try_it"],
            tokenizers=tuple(entries),
            compared=(None, *entries),
            texts=tuple(map(translation, state.get("held_out", []))),
        )
        text = filled(page["text"], history, others, languages())
        pages.append(
            Page(
                caption=(text,),
                text=text,
                project=project,
                show=Show(state.get("show") or _SHOWS[state.get("tab", "train")]),
                view=state.get("view", ""),
                needs=state.get("needs"),
            )
        )
    monitor.check()
    answer = filled(stored["answer"], history, others, languages())
    pages[-1] = replace(pages[-1], answer=answer, answer_caption=(answer,))
    return Lesson(name, stored["title"], tuple(pages))
