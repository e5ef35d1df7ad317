"""The first stage: cutting special tokens out of a text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex

from bpe_viz.core.features import Feature
from bpe_viz.core.text.splitting import longest_first

_SPACE_BEFORE = regex.compile(r"(?r)\s*")
_SPACE_AFTER = regex.compile(r"\s*")


@dataclass(frozen=True)
class Special:
    text: str
    id: int
    unknown: bool = False  # stands for unseen symbols
    matched: bool = True  # is looked for in text
    # The rest occur only in imported tokenizer.json files.
    lstrip: bool = False  # swallows the whitespace before it
    rstrip: bool = False
    late: bool = False  # is looked for only in what the others leave
    ordinary: bool = False  # is matched even when special tokens are switched off


class Stretch(NamedTuple):
    """A special token, or the ordinary text between two."""

    start: int
    end: int
    special: Special | None


@dataclass(frozen=True)
class SpecialTokens:
    tokens: tuple[Special, ...] = ()

    @cached_property
    def unknown(self) -> int:
        """The id for unseen symbols; -1 if they are dropped."""
        return next((special.id for special in self.tokens if special.unknown), -1)

    @cached_property
    def features(self) -> frozenset[Feature]:
        stripping = any(special.lstrip or special.rstrip for special in self.tokens)
        return frozenset({Feature.STRIPPING_SPECIALS} if stripping else ())

    @cached_property
    def stay_between_spaces(self) -> bool:
        return not any(s.lstrip or s.rstrip or " " in s.text for s in self.tokens)

    def cut(self, text: str, special: bool = True) -> list[Stretch]:
        """Without `special`, only the ordinary added tokens are looked for."""
        found = [Stretch(0, len(text), None)]
        active = [s for s in self.tokens if s.matched and (special or s.ordinary)]
        for late in (False, True):
            if group := {s.text: s for s in active if s.late == late}:
                found = [part for stretch in found for part in _cut(text, stretch, group)]
        return [stretch for stretch in found if stretch.start < stretch.end]


def _cut(text: str, stretch: Stretch, specials: dict[str, Special]) -> Iterator[Stretch]:
    done, stop, taken = stretch
    if not taken:
        for match in longest_first(tuple(specials)).finditer(text, done, stop):
            special, start, end = specials[match[0]], max(done, match.start()), match.end()
            if special.lstrip and (space := _SPACE_BEFORE.match(text, done, start)):
                start = space.start()
            if special.rstrip and (space := _SPACE_AFTER.match(text, end, stop)):
                end = space.end()
            yield Stretch(done, start, None)
            yield Stretch(start, end, special)
            done = end
    yield Stretch(done, stop, taken)
