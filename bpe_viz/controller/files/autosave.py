"""Each window autosaves to files of its own, and holds a lock on each while it lives."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from bpe_viz.controller.files.user_work import UserWork
from bpe_viz.controller.jobs import OPEN_JOB, Job, Jobs
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.atomic import write_file
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.paths import user_folder
from bpe_viz.files.questions import Question
from bpe_viz.project import project_file
from bpe_viz.project.importing.opening import PROJECT_SUFFIX
from bpe_viz.project.project_corpus import CorpusMoved
from bpe_viz.project.project_file import Project
from bpe_viz.teaching.lessons import lessons
from bpe_viz.teaching.lessons.page import Lesson

_PAUSE_MS = 1000


def _folder() -> Path:
    return user_folder("state") / "autosave"


def _lock_for(autosave: Path) -> QLockFile:
    lock = QLockFile(str(autosave.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


def orphans() -> list[Path]:
    """The autosaves whose windows are gone, newest first."""
    found = {}
    with suppress(OSError):
        for path in _folder().glob(f"*{PROJECT_SUFFIX}"):
            if (lock := _lock_for(path)).tryLock(0):
                lock.unlock()
                with suppress(OSError):
                    found[path] = path.stat().st_mtime_ns
    return sorted(found, key=found.__getitem__, reverse=True)


class _File:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self.path = _folder() / f"{secrets.token_hex(8)}{PROJECT_SUFFIX}"
        self.lock = _lock_for(self.path)

    def write(self, project: Project | None, failed: Callable[[BpeVizError], object]) -> bool:
        """Write the project, or for None remove the file. Return False if a write is running."""
        target = self.path
        if self._jobs.current(str(target)):  # two writers could finish in the wrong order
            return False
        if project is None:
            self.release()
            return True
        with suppress(OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
        if not self.lock.isLocked():
            self.lock.tryLock(0)

        def write(job: Job) -> None:
            write_file(target, project_file.to_bytes(project, target), job.commit)

        self._jobs.submit(str(target), write, lambda _: None, failed)
        return True

    def release(self) -> None:
        self._jobs.drop(str(self.path))
        with suppress(OSError):
            self.path.unlink()
        self.lock.unlock()


class Autosave(QObject):
    """One file holds the user's work, and a second whatever was typed during a lesson."""

    lesson_recovered = Signal(object, object)  # a Lesson, and the Project that was typed in it

    def __init__(self, workspace: Workspace, work: UserWork) -> None:
        super().__init__(workspace)
        self._workspace, self._work = workspace, work
        self._own, self._lesson = _File(workspace.jobs), _File(workspace.jobs)
        self.timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.timer.timeout.connect(self.write)
        work.changed.connect(self._schedule)

    def _schedule(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def write(self) -> None:
        workspace, work = self._workspace, self._work
        own = replace(work.project, origin=work.path) if work.needs_autosave else None
        has_typing = work.is_set_aside and workspace.typing.current
        lesson = replace(workspace.capture(), lesson=work.lesson) if has_typing else None

        def failed(error: BpeVizError) -> None:
            workspace.notify(f"Autosave failed. {error}")

        own_begun = self._own.write(own, failed)
        lesson_begun = self._lesson.write(lesson, failed)
        if not (own_begun and lesson_begun):
            self.timer.start()

    def recover(
        self, path: Path, corpus_at: Sequence[Path] = (), answer: ReadOptions | None = None
    ) -> None:
        """Open the autosave of a window that is gone, and make it this window's own."""
        workspace, unless_changed = self._workspace, self._work.guard()

        def read(job: Job) -> tuple[Lesson | None, Project, list[str]]:
            project, notices = project_file.load(path, job, corpus_at, answer)
            return lessons.kept_in(project, job, notices), project, notices

        def take(lesson: Lesson | None, project: Project, notices: list[str]) -> None:
            lock = _lock_for(path)
            if not (path.exists() and lock.tryLock(0)):
                workspace.notify("Another window has brought that work back.")
                return
            file = self._lesson if lesson else self._own
            file.release()
            file.path, file.lock = path, lock
            if lesson:
                self.lesson_recovered.emit(lesson, project)
            else:
                alone = replace(project, origin=None, lesson=None)
                self._work.replace_with(alone, project.origin, saved=False)
            self.offer_orphans(" ".join(["Your unsaved work was brought back.", *notices]))

        def failed(error: BpeVizError) -> None:
            if isinstance(error, CorpusMoved):
                retry = partial(self.recover, path)
                self._work.corpus_moved.emit(error, lambda at: unless_changed(partial(retry, at)))
                return
            if isinstance(error, Question):
                again = partial(self.recover, path, corpus_at)
                self._work.needs_answer.emit(
                    error, lambda given: unless_changed(partial(again, given))
                )
                return
            kept = path
            with suppress(OSError):  # out of the way, so that it does not fail at every launch
                kept = path.replace(path.with_suffix(".json"))
            self.offer_orphans(f"Unsaved work could not be brought back, and is in {kept}. {error}")

        workspace.jobs.submit(
            OPEN_JOB,
            read,
            lambda loaded: unless_changed(partial(take, *loaded)),
            failed,
            shown=True,
        )

    def offer_orphans(self, lead: str = "") -> None:
        """Show a notice that starts with `lead`, and offers any other unsaved work."""
        if waiting := orphans():
            who = "Another window" if len(waiting) == 1 else f"{len(waiting)} other windows"
            ask = partial(self._work.at_risk.emit, partial(self.recover, waiting[0]), False)
            self._workspace.notify(
                f"{lead} {who} left unsaved work.".lstrip(), ("Bring it back", ask)
            )
        elif lead:
            self._workspace.notify(lead)

    def release(self) -> None:
        """Remove the autosaves, once the user has saved this work or let it go."""
        self.timer.stop()
        self._own.release()
        self._lesson.release()
