"""Bytes from a file, compressed or not, or standard input, with plain messages for faults."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.wording import cause_of
from bpe_viz.files.compression import SIGNATURE_BYTES, compression_named, compression_of

BLOCK = limits.MB
STANDARD_INPUT = Path("-")
_GB = 1024 * limits.MB
_WINDOWS_INVALID_NAME = 123
_SMALL = 1 << 14


class TooLarge(BpeVizError):
    """A file or a text is larger than a limit allows."""


def shown_name(path: Path | str) -> str:
    """Return the file's name, with U+FFFD for any bytes of it that are not UTF-8."""
    return os.fsencode(path).decode("utf-8", "replace")


def _is_folder_on_windows(error: OSError) -> bool:
    """Windows reports a PermissionError when a folder is opened as a file."""
    opened = getattr(error, "winerror", 0) is None and error.filename
    return isinstance(error, PermissionError) and bool(opened) and os.path.isdir(error.filename)


def explain(error: OSError, name: object) -> BpeVizError:
    if isinstance(error, FileNotFoundError):
        return BpeVizError(f"{name} does not exist.")
    if getattr(error, "winerror", None) == _WINDOWS_INVALID_NAME:
        return BpeVizError(f"{name} does not exist, and Windows allows no such name.")
    if isinstance(error, IsADirectoryError) or _is_folder_on_windows(error):
        return BpeVizError(f"{name} is a folder, not a file.")
    return BpeVizError(f"{name} cannot be read: {cause_of(error)}.")


def too_large(name: str, most: int) -> BpeVizError:
    limit = f"{most // _GB} GB" if most >= _GB else f"{most // limits.MB} MB"
    return TooLarge(f"{name} is larger than the limit of {limit}.")


class Source(NamedTuple):
    """A file that can be read many times. It gives the same bytes each time, or an error."""

    name: str
    path: Path | None = None
    data: bytes = b""  # what came through a pipe, or a small file that is held in memory
    size: int = 0  # as stored, so before a compressed file is unpacked
    modified_ns: int = 0

    @staticmethod
    def of(path: Path, most: int) -> "Source":
        name = shown_name(path)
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

    def held(self) -> "Source":
        """Keep a small file in memory, since opening it again would take longer than reading it."""
        if self.data or not self.path or not 0 < self.size < _SMALL:
            return self
        with self.stored() as stream:
            data = stream.read(self.size + 1)
        if len(data) != self.size:  # some system files report a size that they do not have
            return self
        return Source(self.name, self.path, data, self.size, self.modified_ns)

    @property
    def suffix(self) -> str:
        """Return the name's suffix in lower case. For `a.csv.gz` that is `.csv`."""
        stem, suffix = os.path.splitext(self.name.lower())
        return os.path.splitext(stem)[1] if compression_named(suffix) else suffix

    @contextmanager
    def stored(self) -> Iterator[IO[bytes]]:
        """Open the file as it is stored, without unpacking it."""
        try:
            if self.path and not self.data:
                with open(self.path, "rb") as stream:
                    self._refuse_other(os.fstat(stream.fileno()))
                    yield stream
            else:
                yield io.BytesIO(self.data)
        except OSError as error:
            raise explain(error, self.name) from None

    def refuse_change(self) -> None:
        """Raise an error if the file has changed since it was first read."""
        try:
            if self.path:
                self._refuse_other(os.stat(self.path))
        except OSError as error:
            raise explain(error, self.name) from None

    def _refuse_other(self, status: os.stat_result) -> None:
        if (status.st_size, status.st_mtime_ns) != (self.size, self.modified_ns):
            raise BpeVizError(f"{self.name} has changed since it was read. Open it again.")

    def signature(self) -> bytes:
        if self.data:
            return self.data[:SIGNATURE_BYTES]
        with self.stored() as stream:
            return stream.read(SIGNATURE_BYTES)

    def blocks(self, most: int = limits.CORPUS_BYTES) -> Iterator[bytes]:
        if 0 < len(self.data) <= min(BLOCK, most) and not compression_of(self.data):
            return iter([self.data])
        return self._read_blocks(most)

    def _read_blocks(self, most: int) -> Iterator[bytes]:
        size = 0
        with self.stored() as stored:
            compression = compression_of(stored.read(SIGNATURE_BYTES))
            stored.seek(0)
            damage: tuple[type[Exception], ...] = ()
            if compression:
                damage = (OSError, *compression.damage)
            try:
                with compression.open(stored) if compression else stored as stream:
                    while block := stream.read(BLOCK):
                        size += len(block)
                        if size > most:
                            raise too_large(self.name, most)
                        yield block
            except damage as error:
                if compression is None or getattr(error, "errno", None):
                    raise
                raise BpeVizError(
                    f"{self.name} is a damaged or incomplete {compression.name} file."
                ) from None
