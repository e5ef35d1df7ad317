"""Texts that tokenizers are measured on."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bpe_viz.core.encoding import BaseTokenizer
from bpe_viz.core.monitor import Monitor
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
    tokens, unknown, unknown_id = 0, 0, tokenizer.unknown
    for document, repeats in Counter(text.documents).items():
        monitor.check()
        ids = tokenizer.encode_ids(document, monitor=monitor)
        tokens += repeats * len(ids)
        unknown += repeats * ids.count(unknown_id)
    return TokenCount(tokens, unknown)
