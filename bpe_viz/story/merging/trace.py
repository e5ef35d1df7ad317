"""How one text is encoded, merge by merge, in a form that the stage can show."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.models.symbols import Symbols
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.record import NEVER, nothing_joined
from bpe_viz.core.training.merging.segmentation import Segmentation
from bpe_viz.story.merging.passage import Passage

STAGED_CHARACTERS = 3000  # how much of the try-it text a stage shows


@dataclass(frozen=True, eq=False)
class Trace:
    """An *event* applies one rank wherever it fits. The passage's steps count events."""

    snapshot: Snapshot
    text: str
    special: bool
    passage: Passage
    ranks: list[int | None]  # None: the word is a token, so the merges do not matter
    rounds: list[int]  # the first step of the vocabulary at which each event happens
    parts: dict[str, range]  # each word's numbers in the segmentation: nearly always one

    @cached_property
    def lengths(self) -> Array:
        """The text's length in tokens after each event, special tokens left out."""
        symbols, events = self.passage.segmentation.symbols, len(self.ranks)
        joined_at = np.minimum(self.passage.segmentation.joined_at[:-1], events + 1)
        lengths: Array = symbols.total - np.cumsum(symbols.weighed_sums(joined_at, events + 2))
        return lengths[:-1]

    def events_by(self, step: int) -> int:
        return bisect_right(self.rounds, step)

    def candidates(self, events: int) -> list[tuple[int, Pair]]:
        """List the neighbouring pairs that have a merge, as (rank, pair), lowest rank first."""
        segmentation, ranks = self.passage.segmentation, self.snapshot.model.ranks
        pairs = {
            pair
            for word in range(len(segmentation.symbols.counts))
            for pair in pairwise(id for _, id in segmentation.word(word, events))
        }
        step = self.snapshot.step
        return sorted((ranks[pair], pair) for pair in pairs if ranks.get(pair, step) < step)

    def positions(self, before: int, after: int) -> list[int]:
        """List the starts of the tokens that these events join to their right neighbours."""
        segmentation = self.passage.segmentation
        joints = np.flatnonzero(
            (segmentation.joined_at > before) & (segmentation.joined_at <= after)
        )
        return sorted({segmentation.token_start(int(joint) - 1, before) for joint in joints})


def _spelled_out(
    snapshot: Snapshot, text: str, special: bool
) -> tuple[list[str], Symbols, Array, list[int], dict[str, range]]:
    """Return a text's distinct words, their symbols, their order, the special ids and `parts`."""
    words: list[str] = []
    numbers: dict[str, range] = {}
    specials: dict[int, int] = {}
    ids: list[int] = []
    order, offsets = [], [0]
    for word, _, token in snapshot.pipeline.pieces(text, special):
        if token:
            order.append(-2 - specials.setdefault(token.id, len(specials)))
            continue
        if word not in numbers:
            parts = list(filter(None, snapshot.model.merging_parts(word, snapshot.unknown)))
            numbers[word] = range(len(words), len(words) + len(parts))
            for spelled in parts:
                words.append(word)
                ids += spelled
                offsets.append(len(ids))
        order += numbers[word]
    sequence = np.array(order, np.int32)
    counts = np.bincount(sequence[sequence >= 0], minlength=len(words))
    symbols = Symbols(np.array(ids, np.int32), np.array(offsets), counts)
    return words, symbols, sequence, list(specials), numbers


def trace(snapshot: Snapshot, text: str, special: bool = True) -> Trace:
    words, symbols, order, specials, parts = _spelled_out(snapshot, text, special)
    model, joined_at = snapshot.model, nothing_joined(symbols.offsets)
    ids, offsets = symbols.ids.tolist(), symbols.offsets.tolist()
    applied: list[int] = []
    for rank, joint in model.merge_one_by_one(ids, snapshot.step, offsets):
        if applied[-1:] != [rank]:
            applied.append(rank)
        joined_at[joint] = len(applied)
    ranks: list[int | None] = list(applied)
    made = [model.merges[rank][2] for rank in applied]
    rounds = [rank + 1 for rank in accumulate(applied, max)]

    for word, (start, stop) in zip(words, pairwise(offsets), strict=True):
        whole = model.whole_word(word, snapshot.step) if isinstance(model, BpeModel) else None
        if whole is not None:
            inside = joined_at[start:stop]
            if (inside == NEVER).any():
                ranks.append(None)
                rounds.append(snapshot.step)
                made.append(whole)
                inside[inside == NEVER] = len(ranks)
    segmentation = Segmentation(symbols, joined_at, np.array(made, np.int64))
    passage = Passage.in_order(segmentation, order, specials)
    return Trace(snapshot, text, special, passage, ranks, rounds, parts)
