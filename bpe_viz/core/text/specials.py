"""The first stage: cutting special tokens out of a text."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple, TypeAlias

import regex

from bpe_viz.core.text import dna
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.splitting import longest_first

# Which of two overlapping tokens is found. llama.cpp takes the longer, and the other libraries the
# one that starts first. The last two are llama.cpp's way too, with DNA cut out as `dna.py` says.
Search: TypeAlias = Literal["leftmost", "longest", "dna-in-tags", "dna-anywhere"]

_SPACE_BEFORE = regex.compile(r"(?r)\s*")
_SPACE_AFTER = regex.compile(r"\s*")
_ASCII_SPACES = " \t\n\v\f\r"


@dataclass(frozen=True)
class Special:
    text: str
    id: int
    unknown: bool = False  # stands for unseen symbols
    matched: bool = True  # is looked for in text
    # The rest occur only in imported tokenizers.
    lstrip: bool = False  # swallows the whitespace before it
    rstrip: bool = False
    late: bool = False  # is looked for in what the others leave, once that is normalized
    ordinary: bool = False  # is matched even when special tokens are switched off


class Section(NamedTuple):
    """A special token, or the ordinary text between two."""

    start: int
    end: int
    special: Special | None


@dataclass(frozen=True)
class SpecialTokens:
    tokens: tuple[Special, ...] = ()
    search: Search = "leftmost"

    @cached_property
    def unknown(self) -> int:
        """Return the id for symbols that the vocabulary lacks, or -1 if they are dropped."""
        return next((special.id for special in self.tokens if special.unknown), -1)

    @property
    def reads_dna(self) -> bool:
        return self.search.startswith("dna")

    @cached_property
    def features(self) -> frozenset[Feature]:
        matched = (special.text for special in self.tokens if special.matched)
        used = {
            Feature.STRIPPING_SPECIALS: any(s.lstrip or s.rstrip for s in self.tokens),
            Feature.OVERLAPPING_SPECIALS: self.search != "leftmost" and any(overlaps(matched)),
            Feature.DNA: self.reads_dna,
        }
        return frozenset(feature for feature, is_used in used.items() if is_used)

    @cached_property
    def lose_text(self) -> bool:
        """Whether a token can stand for other text than its own."""
        return self.reads_dna or any(s.lstrip or s.rstrip for s in self.tokens)

    @cached_property
    def stay_between_spaces(self) -> bool:
        return not (self.lose_text or any(" " in special.text for special in self.tokens))

    def finder(self, late: bool, special: bool, spelled: Callable[[str], str] = str) -> "Finder":
        """Return what finds these tokens in a text.

        Without `special`, it only finds the added tokens that are not marked as special.
        """
        if late and self.reads_dna:
            return DnaFinder({s.text: s for s in self.tokens}, self.search == "dna-anywhere")
        active = (s for s in self.tokens if s.matched and (special or s.ordinary))
        by_text = {spelled(s.text): s for s in active if s.late == late}
        by_text.pop("", None)
        return Finder(by_text) if self.search == "leftmost" else LongestFinder(by_text)


def overlaps(tokens: Iterable[str]) -> Iterator[str]:
    """Yield texts in which a longer token starts inside the first one, as `abcd` for ab and bcd."""
    known = dict.fromkeys(tokens)
    ending_in = defaultdict[str, list[str]](list)
    for token in known:
        for at in range(1, len(token)):
            ending_in[token[at:]].append(token)
    for longer in known:
        for shared in range(1, len(longer)):
            for first in ending_in.get(longer[:shared], ()):
                text = first + longer[shared:]
                starts = (text[:end] for end in range(len(first) + 1, len(text) + 1))
                if len(first.encode()) < len(longer.encode()) and known.keys().isdisjoint(starts):
                    yield text


@dataclass(frozen=True)
class Finder:
    """Finds tokens from left to right, and of those that start together the longest."""

    by_text: dict[str, Special]

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return longest_first(tuple(self.by_text))

    @cached_property
    def _shared_start(self) -> re.Pattern[str]:
        """Tokens mostly begin alike, and `re` gets to the first such place sooner than `regex`."""
        shared = takewhile(lambda column: len(set(column)) == 1, zip(*self.by_text, strict=False))
        return re.compile(re.escape("".join(column[0] for column in shared)))

    def _found(self, text: str) -> Iterator[Section]:
        done, first = 0, self._shared_start.search(text)
        for match in self._pattern.finditer(text, first.start()) if first else ():
            # As in tokenizers, a token is found even in whitespace that the last one swallowed.
            special, (start, end) = self.by_text[match[0]], match.span()
            if special.lstrip and (space := _SPACE_BEFORE.match(text, done, max(done, start))):
                start = space.start()
            if special.rstrip and (space := _SPACE_AFTER.match(text, end)):
                end = space.end()
            if start < end:
                yield Section(start, end, special)
            done = end

    def cut(self, text: str) -> Iterator[Section]:
        done = 0
        for found in self._found(text) if self.by_text else ():
            if done < found.start:
                yield Section(done, found.start, None)
            yield found
            done = found.end
        if done < len(text):
            yield Section(done, len(text), None)


@dataclass(frozen=True)
class LongestFinder(Finder):
    """Finds the longest tokens first, wherever they stand, and then the others in what is left.

    That is llama.cpp's way. There, a token swallows only the whitespace of ASCII.
    """

    def _found(self, text: str) -> Iterator[Section]:
        def entry(match: regex.Match[str]) -> tuple[int, int, int]:
            return -len(match[0].encode()), *match.span()

        waiting = sorted(map(entry, self._pattern.finditer(text, overlapped=True)))
        is_taken, found = bytearray(len(text)), []

        def is_free_space(at: int) -> bool:
            return 0 <= at < len(text) and text[at] in _ASCII_SPACES and not is_taken[at]

        while waiting:
            _, start, end = heapq.heappop(waiting)
            if (blocked := is_taken.find(1, start, end)) >= 0:
                if shorter := self._pattern.match(text, start, blocked):
                    heapq.heappush(waiting, entry(shorter))
                continue
            special = self.by_text[text[start:end]]
            while special.lstrip and is_free_space(start - 1):
                start -= 1
            while special.rstrip and is_free_space(end):
                end += 1
            is_taken[start:end] = b"\1" * (end - start)
            found.append(Section(start, end, special))
        return iter(sorted(found))


@dataclass(frozen=True)
class DnaFinder(Finder):
    """Finds the tags around DNA, and between them a token for every six bases."""

    finds_untagged: bool

    def _found(self, text: str) -> Iterator[Section]:
        for start, end, names in dna.tokens_in(text, self.finds_untagged):
            known = (self.by_text[name] for name in names if name in self.by_text)
            yield Section(start, end, next(known, self.by_text.get(dna.UNKNOWN)))
