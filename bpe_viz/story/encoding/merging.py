"""BPE at work: each round looks the pairs up, takes the lowest rank, and merges it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, cast

from bpe_viz.core.support.wording import plural
from bpe_viz.core.text.features import Feature
from bpe_viz.core.tokenizer.models.bpe import BpeModel
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import Mark, Symbol, WordColumn, as_symbols, base_symbols
from bpe_viz.story.encoding.timeline import EncodingTimeline, Group, Option, settled
from bpe_viz.story.encoding.word_story import GAP, Sentence, StoryLine, WordStory, listed
from bpe_viz.story.merging.trace import Trace
from bpe_viz.story.moment import Beat, Moment

# A story shows a word of up to this many symbols whole, and a longer one only around each merge.
_WHOLE_UP_TO, _AROUND = 64, 12
_RULE = "Of the merges that fit, the earliest in the list is applied, until none fits."
_TIED_RULE = "Of the merges that fit, the best score wins, and among equal scores the leftmost."


def _rule_of(snapshot: Snapshot) -> str:
    return _TIED_RULE if Feature.TIED_MERGES in snapshot.features else _RULE


class LowestRankTimeline(EncodingTimeline):
    title = "Merge"
    options_title, figure_title = "Merges that fit", ""
    no_options = "No pair of neighbours is in the merge list."
    lists_gradually = False

    def __init__(self, snapshot: Snapshot, columns: Sequence[WordColumn], trace: Trace) -> None:
        super().__init__(snapshot, columns)
        self.trace, self.hint = trace, _rule_of(snapshot)
        self._tokens = sum(len(column.tokens) for column in columns)
        self._rows: dict[str, tuple[int, list[Group]]] = {}  # each word's latest, by round

    @property
    def steps(self) -> int:
        return len(self.trace.ranks)

    def row(self, column: int, moment: Moment) -> Sequence[Group]:
        word = self.columns[column].word
        if not word:
            return settled(self.columns[column].tokens)
        if word not in self._rows or self._rows[word][0] != moment.round:
            self._rows[word] = moment.round, self._groups(word, moment.round)
        return self._rows[word][1]

    def _groups(self, word: str, round: int) -> list[Group]:
        segmentation, unknown = self.trace.passage.segmentation, self.snapshot.unknown
        groups: list[Group] = []
        for part in self.trace.parts[word]:
            for position, id in segmentation.word(part, round - 1):
                symbols = as_symbols([id], unknown)
                if segmentation.joined_at[position] == round:
                    made = Symbol(int(segmentation.made[round - 1]))
                    groups[-1] = Group(groups[-1].symbols + symbols, (made,))
                else:
                    groups.append(Group(symbols))
        return groups

    def options(self, moment: Moment) -> Sequence[Option]:
        is_picked = moment.beat > Beat.COUNT and moment.step < moment.round
        picked = self.trace.ranks[moment.step] if is_picked and self.steps else None
        return [
            Option((Symbol(left), Symbol(right)), f"merge {rank + 1:,}", rank == picked)
            for rank, (left, right) in self.trace.candidates(moment.step)
        ]

    def sentence(self, moment: Moment) -> str:
        done = f"No other merge fits, so the text is {plural(self._tokens, 'token')}."
        if not self.steps:
            return done.replace("other ", "")
        if moment.beat is Beat.COUNT:
            return "Look up each pair of neighbours in the merge list. Its place there is its rank."
        if moment.beat is Beat.MERGE:
            is_tied = self.hint == _TIED_RULE
            merged = f"It becomes one token{'' if is_tied else ' wherever it stands'}."
            return f"{merged} {done}" if moment.round == self.steps else merged
        if (rank := self.trace.ranks[moment.round - 1]) is None:
            return "This whole word is a token, and this tokenizer takes such a word as it is."
        if rank != self.trace.candidates(moment.round - 1)[0][0]:
            return (
                f"Merge {rank + 1:,} shares the best score with others, and stands furthest left."
            )
        return f"Merge {rank + 1:,} has the lowest rank: of those that fit, it was learned first."

    def focus(self, moment: Moment) -> tuple[int, float] | None:
        if moment.beat is Beat.COUNT:
            return None
        segmentation = self.trace.passage.segmentation
        offsets = segmentation.symbols.offsets
        joint = int((segmentation.joined_at == moment.round).argmax())
        part = int(offsets.searchsorted(joint, "right")) - 1
        for at, column in enumerate(self.columns):
            if part in self.trace.parts.get(column.word, ()):
                row = self.row(at, moment)
                before = next(n for n, group in enumerate(row) if group.becomes)
                return at, before / len(column.symbols)
        return None


@dataclass(frozen=True, eq=False)
class MergingStory(WordStory):
    @property
    def rule(self) -> str:
        return _rule_of(self.snapshot)

    @property
    def _model(self) -> BpeModel:
        return cast(BpeModel, self.snapshot.model)

    @cached_property
    def _is_looked_up(self) -> bool:
        return self._model.whole_word(self.word, self.snapshot.step) is not None

    @cached_property
    def _base(self) -> tuple[list[int], list[int]]:
        """The base symbols, and the positions among them that no merge may cross."""
        parts = self._model.merging_parts(self.word, self.snapshot.unknown)
        return list(chain.from_iterable(parts)), list(accumulate(map(len, parts), initial=0))

    def _merge(self, ids: list[int]) -> Iterable[tuple[int, int]]:
        model, step = self._model, self.snapshot.step
        if self._is_looked_up:
            return ()
        return model.merge_one_by_one(ids, step, self._base[1])

    @cached_property
    def _outcome(self) -> tuple[list[int], list[tuple[Pair, bool]]]:
        """The ranks as they apply, and each pair that is left with whether a split parts it."""
        ids, cuts = list(self._base[0]), set(self._base[1])
        ranks = [rank for rank, _ in self._merge(ids)]
        starts = [] if self._is_looked_up else [at for at, id in enumerate(ids) if id >= 0]
        return ranks, [((ids[a], ids[b]), b in cuts) for a, b in pairwise(starts)]

    def lines(self) -> Iterator[StoryLine]:
        symbols, unknown = base_symbols(self.snapshot, self.word), self.snapshot.unknown
        is_bytes = self._model.alphabet.is_bytes and not self._model.alphabet.marker
        yield StoryLine(plural(len(symbols), "byte" if is_bytes else "symbol"), symbols)
        ids, ranks = list(self._base[0]), self._outcome[0]
        for done, (rank, joint) in enumerate(self._merge(ids), 1):
            if ranks[done : done + 1] == [rank]:
                continue  # one line shows a merge in all the places where it applies
            low, high = 0, len(ids)
            if len(ids) > _WHOLE_UP_TO:
                low, high = max(0, joint - _AROUND), joint + _AROUND
                while ids[low] < 0:  # back to the start of the token that stands there
                    low -= 1
            shown = as_symbols((id for id in ids[low:high] if id >= 0), unknown)
            row = [*[GAP] * (low > 0), *shown, *[GAP] * (high < len(ids))]
            left, right, made = self._model.merges[rank]
            yield StoryLine(f"merge {rank + 1:,}", row, (Symbol(left), Symbol(right)), made)

    def ending(self) -> Sentence:
        if self._is_looked_up:
            return ["The whole word is a token. This tokenizer looks that up, and merges nothing."]
        sentence, model = [], self._model
        symbols = base_symbols(self.snapshot, self.word)
        if any(s.mark is not Mark.NONE or s.id in model.fallback_bytes for s in symbols):
            sentence.append(f"A symbol that has no token {self.fate_of_unseen}. ")
        if not (left := self._outcome[1]):
            return [*sentence, "It stops here: there is no pair left to merge."]
        parted = list(dict.fromkeys(pair for pair, is_parted in left if is_parted))
        pairs = list(dict.fromkeys(pair for pair, is_parted in left if not is_parted))
        said = [*sentence, "It stops here", *self._why_unmerged(pairs)]
        return (
            [*said, " A second split keeps ", *self._named(parted), " apart."] if parted else said
        )

    def _named(self, pairs: Sequence[Pair]) -> Sentence:
        return listed([as_symbols(pair, self.snapshot.unknown) for pair in pairs])

    def _why_unmerged(self, pairs: Sequence[Pair]) -> Sentence:
        if not pairs:
            return ["."]
        step, ranks = self.snapshot.step, self._model.ranks
        where = "in the merge list" if self.snapshot.is_final else "in the merge list yet"
        said = [": ", *self._named(pairs), f" {'is' if len(pairs) == 1 else 'are'} not {where}."]
        later = [(ranks[p], p) for p in pairs if step <= ranks.get(p, -1) < self.last_step]
        if later:
            rank, pair = min(later)
            said += [f" Merge {rank + 1:,} will join ", *self._named([pair]), "."]
        return said

    def fields(self) -> dict[str, Any]:
        (ranks, left), merges, token = self._outcome, self._model.merges, self.snapshot.token
        return {
            "merges": [(r + 1, token(merges[r][0]), token(merges[r][1])) for r in ranks],
            "unmerged": [(token(a), token(b)) for (a, b), _ in left],
        }
