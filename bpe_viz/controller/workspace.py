"""The one owner of mutable state. Views read it, call it, and redraw when it signals."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.frames import Frames
from bpe_viz.controller.jobs import OPEN_JOB, Jobs
from bpe_viz.controller.library import TokenizerLibrary
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.pruning import Pruning
from bpe_viz.controller.quiz import Quiz
from bpe_viz.controller.selected_token import SelectedToken
from bpe_viz.controller.training import TRAIN_JOB, RunState, Training
from bpe_viz.controller.try_it import TryIt
from bpe_viz.controller.typing_history import TypingHistory
from bpe_viz.core.support.wording import plural, shortened, steps_taken
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.project.project_file import MOST_COMPARED, NamedTokenizer, Project
from bpe_viz.project.training import TrainedRun
from bpe_viz.story.merging.frame import MergeFrame, StageState, StageText
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.moment import Beat, Moment
from bpe_viz.story.pruning.timeline import PruneTimeline


@dataclass(frozen=True)
class Notice:
    text: str
    action: tuple[str, Callable[[], object]] | None = None


class Workspace(QObject):
    """The *subject* is what the timeline runs through: the user's run or an imported tokenizer."""

    subject_changed = Signal()
    stepped = Signal()  # another step is current, or another subject
    tab_snapshot_changed = Signal()
    staged = Signal()  # the frame or the moment changed
    revealed = Signal()  # more or less of the later rounds may be shown
    selected = Signal()
    navigated = Signal()  # `tab` or `view`
    noticed = Signal(object)
    run_state_changed = Signal()  # `run_state` or `run_warning` may have changed

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.jobs = Jobs(self)
        self.training = Training(self.jobs, project.document, project.settings, self)
        self.playback = Playback(self)
        self.frames = Frames(self.jobs, self.playback, self.training.result, self)
        self.library = TokenizerLibrary(self)
        self.quiz = Quiz(self)
        self.final = self.training.result.final
        self.run: TrainedRun | None = None  # None while an import is the subject
        self.history: MergeHistory | None = None  # the subject's pairs, if it is a run that merges
        self.pruning: Pruning | None = None  # its stage, if it is a Unigram run
        self._take_run(self.training.result)
        self.snapshot = self.final.earlier(0)  # at the current step
        self.try_it = TryIt(self.jobs, project.try_it, self.final, self)
        self.typing = TypingHistory(self.training, self.try_it, self.notify)
        self.tab, self.view = "train", ""
        self.stage_view: StageText | None = None  # None: whichever suits the round
        self._selection: SelectedToken | None = None
        self.pair: Pair | None = None
        self.inspecting = False
        self._own_moment = Moment()  # where the run was left while an import is on show
        self._own_final = True
        self._timeline_used = False  # the user played or scrubbed since this subject was opened
        self._announced = self.final  # the last `tab_snapshot` that views were told of
        self.measured_step = 0  # of the size last chosen in Measure; 0 if there is none
        self._arrival: Moment | None = None  # where to go once training is done

        self.playback.gate = self.quiz.gate
        self.playback.set_rounds(self.final.step)
        self.playback.moved.connect(self._moved)
        self.playback.used.connect(self._used)
        self.playback.pressed_on.connect(self._pass_round)
        self.frames.arrived.connect(self.staged)
        self.training.trained.connect(self._show_subject)
        self.library.switched.connect(self._show_subject)
        self.library.switched.connect(self.run_state_changed)
        self.library.left_out.connect(lambda entry: self.noticed.emit(self.no_room_for(entry)))
        self.try_it.changed.connect(self._text_changed)
        self.quiz.changed.connect(self._moved)
        self.quiz.changed.connect(self.revealed)
        for signal in (
            self.jobs.changed,
            self.training.asked,
            self.training.problem_changed,
            self.subject_changed,
        ):
            signal.connect(self.run_state_changed)
        for signal in (self.stepped, self.staged, self.try_it.changed):
            signal.connect(self._announce_tab_snapshot)

    @property
    def frame(self) -> MergeFrame:
        return self.frames.current

    @property
    def stage_state(self) -> StageState:
        frame, moment, quiz = self.frame, self.playback.moment, self.quiz
        return StageState(
            frame=frame,
            moment=moment,
            passage=self.passage,
            only_occurrences=self.stage_text is StageText.OCCURRENCES,
            at_rest=not self.playback.moving,
            predicting=quiz.active,
            hidden=self.hidden,
            hide_counts=quiz.hide_counts,
            remark=quiz.remark(moment) if frame.pair else None,
            token=self.token_text,
            pair=quiz.wrong_guess(moment) or self.pair,
        )

    @property
    def naming(self) -> Snapshot:
        """Whose ids `token` goes by. Merging keeps ids, but pruning gives new ones each step."""
        return self.tab_snapshot if self.pruning else self.final

    @property
    def token(self) -> int | None:
        """The selected token; None also where it has been pruned."""
        if self._selection is None:
            return None
        return self._selection.id_in(self.naming) if self.pruning else self._selection.id

    @property
    def token_text(self) -> bytes | None:
        """The selected token's bytes, by which any tokenizer's chips know it."""
        return self._selection.text if self._selection else None

    @property
    def passage(self) -> Passage:
        return self.frames.timeline.passage(self.stage_view is StageText.DISTINCT_WORDS)

    @property
    def stage_text(self) -> StageText:
        """The places where the winner occurs would give it away, so they wait for a guess."""
        chosen = self.stage_view
        wanted = self.frame.is_sparse if chosen is None else chosen is StageText.OCCURRENCES
        if wanted and self.frame.facts and self.reveals_later_rounds:
            return StageText.OCCURRENCES
        return StageText.DISTINCT_WORDS if self.passage.distinct else StageText.IN_ORDER

    @property
    def reveals_later_rounds(self) -> bool:
        """Not while the user predicts them. Views ask this, and need not know the reason."""
        return not self.quiz.active

    @property
    def last_revealed_step(self) -> int:
        return self.final.step if self.reveals_later_rounds else self.snapshot.step

    @property
    def revealed_token(self) -> int | None:
        """The selected token, unless it would give a later round away."""
        if self.token is None or self.final.round_of(self.token) > self.last_revealed_step:
            return None
        return self.token

    @property
    def can_inspect(self) -> bool:
        """Whether there are pair counts, and they may be shown."""
        return self.shows_own_run and self.history is not None and self.reveals_later_rounds

    @property
    def shows_own_run(self) -> bool:
        """Under an encode-only tokenizer the run stays the subject, but out of sight."""
        return self.run is not None and not self.library.encode_only

    @property
    def has_timeline(self) -> bool:
        """Whether the tokenizer that is named on screen has steps to go through."""
        return self.shows_own_run or (self.run is None and self.final.step > 0)

    @property
    def types_with_final(self) -> bool:
        return self.try_it.use_final and self.reveals_later_rounds

    @property
    def tab_snapshot(self) -> Snapshot:
        """What Vocabulary and Measure show: the final vocabulary until the timeline is used."""
        untouched = not (self._timeline_used or self.playback.moment.beats)
        return self.final if untouched and self.types_with_final else self.snapshot

    @property
    def tab_is_ahead(self) -> bool:
        """Whether the tab on show is at the final step while the timeline is not."""
        return self.tab in ("vocabulary", "measure") and self.tab_snapshot.step > self.snapshot.step

    @property
    def hidden(self) -> bool:
        """Whether the winner of the round on show must not be given away."""
        return self.quiz.hides(self.playback.moment.round)

    @property
    def run_snapshot(self) -> Snapshot:
        """The user's run as the try-it text meets it, even while another tokenizer is on show."""
        if self.run:
            return self.typing_snapshot
        final = self.training.result.final
        step = final.step if self._own_final else self._own_moment.step
        return final.earlier(min(step, final.step))

    @property
    def typing_snapshot(self) -> Snapshot:
        """What the try-it text is encoded with."""
        return self.final if self.types_with_final else self.snapshot

    @property
    def run_state(self) -> RunState:
        """Of the subject. An import is always what it says it is."""
        if self.jobs.current(OPEN_JOB):
            return RunState.UNDER_WAY
        return self.training.state if self.shows_own_run else RunState.CURRENT

    @property
    def run_warning(self) -> str:
        """Why the run on show is not what the corpus and settings would give; else empty."""
        run = self.training.result
        match self.run_state:
            case RunState.CUT_SHORT:
                made = plural(run.history.steps, "merge" if run.merging else "round")
                return f"Training was cancelled after {made}, so this vocabulary is incomplete."
            case RunState.STALE:
                return (
                    f"This is the earlier run on {run.document.name}. The corpus and settings "
                    "as they are now have not been trained."
                )
        return ""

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

    def navigate(self, tab: str, view: str = "") -> None:
        self.tab, self.view = tab, view
        if tab == "encoding":  # which has a playback of its own
            self.playback.pause()
        self.navigated.emit()

    def show_on_stage(self, text: StageText) -> None:
        self.stage_view = text
        self.staged.emit()

    def select_token(self, id: int | None) -> None:
        self._selection = None if id is None else SelectedToken(self.naming, id)
        self.selected.emit()

    def select_like(self, tokenizer: BaseTokenizer, id: int) -> None:
        """Select the subject's token that has the bytes of this one."""
        self._selection = SelectedToken.like(tokenizer, id, self.final, self.pruning is not None)
        self.selected.emit()

    def choose_pair(self, pair: Pair) -> None:
        """A guess while predicting; otherwise the pair to inspect."""
        round = self.playback.moment.round
        if not self.history:
            return
        if not self.quiz.active:
            self.playback.pause()
            self.inspect(True, pair)
        elif self.hidden and round <= self.history.steps:
            self.quiz.answer(self.history, round, pair)
            self.playback.play_beat(Beat.PICK)

    def _pass_round(self) -> None:
        self.quiz.ask_to_pass(self.playback.moment.round)
        if not self.hidden:
            self.playback.play_beat(Beat.PICK)

    def inspect(self, inspecting: bool, pair: Pair | None = None) -> None:
        self.inspecting, self.pair, self._selection = inspecting, pair, None
        self.selected.emit()

    def predict(self, active: bool) -> None:
        if active:
            self.library.activate(None)
            self.inspect(False)
            self.navigate("train")
            step = self.playback.moment.step
            self.playback.go_to_round(step + 1 if step < self.final.step else 1, Beat.COUNT)
        self.quiz.set_active(active)

    @property
    def can_force(self) -> bool:
        """Whether the inspected pair could take the next round from its winner."""
        history, pair, step = self.history, self.pair, self.snapshot.step
        if not (history and pair and step < history.steps):
            return False
        is_possible = history.count(pair, step) > 0 and not history.obstacle(pair)
        return is_possible and pair != history.round(step + 1).pair

    def force(self) -> None:
        round = self.snapshot.step + 1
        if self.history and self.pair and self.can_force:
            self.training.force(round, self.history.dense_pair(self.pair))
            self.arrive_at(Moment.after(round, Beat.PICK))
            self.inspect(False)
            self.navigate("train")

    def pin_run(self) -> None:
        name, snapshot = self.training.result.document.name, self.run_snapshot
        steps = steps_taken(snapshot.step, prunes=self.training.result.merging is None)
        self.library.add(NamedTokenizer(f"{name}, {steps}", snapshot.alone()))

    def cancel(self) -> None:
        """A training that has rounds to show hands in its rounds; any other job just ends."""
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
        """Go there as soon as the training that was just asked for has got that far."""
        self._arrival, self._timeline_used = moment, False
        self.training.keep_rounds = moment.round if moment.beats else 0

    def capture(self) -> Project:
        here = self.playback.moment if self.run else self._own_moment
        return Project(
            document=self.training.document,
            settings=self.training.settings,
            forced=tuple(self.training.forced.items()),
            moment=self._arrival or here,
            try_it=self.try_it.text,
            tokenizers=tuple(self.library.entries),
            compared=tuple(self.library.compared),
            texts=tuple(self.library.texts),
        )

    def restore(self, project: Project) -> None:
        replaced = [*self.typing.retire_corpus(), *self.typing.retire_try_it()]
        self.quiz.set_active(False)
        self.inspect(False)
        self.library.restore(project.tokenizers, project.compared, project.texts)
        self.try_it.set_text(project.try_it)
        self.training.ask(project.document, project.settings, dict(project.forced))
        self.arrive_at(project.moment)
        self.typing.offer_back("What you typed was replaced.", replaced)

    def close(self) -> None:
        self.playback.clock.stop()
        self.training.stop()
        self.jobs.shutdown()

    # Keeping everything in step

    def _show_subject(self) -> None:
        run, imported = self.training.result, self.library.imported
        if self.library.encode_only:
            self.playback.pause()
            self.quiz.set_active(False)
            self.inspect(False)
        if (imported or run.final) is self.final:
            self._text_changed()  # an encode-only tokenizer changes only the try-it strip
        elif imported:
            self._show_import(imported)
        elif self.run:
            self._show_run(run, None)
        else:
            self.try_it.start_with(self._own_final)
            self._timeline_used = False
            self._show_run(run, self._own_moment)

    def _show_import(self, imported: Snapshot) -> None:
        if self.run:
            self._own_moment, self._own_final = self.playback.moment, self.try_it.use_final
        self.try_it.start_with(use_final=True)
        self.inspecting = self._timeline_used = False
        self._forget_tokens(predicting=False)
        self._take_subject(imported, None, Moment())

    def _show_run(self, run: TrainedRun, left_at: Moment | None) -> None:
        """Without a moment to go to, playback stays where it is."""
        is_later_preview = self.run is not None and self.run.history.origin is run.history.origin
        if not is_later_preview:
            self._forget_tokens(predicting=self.quiz.active)
        arrival, self._arrival = self._arrival or left_at, None
        self._take_subject(run.final, run, arrival)

    def _forget_tokens(self, predicting: bool) -> None:
        """Under another subject, ids mean other tokens."""
        self._selection = self.pair = None
        self.measured_step = 0
        self.quiz.reset(predicting)

    def _take_run(self, run: TrainedRun | None) -> None:
        self.run, self.history, self.pruning = run, run.merging if run else None, None
        if run and isinstance(run.timeline, PruneTimeline):
            self.pruning = Pruning(run.timeline, self.playback, self.quiz)
        self.quiz.ask_about(self.history)
        self.quiz.task = "Predict the cheapest token" if self.pruning else "Predict the merge"

    def _take_subject(self, final: Snapshot, run: TrainedRun | None, at: Moment | None) -> None:
        self.final = final
        self._take_run(run)
        if self.pruning:
            self.inspecting = False
        growing = run is not None and run.history.stop is None
        self.playback.set_rounds(final.step, growing, at)
        self.snapshot = final.earlier(self.playback.moment.step)
        self._stage()
        for signal in (self.subject_changed, self.selected, self.stepped, self.quiz.changed):
            signal.emit()

    def _stage(self) -> None:
        if self.run:
            self.frames.show_run(self.run)
        else:
            self.frames.show_import(self.final, self.try_it.text, self.try_it.special)

    def _text_changed(self) -> None:
        if not self.run:
            self._stage()
            self._moved()
        else:
            self.try_it.encode_with(self.library.encode_only or self.typing_snapshot)

    def _announce_tab_snapshot(self) -> None:
        if self.tab_snapshot is not self._announced:
            self._announced = self.tab_snapshot
            self.tab_snapshot_changed.emit()

    def _used(self) -> None:
        self._arrival, self._timeline_used = None, True
        self.try_it.follow_timeline()

    def _moved(self) -> None:
        step = self.playback.moment.step
        if self._arrival is None:
            self.training.keep_rounds = step
        if self.tab == "measure" and self._timeline_used:
            self.measured_step = step
        stepped = step != self.snapshot.step
        if stepped:
            self.snapshot = self.final.earlier(step)
        self.try_it.encode_with(self.library.encode_only or self.typing_snapshot)
        if stepped:
            self.stepped.emit()
        self.staged.emit()
