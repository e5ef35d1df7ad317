"""Finding a lesson, among the built-in ones or in a file, and opening it."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.settings import Settings
from bpe_viz.corpus.document import Document
from bpe_viz.files.paths import resource
from bpe_viz.project.importing import hub_address
from bpe_viz.project.importing.opening import is_remote
from bpe_viz.project.project_file import Project
from bpe_viz.teaching.lessons.building import PageBuilder, document_of, turned
from bpe_viz.teaching.lessons.lesson_file import (
    LessonFile,
    SceneTable,
    check_choice,
    parsed,
    read_source,
    settings_of,
)
from bpe_viz.teaching.lessons.lines import at, naming_lines
from bpe_viz.teaching.lessons.page import Lesson
from bpe_viz.teaching.lessons.samples import (
    SAMPLES,
    languages,
)


@cache
def _sources() -> dict[str, str]:
    """Return each built-in lesson's TOML, in the course's order. A file is ORDER-NAME.toml."""
    files = sorted(resource("lessons").glob("*.toml"))
    return {file.stem.partition("-")[2]: file.read_text("utf-8") for file in files}


@cache
def catalogue() -> dict[str, LessonFile]:
    return {name: parsed(source, name) for name, source in _sources().items()}


def _file_of(name: str | Path) -> Path | None:
    """Return the path of a lesson file, or None if the name is that of a built-in lesson."""
    if name in _sources():
        return None
    path = Path(name)
    if isinstance(name, str) and not (path.suffix or len(path.parts) > 1 or os.path.isfile(path)):
        raise BpeVizError(f"There is no lesson {name!r}. The lessons: {', '.join(_sources())}.")
    return path.absolute()


def setup_of(name: str | Path) -> tuple[Document, Settings]:
    """Return the corpus and the settings that a lesson starts with, without training."""
    path = _file_of(name)
    stored = _checked(read_source(path), path.name) if path else catalogue()[str(name)]
    table = stored if stored.has_corpus else turned(stored, stored.pages[0])
    return document_of(table, name), settings_of(table)


def _checked(source: str, name: str) -> LessonFile:
    """Parse a lesson, and check that the samples, languages and tokenizers that it names exist."""
    stored = parsed(source, name)
    with naming_lines(source, name):
        for location, table in stored.tables():
            if table.sample is not None:
                check_choice((*location, "sample"), "sample", table.sample, SAMPLES)
            if isinstance(table, SceneTable):
                for language in table.held_out or ():
                    check_choice((*location, "held_out"), "language", language, languages())
                with at(*location, "needs"):
                    _check_offer("needs", table.needs or "")
        for index, recorded in enumerate(stored.recorded):
            with at("recorded", index, "tokenizer"):
                _check_offer("tokenizer", recorded.tokenizer)
    return stored


def _check_offer(key: str, needs: str) -> None:
    if needs.startswith(hub_address.PREFIX):
        hub_address.parse(needs)
    elif needs and (not is_remote(needs) or hub_address.is_web_address(needs)):
        raise BpeVizError(f"{key} must name a published tokenizer, such as hf:OWNER/MODEL.")


def load(name: str | Path, progress: Progress) -> Lesson:
    """Open a built-in lesson by its name, or a lesson file by its path."""
    if path := _file_of(name):
        return replace(from_source(read_source(path), path.name, progress), path=path)
    return from_source(_sources()[str(name)], str(name), progress)


def from_source(source: str, name: str, progress: Progress) -> Lesson:
    stored = _checked(source, name)
    with naming_lines(source, name):
        pages = PageBuilder(stored, name, progress).pages()
    progress.check()
    return Lesson(name, stored.title, pages, source)


def kept_in(project: Project, progress: Progress, notices: list[str]) -> Lesson | None:
    """Return the lesson that a project was saved in. If it has a mistake, `notices` says so."""
    if project.lesson is None:
        return None
    try:
        return from_source(project.lesson.source, project.lesson.name, progress)
    except BpeVizError as error:
        notices.append(f"The project was opened without its lesson. {error}")
        return None
