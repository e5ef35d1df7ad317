"""Texts that tokenizers are measured on, and what each text costs."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bpe_viz.core.support.progress import Progress
from bpe_viz.core.text.corpus import SEPARATOR, Corpus, strict_utf8
from bpe_viz.core.tokenizer.encoding import BaseTokenizer
from bpe_viz.core.tokenizer.snapshot import as_snapshot

_SLICE = 1 << 17  # characters


@dataclass(frozen=True)
class HeldOut:
    """A text to measure on. Its documents are encoded one by one, so that no word spans two."""

    name: str
    documents: tuple[str, ...]
    files: tuple[Path, ...] = field(default=(), compare=False)  # the files that it was read from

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
    tokens = unknown = 0
    for document, repeats in Counter(text.documents).items():
        progress.check()
        count = _count(tokenizer, document, progress)
        tokens += repeats * count.tokens
        unknown += repeats * count.unknown
    return TokenCount(tokens, unknown)


def _count(tokenizer: BaseTokenizer, text: str, progress: Progress) -> TokenCount:
    """Count by distinct words where possible, since listing all ids would hold up other threads."""
    snapshot, unknown = as_snapshot(tokenizer), tokenizer.unknown
    found = snapshot.segment_words([text], True, progress) if snapshot else None
    if found is None:
        listed = tokenizer.encode_ids(text, progress=progress)
        return TokenCount(len(listed), listed.count(unknown))
    words, ids, offsets, specials = found
    holders = np.searchsorted(offsets, np.flatnonzero(ids == unknown), "right") - 1
    return TokenCount(
        tokens=int(np.diff(offsets) @ words.counts) + len(specials),
        unknown=int(words.counts[holders].sum()) + specials.count(unknown),
    )


@dataclass(frozen=True, kw_only=True)
class Readout:
    """One text under one tokenizer.

    Attributes:
        name: The file's name, or `text 1` and so on.
        tokens: How many tokens it takes.
        characters: Its length in code points.
        words: Its stretches between whitespace, whatever the tokenizer's split.
        unknown: How many of the tokens are the unknown token.
    """

    name: str
    tokens: int
    characters: int
    words: int
    unknown: int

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
    tokens, unknown = count_tokens(tokenizer, text, progress)
    words = sum(map(_words_in, text.documents))
    return Readout(
        name=text.name, tokens=tokens, characters=text.characters, words=words, unknown=unknown
    )
