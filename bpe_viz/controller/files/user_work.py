"""Which work is the user's own, and whether it differs from what is on disk."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.typing_history import Typed
from bpe_viz.controller.workspace import Workspace
from bpe_viz.project.project_file import KeptLesson, Project
from bpe_viz.story.moment import Moment


@dataclass(frozen=True)
class _SetAside:
    project: Project
    tab: Tab
    typed: tuple[Typed | None, Typed | None]  # the corpus, and the try-it text
    try_it_is_sample: bool
    types_with_final: bool


class UserWork(QObject):
    """While a lesson has the workspace, the user's own work is set aside here."""

    changed = Signal()
    at_risk = Signal(object, bool)  # a call that would discard work; whether only the corpus
    corpus_moved = Signal(object, object)  # the error, and a call that takes the corpus's new paths
    needs_answer = Signal(object, object)  # a Question, and a call that takes ReadOptions

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.path: Path | None = None  # the project file, if there is one
        self.lesson: KeptLesson | None = None  # the lesson that is using the workspace
        self.times_replaced = 0  # lets a slow save tell that its work has been replaced
        self._saved: Project | None = workspace.capture()  # None for recovered work
        self._loaded = workspace.training.document  # the corpus as last opened or saved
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
    def typed_try_it(self) -> Typed | None:
        """What the user has typed in Try it, outside any lesson."""
        return self._set_aside.typed[1] if self._set_aside else self._workspace.typing.try_it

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
        work, saved = self.project, self._saved
        return self.modified or not saved or (work.try_it, work.chat) != (saved.try_it, saved.chat)

    @property
    def corpus_edited(self) -> bool:
        """Whether opening another corpus would discard something."""
        work = self.project
        return self.modified and (
            work.document != self._loaded or bool(work.forced) or not self._saved
        )

    def corpus_is_safe(self) -> None:
        """The corpus was just opened from a file, or saved to one."""
        self._workspace.typing.was_saved(self._workspace.training.document)
        if self.is_set_aside:
            return
        self._loaded = self._workspace.training.document
        if self._saved and self.path is None:
            self._saved = replace(self._saved, document=self._loaded)
        self.changed.emit()

    def corpus_was_replaced(self, reopened: bool) -> None:
        """Another corpus is other work, which must not be saved over this one's project."""
        if not reopened:
            self.path = None
            self.times_replaced += 1
        self.corpus_is_safe()
        self._suit_sample()

    def _suit_sample(self) -> None:
        """A sample in the corpus's language is not work, so it counts as saved."""
        try_it, document = self._workspace.try_it, self._workspace.training.document
        if not try_it.is_sample or self.path or document.options.counts:
            return
        sample = try_it.sample_for(document.raw)
        if self._saved:
            self._saved = replace(self._saved, try_it=sample)
        try_it.set_text(sample, is_sample=True)

    def guard(self, corpus_only: bool = False) -> Callable[[Callable[[], object]], None]:
        """Return a function that makes a call, but asks first if the work has changed by then."""

        def at_stake() -> object:
            work = self.project
            return (work.document, work.forced) if corpus_only else replace(work, moment=Moment())

        agreed = at_stake()

        def unless_changed(act: Callable[[], object]) -> None:
            self._workspace.training.finish_typing()
            if at_stake() == agreed and not self.is_set_aside:
                act()
            else:
                self.at_risk.emit(act, corpus_only)

        return unless_changed

    def was_saved(self, project: Project, path: Path) -> None:
        self.path, self._saved, self._loaded = path, project, project.document
        self.changed.emit()

    def replace_with(self, project: Project, path: Path | None, saved: bool) -> None:
        self.path, self._saved = path, project if saved else None
        self._loaded, self._set_aside = project.document, None
        self.times_replaced += 1
        self._workspace.restore(project, whole=True)
        if not saved and path is None:  # recovered, so nothing else holds this text
            self._workspace.typing.type_try_it(project.try_it)
        if project.moment != Moment():
            self._workspace.try_it.follow_timeline()

    def set_aside(self) -> None:
        if self._set_aside is None:
            workspace, typing = self._workspace, self._workspace.typing
            workspace.training.finish_typing()
            typed = typing.corpus, typing.try_it
            try_it = workspace.try_it
            self._set_aside = _SetAside(
                workspace.capture(),
                workspace.navigation.tab,
                typed,
                try_it.is_sample,
                try_it.use_final,
            )
            typing.corpus = typing.try_it = None

    def bring_back(self) -> None:
        if kept := self._set_aside:
            self._workspace.try_it.reset_step(kept.types_with_final)
            self._workspace.restore(kept.project)
            self._workspace.typing.corpus, self._workspace.typing.try_it = kept.typed
            self._workspace.try_it.is_sample = kept.try_it_is_sample
            self._workspace.navigation.go_to(kept.tab)
            self._set_aside = None
            self.changed.emit()


def _worth_a_question(work: Project) -> object:
    """Return what is worth saving without a project file: no try-it text, and no downloads."""
    local = tuple(entry for entry in work.tokenizers if not entry.remote)
    return work.document, work.settings, work.forced, local, work.texts
