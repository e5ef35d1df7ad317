"""The first stage: cutting special tokens out of a text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex

from bpe_viz.core.text.editing import shared_start
from bpe_viz.core.text.features import Feature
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
    late: bool = False  # is looked for in what the others leave, once that is normalized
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
        """Return the id for symbols that the vocabulary lacks, or -1 if they are dropped."""
        return next((special.id for special in self.tokens if special.unknown), -1)

    @cached_property
    def features(self) -> frozenset[Feature]:
        stripping = any(special.lstrip or special.rstrip for special in self.tokens)
        return frozenset({Feature.STRIPPING_SPECIALS} if stripping else ())

    @cached_property
    def stay_between_spaces(self) -> bool:
        return not any(s.lstrip or s.rstrip or " " in s.text for s in self.tokens)

    def finder(self, late: bool, special: bool, spelled: Callable[[str], str] = str) -> "Finder":
        """Return what finds these tokens in a text.

        Without `special`, it only finds the added tokens that are not marked as special.
        """
        active = (s for s in self.tokens if s.matched and (special or s.ordinary))
        by_text = {spelled(s.text): s for s in active if s.late == late}
        return Finder({text: token for text, token in by_text.items() if text})


@dataclass(frozen=True)
class Finder:
    by_text: dict[str, Special]

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return longest_first(tuple(self.by_text))

    @cached_property
    def _shared_start(self) -> str:
        first, last = min(self.by_text), max(self.by_text)
        return first[: shared_start(first, last)]

    def cut(self, text: str) -> Iterator[Stretch]:
        done = 0
        may_occur = self.by_text and self._shared_start in text
        for match in self._pattern.finditer(text) if may_occur else ():
            # As in tokenizers, a token is found even in whitespace that the last one swallowed.
            special, (start, end) = self.by_text[match[0]], match.span()
            if special.lstrip and (space := _SPACE_BEFORE.match(text, done, max(done, start))):
                start = space.start()
            if special.rstrip and (space := _SPACE_AFTER.match(text, end)):
                end = space.end()
            if done < start:
                yield Stretch(done, start, None)
            if start < end:
                yield Stretch(start, end, special)
            done = end
        if done < len(text):
            yield Stretch(done, len(text), None)
