"""All that one round of merging shows, and one moment of it on the stage."""

from bisect import bisect_left
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from operator import neg

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.tokenizer.pairs import Pair, packed
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.constraints import Obstacle
from bpe_viz.core.training.merging.history import MergeHistory, Ratio, Round
from bpe_viz.story.merging import standings
from bpe_viz.story.merging.captions import Sentences
from bpe_viz.story.merging.passage import Passage
from bpe_viz.story.merging.race import FINISH, QUESTION, RACE_SHARE, Race
from bpe_viz.story.merging.standings import Counted
from bpe_viz.story.merging.trace import Trace
from bpe_viz.story.moment import Beat, Moment

BARS = 16
# The stage's lines are wrapped anew each time the text has shrunk by this factor.
_REWRAP_AT = 0.85
_TOKENS_ON_A_STAGE = 150
_JUST_BEGUN = 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class MergeFrame:
    """One round of merging. `before` and `after` are the passage's steps on either side of it."""

    snapshot: Snapshot  # the final tokenizer, which can name every token
    passage: Passage  # what the stage draws, unless the user asks for the distinct words
    round: int
    rounds: int
    before: int
    after: int
    pair: Pair | None = None
    made: int = -1
    lengths: Array  # of the passage in tokens, at each of its steps
    sentences: Sentences
    looks_at_pairs: bool = True  # training counts them and encoding looks them up
    # The rest is known only for a training, and `trace` only for an import.
    history: MergeHistory | None = None
    facts: Round | None = None
    bars: tuple[Counted, ...] = ()  # the legal leaders, in winning order
    counted: tuple[Counted, ...] = ()  # the most frequent, with a few that are passed over
    scores: dict[Pair, Ratio] = field(default_factory=dict)  # of the bars, where the ratio decides
    pairs: int = 0
    trace: Trace | None = None
    race: Race | None = None  # under parity-aware BPE; `history` is then the winning language's

    @property
    def by_ratio(self) -> bool:
        return self.history is not None and self.history.by_ratio

    @cached_property
    def _obstacles(self) -> dict[Pair, Obstacle]:
        """The obstacles found so far. The leading pairs have none, or they would not lead."""
        return {pair: Obstacle.NONE for pair, _ in self.bars if pair != self.pair}

    def obstacle(self, pair: Pair) -> Obstacle:
        if self.history and pair not in self._obstacles:
            self._obstacles[pair] = self.history.obstacle(pair)
        return self._obstacles.get(pair, Obstacle.NONE)

    @property
    def is_sparse(self) -> bool:
        """Whether a stage full of running text would show the winner less than twice."""
        length = int(self.lengths[self.before])
        if self.facts is None or self.lengths[0] < 20 * _TOKENS_ON_A_STAGE:
            return False
        return self.facts.count * _TOKENS_ON_A_STAGE < 2 * length

    def steps_wrapped_alike(self, step: int) -> tuple[int, int]:
        """Return the first and last of the steps that share their line breaks with this one."""
        lengths = self.lengths
        bound = float(lengths[0])
        while 0 < lengths[step] <= bound * _REWRAP_AT:
            bound *= _REWRAP_AT
        first, last = (bisect_left(lengths, -most, key=neg) for most in (bound, bound * _REWRAP_AT))
        return first, min(last, len(lengths) - 1)

    @cached_property
    def next_bars(self) -> tuple[dict[Pair, tuple[int, int]], int]:
        """The leaders after the merge, as {pair: (count before, after)}, and the pairs in all."""
        if self.history is None:
            return {}, 0
        history, log = self.history, self.history.record.log
        entries, total = history.ranked(self.after, BARS)
        passed = standings.passed_over(history, self.after)
        leaders = standings.by_count(history.pairs_of(entries), passed)
        keys = np.array([packed(pair) for pair, _ in leaders], np.int64)
        ended = np.flatnonzero(log.until[: log.ends[self.before]] == self.after)
        ended = ended[(log.pair[ended, None] == keys).any(axis=1)]
        earlier = dict(history.pairs_of(ended))
        return {
            pair: (0 if self.made in pair else earlier.get(pair, count), count)
            for pair, count in leaders
        }, total

    @cached_property
    def next_scores(self) -> dict[Pair, Ratio]:
        """The scores of the pairs in `next_bars`, if the ratio decides."""
        if not (self.history and self.by_ratio):
            return {}
        counts = ((pair, after) for pair, (_, after) in self.next_bars[0].items())
        return standings.ratios(self.history, self.after, counts)

    def positions_below(self, bound: int) -> tuple[Array, bool]:
        """Return at least the winner's positions below a bound, and whether those are all."""
        if self.trace:
            return np.array(self.trace.positions(self.before, self.after), np.int64), True
        history = self.history
        if history is None or self.pair is None:
            return np.empty(0, np.int64), True
        is_all = bound >= len(history.symbols.ids)
        if self.pair[0] != self.pair[1]:  # no overlaps, so every occurrence is replaced
            return history.made_at(self.made, bound), is_all or history.is_indexed(self.round)
        return history.occurrences(self.pair, self.before, bound), is_all


class StageText(StrEnum):
    IN_ORDER = "order"
    DISTINCT_WORDS = "distinct"
    OCCURRENCES = "occurrences"


@dataclass(frozen=True, eq=False)
class StageState:
    frame: MergeFrame
    moment: Moment
    passage: Passage
    only_occurrences: bool = False  # show only the winner's occurrences, each with a little context
    at_rest: bool = False  # paused, so nothing may be half way
    predicting: bool = False
    hidden: bool = False  # the winner has yet to be guessed
    hide_counts: bool = False
    remark: str | None = None  # in place of the frame's sentence
    token: bytes | None = None  # the selected token
    pair: Pair | None = None  # the inspected pair, or a wrong guess

    @property
    def sentence(self) -> str:
        if self.frame.race and self.racing < FINISH:
            return QUESTION
        return self.remark or self.frame.sentences[self.moment.beat]

    def through(self, beat: Beat) -> float:
        """Return how far a beat has come. Where a race opens the round, the tally waits for it."""
        progress = self.moment.through(beat)
        if self.frame.race and beat is Beat.COUNT and 0 < progress < 1:
            return max(_JUST_BEGUN, (progress - RACE_SHARE) / (1 - RACE_SHARE))
        return progress

    @property
    def racing(self) -> float:
        """How far the race has come. Before anything has played, it is shown as decided."""
        return min(self.moment.through(Beat.COUNT) / RACE_SHARE, 1) or 1
