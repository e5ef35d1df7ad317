"""Saving and opening project files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.files.file_writer import FileWriter
from bpe_viz.controller.files.user_work import UserWork
from bpe_viz.controller.jobs import OPEN_JOB, Job
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.atomic import as_named, write_file
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.overwriting import ChangedOnDisk, digest_of, digest_on_disk
from bpe_viz.files.questions import Question
from bpe_viz.project import project_file
from bpe_viz.project.project_corpus import CorpusMoved
from bpe_viz.project.project_file import Project
from bpe_viz.teaching.lessons import lessons
from bpe_viz.teaching.lessons.page import Lesson


class ProjectStore(QObject):
    opened = Signal(object)  # a path for the list of recent files
    lesson_opened = Signal(object, object)  # a Lesson, and the Project that was saved in it
    changed_on_disk = Signal(object, object)  # the error, and what was to follow the save

    def __init__(self, workspace: Workspace, work: UserWork, writer: FileWriter) -> None:
        super().__init__(workspace)
        self._workspace, self._work, self._writer = workspace, work, writer
        self._digests: dict[Path, str | None] = {}  # each file as last opened or saved
        self._saves = self._last_landed = 0  # saves to different files can end in any order

    def save(
        self, path: Path, then: Callable[[], object] = lambda: None, *, overwrite: bool = False
    ) -> None:
        """During a lesson this saves a copy, which keeps the lesson. The user's work stays.

        Without `overwrite`, a file that is not as this window left it is not replaced.
        """
        workspace, work = self._workspace, self._work
        workspace.training.finish_typing()
        project, is_copy = replace(workspace.capture(), lesson=work.lesson), work.is_set_aside
        opened, self._saves = work.times_replaced, self._saves + 1
        number = self._saves

        def write(job: Job) -> str:
            def last_check() -> None:
                # Saves to one file take turns, so the last one's digest is known by now.
                if not overwrite and digest_on_disk(path) not in (None, self._digests.get(path)):
                    raise ChangedOnDisk(
                        f"{path.name} is not as this window last opened or saved it. Another "
                        "window or program may have changed it."
                    )
                job.commit()

            data = project_file.to_bytes(project, path)
            write_file(path, data, last_check)
            return digest_of(as_named(path, data))

        def done(digest: str) -> None:
            if not is_copy:  # over the user's own file, a copy is a change to ask about
                self._digests[path] = digest
            workspace.typing.was_saved(project.document, project.try_it)
            if not is_copy and opened == work.times_replaced and number > self._last_landed:
                self._last_landed = number
                work.was_saved(project, path)
            workspace.notify(f"Saved {path.name}.")
            self.opened.emit(path)
            then()

        def failed(error: BpeVizError) -> None:
            if isinstance(error, ChangedOnDisk) and opened == work.times_replaced:
                self.changed_on_disk.emit(error, then)
            else:
                workspace.jobs.failed.emit(error)

        own = [work.path] if work.path and not is_copy else []
        self._writer.save(path, write, done, failed, replacing=own)

    def open(
        self,
        path: Path,
        corpus_at: Sequence[Path] = (),
        answer: ReadOptions | None = None,
        *,
        asked: bool = True,
    ) -> None:
        """Open a project. `asked` says that the user has agreed to let the present work go."""
        jobs, unless_changed = self._workspace.jobs, self._work.guard()

        def read(job: Job) -> tuple[Lesson | None, str | None, Project, list[str]]:
            digest = digest_on_disk(path)
            project, notices = project_file.load(path, job, corpus_at, answer)
            return lessons.kept_in(project, job, notices), digest, project, notices

        def announce(notices: list[str]) -> None:
            if notices:
                self._workspace.notify(" ".join(notices))
            self.opened.emit(path)

        def take(digest: str | None, project: Project, notices: list[str]) -> None:
            self._digests[path] = digest
            self._workspace.notify("")
            own = None if project.lesson else path  # saving must not drop the file's lesson
            alone = replace(project, origin=None, lesson=None)
            self._work.replace_with(alone, own, saved=not (corpus_at or answer))
            announce(notices)

        def done(loaded: tuple[Lesson | None, str | None, Project, list[str]]) -> None:
            lesson, digest, project, notices = loaded
            if lesson:
                self.lesson_opened.emit(lesson, project)
                announce(notices)
            elif asked:
                unless_changed(partial(take, digest, project, notices))
            else:
                self._work.at_risk.emit(partial(take, digest, project, notices), False)

        def failed(error: BpeVizError) -> None:
            if isinstance(error, CorpusMoved):
                self._work.corpus_moved.emit(
                    error, lambda at: unless_changed(partial(self.open, path, at, asked=asked))
                )
            elif isinstance(error, Question):
                retry = partial(self.open, path, corpus_at, asked=asked)
                self._work.needs_answer.emit(
                    error, lambda given: unless_changed(partial(retry, given))
                )
            else:
                jobs.failed.emit(error)

        jobs.after_saves(path, lambda: jobs.submit(OPEN_JOB, read, done, failed, shown=True))
