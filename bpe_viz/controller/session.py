"""The controllers of one window, made and wired together."""

from bpe_viz.controller.autosave import Autosave
from bpe_viz.controller.encoding_stepper import EncodingStepper
from bpe_viz.controller.file_writer import FileWriter
from bpe_viz.controller.importer import Importer
from bpe_viz.controller.kept_texts import keep_text, kept_texts
from bpe_viz.controller.lesson_player import LessonPlayer
from bpe_viz.controller.opener import Opener
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.project_store import ProjectStore
from bpe_viz.controller.typing_history import Typed
from bpe_viz.controller.user_work import UserWork
from bpe_viz.controller.workspace import Workspace
from bpe_viz.project.lessons import opening_project


class Session:
    def __init__(self) -> None:
        self.workspace = Workspace(opening_project())
        self._restore_try_it()
        self.importer = Importer(self.workspace)
        self.work = UserWork(self.workspace)
        self.opener = Opener(self.workspace, self.work)
        self.writer = FileWriter(self.workspace, self.work)
        self.store = ProjectStore(self.workspace, self.work, self.writer)
        self.autosave = Autosave(self.workspace, self.work)
        self.lessons = LessonPlayer(self.workspace, self.work)
        self.stepper = EncodingStepper(self.workspace)

    def _restore_try_it(self) -> None:
        """The newest text that a window was closed with returns. The Edit menu has the others."""
        texts, typing, try_it = kept_texts(), self.workspace.typing, self.workspace.try_it
        if texts and texts[0]:
            try_it.set_text(texts[0], is_sample=texts[0] == try_it.text)
        typing.replaced += [Typed(text, None, False) for text in reversed(texts[1:]) if text]

    def _keep_try_it(self) -> None:
        """With a project file open, the user has just saved the text or chosen to discard it."""
        if (typed := self.work.typed_try_it) and self.work.path is None:
            keep_text(typed.text)

    @property
    def active_player(self) -> Playback:
        """What the transport's keys drive."""
        return (
            self.stepper.playback if self.workspace.tab == "encoding" else self.workspace.playback
        )

    @property
    def _turns_pages(self) -> bool:
        return self.lessons.fills_window and not self.workspace.quiz.active

    def forward(self) -> None:
        """A clicker's button: the next page of a lesson, or else the next beat."""
        if self._turns_pages:
            self.lessons.go_on()
        else:
            self.active_player.next_beat()

    def backward(self) -> None:
        if self._turns_pages:
            self.lessons.go_back()
        else:
            self.active_player.previous_beat()

    def set_reduced_motion(self, reduced: bool) -> None:
        self.workspace.playback.reduced_motion = self.stepper.playback.reduced_motion = reduced

    def close(self) -> None:
        self._keep_try_it()
        self.stepper.playback.clock.stop()
        self.workspace.close()
        self.autosave.release()
