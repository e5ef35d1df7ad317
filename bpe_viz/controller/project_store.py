"""Saving and opening project files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.user_work import UserWork
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.errors import BpeVizError
from bpe_viz.project import project_file
from bpe_viz.project.atomic import write_file
from bpe_viz.project.project_file import CorpusMoved, Project


class ProjectStore(QObject):
    opened = Signal(object)  # a path for the list of recent files
    corpus_moved = Signal(object, object)  # the project's path, the error

    def __init__(self, workspace: Workspace, work: UserWork) -> None:
        super().__init__(workspace)
        self._workspace, self._work = workspace, work

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        """During a lesson this saves a copy of the lesson's state, and the user's work stays."""
        project = self._workspace.capture()
        is_copy = self._work.is_set_aside

        def done() -> None:
            if not is_copy:
                self._work.was_saved(project, path)
            self._workspace.notify(f"Saved {path.name}.")
            self.opened.emit(path)
            then()

        self._workspace.jobs.save(
            path, lambda _: write_file(path, project_file.to_bytes(project, path)), done
        )

    def open(self, path: Path, corpus_at: Sequence[Path] = ()) -> None:
        jobs = self._workspace.jobs

        def done(loaded: tuple[Project, list[str]]) -> None:
            project, notices = loaded
            self._work.replace_with(replace(project, origin=None), path, saved=not corpus_at)
            self._workspace.notify(" ".join(notices))
            self.opened.emit(path)

        def failed(error: BpeVizError) -> None:
            if isinstance(error, CorpusMoved):
                self.corpus_moved.emit(path, error)
            else:
                jobs.failed.emit(error)

        jobs.submit(
            "open", lambda job: project_file.load(path, job, corpus_at), done, failed, shown=True
        )
