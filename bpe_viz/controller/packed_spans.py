"""Many spans in one array. As tuples, they would stall each garbage collection."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import overload

from bpe_viz.core.text.offsets import Span

_BLOCK = 10_000  # spans packed in one call, during which the window's thread must wait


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
