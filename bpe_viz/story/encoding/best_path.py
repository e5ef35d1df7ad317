"""Unigram at work: each round crosses one word's lattice, and keeps the best path."""

from collections.abc import Sequence
from itertools import groupby

from bpe_viz.core.support.wording import plural, signed
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.models.unigram import UnigramModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import Mark, Symbol, WordColumn, as_symbols
from bpe_viz.story.encoding.timeline import EncodingTimeline, Group, Option, WordLattice, settled
from bpe_viz.story.moment import Beat, Moment

_TOKENS_IN_AN_OPTION = 12


class BestPathTimeline(EncodingTimeline):
    title, rule = "Lattice", "best path"
    options_title, figure_title = "Best paths so far", "score"
    no_options = "Play to cross the first word."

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
        for start, end, id, score in lattice.best[: lattice.reached(moment)]:
            last = Symbol(id) if id >= 0 else Symbol(text=utf8(word[start]), mark=Mark.UNKNOWN)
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
            return f"Find what fits in this word ({fitting}), and keep the best path to each point."
        path = lattice.path_to(len(lattice.best))
        if moment.beat is Beat.PICK:
            total = signed(sum(edge.score for edge in path), 2)
            return f"This path has the highest sum of log probabilities, {total}, so it wins."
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
