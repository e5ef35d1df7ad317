"""The compressed formats. A file is unpacked by what it holds, and packed by its name."""

import gzip
import io
import re
import sys
import zlib
from importlib import import_module
from types import ModuleType
from typing import IO, Any, NamedTuple

from bpe_viz.core.support.errors import BpeVizError

SIGNATURE_BYTES = 10
_PACKED_AT_ONCE = 1 << 16


class _Streams(io.RawIOBase):
    """The bytes of every stream in a file, one stream after the other.

    Python's own readers for bzip2 and xz stop without a word at padding or at a damaged stream.
    """

    def __init__(self, stored: IO[bytes], kind: "Compression") -> None:
        self._stored, self._kind = stored, kind
        self._decompressor = kind.decompressor()

    def readable(self) -> bool:
        return True

    def _next_stream(self) -> bytes:
        """Return the next stream's first bytes, or none at the end. Zeros before it are padding."""
        packed: bytes = self._decompressor.unused_data.lstrip(b"\0")
        while not packed and (more := self._stored.read(_PACKED_AT_ONCE)):
            packed = more.lstrip(b"\0")
        return packed

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self._decompressor.eof:
                if not (packed := self._next_stream()):
                    return 0
                self._decompressor = self._kind.decompressor()
            elif self._decompressor.needs_input:
                packed = self._stored.read(_PACKED_AT_ONCE)
                if not packed:
                    raise EOFError
            data = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)


class Compression(NamedTuple):
    name: str
    suffix: str
    signature: bytes
    module_name: str

    @property
    def module(self) -> ModuleType:
        """Import the module only now, since Python can be built without it."""
        try:
            return import_module(self.module_name)
        except ImportError:
            raise BpeVizError(
                f"This Python was built without {self.module_name}, so it cannot read or write "
                f"{self.suffix} files. Use a file that is unpacked, or packed as .gz."
            ) from None

    @property
    def damage(self) -> tuple[type[Exception], ...]:
        """Return the errors that a damaged file raises, besides an OSError without a number."""
        own = (getattr(self.module, name, None) for name in ("LZMAError", "ZstdError"))
        return (EOFError, zlib.error, *filter(None, own))

    def decompressor(self) -> Any:
        module = self.module
        if self is not _ZSTD:
            return module.BZ2Decompressor() if self is _BZIP2 else module.LZMADecompressor()
        # Large data sets are often packed with --long, whose window is refused by default.
        window = module.DecompressionParameter.window_log_max
        return module.ZstdDecompressor(options={window: window.bounds()[1]})

    def open(self, stored: IO[bytes]) -> io.BufferedIOBase:
        if self is GZIP:
            return gzip.GzipFile(fileobj=stored)
        return io.BufferedReader(_Streams(stored, self))

    def compress(self, data: bytes) -> bytes:
        return gzip.compress(data, 6, mtime=0) if self is GZIP else self.module.compress(data)


GZIP = Compression("gzip", ".gz", rb"\x1f\x8b\x08", "gzip")
_BZIP2 = Compression("bzip2", ".bz2", rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)", "bz2")
_ZSTD = Compression(
    "Zstandard",
    ".zst",
    rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18",  # the second is a skippable frame, with which pzstd starts
    "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
)
COMPRESSIONS = (GZIP, _BZIP2, Compression("xz", ".xz", rb"\xfd7zXZ\x00", "lzma"), _ZSTD)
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
