"""Several tokenizers on one text, and two vocabularies against each other."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bpe_viz.analysis.meanings import ids_by_meaning, in_running_text
from bpe_viz.core.text.spelling import escaped
from bpe_viz.core.tokenizer.encoding import Encoding
from bpe_viz.core.tokenizer.snapshot import Snapshot


@dataclass(frozen=True)
class AlignedSpan:
    """A stretch of text between two boundaries that all the tokenizers share."""

    ids: tuple[list[int], ...]  # one list a tokenizer
    differs: bool


def align(encodings: Sequence[Encoding]) -> list[AlignedSpan]:
    cuts = [_cuts(encoding) for encoding in encodings]
    votes = Counter(end for found in cuts for end in found)
    shared = sorted(end for end, count in votes.items() if count == len(encodings))
    columns, done = [], [0] * len(encodings)
    for end in [*shared, None]:
        upto = [len(e.ids) if end is None else c[end] for e, c in zip(encodings, cuts, strict=True)]
        parts = list(zip(encodings, done, upto, strict=True))
        if upto != done:
            inner = {tuple(stop for _, stop in e.spans[a:b]) for e, a, b in parts}
            columns.append(AlignedSpan(tuple(e.ids[a:b] for e, a, b in parts), len(inner) > 1))
        done = upto
    return columns


def _cuts(encoding: Encoding) -> dict[int, int]:
    """Map each boundary's character offset to the number of tokens before it.

    A boundary inside a character is left out. Where text is dropped between two tokens, their
    boundary fits anywhere in the gap.
    """
    return {
        offset: at
        for at, ((_, end), (start, stop)) in enumerate(pairwise(encoding.spans), 1)
        if start < stop
        for offset in range(end, start + 1)
    }


@dataclass(frozen=True)
class Overlap:
    shared: int
    same_id: int
    only_first: list[int]  # rising ids
    only_second: list[int]
    moved: list[tuple[int, int]]  # a shared token's id in the first and in the second


def overlap(first: Snapshot, second: Snapshot) -> Overlap:
    """Compare two vocabularies by what their tokens mean, so that `▁the` matches ` the`."""
    a, b = ids_by_meaning(first), ids_by_meaning(second)
    shared = [(id, b[token]) for token, id in a.items() if token in b]
    moved = [ids for ids in shared if ids[0] != ids[1]]
    only_first = sorted(id for token, id in a.items() if token not in b)
    only_second = sorted(id for token, id in b.items() if token not in a)
    return Overlap(len(shared), len(shared) - len(moved), only_first, only_second, moved)


def misread(ids: Iterable[int], other: Snapshot) -> str:
    """Decode one tokenizer's ids with another. An id that it lacks shows as ⟨id⟩."""
    parts = (
        in_running_text(other, id)
        if other.has(id) or id in other.special_by_id
        else f"⟨{id}⟩".encode()
        for id in ids
    )
    return escaped(b"".join(parts))
