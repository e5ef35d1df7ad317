"""Bytes from a file, a gzip file or standard input, with plain messages for what goes wrong."""

import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError

BLOCK = limits.MB
STANDARD_INPUT = Path("-")
_GB = 1024 * limits.MB
_GZIP_SIGNATURE = b"\x1f\x8b\x08"


def explain(error: OSError, name: object) -> BpeVizError:
    if isinstance(error, FileNotFoundError):
        return BpeVizError(f"{name} does not exist.")
    if isinstance(error, IsADirectoryError):
        return BpeVizError(f"{name} is a folder, not a file.")
    return BpeVizError(f"{name} cannot be read: {(error.strerror or str(error)).lower()}.")


def too_large(name: str, most: int) -> BpeVizError:
    limit = f"{most // _GB} GB" if most >= _GB else f"{most // limits.MB} MB"
    return BpeVizError(f"{name} is larger than the limit of {limit}.")


@dataclass(frozen=True)
class Source:
    """Can be read any number of times, and gives the same bytes each time or an error."""

    name: str
    path: Path | None = None
    data: bytes = b""  # what came through a pipe
    size: int = 0  # as stored, so before a gzip file is unpacked
    modified_ns: int = 0

    @staticmethod
    def of(path: Path, most: int) -> "Source":
        name = os.fsencode(path).decode("utf-8", "replace")
        try:
            if path == STANDARD_INPUT:
                return Source._drained("standard input", sys.stdin.buffer, most)  # type: ignore[arg-type]
            status = path.stat()
            if not stat.S_ISREG(status.st_mode):
                with path.open("rb") as stream:
                    return Source._drained(name, stream, most)
        except OSError as error:
            raise explain(error, name) from None
        except BpeVizError:
            raise
        except ValueError:
            raise BpeVizError(f"{name!r} is not a possible file name.") from None
        if status.st_size > most:
            raise too_large(name, most)
        return Source(name, path.absolute(), size=status.st_size, modified_ns=status.st_mtime_ns)

    @staticmethod
    def _drained(name: str, stream: io.BufferedIOBase, most: int) -> "Source":
        held = io.BytesIO()
        while block := stream.read(BLOCK):
            held.write(block)
            if held.tell() > most:
                raise too_large(name, most)
            if not block.strip(b"\0"):  # an endless device; this much is enough to refuse it
                break
        return Source(name, data=held.getvalue(), size=held.tell())

    @property
    def suffix(self) -> str:
        """In lower case, and the one before `.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def _opened(self) -> Iterator[io.BufferedIOBase]:
        with self.path.open("rb") if self.path else io.BytesIO(self.data) as stream:
            if self.path:
                status = os.fstat(stream.fileno())
                if (status.st_size, status.st_mtime_ns) != (self.size, self.modified_ns):
                    raise BpeVizError(f"{self.name} has changed since it was read. Open it again.")
            zipped = stream.read(len(_GZIP_SIGNATURE)) == _GZIP_SIGNATURE
            stream.seek(0)
            yield gzip.GzipFile(fileobj=stream) if zipped else stream

    def blocks(self, most: int = limits.CORPUS_BYTES) -> Iterator[bytes]:
        size = 0
        try:
            with self._opened() as stream:
                while block := stream.read(BLOCK):
                    size += len(block)
                    if size > most:
                        raise too_large(self.name, most)
                    yield block
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise BpeVizError(f"{self.name} is a damaged or incomplete gzip file.") from None
        except OSError as error:
            raise explain(error, self.name) from None
