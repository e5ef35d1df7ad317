"""The header of a GGUF file: a list of keys with typed values, in front of the model's weights.

    "GGUF"  version  number of tensors  number of keys  (key, type, value)...  the tensors...

A string is its length and its bytes. An array is a type, a count and the values. Every length is
checked before anything is read for it, and reading ends with the last key.
"""

import os
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

import regex

from bpe_viz.core.support import limits
from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.core.support.wording import shortened
from bpe_viz.files.source import Source

T = TypeVar("T")

# The version is a small number in either byte order, which tells the file from a text about GGUF.
_START = regex.compile(rb"(?s)GGUF(?:.\0\0\0|\0\0\0.)")
_STRING, _ARRAY = 8, 9
_NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_MOST_KEYS, _MOST_TENSORS = 1 << 16, 1 << 24
_MOST_VALUES = 8 * limits.TOKENS  # in all arrays together
_BATCH = 8192  # strings between two looks at whether the user has cancelled


class CutOff(BpeVizError):
    """The file ends before its header does."""


def starts_as_gguf(data: bytes) -> bool:
    return bool(_START.match(data))


def is_gguf(path: Path) -> bool:
    """Tell by a file's first bytes. Ollama, for one, keeps these files without a suffix."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as stream:
            return starts_as_gguf(stream.read(8))
    except OSError:
        return False  # whatever reads the file next says why it cannot


@dataclass(frozen=True)
class Header:
    """The values by their keys. Strings are `bytes`, since a token need not be valid UTF-8."""

    values: Mapping[str, Any]

    def get(self, key: str, kind: type[T], default: T) -> T:
        value = self.values.get(key, default)
        if type(value) is not kind:
            raise _wrong_type(key)
        return value

    def text(self, key: str) -> str:
        try:
            return self.get(key, bytes, b"").decode()
        except UnicodeDecodeError:
            raise BpeVizError(f"Its {shortened(key, 60)} is not valid UTF-8.") from None

    def array(self, key: str, *kinds: type) -> list[Any]:
        items: list[Any] = self.get(key, list, [])
        if items and type(items[0]) not in kinds:
            raise _wrong_type(key)
        return items


def _wrong_type(key: str) -> BpeVizError:
    return BpeVizError(f"Its {shortened(key, 60)} has a value of the wrong type.")


def _absurd(count: int, what: str) -> BpeVizError:
    return BpeVizError(f"Its GGUF header is damaged: it claims {count:,} {what}.")


class _Reader:
    def __init__(self, stream: IO[bytes], size: int, order: str, progress: Progress) -> None:
        self._stream, self._size, self._order, self._progress = stream, size, order, progress
        self._done, self._values = stream.tell(), 0
        self._length = struct.Struct(order + "Q")

    def _take(self, length: int) -> bytes:
        self._done += length
        if self._done > limits.STORED_FILE:
            raise _absurd(self._done, "bytes for itself")
        if self._done > self._size or len(data := self._stream.read(length)) < length:
            raise CutOff(
                f"Its GGUF header is cut off: the file ends after {self._size:,} bytes. "
                "The download may be incomplete."
            )
        return data

    def numbers(self, layout: str) -> tuple[Any, ...]:
        layout = self._order + layout
        return struct.unpack(layout, self._take(struct.calcsize(layout)))

    def string(self) -> bytes:
        return self._take(self._length.unpack(self._take(8))[0])

    def _values_of(self, kind: int, count: int) -> list[Any]:
        if kind in _NUMBERS:
            return list(self.numbers(f"{count}{_NUMBERS[kind]}"))
        if kind != _STRING:
            raise BpeVizError(f"Its GGUF header is damaged: a value has the unknown type {kind}.")
        strings: list[bytes] = []
        for done in range(0, count, _BATCH):
            self._progress.check()
            strings += [self.string() for _ in range(min(_BATCH, count - done))]
        return strings

    def value(self, key: str) -> Any:
        [kind] = self.numbers("I")
        if kind != _ARRAY:
            return self._values_of(kind, 1)[0]
        kind, count = self.numbers("IQ")
        self._values += count
        if self._values > _MOST_VALUES:
            raise _absurd(count, f"entries for {shortened(key, 60)!r}")
        return self._values_of(kind, count)


def read_header(source: Source, progress: Progress) -> dict[str, Any]:
    with source.stored() as stream:
        start = stream.read(8)
        order = "<" if start[4] else ">"
        [version] = struct.unpack(order + "I", start[4:])
        if version not in (2, 3):
            raise BpeVizError(f"It is GGUF of version {version}. Versions 2 and 3 can be opened.")
        reader = _Reader(stream, source.size, order, progress)
        tensors, keys = reader.numbers("QQ")
        if tensors > _MOST_TENSORS:
            raise _absurd(tensors, "tensors")
        if keys > _MOST_KEYS:
            raise _absurd(keys, "keys")
        values = {}
        for _ in range(keys):
            key = reader.string().decode(errors="replace")
            if not key or key in values:
                raise BpeVizError("Its GGUF header is damaged: a key is empty or listed twice.")
            values[key] = reader.value(key)
    return values
