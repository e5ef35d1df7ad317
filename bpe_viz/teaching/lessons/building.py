"""From a lesson file's tables to its pages. A caption's figures are computed, never typed in."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import steps_taken
from bpe_viz.core.text.splitting import SUPERWORDS
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.core.tokenizer.settings import SETTINGS
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.algorithms import ALGORITHMS, algorithm_of, history_of
from bpe_viz.core.training.corpus_words import words_of
from bpe_viz.core.training.history import History
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.core.training.pruning.history import PruneHistory
from bpe_viz.corpus.document import Document
from bpe_viz.files.options import ReadOptions
from bpe_viz.project.project_file import NamedTokenizer, Project
from bpe_viz.story.code.listing import listing
from bpe_viz.story.moment import Moment
from bpe_viz.teaching.lessons.facts import Scene, check_round, filled, id_of
from bpe_viz.teaching.lessons.lesson_file import (
    BEAT_BY_NAME,
    CORPUS_KEYS,
    LessonFile,
    PageTable,
    RunTable,
    SceneTable,
    check_choice,
    settings_of,
)
from bpe_viz.teaching.lessons.lines import Location, Mistake, at
from bpe_viz.teaching.lessons.page import LessonPage
from bpe_viz.teaching.lessons.recorded import RecordedTokenizer
from bpe_viz.teaching.lessons.samples import (
    languages,
    sample,
    translation,
)
from bpe_viz.teaching.lessons.views import STAGE, Show, show_named


def document_of(table: RunTable, name: str | Path) -> Document:
    if table.sample:
        return sample(table.sample)
    rows = "".join(f"{word}\t{count}\n" for word, count in (table.counts or {}).items())
    return Document(Path(name).stem, table.corpus or rows, ReadOptions(counts=bool(rows)))


def turned(before: SceneTable, page: PageTable) -> PageTable:
    """Fill in what a page does not set from the page before it.

    A key that depends on another, as `beat` does on `round`, is not kept when that one changes.
    """
    given, dropped = page.given(), {"heading", "answer", "ask", "steps"}
    for keys, dependent in (
        (CORPUS_KEYS, (*CORPUS_KEYS, "token", "focus", "name")),
        (("settings",), ("name",)),
        (("round",), ("beat", "token", "focus")),
        (("show",), ("view", "token", "focus")),
        (("try_it",), ("focus",)),
    ):
        if given.keys() & keys:
            dropped.update(dependent)
    settings, changes = before.settings or {}, page.settings or {}
    if "preset" in changes:
        settings = {}
    elif changes.keys() & (sizes := {"merges", "vocab_size"}):
        settings = {key: value for key, value in settings.items() if key not in sizes}
    kept = {key: getattr(before, key, None) for key in page.__struct_fields__ if key not in dropped}
    return msgspec.structs.replace(page, **kept | given | {"settings": settings | changes})


class PageBuilder:
    """Trains a lesson's runs, each once, and fills in its pages."""

    def __init__(self, stored: LessonFile, name: str, progress: Progress) -> None:
        self._stored, self._name, self._progress = stored, name, progress
        self._runs: dict[object, tuple[Document, History]] = {}
        self._compared = {}
        for index, other in enumerate(stored.compare):
            with at("compare", index):
                self._compared[other.name] = self._trained(other)[1]
        self._entries = tuple(
            NamedTokenizer(title, Snapshot.final(other.vocabulary))
            for title, other in self._compared.items()
        )
        self._recorded: dict[str, RecordedTokenizer] = {}
        for index, table in enumerate(stored.recorded):
            known = self._recorded.setdefault(table.tokenizer, RecordedTokenizer(table.tokenizer))
            with at("recorded", index, "tokens"):
                known.record(table.text, table.ids, table.tokens)

    def _trained(self, table: RunTable) -> tuple[Document, History]:
        document, settings = document_of(table, self._name), settings_of(table)
        first = table.across_spaces_after
        key = document.raw, document.languages, document.options.counts, settings, first
        if key not in self._runs:
            if first:
                sized = replace(settings, merges=first, vocab_size=None)
                words = words_of(document.corpus()[0], sized, self._progress)
                usual = Snapshot.final(history_of(words, sized, self._progress).vocabulary)
                base = Base.of(f"the first {first:,} merges", usual)
                settings = replace(settings, base=base, split=SUPERWORDS, pattern=None)
            words = words_of(document.corpus()[0], settings, self._progress)
            self._runs[key] = document, history_of(words, settings, self._progress)
        return self._runs[key]

    def pages(self) -> tuple[LessonPage, ...]:
        state: SceneTable = self._stored
        pages = []
        for index, written in enumerate(self._stored.pages):
            state = turned(state, written)
            with at("pages", index):
                page, scene = self._page(state, index)
            pages.append(_worded(page, scene, written, ("pages", index), "text"))
        if self._stored.question is not None:
            page = replace(page, heading="A question")
            pages.append(_worded(page, scene, self._stored, (), "question"))
        return tuple(pages)

    def _page(self, state: PageTable, index: int) -> tuple[LessonPage, Scene]:
        def location(key: str) -> Location:
            """Blame the page, or the top of the file if the key's value still comes from there."""
            changed = any(key in page.given() for page in self._stored.pages[: index + 1])
            return (key,) if key in self._stored.given() and not changed else ("pages", index, key)

        with at(*location("settings")[:-1]):
            document, history = self._trained(state)
        round = history.steps if state.round == "last" else state.round or 0
        with at(*location("round")):
            check_round(round, history, 0)
        moment = Moment.after(round, BEAT_BY_NAME[state.beat or "merge"]) if round else Moment()
        name, try_it, token = state.show or "stage", state.try_it or "", None
        if not (show := show_named(name, state.view or "")):
            raise Mistake(location("view"), f'show = "{name}" has no view {state.view!r}.')
        if show.needs_text and not try_it:
            raise Mistake(location("show"), "There is no text to show: give try_it.")
        _check_fit(show, state, location)
        if state.focus and show.has_code:
            helpers = listing(history.settings.algorithm, "tokenize" if show.replays else "train")
            check_choice(location("focus"), "function", state.focus, [f.name for f in helpers[1:]])
        elif state.focus:
            with at(*location("focus")):
                _check_focus(state.focus, show, history, moment)
        if show.needs_token:
            with at(*location("show" if state.token is None else "token")):
                token = _root(state.token, history, moment.step)
        project = Project(
            document=document,
            settings=history.settings,
            moment=moment,
            try_it=try_it,
            tokenizers=self._entries,
            compared=(None, *self._entries),
            texts=tuple(map(translation, dict.fromkeys(state.held_out or ()))),
        )
        page = LessonPage(
            caption=(),
            text="",
            project=project,
            show=show,
            token=token,
            focus="" if show.has_code else state.focus or "",
            helper=state.focus or "" if show.has_code else "",
            steps=state.steps,
            ask=state.ask or "",
            name=state.name or _name_of(state, moment.step, self._stored.compare),
            needs=state.needs or None,
            recorded=self._recorded.get(state.needs or ""),
        )
        recorded = {each.name: each for each in self._recorded.values()}
        return page, Scene(history, moment, try_it, self._compared, recorded, languages())


