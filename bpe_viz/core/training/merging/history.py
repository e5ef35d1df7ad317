"""Everything that is known about one run that merges, and the questions that can be put to it."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, Groups, offsets_of, sum_by
from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.spelling import escaped
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.models.symbols import Symbols
from bpe_viz.core.tokenizer.pairs import Pair, packed, unpacked
from bpe_viz.core.tokenizer.settings import Settings, ranks_by_ratio
from bpe_viz.core.tokenizer.snapshot import check_step
from bpe_viz.core.tokenizer.ties import TIE_RULES, TokenTexts
from bpe_viz.core.tokenizer.vocabulary import Vocabulary
from bpe_viz.core.training.constraints import WIDTH, Obstacle, Traits, ids_by_text
from bpe_viz.core.training.history import Stop
from bpe_viz.core.training.merging.indexes import Leaders, joints_by_round, small_rounds
from bpe_viz.core.training.merging.record import (
    FORCED,
    LEFT,
    NEVER,
    REPLACED,
    RIGHT,
    WORD_START,
    Record,
)
from bpe_viz.core.training.merging.segmentation import Segmentation
from bpe_viz.core.training.merging.start import Start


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
        source: Under parity-aware BPE, the place from 0 of the source that chose the round.
            `count` and `tied` are then those in that source alone.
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
    source: int | None = None


class Ratio(NamedTuple):
    """WordPiece's score, with the counts behind it."""

    pair: int
    left: int
    right: int

    @property
    def value(self) -> Fraction:
        return Fraction(self.pair, self.left * self.right or 1)


