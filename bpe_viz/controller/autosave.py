"""Each window autosaves to a file of its own, and holds a lock on it while it lives."""

import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.user_work import UserWork
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.errors import BpeVizError
from bpe_viz.project import project_file
from bpe_viz.project.atomic import write_file
from bpe_viz.project.importing import PROJECT_SUFFIX
from bpe_viz.project.paths import user_folder
from bpe_viz.project.project_file import Project

_PAUSE_MS = 1000
_JOB = "autosave"


def _lock_for(autosave: Path) -> QLockFile:
    lock = QLockFile(str(autosave.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


class Autosave(QObject):
    def __init__(self, workspace: Workspace, work: UserWork) -> None:
        super().__init__(workspace)
        self._workspace, self._work = workspace, work
        self._path = user_folder("state") / "autosave" / f"{secrets.token_hex(8)}{PROJECT_SUFFIX}"
        self._lock = _lock_for(self._path)
        self.timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.timer.timeout.connect(self.write)
        work.changed.connect(self._schedule)

    def _schedule(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def write(self) -> None:
        jobs, target = self._workspace.jobs, self._path
        if jobs.current(_JOB):  # two writers could finish in the wrong order
            self.timer.start()
            return
        if not self._work.needs_autosave:
            self._remove()
            return
        project = replace(self._work.project, origin=self._work.path)
        with suppress(OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)

        def write(job: Job) -> None:
            data = project_file.to_bytes(project, target)
            job.check()
            write_file(target, data)

        def failed(error: BpeVizError) -> None:
            self._workspace.notify(f"Autosave failed. {error}")

        jobs.submit(_JOB, write, lambda _: None, failed)

    def orphan(self) -> Path | None:
        """The newest autosave whose window is gone."""
        with suppress(OSError):
            files = self._path.parent.glob(f"*{PROJECT_SUFFIX}")
            for path in sorted(files, key=lambda file: -file.stat().st_mtime_ns):
                if (lock := _lock_for(path)).tryLock(0):
                    lock.unlock()
                    return path
        return None

    def recover(self, path: Path) -> None:
        """Take an orphan over as this window's own autosave."""
        lock = _lock_for(path)
        if not lock.tryLock(0):
            return

        def done(loaded: tuple[Project, list[str]]) -> None:
            project, notices = loaded
            self.release()
            self._path, self._lock = path, lock
            self._work.replace_with(replace(project, origin=None), project.origin, saved=False)
            self._workspace.notify(" ".join(["Your unsaved work was brought back.", *notices]))

        def failed(error: BpeVizError) -> None:
            kept = path
            with suppress(OSError):  # out of the way, so that it does not fail at every launch
                kept = path.replace(path.with_suffix(".json"))
            lock.unlock()
            self._workspace.notify(
                f"Unsaved work could not be brought back, and is in {kept}. {error}"
            )

        self._workspace.jobs.submit(
            "open", lambda job: project_file.load(path, job), done, failed, shown=True
        )

    def _remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def release(self) -> None:
        """The user has saved this work or let it go."""
        self.timer.stop()
        self._remove()
        self._lock.unlock()
