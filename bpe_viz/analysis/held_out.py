"""Texts that tokenizers are measured on, and what each text costs."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bpe_viz.analysis.documents import batches
from bpe_viz.core.support.arrays import Array, sum_by
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus, strict_utf8
from bpe_viz.core.text.words import Words
from bpe_viz.core.tokenizer.encoding import END, BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import as_snapshot

RENYI_ORDER = 2.5  # as in Zouhar et al. 2023, who proposed the measure
_SLICE = 1 << 17  # characters or ids at a time, between which other threads get their turn
_BATCH = 4_000_000  # characters


@dataclass(frozen=True)
class HeldOut:
    """A text to measure on. Its documents are encoded one by one, so that no word spans two."""

    name: str
    documents: tuple[str, ...]
    files: tuple[Path, ...] = field(default=(), compare=False)  # the files that it was read from
    # The user has said that it is a translation of their other texts that have this flag.
    parallel: bool = field(default=False, compare=False)

    @staticmethod
    def of(name: str, text: str) -> "HeldOut":
        return HeldOut(name, (text,))

    @cached_property
    def size(self) -> int:
        """The text's length in bytes."""
        return sum(len(document.encode(errors="surrogatepass")) for document in self.documents)

    @property
    def characters(self) -> int:
        return sum(map(len, self.documents))

    @property
    def corpus(self) -> Corpus:
        return Corpus(self.size, lambda: (strict_utf8(text) + SEPARATOR for text in self.documents))

    def start(self, characters: int) -> str:
        return "\n".join(document[:characters] for document in self.documents[:2000])[:characters]


class TokenCount(NamedTuple):
    tokens: int
    unknown: int  # of those, how many stand for text that the tokenizer cannot spell


def count_tokens(tokenizer: BaseTokenizer, text: HeldOut, progress: Progress) -> TokenCount:
    uses = token_uses(tokenizer, text.documents, progress)
    return TokenCount(uses.total(), uses[tokenizer.unknown])


def token_uses(
    tokenizer: BaseTokenizer, documents: Iterable[str], progress: Progress
) -> Counter[int]:
    """Count by distinct words where possible, since listing all ids would hold up other threads."""
    snapshot, uses = as_snapshot(tokenizer), Counter[int]()
    for batch in batches(documents, _BATCH):
        progress.check()
        if found := snapshot.segment_words(batch, True, progress) if snapshot else None:
            uses.update(uses_by_word(found.words, found.ids, found.offsets))
            uses.update(found.specials)
            continue
        ids = tokenizer.encode_batch(batch, progress)
        for start in range(0, len(ids), _SLICE):
            uses.update(ids[start : start + _SLICE])
    del uses[END]
    return uses


def uses_by_word(words: Words, ids: Array, offsets: Array) -> Counter[int]:
    """Count the tokens of distinct words, each as often as its word occurs."""
    used, places = np.unique(ids, return_inverse=True)  # an id can be too high to index by
    sums = sum_by(places, np.repeat(words.counts, np.diff(offsets)), len(used))
    return Counter(dict(zip(used.tolist(), sums.tolist(), strict=True)))


def renyi_efficiency(uses: Counter[int], size: int) -> float:
    """Divide the Rényi entropy of the tokens' frequencies by the most that this size allows."""
    if len(uses) < 2:
        return 0.0
    shares = np.array(list(uses.values()), np.float64) / uses.total()
    return math.log((shares**RENYI_ORDER).sum()) / (1 - RENYI_ORDER) / math.log(size)


