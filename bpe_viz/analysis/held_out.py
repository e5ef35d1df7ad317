"""Texts that tokenizers are measured on."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.snapshot import as_snapshot
from bpe_viz.core.spelling import utf8


@dataclass(frozen=True)
class HeldOut:
    """Its documents are encoded one by one, as no word of a corpus spans two."""

    name: str
    documents: tuple[str, ...]
    files: tuple[Path, ...] = field(default=(), compare=False)  # that it was read from

    @staticmethod
    def of(name: str, text: str) -> "HeldOut":
        return HeldOut(name, (text,))

    @cached_property
    def size(self) -> int:
        """In bytes."""
        return sum(len(utf8(document)) for document in self.documents)

    @property
    def characters(self) -> int:
        return sum(map(len, self.documents))

    def start(self, characters: int) -> str:
        return "\n".join(document[:characters] for document in self.documents[:2000])[:characters]


class TokenCount(NamedTuple):
    tokens: int
    unknown: int  # of those, how many stand for text that the tokenizer cannot spell


def count_tokens(tokenizer: BaseTokenizer, text: HeldOut, monitor: Monitor) -> TokenCount:
    tokens = unknown = 0
    for document, repeats in Counter(text.documents).items():
        monitor.check()
        count = _count(tokenizer, document, monitor)
        tokens += repeats * count.tokens
        unknown += repeats * count.unknown
    return TokenCount(tokens, unknown)


def _count(tokenizer: BaseTokenizer, text: str, monitor: Monitor) -> TokenCount:
    """A long text goes by its distinct words: a list of its ids would hold up other threads."""
    snapshot, found = as_snapshot(tokenizer), None
    if snapshot and not snapshot.pipeline.segment_in_turn:
        found = snapshot.pipeline.bulk_words([text], True, monitor)
    if not (snapshot and found):
        listed = tokenizer.encode_ids(text, monitor=monitor)
        return TokenCount(len(listed), listed.count(tokenizer.unknown))
    (words, specials), unknown = found, snapshot.unknown
    ids, offsets = snapshot.model.segment_all(words, snapshot.step, unknown, monitor)
    holders = np.searchsorted(offsets, np.flatnonzero(ids == unknown), "right") - 1
    return TokenCount(
        tokens=int(np.diff(offsets) @ words.counts) + len(specials),
        unknown=int(words.counts[holders].sum()) + specials.count(unknown),
    )
