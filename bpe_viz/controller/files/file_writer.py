"""The one way in which the window writes a file for the user."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from bpe_viz.controller.files.user_work import UserWork
from bpe_viz.controller.jobs import Job
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.base import Base
from bpe_viz.files.atomic import write_file
from bpe_viz.files.overwriting import refuse_overwriting

T = TypeVar("T")


class FileWriter:
    """It writes in the background, and never over a file that the work was read from."""

    def __init__(self, workspace: Workspace, work: UserWork) -> None:
        self._workspace, self._work = workspace, work

    def inputs(self) -> set[Path]:
        files = {self._work.path} if self._work.path else set()
        for project in (self._work.project, self._workspace.capture()):
            files.update(project.document.files)
            if isinstance(project.settings.base, Base):
                files.update(project.settings.base.files)
            files.update(*(entry.files for entry in project.tokenizers))
            files.update(*(text.files for text in project.texts))
        return files

    def save(
        self,
        path: Path,
        write: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[BpeVizError], object] | None = None,
        *,
        targets: Sequence[Path] = (),
        replacing: Iterable[Path] = (),
    ) -> None:
        """`write` must call the job's `commit` before it replaces anything.

        `targets` are the files written, if not just `path`. `replacing` names inputs of which this
        is the new version.
        """
        inputs = self.inputs().difference(replacing)

        def guarded(job: Job) -> T:
            refuse_overwriting(targets or [path], inputs)
            return write(job)

        self._workspace.jobs.save(path, guarded, done, failed)

    def save_bytes(self, path: Path, make: Callable[[Job], bytes]) -> None:
        self.save(
            path,
            lambda job: write_file(path, make(job), job.commit),
            lambda _: self._workspace.notify(f"Saved {path.name}."),
        )

    def save_corpus(self, path: Path, as_utf8: bool = False) -> None:
        """Raises `BpeVizError` at once if the corpus's own encoding cannot hold it."""
        training = self._workspace.training
        if as_utf8:
            options = replace(training.document.options, encoding=None)
            converted = replace(training.document, encoding="utf-8", mark=b"", options=options)
            training.ask(converted, forced=training.forced)
        document, opened = training.document, self._work.times_replaced
        data = replace(document, raw=document.held or document.raw).to_bytes()

        def done(_: None) -> None:
            if training.document is document and opened == self._work.times_replaced:
                self._work.corpus_is_safe()
            self._workspace.notify(f"Saved {path.name}.")

        self.save(
            path, lambda job: write_file(path, data, job.commit), done, replacing=document.files
        )
