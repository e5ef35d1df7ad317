"""The state behind a window. Views read it, call it, and redraw when it signals."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import OPEN_JOB, Jobs
from bpe_viz.controller.library import TokenizerLibrary
from bpe_viz.controller.navigation import Navigation, Tab
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.quiz import Quiz
from bpe_viz.controller.selection import Selection
from bpe_viz.controller.stage import StageController
from bpe_viz.controller.subject import EncodeOnly, OpenedTokenizer, OwnRun, Subject, subject_for
from bpe_viz.controller.training import TRAIN_JOB, RunState, Training
from bpe_viz.controller.try_it import TryIt
from bpe_viz.controller.typing_history import TypingHistory
from bpe_viz.core.support.wording import shortened, steps_taken
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.project_file import MOST_COMPARED, NamedTokenizer, Project
from bpe_viz.story.moment import Beat, Moment


@dataclass(frozen=True)
class Notice:
    text: str
    action: tuple[str, Callable[[], object]] | None = None  # a button's title, and what it does


class Workspace(QObject):
    """Shows one `subject`, and keeps `navigation`, `selection` and `stage` in step with it."""

    subject_changed = Signal()
    noticed = Signal(object)
    run_state_changed = Signal()  # `run_state` or `run_warning` may have changed

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.jobs = jobs = Jobs(self)
        self.training = training = Training(jobs, project.document, project.settings, self)
        self.library = library = TokenizerLibrary(self)
        self.subject: Subject = OwnRun(training.result)
        final = self.subject.final
        self.playback = playback = Playback(self)
        self.quiz = quiz = Quiz(self)
        self.try_it = try_it = TryIt(jobs, project.try_it, final, self)
        self.typing = TypingHistory(training, try_it, self.notify)
        self.navigation = Navigation(final, playback, quiz, try_it, self)
        self.selection = Selection(self.subject, self.navigation, self)
        self.stage = StageController(jobs, playback, quiz, self.selection, try_it, self)
        # How the run was left, for the way back from an opened tokenizer.
        self._run_moment, self._run_uses_final = Moment(), True
        self._left_train = False  # whether opening a tokenizer took the user out of the Train tab
        self._last_opened: NamedTokenizer | None = None
        self._arrival: Moment | None = None  # where to go once training has got that far

        self.stage.show(self.subject)
        playback.gate = quiz.gate
        playback.set_rounds(final.step)
        playback.moved.connect(self._moved)
        playback.used.connect(self._used)
        training.trained.connect(self._show_subject)
        library.switched.connect(self._show_subject)
        library.left_out.connect(lambda entry: self.noticed.emit(self.no_room_for(entry)))
        try_it.changed.connect(self._text_changed)
        quiz.changed.connect(self._moved)
        for signal in (
            library.switched,
            jobs.changed,
            training.asked,
            training.problem_changed,
            self.subject_changed,
        ):
            signal.connect(self.run_state_changed)
        for signal in (self.navigation.stepped, self.stage.changed, try_it.changed):
            signal.connect(self.navigation.announce_tab_snapshot)

    @property
    def can_inspect(self) -> bool:
        """Whether there are pair counts, and they may be shown."""
        has_counts = isinstance(self.subject, OwnRun) and self.subject.history is not None
        return has_counts and self.quiz.reveals_later_rounds

    @property
    def run_snapshot(self) -> Snapshot:
        """The user's run as it is compared and pinned, even while another tokenizer is shown."""
        if self.subject.run:
            return self.navigation.snapshot_in(Tab.COMPARE)
        final = self.training.result.final
        step = final.step if self._run_uses_final else self._run_moment.step
        return final.earlier(min(step, final.step))

    @property
    def run_state(self) -> RunState:
        """Whether the subject is up to date. A tokenizer from a file always is."""
        if self.jobs.current(OPEN_JOB):
            return RunState.UNDER_WAY
        return self.training.state if isinstance(self.subject, OwnRun) else RunState.CURRENT

    @property
    def run_warning(self) -> str:
        is_amiss = self.run_state in (RunState.CUT_SHORT, RunState.STALE)
        return self.training.warning if is_amiss else ""

    # What the user does

    def notify(self, text: str, action: tuple[str, Callable[[], object]] | None = None) -> None:
        self.noticed.emit(Notice(text, action))

    def no_room_for(self, entry: NamedTokenizer | None) -> Notice:
        oldest = next(other for other in self.library.compared if other)
        return Notice(
            f"Compare holds {MOST_COMPARED} tokenizers, so "
            f"{entry.name if entry else 'your run'} is not among them.",
            (f"Replace {shortened(oldest.name, 24)}", lambda: self.library.swap(oldest, entry)),
        )

    def predict(self, active: bool) -> None:
        if active:
            self.library.activate(None)
            self.selection.inspect(False)
            self.navigation.go_to(Tab.TRAIN)
            step = self.playback.moment.step
            self.playback.go_to_round(step + 1 if step < self.subject.final.step else 1, Beat.COUNT)
        self.quiz.set_active(active)

    def force(self) -> None:
        """Train again, with the inspected pair as the winner of the next round."""
        history, pair = self.subject.history, self.selection.pair
        if history and pair and self.selection.can_force:
            round = self.navigation.snapshot.step + 1
            self.training.force(round, history.dense_pair(pair))
            self.arrive_at(Moment.after(round, Beat.PICK))
            self.selection.inspect(False)
            self.navigation.go_to(Tab.TRAIN)

    def pin_run(self) -> None:
        name, snapshot = self.training.result.document.name, self.run_snapshot
        steps = steps_taken(snapshot.step, prunes=self.training.result.merging is None)
        self.library.add(NamedTokenizer(f"{name}, {steps}", snapshot.alone()))

    def cancel(self) -> None:
        """Stop the job whose progress is shown. Training keeps the rounds that it has made."""
        job = self.jobs.shown
        if job is None:
            return
        if job.key == TRAIN_JOB and job.progress and job.progress.cancel_keeps_work:
            job.cancel()
        else:
            self.jobs.drop(job.key)
        if job.key == TRAIN_JOB:
            self.notify("Training was cancelled.")
        elif job.saves and job.cancelled:
            self.notify("Saving was cancelled. The file is as it was.")

    def arrive_at(self, moment: Moment) -> None:
        """Go to a moment as soon as the training that was just asked for has got that far."""
        self._arrival, self.navigation.timeline_used = moment, False
        self.training.keep_rounds = moment.round if moment.beats else 0

    def capture(self) -> Project:
        here = self.playback.moment if self.subject.run else self._run_moment
        return Project(
            document=self.training.document,
            settings=self.training.settings,
            forced=tuple(self.training.forced.items()),
            moment=self._arrival or here,
            try_it=self.try_it.text,
            chat=self.try_it.own_chat,
            tokenizers=tuple(self.library.entries),
            shown=self.library.active,
            compared=tuple(self.library.compared),
            texts=tuple(self.library.texts),
        )

    def restore(self, project: Project, whole: bool = False) -> None:
        """Only a `whole` project brings its chat and the tokenizer on show. A lesson's does not."""
        replaced = [*self.typing.retire_corpus(), *self.typing.retire_try_it()]
        self.quiz.set_active(False)
        self.selection.inspect(False)
        self.library.restore(project.tokenizers, project.compared, project.texts)
        self.try_it.set_text(project.try_it)
        self.training.ask(project.document, project.settings, dict(project.forced))
        self.arrive_at(project.moment)
        if whole:
            replaced += self.typing.replace_chat(project.chat)
            if project.shown:
                self.library.activate(project.shown)
                self._run_moment = project.moment
        self.typing.offer_back("What you typed was replaced.", replaced)

    def close(self) -> None:
        self.playback.clock.stop()
        self.training.stop()
        self.jobs.shutdown()

    # Keeping everything in step

    def _show_subject(self) -> None:
        old, new = self.subject, subject_for(self.library.active, self.training.result)
        if isinstance(new, EncodeOnly):
            self.playback.pause()
            self.quiz.set_active(False)
            self.selection.inspect(False)
        if new.final is old.final and new.run is old.run:  # so the timeline stays as it is
            self.subject = self.selection.subject = new
            self._text_changed()
        elif new.run is None:
            if old.run:
                self._run_moment, self._run_uses_final = self.playback.moment, self.try_it.use_final
            self.try_it.start_with(use_final=True)
            self.navigation.timeline_used = False
            self._forget_tokens(predicting=False)
            self._take_subject(new, Moment())
        else:
            arrival, self._arrival = self._arrival, None
            if old.run is None:
                self.try_it.start_with(self._run_uses_final)
                self.navigation.timeline_used = False
                arrival = arrival or self._run_moment
            # A long training hands in its rounds several times, and its ids keep their meaning.
            if not (old.run and old.run.history.origin is new.run.history.origin):
                self._forget_tokens(predicting=self.quiz.active)
            self._take_subject(new, arrival)
        self._choose_tab(old, new)

    def _choose_tab(self, old: Subject, new: Subject) -> None:
        """A tokenizer opens on Encode. Switching between it and the run keeps any shared tab."""
        navigation, was_opened = self.navigation, isinstance(old, OpenedTokenizer)
        if isinstance(new, OpenedTokenizer):
            if not was_opened:
                self._left_train = navigation.tab is Tab.TRAIN
            is_another = self.library.active is not self._last_opened
            self._last_opened = self.library.active
            if is_another or (not was_opened and self._left_train):
                navigation.go_to(Tab.ENCODE)
        elif was_opened and self._left_train and navigation.tab is Tab.ENCODE:
            navigation.go_to(Tab.TRAIN)

    def _forget_tokens(self, predicting: bool) -> None:
        self.selection.forget()
        self.navigation.measured_step = 0
        self.quiz.reset(predicting)

    def _take_subject(self, subject: Subject, at: Moment | None) -> None:
        """Without a moment to go to, playback stays where it is."""
        self.subject = self.selection.subject = subject
        self.selection.inspecting &= subject.history is not None
        growing = subject.run is not None and subject.run.history.stop is None
        self.playback.set_rounds(subject.final.step, growing, at)
        self.navigation.run_through(subject.final, is_whole=subject.run is None)
        self.stage.show(subject)
        self.subject_changed.emit()
        for signal in (self.selection.changed, self.navigation.stepped, self.quiz.changed):
            signal.emit()

    def _text_changed(self) -> None:
        if self.navigation.tab is not Tab.ENCODE:  # there, a word's story follows the typing
            self.selection.close_word()
        if self.subject.run:
            self._encode_text()
        else:
            self.stage.show(self.subject)
            self._moved()

    def _encode_text(self) -> None:
        if isinstance(self.subject, EncodeOnly):
            self.try_it.encode_with(self.subject.tokenizer)
        else:
            self.try_it.encode_with(self.navigation.snapshot_in(Tab.ENCODE))

    def _used(self) -> None:
        self.selection.close_word()  # its story would cover the stage
        self._arrival, self.navigation.timeline_used = None, True
        if self.subject.run:
            self.try_it.follow_timeline()

    def _moved(self) -> None:
        if self._arrival is None:
            self.training.keep_rounds = self.playback.moment.step
        stepped = self.navigation.follow_playback()
        self._encode_text()
        if stepped:
            self.navigation.stepped.emit()
        self.stage.changed.emit()
