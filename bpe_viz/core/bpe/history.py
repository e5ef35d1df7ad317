"""Everything that is known about one run, and the questions that can be put to it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpe_viz.core import limits
from bpe_viz.core.arrays import Array, offsets_of, sum_by
from bpe_viz.core.bpe.record import (
    COUNT,
    FORCED,
    LEFT,
    REPLACED,
    RIGHT,
    WORD_START,
    Record,
    Stop,
    packed,
    unpacked,
)
from bpe_viz.core.bpe.segmentation import Segmentation
from bpe_viz.core.bpe.symbols import Symbols
from bpe_viz.core.settings import Settings
from bpe_viz.core.snapshot import check_step
from bpe_viz.core.text.words import Words
from bpe_viz.core.vocabulary import Pair, Vocabulary
from bpe_viz.core.wording import plural, times


@dataclass(frozen=True, kw_only=True)
class Round:
    """Count, pick, merge: the work that made one merge."""

    number: int
    pair: Pair  # ids
    left: bytes
    right: bytes
    id: int
    count: int
    replaced: int
    tied: int  # pairs with the top count, the winner included
    tokens: int  # the corpus's length afterwards, special tokens left out
    forced: bool  # chosen by the user, not by its count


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

    def why_it_stopped(self) -> str:
        least = self.settings.min_count
        reason = {
            None: "still training",
            Stop.MERGES: "stopped at the number of merges asked for",
            Stop.VOCAB_SIZE: "stopped at the vocabulary size asked for",
            Stop.MIN_COUNT: f"stopped because no pair occurs {times(least)}, the minimum count",
            Stop.NO_PAIRS: "stopped because no pair is left",
            Stop.TOKEN_LIMIT: f"stopped at the limit of {limits.TOKENS:,} tokens",
            Stop.TEXT_LIMIT: (
                f"stopped at the limit of {limits.TOKEN_TEXT // limits.MB} MB of token text"
            ),
            Stop.CANCELLED: "stopped because training was cancelled",
        }[self.stop]
        return f"{plural(self.steps, 'merge')}: {reason}"

    # Pairs

    @cached_property
    def _text_order(self) -> Array:
        """Each token's place when sorted by bytes; tokens that read alike share one."""
        texts = list(self.vocabulary.tokens.values())
        places = {text: place for place, text in enumerate(sorted(texts))}
        return np.array([places[text] for text in texts], np.int64)

    def ranked(self, step: int, most: int | None = None) -> tuple[Array, int]:
        """Log entries of the leading pairs, in winning order, and how many pairs exist."""
        check_step(step, self.steps)
        log, tie = self.record.log, self.settings.tie
        holding = log.holding(step)
        total = int(np.count_nonzero(holding))
        if most is not None and step + 4 * most < self.steps:
            # Nearly all pairs are far too rare to lead. A later winner's count weeds them out.
            likely = holding & (
                log.count[: len(holding)] >= self.record.rounds[step + 4 * most, COUNT]
            )
            holding = likely if np.count_nonzero(likely) >= most else holding
        entries = np.flatnonzero(holding)
        if most is not None and 0 < most < len(entries):
            counts = log.count[entries]
            entries = entries[counts >= np.partition(counts, -most)[-most]]
        pairs = log.pair[entries]
        if tie == "first":
            key = log.first[entries]
        elif tie == "lowest-id":
            key = pairs
        else:
            key = self._text_order[pairs >> 32] << 32 | self._text_order[pairs & 0xFFFFFFFF]
            key, pairs = (key, pairs) if tie == "smallest" else (-key, -pairs)
        counts = log.count[entries]
        if most is not None and 0 < most < len(entries):  # thousands can share the last place
            last = counts == counts.min()
            keep = ~last | (key <= np.sort(key[last])[:most][-1])
            entries, pairs, key, counts = entries[keep], pairs[keep], key[keep], counts[keep]
        return entries[np.lexsort((pairs, key, -counts))[:most]], total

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
        self.vocabulary.prepare()
        _ = self.lengths, self.widths, self.ranked(0, 1)
