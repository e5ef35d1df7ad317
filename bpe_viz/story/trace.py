"""How one text is encoded, merge by merge, in a form that the stage can show."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from bpe_viz.core import encoding
from bpe_viz.core.bpe.merging import merge_in_place
from bpe_viz.core.bpe.record import NEVER, nothing_joined
from bpe_viz.core.bpe.segmentation import Segmentation
from bpe_viz.core.bpe.symbols import Symbols
from bpe_viz.core.snapshot import Snapshot
from bpe_viz.core.vocabulary import Pair
from bpe_viz.story.passage import Passage

WHOLE_WORD = -1  # in place of a rank: the word is a token, so the merges do not matter


@dataclass(frozen=True, eq=False)
class Trace:
    """An *event* applies one rank wherever it fits. The passage's steps count events."""

    snapshot: Snapshot
    text: str
    special: bool
    passage: Passage
    ranks: list[int]
    rounds: list[int]  # the first step of the vocabulary at which each event happens

    def events_by(self, step: int) -> int:
        return bisect_right(self.rounds, step)

    def ids(self, events: int) -> list[int]:
        return [id for item in self.passage.items(0, events) for _, id in item.tokens]

    def candidates(self, events: int) -> list[tuple[int, Pair]]:
        """The neighbouring pairs that have a merge, as (rank, pair), lowest rank first."""
        segmentation, ranks = self.passage.segmentation, self.snapshot.vocabulary.ranks
        pairs = {
            pair
            for word in range(len(segmentation.symbols.counts))
            for pair in pairwise(id for _, id in segmentation.word(word, events))
        }
        step = self.snapshot.step
        return sorted((ranks[pair], pair) for pair in pairs if ranks.get(pair, step) < step)

    def positions(self, before: int, after: int) -> list[int]:
        """Where the tokens start that these events join to their right neighbours."""
        segmentation = self.passage.segmentation
        joints = np.flatnonzero(
            (segmentation.joined_at > before) & (segmentation.joined_at <= after)
        )
        return sorted({segmentation.token_start(int(joint) - 1, before) for joint in joints})


def trace(snapshot: Snapshot, text: str, special: bool = True) -> Trace:
    numbers: dict[str, int | None] = {}
    specials: dict[int, int] = {}
    ids: list[int] = []
    order, offsets = [], [0]
    for start, piece in encoding.pieces(snapshot, text, special):
        if not isinstance(piece, str):
            order.append(-2 - specials.setdefault(start, len(specials)))
            continue
        if piece not in numbers:
            ids += encoding.base_symbols(snapshot, piece)[0]
            numbers[piece] = len(offsets) - 1 if len(ids) > offsets[-1] else None
            offsets += [len(ids)] * (len(ids) > offsets[-1])
        if (number := numbers[piece]) is not None:
            order.append(number)

    sequence = np.array(order, np.int32)
    counts = np.bincount(sequence[sequence >= 0], minlength=len(offsets) - 1)
    symbols = Symbols(np.array(ids, np.int32), np.array(offsets), counts)
    vocabulary, joined_at = snapshot.vocabulary, nothing_joined(symbols.offsets)
    ranks: list[int] = []
    made = []
    for rank, joint in merge_in_place(
        ids, vocabulary.ranks, vocabulary.merges, snapshot.step, offsets
    ):
        if ranks[-1:] != [rank]:
            ranks.append(rank)
            made.append(vocabulary.merges[rank][2])
        joined_at[joint] = len(ranks)
    rounds = [rank + 1 for rank in accumulate(ranks, max)]

    for word, number in numbers.items():
        if number is not None and (whole := encoding.whole_word(snapshot, word)) is not None:
            inside = joined_at[offsets[number] : offsets[number + 1]]
            if (inside == NEVER).any():
                ranks.append(WHOLE_WORD)
                rounds.append(snapshot.step)
                made.append(whole)
                inside[inside == NEVER] = len(ranks)
    segmentation = Segmentation(symbols, joined_at, np.array(made, np.int64))
    passage = Passage.in_order(segmentation, sequence, list(specials))
    return Trace(snapshot, text, special, passage, ranks, rounds)
