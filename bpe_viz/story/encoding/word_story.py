"""Why one word becomes the tokens that it does. Each model tells that in a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

from bpe_viz.core.text.spelling import utf8, visible
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.columns import Symbol, as_symbols

# Words, and tokens among them. Several tokens together are a pair, and are joined by a plus sign.
Sentence: TypeAlias = Sequence[str | tuple[Symbol, ...]]

GAP = Symbol(text="…".encode())  # stands for the part of a long word that a line leaves out
_MOST_NAMED = 6  # pairs in one sentence


class StoryLine(NamedTuple):
    label: str
    symbols: Sequence[Symbol]
    pair: tuple[Symbol, ...] = ()  # the two tokens that this line merges
    made: int = -1  # the token that this line makes or finds
    figures: Sequence[str] = ()  # one under each symbol
    total: str = ""
    is_word: bool = True  # the symbols spell the word, and are not a list of attempts


def listed(pairs: Sequence[tuple[Symbol, ...]]) -> Sentence:
    """Put commas and an "and" between pairs, and count those that are too many to name."""
    *firsts, last = pairs
    if len(pairs) > _MOST_NAMED:
        firsts = firsts[: _MOST_NAMED - 1]
        return [*_with_commas(firsts), f" and {len(pairs) - len(firsts):,} other pairs"]
    return [*_with_commas(firsts), " and ", last] if firsts else [last]


def _with_commas(pairs: Sequence[tuple[Symbol, ...]]) -> Sentence:
    parts: list[str | tuple[Symbol, ...]] = []
    for pair in pairs:
        parts += ", ", pair
    return parts[1:]


@dataclass(frozen=True, eq=False)
class WordStory(ABC):
    snapshot: Snapshot
    word: str  # as the model gets it, after the normalizer and the split
    last_step: int  # it speaks of no merge that is learned after this step

    @property
    @abstractmethod
    def rule(self) -> str:
        """Say in a sentence or two how this tokenizer treats such a word."""

    @classmethod
    def in_turn(cls, snapshot: Snapshot, words: Iterable[str], last_step: int) -> Iterator[Self]:
        """Yield the stories of a text's words. Nothing is worked out until it is asked for."""
        return (cls(snapshot, word, last_step) for word in words)

    @cached_property
    def tokens(self) -> tuple[Symbol, ...]:
        snapshot = self.snapshot
        found = snapshot.model.segment(self.word, snapshot.step, snapshot.unknown)
        return as_symbols(found.ids, snapshot.unknown)

    @abstractmethod
    def lines(self) -> Iterator[StoryLine]: ...

    @abstractmethod
    def ending(self) -> Sentence:
        """Say why the word ends up as it does."""

    @abstractmethod
    def fields(self) -> dict[str, Any]:
        """Return what the lines show, as the fields of an entry of `trace`."""

    def spelled(self, symbol: Symbol) -> bytes:
        return symbol.text if symbol.id < 0 else self.snapshot.token(symbol.id)

    def as_text(self, sentence: Sentence) -> str:
        return "".join(
            part
            if isinstance(part, str)
            else " + ".join(f"“{visible(self.spelled(symbol))}”" for symbol in part)
            for part in sentence
        )

    @property
    def fate_of_unseen(self) -> str:
        """What becomes of text that no token fits, as the end of a sentence."""
        if self.snapshot.model.fallback:
            return "is spelled in bytes"
        return "becomes the unknown token" if self.snapshot.unknown >= 0 else "is dropped"


@dataclass(frozen=True, eq=False)
class SpecialStory(WordStory):
    id: int

    @property
    def _is_dna(self) -> bool:
        """Only the groups of DNA and their tags are found without being looked for by name."""
        return not self.snapshot.special_by_id[self.id].matched

    @property
    def rule(self) -> str:
        if self._is_dna:
            return "DNA stands between two tags, and is cut into groups of six bases."
        return "Special tokens are cut out of the text first, before it is split into words."

    @cached_property
    def tokens(self) -> tuple[Symbol, ...]:
        return (Symbol(self.id),)

    def lines(self) -> Iterator[StoryLine]:
        yield StoryLine("as typed", [Symbol(text=utf8(self.word))])

    def ending(self) -> Sentence:
        if self._is_dna:
            return ["Each tag and each group has a token of its own, which is never merged."]
        return ["This text is on the list of special tokens, so it is never cut up."]

    def fields(self) -> dict[str, Any]:
        return {}
