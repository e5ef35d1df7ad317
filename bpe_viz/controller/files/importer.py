"""Opening tokenizers, in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Job
from bpe_viz.controller.workspace import Workspace
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.tokenizer.snapshot import as_snapshot
from bpe_viz.formats.common.base import Hints
from bpe_viz.project.importing.downloads import Forbidden, NotFetched, is_offline
from bpe_viz.project.importing.opening import (
    WELL_KNOWN,
    Imported,
    SplitNotKnown,
    open_tokenizer,
    seems_cached,
)
from bpe_viz.project.project_file import NamedTokenizer

_JOB_PREFIX = "import "


def import_job(spec: str | Path) -> str:
    """The key of the job that opens this tokenizer."""
    return f"{_JOB_PREFIX}{spec}"


def is_import(job: Job) -> bool:
    return job.key.startswith(_JOB_PREFIX)


@dataclass(frozen=True)
class PendingDownload:
    name: str
    host: str
    start: Callable[[], object]


class Importer(QObject):
    needs_consent = Signal(object)  # a PendingDownload
    opened = Signal(object)  # a path for the list of recent files
    needs_split = Signal(object, object)  # a `SplitNotKnown`, and what opens it with `Hints`

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace

    def open(
        self,
        spec: str | Path,
        hints: Hints | None = None,
        *,
        show: bool = True,
        online: bool = False,
    ) -> None:
        """Open a tokenizer, and `show` it or only compare it. Unless `online`, ask to download."""
        workspace = self._workspace

        def done(found: Imported) -> None:
            named = NamedTokenizer(found.name, found.tokenizer, found.remote, found.files)
            entry = workspace.library.add(named)
            if show:
                workspace.library.activate(entry)
            notices, action = list(found.notices), None
            if entry not in workspace.library.compared:
                full = workspace.no_room_for(entry)
                notices, action = [*notices, full.text], full.action
            workspace.notify(" ".join(notices), action)
            if isinstance(spec, Path):
                self.opened.emit(spec)

        def failed(error: BpeVizError) -> None:
            if isinstance(error, SplitNotKnown):
                self.needs_split.emit(error, partial(self.open, spec, show=show))
                return
            if not isinstance(error, NotFetched):
                workspace.jobs.failed.emit(error)
                return
            name = WELL_KNOWN.get(str(spec), error.name)
            if is_offline():
                workspace.jobs.failed.emit(Forbidden(name))
            else:
                start = partial(self.open, spec, hints, show=show, online=True)
                self.needs_consent.emit(PendingDownload(name, error.host, start))

        def read(job: Job) -> Imported:
            found = open_tokenizer(spec, hints, job, online=online, allow_encode_only=True)
            if snapshot := as_snapshot(found.tokenizer):
                # What the first paint and the first click would otherwise build in the window.
                _ = snapshot.features, snapshot.size, snapshot.model.ids, snapshot.ordinary_scores
            return found

        workspace.jobs.submit(import_job(spec), read, done, failed, shown=True)

    def loaded(self, remote: str) -> NamedTokenizer | None:
        entries = self._workspace.library.entries
        return next((e for e in entries if e.remote == remote and e.tokenizer), None)

    def would_download(self, remote: str) -> bool:
        return not (self.loaded(remote) or seems_cached(remote))

    def use(self, remote: str, *, show: bool = True) -> None:
        """Like `open`, but a tokenizer that is open already is not read again."""
        library, entry = self._workspace.library, self.loaded(remote)
        if entry is None:
            self.open(remote, show=show)
        elif show:
            library.activate(entry)
        else:
            library.compare(entry, True)
