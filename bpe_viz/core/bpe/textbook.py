"""Byte-pair encoding as textbooks state it: count every pair, merge the winner, start again.

With `aaabdaaabac`, round 1 counts `aa` four times and replaces it twice, which leaves
`aa a b d aa a b a c`.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import TypeAlias

from bpe_viz.core.bpe.record import Record, Stop, Task
from bpe_viz.core.bpe.recorder import Recorder
from bpe_viz.core.vocabulary import Pair

Word: TypeAlias = list[tuple[int, int]]  # its tokens, each as (id, position)


def count_pairs(words: list[Word], weights: list[int]) -> tuple[dict[Pair, int], dict[Pair, int]]:
    """Each pair's count, overlaps included, and its earliest position."""
    counts: dict[Pair, int] = {}
    first: dict[Pair, int] = {}
    for word, weight in zip(words, weights, strict=True):
        for (left, position), (right, _) in pairwise(word):
            pair = left, right
            if pair in counts:
                counts[pair] += weight
            else:
                counts[pair], first[pair] = weight, position
    return counts, first


def settle_tie(tied: list[Pair], tie: str, texts: list[bytes] | Mapping[int, bytes]) -> Pair:
    """`tied` is in the order of first occurrence."""
    if tie == "first":
        return tied[0]
    if tie == "lowest-id":
        return min(tied)
    # A marker can read like ordinary characters; ids then decide.
    choose = min if tie == "smallest" else max
    return choose(tied, key=lambda pair: (texts[pair[0]], texts[pair[1]], pair))


def merge(word: Word, pair: Pair, new: int) -> list[int]:
    """Replace the pair from left to right. Returns the positions that no longer start a token."""
    joined, at = [], 0
    while at < len(word) - 1:
        if word[at][0] == pair[0] and word[at + 1][0] == pair[1]:
            joined.append(word.pop(at + 1)[1])
            word[at] = new, word[at][1]
        at += 1
    return joined


class TextbookTrainer:
    def __init__(self, task: Task) -> None:
        ids, offsets = task.symbols.ids.tolist(), task.symbols.offsets.tolist()
        self._task = task
        self._words = [[(ids[at], at) for at in range(*span)] for span in pairwise(offsets)]
        self._weights = task.symbols.counts.tolist()
        self._texts = list(task.texts)
        self._recorder = Recorder(task.symbols.offsets)
        self._count()

    @property
    def rounds(self) -> int:
        return len(self._texts) - len(self._task.texts)

    def _count(self) -> None:
        self._counts, first = count_pairs(self._words, self._weights)
        self._recorder.add_counts(self._counts, first)

    def advance(self) -> Stop | None:
        task, counts, texts = self._task, self._counts, self._texts
        round = self.rounds + 1
        if round > task.merges:
            return Stop.MERGES
        if not counts:
            return Stop.NO_PAIRS

        top = max(counts.values())
        tied = [pair for pair, count in counts.items() if count == top]
        forced = task.forced.get(round) in counts
        if top < task.min_count and not forced:
            return Stop.MIN_COUNT
        pair = task.forced[round] if forced else settle_tie(tied, task.tie, texts)
        text = texts[pair[0]] + texts[pair[1]]
        if sum(map(len, texts)) + len(text) > task.most_text:
            return Stop.TEXT_LIMIT

        replaced, joined = 0, []
        for word, weight in zip(self._words, self._weights, strict=True):
            positions = merge(word, pair, len(texts))
            replaced += weight * len(positions)
            joined += positions
        texts.append(text)
        self._recorder.add_round((*pair, counts[pair], replaced, len(tied), forced), joined)
        self._count()
        return None

    def record(self) -> Record:
        return self._recorder.record()
