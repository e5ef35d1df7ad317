"""Which work is the user's own, and whether it differs from what is on disk."""

from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.workspace import Workspace
from bpe_viz.project.project_file import Project
from bpe_viz.story.moment import Moment


@dataclass(frozen=True)
class _SetAside:
    project: Project
    tab: str


class UserWork(QObject):
    """While a lesson has the workspace, the user's own work is set aside here."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.path: Path | None = None  # of the project file
        self._saved: Project | None = workspace.capture()  # None: nowhere but in an autosave
        self._loaded = workspace.training.document  # as it was last opened or saved
        self._set_aside: _SetAside | None = None
        for signal in (
            workspace.training.asked,
            workspace.try_it.changed,
            workspace.library.changed,
        ):
            signal.connect(self.changed)

    @property
    def project(self) -> Project:
        return self._set_aside.project if self._set_aside else self._workspace.capture()

    @property
    def is_set_aside(self) -> bool:
        return self._set_aside is not None

    @property
    def modified(self) -> bool:
        work, saved = self.project, self._saved
        if saved is None:
            return True
        if self.path is None:
            return _worth_a_question(work) != _worth_a_question(saved)
        return replace(work, moment=saved.moment) != saved

    @property
    def needs_autosave(self) -> bool:
        return self.modified or self._saved is None or self.project.try_it != self._saved.try_it

    @property
    def corpus_edited(self) -> bool:
        """Whether opening another corpus would discard something."""
        work = self.project
        return self.modified and (
            work.document != self._loaded or bool(work.forced) or not self._saved
        )

    def corpus_is_safe(self) -> None:
        """The corpus was just opened from a file, or saved to one."""
        self._loaded = self._workspace.training.document
        if self._saved and self.path is None:
            self._saved = replace(self._saved, document=self._loaded)
        self.changed.emit()

    def was_saved(self, project: Project, path: Path) -> None:
        self.path, self._saved, self._loaded = path, project, project.document
        self.changed.emit()

    def replace_with(self, project: Project, path: Path | None, saved: bool) -> None:
        self.path, self._saved = path, project if saved else None
        self._loaded, self._set_aside = project.document, None
        self._workspace.restore(project)
        if project.moment != Moment():
            self._workspace.try_it.follow_timeline()

    def set_aside(self) -> None:
        if self._set_aside is None:
            self._set_aside = _SetAside(self._workspace.capture(), self._workspace.tab)

    def bring_back(self) -> None:
        if kept := self._set_aside:
            self._workspace.restore(kept.project)
            self._workspace.navigate(kept.tab)
            self._set_aside = None
            self.changed.emit()


def _worth_a_question(work: Project) -> object:
    """Without a project file, a try-it sentence or a download is not."""
    local = tuple(entry for entry in work.tokenizers if not entry.remote)
    return work.document, work.settings, work.forced, local, work.texts
