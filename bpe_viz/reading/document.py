"""A corpus as the user has it: a text to edit, or files too large or structured for that."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.editing import changed_part
from bpe_viz.core.wording import file_size
from bpe_viz.reading.decoding import encoding_name, text_with_lf
from bpe_viz.reading.source import shown_name
from bpe_viz.reading.tables import parse_table

MOST_WEIGHT = 1000
_DAMAGED = re.compile(r"[\udc80-\udcff]+")
# A Qt editor turns each of these into a paragraph break.
_BREAKS = "\r\n", "\r", "\u2029", "\ufdd0", "\ufdd1"
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class ReadOptions:
    counts: bool = False
    encoding: str | None = None
    keep_line_ends: bool = False
    field: str | Sequence[str] | None = None  # several are kept as a tuple, and one as a text
    # Read as a version 1 project means it: no chat or nested text, always a header, and
    # exports count as corpus.
    version_1_rules: bool = False
    include: tuple[str, ...] = ()  # globs, of which a file in a folder must match one
    weights: tuple[tuple[Path, int], ...] = ()  # of sources, or of files and folders inside them
    sample: int | None = None  # the most bytes of text from each source

    def __post_init__(self) -> None:
        for path, weight in self.weights:
            if type(weight) is not int or not 1 <= weight <= MOST_WEIGHT:
                raise BpeVizError(
                    f"The weight of {shown_name(path)} must be a whole number from 1 to "
                    f"{MOST_WEIGHT:,}, not {weight!r}."
                )
        weights = {normal_path(path): weight for path, weight in self.weights}
        object.__setattr__(self, "weights", tuple(weights.items()))
        if not all(isinstance(glob, str) and glob for glob in self.include):
            raise BpeVizError("Files are included by a pattern, such as *.parquet.")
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

    def weight_of(self, path: Path) -> int:
        """Its own, or else that of the nearest folder around it."""
        if not self.weights:
            return 1
        weights, path = dict(self.weights), normal_path(path)
        return next((weights[at] for at in (path, *path.parents) if at in weights), 1)


def normal_path(path: Path) -> Path:
    """Links are not followed: the files of a downloaded data set are links into a cache."""
    return Path(os.path.abspath(path))


@dataclass(frozen=True)
class SourceShare:
    """What one file or folder that the user gave adds to the corpus, in bytes of text."""

    path: Path
    whole: int
    size: int  # less than `whole` if it is sampled
    weight: int
    counted: int  # with its weight, and those inside it

    @property
    def name(self) -> str:
        return shown_name(normal_path(self.path).name)

    @property
    def shown_size(self) -> str:
        of_whole = f" of {file_size(self.whole)}" if self.size < self.whole else ""
        return file_size(self.size) + of_whole


@dataclass(frozen=True)
class Document:
    """`raw` is the file as it is: its own line ends, and damaged bytes as lone surrogates.

    Edits are spliced into it, so saving alters nothing that the user did not touch. With a
    `stream`, the corpus is that, and `raw` only a preview.
    """

    name: str
    raw: str
    options: ReadOptions = field(default_factory=ReadOptions)
    encoding: str = "utf-8"
    mark: bytes = b""
    paths: tuple[Path, ...] = ()
    files: tuple[Path, ...] = ()  # that were read, those inside folders too
    sources: tuple[SourceShare, ...] = ()  # one for each of `paths`
    digest: str = ""
    stream: Corpus | None = None
    held: str = ""  # the whole of a previewed text that is in no file
    fields: tuple[str, ...] = ()  # that its records offer
    notices: tuple[str, ...] = ()
    beyond_version_1: bool = False  # a version 1 project could mean another text by its files

    @property
    def editable(self) -> bool:
        return self.stream is None

    @cached_property
    def shown(self) -> str:
        """The text for an editor: one character for each of `raw`'s, except that CRLF is one."""
        text = self.raw
        for line_break in _BREAKS:
            text = text.replace(line_break, "\n") if line_break[0] in text else text
        return _SURROGATE.sub("\ufffd", text) if _has_surrogates(text) else text

    def edited(self, shown: str) -> "Document":
        old = self.shown
        start, tail = changed_part(old, shown)
        line_end = next((end for end in ("\r\n", "\n", "\r") if end in self.raw), "\n")
        before = self.raw[: self._raw_offset(start)]
        typed = shown[start : len(shown) - tail].replace("\n", line_end)
        after = self.raw[self._raw_offset(len(old) - tail) :]
        # A lone CR must not meet an LF, or two line ends would become one.
        if before.endswith("\r") and (typed + after).startswith("\n"):
            before += "\n"
        if typed.endswith("\r") and after.startswith("\n"):
            typed += "\n"
        return replace(self, raw=before + typed + after)

    def _raw_offset(self, offset: int) -> int:
        """Where an offset in `shown` lies in `raw`: one further for each CRLF before it."""
        crlf = self.raw.find("\r\n")
        while 0 <= crlf < offset:
            offset += 1
            crlf = self.raw.find("\r\n", crlf + 2)
        return offset

    def corpus(self) -> tuple[Corpus, list[str]]:
        """What to train on, and the notices about a table's lines."""
        if self.stream:
            return self.stream, []
        text = _DAMAGED.sub(_replacement, self.raw) if _has_surrogates(self.raw) else self.raw
        if self.options.counts:
            rows, notices = parse_table(text)
            return Corpus.of_counts(rows), notices
        if not self.options.keep_line_ends:
            text = text_with_lf(text)
        return Corpus.of_text(text), []

    def to_bytes(self) -> bytes:
        try:
            return self.mark + self.raw.encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            raise BpeVizError(
                f"{encoding_name(self.encoding)}, this corpus's encoding, cannot hold "
                f"{self.raw[error.start]!r}."
            ) from None


def _has_surrogates(text: str) -> bool:
    """Encoding tells many times sooner than a search."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _replacement(damaged: re.Match[str]) -> str:
    """The same U+FFFD that a file too large to edit gets."""
    return damaged[0].encode(errors="surrogateescape").decode(errors="replace")


def fits_editor(text: str) -> bool:
    if (
        len(text) > limits.EDITABLE_BYTES
        or len(text.encode(errors="replace")) > limits.EDITABLE_BYTES
    ):
        return False
    return max(map(len, text.replace("\r", "\n").split("\n"))) <= limits.EDITABLE_LINE


def preview_of(text: str) -> str:
    return text[: limits.EDITABLE_LINE]


def typed_document(name: str, text: str, options: ReadOptions) -> Document:
    """A text that came from no file. Past the editor's limits it is shown as a preview."""
    document = Document(name, text, options)
    if fits_editor(text):
        return document
    corpus, _ = document.corpus()
    return replace(document, raw=preview_of(text), stream=corpus, held=text)
