"""An instructor's own lessons: opening one, following its file, and keeping it in a project."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from bpe_viz.controller.jobs import OPEN_JOB, Job
from bpe_viz.controller.session import Session
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.atomic import write_file
from bpe_viz.files.overwriting import refuse_overwriting
from bpe_viz.project.project_file import KeptLesson, Project
from bpe_viz.teaching.lessons import lessons
from bpe_viz.teaching.lessons.page import Lesson
from bpe_viz.teaching.lessons.starter import starter
from bpe_viz.teaching.lessons.views import show_for

_RELOAD_JOB = "reload the lesson"
_PAUSE_MS = 150  # an editor saves in several steps


def _stamp(path: Path) -> object:
    """Return a value that changes whenever the file is written or replaced."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _how_to_edit(path: Path) -> str:
    return f"Edit {path.name} in any text editor: it reloads when you save it."


class LessonFiles(QObject):
    opened = Signal(object)  # a path for the list of recent files
    mistake_asked_for = Signal(str)  # the whole message, where a notice shows only its start

    def __init__(self, session: Session) -> None:
        super().__init__(session.workspace)
        self._workspace, self._player = session.workspace, session.lessons
        self._work, self._writer = session.work, session.writer
        self._path: Path | None = None  # the lesson file that is being watched
        self._stamp: object = None  # the file's stamp when it was last read
        self._mistake = ""
        self._watcher = QFileSystemWatcher(self)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._reload)
        self._watcher.fileChanged.connect(self._schedule)
        self._watcher.directoryChanged.connect(self._schedule)
        self._player.changed.connect(self._follow_player)
        session.store.lesson_opened.connect(self._resume)
        session.autosave.lesson_recovered.connect(self._recover)

    def open(self, path: Path, notice: str = "", page: int = 0) -> None:
        path = path.absolute()

        def done(read: tuple[object, Lesson]) -> None:
            self._mistake = ""
            self._player.show(read[1], page)
            self._stamp = read[0]
            self._schedule()  # it may have been saved while it was loading
            self.opened.emit(path)
            if notice:
                self._workspace.notify(notice)

        self._workspace.jobs.submit(
            OPEN_JOB, lambda job: (_stamp(path), lessons.load(path, job)), done, shown=True
        )

    def create(self, path: Path) -> None:
        """Write a lesson file that starts from what is on show, and open it."""
        workspace, page = self._workspace, self._player.page
        workspace.training.finish_typing()
        project = workspace.capture()
        tab = workspace.navigation.tab.value
        show = page.show if page and page.tab == tab else show_for(tab)

        def write(job: Job) -> str:
            source, left_out = starter(project, show, path.stem, job)
            write_file(path, source.encode(), job.commit)
            return left_out

        def done(left_out: str) -> None:
            self.open(path, f"{_how_to_edit(path)} {left_out}".strip())

        self._writer.save(path, write, done)

    def copy(self, path: Path) -> None:
        """Write the whole lesson on show to a file, and open that on the same page."""
        lesson, page = self._player.lesson, self._player.index
        if lesson is None:
            return

        def write(job: Job) -> None:
            # The lesson's own file may hold newer text, with a mistake that kept it from loading.
            refuse_overwriting([path], [lesson.path] if lesson.path else [])
            write_file(path, lesson.source.encode(), job.commit)

        self._writer.save(path, write, lambda _: self.open(path, _how_to_edit(path), page))

    def _resume(self, lesson: Lesson, project: Project) -> None:
        """Open a project that was saved in a lesson. The user's own work is set aside."""
        alone = replace(project, lesson=None, origin=None)
        self._player.show(lesson, project.lesson.page if project.lesson else 0)
        self._workspace.restore(alone)
        # Without its path, so that saving cannot take the lesson out of that file unasked.
        adopt = partial(self._work.replace_with, alone, None, saved=True)
        ask = partial(self._work.at_risk.emit, adopt, False)
        self._workspace.notify("This project was saved in a lesson.", ("Open without it", ask))

    def _recover(self, lesson: Lesson, project: Project) -> None:
        """What differs from the lesson's page was typed, and is still not saved."""
        self._resume(lesson, project)
        typing, page = self._workspace.typing, self._player.page
        if page and project.document.raw != page.project.document.raw:
            typing.note_corpus(project.document)
        if page and project.try_it != page.project.try_it:
            typing.type_try_it(project.try_it)

    # Following the file

    def _follow_player(self) -> None:
        lesson = self._player.lesson
        page = self._player.index
        self._work.lesson = KeptLesson(lesson.name, lesson.source, page) if lesson else None
        path = lesson.path if lesson else None
        if path != self._path:
            if self._mistake:
                self._workspace.notify("")
            self._path, self._mistake = path, ""
            self._workspace.jobs.drop(_RELOAD_JOB)
            self._watch()
        self._show_mistake()  # turning a page clears the notice

    def _watch(self) -> None:
        """Watch the folder too, since an editor that saves by renaming ends a file's watch."""
        if watched := [*self._watcher.files(), *self._watcher.directories()]:
            self._watcher.removePaths(watched)
        if self._path:
            real = Path(os.path.realpath(self._path))
            for path in {real, real.parent, self._path.parent}:
                if os.path.exists(path):
                    self._watcher.addPath(str(path))

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _reload(self) -> None:
        self._watch()
        path = self._path
        if path is None or (stamp := _stamp(path)) == self._stamp:
            return
        self._stamp = stamp

        def done(lesson: Lesson) -> None:
            self._mistake = ""
            self._player.show(lesson, self._player.index)

        def failed(error: BpeVizError) -> None:
            self._mistake = f"{error} The last good version is on show."
            self._show_mistake()

        self._workspace.jobs.submit(
            _RELOAD_JOB, lambda job: lessons.load(path, job), done, failed, shown=True
        )

    def _show_mistake(self) -> None:
        if self._mistake:
            details = partial(self.mistake_asked_for.emit, self._mistake)
            self._workspace.notify(self._mistake, ("Details", details))
