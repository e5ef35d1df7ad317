"""Which tokens may be joined. The kernel `TokenTable` applies the same rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from bpe_viz.core.support.arrays import Array
from bpe_viz.core.text.splitting import SPACE_MARK
from bpe_viz.core.text.unicode_scripts import ANY, script_of
from bpe_viz.core.tokenizer.pairs import packed
from bpe_viz.core.tokenizer.settings import Settings

UNCOVERED, DIGIT = -1, -2  # these stand in place of a script's number
NO_LIMIT = 2**31 - 1
_DIGITS = "0123456789０１２３４５６７８９"


class Obstacle(IntEnum):
    """Why a pair is passed over."""

    NONE = 0
    UNCOVERED = 1
    DIGIT = 2
    SCRIPTS = 3
    SPACES = 4
    PREFIX = 5
    LENGTH = 6
    TAKEN = 7
    HALF = 8

    @property
    def title(self) -> str:
        return {
            Obstacle.NONE: "",
            Obstacle.UNCOVERED: "a rare character",
            Obstacle.DIGIT: "a digit",
            Obstacle.SCRIPTS: "two scripts",
            Obstacle.SPACES: "several spaces",
            Obstacle.PREFIX: "reads as ##",
            Obstacle.LENGTH: "too long",
            Obstacle.TAKEN: "already a token",
            Obstacle.HALF: "half of an old token",
        }[self]


class Traits(NamedTuple):
    width: int  # in base symbols
    script: int
    marks: int  # how many ▁ it holds
    first: int  # the id of its first base symbol

    def joined(self, right: "Traits") -> "Traits":
        width, marks = self.width + right.width, self.marks + right.marks
        return Traits(width, self.script or right.script, marks, self.first)


WIDTH = Traits._fields.index("width")  # its column, in an array with a row of traits a token


def traits_of(character: str, id: int, settings: Settings) -> Traits:
    by_script = settings.split == "sentencepiece"  # any other split keeps digits apart by itself
    return character_traits(character, id, by_script, by_script and settings.split_digits)


def character_traits(character: str, id: int, by_script: bool, digits_apart: bool) -> Traits:
    if digits_apart and character in _DIGITS:
        return Traits(1, DIGIT, 0, id)
    if not by_script:
        return Traits(1, ANY, 0, id)
    return (
        Traits(1, ANY, 1, id) if character == SPACE_MARK else Traits(1, script_of(character), 0, id)
    )


@dataclass(frozen=True)
class MergeConstraints:
    traits: list[Traits]  # of each base symbol, by id
    most_width: int = NO_LIMIT
    # WordPiece's `#` and `###`: joined, they would start like a token inside a word.
    barred: tuple[int, int] = (-1, -1)
    taken: Mapping[bytes, Obstacle] = field(default_factory=dict)  # texts that no merge may make

    @property
    def allows_all(self) -> bool:
        plain = not any(traits.script or traits.marks for traits in self.traits)
        return plain and self.most_width == NO_LIMIT and min(self.barred) < 0 and not self.taken

    def pairs_of_taken(self, ids: Mapping[bytes, Sequence[int]]) -> dict[int, Obstacle]:
        """Find the packed pairs that would spell a taken text. `ids` lists the tokens by text."""
        return {
            packed((left, right)): obstacle
            for text, obstacle in self.taken.items()
            for cut in range(1, len(text))
            for left in ids.get(text[:cut], ())
            for right in ids.get(text[cut:], ())
        }

    def obstacles(
        self, traits: Array, lefts: Array, rights: Array, taken: Mapping[int, Obstacle]
    ) -> Array:
        """Find each pair's obstacle. `traits` has a row a token; `taken` is `pairs_of_taken`'s."""
        width, script, marks, first = traits.T
        a, b = script[lefts], script[rights]
        widths, all_marks = width[lefts] + width[rights], marks[lefts] + marks[rights]
        found = {
            Obstacle.UNCOVERED: (a == UNCOVERED) | (b == UNCOVERED),
            Obstacle.DIGIT: (a == DIGIT) | (b == DIGIT),
            Obstacle.SCRIPTS: (a != b) & (a != ANY) & (b != ANY),
            Obstacle.SPACES: (all_marks > 1) & (all_marks < widths),
            Obstacle.PREFIX: (lefts == self.barred[0]) & (first[rights] == self.barred[1]),
            Obstacle.LENGTH: widths > self.most_width,
        }
        for obstacle in sorted(set(taken.values())):
            pairs = [pair for pair, its in taken.items() if its is obstacle]
            found[obstacle] = np.isin(lefts.astype(np.int64) << 32 | rights, pairs)
        obstacles = np.zeros(len(lefts), np.int8)
        for obstacle, applies in reversed(found.items()):  # so that the first one stays
            obstacles[applies] = obstacle.value
        return obstacles


def ids_by_text(texts: Sequence[bytes]) -> dict[bytes, list[int]]:
    """Group ids by text. Two share one where a marker reads like ordinary characters."""
    ids: dict[bytes, list[int]] = {}
    for id, text in enumerate(texts):
        ids.setdefault(text, []).append(id)
    return ids
