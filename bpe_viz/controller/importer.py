"""Opening tokenizers, in the background."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.workspace import Workspace
from bpe_viz.formats.base import Hints
from bpe_viz.project.importing import Imported, open_tokenizer
from bpe_viz.project.project_file import NamedTokenizer


class Importer(QObject):
    opened = Signal(object)  # a path for the list of recent files
    needs_split = Signal(object, object)  # what was opened, and its NamedTokenizer

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace

    def open(
        self,
        spec: str | Path,
        hints: Hints | None = None,
        *,
        show: bool = True,
        replacing: NamedTokenizer | None = None,
    ) -> None:
        """Without `show`, it only joins the comparison."""
        workspace = self._workspace

        def done(found: Imported) -> None:
            named = NamedTokenizer(found.name, found.tokenizer, found.remote, found.files)
            entry = workspace.library.add(named, replacing)
            if show:
                workspace.library.activate(entry)
            change = "Change…", lambda: self.needs_split.emit(spec, entry)
            workspace.notify(" ".join(found.notices), change if found.split_assumed else None)
            if isinstance(spec, Path):
                self.opened.emit(spec)

        workspace.jobs.submit(
            f"import {spec}",
            lambda job: open_tokenizer(spec, hints, job, allow_encode_only=True),
            done,
            shown=True,
        )
