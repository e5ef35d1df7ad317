"""Bytes to text. A file is UTF-8, unless a byte order mark or the user names another encoding."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.files.binary import refuse_known_binary, refuse_nul_bytes
from bpe_viz.files.questions import UnknownEncoding
from bpe_viz.files.source import Source

_MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-32-le": codecs.BOM_UTF32_LE,  # starts like UTF-16's, so it is tried first
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
_USUAL_NAMES = {"cp932": "Shift-JIS", "cp949": "EUC-KR", "cp950": "Big5", "cp874": "Windows-874"}
EXCERPT_BYTES = 2000
_BYTES_BEFORE_DAMAGE = 200  # in an excerpt


class Decoded(NamedTuple):
    """A source whose encoding is settled."""

    source: Source
    encoding: str
    mark: bytes  # the byte order mark that it starts with
    size: int
    damaged_line: int  # the line of the first byte that is not valid, or 0 if there is none
    excerpt: bytes

    @property
    def notices(self) -> tuple[str, ...]:
        if not self.damaged_line:
            return ()
        return (
            f"{self.source.name} has bytes that are not valid {encoding_name(self.encoding)}, "
            f"first on line {self.damaged_line:,}. U+FFFD takes their place.",
        )

    def _bytes(self) -> Iterator[bytes]:
        blocks = self.source.blocks(self.size)
        return chain([next(blocks, b"")[len(self.mark) :]], blocks)

    def texts(self, errors: str = "replace") -> Iterator[str]:
        try:
            yield from codecs.iterdecode(self._bytes(), self.encoding, errors)
        except UnicodeError as error:  # a few codecs cannot replace what they do not understand
            name = encoding_name(self.encoding)
            raise BpeVizError(f"{self.source.name} is not {name}: {error}.") from None

    def utf8_blocks(self) -> Iterator[bytes]:
        if self.encoding == "utf-8" and not self.damaged_line:
            return self._bytes()
        return (text.encode(errors="replace") for text in self.texts())

    def lines(self) -> Iterator[str]:
        """Each line keeps its end. Unlike with `splitlines`, U+2028 and its like end none."""
        blocks = whole_lines(self.utf8_blocks())
        return chain.from_iterable(io.StringIO(block.decode(), newline="") for block in blocks)


def encoding_name(encoding: str) -> str:
    if encoding in _USUAL_NAMES:
        return _USUAL_NAMES[encoding]
    name = regex.sub(r"^ISO(?=\d)", "ISO-", encoding.upper().replace("_", "-"))
    return regex.sub(r"^CP(125\d)", r"Windows-\1", name)


def known_encoding(encoding: str) -> str:
    try:
        b"a".decode(encoding, "replace")  # also refuses codecs such as base64
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise BpeVizError(
            f"Unknown encoding {encoding!r}. Try utf-8, utf-16, windows-1252 or latin-1."
        ) from None
    return f"{name}-le" if name in ("utf-16", "utf-32") else name.removesuffix("-sig")


def decode(
    source: Source,
    encoding: str | None = None,
    progress: Progress | None = None,
    most: int = limits.CORPUS_BYTES,
) -> Decoded:
    """Read the file through once. Damage is refused, unless the encoding was given."""
    blocks = source.blocks(most)
    head = next(blocks, b"")
    refuse_known_binary(source.name, head)
    given = encoding and known_encoding(encoding)
    marked = next((name for name, mark in _MARKS.items() if head.startswith(mark)), None)
    if not (marked or given):
        refuse_nul_bytes(source.name, head)
    encoding, mark = marked or given or "utf-8", _MARKS[marked] if marked else b""
    decoder = codecs.getincrementaldecoder(encoding)()
    size, damaged_line, excerpt = len(mark), 0, head[len(mark) : EXCERPT_BYTES]
    for block in chain(filter(None, [head[len(mark) :]]), blocks, [b""]):
        size += len(block)
        if progress:
            total = source.size if size <= source.size else 0  # unknown if it is compressed
            progress.report("Reading", size, total)
        try:
            # ASCII is valid UTF-8, unless the block before it ended inside a character.
            is_valid = encoding == "utf-8" and block.isascii() and not decoder.getstate()[0]
            if not (damaged_line or is_valid):
                decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            offset = size - len(error.object) + error.start
            damaged_line, excerpt = _line_at(source, offset, encoding), _around(error)
            if not given:
                raise UnknownEncoding(
                    f"{source.name} is not {encoding_name(encoding)}: line {damaged_line:,} has "
                    f"the byte 0x{error.object[error.start]:02X}.",
                    _advice(encoding, is_marked=bool(marked)),
                    excerpt,
                    offered=marked or "cp1252",
                ) from None
        except UnicodeError as error:
            raise BpeVizError(f"{source.name} is not {encoding_name(encoding)}: {error}.") from None
    return Decoded(source, encoding, mark, size, damaged_line, excerpt)


def _advice(encoding: str, is_marked: bool) -> str:
    accept = f"--encoding {encoding} to read each damaged byte as U+FFFD."
    if is_marked:
        return f"Give {accept}"
    return f"Name its encoding, such as --encoding windows-1252, or give {accept}"


def _line_at(source: Source, offset: int, encoding: str) -> int:
    def bytes_before() -> Iterator[bytes]:
        left = offset
        for block in source.blocks(offset + limits.CORPUS_BYTES):
            yield block[:left]
            if (left := left - len(block)) <= 0:
                return

    texts = codecs.iterdecode(bytes_before(), encoding, "replace")
    return 1 + sum(block.count(b"\n") for block in with_lf(map(str.encode, texts)))


def _around(error: UnicodeDecodeError) -> bytes:
    """Return the bytes around the damage, from the start of a line if one is near."""
    data, start = bytes(error.object), max(0, error.start - _BYTES_BEFORE_DAMAGE)
    if start and error.encoding == "utf-8":
        start = data.find(b"\n", start, error.start) + 1 or start
    return data[start : start + EXCERPT_BYTES]


def with_lf(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Turn the line ends CRLF and CR into LF."""
    after_cr = False
    for block in filter(None, blocks):
        if after_cr:
            block = block.removeprefix(b"\n")
        after_cr = block.endswith(b"\r")
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Give the same bytes, in blocks that each end where a line ends."""
    held: list[bytes] = []
    for block in blocks:
        # A CR at the very end may be half of a CRLF.
        if done := max(block.rfind(b"\n"), block.rfind(b"\r", 0, -1)) + 1:
            yield b"".join([*held, block[:done]])
            held = []
        held.append(block[done:])
        if sum(map(len, held)) > limits.STORED_FILE:
            raise BpeVizError("A line is longer than the limit of 256 MB.")
    yield b"".join(held)


def text_with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(
    source: Source, encoding: str | None = None, *, has_flag: bool = False
) -> tuple[str, tuple[str, ...]]:
    """Return a whole file with its line ends as they are, and the notices about it.

    `has_flag` says that the user could name the file's encoding, and should be told so.
    """
    try:
        decoded = decode(source, encoding, most=limits.STORED_FILE)
    except UnknownEncoding as error:
        error.advice = error.advice if has_flag else "Save it as UTF-8."
        raise
    return "".join(decoded.texts()), decoded.notices
