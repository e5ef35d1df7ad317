"""A merge list under one spelling, and what it says once its ids are bytes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from bpe_viz.core.text.spelling import visible
from bpe_viz.core.tokenizer.models.model import check_size
from bpe_viz.core.tokenizer.pairs import Pair
from bpe_viz.core.training.merging.start import Start

Texts: TypeAlias = tuple[bytes, bytes]


@dataclass(frozen=True)
class Reading:
    """One way to understand a file: its merges as bytes or as ids, under one spelling."""

    spelling: str
    pairs: Sequence[tuple[bytes | int, bytes | int]]
    spaced: bool = False  # a space divides the halves, and may also be part of one
    skipped: int = 0  # lines of a log that name no merge
    marked: bool = False  # · stands for a space, and also for itself


@dataclass(frozen=True)
class Listed:
    """A reading whose ids have all been turned into bytes."""

    reading: Reading
    pairs: list[Texts]

    def says(self, step: int, pair: Texts) -> bool:
        """Tell whether the list's merge at this step could be meant as this pair."""
        return self.pairs[step] == pair or self._spells(step, pair) or self.loses(step, pair)

    def loses(self, step: int, pair: Texts) -> bool:
        """Tell whether the list has this pair, but with U+FFFD for part of a character."""
        left, right = (half.decode(errors="replace").encode() for half in pair)
        return (left, right) != pair and self._spells(step, (left, right))

    def _spells(self, step: int, pair: Texts) -> bool:
        if self.reading.marked and [*map(visible, self.pairs[step])] == [*map(visible, pair)]:
            return True
        if self.reading.spaced:
            return b" ".join(self.pairs[step]) == b" ".join(pair)
        return self.pairs[step] == pair

    def agreed(self, merges: Sequence[Texts]) -> int:
        """Count the rounds, from the first on, in which the list has these merges."""
        most = min(len(merges), len(self.pairs))
        return next((step for step in range(most) if not self.says(step, merges[step])), most)

    def cut(self, start: int, end: int | None) -> "Listed":
        return replace(self, pairs=self.pairs[start:end])


def _joined(left: bytes, right: bytes, start: Start) -> bytes:
    return left + right.removeprefix(start.vocabulary.model.prefix.encode())


def _numberings(start: Start, merges: int) -> Iterator[tuple[dict[int, bytes], int]]:
    """Yield each usual way to number the base symbols, with the id of the first merge."""
    real = start.real_ids(merges).tolist()
    own = {real[id]: text for id, text in start.vocabulary.tokens.items()}
    if start.settings.alphabet != "bytes" or start.settings.base is not None:
        yield own, start.first_merge
        return
    by_value = sorted(own.values())
    yield dict(enumerate(by_value)), start.first_merge
    if start.settings.byte_order != "value":
        yield own, start.first_merge
    if specials := len(start.settings.specials):  # after the bytes, or before them
        yield dict(enumerate(by_value)), start.first_merge + specials
        yield dict(enumerate(by_value, specials)), start.first_merge + specials


def resolved(reading: Reading, start: Start) -> Iterator[Listed]:
    """Turn a reading's ids into bytes, once for each way in which tokens may be numbered."""
    has_ids = any(isinstance(half, int) for pair in reading.pairs for half in pair)
    for tokens, first in _numberings(start, len(reading.pairs)):
        pairs, size = [], 0
        for id, pair in enumerate(reading.pairs, first):
            left, right = (
                half if isinstance(half, bytes) else tokens.get(half, b"(id %d)" % half)
                for half in pair
            )
            size += len(left) + len(right)
            check_size(len(tokens), size)
            tokens[id] = _joined(left, right, start)
            pairs.append((left, right))
        yield Listed(reading, pairs)
        if not has_ids:
            return


def as_ids(merges: Sequence[Texts], start: Start) -> list[Pair]:
    """Turn merges into a trainer's ids, up to the first that uses a token not yet made."""
    ids = {text: id for id, text in start.vocabulary.tokens.items()}
    pairs: list[Pair] = []
    for id, (left, right) in enumerate(merges, start.symbol_count):
        if left not in ids or right not in ids:
            break
        pairs.append((ids[left], ids[right]))
        ids[_joined(left, right, start)] = id
    return pairs
