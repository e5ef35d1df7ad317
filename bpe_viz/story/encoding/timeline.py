"""A model at work on a text's words, in rounds of three beats."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from bpe_viz.core.tokenizer.models.unigram import Edge, UnigramModel
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import Symbol, WordColumn
from bpe_viz.story.moment import Beat, Moment


class Group(NamedTuple):
    """Neighbours in the model's row, and what this round turns them into, if it acts on them."""

    symbols: tuple[Symbol, ...]
    becomes: tuple[Symbol, ...] | None = None


class Option(NamedTuple):
    """A line in the list of what the model chooses from."""

    symbols: tuple[Symbol, ...]
    figure: str
    is_chosen: bool = False


class WordLattice(NamedTuple):
    round: int
    edges: list[Edge]
    best: list[Edge]  # the last edge of the best path to each character's end

    def reached(self, moment: Moment) -> int:
        """Return how many characters the search has passed."""
        if moment.round != self.round:
            return len(self.best) if moment.round > self.round else 0
        return int(moment.through(Beat.COUNT) * len(self.best))

    def path_to(self, end: int) -> list[Edge]:
        return UnigramModel.path(self.best[:end])


def settled(symbols: Iterable[Symbol]) -> list[Group]:
    return [Group((symbol,)) for symbol in symbols]


class EncodingTimeline(ABC):
    title: ClassVar[str]
    hint: str  # the model's rule, in one sentence
    options_title: ClassVar[str]
    figure_title: ClassVar[str]
    no_options: ClassVar[str]
    lists_gradually: ClassVar[bool] = True  # the options appear one by one in the first beat
    has_contrast: ClassVar[bool] = True  # longest match is another rule, and is shown beside it

    def __init__(self, snapshot: Snapshot, columns: Sequence[WordColumn]) -> None:
        self.snapshot, self.columns = snapshot, columns
        # The columns that are drawn as a lattice, and not as a row of tokens.
        self.lattices: dict[int, WordLattice] = {}

    @property
    @abstractmethod
    def steps(self) -> int: ...

    @abstractmethod
    def row(self, column: int, moment: Moment) -> Sequence[Group]: ...

    @abstractmethod
    def options(self, moment: Moment) -> Sequence[Option]: ...

    @abstractmethod
    def sentence(self, moment: Moment) -> str: ...

    @abstractmethod
    def focus(self, moment: Moment) -> tuple[int, float] | None:
        """Return the first column that the round acts on, and how far along it, from 0 to 1."""

    def widest_rows(self, column: int) -> Iterable[Sequence[Symbol]]:
        """List the rows that may need more room than the base symbols and the tokens do."""
        return ()
