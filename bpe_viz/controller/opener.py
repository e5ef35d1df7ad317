"""Opening corpora and held-out texts, in the background."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.reading.decoding import read_text
from bpe_viz.reading.document import Document, ReadOptions
from bpe_viz.reading.files import open_corpus
from bpe_viz.reading.records import UnclearField
from bpe_viz.reading.source import Source
from bpe_viz.story.moment import Moment


def _read(paths: Sequence[Path], options: ReadOptions | None, job: Job) -> Document:
    """The window has no --counts, so a file that is a word-count table is opened as one."""
    if options is None and len(paths) == 1 and paths[0].is_file():
        with suppress(BpeVizError, OSError):
            if paths[0].stat().st_size < limits.EDITABLE_BYTES:
                table = open_corpus(paths, ReadOptions(counts=True), job)
                rows, remarks = table.corpus()
                if len(rows.table or ()) > len(remarks) + 1:
                    notice = f"{table.name} was read as word counts."
                    return replace(table, notices=(notice, *table.notices))
    return open_corpus(paths, options, job)


class Opener(QObject):
    opened = Signal(object)  # a path for the list of recent files
    corpus_replaced = Signal()
    needs_field = Signal(object, object)  # paths, UnclearField

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace

    def corpus(self, paths: Sequence[Path], options: ReadOptions | None = None) -> None:
        jobs = self._workspace.jobs

        def done(document: Document) -> None:
            self.use(document)
            self.opened.emit(paths[0])

        def failed(error: BpeVizError) -> None:
            if isinstance(error, UnclearField):
                self.needs_field.emit(paths, error)
            else:
                jobs.failed.emit(error)

        jobs.submit("open", lambda job: _read(paths, options, job), done, failed, shown=True)

    def use(self, document: Document) -> None:
        workspace = self._workspace
        workspace.library.activate(None)
        workspace.distinct_words = False
        workspace.try_it.start_with(use_final=True)
        workspace.training.ask(document)
        workspace.arrive_at(Moment())
        workspace.notify(" ".join(document.notices))
        self.corpus_replaced.emit()

    def texts(self, paths: Sequence[Path]) -> None:
        workspace = self._workspace

        def done(read: list[tuple[str, tuple[str, ...]]]) -> None:
            texts = [(path.name, text) for path, (text, _) in zip(paths, read, strict=True)]
            workspace.library.set_texts([*workspace.library.texts, *texts])
            workspace.notify(" ".join(notice for _, notices in read for notice in notices))

        workspace.jobs.submit(
            "texts",
            lambda _: [read_text(Source.of(path, limits.STORED_FILE)) for path in paths],
            done,
            shown=True,
        )
