"""The last stage: a model has the tokens, and segments one word into them."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import accumulate, count, filterfalse
from operator import itemgetter
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from bpe_viz.core.kernels import compiled
from bpe_viz.core.support import limits
from bpe_viz.core.support.arrays import Array, offsets_of
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.features import Feature
from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.encoding import Encoding
from bpe_viz.core.tokenizer.models.merging import merge_in_place
from bpe_viz.core.tokenizer.pairs import Merge, Pair


@dataclass(frozen=True)
class Alphabet:
    """How a word is spelled in base symbols."""

    unit: str = "bytes"  # or "chars"
    marker: str | None = None  # a symbol such as `</w>` that ends each word
    attached: bool = False  # the marker is glued to the last character, and is no symbol itself

    @property
    def is_bytes(self) -> bool:
        return self.unit == "bytes"


class SymbolIds(NamedTuple):
    """Ids of the base symbols, by byte value or code point."""

    inner: dict[int, int]
    final: dict[int, int]  # for a word's last symbol: `inner` itself unless a marker is attached
    marker: int | None  # a marker that is a symbol of its own


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    """All steps of one vocabulary. Step k has the tokens that the first k merges make.

    `tokens` leaves out the specials. It spells a marker as its text, and `word_ends` tells the
    tokens that end in the marker from those that only end in the same characters. Wherever a
    method takes `unknown`, that is the id for unseen symbols, or -1 to drop them.
    """

    tokens: Mapping[int, bytes]
    alphabet: Alphabet = field(default_factory=Alphabet)
    word_ends: frozenset[int] = frozenset()
    merges: Sequence[Merge] = ()
    counts: Sequence[int] | None = None  # each merge's count in training
    # The scores that SentencePiece gives to more than one token. The merges that make such tokens
    # are tied: of those with one score, the leftmost in a word applies, whatever its rank.
    shared_scores: Mapping[int, float] = field(default_factory=dict)
    # The ids of `<0x00>` to `<0xFF>`, if a character without a token is spelled in those.
    fallback: Sequence[int] = ()
    fuses_unknowns: bool = False  # a run of unseen characters is one token

    prefix: str = ""  # marks the tokens that continue a word
    # Each token's log probability, if the model chooses by them. Fallback bytes have none.
    scores: Mapping[int, float] = field(default_factory=dict)

    kind: ClassVar[Literal["bpe", "wordpiece", "unigram"]]  # its key in files and in tables
    title: ClassVar[str]
    merges_apply: ClassVar[bool] = False  # whether it encodes by replaying its merges

    @abstractmethod
    def segment(self, word: str, step: int, unknown: int) -> Encoding: ...

    def segment_all(
        self, words: Words, step: int, unknown: int, progress: Progress
    ) -> tuple[Array, Array]:
        """Return the ids of many words end to end, and the offset at which each word's begin."""
        ids: list[int] = []
        offsets = [0]
        for index in range(len(words)):
            progress.check()
            ids += self.segment(words[index].decode(), step, unknown).ids
            offsets.append(len(ids))
        return np.array(ids, np.int32), np.array(offsets, np.int64)

    def encode_unsplit(
        self, data: bytes, specials: list[int], unknown: int, progress: Progress
    ) -> list[int]:
        """Encode a whole text at once. Separators stand in it for its special tokens."""
        raise NotImplementedError

    def segment_in_turn(self, unknown: int) -> Callable[[Iterable[str]], Iterator[Encoding]] | None:
        """Return a replacement for `segment` if a word's tokens depend on the words before it."""
        return None

    @abstractmethod
    def unreachable(
        self,
        words: Mapping[int, str],
        partial: Sequence[int],
        step: int,
        unknown: int,
        progress: Progress,
    ) -> Iterable[int]:
        """Find the tokens that their own text is not segmented into.

        `words` gives the text of each token to try, and `partial` the tokens that hold only part
        of a character, and so have no text.
        """

    @property
    def options(self) -> dict[str, Any]:
        """What a file must store about this kind of model, besides the fields that all have."""
        return {}

    def with_special_pieces(self, pieces: Mapping[int, bytes]) -> "Model":
        """Take on the special tokens that can stand inside a word, if this model matches those."""
        return self

    def merging_parts(self, word: str, unknown: int) -> list[list[int]]:
        """Spell a word in base symbols, as the runs that no merge may cross: nearly always one."""
        return [self.base_symbols(word, unknown)[0]]

    def is_learned(self, id: int) -> bool:
        """Whether a token is more than a base symbol."""
        return id in self.rounds

    @cached_property
    def halves(self) -> Mapping[int, Pair]:
        """The two tokens from which encoding makes each token, if this model merges."""
        return {}

    def bearing_on_unseen(self, word: str, step: int) -> Iterable[int]:
        """List the tokens that decide how a word with unseen text is cut, without being in it."""
        return ()

    def text_of(self, id: int) -> bytes:
        """Return the bytes that a token adds to decoded text."""
        return self.fallback_bytes.get(id) or self.bare(id)

    def continues_word(self, id: int) -> bool:
        """Whether a token starts with the prefix, as `##ing` does."""
        return False

    def space_before(self, id: int) -> bool:
        """Whether decoding puts a space before a token that is not the first."""
        return False

    def without_prefix(self, id: int) -> bytes:
        data = self.tokens[id]
        return data.removeprefix(self.prefix.encode()) if self.continues_word(id) else data

    def joined(self, left: int, right: int) -> bytes:
        return self.tokens[left] + self.without_prefix(right)

    @cached_property
    def fallback_bytes(self) -> dict[int, bytes]:
        return {id: bytes([value]) for value, id in enumerate(self.fallback)}

    def features(self, step: int) -> frozenset[Feature]:
        used = {Feature.BYTES if self.alphabet.is_bytes else Feature.CHARACTERS}
        if self.alphabet.is_bytes and not self.spells_everything:
            used.add(Feature.MISSING_BYTES)
        optional = {
            Feature.END_OF_WORD_MARKER: self.alphabet.marker,
            Feature.BYTES_WITH_MARKER: self.alphabet.marker and self.alphabet.is_bytes,
            Feature.BYTE_FALLBACK: self.fallback,
            Feature.FUSED_UNKNOWNS: self.fuses_unknowns,
            Feature.EMPTY_TOKEN: self._has_empty_token,
        }
        return frozenset(used.union(feature for feature, is_used in optional.items() if is_used))

    @cached_property
    def _has_empty_token(self) -> bool:
        return not all(self.tokens.values())

    @property
    def spells_everything(self) -> bool:
        return bool(self.fallback) or (self.alphabet.is_bytes and len(self.symbol_ids.inner) == 256)

    @cached_property
    def ranks(self) -> dict[Pair, int]:
        return dict(zip(map(itemgetter(0, 1), self.merges), count()))

    @cached_property
    def priorities(self) -> list[int]:
        """For each merge, the lowest rank that it is tied with. Empty if none are tied."""
        shared, first = self.shared_scores, dict[float, int]()
        return [
            first.setdefault(shared[made], rank) if made in shared else rank
            for rank, (_, _, made) in enumerate(self.merges if shared else ())
        ]

    def merge_one_by_one(
        self, ids: list[int], step: int, word_starts: Sequence[int] = ()
    ) -> Iterator[tuple[int, int]]:
        """Apply the first `step` merges to these symbols, as `merge_in_place` does."""
        return merge_in_place(ids, self.ranks, self.merges, step, word_starts, self.priorities)

    @cached_property
    def speller(self) -> compiled.Speller:
        """The kernel that does for many words what `base_symbols` does for one."""
        return compiled.Speller(
            is_bytes=self.alphabet.is_bytes,
            first=self.symbol_ids.inner,
            inner=self._symbols_inside_words(),
            last=self.symbol_ids.final if self.alphabet.attached else None,
            marker=-1 if self.symbol_ids.marker is None else self.symbol_ids.marker,
            fallback=self.fallback,
            fuses_unknowns=self.fuses_unknowns,
        )

    def _symbols_inside_words(self) -> dict[int, int]:
        return self.symbol_ids.inner

    def trie_of(self, ids: Iterable[int]) -> tuple[compiled.Trie, list[int]]:
        """Return a trie of these tokens, and their ids in its order."""
        ordered = sorted(sorted(ids), key=self.tokens.__getitem__)
        texts = list(map(self.tokens.__getitem__, ordered))
        offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)))
        return compiled.Trie(b"".join(texts), offsets, np.array(ordered, np.int32), None), ordered

    @cached_property
    def rounds(self) -> dict[int, int]:
        """The round that first makes each merged token."""
        made = map(itemgetter(2), reversed(self.merges))
        return dict(zip(made, range(len(self.merges), 0, -1), strict=True))

    @cached_property
    def unmerged(self) -> list[int]:
        """The base symbols, and any imported tokens that no merge makes."""
        return sorted(filterfalse(self.rounds.__contains__, self.tokens))

    @cached_property
    def ids(self) -> dict[tuple[bytes, bool], int]:
        """Tokens by their bytes and by whether they end a word."""
        return {(data, id in self.word_ends): id for id, data in self.tokens.items()}

    @cached_property
    def symbol_ids(self) -> SymbolIds:
        inner: dict[int, int] = {}
        final: dict[int, int] = {}
        marker = None
        longest = 4 + len((self.alphabet.marker or "").encode())  # one character, in bytes
        for id in (id for id in self.unmerged if len(self.tokens[id]) <= longest):
            text = self.bare(id)
            codes = list(text) if self.alphabet.is_bytes else list(map(ord, text.decode()))
            if len(codes) == 1:
                (final if id in self.word_ends else inner)[codes[0]] = id
            elif not codes and id in self.word_ends:
                marker = id
        return SymbolIds(inner, final if self.alphabet.attached else inner, marker)

    def has(self, id: int, step: int) -> bool:
        return id in self.tokens and self.rounds.get(id, 0) <= step

    def bare(self, id: int) -> bytes:
        """Return a token's bytes without the end-of-word marker."""
        data = self.tokens[id]
        if id in self.word_ends:
            return data.removesuffix((self.alphabet.marker or "").encode())
        return data

    def base_symbols(self, word: str, unknown: int) -> tuple[list[int], list[int]]:
        """Return a word's base symbols, and for each the index of the character that it spells."""
        known = self.symbol_ids
        if not self.alphabet.is_bytes or word.isascii():
            codes, owners = list(map(ord, word)), list(range(len(word)))
        else:
            codes = list(utf8(word))
            owners = list(accumulate((code & 0xC0 != 0x80 for code in codes), initial=-1))[1:]
        ids = [known.inner.get(code, -1) for code in codes]
        ids[-1] = known.final.get(codes[-1], -1)
        if known.marker is not None:
            ids.append(known.marker)
            owners.append(len(word))
        return self.with_unseen_replaced(word, ids, owners, unknown) if -1 in ids else (ids, owners)

    def with_unseen_replaced(
        self, word: str, ids: list[int], owners: list[int], unknown: int
    ) -> tuple[list[int], list[int]]:
        """Replace each -1 by its character's bytes, by the unknown token, or by nothing."""
        found: list[tuple[int, int]] = []
        for id, last, owner in zip(ids, [0, *ids], owners, strict=False):
            if id >= 0:
                found.append((id, owner))
            elif self.fallback:
                found += ((self.fallback[byte], owner) for byte in utf8(word[owner]))
            elif unknown >= 0 and not (self.fuses_unknowns and last < 0):
                found.append((unknown, owner))
        return [id for id, _ in found], [owner for _, owner in found]

    def spans_of(self, starts: list[int], owners: list[int], length: int) -> list[Span]:
        """Return each token's span in the word, given the base symbol at which each starts."""
        bounds = zip(starts, [*starts[1:], len(owners)], strict=False)
        if self.fuses_unknowns:
            following = [*owners, length]
            return [(owners[a], max(owners[b - 1] + 1, following[b])) for a, b in bounds]
        return [(owners[start], min(owners[stop - 1] + 1, length)) for start, stop in bounds]

    def longest_match(self, word: str, step: int, unknown: int) -> Encoding:
        """Take the longest token that fits, from the left. This is shown beside the real rule."""
        symbols, owners = self.base_symbols(word, unknown)
        ids, starts, at = [], [], 0
        while at < len(symbols):
            best, end, text = symbols[at], at + 1, b""
            for stop in range(at, len(symbols)):
                if symbols[stop] == unknown:
                    break
                text += self.tokens[symbols[stop]]
                if not self._starts_a_token(text):
                    break
                id = self.ids.get((text, symbols[stop] in self.word_ends))
                if id is not None and self.has(id, step):
                    best, end = id, stop + 1
            ids.append(best)
            starts.append(at)
            at = end
        return Encoding(ids, self.spans_of(starts, owners, len(word)))

    @cached_property
    def _sorted_texts(self) -> list[bytes]:
        return sorted(self.tokens.values())

    def _starts_a_token(self, prefix: bytes) -> bool:
        texts = self._sorted_texts
        at = bisect_left(texts, prefix)
        return at < len(texts) and texts[at].startswith(prefix)

    def until(self, step: int) -> "Model":
        tokens = self.tokens_at(step)
        return replace(
            self,
            tokens=tokens,
            merges=self.merges[:step],
            word_ends=self.word_ends.intersection(tokens),
            counts=self.counts and self.counts[:step],
        )

    def tokens_at(self, step: int) -> dict[int, bytes]:
        ids = sorted(self.tokens)
        if step < len(self.merges):
            ids = [id for id in ids if self.has(id, step)]
        elif ids == list(self.tokens):  # then a copy is quicker
            return dict(self.tokens)
        return {id: self.tokens[id] for id in ids}

    def prepare(self) -> None:
        """Build the look-up tables now, so that a worker does it and not the window."""
        _ = self.ranks, self.symbol_ids

    def __getstate__(self) -> dict[str, object]:
        """The look-up tables are left out of a pickle, since kernels cannot be part of one."""
        return {each.name: getattr(self, each.name) for each in fields(self)}


def check_size(tokens: int, text: int) -> None:
    if tokens > limits.TOKENS:
        raise BpeVizError(f"The vocabulary has more than {limits.TOKENS:,} tokens, the limit.")
    if text > limits.TOKEN_TEXT:
        raise BpeVizError(
            f"The tokens hold more than {limits.TOKEN_TEXT // limits.MB} MB of text, the limit."
        )


def rows_for(ids: Iterable[int], holder: str, refusal: type[BpeVizError] = BpeVizError) -> int:
    """Return the length of a table that these ids can index, unless it would fill the memory."""
    highest = max(ids, default=-1)
    if highest > limits.HIGHEST_LISTED_ID:
        raise refusal(
            f"A token has the id {highest:,}. {holder} keeps a row for every id below that, so the "
            f"limit is {limits.HIGHEST_LISTED_ID:,}. Shrinking numbers the tokens without gaps."
        )
    return highest + 1
