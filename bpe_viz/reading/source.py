"""Bytes from a file, compressed or not, or standard input, with plain messages for faults."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from bpe_viz.core import limits
from bpe_viz.core.errors import BpeVizError
from bpe_viz.reading.compression import DAMAGE, SIGNATURE_BYTES, compression_named, compression_of

BLOCK = limits.MB
STANDARD_INPUT = Path("-")
_GB = 1024 * limits.MB
_BUFFER = 1 << 13


class TooLarge(BpeVizError):
    """Past a limit of size."""


def explain(error: OSError, name: object) -> BpeVizError:
    if isinstance(error, FileNotFoundError):
        return BpeVizError(f"{name} does not exist.")
    if isinstance(error, IsADirectoryError):
        return BpeVizError(f"{name} is a folder, not a file.")
    return BpeVizError(f"{name} cannot be read: {(error.strerror or str(error)).lower()}.")


def too_large(name: str, most: int) -> BpeVizError:
    limit = f"{most // _GB} GB" if most >= _GB else f"{most // limits.MB} MB"
    return TooLarge(f"{name} is larger than the limit of {limit}.")


@dataclass(frozen=True)
class Source:
    """Can be read any number of times, and gives the same bytes each time or an error."""

    name: str
    path: Path | None = None
    data: bytes = b""  # what came through a pipe
    size: int = 0  # as stored, so before a compressed file is unpacked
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
        """In lower case, and the one before `.gz` and its like."""
        name = self.path or Path(self.name)
        suffix = Path(name.stem).suffix if compression_named(self.name) else name.suffix
        return suffix.lower()

    @contextmanager
    def stored(self) -> Iterator[IO[bytes]]:
        """The bytes as they are stored, not unpacked."""
        try:
            with open(self.path, "rb", _BUFFER) if self.path else io.BytesIO(self.data) as stream:
                if self.path:
                    status = os.fstat(stream.fileno())
                    if (status.st_size, status.st_mtime_ns) != (self.size, self.modified_ns):
                        raise BpeVizError(
                            f"{self.name} has changed since it was read. Open it again."
                        )
                yield stream
        except OSError as error:
            raise explain(error, self.name) from None

    def signature(self) -> bytes:
        with self.stored() as stream:
            return stream.read(SIGNATURE_BYTES)

    def blocks(self, most: int = limits.CORPUS_BYTES) -> Iterator[bytes]:
        size = 0
        with self.stored() as stored:
            compression = compression_of(stored.read(SIGNATURE_BYTES))
            stored.seek(0)
            # Making room for a whole block takes longer than reading a small file.
            step = min(BLOCK, _BUFFER) if 0 < self.size < _BUFFER and not compression else BLOCK
            try:
                with compression.open(stored) if compression else stored as stream:
                    while block := stream.read(step):
                        size += len(block)
                        if size > most:
                            raise too_large(self.name, most)
                        yield block
            except (OSError, *DAMAGE) as error:
                if compression is None or getattr(error, "errno", None):
                    raise
                raise BpeVizError(
                    f"{self.name} is a damaged or incomplete {compression.name} file."
                ) from None
