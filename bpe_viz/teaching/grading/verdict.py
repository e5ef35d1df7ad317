"""What a check found, and how it is put to the student."""

from dataclasses import dataclass
from itertools import filterfalse

from bpe_viz.core.support.wording import plural, shortened, times
from bpe_viz.core.text.spelling import visible
from bpe_viz.core.tokenizer.ties import TIE_RULES
from bpe_viz.core.training.constraints import Obstacle
from bpe_viz.core.training.merging.history import Ratio
from bpe_viz.teaching.grading.causes import Place, in_words, is_tie_rule, place_of
from bpe_viz.teaching.grading.listed import Texts

LOOKAHEAD = 1000  # rounds that are trained beyond a list, to say how many remain

TOKENS_READ_AS = "The tokens in the list were read as"  # the window has room to say so in full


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
    algorithm: str = "bpe"
    # Known only where the lists part at a tie, and no usual mistake or tie rule is the cause.
    only_ties_differ: bool = False
    beyond_ties: int | None = None  # the first round whose pair no tie rule could choose

    @property
    def result(self) -> str:
        if self.got:
            return "wrong"
        return "short" if self.round else "lossy" if self.lossy else "right"

    @property
    def tie_rules(self) -> list[str]:
        """The causes that are nothing but another tie rule."""
        return list(filter(is_tie_rule, self.causes))

    @property
    def has_other_tie_rule(self) -> bool:
        """Whether the list is what a correct trainer gives that breaks ties in another way."""
        return bool(self.tie_rules) or self.only_ties_differ

    @property
    def adoptable_tie(self) -> str | None:
        """The value of the `tie` setting that gives this list."""
        names = (cause.removeprefix("tie-") for cause in self.tie_rules)
        return next((name for name in names if name in TIE_RULES), None)

    @property
    def _bugs(self) -> list[str]:
        """The causes without the tie rules that some of them need, since those are no bugs."""
        parts = (filterfalse(is_tie_rule, cause.split("+")) for cause in self.causes)
        return list(dict.fromkeys(filter(None, map("+".join, parts))))

    @property
    def likely_bug(self) -> str:
        return in_words(self._bugs[0]) if self._bugs and not self.has_other_tie_rule else ""

    @property
    def place(self) -> Place | None:
        """The line of our code at which the student's program probably does something else."""
        causes = ["tie-first"] if self.has_other_tie_rule else self.causes
        return place_of(causes[0], self.algorithm) if causes else None

    @property
    def is_tie(self) -> bool:
        is_even = self.expected_count == self.got_count and not self.expected_ratio
        if self.expected_ratio and self.got_ratio:
            is_even = self.expected_ratio.value == self.got_ratio.value
        return is_even and self.got_count > 0 and not self.obstacle

    def report(self) -> list[str]:
        """Write for the command line. There the flags are the assignment, tie rule included."""
        if not self.got:
            return [*self._agreement("Lossy"), *self._loss()]
        named = [f"{in_words(cause)} ({cause})" for cause in self.causes]
        lines = [f"Likely bug: {name}." for name in named[:1]]
        lines += [f"Round {self.round:,} is the first wrong one.", *self._two_pairs("Expected")]
        lines += [f"You would get the same list if {name}." for name in named[1:]]
        if self.adoptable_tie:
            lines.append(
                f"Your tie rule is valid too. To check by it, give --tie {self.adoptable_tie}."
            )
        elif self.causes and (place := self.place):
            where = f"{place.file}, line {place.line.number}, in {place.function.name}"
            lines.append(f"Compare with our {where}: {place.line.text.strip()}")
        return [*lines, *self._without_a_cause(), *self._loss()]

    def explanation(self) -> list[str]:
        """Write for the window, where nobody has asked for one particular tie rule."""
        if not self.got:
            return [*self._agreement("Right"), *self._loss()]
        if self.has_other_tie_rule:
            return [*self._other_tie_rule(), *self._loss()]
        lines = [f"Likely bug: {self.likely_bug}."] if self.causes else []
        if self.is_tie and not self.causes:
            lines += [f"Round {self.round:,} is the first that differs.", *self._two_pairs("Ours")]
        else:
            lines += [f"Round {self.round:,} is the first wrong one.", *self._two_pairs("Expected")]
        others = self._bugs[1:]
        lines += [f"You would get the same list if {in_words(bug)}." for bug in others[:1]]
        if len(others) > 1:
            lines.append("Still other bugs would give it too; a longer list tells them apart.")
        if self.causes and is_tie_rule(self.causes[0].rpartition("+")[2]):
            lines.append("Your program also breaks ties in another way, which is no bug.")
        return [*lines, *self._without_a_cause(), *self._loss()]

    def remarks(self, opening: str = "Read as") -> list[str]:
        """Return what is worth knowing, but does not change the result."""
        skipped = f", passing over {plural(self.skipped, 'line')} with no merge"
        lines = [f"{opening} {self.spelling}{skipped if self.skipped else ''}."]
        if self.remaining != 0 and not self.round:
            lines.append(f"{self._remain()} before training would stop.")
        return lines

    def _remain(self) -> str:
        if self.remaining is None:
            return f"More than {LOOKAHEAD:,} merges remain"
        return "1 merge remains" if self.remaining == 1 else f"{self.remaining:,} merges remain"

    def _agreement(self, title_if_lossy: str) -> list[str]:
        title = title_if_lossy if self.lossy else "Right so far" if self.round else "Right"
        matching = f"all {self.checked:,} merges match" if self.checked != 1 else "1 merge matches"
        lines = [f"{title}: {matching}{' as far as can be told' if self.lossy else ''}."]
        return [*lines, f"{self._remain()}."] if self.round else lines

    def _loss(self) -> list[str]:
        loss = (
            f"In {plural(self.lossy, 'merge')}, part of a character was saved as \ufffd "
            "(U+FFFD), so those bytes cannot be checked. To keep them, save the list with repr() "
            "or in hex."
        )
        return [loss] if self.lossy else []

    def _two_pairs(self, our_title: str) -> list[str]:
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
        expected = spelled(self.expected, self.expected_count, self.expected_ratio)
        return [f"{our_title}: {expected}.", f"Your list: {got}."]

    def _other_tie_rule(self) -> list[str]:
        how = "each of your merges is one of the best pairs of its round"
        if self.tie_rules:
            cause = f"tie-{self.adoptable_tie}" if self.adoptable_tie else self.tie_rules[0]
            how = f"in your list, {in_words(cause)}"
        lines = [f"Right, with another tie rule: {how}."]
        lines += [f"Round {self.round:,} is the first tie that you break differently."]
        lines += self._two_pairs("Ours")
        if not self.adoptable_tie:
            lines.append("bpe-viz has no setting for your rule, so from there its rounds differ.")
        return lines

    def _without_a_cause(self) -> list[str]:
        if self.causes:
            return []
        lines = ["The two are tied, so the tie rule decides."] * self.is_tie
        if self.only_ties_differ:
            return [*lines, "Each of your merges is one of the best pairs of its round."]
        if self.beyond_ties:
            lines.append(
                f"But no tie rule would choose your merge {self.beyond_ties:,}, so look there."
            )
        lines.append("None of the usual mistakes would give your whole list.")
        for pair, sign in () if self.is_tie else ((self.expected, 1), (self.got, -1)):
            leads = [(row.word, sign * (row.expected - row.got)) for row in self.evidence]
            words = [f"{shortened(visible(word), 24)} +{n:,}" for word, n in leads if n > 0]
            if pair and words:
                lines.append(
                    f"These words count more for {_named(pair)} than for the other pair: "
                    f"{', '.join(words)}."
                )
        return lines


def _named(pair: Texts) -> str:
    return f"{visible(pair[0])} + {visible(pair[1])}"
