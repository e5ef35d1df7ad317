"""Parquet corpora, a row group at a time. Texts stay in Arrow's arrays until they are blocks.

Importing pyarrow takes a while, so this module is only imported for a Parquet file.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bpe_viz.core.arrays import Array
from bpe_viz.core.errors import BpeVizError
from bpe_viz.core.monitor import Monitor
from bpe_viz.core.text.corpus import WALL
from bpe_viz.reading import fields
from bpe_viz.reading.binary import NotText
from bpe_viz.reading.fields import Record, UnclearField
from bpe_viz.reading.records import SAMPLE_RECORDS, field_notices, refuse_missing
from bpe_viz.reading.source import BLOCK, Source

_MOST_BATCH_ROWS = 16_384


class _Texts(NamedTuple):
    values: Any  # an Arrow array of bytes
    rows: Array  # the row of its batch that each comes from


def _is_list(kind: Any) -> bool:
    types = pa.types
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def _is_string(kind: Any) -> bool:
    types = pa.types
    return bool(types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind))


def _strings_at(array: Any, path: str | None, rows: Array) -> _Texts | None:
    """`fields.texts_at` for a whole column; None unless the path leads straight to strings."""
    if pa.types.is_dictionary(array.type):
        return _strings_at(array.dictionary_decode(), path, rows)
    if _is_list(array.type):
        lengths = array.value_lengths().fill_null(0).to_numpy()
        return _strings_at(array.flatten(), path, np.repeat(rows, lengths))
    if path is None:
        if not _is_string(array.type):
            return None
        array.validate(full=True)  # the reader does not check that it is UTF-8
        values = array.cast(pa.large_binary())
        filled = np.flatnonzero(pc.binary_length(values).fill_null(0).to_numpy())
        return _Texts(values if len(filled) == len(values) else values.take(filled), rows[filled])
    if pa.types.is_struct(array.type):
        members = dict(zip((member.name for member in array.type), array.flatten(), strict=True))
        if path in members:
            return _strings_at(members[path], None, rows)
        for name, member in members.items():
            if path.startswith(f"{name}."):
                return _strings_at(member, path[len(name) + 1 :], rows)
    return None


def _records(batch: Any) -> list[Record]:
    return list(batch.to_pylist(maps_as_pydicts="strict"))


def _texts_at(batch: Any, path: str) -> _Texts:
    if texts := _strings_at(batch.to_struct_array(), path, np.arange(batch.num_rows)):
        return texts
    by_row = [fields.texts_at(record, path) for record in _records(batch)]
    values = pa.array([text for texts in by_row for text in texts], pa.large_binary())
    return _Texts(values, np.repeat(np.arange(len(by_row)), list(map(len, by_row))))


def _block(columns: Sequence[_Texts]) -> bytes:
    """Row after row, with a wall after each text."""
    values = columns[0].values
    if len(columns) > 1:
        order = np.argsort(np.concatenate([texts.rows for texts in columns]), kind="stable")
        values = pa.concat_arrays([texts.values for texts in columns]).take(order)
    if not len(values):
        return b""
    as_one_list = pa.LargeListArray.from_arrays([0, len(values)], values)
    return bytes(pc.binary_join(as_one_list, pa.scalar(WALL, values.type))[0].as_py() + WALL)


class ParquetTexts:
    """The documents in the wanted fields, or else in the obvious one."""

    def __init__(self, source: Source, wanted: Sequence[str]) -> None:
        self._source = source
        self.notices: list[str] = []  # once `checked_blocks` has run
        with self._opened() as file:
            leaves = (file.schema.column(at) for at in range(len(file.schema)))
            self._columns = [leaf.path for leaf in leaves if leaf.logical_type.type == "STRING"]
            self._rows = file.metadata.num_rows
            if not self._rows:
                raise NotText(f"{source.name} is a Parquet table without rows.")
            if not self._columns:
                raise NotText(f"{source.name} is a Parquet table without a column of text.")
            batches = file.iter_batches(SAMPLE_RECORDS, columns=self._columns, use_threads=False)
            self._sample = _records(next(batches))
        self._wanted = wanted
        self.choices = fields.text_fields(self._sample)
        with self._named():
            spelled = (fields.spelled_as_in(self.choices, name) for name in wanted)
            self._paths = tuple(dict.fromkeys(spelled)) or (
                fields.obvious_field(self._sample, self.choices),
            )

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except BpeVizError as error:
            raise UnclearField(f"{self._source.name}: {error}", self.choices) from None

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with self._source.stored() as stream:
            try:
                yield pq.ParquetFile(
                    stream, buffer_size=BLOCK, pre_buffer=False, page_checksum_verification=True
                )
            except (pa.ArrowException, OSError, UnicodeError, KeyError) as error:
                if getattr(error, "errno", None):
                    raise
                cause = str(error).strip().partition("\n")[0].rstrip(".")
                raise BpeVizError(
                    f"{self._source.name} is a damaged or incomplete Parquet file: {cause}."
                ) from None

    def _batches(self) -> Iterator[list[_Texts]]:
        """About a block of text at a time, for each field."""
        tops = {path.partition(".")[0] for path in self._paths}
        columns = [column for column in self._columns if column.partition(".")[0] in tops]
        if not columns:
            return
        with self._opened() as file:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                rows = group.num_rows * BLOCK // max(group.total_byte_size, 1)
                rows = min(max(rows, 1), _MOST_BATCH_ROWS)
                for batch in file.iter_batches(rows, [number], columns, use_threads=False):
                    yield [_texts_at(batch, path) for path in self._paths]

    def blocks(self) -> Iterator[bytes]:
        return map(_block, self._batches())

    def checked_blocks(self) -> Iterator[bytes]:
        """The first reading, which also finds the notices."""
        unseen, filled = set(self._paths), 0
        for columns in self._batches():
            has_text = np.zeros(_MOST_BATCH_ROWS, bool)
            for path, texts in zip(self._paths, columns, strict=True):
                has_text[texts.rows] = True
                if len(texts.rows):
                    unseen.discard(path)
            filled += int(has_text.sum())
            yield _block(columns)
        with self._named():
            refuse_missing([path for path in self._paths if path in unseen], self.choices)
        others = () if self._wanted else self.choices
        notices = field_notices(self._sample, self._paths, others, filled, self._rows - filled)
        self.notices = [f"{self._source.name}: {notice}" for notice in notices]

    def digest(self, monitor: Monitor) -> str:
        digest = hashlib.sha256()
        with self._source.stored() as stream:
            while block := stream.read(BLOCK):
                monitor.report("Reading", stream.tell(), self._source.size)
                digest.update(block)
        return digest.hexdigest()
