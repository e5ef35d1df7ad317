"""Tokens with explicit ids and ordered merges: all that the tokenizers of every step share."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.settings import UNKNOWN, Settings, splitter_of
from bpe_viz.core.spelling import GPT2_BYTE_ORDER
from bpe_viz.core.text.splitting import Splitter

Pair: TypeAlias = tuple[int, int]
Merge: TypeAlias = tuple[int, int, int]  # left id, right id, the id they make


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


class Alphabet(NamedTuple):
    """Ids of the base symbols, by byte value or code point."""

    inner: dict[int, int]
    final: dict[int, int]  # for a word's last symbol: `inner` itself unless a marker is attached
    marker: int | None  # a marker that is a symbol of its own


@dataclass(frozen=True, eq=False, kw_only=True)
class Vocabulary:
    """`tokens` leaves out the specials. It spells a marker as its text, and `word_ends` tells the
    tokens that end in the marker from those that only end in the same characters.
    """

    splitter: Splitter
    tokens: Mapping[int, bytes]
    merges: Sequence[Merge] = ()
    specials: tuple[Special, ...] = ()
    alphabet: str = "bytes"
    marker: str | None = None
    attached: bool = False
    word_ends: frozenset[int] = frozenset()
    # Ours number their specials right after the last merge, at every step.
    specials_follow: bool = False
    prefix_space: bool = False
    whole_words: bool = False  # a word that is a token skips the merges
    settings: Settings | None = None
    counts: Sequence[int] | None = None  # each merge's count in training

    @cached_property
    def ranks(self) -> dict[Pair, int]:
        return {(left, right): rank for rank, (left, right, _) in enumerate(self.merges)}

    @cached_property
    def rounds(self) -> dict[int, int]:
        """The round that first makes each merged token."""
        return {self.merges[rank][2]: rank + 1 for rank in reversed(range(len(self.merges)))}

    @cached_property
    def unmerged(self) -> list[int]:
        """The base symbols, and any imported tokens that no merge makes."""
        return sorted(id for id in self.tokens if id not in self.rounds)

    @cached_property
    def ids(self) -> dict[tuple[bytes, bool], int]:
        """Tokens by their bytes and by whether they end a word."""
        return {(data, id in self.word_ends): id for id, data in self.tokens.items()}

    @cached_property
    def base(self) -> Alphabet:
        inner: dict[int, int] = {}
        final: dict[int, int] = {}
        marker = None
        for id in self.unmerged:
            text = self.bare(id)
            codes = list(text) if self.alphabet == "bytes" else list(map(ord, text.decode()))
            if len(codes) == 1:
                (final if id in self.word_ends else inner)[codes[0]] = id
            elif not codes:
                marker = id
        return Alphabet(inner, final if self.attached else inner, marker)

    @cached_property
    def _sorted_texts(self) -> list[bytes]:
        return sorted(self.tokens.values())

    def starts_a_token(self, prefix: bytes) -> bool:
        texts = self._sorted_texts
        at = bisect_left(texts, prefix)
        return at < len(texts) and texts[at].startswith(prefix)

    def bare(self, id: int) -> bytes:
        """A token's bytes without the marker."""
        data = self.tokens[id]
        return data.removesuffix((self.marker or "").encode()) if id in self.word_ends else data

    def prepare(self) -> None:
        """Build the look-up tables now, so that a worker does it and not the window."""
        _ = self.ranks, self.base


def base_vocabulary(settings: Settings, characters: Iterable[int] = ()) -> Vocabulary:
    """Step 0 of a run: ids in the order base symbols, then specials."""
    marker = (settings.end_of_word or "").encode()
    ends: Iterable[int] = ()
    if settings.alphabet == "bytes":
        order = GPT2_BYTE_ORDER if settings.byte_order == "gpt2" else range(256)
        tokens = [bytes([value]) for value in order]
        specials = []
    else:
        tokens = [chr(code).encode() for code in sorted(characters)]
        if settings.attach_marker:
            tokens = [form for token in tokens for form in (token, token + marker)]
            ends = range(1, len(tokens), 2)
        elif marker:
            ends = [len(tokens)]
            tokens.append(marker)
        specials = [Special(UNKNOWN, len(tokens), unknown=True, matched=False)]
    for text in settings.specials:
        specials.append(Special(text, len(tokens) + len(specials)))
    check_size(len(tokens) + len(specials), sum(map(len, tokens)))
    return Vocabulary(
        splitter=splitter_of(settings),
        tokens=dict(enumerate(tokens)),
        specials=tuple(specials),
        alphabet=settings.alphabet,
        marker=settings.end_of_word,
        attached=settings.attach_marker,
        word_ends=frozenset(ends),
        specials_follow=True,
        settings=settings,
    )


def extended(start: Vocabulary, pairs: Iterable[Pair]) -> Vocabulary:
    """The vocabulary after merging these pairs, each into the next id."""
    tokens, merges, ends = dict(start.tokens), list(start.merges), set(start.word_ends)
    text = sum(map(len, tokens.values()))
    for id, (left, right) in enumerate(pairs, len(tokens)):
        if left not in tokens or right not in tokens:
            raise BpeVizError(f"Merge {len(merges) + 1:,} uses a token that no earlier one made.")
        text += len(tokens[left]) + len(tokens[right])
        check_size(id + 1, text)
        tokens[id] = tokens[left] + tokens[right]
        merges.append((left, right, id))
        if right in ends:
            ends.add(id)
    specials = tuple(replace(s, id=id) for id, s in enumerate(start.specials, len(tokens)))
    return replace(
        start, tokens=tokens, merges=merges, specials=specials, word_ends=frozenset(ends)
    )


def check_size(tokens: int, text: int) -> None:
    if tokens > limits.TOKENS:
        raise BpeVizError(f"The vocabulary has more than {limits.TOKENS:,} tokens, the limit.")
    if text > limits.TOKEN_TEXT:
        raise BpeVizError(
            f"The tokens hold more than {limits.TOKEN_TEXT // limits.MB} MB of text, the limit."
        )
