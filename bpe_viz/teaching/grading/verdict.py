"""What a check found, and how it is put to the student."""

from dataclasses import dataclass

from bpe_viz.core.support.wording import plural, shortened, times
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.training.constraints import Obstacle
from bpe_viz.core.training.merging.history import Ratio
from bpe_viz.teaching.grading.listed import Texts
from bpe_viz.teaching.grading.mistakes import CAUSES

LOOKAHEAD = 1000  # rounds that are trained beyond a list, to say how many remain


@dataclass(frozen=True)
class Evidence:
    """A word that adds more to the count of one pair than to the other's."""

    word: bytes
    expected: int
    got: int


@dataclass(frozen=True)
class Verdict:
    checked: int
    round: int | None = None  # the first round that is wrong or missing
    expected: Texts | None = None  # None where training has stopped
    got: Texts | None = None  # None where the list has ended
    expected_count: int = 0
    got_count: int = 0
    causes: tuple[str, ...] = ()
    stop: str = ""
    expected_ratio: Ratio | None = None  # where WordPiece's ratio picks the winner
    got_ratio: Ratio | None = None
    obstacle: Obstacle = Obstacle.NONE  # what forbids the list's pair
    notices: tuple[str, ...] = ()  # remarks on how the corpus was read
    spelling: str = ""
    skipped: int = 0  # lines of a log that name no merge
    lossy: int = 0  # merges that match but for bytes lost to U+FFFD
    remaining: int | None = 0  # merges that a right list lacks; None if more than LOOKAHEAD
    evidence: tuple[Evidence, ...] = ()

    @property
    def result(self) -> str:
        if self.got:
            return "wrong"
        return "short" if self.round else "lossy" if self.lossy else "right"

    def report(self) -> list[str]:
        lines = self._difference() if self.got else self._agreement()
        if self.lossy:
            lines.append(
                f"In {plural(self.lossy, 'merge')}, bytes were lost to U+FFFD when the list was "
                "saved, and cannot be checked. Save it with repr() or in hex."
            )
        return lines

    def remarks(self) -> list[str]:
        """Return what is worth knowing, but does not change the result."""
        skipped = f", passing over {plural(self.skipped, 'line')} with no merge"
        lines = [f"Read as {self.spelling}{skipped if self.skipped else ''}."]
        if self.remaining != 0 and not self.round:
            lines.append(f"{self._remain()} before training would stop.")
        return lines

    def _remain(self) -> str:
        if self.remaining is None:
            return f"More than {LOOKAHEAD:,} merges remain"
        return "1 merge remains" if self.remaining == 1 else f"{self.remaining:,} merges remain"

    def _agreement(self) -> list[str]:
        title = "Lossy" if self.lossy else "Right so far" if self.round else "Right"
        matching = f"all {self.checked:,} merges match" if self.checked != 1 else "1 merge matches"
        lines = [f"{title}: {matching}{' as far as can be told' if self.lossy else ''}."]
        return [*lines, f"{self._remain()}."] if self.round else lines

    def _difference(self) -> list[str]:
        def spelled(pair: Texts | None, count: int, ratio: Ratio | None) -> str:
            if pair is None:
                return self.stop
            text = f"{_named(pair)}, which occurs {times(count)}"
            if ratio and count:
                text += f" and scores {ratio.pair}/({ratio.left} × {ratio.right}) = {ratio.value}"
            return text

        got = spelled(self.got, self.got_count, self.got_ratio)
        if self.obstacle:
            got += f", but may not merge ({self.obstacle.title})"
        lines = [
            f"Round {self.round:,} is the first wrong one.",
            f"Expected: {spelled(self.expected, self.expected_count, self.expected_ratio)}.",
            f"Your list: {got}.",
        ]
        is_tie = self.expected_count == self.got_count > 0 and self.expected_ratio == self.got_ratio
        if is_tie and not (self.causes or self.obstacle):
            lines.append("The two are tied, so the tie rule decides.")
        for cause in self.causes:
            reasons = ", and ".join(CAUSES[part] for part in cause.split("+"))
            lines.append(f"The whole list is reproduced if {reasons} ({cause}).")
        if not self.causes:
            lines.append("None of the usual mistakes reproduces the whole list.")
        for pair, sign in ((self.expected, 1), (self.got, -1)):
            leads = [(row.word, sign * (row.expected - row.got)) for row in self.evidence]
            words = [f"{shortened(visible(word), 24)} +{n:,}" for word, n in leads if n > 0]
            if pair and words:
                lines.append(f"{_named(pair)} is ahead in these words: {', '.join(words)}.")
        return lines


def _named(pair: Texts) -> str:
    return f"{visible(pair[0])} + {visible(pair[1])}"
