"""The race that opens each round of parity-aware BPE: whose side is the longest?"""

from dataclasses import dataclass

from bpe_viz.core.support.wording import plural, shortened
from bpe_viz.core.training.merging.parity import ParityHistory
from bpe_viz.story.merging.captions import Sentences

RACE_SHARE = 0.35  # of the Count beat, which the race takes before the tally begins
FINISH = 0.7  # the share of the race after which the longest bar has stopped
MOST_LANES = 12
QUESTION = "Which language needs the most tokens for the same text?"


@dataclass(frozen=True)
class Lane:
    """One language's bar: the tokens that its side takes before the round's merge, and after."""

    name: str
    before: int
    after: int
    wins: bool
    is_out: bool  # it would have won, but has no pair left to merge


@dataclass(frozen=True)
class Race:
    lanes: tuple[Lane, ...]  # in the order of the sources; of very many, only the longest
    languages: int
    scale: int  # the longest side before any merge, so that the bars shrink as the run goes on

    @staticmethod
    def of(history: ParityHistory, round: int) -> "Race":
        before, after = history.side_lengths[round - 1 : round + 1].tolist()
        winner = history.turn_at(round - 1)
        ranking = sorted(range(len(before)), key=lambda language: -before[language])
        out = ranking[: ranking.index(winner)]
        shown = [winner, *(language for language in ranking if language != winner)][:MOST_LANES]
        names = [shortened(name, 24) for name in history.names]
        lanes = (Lane(names[n], before[n], after[n], n == winner, n in out) for n in sorted(shown))
        return Race(tuple(lanes), len(before), int(history.side_lengths[0].max()))

    @property
    def winner(self) -> Lane:
        return next(lane for lane in self.lanes if lane.wins)

    @property
    def title(self) -> str:
        some = f": {len(self.lanes)} of {self.languages} languages"
        return f"Tokens for the same text{some if len(self.lanes) < self.languages else ''}"

    def sentences(self, picked: str) -> Sentences:
        """Caption the round. `picked` says why the pair won within the winner's text."""
        own = self.winner
        name, most = own.name, f"the most tokens for the same text, {own.before:,}"
        if any(lane.is_out for lane in self.lanes):
            won = f"Of the languages with a pair left, {name} needs {most}"
        elif any(lane.before == own.before and not lane.wins for lane in self.lanes):
            won = f"{name} is the first of those that need {most}"
        else:
            won = f"{name} needs {most}"
        effect = f"goes from {own.before:,} to {plural(own.after, 'token')}"
        if own.after == own.before:
            effect = f"lacks the pair, and stays at {plural(own.after, 'token')}"
        return (
            f"{won}, so it gets this round. Count the pairs in its training text alone.",
            picked,
            f"The pair becomes one token in every language. In {name}, the parallel text {effect}.",
        )
