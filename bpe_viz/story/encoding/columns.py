"""A text's words, each with what every stage makes of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from bpe_viz.core.text.offsets import Span
from bpe_viz.core.text.spelling import utf8
from bpe_viz.core.tokenizer.models.unigram import Edge
from bpe_viz.core.tokenizer.pipeline import TextPart
from bpe_viz.core.tokenizer.snapshot import Snapshot
from bpe_viz.story.encoding.branches import Branch, branches

_UNSEEN = 2**31 - 1  # no token's id


class Mark(Enum):
    NONE = auto()
    CHANGED = auto()  # by the normalizer
    DROPPED = auto()
    UNKNOWN = auto()
    TRIED = auto()  # being looked up


class Symbol(NamedTuple):
    """A token or, if the id is -1, a piece of text that has no token."""

    id: int = -1
    text: bytes = b""
    mark: Mark = Mark.NONE


class MarkedText(NamedTuple):
    text: str
    mark: Mark


@dataclass(frozen=True)
class WordColumn:
    """A word or a special token. Its two texts include whatever is dropped after it."""

    part: int  # which of the pipeline's parts it lies in
    typed: tuple[MarkedText, ...] = ()
    normalized: tuple[MarkedText, ...] = ()
    word: str = ""  # none for a special token, or for dropped text that no word precedes
    branch: Branch | None = None
    symbols: tuple[Symbol, ...] = ()
    tokens: tuple[Symbol, ...] = ()
    by_longest_match: tuple[Symbol, ...] = ()


def as_symbols(ids: Iterable[int], unknown: int) -> tuple[Symbol, ...]:
    return tuple(Symbol(id, mark=Mark.UNKNOWN if id == unknown else Mark.NONE) for id in ids)


def edge_symbol(word: str, edge: Edge) -> Symbol:
    """Return the token on an edge of a word's lattice, or the character that no token fits."""
    if edge.id >= 0:
        return Symbol(edge.id)
    return Symbol(text=utf8(word[edge.start : edge.end]), mark=Mark.UNKNOWN)


def base_symbols(snapshot: Snapshot, word: str) -> tuple[Symbol, ...]:
    """Spell a word. A character without a token stands as itself, marked unknown or dropped."""
    model, found = snapshot.model, []
    ids, owners = model.base_symbols(word, _UNSEEN)
    fate = Mark.UNKNOWN if snapshot.unknown >= 0 else Mark.DROPPED
    for at, (id, owner) in enumerate(zip(ids, owners, strict=True)):
        data = utf8(word[owner : owner + 1])
        if id != _UNSEEN:
            # WordPiece's `##` before every letter would only hide the word.
            found.append(Symbol(text=data) if model.prefix else Symbol(id))
            continue
        if model.fuses_unknowns:
            data = utf8(word[owner : owners[at + 1] if at + 1 < len(owners) else None]) or data
        elif model.alphabet.is_bytes:
            inside = owners[max(0, at - 3) : at].count(owner)
            data = data[inside : inside + 1]
        found.append(Symbol(text=data, mark=fate))
    return tuple(found)


def _stretches(text: str, marks: list[Mark], start: int, end: int) -> tuple[MarkedText, ...]:
    runs = groupby(range(start, end), marks.__getitem__)
    return tuple(MarkedText("".join(text[at] for at in run), mark) for mark, run in runs)


def _words(snapshot: Snapshot, part: TextPart, number: int) -> Iterator[tuple[Span, WordColumn]]:
    if part.special:
        token = (Symbol(part.special.id),)
        column = WordColumn(number, branch=Branch("special token"), tokens=token)
        yield (0, len(part.text)), replace(column, by_longest_match=token)
        return
    found = list(branches(snapshot.vocabulary.splitter, part.text))
    if part.text and (not found or found[0][0][0]):
        yield (0, 0), WordColumn(number)
    words = [part.text[start:end] for (start, end), _ in found]
    encoded = snapshot.pipeline.segmented(words), snapshot.longest_match.segmented(words)
    for (span, branch), word, tokens, longest in zip(found, words, *encoded, strict=True):
        column = WordColumn(
            number,
            word=word,
            branch=branch,
            symbols=base_symbols(snapshot, word),
            tokens=as_symbols(tokens.ids, snapshot.unknown),
            by_longest_match=as_symbols(longest.ids, snapshot.unknown),
        )
        yield span, column


def columns_of(snapshot: Snapshot, text: str, special: bool) -> list[WordColumn]:
    columns, starts, reached = [], [], 0
    typed_marks = [Mark.DROPPED] * len(text)
    for number, part in enumerate(snapshot.pipeline.parts(text, special)):
        marks = []
        for at, character in enumerate(part.text):
            left, right = part.source((at, at + 1))
            typed_marks[left:right] = [Mark.NONE] * len(text[left:right])
            is_kept = part.special or text[left:right] == character
            marks.append(Mark.NONE if is_kept else Mark.CHANGED)
        words = list(_words(snapshot, part, number))
        bounds = [*(start for (start, _), _ in words), len(part.text)]
        for ((start, end), column), following in zip(words, bounds[1:], strict=True):
            marks[end:following] = [Mark.DROPPED] * (following - end)
            normalized = _stretches(part.text, marks, start, following)
            columns.append(replace(column, normalized=normalized))
            # Where one typed character becomes several words, the first of them shows it.
            left, right = part.source((start, following))
            starts.append(max(left, reached))
            reached = max(starts[-1], right)
    return [
        replace(column, typed=_stretches(text, typed_marks, start, end))
        for column, start, end in zip(
            columns or [WordColumn(0)], [0, *starts[1:]], [*starts[1:], len(text)], strict=True
        )
    ]
