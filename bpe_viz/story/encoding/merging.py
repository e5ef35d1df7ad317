"""BPE at work: each round looks the pairs up, takes the lowest rank, and merges it."""

from collections.abc import Sequence

from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import Symbol, WordColumn, as_symbols
from bpe_viz.story.encoding.timeline import EncodingTimeline, Group, Option, settled
from bpe_viz.story.merging import captions
from bpe_viz.story.merging.trace import Trace
from bpe_viz.story.moment import Beat, Moment


class LowestRankTimeline(EncodingTimeline):
    title, rule = "Merge", "lowest rank first"
    options_title, figure_title = "Candidates", "rank"
    no_options = "No pair of neighbours has a merge."
    lists_gradually = False

    def __init__(self, snapshot: Snapshot, columns: Sequence[WordColumn], trace: Trace) -> None:
        super().__init__(snapshot, columns)
        self.trace = trace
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
        return [
            Option((Symbol(left), Symbol(right)), f"{rank + 1:,}", is_picked and at == 0)
            for at, (rank, (left, right)) in enumerate(self.trace.candidates(moment.step))
        ]

    def sentence(self, moment: Moment) -> str:
        if not self.steps:
            return captions.encoding_done(self._tokens)
        at_end = self._tokens if moment.round == self.steps else None
        return captions.encoding_round(self.trace.ranks[moment.round - 1], at_end)[moment.beat]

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
