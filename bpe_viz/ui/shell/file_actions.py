"""Opening and saving, with a question wherever work would be lost."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from bpe_viz.controller.files.autosave import orphans
from bpe_viz.controller.jobs import OPEN_JOB
from bpe_viz.controller.lesson_files import LessonFiles
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.session import Session
from bpe_viz.controller.typing_history import Typed
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import shortened
from bpe_viz.corpus.document import Document
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.source import TooLarge
from bpe_viz.project.importing.opening import LESSON_SUFFIX, PROJECT_SUFFIX, kind_of
from bpe_viz.teaching.lessons import samples
from bpe_viz.ui.dialogs import reading
from bpe_viz.ui.dialogs.common import Act, choose_files, choose_target, message
from bpe_viz.ui.dialogs.downloads import hub_dialog
from bpe_viz.ui.dialogs.mix import MixDialog
from bpe_viz.ui.dialogs.reading import hints_dialog, reopen_dialog
from bpe_viz.ui.widgets.appearance import stored_list, stored_settings
from bpe_viz.ui.widgets.controls import menu_item

_RECENT = "recent"  # its key in the stored settings
_MOST_RECENT = 8
_SEVERAL, _FOLDER = QFileDialog.FileMode.ExistingFiles, QFileDialog.FileMode.Directory


def _remember(path: Path) -> None:
    names = dict.fromkeys([str(path.absolute()), *stored_list(_RECENT)])
    stored_settings().setValue(_RECENT, list(names)[:_MOST_RECENT])


def _kind_of(path: Path) -> str:
    try:
        return kind_of(path)
    except TooLarge:  # nothing but a corpus, of which a sample can be taken
        return "corpus"


class FileActions(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session, self._work = window, session, session.work
        self._workspace, self._opener, self._store = (
            session.workspace,
            session.opener,
            session.store,
        )
        self.lesson_files = LessonFiles(session)
        self.lesson_files.mistake_asked_for.connect(
            partial(message, window, "The lesson has a mistake")
        )
        for opener in (session.opener, session.importer, session.store, self.lesson_files):
            opener.opened.connect(_remember)
        session.work.needs_answer.connect(partial(reading.ask, window))
        session.opener.needs_sample.connect(self._ask_sample)
        session.importer.needs_split.connect(
            lambda question, retry: hints_dialog(window, question, retry).open()
        )
        session.work.corpus_moved.connect(self._find_corpus)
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
        text = f"{what} are not saved in a project yet."
        save = partial(self.save, again)
        message(self._window, "Save your work?", text, ("Save", save), ("Discard", discard))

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
            message(self._window, "Quit now?", text, ("Quit", ask), close="Wait")
        else:
            ask()

    def _ask_about_typing(self, quit: Act) -> None:
        """Ask about text that was typed in a lesson or replaced, which no project would hold."""
        typing, replaced = self._workspace.typing, self._replaced_and_unsaved()

        def go_on() -> None:
            typing.let_go()
            self._session.lessons.close()
            self._ask_about_typing(quit)

        def discard() -> None:
            for typed in replaced:
                typed.worth_a_question = False
            self.unless_work_is_lost(quit)

        answers: list[tuple[str, Act]]
        if self._session.lessons.has_typing:
            answers = [("Save a copy…", partial(self.save_as, go_on)), ("Discard", go_on)]
            text = "What you typed during the lesson is not saved."
        elif replaced:
            bring_back = partial(self._workspace.typing.bring_back, replaced[-1])
            answers = [("Bring it back", bring_back), ("Discard", discard)]
            start = shortened(" ".join(replaced[-1].text[:200].split()))
            text = f"A corpus that you typed was replaced and is not saved: “{start}”"
        else:
            self.unless_work_is_lost(quit)
            return
        message(self._window, "Keep what you typed?", text, *answers)

    # Opening

    def open_any(self, paths: Sequence[Path], *, as_project: bool = False) -> None:
        """Open a project, a lesson, a tokenizer or a corpus, whichever the file holds."""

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
        choose_files(self._window, "Open a folder as one corpus", self._open_corpus, _FOLDER)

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

    def copy_lesson(self) -> None:
        if lesson := self._session.lessons.lesson:
            name = f"my-{Path(lesson.name).stem}{LESSON_SUFFIX}"
            choose_target(self._window, "Save the copy", name, self.lesson_files.copy)

    def open_tokenizer(self, show: bool = True) -> None:
        choose_files(
            self._window,
            "Open a tokenizer",
            lambda paths: self._session.importer.open(paths[0], show=show),
        )

    def check_copy(self) -> None:
        """Open a tokenizer beside the one on show, where Compare says whether they agree."""
        workspace = self._workspace

        def chosen(paths: Sequence[Path]) -> None:
            workspace.library.compare(workspace.library.active, True)
            self._session.importer.open(paths[0], show=False)
            workspace.navigation.go_to(Tab.COMPARE, "text")

        choose_files(self._window, "Choose the copy to check", chosen)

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
        self.use(samples.sample(name))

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
        for name in stored_list(_RECENT):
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

    def _find_corpus(self, error: BpeVizError, retry: Callable[[list[Path]], object]) -> None:
        def find(mode: QFileDialog.FileMode) -> None:
            choose_files(self._window, "Find the corpus", retry, mode)

        file = "Find the file…", partial(find, _SEVERAL)
        folder = "Find the folder…", partial(find, _FOLDER)
        message(self._window, "The corpus has moved", str(error), file, folder)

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
        answers = [("Save as…", partial(self.save_as, then))]
        if path := self._work.path:
            answers.append(("Overwrite", partial(self._store.save, path, then, overwrite=True)))
        message(self._window, "The project has changed on disk", str(error), *answers)

    def save_corpus(self) -> None:
        document, save = self._workspace.training.document, self._session.writer.save_corpus

        def store(path: Path) -> None:
            try:
                save(path)
            except BpeVizError as error:
                answer = "Save as UTF-8", partial(save, path, as_utf8=True)
                message(self._window, "Save as UTF-8?", str(error), answer)

        name = str(document.paths[0]) if document.paths else Path(document.name).stem + ".txt"
        choose_target(self._window, "Save the corpus", name, store)
