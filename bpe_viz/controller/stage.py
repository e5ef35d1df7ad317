"""What the stage shows of the subject's timeline, and what a click on it does."""

import time

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Jobs
from bpe_viz.controller.playback import Playback
from bpe_viz.controller.quiz import Quiz
from bpe_viz.controller.selection import Selection
from bpe_viz.controller.subject import Subject
from bpe_viz.controller.try_it import KEY_SECONDS, TryIt
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.project.training import TrainedRun
from bpe_viz.story.merging.frame import MergeFrame, StageState, StageText
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.merging.timeline import ImportTimeline, MergeTimeline
from bpe_viz.story.merging.trace import STAGED_CHARACTERS, trace
from bpe_viz.story.moment import Beat
from bpe_viz.story.pruning.state import PRUNE, WEIGH, PruneState, question, verdict
from bpe_viz.story.pruning.steps import CountedWord
from bpe_viz.story.pruning.timeline import Focus, PruneFrame, PruneTimeline

_STAGED_AT_ONCE = 120  # a text of more bytes than this is traced in a job
_JOB = "stage-text"


class PruningStage:
    """A Unigram run on the stage: whose lattice is on show, and the user's guesses."""

    def __init__(self, timeline: PruneTimeline, playback: Playback, quiz: Quiz) -> None:
        self.timeline, self._playback, self._quiz = timeline, playback, quiz
        self._chosen: dict[int, Focus | None] = {}  # by round

    @property
    def frame(self) -> PruneFrame:
        return self.timeline.frame(self._playback.moment.round)

    @property
    def state(self) -> PruneState:
        frame, moment, quiz = self.frame, self._playback.moment, self._quiz
        hidden, focus = quiz.hides(frame.round), self._chosen.get(frame.round)
        if focus is None and hidden and frame.words:  # the frame's own would give a token away
            focus = frame.focus_on_word(frame.words[0].word)
        remark = question(quiz.was_asked_to_pass(frame.round)) if hidden else quiz.remark(moment)
        return PruneState(frame, moment, focus or frame.focus, hidden, remark)

    def show_focus(self, round: int, focus: Focus | None) -> None:
        """Forget what the user chose, and show this lattice in one round."""
        self._chosen = {round: focus}

    def choose_token(self, id: int) -> None:
        """Take the token as a guess while the user predicts, and otherwise show its loss."""
        frame = self.frame
        self._chosen[frame.round] = frame.focus_on_token(id)
        if self._quiz.hides(frame.round):
            self._quiz.record(frame.round, *verdict(frame, id))
            self._playback.play_beat(WEIGH)
        else:
            self._playback.go_to_round(frame.round, WEIGH)

    def choose_word(self, word: CountedWord, token: int | None = None) -> None:
        frame, beat = self.frame, self._playback.moment.beat
        self._chosen[frame.round] = frame.focus_on_word(word, token)
        self._playback.go_to_round(frame.round, PRUNE if beat is PRUNE else WEIGH)


