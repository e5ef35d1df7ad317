"""Finding a file's encoding, and reading it as clean UTF-8."""

import codecs
import hashlib
import io
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import regex

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.wording import plural
from bpe_viz.reading.binary import refuse_known_binary, unmarked_utf16
from bpe_viz.reading.guessing import extended_sample, guess_encoding
from bpe_viz.reading.source import Source

_MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-32-le": codecs.BOM_UTF32_LE,  # starts like UTF-16's, so it is tried first
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
_BELOW_LEAD_BYTES = bytes(range(0xC0))
_NO_BREAK_SPACES = ("\N{NO-BREAK SPACE}".encode(), "\N{NARROW NO-BREAK SPACE}".encode())
# ISO-2022 is all ASCII bytes, and so valid UTF-8. These escapes switch it to two bytes a character.
_TWO_BYTE_ESCAPE = regex.compile(rb"\x1b\$(?:[@AB]|\([CDOPQ]|\)C)")
_ESCAPED_ENCODINGS = (
    "iso2022_jp",
    "iso2022_jp_ext",
    "iso2022_kr",
    "iso2022_jp_2",
    "iso2022_jp_2004",
)
_USUAL_NAMES = {"cp932": "Shift-JIS", "cp949": "EUC-KR", "cp950": "Big5", "cp874": "Windows-874"}


class Decoded(NamedTuple):
    """A source whose encoding is settled."""

    source: Source
    encoding: str
    mark: bytes  # the byte order mark that it starts with
    size: int
    digest: str
    clean: bool  # valid UTF-8 as it stands
    notices: tuple[str, ...]
    guessed: bool = False

    def _bytes(self) -> Iterator[bytes]:
        blocks = self.source.blocks(self.size)
        return chain([next(blocks, b"")[len(self.mark) :]], blocks)

    def texts(self, errors: str = "replace") -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(self.encoding)(errors)
        try:
            yield from map(decoder.decode, self._bytes())
            yield decoder.decode(b"", final=True)
        except UnicodeError as error:
            name = encoding_name(self.encoding)
            raise BpeVizError(f"{self.source.name} is not {name}: {error}.") from None

    def lines(self) -> Iterator[str]:
        """With their ends. Unlike `splitlines`, not at U+2028 and its like."""
        return chain.from_iterable(self._lines_by_block())

    def line_batches(self, size: int) -> Iterator[list[str]]:
        """The same lines, about `size` characters at a time."""
        for block in self._lines_by_block():
            while batch := block.readlines(size):
                yield batch

    def _lines_by_block(self) -> Iterator[io.StringIO]:
        held: list[str] = []
        for text in self.texts():
            if "\n" not in text and "\r" not in text:
                held.append(text)
                if sum(map(len, held)) > limits.STORED_FILE:
                    raise BpeVizError("A line is longer than the limit of 256 MB.")
                continue
            text = "".join([*held, text])
            # A CR at the very end may be half of a CRLF.
            done = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
            yield io.StringIO(text[:done], newline="")
            held = [text[done:]]
        yield io.StringIO("".join(held), newline="")

    def utf8_blocks(self) -> Iterator[bytes]:
        return self._bytes() if self.clean else (t.encode(errors="replace") for t in self.texts())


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
    return name.removesuffix("-sig")


@dataclass
class _Utf8Check:
    """What one pass over the bytes shows about reading them as UTF-8."""

    offset: int = 0
    multibyte: int = 0
    damaged: int = 0
    first_damage: int = 0
    sample: bytes = b""  # from the first damaged block on, to guess an encoding from
    has_escapes: bool = False
    tail: bytes = b""  # in which an escape may have started
    held: bytes = b""  # the start of a character that the next block completes

    def add(self, block: bytes) -> None:
        """An empty block is the end."""
        data, final = self.held + block, not block
        used = len(data)
        if not data.isascii():
            text, used = codecs.utf_8_decode(data, "ignore", final)
            valid = text.encode()
            lead_bytes = valid.translate(None, delete=_BELOW_LEAD_BYTES)
            self.multibyte += len(lead_bytes)
            if len(valid) < used:
                self._note_damage(data[:used], used - len(valid))
        elif b"\x1b" in data or b"\x1b" in self.tail:
            self.has_escapes = self.has_escapes or bool(_TWO_BYTE_ESCAPE.search(self.tail + data))
        if self.damaged:
            self.sample = extended_sample(self.sample, data[:used])
        self.offset, self.held, self.tail = self.offset + used, data[used:], data[-3:]

    def _note_damage(self, data: bytes, damaged: int) -> None:
        try:
            data.decode()
        except UnicodeDecodeError as error:
            if not self.damaged:
                self.first_damage = self.offset + error.start
        self.damaged += damaged


