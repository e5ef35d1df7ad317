"""The way back from normalized text to the text as it was typed."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple, TypeAlias

Span: TypeAlias = tuple[int, int]  # in code points


class Edit(NamedTuple):
    """The output's `start:end` stands for the input's `source_start:source_end`."""

    start: int
    end: int
    source_start: int
    source_end: int


_START = itemgetter(0)


@dataclass(frozen=True)
class Offsets:
    """One list of edits for each normalizer that moved something. Between edits, text only shifts.

    `ﬁx` → `fix` is the edit (0, 2, 0, 1): both `f` and `i` come from `ﬁ`, and `x` from 1:2.
    """

    passes: tuple[Sequence[Edit], ...] = ()

    @staticmethod
    def of(edits: Sequence[Edit]) -> "Offsets":
        return Offsets((edits,) if edits else ())

    @staticmethod
    def shifted(by: int) -> "Offsets":
        """Return the offsets for a part of a text that starts at `by`."""
        return Offsets.of([Edit(-1, 0, by, by)] if by else [])

    def then(self, later: "Offsets") -> "Offsets":
        return Offsets(self.passes + later.passes)

    def source(self, span: Span) -> Span:
        """Return the typed characters that a span of the output comes from. Added text has none."""
        start, end = span
        for edits in reversed(self.passes):
            if at := bisect_left(edits, end, key=_START):
                edit = edits[at - 1]
                end = edit.source_end + max(0, end - edit.end)
            if at := bisect_right(edits, start, key=_START):
                edit = edits[at - 1]
                inside = start < edit.end
                start = edit.source_start if inside else edit.source_end + start - edit.end
            start = min(start, end)
        return start, end


def rewritten(text: str, changes: Iterable[tuple[int, int, str]]) -> tuple[str, Offsets]:
    """Make each change (start, end, replacement), from left to right, and record the offsets."""
    parts, edits, done, length = list[str](), [], 0, 0
    for start, end, new in changes:
        parts += text[done:start], new
        length += start - done
        if len(new) != 1 or end - start != 1:
            edits.append(Edit(length, length + len(new), start, end))
        length, done = length + len(new), end
    return "".join([*parts, text[done:]]), Offsets.of(edits)
