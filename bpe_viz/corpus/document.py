"""A corpus as the user has it: a text to edit, or files too large or structured for that."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import file_size
from bpe_viz.core.text.corpus import Corpus
from bpe_viz.core.text.editing import changed_part
from bpe_viz.files.decoding import encoding_name, text_with_lf
from bpe_viz.files.options import FileFormat, ReadOptions, normal_path
from bpe_viz.files.source import shown_name

_DAMAGED = re.compile(r"[\udc80-\udcff]+")
# A Qt editor turns each of these into a paragraph break.
_BREAKS = "\r\n", "\r", "\u2029", "\ufdd0", "\ufdd1"
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class SourceShare:
    """What one file or folder that the user gave adds to the corpus, in bytes of text."""

    path: Path
    whole: int
    size: int  # less than `whole` if it is sampled
    weight: int
    counted: int  # the size times its weight, or the weights of the files inside it

    @property
    def name(self) -> str:
        return shown_name(normal_path(self.path).name)

    @property
    def shown_size(self) -> str:
        of_whole = f" of {file_size(self.whole)}" if self.size < self.whole else ""
        return file_size(self.size) + of_whole


@dataclass(frozen=True)
class LanguageTexts:
    """A language's text to train on, and its side of a parallel text."""

    name: str
    text: str
    side: str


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
    files: tuple[Path, ...] = ()  # every file that was read, also those inside folders
    sources: tuple[SourceShare, ...] = ()  # one for each of `paths`
    # How each file was read, unless it was plain UTF-8 and could have been nothing else.
    formats: tuple[tuple[Path, FileFormat], ...] = ()
    digest: str = ""  # of the files' text
    excerpt: bytes = b""  # of the first file, to try other encodings on
    stream: Corpus | None = None
    held: str = ""  # the whole of a previewed text that is in no file
    languages: tuple[LanguageTexts, ...] = ()  # the parts of that text, if it has parallel texts
    fields: tuple[str, ...] = ()  # the text fields that the user can choose from
    notices: tuple[str, ...] = ()

    @property
    def editable(self) -> bool:
        return self.stream is None

    @cached_property
    def shown(self) -> str:
        """Return the text for an editor. It has the characters of `raw`, with each CRLF as one."""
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
        """Convert an offset in `shown` to one in `raw`, where each CRLF takes two."""
        crlf = self.raw.find("\r\n")
        while 0 <= crlf < offset:
            offset += 1
            crlf = self.raw.find("\r\n", crlf + 2)
        return offset

    def corpus(self) -> tuple[Corpus, list[str]]:
        """Return what to train on, and the notices about a count table's lines."""
        if self.stream:
            return self.stream, []
        text = _DAMAGED.sub(_replacement, self.raw) if _has_surrogates(self.raw) else self.raw
        if self.options.counts:
            from bpe_viz.corpus.counts.tables import parse_table  # slow to import

            rows, notices = parse_table(text, self.options.total_row, self.options.headings)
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
    """Encoding the text finds them many times faster than a search does."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _replacement(damaged: re.Match[str]) -> str:
    """Replace damaged bytes with U+FFFD, exactly as in a file that is too large to edit."""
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
    """Make a document of a text that came from no file. One too large to edit gets a preview."""
    document = Document(name, text, options)
    if fits_editor(text):
        return document
    corpus, _ = document.corpus()
    return replace(document, raw=preview_of(text), stream=corpus, held=text)
