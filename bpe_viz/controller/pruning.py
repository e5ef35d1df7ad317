"""A Unigram run on the stage: whose lattice is on show, and the user's guesses."""

from bpe_viz.controller.playback import Playback
from bpe_viz.controller.quiz import Quiz
from bpe_viz.story.pruning.state import PRUNE, WEIGH, PruneState, question, verdict
from bpe_viz.story.pruning.steps import CountedWord
from bpe_viz.story.pruning.timeline import Focus, PruneFrame, PruneTimeline


class Pruning:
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

    def choose_token(self, id: int) -> None:
        """A guess while predicting; otherwise the token to weigh."""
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
