"""The compressed formats that are read as a stream: told by content, and written by name."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable
from typing import IO, NamedTuple

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SIGNATURE_BYTES = 10
# gzip and bzip2 also raise an OSError that has no number.
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)


class Compression(NamedTuple):
    name: str
    suffix: str
    signature: bytes
    open: Callable[[IO[bytes]], io.BufferedIOBase]
    compress: Callable[[bytes], bytes]


def _open_zstd(stream: IO[bytes]) -> io.BufferedIOBase:
    # Large data sets are often packed with --long, whose window is refused by default.
    window = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdFile(stream, options={window: window.bounds()[1]})


GZIP = Compression(
    "gzip",
    ".gz",
    rb"\x1f\x8b\x08",
    lambda stream: gzip.GzipFile(fileobj=stream),
    lambda data: gzip.compress(data, 6, mtime=0),
)
COMPRESSIONS = (
    GZIP,
    Compression("bzip2", ".bz2", rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", bz2.BZ2File, bz2.compress),
    Compression("xz", ".xz", rb"\xfd7zXZ\x00", lzma.LZMAFile, lzma.compress),
    # The second signature is a skippable frame, with which pzstd starts.
    Compression("Zstandard", ".zst", rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18", _open_zstd, zstd.compress),
)
_ANY_SIGNATURE = re.compile(b"|".join(kind.signature for kind in COMPRESSIONS))
_ANY_SUFFIX = tuple(kind.suffix for kind in COMPRESSIONS)


def compression_of(head: bytes) -> Compression | None:
    if not _ANY_SIGNATURE.match(head):
        return None
    return next((kind for kind in COMPRESSIONS if re.match(kind.signature, head)), None)


def compression_named(name: str) -> Compression | None:
    if not name.lower().endswith(_ANY_SUFFIX):
        return None
    return next(kind for kind in COMPRESSIONS if name.lower().endswith(kind.suffix))
