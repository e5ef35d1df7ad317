"""The text that a page's stage shows: all of a small corpus, and the start of a long one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.merging.segmentation import Segmentation
from bpe_viz.story.merging.passage import DOCUMENT_END, Passage
from bpe_viz.web.vocabularies import Data

WHOLE_TOKENS = 8000
EXCERPT_TOKENS = 2000
_PLACES = 3
_CONTEXT = 5  # tokens on either side of an occurrence
_CHUNK = 1 << 18


@dataclass(frozen=True)
class ExcerptWord:
    """A word, or a stretch of one, as its tokens at the first of some steps.

    `joins[n]` is the step that joins token n to the one before it, or 0. There is one more for
    the end, so the two outer ones say when a stretch's edge goes into a token that was cut off.
    """

    ids: tuple[int, ...]
    joins: tuple[int, ...]
    count: int  # how often the word occurs in the corpus
    is_whole: bool

    def data(self) -> list[object]:
        return [self.ids, self.joins, self.count]

    def pairs(self, segmentation: Segmentation) -> Iterator[Pair]:
        """Yield every pair that stands in this word at any of its steps."""
        yield from pairwise(self.ids)
        size = len(self.ids)
        # Each token's id and far end are kept at both of its ends.
        ids, far_end = list(self.ids), list(range(size))
        for step, at in sorted((self.joins[at], at) for at in range(1, size) if self.joins[at]):
            low, high, made = far_end[at - 1], far_end[at], int(segmentation.made[step - 1])
            far_end[low], far_end[high] = high, low
            ids[low] = ids[high] = made
            if low:
                yield ids[low - 1], made
            if high + 1 < size:
                yield made, ids[high + 1]


def _piece(segmentation: Segmentation, start: int, most: int, steps: range) -> ExcerptWord:
    symbols = segmentation.symbols
    word = int(symbols.word_at(np.array(start)))
    word_start, stop = symbols.offsets[word : word + 2].tolist()
    tokens = list(islice(segmentation.tokens(start, stop, steps.start), most + 1))
    edges = [*(position for position, _ in tokens), stop][: most + 1]
    return ExcerptWord(
        ids=tuple(id for _, id in tokens[:most]),
        joins=tuple(at if at in steps else 0 for at in segmentation.joined_at[edges].tolist()),
        count=int(symbols.counts[word]),
        is_whole=(edges[0], edges[-1]) == (word_start, stop),
    )


@dataclass(frozen=True)
class Excerpt:
    items: list[ExcerptWord | int]  # a number is a special token's id, or DOCUMENT_END
    is_table: bool
    is_whole: bool

    @staticmethod
    def of(passage: Passage, steps: range) -> "Excerpt":
        whole = Excerpt._start_of(passage, steps, WHOLE_TOKENS)
        return whole if whole.is_whole else Excerpt._start_of(passage, steps, EXCERPT_TOKENS)

    @staticmethod
    def _start_of(passage: Passage, steps: range, room: int) -> "Excerpt":
        segmentation, items = passage.segmentation, list[ExcerptWord | int]()
        offsets = segmentation.symbols.offsets
        for word in passage.order[: room + 1].tolist():
            if not room:
                return Excerpt(items, passage.distinct, is_whole=False)
            if word < 0:
                items.append(passage.separators[-1 - word])
                room -= 1
            elif offsets[word] < offsets[word + 1]:
                items.append(piece := _piece(segmentation, int(offsets[word]), room, steps))
                room -= len(piece.ids)
                if not piece.is_whole:
                    return Excerpt(items, passage.distinct, is_whole=False)
        return Excerpt(items, passage.distinct, is_whole=len(passage.order) <= WHOLE_TOKENS)

    @property
    def pieces(self) -> list[ExcerptWord]:
        return list(dict.fromkeys(item for item in self.items if isinstance(item, ExcerptWord)))

    def data(self) -> Data:
        """Describe it for the page. In `order`, -1 ends a document and -2 - id is a special."""
        numbers = {piece: number for number, piece in enumerate(self.pieces)}
        return {
            "pieces": [piece.data() for piece in numbers],
            "order": [numbers[i] if isinstance(i, ExcerptWord) else -2 - i for i in self.items],
            "table": self.is_table,
            "whole": self.is_whole,
        }

    def text(self, final: Snapshot) -> str:
        if self.is_table:
            return "\n".join(counted_text(final, piece) for piece in self.pieces)
        documents: list[list[int]] = [[]]
        for item in self.items:
            if item == DOCUMENT_END:
                documents.append([])
            else:
                documents[-1] += item.ids if isinstance(item, ExcerptWord) else [item]
        return "\n".join(_decoded(final, ids) for ids in documents if ids)


def _decoded(final: Snapshot, ids: Iterable[int]) -> str:
    return final.decode(ids).decode(errors="replace")


def counted_text(final: Snapshot, piece: ExcerptWord) -> str:
    return f"{_decoded(final, piece.ids)} ×{piece.count:,}"


def places_of(
    segmentation: Segmentation, rounds: Iterable[int], progress: Progress
) -> dict[int, list[ExcerptWord]]:
    """Find the first few words in which each of these rounds joins a pair, in one pass for all."""
    joints: dict[int, list[int]] = {round: [] for round in rounds}
    for low in range(0, len(segmentation.joined_at), _CHUNK):
        progress.check()
        if not (wanted := [round for round, found in joints.items() if len(found) < _PLACES]):
            break
        chunk = segmentation.joined_at[low : low + _CHUNK]
        hits = np.flatnonzero(np.isin(chunk, wanted))
        for round, joint in zip(chunk[hits].tolist(), (low + hits).tolist(), strict=True):
            if len(joints[round]) < _PLACES:
                joints[round].append(joint)
    return {
        round: list(dict.fromkeys(_around(segmentation, joint, round) for joint in found))
        for round, found in joints.items()
    }


def _around(segmentation: Segmentation, joint: int, round: int) -> ExcerptWord:
    symbols, start, before = segmentation.symbols, joint, 0
    word_start = symbols.offsets[symbols.word_at(np.array(joint))]
    while start > word_start and before <= _CONTEXT:
        start, before = segmentation.token_start(start - 1, round - 1), before + 1
    return _piece(segmentation, start, before + 1 + _CONTEXT, range(round - 1, round + 1))