class StageController(QObject):
    changed = Signal()  # another frame or moment

    def __init__(
        self,
        jobs: Jobs,
        playback: Playback,
        quiz: Quiz,
        selection: Selection,
        try_it: TryIt,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._jobs, self._playback, self._quiz = jobs, playback, quiz
        self._selection, self._try_it = selection, try_it
        self._frame: MergeFrame | None = None
        self.pruning: PruningStage | None = None  # a Unigram run has a stage of its own
        self.chosen_text: StageText | None = None  # None leaves the choice to each round
        playback.pressed_on.connect(self._pass_round)

    @property
    def frame(self) -> MergeFrame:
        round = self._playback.moment.round
        if self._frame is None or self._frame.round != round:
            self._frame = self.timeline.frame(round)
        return self._frame

    @property
    def state(self) -> StageState:
        frame, moment, quiz = self.frame, self._playback.moment, self._quiz
        return StageState(
            frame=frame,
            moment=moment,
            passage=self.passage,
            only_occurrences=self.text is StageText.OCCURRENCES,
            at_rest=not self._playback.moving,
            predicting=quiz.active,
            hidden=self.hides_winner,
            hide_counts=quiz.hide_counts,
            remark=quiz.remark(moment) if frame.pair else None,
            token=self._selection.token_text,
            pair=quiz.wrong_guess(moment) or self._selection.pair,
        )

    @property
    def passage(self) -> Passage:
        distinct = self.chosen_text is StageText.DISTINCT_WORDS
        return self.timeline.passage(distinct, self._playback.moment.round)

    @property
    def text(self) -> StageText:
        """Which text is shown. The winner's occurrences are not, while it is being predicted."""
        chosen = self.chosen_text
        wanted = self.frame.is_sparse if chosen is None else chosen is StageText.OCCURRENCES
        if wanted and self.frame.facts and self._quiz.reveals_later_rounds:
            return StageText.OCCURRENCES
        return StageText.DISTINCT_WORDS if self.passage.distinct else StageText.IN_ORDER

    @property
    def hides_winner(self) -> bool:
        return self._quiz.hides(self._playback.moment.round)

    def choose_text(self, text: StageText) -> None:
        self.chosen_text = text
        self.changed.emit()

    def choose_pair(self, pair: Pair) -> None:
        """Take the pair as a guess while the user predicts, and otherwise inspect it."""
        round, history = self._playback.moment.round, self._selection.subject.history
        if not history:
            return
        if not self._quiz.active:
            self._playback.pause()
            self._selection.inspect(True, pair)
        elif self.hides_winner and round <= history.steps:
            self._quiz.answer(history, round, pair)
            self._playback.play_beat(Beat.PICK)

    def _pass_round(self) -> None:
        self._quiz.ask_to_pass(self._playback.moment.round)
        if not self.hides_winner:
            self._playback.play_beat(Beat.PICK)

    def show(self, subject: Subject) -> None:
        self.pruning = None
        if subject.run:
            self._show_run(subject.run)
        else:
            self._show_opened(subject.final, self._try_it.shown_text, self._try_it.special)
        self._quiz.ask_about(subject.history)
        self._quiz.task = "Predict the cheapest token" if self.pruning else "Predict the merge"

    def _show(self, timeline: MergeTimeline | ImportTimeline) -> None:
        self._jobs.drop(_JOB)
        self.timeline, self._frame = timeline, None
        self._playback.stops = timeline.stops
        self._playback.skips_count = timeline.history is None  # so there is nothing to count

    def _show_run(self, run: TrainedRun) -> None:
        match run.timeline:
            case MergeTimeline() as merges:
                self._show(merges)
            case PruneTimeline() as prunings:  # it has a stage of its own, so this one is empty
                self.pruning = PruningStage(prunings, self._playback, self._quiz)
                self._show(ImportTimeline(trace(run.final.alone(), "", False)))
                self._playback.stops, self._playback.skips_count = None, False

    def _show_opened(self, final: Snapshot, text: str, special: bool) -> None:
        """An opened tokenizer has no corpus, so its merges are played on the try-it text."""

        def on(text: str) -> ImportTimeline:
            return ImportTimeline(trace(final, text[:STAGED_CHARACTERS], special))

        def done(timeline: ImportTimeline) -> None:
            self._show(timeline)
            self.changed.emit()

        def after_the_key(_: object) -> ImportTimeline:
            time.sleep(KEY_SECONDS)
            return on(text)

        is_on_show = self.timeline.final is final
        if not final.step:  # nothing would happen to the text
            if not is_on_show:
                self._show(on(""))
        elif final.takes_linear_time and len(text.encode(errors="replace")) <= _STAGED_AT_ONCE:
            self._show(on(text))
        else:
            if not is_on_show:  # otherwise the earlier text stays until then
                self._show(on(""))
            self._jobs.submit(_JOB, after_the_key, done, lambda _: None)