def _check_fit(show: Show, page: PageTable, location: Callable[[str], Location]) -> None:
    """Refuse a view that the page's algorithm lacks, and keys that the view has no use for."""
    if show.algorithm not in ("", settings_of(page).algorithm):
        only = ALGORITHMS[show.algorithm].title
        raise Mistake(location("show"), f'show = "{show.name}" is only for {only}.')
    for key, fits in (("ask", show.asks), ("steps", show.has_steps)):
        if key in page.given() and not fits:
            raise Mistake(location(key), f'show = "{show.name}" has no use for {key}.')


def _check_focus(name: str, show: Show, history: History, moment: Moment) -> None:
    """Any view can point out a token. Unigram's stage can also draw a word's lattice."""
    has_lattice = show is STAGE and isinstance(history, PruneHistory)
    if isinstance(history, PruneHistory) and has_lattice and name in history.task.words:
        return
    id_of(name, Snapshot(history.vocabulary, moment.round - 1 if has_lattice else moment.step))
    if len(name) == 1 and (has_lattice or show.name == "loss"):
        raise BpeVizError("A single character is never removed, so it has no loss.")


def _name_of(own: RunTable, step: int, others: Sequence[RunTable]) -> str:
    """Name a run by what sets it apart from those that it is compared with."""
    settings, theirs = settings_of(own), [settings_of(other) for other in others]
    algorithm, corpus = algorithm_of(settings), document_of(own, "").raw
    differing = [
        key
        for key in SETTINGS
        if any(getattr(other, key) != getattr(settings, key) for other in theirs)
    ]
    if "algorithm" in differing:
        return algorithm.title
    parts = [
        f"{SETTINGS[key].stored_as} = {json.dumps(getattr(settings, key), ensure_ascii=False)}"
        for key in differing
        if key not in ("merges", "vocab_size")
    ]
    if any(document_of(other, "").raw != corpus for other in others):
        source = f"the {own.sample} sample" if own.sample else "this lesson's corpus"
        parts.insert(0, f"Trained on {source}")
    taken = steps_taken(step, prunes=not algorithm.makes_merges)
    return ", ".join(parts[:2]) or f"{algorithm.title} after {taken}"


def _root(token: str | None, history: History, step: int) -> int:
    if not isinstance(history, MergeHistory):
        raise BpeVizError("Unigram merges nothing, so its tokens have no tree.")
    if token is not None:
        return id_of(token, Snapshot(history.vocabulary, step))
    if not step:
        raise BpeVizError("No token is merged yet, so there is no tree. Give a round.")
    return history.round(step).id


def _worded(
    page: LessonPage, scene: Scene, written: SceneTable, location: Location, key: str
) -> LessonPage:
    """Give a page its words, with the placeholders filled in. `key` holds the caption."""
    heading, caption, answer = (
        filled(written.given().get(name, ""), scene, (*location, name))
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