@dataclass(frozen=True, eq=False)
class MergeHistory:
    settings: Settings
    words: Words
    symbols: Symbols
    record: Record
    vocabulary: Vocabulary
    stop: Stop | None  # None while later rounds are still being trained
    start: Start

    @property
    def steps(self) -> int:
        return len(self.record.rounds)

    @property
    def base_size(self) -> int:
        return len(self.vocabulary.tokens) - self.steps

    @cached_property
    def _dense_ids(self) -> Array:
        """For each id of the vocabulary, the id that the trainer used (see `Start`)."""
        return np.argsort(self.start.real_ids(self.steps))

    def dense_pair(self, pair: Pair) -> Pair:
        """Translate a pair into the trainer's ids, in which forced rounds are given."""
        return int(self._dense_ids[pair[0]]), int(self._dense_ids[pair[1]])

    def _dense_halves(self, pairs: Array) -> tuple[Array, Array]:
        return self._dense_ids[pairs >> 32], self._dense_ids[pairs & 0xFFFFFFFF]

    @cached_property
    def _dense_merges(self) -> list[list[int]]:
        merges: list[list[int]] = self._dense_ids[self.record.rounds[:, [LEFT, RIGHT]]].tolist()
        return merges

    @cached_property
    def lengths(self) -> Array:
        return self.symbols.total - offsets_of(self.record.rounds[:, REPLACED])

    @cached_property
    def segmentation(self) -> Segmentation:
        return Segmentation(
            self.symbols, self.record.joined_at, self.start.first_merge + np.arange(self.steps)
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
            id=self.start.first_merge + number - 1,
            count=count,
            replaced=replaced,
            tied=tied,
            tokens=int(self.lengths[number]),
            forced=bool(forced),
        )

    def round_as_json(self, number: int) -> dict[str, object]:
        round = self.round(number)
        facts: dict[str, object] = {
            "round": round.number,
            "left": escaped(round.left),
            "right": escaped(round.right),
            "hex": [round.left.hex(), round.right.hex()],
            "id": round.id,
            "count": round.count,
            "replaced": round.replaced,
            "tied": round.tied,
            "tokens": round.tokens,
        }
        if self.by_ratio:
            facts["score"] = self.ratio(round.pair, number - 1).value.as_integer_ratio()
        elif self.settings.algorithm == "wordpiece":
            facts["score"] = round.count, 1
        return facts

    @property
    def origin(self) -> object:
        return self.start

    @property
    def why_it_stopped(self) -> str:
        return self.stop.explained(self.settings.min_count) if self.stop else "still training"

    @property
    def summary(self) -> str:
        return f"{plural(self.steps, 'merge')}: {self.why_it_stopped}"

    # Pairs

    def counted_at(self, step: int) -> "MergeHistory":
        """Return the run in just the text whose pairs decide the round after this step."""
        return self

    def counted_in(self, step: int) -> str:
        """Name that text, or return "" if it is the whole corpus."""
        return ""

    @cached_property
    def _texts(self) -> TokenTexts:
        texts = list(self.start.texts)
        for left, right in self._dense_merges:
            texts.append(texts[left] + texts[right])
        widths = self._traits[:, WIDTH].tolist() if self.start.constraints else self._dense_widths
        return TokenTexts(texts, widths)

    @cached_property
    def _dense_widths(self) -> list[int]:
        widths = [1] * self.start.symbol_count
        for left, right in self._dense_merges:
            widths.append(widths[left] + widths[right])
        return widths

    @cached_property
    def _taken_pairs(self) -> dict[int, Obstacle]:
        constraints = self.start.constraints
        if not (constraints and constraints.taken):
            return {}
        return constraints.pairs_of_taken(ids_by_text(self._texts.texts))

    @cached_property
    def _traits(self) -> Array:
        traits = list(self.start.constraints.traits if self.start.constraints else ())
        for left, right in self._dense_merges:
            traits.append(traits[left].joined(traits[right]))
        return np.array(traits, np.int32).reshape(-1, len(Traits._fields))

    def _obstacles(self, pairs: Array) -> Array:
        if self.start.constraints is None:
            return np.zeros(len(pairs), np.int8)
        return self.start.constraints.obstacles(
            self._traits, *self._dense_halves(pairs), self._taken_pairs
        )

    @cached_property
    def _legal_entries(self) -> Array:
        legal: Array = self._obstacles(self.record.log.pair) == Obstacle.NONE
        return legal

    @cached_property
    def _illegal_entries(self) -> Array:
        """The log entries of the pairs that may not merge, the highest count first."""
        log, entries = self.record.log, np.flatnonzero(~self._legal_entries)
        ordered: Array = entries[np.lexsort((log.pair[entries], -log.count[entries]))]
        return ordered

    def obstacle(self, pair: Pair) -> Obstacle:
        """Return what forbids this pair to merge, whatever its count."""
        return Obstacle(self._obstacles(np.array([packed(pair)]))[0])

    def passed_over(self, step: int, most: int | None) -> list[tuple[Pair, int]]:
        """List the most frequent pairs that may not merge, with their counts."""
        log, reach = self.record.log, 4096
        while True:
            entries = self._illegal_entries[:reach]
            entries = entries[(entries < log.ends[step]) & (log.until[entries] > step)]
            if reach >= len(self._illegal_entries) or (most is not None and len(entries) >= most):
                return self.pairs_of(entries[:most])
            reach *= 8

    @property
    def by_ratio(self) -> bool:
        return ranks_by_ratio(self.settings)

    def ratio(self, pair: Pair, step: int) -> Ratio:
        uses = self.uses(step)
        return Ratio(self.count(pair, step), int(uses[pair[0]]), int(uses[pair[1]]))

    def ranked(
        self, step: int, most: int | None = None, by_count: bool = False
    ) -> tuple[Array, int]:
        """Return the log entries of the best legal pairs in winning order, and the pairs in all."""
        check_step(step, self.steps)
        total = int(self._leaders.pairs[step])
        if self.by_ratio and not by_count:
            return self._ranked_by_ratio(self._legal_at(step), step, most), total
        entries = self._legal_at(step) if most is None else self._contenders(step, most)
        main, second = self._tie_keys(entries)
        order = np.lexsort((second, main, -self.record.log.count[entries]))
        return entries[order[:most]], total

    @cached_property
    def _leaders(self) -> Leaders:
        return Leaders.of(self.record, self._legal_entries if self.start.constraints else None)

    def _legal_at(self, step: int) -> Array:
        holding = self.record.log.holding(step)
        if self.start.constraints:
            holding &= self._legal_entries[: len(holding)]
        return np.flatnonzero(holding)

    def _ranked_by_ratio(self, entries: Array, step: int, most: int | None) -> Array:
        """Narrow the field with floats, then rank by exact fractions. Rare pairs come last."""
        log, uses = self.record.log, self.uses(step)
        counts, pairs = log.count[entries], log.pair[entries]
        counts = np.where(counts < min(self.settings.min_count, limits.TOTAL_COUNT), 0, counts)
        parts = np.column_stack((counts, uses[pairs >> 32], uses[pairs & 0xFFFFFFFF]))
        if most and most < len(entries):
            scores = counts / parts[:, 1] / parts[:, 2]
            near = scores >= np.partition(scores, -most)[-most] * (1 - 1e-12)
            entries, parts = entries[near], parts[near]
        exact = {row: Ratio(*row).value for row in set(map(tuple, parts.tolist()))}
        ranks = {value: rank for rank, value in enumerate(sorted(exact.values(), reverse=True))}
        by_row = {row: ranks[value] for row, value in exact.items()}
        main, second = self._tie_keys(entries)
        order = np.lexsort((second, main, np.array([by_row[tuple(row)] for row in parts.tolist()])))
        return entries[order[:most]]

    def _tie_keys(self, entries: Array) -> tuple[Array, Array]:
        log, rule = self.record.log, TIE_RULES[self.settings.tie]
        lefts, rights = self._dense_halves(log.pair[entries])
        return rule.sort_keys(lefts << 32 | rights, log.first[entries], self._texts)

    def _contenders(self, step: int, most: int) -> Array:
        """Select the entries that can be among the first `most`, so that only those are sorted."""
        entries = self._leaders.at(step)
        if len(entries) < most:
            entries = self._legal_at(step)
        if not 0 < most < len(entries):
            return entries
        counts = self.record.log.count[entries]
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
        return [self._dense_widths[dense] for dense in self._dense_ids.tolist()]

    @cached_property
    def _joints(self) -> Groups:
        return joints_by_round(self.record)

    @cached_property
    def _small_rounds(self) -> Array:
        return small_rounds(self.record)

    @property
    def _has_index(self) -> bool:
        """A preview gets no index, as it is soon replaced; nor may Cancel wait for one."""
        return self.stop not in (None, Stop.CANCELLED)

    def is_indexed(self, round: int) -> bool:
        """Whether the positions that a round joined are known without a search."""
        return self._has_index and bool(self._small_rounds[round - 1])

    def made_at(self, id: int, below: int = NEVER) -> Array:
        """List every position where a token ever stood. Those from `below` on may be left out."""
        round = self.vocabulary.model.rounds.get(id, 0)
        if not round:
            return np.flatnonzero(self.symbols.ids[:below] == id)
        width = self.widths[int(self.record.rounds[round - 1, LEFT])]
        if self.is_indexed(round):
            return self._joints[round] - width
        return np.flatnonzero(self.record.joined_at[: below + width] == round) - width

    def positions(self, id: int, step: int, below: int = NEVER) -> Array:
        """List the positions at which a token stands at a step."""
        if not 0 <= id < len(self.widths) or self.vocabulary.model.rounds.get(id, 0) > step:
            return np.empty(0, np.int64)
        starts, joined_at = self.made_at(id, below), self.record.joined_at
        standing: Array = starts[
            (joined_at[starts] > step) & (joined_at[starts + self.widths[id]] > step)
        ]
        return standing

    def occurrences(self, pair: Pair, step: int, below: int = NEVER) -> Array:
        """List the positions at which a pair stands at a step, overlaps included."""
        width = self.widths[pair[0]]
        lefts = self.positions(pair[0], step, below + width)
        rights = lefts if pair[0] == pair[1] else self.positions(pair[1], step, below + width)
        joints = lefts + width
        is_right = np.zeros(max(joints.max(initial=0), rights.max(initial=0)) + 1, bool)
        is_right[rights] = True
        found: Array = lefts[is_right[joints] & (self.record.joined_at[joints] != WORD_START)]
        return found

    @cached_property
    def _base_uses(self) -> Array:
        return self.symbols.weighed_sums(self.symbols.ids, len(self._dense_ids))

    def uses(self, step: int) -> Array:
        rounds, uses = self.record.rounds[:step], self._base_uses.copy()
        uses[self.start.first_merge :][:step] = rounds[:, REPLACED]
        for side in (LEFT, RIGHT):
            uses -= sum_by(rounds[:, side], rounds[:, REPLACED], len(uses))
        return uses

    def prepare(self) -> None:
        self.vocabulary.model.prepare()
        _ = self.lengths, self.widths, self.ranked(0, 1), self.passed_over(0, 1)
        if self._has_index:
            _ = self._joints
