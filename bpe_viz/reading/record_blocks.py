"""One pass over records: the texts of the chosen fields, as blocks of documents."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeAlias

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.text.corpus import WALL
from bpe_viz.reading import fields
from bpe_viz.reading.fields import Record
from bpe_viz.reading.json_records import Records

_Batch: TypeAlias = list[tuple[int, Record]]

_SURROGATE = regex.compile(r"\p{Cs}")
# A sample depends on where blocks end, so another number would change saved projects.
_BLOCK_TEXTS = 100


class RecordPass:
    """The counts and flags are complete once `blocks` has been read to the end."""

    def __init__(self, records: Records, paths: Sequence[str]) -> None:
        self._records, self._paths = records, paths
        self.unseen = set(paths)
        self.filled = self.empty = self.broken = 0
        self.has_nested_value = False

    def blocks(self) -> Iterator[bytes]:
        texts: list[bytes] = []
        for batch in _batches(self._records):
            texts += self._plain_texts(batch) or self._texts(batch)
            whole = len(texts) - len(texts) % _BLOCK_TEXTS
            for start in range(0, whole, _BLOCK_TEXTS):
                yield WALL.join(texts[start : start + _BLOCK_TEXTS]) + WALL
            del texts[:whole]
            if not whole:
                yield b""  # so that a long stretch without text can be cancelled
        if texts:
            yield WALL.join(texts) + WALL

    def _plain_texts(self, batch: _Batch) -> list[bytes]:
        """The short way, if each record has a valid text at the top in the one field."""
        if len(self._paths) > 1:
            return []
        path = self._paths[0]
        try:
            texts = [record[path].encode() for _, record in batch]
        except (KeyError, AttributeError, UnicodeEncodeError):
            return []
        if not all(texts):
            return []
        self.unseen.clear()
        self.filled += len(texts)
        return texts

    def _texts(self, batch: _Batch) -> list[bytes]:
        encoded: list[bytes] = []
        for number, record in batch:
            texts = [text for path in self._paths for text in self._texts_at(record, path, number)]
            self.filled += bool(texts)
            self.empty += not texts
            try:
                encoded += [text.encode() for text in texts]
            except UnicodeEncodeError:
                self.broken += 1
                encoded += [_SURROGATE.sub("\ufffd", text).encode() for text in texts]
        return encoded

    def _texts_at(self, record: Record, path: str, number: int) -> list[str]:
        if not isinstance(record.get(path, ()), str | None):
            if any(isinstance(value, int | float) for value in fields.values_at(record, path)):
                raise BpeVizError(f"On line {number}, the field {path!r} is not a text.")
            self.has_nested_value = self.has_nested_value or path in record
        if texts := fields.texts_at(record, path):
            self.unseen.discard(path)
        return texts


def _batches(records: Records) -> Iterator[_Batch]:
    while True:
        batch: _Batch = []
        try:
            batch.extend(islice(records, _BLOCK_TEXTS))
        except BpeVizError:
            yield batch  # a fault in one of these comes first in the file
            raise
        if not batch:
            return
        yield batch
