"""One pass over records: the texts of the chosen fields, as blocks of documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import regex

from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.text.corpus import WALL
from bpe_viz.reading import fields
from bpe_viz.reading.fields import Batches, Record

_SURROGATE = regex.compile(r"\p{Cs}")


def _not_texts(values: list[Any]) -> list[int]:
    """Return the places of the values that are nested, empty or missing."""
    if set(map(type, values)) == {str} and all(values):
        return []
    return [at for at, value in enumerate(values) if type(value) is not str or not value]


class RecordPass:
    """The counts are complete once `blocks` has been read to the end."""

    def __init__(self, batches: Batches, paths: Sequence[str]) -> None:
        self._batches, self._paths = batches, paths
        self.unseen = set(paths)
        self.filled = self.empty = self.broken = 0

    def blocks(self) -> Iterator[bytes]:
        """Give a block for each batch, also an empty one, so that the pass can be cancelled."""
        for records in self._batches:
            yield WALL.join([*self._encoded(self._texts(records)), b""])

    def _texts(self, records: list[Record]) -> list[str]:
        """Go through the records in order, and through the chosen fields within each."""
        paths = self._paths
        values: list[Any] = [None] * (len(records) * len(paths))
        for column, path in enumerate(paths):
            values[column :: len(paths)] = map(dict.get, records, repeat(path))
        texts: list[str] = []
        gaps, done = [], 0  # a gap is a record's number and a field's that give no text
        for at in _not_texts(values):
            number, column = divmod(at, len(paths))
            nested = fields.texts_at(records[number], paths[column])
            if not nested:
                self._refuse_number(records[number], paths[column], number)
                gaps.append((number, column))
            texts += values[done:at]
            texts += nested
            done = at + 1
        by_column = Counter(column for _, column in gaps)
        self.unseen -= {path for at, path in enumerate(paths) if by_column[at] < len(records)}
        empty = list(Counter(number for number, _ in gaps).values()).count(len(paths))
        self.filled, self.empty = self.filled + len(records) - empty, self.empty + empty
        return texts + values[done:] if done else values

    def _refuse_number(self, record: Record, path: str, at: int) -> None:
        if any(isinstance(value, int | float) for value in fields.values_at(record, path)):
            number = self.filled + self.empty + at + 1
            raise BpeVizError(f"In record {number:,}, the field {path!r} is not a text.")

    def _encoded(self, texts: list[str]) -> list[bytes]:
        try:
            return list(map(str.encode, texts))
        except UnicodeEncodeError:  # a JSON escape can spell half a character
            self.broken += sum(1 for text in texts if _SURROGATE.search(text))
            return [_SURROGATE.sub("\ufffd", text).encode() for text in texts]
