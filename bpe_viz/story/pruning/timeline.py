"""All that one round of pruning shows. Its cost does not grow with the corpus."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.tokenizer.models.unigram import Edge
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.core.training.pruning.history import PruneHistory
from bpe_viz.story.pruning.steps import CountedWord, PruneStep, WordIndex
from bpe_viz.story.sample_line import opening_line

_WORDS = 120
_FALLING_WORDS = 30
_SEARCHED = 400  # how many occurrences are tried, in the search for a word that uses a token
_SEARCHED_FOR_THE_STAGE = 12


class StagedWord(NamedTuple):
    word: CountedWord
    before: list[Edge]
    after: list[Edge]  # by the next step's ids

    @property
    def changes(self) -> bool:
        return [edge.end for edge in self.before] != [edge.end for edge in self.after]


class Focus(NamedTuple):
    """The word whose lattice is drawn, and the token that is weighed in it."""

    word: CountedWord
    token: int | None
    best: list[Edge]
    second: list[Edge]  # without the token; empty if the best path does not use it


class Bars(NamedTuple):
    """The ids that get a bar, lowest loss first. `skipped` more go, between `first` and `last`."""

    first: list[int]
    skipped: int
    last: list[int]
    staying: list[int]


@dataclass(frozen=True, eq=False)
class PruneFrame:
    """One round of pruning, in the ids of `before`. A run without rounds still has one frame."""

    timeline: "PruneTimeline"
    round: int
    before: PruneStep
    after: PruneStep
    named: str = ""  # the word or token that a lesson's page puts in focus

    @property
    def going(self) -> Array:
        return self.before.cheapest[: self.before.size - self.after.size]

    @cached_property
    def goes(self) -> Array:
        """For each id, whether this round removes the token."""
        goes = np.zeros(len(self.before.scores), bool)
        goes[self.going] = True
        return goes

    @cached_property
    def going_in_use(self) -> Array:
        used: Array = self.going[self.before.uses[self.going] > 0]
        return used

    def bars(self, rows: int) -> Bars:
        """Choose the first and last tokens that go, and the first that stay. A gap takes a row."""
        going, staying = self.going, self.before.cheapest[len(self.going) :]
        room = max(3, rows - min(len(staying), max(1, rows // 3)))
        if len(going) <= room:
            return Bars(going.tolist(), 0, [], staying[: max(1, rows - len(going))].tolist())
        first, last = room // 2, (room - 1) // 2
        return Bars(
            going[:first].tolist(),
            len(going) - first - last,
            going[-last:].tolist(),
            staying[: max(1, rows - room)].tolist(),
        )

    def choices(self, rows: int) -> list[int]:
        """Choose tokens to guess among: the cheapest, and an even spread of the rest."""
        cheapest = self.before.cheapest
        spread = np.linspace(0, len(cheapest) - 1, min(rows, len(cheapest))).astype(int)
        return sorted(cheapest[spread].tolist(), key=self.before.text)

    @cached_property
    def words(self) -> list[StagedWord]:
        """The words on the stage: the commonest, mixed with some that this round breaks up."""
        index = self.timeline.words
        words = index.first(_WORDS)
        if len(index) > _WORDS:
            dearest = self.going_in_use[::-1][:_FALLING_WORDS].tolist()
            falling = (self.before.user_of(id, index, _SEARCHED_FOR_THE_STAGE) for id in dearest)
            mixed = chain.from_iterable(zip_longest(words, falling))
            words = list(dict.fromkeys(word for word in mixed if word))
        return [
            StagedWord(word, self.before.best_path(word.text), self.after.best_path(word.text))
            for word in words
        ]

    def _focus(self, word: CountedWord, token: int | None) -> Focus:
        best = self.before.best_path(word.text)
        is_used = any(edge.id == token for edge in best)
        return Focus(word, token, best, self.before.best_path(word.text, token) if is_used else [])

    def focus_on_token(self, id: int) -> Focus | None:
        index = self.timeline.words
        word = self.before.user_of(id, index, _SEARCHED) or next(
            index.holding(self.before.text(id), _SEARCHED), None
        )
        return self._focus(word, id) if word else None

    def focus_on_word(self, word: CountedWord, token: int | None = None) -> Focus:
        """Show a word, and weigh `token` if its best path has it, or else that path's cheapest."""
        longer = [e.id for e in self.before.best_path(word.text) if e.end - e.start > 1]
        if token not in longer:
            token = min(longer, key=self.before.cost, default=None)
        return self._focus(word, token)

    def focus_on(self, name: str) -> Focus | None:
        """Show the token of this name if it can be removed, and otherwise the corpus's word."""
        id, word = self.before.id_of(name), self.timeline.words.find(name)
        is_removable = id is not None and len(name) > 1
        if word and (not is_removable or len(self.before.best_path(word.text)) == 1):
            return self.focus_on_word(word)
        return self.focus_on_token(id) if id is not None and is_removable else None

    @cached_property
    def focus(self) -> Focus | None:
        """What is shown unasked: a token that goes, if possible one that some word will miss."""
        if self.named and (named := self.focus_on(self.named)):
            return named
        used = self.going_in_use
        # The middle of a long list has no bars.
        ids = [*(used[:1] if len(self.going) < 7 else used[-1:]), *self.going[:1]]
        found = self.focus_on_token(int(ids[0])) if ids else None
        return found or (self.focus_on_word(self.words[0].word) if self.words else None)


class PruneTimeline:
    """The rounds of a Unigram run. Making this sorts every step, so a worker should do it."""

    title = "Unigram"
    beats = "Split", "Weigh", "Prune"
    stops = None

    def __init__(self, history: PruneHistory) -> None:
        history.prepare()
        self.history, self.steps = history, history.steps
        self.final = Snapshot.final(history.vocabulary)
        self.words = WordIndex(history.task.words)
        self.by_step = [
            PruneStep.of(history, self.final.earlier(step)) for step in range(self.steps + 1)
        ]
        self._frames = [
            PruneFrame(self, step + 1, before, self.by_step[min(step + 1, self.steps)])
            for step, before in enumerate(self.by_step)
        ]
        for frame in self._frames:  # now, so that no jump has to wait for them
            _ = frame.focus, frame.words, frame.before.model.ids, frame.before.snapshot.size

    @property
    def sample(self) -> str:
        return opening_line(self.history)

    def frame(self, round: int) -> PruneFrame:
        return self._frames[round - 1]

    def about(self, round: int, name: str) -> "PruneTimeline":
        """Return the same rounds, with a word or a token in the focus of one of them."""
        focused = copy(self)
        focused._frames = [replace(f, named=name) if f.round == round else f for f in self._frames]
        return focused
