"""Predict mode: the winner stays hidden until the user has picked a pair."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from bpe_viz.core.support.wording import times
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.tokenizer.ties import TIE_RULES
from bpe_viz.core.training.merging.history import MergeHistory
from bpe_viz.story.merging.captions import passed_over
from bpe_viz.story.merging.standings import pair_name, score_text
from bpe_viz.story.moment import Beat, Moment

_COUNTABLE = 400  # students can count the pairs in a corpus of this many symbols


class Quiz(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.active = False
        self._hide_counts: bool | None = None  # None until the user has chosen
        self._is_countable = False
        self._wrong: dict[int, Pair] = {}  # by round
        self.task = "Predict the merge"
        self._answers: dict[int, tuple[bool, str]] = {}  # by round: whether right, and why
        self._passed: set[int] = set()  # rounds whose winner was shown without a guess
        self._asked_to_pass: int | None = None

    @property
    def reveals_later_rounds(self) -> bool:
        """Whether views may show the rounds after the current one."""
        return not self.active

    @property
    def hide_counts(self) -> bool:
        """Whether the counts are hidden. With them, the game is just to click the longest bar."""
        return self._is_countable if self._hide_counts is None else self._hide_counts

    def ask_about(self, history: MergeHistory | None) -> None:
        """Note whether the winner can be found by hand, which WordPiece's ratio rules out."""
        self._is_countable = (
            history is not None and not history.by_ratio and len(history.symbols.ids) <= _COUNTABLE
        )

    def wrong_guess(self, moment: Moment) -> Pair | None:
        """Return the pair that was guessed wrongly, while the answer is on show."""
        return self._wrong.get(moment.round) if moment.beat is Beat.PICK else None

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
        """Return the question, or the explanation once it has been answered."""
        if self.hides(moment.round) and self._asked_to_pass == moment.round:
            return "Pick a pair first, or press again to see the answer without a guess."
        if self.hides(moment.round) and self.hide_counts:
            return "Which pair wins this round? Count, then click it in the text or in the list."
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
        """Emits no signal, since the owner announces the new subject."""
        self.active = active
        self._answers, self._passed, self._asked_to_pass = {}, set(), None
        self._wrong = {}

    def set_active(self, active: bool) -> None:
        self.reset(active)
        self.changed.emit()

    def set_hide_counts(self, hide: bool) -> None:
        self._hide_counts = hide
        self.changed.emit()

    def record(self, round: int, right: bool, explanation: str) -> None:
        self._answers[round] = right, explanation
        self.changed.emit()

    def was_asked_to_pass(self, round: int) -> bool:
        return self._asked_to_pass == round

    def ask_to_pass(self, round: int) -> None:
        """Skipping a question takes two presses, so that a stray one gives nothing away."""
        if self._asked_to_pass == round:
            self._passed.add(round)
        self._asked_to_pass = round
        self.changed.emit()

    def answer(self, history: MergeHistory, round: int, pair: Pair) -> None:
        """Any legal pair with the top count, or the top score, is right."""
        facts, final = history.round(round), Snapshot.final(history.vocabulary)
        right, text = _verdict(history, round, pair, partial(pair_name, final))
        if not right:
            self._wrong[round] = pair
        if facts.forced:
            text += f" You forced {pair_name(final, facts.pair)} here."
        self._answers[round] = right, text
        self.changed.emit()


def _verdict(
    history: MergeHistory, round: int, pair: Pair, name: Callable[[Pair], str]
) -> tuple[bool, str]:
    step, tied, least = round - 1, history.round(round).tied, history.settings.min_count
    history = history.counted_at(step)
    (winner, top), count = history.top_pairs(step, 1)[0], history.count(pair, step)
    if obstacle := history.obstacle(pair):
        return False, f"Not quite: {passed_over(name(pair), count, obstacle)} {name(winner)} wins."
    if history.by_ratio:
        own, best = history.ratio(pair, step), history.ratio(winner, step)
        worked = f"{name(pair)} scores {count:,}/({own.left:,} × {own.right:,}) = {score_text(own)}"
        if own.value < best.value:
            return False, f"Not quite: {worked}, but {name(winner)} {score_text(best)}."
        if count < least:
            return False, f"Not quite: {worked}, but it is under the minimum count of {least:,}."
        alone, shared = f"{worked}, the best score", f"score {score_text(best)}"
    else:
        occurs = f"{name(pair)} occurs {times(count)}"
        if count < top:
            return False, f"Not quite: {occurs}, but {name(winner)} {times(top)}."
        among = " that may merge" if history.start.constraints else ""
        alone, shared = f"{occurs}, more than any other pair{among}", f"occur {times(top)}"
    if tied == 1:
        return True, f"Right! {alone}."
    return True, (
        f"Right! {name(pair)} is one of {tied:,} pairs that {shared}, and any of them scores. "
        f"The rule picks {name(winner)} because {TIE_RULES[history.settings.tie].reason}."
    )
