"""Parquet corpora, a row group at a time. Texts stay in Arrow's arrays until they are blocks.

Importing pyarrow takes a while, so this module is only imported for a Parquet file.
"""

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
from bpe_viz.reading.fields import Record
from bpe_viz.reading.questions import UnclearField
from bpe_viz.reading.records import SAMPLE_RECORDS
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


def _is_binary(kind: Any) -> bool:
    types = pa.types
    return bool(types.is_binary(kind) or types.is_large_binary(kind) or types.is_binary_view(kind))


def _leaves(kind: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Give the path and the type of each plain value inside a column of this type."""
    if _is_list(kind) or pa.types.is_dictionary(kind):
        yield from _leaves(kind.value_type, path)
    elif pa.types.is_struct(kind):
        for member in kind:
            yield from _leaves(member.type, f"{path}.{member.name}")
    else:
        yield path, kind


def _strings_at(array: Any, path: str | None, rows: Array) -> _Texts | None:
    """`fields.texts_at` for a whole column; None unless the path leads straight to strings."""
    if pa.types.is_dictionary(array.type):
        return _strings_at(array.dictionary_decode(), path, rows)
    if _is_list(array.type):
        lengths = array.value_lengths().fill_null(0).to_numpy()
        return _strings_at(array.flatten(), path, np.repeat(rows, lengths))
    if path is None:
        if not (_is_string(array.type) or _is_binary(array.type)):
            return None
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


def _as_text(value: Any) -> Any:
    """Some programs store text as bytes. Bytes with a NUL among them are a picture or the like."""
    if isinstance(value, bytes):
        return None if b"\0" in value else value.decode(errors="replace")
    if isinstance(value, dict):
        return {key: _as_text(inner) for key, inner in value.items()}
    return list(map(_as_text, value)) if isinstance(value, list) else value


def _records(batch: Any) -> list[Record]:
    """Columns of one name are one field, with several texts."""
    records: list[Record] = [{} for _ in range(batch.num_rows)]
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        values = _as_text(column.to_pylist(maps_as_pydicts="strict"))
        for record, value in zip(records, values, strict=True):
            record[name] = [record[name], value] if name in record else value
    return records


def _texts_at(batch: Any, path: str) -> list[_Texts]:
    """Return the texts of each column that the path leads into."""
    names, found = batch.schema.names, []
    places = [at for at, name in enumerate(names) if name == path]
    for at in places or [at for at, name in enumerate(names) if path.startswith(f"{name}.")]:
        column = batch.select([at])
        texts = _strings_at(column.to_struct_array(), path, np.arange(batch.num_rows))
        if texts is None:
            by_row = [fields.texts_at(record, path) for record in _records(column)]
            values = pa.array([text for texts in by_row for text in texts], pa.large_binary())
            texts = _Texts(values, np.repeat(np.arange(len(by_row)), list(map(len, by_row))))
        found.append(texts)
    return found


def _block(columns: Sequence[_Texts]) -> bytes:
    """Row after row, with a wall after each text."""
    if not columns:
        return b""
    values = columns[0].values
    if len(columns) > 1:
        order = np.argsort(np.concatenate([texts.rows for texts in columns]), kind="stable")
        values = pa.concat_arrays([texts.values for texts in columns]).take(order)
    if not len(values):
        return b""
    as_one_list = pa.LargeListArray.from_arrays([0, len(values)], values)
    return bytes(pc.binary_join(as_one_list, pa.scalar(WALL, values.type))[0].as_py() + WALL)


class ParquetRecords:
    """The schema says which columns can hold text, however many of the first rows are empty."""

    def __init__(self, source: Source) -> None:
        self._source = source
        with self._opened() as file:
            stored = (file.schema.column(at) for at in range(len(file.schema)))
            self._columns = list(dict.fromkeys(leaf.path for leaf in stored if _may_be_text(leaf)))
            if not file.metadata.num_rows:
                raise NotText(f"{source.name} is a Parquet table without rows.")
            if not self._columns:
                raise NotText(f"{source.name} is a Parquet table without a column of text.")
            leaves = [leaf for top in file.schema_arrow for leaf in _leaves(top.type, top.name)]
            batches = file.iter_batches(SAMPLE_RECORDS, columns=self._columns, use_threads=False)
            self.head = _records(next(batches))
        self.binary = [path for path, kind in leaves if _is_binary(kind)]
        self.declared = tuple(path for path, kind in leaves if _is_string(kind))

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

    def batches(self, paths: Sequence[str]) -> Iterator[Any]:
        """Give about a block of text at a time, with the columns that the paths lead into."""
        tops = {path.partition(".")[0] for path in paths}
        columns = [column for column in self._columns if column.partition(".")[0] in tops]
        if not columns:
            return
        with self._opened() as file:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                rows = group.num_rows * BLOCK // max(group.total_byte_size, 1)
                rows = min(max(rows, 1), _MOST_BATCH_ROWS)
                yield from file.iter_batches(rows, [number], columns, use_threads=False)

    def late_records(self, monitor: Monitor) -> list[Record]:
        paths = [*self.declared, *self.binary]
        unseen = [p for p in paths if not any(fields.texts_at(row, p) for row in self.head)]
        late: list[Record] = []
        for batch in self.batches(paths if unseen else ()):
            monitor.check()
            for path in list(unseen):
                rows = np.concatenate([texts.rows for texts in _texts_at(batch, path)])
                if len(rows):
                    late += _records(batch.take(np.unique(rows)[:SAMPLE_RECORDS]))
                    unseen.remove(path)
            if not unseen:
                break
        return late

    def read(self, paths: Sequence[str]) -> "_ParquetPass":
        return _ParquetPass(self, paths)


def _may_be_text(leaf: Any) -> bool:
    return bool(leaf.physical_type == "BYTE_ARRAY" and leaf.logical_type.type in ("STRING", "NONE"))


class _ParquetPass:
    broken = 0  # Parquet cannot hold half a character

    def __init__(self, records: ParquetRecords, paths: Sequence[str]) -> None:
        self._records, self._paths = records, paths
        self.unseen = set(paths)
        self.filled = self.empty = 0

    def blocks(self) -> Iterator[bytes]:
        for batch in self._records.batches(self._paths):
            columns, has_text = [], np.zeros(batch.num_rows, bool)
            for path in self._paths:
                for texts in _texts_at(batch, path):
                    self._refuse_other_bytes(texts, path)
                    has_text[texts.rows] = True
                    self.unseen -= {path} if len(texts.rows) else set()
                    columns.append(texts)
            self.filled += int(has_text.sum())
            self.empty += batch.num_rows - int(has_text.sum())
            yield _block(columns)

    def _refuse_other_bytes(self, texts: _Texts, path: str) -> None:
        try:
            texts.values.cast(pa.large_string())
        except pa.ArrowInvalid:
            cause = f"The field {path!r} holds bytes that are not UTF-8."
            raise UnclearField(cause, self._records.declared) from None
