"""How a corpus is to be read: what the user asked for, and what is settled about each file."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.source import shown_name

MOST_WEIGHT = 1000
TOTAL_ROWS = ("keep", "skip")
_SIZE = regex.compile(r"(?i)\s*([0-9]{1,18}(?:\.[0-9]{1,18})?)\s*(?:([kmgt])(i)?)?b?\s*")


class Kind(StrEnum):
    TEXT = "text"
    JSON_LINES = "json-lines"
    JSON = "json"
    TABLE = "table"
    PARQUET = "parquet"
    LEFT_OUT = "left-out"


@dataclass(frozen=True)
class FileFormat:
    """How one file becomes text. The reader works out whatever is None or empty here."""

    encoding: str | None = None  # None stands for UTF-8, or what a byte order mark says
    kind: Kind | None = None
    fields: tuple[str, ...] = ()
    # The rest is about CSV and TSV.
    delimiter: str | None = None
    padded: bool | None = None  # a space follows each delimiter
    always_quoted: bool | None = None  # a quote at the start of a TSV cell is never text
    titles: int | None = None  # the number of rows above the header
    header: bool | None = None


UNSETTLED = FileFormat()


@dataclass(frozen=True)
class Side:
    """One language's side of a parallel text, once it has been read."""

    name: str
    documents: tuple[str, ...]
    files: tuple[Path, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class ReadOptions:
    counts: bool = False
    encoding: str | None = None
    keep_line_ends: bool = False
    # A file's own format goes before the other options. It comes from a project, or from the
    # answer to a question. Since it only records choices, it makes no corpus a different one.
    formats: tuple[tuple[Path, FileFormat], ...] = field(default=(), compare=False)
    field: str | Sequence[str] | None = None  # several are kept as a tuple, and one as a text
    header: bool | None = None  # whether a table's first row names its columns
    total_row: str | None = None  # what to do with a count table's row that may be its sum
    headings: tuple[str, ...] = ()  # lines of a table that are known to be no rows
    include: tuple[str, ...] = ()  # globs, of which a file in a folder must match one
    weights: tuple[tuple[Path, int], ...] = ()  # of sources, or of files and folders inside them
    sample: int | None = None  # the most bytes of text from each source
    # For parity-aware BPE: each source with its side of a parallel text, or with that side's file.
    parallel: tuple[tuple[Path, Side | Path], ...] = ()

    def __post_init__(self) -> None:
        for path, weight in self.weights:
            if type(weight) is not int or not 1 <= weight <= MOST_WEIGHT:
                raise BpeVizError(
                    f"The weight of {shown_name(path)} must be a whole number from 1 to "
                    f"{MOST_WEIGHT:,}, not {weight!r}."
                )
        weights = {normal_path(path): weight for path, weight in self.weights}
        object.__setattr__(self, "weights", tuple(weights.items()))
        sides: dict[Path, Side | Path] = {}
        for source, side in self.parallel:
            if sides.setdefault(normal_path(source), side) != side:
                raise BpeVizError(f"{shown_name(source)} is given two parallel texts.")
        object.__setattr__(self, "parallel", tuple(sides.items()))
        if not all(isinstance(glob, str) and glob for glob in self.include):
            raise BpeVizError("Files are included by a pattern, such as *.parquet.")
        if self.total_row not in (None, *TOTAL_ROWS):
            raise BpeVizError(f"total_row must be 'keep' or 'skip', not {self.total_row!r}.")
        if not isinstance(self.header, bool | None):
            raise BpeVizError("header must be true or false.")
        if self.sample and self.counts:
            raise BpeVizError("A sample is taken of text, not of a table of word counts.")
        given = self.field
        if given is None or isinstance(given, str):
            return
        if not isinstance(given, Sequence) or not all(isinstance(name, str) for name in given):
            raise BpeVizError("A field is given by its name, and several as a list of names.")
        names = tuple(dict.fromkeys(given))
        if len(names) > 1 and "none" in names:
            raise BpeVizError("The field 'none' reads plain text, so it goes with no other field.")
        object.__setattr__(self, "field", names if len(names) > 1 else next(iter(names), None))

    @property
    def fields(self) -> tuple[str, ...]:
        if not self.field:
            return ()
        return (self.field,) if isinstance(self.field, str) else tuple(self.field)

    @cached_property
    def own_formats(self) -> dict[Path, FileFormat]:
        return {normal_path(path): known for path, known in self.formats}

    def format_of(self, path: Path | None) -> FileFormat:
        """Return the file's own format, with the other options where that leaves a choice open."""
        own = (self.formats and path and self.own_formats.get(normal_path(path))) or UNSETTLED
        if not (self.encoding or self.field) and self.header is None:
            return own
        return replace(
            own,
            encoding=own.encoding or self.encoding,
            fields=own.fields or self.fields,
            header=self.header if own.header is None else own.header,
        )

    def settling(self, paths: Iterable[Path], **choices: Any) -> "ReadOptions":
        """Return these options, with the answers recorded in the format of each of these files."""
        formats = dict(self.own_formats)
        for path in map(normal_path, paths):
            formats[path] = replace(formats.get(path, UNSETTLED), **choices)
        return replace(self, formats=tuple(formats.items()))

    def weight_of(self, path: Path) -> int:
        """Return the file's own weight, or else that of the nearest folder around it."""
        if not self.weights:
            return 1
        weights, path = dict(self.weights), normal_path(path)
        return next((weights[at] for at in (path, *path.parents) if at in weights), 1)


def normal_path(path: Path) -> Path:
    """Make a path absolute without following links.

    The files of a downloaded data set are links into a cache, where they have other names.
    """
    return Path(os.path.abspath(path))


def parse_size(given: object) -> int:
    """Read a size such as 500MB or 64k.

    A kB is 1,000 bytes, as in every size that is shown, and a KiB 1,024.
    """
    size = given if type(given) is int else 0
    if isinstance(given, str) and (match := _SIZE.fullmatch(given)):
        power = "kmgt".index(match[2].lower()) + 1 if match[2] else 0
        size = int(Decimal(match[1]) * (1024 if match[3] else 1000) ** power)
    if size < 1:
        raise BpeVizError(f"The sample {given!r} is not a size, such as 200MB, 1.5GB or 50000.")
    return size


def exact_size(size: int) -> str:
    """Write a size so that `parse_size` reads back the same number."""
    for unit, factor in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size % factor == 0:
            return f"{size // factor} {unit}"
    return str(size)
