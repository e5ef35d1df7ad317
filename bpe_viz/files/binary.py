"""Recognising files that are not text, so that a message can say what they are."""

import re

import regex

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.files.questions import UnknownEncoding

_HEAD_BYTES = 1 << 16
_COPY = "Copy its text into a .txt file, or save it as plain text, and open that."
_UNPACK = "Unpack it and open the text files inside; .gz, .zst, .bz2 and .xz need no unpacking."
_TEXT = "Open a plain text file instead."
_SIGNATURES = [
    (rb"%PDF-\d", "a PDF document", _COPY),
    (rb"PK\x03\x04.*?word/", "a Word document", _COPY),
    (rb"PK\x03\x04.*?xl/", "an Excel workbook", "Save it as CSV and open that."),
    (rb"PK\x03\x04.*?(?:ppt/|opendocument|epub)", "an office document or e-book", _COPY),
    (rb"PK\x03\x04", "a zip archive", _UNPACK),
    (rb"\xd0\xcf\x11\xe0", "a Word or Excel document", _COPY),
    (rb"\{\\rtf1", "a rich text (RTF) document", _COPY),
    (rb"\x89PNG", "a PNG picture", _TEXT),
    (rb"\xff\xd8\xff", "a JPEG picture", _TEXT),
    (rb"GIF8[79]a.{0,8}[\x00-\x08\x80-\xff]", "a GIF picture", _TEXT),
    (rb"II\*\x00|MM\x00\*|RIFF....WEBP", "a picture", _TEXT),
    (rb"RIFF....(?:WAVE|AVI)|\x00...ftyp|ID3[\x02-\x04]|OggS\x00", "a sound or video file", _TEXT),
    (rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!\x1a", "a compressed archive", _UNPACK),
    (rb".{257}ustar[\x00 ]{1,2}(?:00|\x00)", "a tar archive", _UNPACK),
    (rb"PAR1\x15", "a Parquet table", "Open it as a corpus of text, and uncompressed."),
    (rb"SQLite format 3\x00", "an SQLite database", "Export it as CSV and open that."),
    (rb"GGUF(?:.\x00{3}|\x00{3}.)", "a GGUF model", "Open it as a tokenizer, not as a corpus."),
    (rb"\x7fELF", "a program", _TEXT),
    (
        rb"\n[\x0e\x0f]\n.{1,6}?(?:<unk>|<pad>|<s>)",
        "a binary SentencePiece model",
        "Open the model's tokenizer.json instead.",
    ),
]
_ANY_SIGNATURE = re.compile(b"|".join(signature for signature, *_ in _SIGNATURES), re.DOTALL)


class NotText(BpeVizError):
    """Such a file is skipped, with a notice, when it only came along in a folder."""


def refuse_known_binary(name: str, head: bytes) -> None:
    if not _ANY_SIGNATURE.match(head[:_HEAD_BYTES]):
        return
    for signature, kind, advice in _SIGNATURES:
        if re.match(signature, head[:_HEAD_BYTES], re.DOTALL):
            raise NotText(f"{name} is {kind}, not plain text. {advice}")


def refuse_nul_bytes(name: str, head: bytes) -> None:
    """A file with NUL bytes throughout may be valid UTF-8, but was never written as that.

    It is binary, or it is UTF-16 without a byte order mark, which no folder may leave out.
    """
    head = head[:_HEAD_BYTES]
    if b"\0" not in head:
        return
    even, odd = head[0::2].count(0), head[1::2].count(0)
    nuls = even + odd
    if nuls < 3:
        return
    on_one_side = min(even, odd) * 10 <= max(even, odd)
    if on_one_side and nuls * 20 > len(head):
        encoding = "utf-16-be" if even > odd else "utf-16-le"
        text = head.decode(encoding, "replace")
        unprintable = regex.findall(r"[^\P{C}\s\p{Cf}]|\ufffd", text)
        if len(unprintable) * 50 <= len(text):
            raise UnknownEncoding(
                f"{name} is not UTF-8: it has NUL bytes from line 1 on, as UTF-16 does.",
                f"Name its encoding, such as --encoding {encoding}.",
                head[:2000],
                offered=encoding,
            )
    # Random bytes have few NULs, but many other control bytes; text with a stray NUL has not.
    controls = len(regex.findall(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]", head))
    if controls * 12 > len(head) and (controls > 12 or len(head) < 16):
        raise NotText(f"{name} is binary, not text: it has NUL bytes throughout. {_TEXT}")
