"""The controllers of one window, made and wired together."""

from dataclasses import replace

from bpe_viz.controller.code import CodeFollower
from bpe_viz.controller.encoding_stepper import EncodingStepper
from bpe_viz.controller.files.autosave import Autosave
from bpe_viz.controller.files.file_writer import FileWriter
from bpe_viz.controller.files.importer import Importer
from bpe_viz.controller.files.opener import Opener
from bpe_viz.controller.files.project_store import ProjectStore
from bpe_viz.controller.files.user_work import UserWork
from bpe_viz.controller.lesson_player import LessonPlayer
from bpe_viz.controller.navigation import Tab
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.typing_history import Typed, keep_chat, keep_text, kept_chat, kept_texts
from bpe_viz.controller.workspace import Workspace
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.teaching.lessons.samples import opening_project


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
        self.code = CodeFollower(self.workspace, self.stepper)
        self._idle = Playback(self.workspace)  # it has no rounds, for tabs in which nothing plays

    def _restore_try_it(self) -> None:
        """The newest text that a window was closed with returns. The Edit menu has the others."""
        texts, typing, try_it = kept_texts(), self.workspace.typing, self.workspace.try_it
        if texts and texts[0]:
            try_it.set_text(texts[0], is_sample=texts[0] == try_it.text)
        typing.replaced += [Typed(text, None, False) for text in reversed(texts[1:]) if text]
        typing.replace_chat(kept_chat())

    def _keep_try_it(self) -> None:
        """Keep the text for the next window, unless a project file is there to hold it."""
        if (typed := self.work.typed_try_it) and self.work.path is None:
            keep_text(typed.text)
        if chat := self.workspace.typing.chat:
            keep_chat(chat)

    @property
    def active_player(self) -> Playback:
        """The playback that Space and the arrow keys drive."""
        navigation = self.workspace.navigation
        if navigation.has_playback(navigation.tab):
            return self.workspace.playback
        return self.stepper.playback if navigation.tab is Tab.ENCODE else self._idle

    @property
    def _turns_pages(self) -> bool:
        return self.lessons.fills_window and not self.workspace.quiz.active

    def forward(self) -> None:
        """Go to the next page of a lesson, or else to the next beat."""
        if self._turns_pages:
            self.lessons.go_on()
        else:
            self.active_player.next_beat()

    def backward(self) -> None:
        if self._turns_pages:
            self.lessons.go_back()
        else:
            self.active_player.previous_beat()

    def show_greedy_round(self, round: int) -> None:
        """Go to a round of the run without forced pairs, training further if that is needed."""
        workspace, training = self.workspace, self.workspace.training
        workspace.quiz.set_active(False)
        workspace.library.activate(None)
        workspace.navigation.go_to(Tab.TRAIN)
        use_final = workspace.try_it.use_final
        workspace.playback.go_to_round(round, Beat.PICK)
        workspace.try_it.reset_step(use_final)  # the user did not scrub
        if round > workspace.subject.final.step:
            training.ask(
                settings=replace(training.settings, merges=round, vocab_size=None), forced={}
            )
            workspace.notify(f"Training now goes on to round {round:,}.")
        elif min(training.forced, default=round + 1) <= round:
            training.ask(forced={})
            workspace.notify("The forced rounds were undone.")
        if training.pending:
            workspace.arrive_at(Moment.after(round, Beat.PICK))

    def set_reduced_motion(self, reduced: bool) -> None:
        self.workspace.playback.reduced_motion = self.stepper.playback.reduced_motion = reduced

    def close(self) -> None:
        self._keep_try_it()
        for playback in (self.stepper.playback, self._idle):
            playback.clock.stop()
        self.workspace.close()
        self.autosave.release()