def decode(
    source: Source,
    encoding: str | None = None,
    monitor: Monitor | None = None,
    most: int = limits.CORPUS_BYTES,
) -> Decoded:
    name, blocks = source.name, source.blocks(most)
    head = next(blocks, b"")
    refuse_known_binary(name, head)
    marked = next((e for e, mark in _MARKS.items() if head.startswith(mark)), None)
    notices = []
    if encoding:
        encoding = known_encoding(encoding)
        if encoding in ("utf-16", "utf-32"):
            encoding = marked if marked and marked.startswith(encoding) else f"{encoding}-le"
    elif marked:
        encoding = marked
        notices.append(f"{name} was read as {encoding_name(marked)}, without its byte order mark.")
    elif encoding := unmarked_utf16(name, head):
        notices.append(f"{name} looks like {encoding_name(encoding)} and was read as that.")

    utf8, digest, size = _Utf8Check(), hashlib.sha256(), 0
    for block in chain([head], blocks, [b""]):
        size += len(block)
        if monitor:
            total = source.size if size <= source.size else 0  # unknown if it is compressed
            monitor.report("Reading", size, total)
        digest.update(block)
        if encoding in (None, "utf-8"):
            utf8.add(block)

    guess = None
    if encoding is None and utf8.damaged and utf8.multibyte <= utf8.damaged:
        guess = guess_encoding(utf8.sample)
    elif encoding is None and utf8.has_escapes and not utf8.multibyte:
        guess = _escaped_encoding(source, most, monitor)
        if not guess:
            notices.append(
                f"{name} has escapes of ISO-2022, but is not valid as that and was read as UTF-8. "
                "If letters look wrong, choose the encoding ISO-2022-JP."
            )
    if guess:
        encoding = guess
        notices.append(
            f"{name} is not UTF-8 and was read as {encoding_name(encoding)}. "
            "If letters look wrong, choose another encoding."
        )
    elif utf8.damaged:
        notices.append(
            f"{name} is UTF-8 with {plural(utf8.damaged, 'damaged byte')}, the first at offset "
            f"{utf8.first_damage}. U+FFFD takes their place."
        )
    encoding = encoding or "utf-8"
    mark = _MARKS[encoding] if encoding == marked else b""
    clean = encoding == "utf-8" and not utf8.damaged
    return Decoded(
        source, encoding, mark, size, digest.hexdigest(), clean, tuple(notices), bool(guess)
    )


def plain_utf8(source: Source) -> Decoded | None:
    """The short way to `decode` what is in memory, not compressed, and gives no cause for doubt."""
    data = source.data
    if b"\0" in data or b"\x1b" in data or data.startswith(codecs.BOM_UTF8):
        return None
    try:
        data.decode()
    except UnicodeDecodeError:
        return None
    refuse_known_binary(source.name, data)
    digest = hashlib.sha256(data).hexdigest()
    return Decoded(source, "utf-8", b"", len(data), digest, clean=True, notices=())


def _escaped_encoding(source: Source, most: int, monitor: Monitor | None) -> str | None:
    """The kind of ISO-2022 that reads the whole file."""
    for encoding in _ESCAPED_ENCODINGS:
        with suppress(UnicodeError):
            for _ in codecs.iterdecode(source.blocks(most), encoding):
                if monitor:
                    monitor.check()
            return encoding
    return None


def with_lf(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """CRLF and CR become LF."""
    after_cr = False
    for block in filter(None, blocks):
        if after_cr:
            block = block.removeprefix(b"\n")
        after_cr = block.endswith(b"\r")
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def text_with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def text_notices(name: str, blocks: Iterable[bytes], keep_line_ends: bool) -> list[str]:
    """Notices about what a text holds that is changed, or that explains odd tokens."""
    has_cr = decomposed = no_break = False
    for block in blocks:
        has_cr = has_cr or b"\r" in block
        if not block.isascii():
            no_break = no_break or _holds_any(block, _NO_BREAK_SPACES)
            decomposed = decomposed or _has_decomposed_accent(block)
    if not (has_cr or decomposed or no_break):
        return []
    found = [
        (has_cr and not keep_line_ends, "has CR or CRLF line ends, which were read as LF."),
        (decomposed, "has decomposed accents: to BPE, e plus a combining accent is not é."),
        (no_break, "has no-break spaces: they look like spaces, but make other tokens."),
    ]
    return [f"{name} {message}" for applies, message in found if applies]


def _holds_any(block: bytes, parts: Iterable[bytes]) -> bool:
    """A single byte is looked for many times faster, and mostly settles it."""
    return any(part[0] in block and part in block for part in parts)


def _has_decomposed_accent(block: bytes) -> bool:
    # These lead bytes start the combining accents, and Japanese voicing marks.
    if not _holds_any(block, (b"\xcc", b"\xe3\x82\x99", b"\xe3\x82\x9a")):
        return False
    accented = regex.findall(r".[\u0300-\u033f\u3099\u309a]", block.decode("utf-8", "ignore"))
    return any(unicodedata.normalize("NFC", pair) != pair for pair in set(accented))


def read_text(source: Source, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """A whole file with its line ends as they are, and the notices about it."""
    decoded = decode(source, encoding, most=limits.STORED_FILE)
    return "".join(decoded.texts()), decoded.notices
