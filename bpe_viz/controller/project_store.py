"""Work that is never lost: the project file, the modified mark, and autosave."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.errors import BpeVizError
from bpe_viz.project import project_file
from bpe_viz.project.atomic import write_file
from bpe_viz.project.paths import user_folder
from bpe_viz.project.project_file import SUFFIX, CorpusMoved, Project
from bpe_viz.story.frame import Moment

_AUTOSAVE_MS = 1000


@dataclass(frozen=True)
class _SetAside:
    """The user's work, while a lesson has the window."""

    project: Project
    tab: str


def _lock_for(autosave: Path) -> QLockFile:
    lock = QLockFile(str(autosave.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


class ProjectStore(QObject):
    """Each window autosaves to a file of its own, and holds a lock on it while it lives."""

    changed = Signal()
    opened = Signal(object)  # a path for the list of recent files
    corpus_moved = Signal(object, object)  # the project's path, the error

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.path: Path | None = None
        self._saved: Project | None = workspace.capture()  # None: nowhere but in an autosave
        self._loaded = workspace.training.document  # as it was last opened or saved
        self._set_aside: _SetAside | None = None
        self._autosave = user_folder("state") / "autosave" / f"{secrets.token_hex(8)}{SUFFIX}"
        self._lock = _lock_for(self._autosave)
        self.timer = QTimer(self, singleShot=True, interval=_AUTOSAVE_MS)
        self.timer.timeout.connect(self.autosave)
        for signal in (
            workspace.training.asked,
            workspace.try_it.changed,
            workspace.library.changed,
        ):
            signal.connect(self._touched)

    @property
    def work(self) -> Project:
        return self._set_aside.project if self._set_aside else self._workspace.capture()

    @property
    def modified(self) -> bool:
        """Without a project file, a try-it sentence or a download is not worth a question."""
        work, saved = self.work, self._saved
        if saved is None:
            return True
        if self.path is None:
            local = tuple(entry for entry in work.tokenizers if not entry.remote)
            return (work.document, work.settings, work.forced, local, work.texts) != (
                saved.document, saved.settings, saved.forced, saved.tokenizers, saved.texts,
            )  # fmt: skip
        return replace(work, moment=saved.moment) != saved

    @property
    def corpus_edited(self) -> bool:
        """Whether opening another corpus would discard something."""
        work = self.work
        return self.modified and (
            work.document != self._loaded or bool(work.forced) or not self._saved
        )

    def corpus_is_safe(self) -> None:
        """The corpus was just opened from a file, or saved to one."""
        self._loaded = self._workspace.training.document
        if self._saved and self.path is None:
            self._saved = replace(self._saved, document=self._loaded)
        self._touched()

    def set_work_aside(self) -> None:
        self._set_aside = self._set_aside or _SetAside(
            self._workspace.capture(), self._workspace.tab
        )

    def bring_work_back(self) -> None:
        if set_aside := self._set_aside:
            self._workspace.restore(set_aside.project)
            self._workspace.navigate(set_aside.tab)
            self._set_aside = None
            self.changed.emit()

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """During a lesson this saves a copy of the lesson's state, and the parked work stays."""
        project = self._workspace.capture()
        is_copy = self._set_aside is not None

        def done() -> None:
            if not is_copy:
                self.path, self._saved, self._loaded = path, project, project.document
            self._workspace.notify(f"Saved {path.name}.")
            self.opened.emit(path)
            self._touched()
            then()

        self._workspace.jobs.save(
            path, lambda _: write_file(path, project_file.to_bytes(project, path)), done
        )

    def open(self, path: Path, corpus_at: Sequence[Path] = ()) -> None:
        jobs = self._workspace.jobs

        def done(loaded: tuple[Project, list[str]]) -> None:
            self._take(replace(loaded[0], origin=None), path, saved=not corpus_at)
            self._workspace.notify(" ".join(loaded[1]))
            self.opened.emit(path)

        def failed(error: BpeVizError) -> None:
            if isinstance(error, CorpusMoved):
                self.corpus_moved.emit(path, error)
            else:
                jobs.failed.emit(error)

        jobs.submit(
            "open", lambda job: project_file.load(path, job, corpus_at), done, failed, shown=True
        )

    def _take(self, project: Project, path: Path | None, saved: bool) -> None:
        self.path, self._saved = path, project if saved else None
        self._loaded, self._set_aside = project.document, None
        self._workspace.restore(project)
        if project.moment != Moment():
            self._workspace.try_it.follow_timeline()

    def _touched(self) -> None:
        if not self.timer.isActive():
            self.timer.start()
        self.changed.emit()

    def autosave(self) -> None:
        jobs, target = self._workspace.jobs, self._autosave
        if jobs.current("autosave"):  # two writers could finish in the wrong order
            self.timer.start()
            return
        project = replace(self.work, origin=self.path)
        if not self.modified and self._saved and project.try_it == self._saved.try_it:
            self._remove_autosave()
            return
        with suppress(OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)

        def write(job: Job) -> None:
            data = project_file.to_bytes(project, target)
            job.check()
            write_file(target, data)

        jobs.submit(
            "autosave",
            write,
            lambda _: None,
            lambda e: self._workspace.notify(f"Autosave failed. {e}"),
        )

    def orphan(self) -> Path | None:
        """The newest autosave whose window is gone."""
        with suppress(OSError):
            files = self._autosave.parent.glob(f"*{SUFFIX}")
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
            self.release()
            self._autosave, self._lock = path, lock
            self._take(replace(loaded[0], origin=None), loaded[0].origin, saved=False)
            self._workspace.notify(" ".join(["Your unsaved work was brought back.", *loaded[1]]))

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

    def _remove_autosave(self) -> None:
        with suppress(OSError):
            self._autosave.unlink()

    def release(self) -> None:
        """The user has saved this work or let it go."""
        self.timer.stop()
        self._remove_autosave()
        self._lock.unlock()
