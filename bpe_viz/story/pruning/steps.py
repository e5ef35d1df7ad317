"""One step of a Unigram run by its own ids, and the corpus's words as the stage takes them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.tokenizer.models.unigram import Edge, UnigramModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.pruning.history import UNIT, PruneHistory

LONGEST_WORD = 24  # characters; of a longer one, only a part is staged


class CountedWord(NamedTuple):
    text: str
    times: int
    is_part: bool = False


class WordIndex:
    """The commonest words first, end to end, so that one search finds those that hold a text."""

    def __init__(self, table: Mapping[str, int]) -> None:
        self._table = table
        words, counts = list(table), np.fromiter(table.values(), np.int64, len(table))
        self._words = [words[at] for at in np.argsort(-counts, kind="stable")]
        self._joined = "".join(self._words)
        self._starts = offsets_of(np.fromiter(map(len, self._words), np.int64))

    def __len__(self) -> int:
        return len(self._words)

    def _staged(self, word: str, start: int = 0, length: int = LONGEST_WORD) -> CountedWord:
        start = max(0, min(start, len(word) - length))
        return CountedWord(word[start : start + length], self._table[word], len(word) > length)

    def find(self, word: str) -> CountedWord | None:
        return self._staged(word) if word in self._table else None

    def first(self, most: int) -> list[CountedWord]:
        """Return the `most` commonest words, or all in the corpus's order if there are no more."""
        words = self._table if len(self) <= most else self._words[:most]
        return [self._staged(word) for word in words]

    def holding(self, text: str, most: int) -> Iterator[CountedWord]:
        """Yield the words that contain a text, looking only at its first `most` occurrences."""
        at, length = -1, max(LONGEST_WORD, len(text))
        for _ in range(most):
            if (at := self._joined.find(text, at + 1)) < 0:
                return
            index = int(self._starts.searchsorted(at, side="right")) - 1
            word, start = self._words[index], at - int(self._starts[index])
            if start + len(text) <= len(word):
                yield self._staged(word, start - (length - len(text)) // 2, length)


@dataclass(frozen=True, eq=False)
class PruneStep:
    """The arrays are indexed by id. Scores and costs are the trainer's exact whole numbers."""

    snapshot: Snapshot
    model: UnigramModel
    scores: Array
    costs: Array
    uses: Array
    cheapest: Array  # the ids that can be removed, in the order they would be
    size: int  # without special tokens and fallback bytes
    loss: float

    @staticmethod
    def of(history: PruneHistory, snapshot: Snapshot) -> "PruneStep":
        step, model = snapshot.step, history.models[snapshot.step]
        losses, rows = history.by_step[step], history.rows_by_id(step)
        fixed = np.zeros(history.first_id, np.int64)
        return PruneStep(
            snapshot=snapshot,
            model=model,
            scores=np.append(fixed, losses.scores[rows]),
            costs=np.append(fixed, losses.costs[rows]),
            uses=history.uses(step),
            cheapest=np.argsort(rows)[history.cheapest(step)] + history.first_id,
            size=len(rows),
            loss=losses.loss / UNIT,
        )

    def text(self, id: int) -> str:
        return self.model.tokens[id].decode()

    def id_of(self, token: str) -> int | None:
        return self.model.ids.get((token.encode(), False))

    def cost(self, id: int) -> float:
        return int(self.costs[id]) / UNIT

    def likeliest(self, most: int) -> range:
        """Return the ids of the likeliest tokens. Ids run from the best score down."""
        return range(len(self.scores) - self.size, len(self.scores))[:most]

    def total(self, path: list[Edge]) -> float:
        return sum(int(self.scores[edge.id]) for edge in path) / UNIT

    def best_path(self, word: str, without: int | None = None) -> list[Edge]:
        """Find a word's best path as the trainer does, optionally without one token."""
        sums, last = {0: 0}, dict[int, Edge]()
        for edge in self.model.lattice(word):
            total = sums[edge.start] + int(self.scores[edge.id])
            if edge.id != without and (edge.end not in sums or total > sums[edge.end]):
                sums[edge.end], last[edge.end] = total, edge
        return UnigramModel.path([last[end] for end in range(1, len(word) + 1)])

    def users_of(self, id: int, words: WordIndex, most: int) -> Iterator[CountedWord]:
        """Yield the commonest words whose best path has this token, trying at most `most`."""
        last = None
        for word in words.holding(self.text(id), most) if self.uses[id] else ():
            if word != last and any(edge.id == id for edge in self.best_path(word.text)):
                yield word
            last = word

    def user_of(self, id: int, words: WordIndex, most: int) -> CountedWord | None:
        return next(self.users_of(id, words, most), None)
