"""Opening and saving, with a question wherever work would be lost."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from bpe_viz.controller.autosave import orphans
from bpe_viz.controller.jobs import OPEN_JOB
from bpe_viz.controller.lesson_files import LessonFiles
from bpe_viz.controller.session import Session
from bpe_viz.controller.typing_history import Typed
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.wording import shortened
from bpe_viz.formats.base import Hints
from bpe_viz.project import lessons
from bpe_viz.project.importing import LESSON_SUFFIX, PROJECT_SUFFIX, kind_of
from bpe_viz.reading.document import Document
from bpe_viz.reading.options import ReadOptions
from bpe_viz.reading.questions import Question
from bpe_viz.reading.source import TooLarge
from bpe_viz.ui.appearance import stored_list, stored_settings
from bpe_viz.ui.dialogs import reading
from bpe_viz.ui.dialogs.base import Act, choose_files, choose_target, message
from bpe_viz.ui.dialogs.mix import MixDialog
from bpe_viz.ui.dialogs.reading import Reopen, reopen_dialog
from bpe_viz.ui.dialogs.sources import hints_dialog
from bpe_viz.ui.downloads import hub_dialog
from bpe_viz.ui.widgets.controls import menu_item

_MOST_RECENT = 8
_SEVERAL = QFileDialog.FileMode.ExistingFiles


def recent_files() -> list[str]:
    return stored_list("recent")


def _remember(path: Path) -> None:
    names = dict.fromkeys([str(path.absolute()), *recent_files()])
    stored_settings().setValue("recent", list(names)[:_MOST_RECENT])


def _kind_of(path: Path) -> str:
    try:
        return kind_of(path)
    except TooLarge:  # nothing but a corpus, of which a sample can be taken
        return "corpus"


class FileActions(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session, self._work = window, session, session.work
        self._workspace = session.workspace
        self._opener = session.opener
        self._store = session.store
        self.lesson_files = LessonFiles(session)
        self.lesson_files.mistake_asked_for.connect(self._show_mistake)
        for opener in (session.opener, session.importer, session.store, self.lesson_files):
            opener.opened.connect(_remember)
        for reader in (session.opener, session.store, session.autosave):
            reader.needs_answer.connect(self._ask_about_reading)
        session.opener.needs_sample.connect(self._ask_sample)
        session.importer.needs_split.connect(self._ask_split)
        session.store.corpus_moved.connect(self._find_corpus)
        session.autosave.corpus_moved.connect(self._find_corpus)
        session.store.changed_on_disk.connect(self._ask_overwrite)
        session.work.at_risk.connect(self.unless_work_is_lost)

    def unless_work_is_lost(self, act: Act, corpus_only: bool = False) -> None:
        self._session.lessons.close()
        self._workspace.training.finish_typing()

        def discard() -> None:
            self._workspace.typing.let_go()
            act()

        if not (self._work.corpus_edited if corpus_only else self._work.modified):
            discard()
            return
        what = "Your changes to the corpus" if corpus_only else "Your changes"
        # Asked again after saving, since the user may type on while a slow disk writes.
        again = partial(self.unless_work_is_lost, act, corpus_only)
        choices: dict[str, Act] = {"Save": partial(self.save, again), "Discard": discard}
        message(
            self._window,
            "Save your work?",
            f"{what} are not saved in a project yet.",
            choices,
            "Cancel",
        )

    def _replaced_and_unsaved(self) -> list[Typed]:
        return [typed for typed in self._workspace.typing.replaced if typed.worth_a_question]

    def quitting_needs_a_question(self) -> bool:
        self._workspace.training.finish_typing()
        return bool(
            self._workspace.jobs.saving
            or self._session.lessons.has_typing
            or self._replaced_and_unsaved()
            or self._work.modified
        )

    def before_quitting(self, quit: Act) -> None:
        ask = partial(self._ask_about_typing, quit)
        if self._workspace.jobs.saving:
            text = "A file is still being saved. If you quit now, it will not be written."
            message(self._window, "Quit now?", text, {"Quit": ask}, "Wait")
        else:
            ask()

    def _ask_about_typing(self, quit: Act) -> None:
        """Typed text that is no part of the user's own work."""
        typing, replaced = self._workspace.typing, self._replaced_and_unsaved()

        def go_on() -> None:
            typing.let_go()
            self._session.lessons.close()
            self._ask_about_typing(quit)

        def discard() -> None:
            for typed in replaced:
                typed.worth_a_question = False
            self.unless_work_is_lost(quit)

        choices: dict[str, Act]
        if self._session.lessons.has_typing:
            choices = {"Save a copy…": partial(self.save_as, go_on), "Discard": go_on}
            text = "What you typed during the lesson is not saved."
        elif replaced:
            bring_back = partial(self._workspace.typing.bring_back, replaced[-1])
            choices = {"Bring it back": bring_back, "Discard": discard}
            start = shortened(" ".join(replaced[-1].text[:200].split()))
            text = f"A corpus that you typed was replaced and is not saved: “{start}”"
        else:
            self.unless_work_is_lost(quit)
            return
        message(self._window, "Keep what you typed?", text, choices, "Cancel")

    # Opening

    def open_any(self, paths: Sequence[Path], *, as_project: bool = False) -> None:
        """A project, a lesson, a tokenizer or a corpus, told by content."""

        def route(kind: str) -> None:
            if kind == "project in a lesson":
                self._store.open(paths[0], asked=False)
            elif kind == "project" or as_project:
                self.unless_work_is_lost(partial(self._store.open, paths[0]))
            elif kind == "lesson":
                self.lesson_files.open(paths[0])
            elif kind == "tokenizer":
                self._session.importer.open(paths[0])
            else:
                self._open_corpus(paths)

        self._workspace.jobs.submit(OPEN_JOB, lambda _: _kind_of(paths[0]), route, shown=True)

    def _open_corpus(self, paths: Sequence[Path], options: ReadOptions | None = None) -> None:
        self.unless_work_is_lost(partial(self._opener.corpus, paths, options), corpus_only=True)

    def open_corpus(self) -> None:
        choose_files(self._window, "Open a corpus", self.open_any, _SEVERAL)

    def open_folder(self) -> None:
        choose_files(
            self._window,
            "Open a folder as one corpus",
            self._open_corpus,
            QFileDialog.FileMode.Directory,
        )

    def open_project(self) -> None:
        chosen = partial(self.open_any, as_project=True)
        choose_files(self._window, "Open a project", chosen, kinds=f"Projects (*{PROJECT_SUFFIX})")

    def open_lesson(self) -> None:
        choose_files(
            self._window,
            "Open a lesson",
            lambda paths: self.lesson_files.open(paths[0]),
            kinds=f"Lessons (*{LESSON_SUFFIX})",
        )

    def new_lesson(self) -> None:
        name = f"my-lesson{LESSON_SUFFIX}"
        choose_target(self._window, "Save the new lesson", name, self.lesson_files.create)

    def _show_mistake(self, text: str) -> None:
        message(self._window, "The lesson has a mistake", text)

    def open_tokenizer(self, show: bool = True) -> None:
        choose_files(
            self._window,
            "Open a tokenizer",
            lambda paths: self._session.importer.open(paths[0], show=show),
        )

    def open_from_hub(self, show: bool = True) -> None:
        hub_dialog(
            self._window, partial(self._session.importer.open, show=show, online=True)
        ).open()

    def add_texts(self) -> None:
        choose_files(self._window, "Add texts to measure", self._opener.texts, _SEVERAL)

    def use(self, document: Document) -> None:
        self.unless_work_is_lost(partial(self._opener.use, document), corpus_only=True)

    def new_corpus(self) -> None:
        self.use(Document("Untitled", ""))

    def open_sample(self, name: str) -> None:
        self.use(lessons.sample(name))

    def reopen(self) -> None:
        document = self._workspace.training.document
        reopen_dialog(self._window, document, partial(self._open_corpus, document.paths)).open()

    def mix_sources(self) -> None:
        document = self._workspace.training.document
        MixDialog(
            self._window, document.paths, document.options, self._open_corpus, document.sources
        ).open()

    def _ask_sample(self, error: BpeVizError, paths: Sequence[Path], options: ReadOptions) -> None:
        MixDialog(self._window, paths, options, self._open_corpus, why=str(error)).open()

    def fill_recent(self, menu: QMenu) -> None:
        for name in recent_files():
            menu_item(menu, name, partial(self.open_any, [Path(name)]))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def fill_unsaved(self, menu: QMenu) -> None:
        for path in orphans():
            with suppress(OSError):
                left = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(path.stat().st_mtime))
                recover = partial(self._session.autosave.recover, path)
                menu_item(menu, f"Left {left}", partial(self.unless_work_is_lost, recover))
        if menu.isEmpty():
            menu.addAction("None was left").setEnabled(False)

    def _ask_about_reading(self, question: Question, reopen: Reopen) -> None:
        reading.ask(self._window, question, reopen)

    def _ask_split(self, name: str, open_with: Callable[[Hints], object]) -> None:
        hints_dialog(self._window, name, open_with).open()

    def _find_corpus(self, error: BpeVizError, retry: Callable[[list[Path]], object]) -> None:
        def find(mode: QFileDialog.FileMode) -> None:
            choose_files(self._window, "Find the corpus", retry, mode)

        choices: dict[str, Act] = {
            "Find the file…": partial(find, _SEVERAL),
            "Find the folder…": partial(find, QFileDialog.FileMode.Directory),
        }
        message(self._window, "The corpus has moved", str(error), choices, "Cancel")

    # Saving

    def save(self, then: Act = lambda: None) -> None:
        if self._work.path and not self._session.lessons.lesson:
            self._store.save(self._work.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Act = lambda: None) -> None:
        name = Path(self._workspace.training.document.name).stem + PROJECT_SUFFIX
        choose_target(
            self._window,
            "Save the project",
            name,
            lambda path: self._store.save(path, then, overwrite=True),
        )

    def _ask_overwrite(self, error: BpeVizError, then: Act) -> None:
        choices: dict[str, Act] = {"Save as…": partial(self.save_as, then)}
        if path := self._work.path:
            choices["Overwrite"] = partial(self._store.save, path, then, overwrite=True)
        message(self._window, "The project has changed on disk", str(error), choices, "Cancel")

    def save_corpus(self) -> None:
        document, save = self._workspace.training.document, self._session.writer.save_corpus

        def store(path: Path) -> None:
            try:
                save(path)
            except BpeVizError as error:
                choices = {"Save as UTF-8": partial(save, path, as_utf8=True)}
                message(self._window, "Save as UTF-8?", str(error), choices, "Cancel")

        name = str(document.paths[0]) if document.paths else Path(document.name).stem + ".txt"
        choose_target(self._window, "Save the corpus", name, store)
