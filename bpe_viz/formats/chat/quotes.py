"""Finding the user's own words in the text that a template wrote.

Searching for them would go wrong: a message that says "user" also matches the template's heading.
So the template runs a second time, with a marker on both sides of the words:

    <|im_start|>user ⟦user⟧<|im_end|>

If that gives the same text apart from the markers, they show where the words went. Templates trim
messages and cut them at tags such as </think>, so whitespace and tags stay outside the markers.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any, NamedTuple

import regex

from bpe_viz.formats.chat.conversation import REASONING_KEYS
from bpe_viz.formats.chat.sandbox import TemplateProblem

# What lies under these keys is the user's. Roles, types and names steer the template instead.
_WORDS = {"content", "text", "arguments", "description", "documents", *REASONING_KEYS}
_STEERING = {"role", "type", "required", "enum"}
_TAG = regex.compile(r"<[^<>\s]{1,40}>|\[/?[A-Z_]{1,40}\]|/(?:no_)?think\b")
_TAG_OR_SPACE = regex.compile(rf"(?s){_TAG.pattern}|.")
_STEM = "zqjx"  # letters and digits pass through `tojson` unchanged
_MARKER = regex.compile(rf"{_STEM}(\d{{1,9}})([ab])")


class Quote(NamedTuple):
    """A stretch of the rendered text that the user wrote."""

    start: int
    end: int
    source: str  # such as "message 2" or "the tools"


class _Piece(NamedTuple):
    before: str
    words: str
    after: str
    source: str


def source_of(index: int) -> str:
    return f"message {index + 1:,}"


def _between_tags(text: str) -> Iterator[tuple[int, int]]:
    edges = [0, *(edge for tag in _TAG.finditer(text) for edge in tag.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if words := text[start:end].strip():
            first = text.index(words, start)
            yield first, first + len(words)


def _marked(value: Any, is_words: bool, source: str, pieces: list[_Piece]) -> Any:
    """Copy a value with markers in its texts, and list what they enclose in `pieces`."""
    if isinstance(value, dict):
        return {
            key: _marked(item, key in _WORDS or (is_words and key not in _STEERING), source, pieces)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_marked(item, is_words, source, pieces) for item in value]
    if not (is_words and isinstance(value, str) and value.strip()):
        return value
    only_tags = len(value) - len(value.lstrip()), len(value.rstrip())
    edges = [0, *chain.from_iterable(list(_between_tags(value)) or [only_tags]), len(value)]
    parts = [value[start:end] for start, end in pairwise(edges)]
    for at in range(1, len(parts), 2):  # the words stand between the tags and the whitespace
        marker = f"{_STEM}{len(pieces)}"
        pieces.append(_Piece(parts[at - 1], parts[at], parts[at + 1], source))
        parts[at] = f"{marker}a{parts[at]}{marker}b"
    return "".join(parts)


def _widened(text: str, start: int, end: int, piece: _Piece) -> Quote:
    """Take in the tags and whitespace around a piece, as far as the template has kept them."""
    for part in reversed(_TAG_OR_SPACE.findall(piece.before)):
        if not text.endswith(part, 0, start):
            break
        start -= len(part)
    for part in _TAG_OR_SPACE.findall(piece.after):
        if not text.startswith(part, end):
            break
        end += len(part)
    return Quote(start, end, piece.source)


def _by_markers(marked: str, text: str, pieces: list[_Piece]) -> Iterator[Quote]:
    removed, starts = 0, dict[int, int]()
    for marker in _MARKER.finditer(marked):
        number, at = int(marker[1]), marker.start() - removed
        removed += len(marker[0])
        if marker[2] == "a":
            starts[number] = at
        elif number in starts and number < len(pieces):
            yield _widened(text, starts.pop(number), at, pieces[number])


def _by_search(text: str, pieces: list[_Piece]) -> Iterator[Quote]:
    """For a template that the markers have upset, look for each piece after the one before."""
    done = 0
    for piece in pieces:
        if (at := text.find(piece.words, done)) >= 0:
            done = at + len(piece.words)
            yield _widened(text, at, done, piece)


def quotes_in(
    text: str, variables: dict[str, Any], render: Callable[[dict[str, Any]], str]
) -> list[Quote]:
    """List the user's words in the `text` that `render` made of these variables, in order."""
    pieces: list[_Piece] = []
    marked = {
        name: _marked(variables[name], name in _WORDS, f"the {name}", pieces)
        for name in ("tools", "documents")
    }
    marked["messages"] = [
        _marked(message, False, source_of(at), pieces)
        for at, message in enumerate(variables["messages"])
    ]
    with suppress(TemplateProblem):
        again = render(variables | marked)
        if _MARKER.sub("", again) == text:
            return sorted(_by_markers(again, text, pieces))
    return sorted(_by_search(text, pieces))
