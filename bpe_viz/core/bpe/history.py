"""Everything that is known about one run, and the questions that can be put to it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpe_viz.core.arrays import Array, offsets_of, sum_by
from bpe_viz.core.bpe.record import COUNT, FORCED, LEFT, REPLACED, RIGHT, WORD_START, Record, Stop
from bpe_viz.core.bpe.segmentation import Segmentation
from bpe_viz.core.bpe.symbols import Symbols
from bpe_viz.core.pairs import Pair, packed, unpacked
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import check_step
from bpe_viz.core.text.words import Words
from bpe_viz.core.ties import TIE_RULES, order_by_text
from bpe_viz.core.vocabulary import Vocabulary
from bpe_viz.core.wording import plural


@dataclass(frozen=True, kw_only=True)
class Round:
    """Count, pick, merge: the work that made one merge.

    Attributes:
        number: Counted from 1.
        pair: The ids of the two tokens that were merged.
        left: The left token's bytes.
        right: The right token's bytes.
        id: The new token's id.
        count: How often the pair occurred, overlaps included.
        replaced: How often it was replaced.
        tied: The pairs with the top count, the winner included.
        tokens: The corpus's length afterwards, special tokens left out.
        forced: Whether the user chose the pair, and not its count.
    """

    number: int
    pair: Pair
    left: bytes
    right: bytes
    id: int
    count: int
    replaced: int
    tied: int
    tokens: int
    forced: bool


@dataclass(frozen=True, eq=False)
class History:
    settings: Settings
    words: Words
    symbols: Symbols
    record: Record
    vocabulary: Vocabulary
    stop: Stop | None  # None while later rounds are still being trained

    @property
    def steps(self) -> int:
        return len(self.record.rounds)

    @property
    def base_size(self) -> int:
        return len(self.vocabulary.tokens) - self.steps

    @cached_property
    def lengths(self) -> Array:
        """The corpus's length in tokens at each step."""
        return self.symbols.total - offsets_of(self.record.rounds[:, REPLACED])

    @cached_property
    def segmentation(self) -> Segmentation:
        return Segmentation(
            self.symbols, self.record.joined_at, self.base_size + np.arange(self.steps)
        )

    @cached_property
    def forced_rounds(self) -> list[int]:
        return [int(at) + 1 for at in np.flatnonzero(self.record.rounds[:, FORCED])]

    def round(self, number: int) -> Round:
        left, right, count, replaced, tied, forced = self.record.rounds[number - 1].tolist()
        return Round(
            number=number,
            pair=(left, right),
            left=self.vocabulary.tokens[left],
            right=self.vocabulary.tokens[right],
            id=self.base_size + number - 1,
            count=count,
            replaced=replaced,
            tied=tied,
            tokens=int(self.lengths[number]),
            forced=bool(forced),
        )

    @property
    def why_it_stopped(self) -> str:
        return self.stop.explained(self.settings.min_count) if self.stop else "still training"

    @property
    def summary(self) -> str:
        return f"{plural(self.steps, 'merge')}: {self.why_it_stopped}"

    # Pairs

    @cached_property
    def _text_order(self) -> Array:
        return order_by_text(list(self.vocabulary.tokens.values()))

    def ranked(self, step: int, most: int | None = None) -> tuple[Array, int]:
        """Log entries of the leading pairs, in winning order, and how many pairs exist."""
        check_step(step, self.steps)
        holding = self.record.log.holding(step)
        entries = np.flatnonzero(holding) if most is None else self._contenders(holding, step, most)
        main, second = self._tie_keys(entries)
        order = np.lexsort((second, main, -self.record.log.count[entries]))
        return entries[order[:most]], int(np.count_nonzero(holding))

    def _tie_keys(self, entries: Array) -> tuple[Array, Array]:
        log, rule = self.record.log, TIE_RULES[self.settings.tie]
        return rule.sort_keys(log.pair[entries], log.first[entries], lambda: self._text_order)

    def _contenders(self, holding: Array, step: int, most: int) -> Array:
        """The entries that can be among the first `most`, so that only those need sorting."""
        counts = self.record.log.count
        if (later := step + 4 * most) < self.steps:
            # Nearly all pairs are far too rare to lead. A later winner's count weeds them out.
            likely = holding & (counts[: len(holding)] >= self.record.rounds[later, COUNT])
            if np.count_nonzero(likely) >= most:
                holding = likely
        entries = np.flatnonzero(holding)
        if not 0 < most < len(entries):
            return entries
        counts = counts[entries]
        least = np.partition(counts, -most)[-most]
        # Thousands can share the last count. The tie rule thins them out.
        last = entries[counts == least]
        keys = self._tie_keys(last)[0]
        return np.concatenate((entries[counts > least], last[keys <= np.sort(keys)[:most][-1]]))

    def pairs_of(self, entries: Array) -> list[tuple[Pair, int]]:
        log = self.record.log
        return [(unpacked(log.pair[entry]), int(log.count[entry])) for entry in entries]

    def top_pairs(self, step: int, most: int | None) -> list[tuple[Pair, int]]:
        return self.pairs_of(self.ranked(step, most)[0])

    def counts_over_time(self, pair: Pair) -> Array:
        """A pair's count at every step."""
        log = self.record.log
        counts = np.zeros(self.steps + 1, np.int64)
        for entry in np.flatnonzero(log.pair == packed(pair)):
            counts[np.searchsorted(log.ends, entry, "right") : log.until[entry]] = log.count[entry]
        return counts

    def count(self, pair: Pair, step: int) -> int:
        check_step(step, self.steps)
        log = self.record.log
        entries = np.flatnonzero(log.pair[: log.ends[step]] == packed(pair))
        return int(log.count[entries[log.until[entries] > step]].sum())

    # Tokens in the corpus

    @cached_property
    def widths(self) -> list[int]:
        """How many base symbols each token covers."""
        widths = [1] * self.base_size
        for left, right, _ in self.vocabulary.merges:
            widths.append(widths[left] + widths[right])
        return widths

    def made_at(self, id: int) -> Array:
        """Every position where a token ever stood."""
        round = id - self.base_size + 1
        if round <= 0:
            return np.flatnonzero(self.symbols.ids == id)
        left = self.record.rounds[round - 1, LEFT]
        positions: Array = np.flatnonzero(self.record.joined_at == round) - self.widths[left]
        return positions

    def positions(self, id: int, step: int) -> Array:
        """Where a token stands at a step."""
        if id >= self.base_size + step:
            return np.empty(0, np.int64)
        starts, joined_at = self.made_at(id), self.record.joined_at
        standing: Array = starts[
            (joined_at[starts] > step) & (joined_at[starts + self.widths[id]] > step)
        ]
        return standing

    def occurrences(self, pair: Pair, step: int) -> Array:
        """Where a pair stands at a step, overlaps included."""
        lefts = self.positions(pair[0], step)
        is_right = np.zeros(len(self.record.joined_at), bool)
        is_right[lefts if pair[0] == pair[1] else self.positions(pair[1], step)] = True
        joints = lefts + self.widths[pair[0]]
        found: Array = lefts[is_right[joints] & (self.record.joined_at[joints] != WORD_START)]
        return found

    @cached_property
    def _base_uses(self) -> Array:
        return sum_by(self.symbols.ids, self.symbols.weights(), len(self.vocabulary.tokens))

    def uses(self, step: int) -> Array:
        """How often each token stands in the corpus at a step, by id."""
        rounds, uses = self.record.rounds[:step], self._base_uses.copy()
        uses[self.base_size : self.base_size + step] = rounds[:, REPLACED]
        for side in (LEFT, RIGHT):
            uses -= sum_by(rounds[:, side], rounds[:, REPLACED], len(uses))
        return uses

    def prepare(self) -> None:
        """Build the look-up tables now, so that a worker does it and not the window."""
        self.vocabulary.model.prepare()
        _ = self.lengths, self.widths, self.ranked(0, 1)
