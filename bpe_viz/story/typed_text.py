"""A typed text with its tokens, as Try it and saved pictures show it."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import overload

from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.encoding import BaseTokenizer, Encoding
from bpe_viz.core.tokenizer.vocabulary import Template

_BLOCK = 10_000  # spans packed in one call, during which the window's thread must wait


@dataclass(frozen=True, eq=False)
class TryItResult:
    text: str
    tokenizer: BaseTokenizer
    ids: list[int]
    spans: Sequence[Span]  # none from an encode-only tokenizer
    lost: list[Span]  # what does not come back when the ids are decoded
    problem: str = ""
    # The template's tokens are among `ids`, with empty spans.
    template: Template = field(default_factory=Template)
    decoded: str | None = None  # an excerpt, if a normalizer keeps the text from coming back

    @property
    def added(self) -> int:
        return len(self.template.before) + len(self.template.after)

    @property
    def without_template(self) -> Encoding:
        own = slice(len(self.template.before), len(self.ids) - len(self.template.after))
        return Encoding(self.ids[own], list(self.spans)[own])

    @property
    def bytes_per_token(self) -> float:
        tokens = len(self.ids) - self.added
        return len(utf8(self.text)) / tokens if tokens else 0.0


class PackedSpans(Sequence[Span]):
    def __init__(self, spans: list[Span]) -> None:
        self._edges = array("i")
        for at in range(0, len(spans), _BLOCK):
            self._edges.extend(chain.from_iterable(spans[at : at + _BLOCK]))

    def __len__(self) -> int:
        return len(self._edges) // 2

    def __iter__(self) -> Iterator[Span]:
        # A generator, so that `list()` of it lets other threads run.
        return ((a, b) for a, b in zip(self._edges[::2], self._edges[1::2], strict=True))

    @overload
    def __getitem__(self, index: int) -> Span: ...
    @overload
    def __getitem__(self, index: slice) -> list[Span]: ...
    def __getitem__(self, index: int | slice) -> Span | list[Span]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        return self._edges[2 * index], self._edges[2 * index + 1]
