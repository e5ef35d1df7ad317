"""Parquet corpora, a row group at a time.

Importing pyarrow takes a while, so this module is only imported for a Parquet file.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from bpe_viz.core.support.errors import BpeVizError
from bpe_viz.core.support.progress import Progress
from bpe_viz.corpus.records import fields
from bpe_viz.corpus.records.fields import Batches, Record
from bpe_viz.corpus.records.records import SAMPLE_RECORDS
from bpe_viz.files.binary import NotText
from bpe_viz.files.questions import UnclearField
from bpe_viz.files.source import BLOCK, Source

_MOST_BATCH_ROWS = 16_384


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


def _as_text(value: Any, keeps_bytes: bool) -> Any:
    """Decode the bytes in a value, since some programs store text that way.

    Bytes with a NUL among them are a picture or the like, and become None. With `keeps_bytes`
    nothing is lost: a byte that is not UTF-8 becomes a lone surrogate.
    """
    if isinstance(value, bytes):
        if keeps_bytes:
            return value.decode(errors="surrogateescape")
        return None if b"\0" in value else value.decode(errors="replace")
    if isinstance(value, dict):
        return {key: _as_text(inner, keeps_bytes) for key, inner in value.items()}
    return [_as_text(item, keeps_bytes) for item in value] if isinstance(value, list) else value


def _records(batch: Any, keeps_bytes: bool = False) -> list[Record]:
    """Columns of one name are one field, with several texts."""
    records: list[Record] = [{} for _ in range(batch.num_rows)]
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if _is_string(column.type):
            values = column.to_numpy(zero_copy_only=False).tolist()
        elif all(_is_string(kind) for _, kind in _leaves(column.type, name)):
            values = column.to_pylist()
        else:
            values = _as_text(column.to_pylist(maps_as_pydicts="strict"), keeps_bytes)
        for record, value in zip(records, values, strict=True):
            record[name] = [record[name], value] if name in record else value
    return records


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

    def _read(self, paths: Sequence[str], keeps_bytes: bool) -> Iterator[tuple[Any, list[Record]]]:
        """Yield the columns that the paths lead into, in Arrow's batches and as records."""
        tops = {path.partition(".")[0] for path in paths}
        columns = [column for column in self._columns if column.partition(".")[0] in tops]
        if not columns:
            return
        with self._opened() as file:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                rows = group.num_rows * BLOCK // max(group.total_byte_size, 1)
                rows = min(max(rows, 1), _MOST_BATCH_ROWS)
                for batch in file.iter_batches(rows, [number], columns, use_threads=False):
                    for name, column in zip(batch.schema.names, batch.columns, strict=True):
                        try:
                            column.validate(full=True)
                        except pa.ArrowInvalid:
                            raise self._not_utf8(name) from None
                    yield batch, _records(batch, keeps_bytes)

    def _not_utf8(self, path: str) -> UnclearField:
        return UnclearField(f"The field {path!r} holds bytes that are not UTF-8.", self.declared)

    def late_records(self, progress: Progress) -> list[Record]:
        paths = [*self.declared, *self.binary]
        unseen = [p for p in paths if not any(fields.texts_at(row, p) for row in self.head)]
        late: list[Record] = []
        for batch, records in self._read(paths if unseen else (), keeps_bytes=True):
            progress.check()
            for path in list(unseen):
                if rows := [at for at, row in enumerate(records) if fields.texts_at(row, path)]:
                    late += _records(batch.take(rows[:SAMPLE_RECORDS]))
                    unseen.remove(path)
            if not unseen:
                break
        return late

    def batches(self, paths: Sequence[str]) -> Batches:
        binary = [path for path in paths if path in self.binary]
        for _, records in self._read(paths, keeps_bytes=bool(binary)):
            for path in binary:
                try:
                    "".join(text for row in records for text in fields.texts_at(row, path)).encode()
                except UnicodeEncodeError:
                    raise self._not_utf8(path) from None
            yield records


def _may_be_text(leaf: Any) -> bool:
    return bool(leaf.physical_type == "BYTE_ARRAY" and leaf.logical_type.type in ("STRING", "NONE"))
