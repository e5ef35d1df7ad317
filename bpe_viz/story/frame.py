"""Playback positions, and all that one round shows."""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from bpe_viz.core.arrays import Array
from bpe_viz.core.bpe.history import History, Round
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.vocabulary import Pair
from bpe_viz.core.wording import plural, times
from bpe_viz.story.trace import WHOLE_WORD, Trace

BARS = 16
TIE_REASONS = {
    "first": "it comes first in the corpus",
    "smallest": "its bytes sort first",
    "largest": "its bytes sort last",
    "lowest-id": "it has the lowest ids",
}


class Beat(IntEnum):
    COUNT = 0
    PICK = 1
    MERGE = 2


@dataclass(frozen=True, order=True)
class Moment:
    """Kept as one number, the beats played. A whole number is the end of a beat."""

    beats: float = 0.0

    @staticmethod
    def after(round: int, beat: Beat = Beat.MERGE) -> "Moment":
        return Moment(3 * (round - 1) + beat + 1)

    @property
    def _index(self) -> int:
        return max(0, math.ceil(self.beats) - 1)

    @property
    def round(self) -> int:
        return self._index // 3 + 1

    @property
    def beat(self) -> Beat:
        return Beat(self._index % 3)

    @property
    def progress(self) -> float:
        return self.beats - self._index

    @property
    def step(self) -> int:
        """How many merges are complete."""
        return int(self.beats // 3)


@dataclass(frozen=True, eq=False, kw_only=True)
class Frame:
    """`before` and `after` are steps of the passage that the stage draws."""

    snapshot: Snapshot  # the final one, which names every token
    round: int
    rounds: int
    before: int
    after: int
    pair: Pair | None = None
    made: int = -1
    sentences: tuple[str, str, str]
    noun: str = "Round"  # what the heading counts
    # Only where the corpus is known:
    history: History | None = None
    facts: Round | None = None
    bars: tuple[tuple[Pair, int], ...] = ()
    pairs: int = 0
    trace: Trace | None = None

    @cached_property
    def next_bars(self) -> tuple[dict[Pair, tuple[int, int]], int]:
        """After the merge: the leaders as {pair: (count before, count after)}, and the total."""
        if self.history is None:
            return {}, 0
        history, log = self.history, self.history.record.log
        entries, total = history.ranked(self.after, BARS)
        ended = np.flatnonzero(log.until[: log.ends[self.before]] == self.after)
        ended = ended[(log.pair[ended, None] == log.pair[entries]).any(axis=1)]
        earlier = dict(history.pairs_of(ended))
        return {
            pair: (0 if self.made in pair else earlier.get(pair, count), count)
            for pair, count in history.pairs_of(entries)
        }, total

    @cached_property
    def positions(self) -> Array:
        """Where the winner stands before the merge."""
        if self.trace:
            return np.array(self.trace.positions(self.before, self.after), np.int64)
        if self.history is None or self.pair is None:
            return np.empty(0, np.int64)
        if self.pair[0] != self.pair[1]:  # no overlaps, so every occurrence is replaced
            return self.history.made_at(self.made)
        return self.history.occurrences(self.pair, self.before)


def training_frame(history: History, snapshot: Snapshot, round: int) -> Frame:
    entries, pairs = history.ranked(round - 1, BARS)
    bars = history.pairs_of(entries)
    if round > history.steps:
        sentence = f"Nothing to merge. Training {history.why_it_stopped().partition(': ')[2]}."
        if not history.lengths[0]:
            sentence = "The corpus is empty. Type or paste some text on the left, or open a file."
        return Frame(
            snapshot=snapshot, round=round, rounds=history.steps, before=round - 1, after=round - 1,
            sentences=(sentence,) * 3, history=history, bars=tuple(bars), pairs=pairs,
        )  # fmt: skip
    facts = history.round(round)
    if facts.pair not in dict(bars):  # a forced pair can be far down the list
        bars[-1] = facts.pair, facts.count
    counting = f"Count every pair of neighbouring tokens. There {_are(pairs)}."
    return Frame(
        snapshot=snapshot,
        round=round,
        rounds=history.steps,
        before=round - 1,
        after=round,
        pair=facts.pair,
        made=facts.id,
        sentences=(counting, why_it_won(facts, bars[0][1], history.settings.tie), _merged(facts)),
        history=history,
        facts=facts,
        bars=tuple(bars),
        pairs=pairs,
    )


def _are(pairs: int) -> str:
    return "is only one" if pairs == 1 else f"are {pairs:,} different pairs"


def why_it_won(facts: Round, top: int, tie: str) -> str:
    occurs = f"This pair occurs {times(facts.count)}"
    if facts.forced:
        return f"{occurs}. You forced it; the highest count is {top:,}."
    if facts.tied == 1:
        return f"{occurs}, more than any other, so it wins."
    others = plural(facts.tied - 1, "other pair")
    return f"{occurs}. It is tied with {others} and wins because {TIE_REASONS[tie]}."


def _merged(facts: Round) -> str:
    shrinks = f"from {facts.tokens + facts.replaced:,} to {plural(facts.tokens, 'token')}"
    if facts.replaced == facts.count:
        return f"The pair becomes one token, {times(facts.replaced)}. The corpus shrinks {shrinks}."
    return (
        f"Counted {times(facts.count)} but replaced {times(facts.replaced)}: overlapping pairs "
        f"share a token. The corpus shrinks {shrinks}."
    )


def imported_frame(trace: Trace, round: int) -> Frame:
    """A round of a tokenizer whose corpus is unknown, shown on the user's own text."""
    snapshot = trace.snapshot
    unknown = "There are no counts: this tokenizer's corpus is unknown."
    if round > snapshot.step:
        return Frame(snapshot=snapshot, round=round, rounds=0, before=0, after=0,
                     sentences=(unknown,) * 3, trace=trace)  # fmt: skip
    left, right, made = snapshot.vocabulary.merges[round - 1]
    before, after = trace.events_by(round - 1), trace.events_by(round)
    effect = "It applies to your text." if after > before else "It does not apply to your text."
    return Frame(
        snapshot=snapshot,
        round=round,
        rounds=snapshot.step,
        before=before,
        after=after,
        pair=(left, right),
        made=made,
        sentences=(
            f"{unknown} Play to watch its merges build up your text.",
            f"The file lists this as merge {round:,}. {effect}",
            "The pair becomes one token." if after > before else effect,
        ),
        trace=trace,
    )


def encoding_frame(trace: Trace, event: int) -> Frame:
    """One merge of an encoding: look the pairs up, take the lowest rank, merge it."""
    snapshot, events = trace.snapshot, len(trace.ranks)
    done = f"No pair that is left has a merge: {plural(len(trace.ids(events)), 'token')}."
    if event > events:
        return Frame(snapshot=snapshot, round=event, rounds=0, before=0, after=0,
                     sentences=(done,) * 3, noun="Merge", trace=trace)  # fmt: skip
    rank, pair, made = trace.ranks[event - 1], None, int(trace.passage.segmentation.made[event - 1])
    if rank == WHOLE_WORD:
        picked = "This word is a token as a whole, and this tokenizer takes such words as they are."
    else:
        pair = snapshot.vocabulary.merges[rank][:2]
        picked = f"This pair has the lowest rank: round {rank + 1:,} of training merged it."
    return Frame(
        snapshot=snapshot,
        round=event,
        rounds=events,
        before=event - 1,
        after=event,
        pair=pair,
        made=made,
        sentences=(
            "Look each pair of neighbouring tokens up in the merge list. Nothing is counted.",
            picked,
            "It becomes one token wherever it stands." + f" {done}" * (event == events),
        ),
        noun="Merge",
        trace=trace,
    )
