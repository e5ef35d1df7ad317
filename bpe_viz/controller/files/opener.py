"""Opening corpora and held-out texts, in the background."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bpe_viz.analysis.held_out import HeldOut
from bpe_viz.controller.files.user_work import UserWork
from bpe_viz.controller.jobs import OPEN_JOB, Job
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.corpus.document import Document
from bpe_viz.corpus.files import NeedsSample, open_corpus, read_held_out
from bpe_viz.corpus.folders import size_of
from bpe_viz.files.options import ReadOptions
from bpe_viz.files.questions import Question, UnclearTotal, UnknownEncoding
from bpe_viz.story.moment import Moment


def _read(paths: Sequence[Path], options: ReadOptions, may_be_counts: bool, job: Job) -> Document:
    """The window has no --counts, so a small file that is a word-count table is opened as one."""
    is_small = len(paths) == 1 and paths[0].is_file() and size_of(paths[0]) < limits.EDITABLE_BYTES
    if may_be_counts and is_small:
        try:
            table = open_corpus(paths, replace(options, counts=True), job)
        except UnclearTotal:
            raise
        except BpeVizError:
            pass
        else:
            rows, remarks = table.corpus()
            if len(rows.table or ()) > len(remarks) + 1:
                notice = f"{table.name} was read as word counts."
                return replace(table, notices=(notice, *table.notices))
    return open_corpus(paths, options, job)


class Opener(QObject):
    opened = Signal(object)  # a path for the list of recent files
    needs_sample = Signal(object, object, object)  # NeedsSample, the paths and their ReadOptions

    def __init__(self, workspace: Workspace, work: UserWork) -> None:
        super().__init__(workspace)
        self._workspace, self._work = workspace, work

    def _failed(self, retry: Callable[[ReadOptions], object], error: BpeVizError) -> None:
        if isinstance(error, Question):
            self._work.needs_answer.emit(error, retry)
        else:
            self._workspace.jobs.failed.emit(error)

    def corpus(
        self, paths: Sequence[Path], options: ReadOptions | None = None, may_be_counts: bool = False
    ) -> None:
        """Open a corpus. Without options, a table of word counts is recognised by its content."""
        unless_changed = self._work.guard(corpus_only=True)

        def take(document: Document) -> None:
            self.use(document)
            self.opened.emit(paths[0])

        asked, may_be_counts = options or ReadOptions(), may_be_counts or options is None

        def failed(error: BpeVizError) -> None:
            still_open = may_be_counts and isinstance(error, UnknownEncoding)

            def retry(answer: ReadOptions) -> None:
                unless_changed(partial(self.corpus, paths, answer, still_open))

            if isinstance(error, NeedsSample):
                self.needs_sample.emit(error, paths, asked)
            else:
                self._failed(retry, error)

        self._workspace.jobs.submit(
            OPEN_JOB,
            lambda job: _read(paths, asked, may_be_counts, job),
            lambda document: unless_changed(partial(take, document)),
            failed,
            shown=True,
        )

    def use(self, document: Document) -> None:
        workspace = self._workspace
        workspace.library.activate(None)
        workspace.stage.chosen_text = None
        workspace.try_it.reset_step(use_final=True)
        reopened = bool(document.paths) and document.paths == workspace.training.document.paths
        workspace.typing.retire_corpus()
        workspace.training.ask(document)
        workspace.arrive_at(Moment())
        workspace.notify(" ".join(document.notices))
        self._work.corpus_was_replaced(reopened)

    def texts(self, paths: Sequence[Path], options: ReadOptions | None = None) -> None:
        """Open held-out texts. Without options, their line ends are treated as the corpus's."""
        workspace = self._workspace
        keep = workspace.training.document.options.keep_line_ends
        reading = options or ReadOptions(keep_line_ends=keep)

        def done(read: list[tuple[HeldOut, tuple[str, ...]]]) -> None:
            workspace.library.add_texts([text for text, _ in read])
            workspace.notify(" ".join(notice for _, notices in read for notice in notices))

        workspace.jobs.submit(
            f"texts {paths}",
            lambda job: [read_held_out(path, reading, job) for path in paths],
            done,
            partial(self._failed, partial(self.texts, paths)),
            shown=True,
        )
