"""Finding the line of a mistake in a lesson's TOML, since tomllib keeps no positions."""

import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import regex

from bpe_viz.core.support.errors import BpeVizError, SettingsError

Location: TypeAlias = tuple[str | int, ...]  # keys and indexes, from the top

_LEXEME = regex.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}|"(?:[^"\\]++|\\.)*+"'
    r"|'''.*?'{3,5}|'[^']*'|#[^\n]*|[][{}\n]",
    regex.DOTALL,
)


class Mistake(BpeVizError):
    """An error at a location. In a value of several lines, the line with `words` is blamed."""

    def __init__(self, location: Location, message: str, words: str = "") -> None:
        super().__init__(message)
        self.location, self.words = location, words


@contextmanager
def at(*location: str | int) -> Iterator[None]:
    """Blame this location for bad input, or the setting in it that the error names."""
    try:
        yield
    except Mistake:
        raise
    except SettingsError as error:
        raise Mistake((*location, "settings", error.field), str(error)) from error
    except BpeVizError as error:
        raise Mistake(location, str(error)) from error


@contextmanager
def naming_lines(source: str, name: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise BpeVizError(f"{name}, line {_line_of(source, mistake)}: {mistake}") from mistake


def _statement_ends(source: str) -> list[int]:
    ends, depth = [0], 0
    for match in _LEXEME.finditer(source):
        depth += (match[0] in "[{") - (match[0] in "]}")
        if match[0] == "\n" and not depth:
            ends.append(match.end())
    return [*ends, len(source)]


def _depth(value: Any, location: Location) -> int:
    """Count how many of the location's keys can be followed in the parsed value."""
    for depth, key in enumerate(location):
        try:
            value = value[key]
        except (LookupError, TypeError):
            return depth
    return len(location)


def _line_of(source: str, mistake: Mistake) -> int:
    """Parse longer and longer beginnings of the file, to find the statement that adds the key."""

    def reached(end: int) -> int:
        return _depth(tomllib.loads(source[:end]), mistake.location)

    ends = _statement_ends(source)
    index = bisect_left(ends, reached(len(source)), key=reached)
    if not index:
        return 1
    found = source.find(mistake.words, ends[index - 1], ends[index])
    return source.count("\n", 0, max(found, ends[index - 1])) + 1
