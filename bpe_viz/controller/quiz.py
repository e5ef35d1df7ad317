"""Predict mode: the winner stays hidden until the user has picked a pair."""

from PySide6.QtCore import QObject, Signal

from bpe_viz.core.bpe.history import History
from bpe_viz.core.pairs import Pair
from bpe_viz.core.spelling import visible
from bpe_viz.core.ties import TIE_RULES
from bpe_viz.core.wording import shortened, times
from bpe_viz.story.moment import Beat, Moment


class Quiz(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.active = False
        self.hide_counts = False
        self.task = "Predict the merge"
        self._answers: dict[int, tuple[bool, str]] = {}  # by round: right?, explanation
        self._passed: set[int] = set()  # shown without a guess
        self._asked_to_pass: int | None = None

    @property
    def score(self) -> tuple[int, int]:
        return sum(right for right, _ in self._answers.values()), len(self._answers)

    @property
    def score_line(self) -> str:
        right, asked = self.score
        return f"Score: {right} of {asked}" if asked else self.task

    def hides(self, round: int) -> bool:
        return self.active and round not in self._answers and round not in self._passed

    def remark(self, moment: Moment) -> str | None:
        """The question, then the answer explained."""
        if self.hides(moment.round) and self._asked_to_pass == moment.round:
            return "Pick a pair first, or press again to see the answer without a guess."
        if self.hides(moment.round):
            return "Which pair wins this round? Click its bar, or click two neighbouring tokens."
        if self.active and moment.beat is Beat.PICK and moment.round in self._answers:
            return self._answers[moment.round][1]
        return None

    def gate(self, moment: Moment) -> Moment:
        if self.hides(moment.round):
            return min(moment, Moment.after(moment.round, Beat.COUNT))
        return moment

    def reset(self, active: bool) -> None:
        """Says nothing: the owner announces the new subject."""
        self.active = active
        self._answers, self._passed, self._asked_to_pass = {}, set(), None

    def set_active(self, active: bool) -> None:
        self.reset(active)
        self.changed.emit()

    def set_hide_counts(self, hide: bool) -> None:
        self.hide_counts = hide
        self.changed.emit()

    def record(self, round: int, right: bool, explanation: str) -> None:
        self._answers[round] = right, explanation
        self.changed.emit()

    def was_asked_to_pass(self, round: int) -> bool:
        return self._asked_to_pass == round

    def ask_to_pass(self, round: int) -> None:
        """It takes two presses, so that one too many on a clicker gives nothing away."""
        if self._asked_to_pass == round:
            self._passed.add(round)
        self._asked_to_pass = round
        self.changed.emit()

    def answer(self, history: History, round: int, pair: Pair) -> None:
        """Any pair with the top count is right."""
        winner, top = history.top_pairs(round - 1, 1)[0]
        count, facts = history.count(pair, round - 1), history.round(round)

        def name(pair: Pair) -> str:
            return " + ".join(shortened(visible(history.vocabulary.tokens[id]), 14) for id in pair)

        if count < top:
            text = (
                f"Not quite: {name(pair)} occurs {times(count)}, but {name(winner)} {times(top)}."
            )
        elif facts.tied == 1:
            text = f"Right! {name(pair)} occurs {times(top)}, more than any other pair."
        else:
            text = (
                f"Right! {name(pair)} is one of {facts.tied:,} pairs that occur {times(top)}, and "
                f"any of them scores. The rule picks {name(winner)} because "
                f"{TIE_RULES[history.settings.tie].reason}."
            )
        if facts.forced:
            text += f" You forced {name(facts.pair)} here."
        self._answers[round] = count == top, text
        self.changed.emit()
