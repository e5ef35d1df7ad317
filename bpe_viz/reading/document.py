"""A corpus as the user has it: a text to edit, or files too large or structured for that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.editing import changed_part
from bpe_viz.reading.decoding import encoding_name
from bpe_viz.reading.tables import parse_table

_DAMAGED = regex.compile(r"[\udc80-\udcff]+")
# A Qt editor turns each of these into a paragraph break.
_BREAKS = regex.compile(r"\r\n|[\r\u2029\ufdd0\ufdd1]")
_SURROGATE = regex.compile(r"\p{Cs}")


@dataclass(frozen=True)
class ReadOptions:
    counts: bool = False
    encoding: str | None = None
    keep_line_ends: bool = False
    field: str | Sequence[str] | None = None  # several are kept as a tuple, and one as a text
    # Read as a version 1 project means it: no chat or nested text, always a header, and
    # exports count as corpus.
    version_1_rules: bool = False

    def __post_init__(self) -> None:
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
        return _SURROGATE.sub("\ufffd", _BREAKS.sub("\n", self.raw))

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
        text = _DAMAGED.sub(_replacement, self.raw)
        if self.options.counts:
            rows, notices = parse_table(text)
            return Corpus.of_counts(rows), notices
        if not self.options.keep_line_ends:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return Corpus.of_text(text), []

    def to_bytes(self) -> bytes:
        try:
            return self.mark + self.raw.encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            raise BpeVizError(
                f"{encoding_name(self.encoding)}, this corpus's encoding, cannot hold "
                f"{self.raw[error.start]!r}."
            ) from None


def _replacement(damaged: regex.Match[str]) -> str:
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