def lost_characters(tokenizer: BaseTokenizer, text: HeldOut, progress: Progress) -> int:
    """Count the characters that a text has more of than its decoded ids have.

    So a line end that comes back as a space is lost, but a space that decoding adds is no loss.
    """
    snapshot, lost = as_snapshot(tokenizer), 0
    for document, repeats in Counter(text.documents).items():
        progress.check()
        if snapshot and snapshot.gives_back(document):
            continue
        ids = tokenizer.encode_ids(document, progress=progress)
        returned = _characters_in(_decoded_in_parts(tokenizer, ids, progress))
        if unknowns := ids.count(tokenizer.unknown):  # the letters of `[UNK]` replace no lost ones
            name = tokenizer.decode([tokenizer.unknown]).decode(errors="replace").strip()
            for character in name:
                returned[character] -= max(0, unknowns - document.count(name))
        lost += repeats * (_characters_in([document]) - +returned).total()
    return lost


def _decoded_in_parts(
    tokenizer: BaseTokenizer, ids: list[int], progress: Progress
) -> Iterator[str]:
    """Decode each part behind the token before it, since a text's start is decoded differently."""

    def text_of(part: list[int]) -> str:
        return tokenizer.decode(part, as_text=True).decode(errors="replace")

    start, before = 0, ""
    while start < len(ids):
        progress.check()
        end, last = start + _SLICE, ""
        # That token must be whole characters, and more than the space that a decoder may strip.
        while end < len(ids) and not (last := text_of(ids[end - 1 : end])).strip().isalnum():
            end += 1
        yield text_of(ids[max(start - 1, 0) : end])[len(before) :]
        start, before = end, last


def _characters_in(texts: Iterable[str]) -> Counter[str]:
    found = Counter[str]()
    for text in texts:
        for start in range(0, len(text), _SLICE):
            data = text[start : start + _SLICE].encode("utf-32-le", "surrogatepass")
            counts = np.bincount(np.frombuffer(data, "<u4"))
            found.update({chr(code): int(counts[code]) for code in np.flatnonzero(counts).tolist()})
    return found


@dataclass(frozen=True, kw_only=True)
class Readout:
    """One text under one tokenizer.

    Attributes:
        name: The file's name, or `text 1` and so on.
        tokens: How many tokens it takes.
        characters: Its length in code points.
        words: Its stretches between whitespace, whatever the tokenizer's split.
        unknown: How many of the tokens are the unknown token.
        renyi: Rényi efficiency of order 2.5: how evenly it uses the vocabulary, from 0 to 1.
        vocabulary_used: The share of the vocabulary that occurs in it.
        lost: How many of its characters decoding does not give back.
    """

    name: str
    tokens: int
    characters: int
    words: int
    unknown: int
    renyi: float = 0.0
    vocabulary_used: float = 0.0
    lost: int = 0

    @property
    def characters_per_token(self) -> float:
        """The mean length of a token in characters, or 0 if there are no tokens."""
        return self.characters / self.tokens if self.tokens else 0.0

    @property
    def tokens_per_word(self) -> float:
        """The mean number of tokens for a word, or 0 if there are no words."""
        return self.tokens / self.words if self.words else 0.0


def _words_in(text: str) -> int:
    """Count in slices, since a list of all the words of a large file would fill the memory."""
    cuts = range(0, len(text), _SLICE)
    twice = sum(not (text[at - 1].isspace() or text[at].isspace()) for at in cuts[1:])
    return sum(len(text[at : at + _SLICE].split()) for at in cuts) - twice


def readout_of(tokenizer: BaseTokenizer, text: HeldOut, progress: Progress) -> Readout:
    words, lost = sum(map(_words_in, text.documents)), lost_characters(tokenizer, text, progress)
    fixed = Readout(
        name=text.name, tokens=0, characters=text.characters, words=words, unknown=0, lost=lost
    )
    return recounted(fixed, tokenizer, text, progress)


def recounted(
    readout: Readout, tokenizer: BaseTokenizer, text: HeldOut, progress: Progress
) -> Readout:
    """Fill in the figures that change from one step of a tokenizer to the next."""
    uses = token_uses(tokenizer, text.documents, progress)
    return replace(
        readout,
        tokens=uses.total(),
        unknown=uses[tokenizer.unknown],
        renyi=renyi_efficiency(uses, tokenizer.size),
        vocabulary_used=len(uses) / tokenizer.size,
    )
