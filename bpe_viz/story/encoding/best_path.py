"""Unigram at work: each round crosses one word's lattice, and keeps the best path."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, Self, cast

from bpe_viz.core.support.wording import plural, signed
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.models.unigram import Edge, UnigramModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import Symbol, WordColumn, as_symbols, edge_symbol
from bpe_viz.story.encoding.timeline import EncodingTimeline, Group, Option, WordLattice, settled
from bpe_viz.story.encoding.word_story import Sentence, StoryLine, WordStory
from bpe_viz.story.moment import Beat, Moment

_TOKENS_IN_AN_OPTION = 12
_TIED = 1e-4  # sums that are closer than this differ only by their rounding
_RULE = (
    "A token's score is the logarithm of its probability. "
    "Of all ways to cut the word, the path with the highest sum wins."
)


class BestPathTimeline(EncodingTimeline):
    title, hint = "Best path", _RULE
    options_title, figure_title = "Best paths so far", "sum"
    no_options = "Press Play to find the best way to cut the first word."

    def __init__(
        self, snapshot: Snapshot, columns: Sequence[WordColumn], model: UnigramModel
    ) -> None:
        super().__init__(snapshot, columns)
        self._model = model
        self._order = [at for at, column in enumerate(columns) if column.word]
        for _, group in groupby(self._order, lambda at: columns[at].part):
            part = list(group)
            in_turn = model.best_edges_in_turn(columns[at].word for at in part)
            for at, (word, best) in zip(part, in_turn, strict=True):
                self.lattices[at] = WordLattice(len(self.lattices) + 1, model.lattice(word), best)

    @property
    def steps(self) -> int:
        return len(self._order)

    def row(self, column: int, moment: Moment) -> Sequence[Group]:
        lattice, word = self.lattices.get(column), self.columns[column].word
        if lattice is None:
            return settled(self.columns[column].tokens)
        if moment.step < lattice.round:
            return settled([Symbol(text=utf8(word))])
        unknown = self.snapshot.unknown
        tokens = self._model.tokens_along(word, lattice.path_to(len(word)), unknown)
        return settled(as_symbols(tokens.ids, unknown))

    def options(self, moment: Moment) -> Sequence[Option]:
        if not self.steps:
            return []
        column = self._order[moment.round - 1]
        lattice, word = self.lattices[column], self.columns[column].word
        sums, paths, options = [0.0], list[tuple[Symbol, ...]]([()]), []
        for edge in lattice.best[: lattice.reached(moment)]:
            (start, end, _, score), last = edge, edge_symbol(word, edge)
            sums.append(sums[start] + score)
            paths.append((*paths[start], last)[-_TOKENS_IN_AN_OPTION:])
            is_chosen = end == len(word) and moment.beat is Beat.PICK
            options.append(Option(paths[-1], signed(sums[-1], 2), is_chosen))
        return options

    def sentence(self, moment: Moment) -> str:
        if not self.steps:
            return "There is no word to cut."
        lattice = self.lattices[self._order[moment.round - 1]]
        if moment.beat is Beat.COUNT:
            fitting = plural(sum(edge.id >= 0 for edge in lattice.edges), "token")
            return f"Mark the {fitting} found in this word, and keep the best path to each dot."
        path = lattice.path_to(len(lattice.best))
        if moment.beat is Beat.PICK:
            total = signed(total_of(path), 2)
            return f"A likelier token has a higher score. This path has the highest sum, {total}."
        if all(edge.id >= 0 for edge in path):
            return f"The word becomes the {plural(len(path), 'token')} on that path."
        fate = "becomes the unknown token" if self.snapshot.unknown >= 0 else "is dropped"
        return "The path crosses text that no token fits, which " + (
            "is spelled in bytes." if self._model.fallback else f"{fate}."
        )

    def focus(self, moment: Moment) -> tuple[int, float] | None:
        if not self.steps:
            return None
        return self._order[moment.round - 1], moment.through(Beat.COUNT)


def total_of(path: Iterable[Edge]) -> float:
    return sum(edge.score for edge in path)


def runner_up(edges: Sequence[Edge], best: Sequence[Edge]) -> list[Edge]:
    """Find the best path other than `best`, or [] if there is none. `edges` is a whole lattice.

    Any other path has an edge that `best` lacks. So it is enough to try each such edge, between
    the best way to its start and the best way on from its end.
    """
    length, on_best = best[-1].end, set(best)
    before, after = {0: 0.0}, {length: 0.0}
    last, first = dict[int, Edge](), dict[int, Edge]()
    for edge in edges:
        if (total := before[edge.start] + edge.score) > before.get(edge.end, -math.inf):
            before[edge.end], last[edge.end] = total, edge
    for edge in reversed(edges):
        if (total := edge.score + after[edge.end]) > after.get(edge.start, -math.inf):
            after[edge.start], first[edge.start] = total, edge
    others = (edge for edge in edges if edge not in on_best)
    detour = max(others, key=lambda e: before[e.start] + e.score + after[e.end], default=None)
    if detour is None:
        return []
    path = [*UnigramModel.path([last[end] for end in range(1, detour.start + 1)]), detour]
    while path[-1].end < length:
        path.append(first[path[-1].end])
    return path


@dataclass(frozen=True, eq=False)
class BestPathStory(WordStory):
    best: list[Edge]

    rule = _RULE

    @classmethod
    def in_turn(cls, snapshot: Snapshot, words: Iterable[str], last_step: int) -> Iterator[Self]:
        """The sum may carry over from word to word, and its rounding can settle a tie."""
        model = cast(UnigramModel, snapshot.model)
        for word, best in model.best_edges_in_turn(words):
            yield cls(snapshot, word, last_step, model.path(best))

    @property
    def _model(self) -> UnigramModel:
        return cast(UnigramModel, self.snapshot.model)

    @cached_property
    def tokens(self) -> tuple[Symbol, ...]:
        unknown = self.snapshot.unknown
        return as_symbols(self._model.tokens_along(self.word, self.best, unknown).ids, unknown)

    @cached_property
    def second(self) -> list[Edge]:
        return runner_up(self._model.lattice(self.word), self.best)

    def lines(self) -> Iterator[StoryLine]:
        for label, path in (("best path", self.best), ("runner-up", self.second)):
            if path:
                yield StoryLine(
                    label,
                    [edge_symbol(self.word, edge) for edge in path],
                    figures=[signed(edge.score, 2) for edge in path],
                    total=f"sum {signed(total_of(path), 2)}",
                )

    def ending(self) -> Sentence:
        lead = total_of(self.best) - total_of(self.second)
        if not self.second:
            said = "There is no other way to cut this word."
        elif lead < _TIED:
            which = "first" if self._model.sums_like == "plamo" else "last"
            said = "The sums are equal but for rounding. "
            said += f"An exact tie goes to the longer {which} token."
        else:
            said = f"The best path is ahead by {lead:,.{2 if lead >= 0.01 else 4}f}"
            is_telling = 0.1 < lead < 20
            said += f", so it is {math.exp(lead):,.1f} times as probable." if is_telling else "."
        if any(edge.id < 0 for edge in self.best):
            said += f" Text that no token fits gets a very low score, and {self.fate_of_unseen}."
        return [said]

    def _path_field(self, path: list[Edge]) -> dict[str, Any]:
        return {
            "tokens": [self.spelled(edge_symbol(self.word, edge)) for edge in path],
            "scores": [edge.score for edge in path],
            "sum": total_of(path),
        }

    def fields(self) -> dict[str, Any]:
        second = self._path_field(self.second) if self.second else None
        return {"best": self._path_field(self.best), "runner_up": second}
