"""Parquet and Arrow files, a page at a time through pyarrow. polars decodes whole row groups, which can be huge."""

import math
import tempfile
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import polars as pl
import pyarrow as pa

from pca_cli.errors import DataError
from pca_cli.limits import MB
from pca_cli.tables.sources.frames import FrameSource
from pca_cli.tables.sources.source import SAMPLE_ROWS
from pca_cli.tables.sources.streams import Stream
from pca_cli.tables.spec import Mark

_PAGES_AT_ONCE = 64  # of about a megabyte, each held both packed and unpacked

_WORTH_KEEPING = 800 * MB  # of numbers. More would go to a temporary file, which is no faster than decoding again


class _ArrowSource(FrameSource):
    ordered = True
    _format: str

    def __init__(self, stream: Stream, decimal: Mark | None, partition: dict[str, str]) -> None:
        """`partition` holds more columns, each with one value."""
        self._stream, self.name = stream, stream.name
        with self._reading() as reader:
            schema, rows = self._outline(reader)
            self._partition = {key: value for key, value in partition.items() if key not in schema.names}
            self._has_foreign = any(map(_foreign, schema.types))
            self._positions = list(map(str, range(len(schema) + len(self._partition))))
            head = self._frame(self._head_table(reader) or schema.empty_table())
        super().__init__(head, [*schema.names, *self._partition], rows, stream.name, decimal)
        self.costly = rows is not None and 8 * rows * self.width < _WORTH_KEEPING
        index, categories = _declared(schema)
        self.index = self._places(index)
        self.categories += self._places([*categories, *range(len(schema), head.width)])

    @abstractmethod
    def _open(self, file: Any) -> Any: ...

    @abstractmethod
    def _outline(self, reader: Any) -> tuple[Any, int | None]:
        """The schema, and the number of rows where the file gives it."""

    @abstractmethod
    def _tables(self, reader: Any, rows: int) -> Iterator[Any]: ...

    def _head_table(self, reader: Any) -> Any:
        return next(self._tables(reader, SAMPLE_ROWS), None)

    @contextmanager
    def _reading(self) -> Iterator[Any]:
        try:
            with self._stream.seekable() as file:
                yield self._open(file)
        except MemoryError:  # pyarrow's is an ArrowException too, and no fault of the file's
            raise
        except (pa.ArrowException, OSError, UnicodeError, pl.exceptions.PolarsError) as error:
            reason = str(error).splitlines()[0].rstrip(".")
            raise DataError(f"{self.name} cannot be read as {self._format}: {reason}.\nWrite it again.") from None

    def _frames(self, rows: int) -> Iterator[pl.DataFrame]:
        with self._reading() as reader:
            yield from map(self._frame, self._tables(reader, rows))
        self._stream.check_unchanged()

    def _frame(self, table: Any) -> pl.DataFrame:
        if self._has_foreign or self._partition:
            columns = [
                *map(_for_polars, table.columns),
                *(pa.repeat(value, len(table)) for value in self._partition.values()),
            ]
            table = pa.table(columns, names=self._positions)
        return pl.DataFrame(table.rename_columns(self._positions))

    def facts(self) -> dict[str, str]:
        return {"format": self._format}


class ParquetFile(_ArrowSource):
    _format = "Parquet"

    def _open(self, file: Any) -> Any:
        import pyarrow.parquet as pq

        return pq.ParquetFile(
            file,
            buffer_size=MB // 16,
            pre_buffer=False,
            page_checksum_verification=True,
            coerce_int96_timestamp_unit="us",  # nanoseconds wrap round after the year 2262
        )

    def _outline(self, reader: Any) -> tuple[Any, int | None]:
        return reader.schema_arrow, reader.metadata.num_rows

    def _tables(self, reader: Any, rows: int) -> Iterator[Any]:
        if not (bands := _bands(reader)):
            yield from reader.iter_batches(rows)
            return
        for group in range(reader.num_row_groups):
            yield from _side_by_side(reader.iter_batches(rows, [group], band) for band in bands)

    def _head_table(self, reader: Any) -> Any:
        bands: Sequence[list[str] | None] = _bands(reader)
        heads = [
            next(_evenly(reader.iter_batches(SAMPLE_ROWS, columns=band), SAMPLE_ROWS), None) for band in bands or [None]
        ]
        return heads[0] and _joined(pa.table, heads)


def _joined(kind: Any, parts: Iterable[Any]) -> Any:
    columns = [column for part in parts for column in part.columns]
    return kind(columns, names=list(map(str, range(len(columns)))))


def _evenly(batches: Iterable[Any], rows: int) -> Iterator[Any]:
    """So many rows at a time. A file's own batches have any length, and a categorical ends one at each row group."""
    held = None
    for batch in batches:
        held = pa.concat_tables([held, pa.table(batch)]) if held else pa.table(batch)
        while len(held) >= rows:
            yield held[:rows]
            held = held[rows:]
    if held:
        yield held


def _bands(reader: Any) -> list[list[str]]:
    """The columns to decode together, where a page of each at once would be too much. They can only be named."""
    about, names = reader.metadata, reader.schema_arrow.names
    largest = max((about.row_group(i).total_byte_size for i in range(about.num_row_groups)), default=0)
    count = math.ceil(min(len(names), largest / MB) / _PAGES_AT_ONCE)
    if count < 2 or not about.num_columns == len(names) == len(set(names)):
        return []
    width = math.ceil(len(names) / count)
    return [names[start : start + width] for start in range(0, len(names), width)]


def _side_by_side(bands: Iterator[Iterator[Any]]) -> Iterator[Any]:
    """Each band's batches go to a temporary file in turn, and come back joined."""
    with tempfile.TemporaryFile() as file:
        places: dict[int, list[tuple[int, int]]] = {}
        for band in bands:
            for number, batch in enumerate(band):
                sink = pa.BufferOutputStream()
                with pa.ipc.new_stream(sink, batch.schema) as writer:
                    writer.write(batch)
                places.setdefault(number, []).append((file.tell(), file.write(sink.getvalue())))

        def read(start: int, size: int) -> Any:
            file.seek(start)
            return pa.ipc.open_stream(file.read(size)).read_next_batch()

        for parts in places.values():
            yield _joined(pa.record_batch, (read(*part) for part in parts))


class ArrowFile(_ArrowSource):
    """The IPC file format, which Feather is, or the IPC stream."""

    _format = "Arrow"

    def _open(self, file: Any) -> Any:
        return (pa.ipc.open_file if file.peek(6).startswith(b"ARROW1") else pa.ipc.open_stream)(file)

    def _outline(self, reader: Any) -> tuple[Any, int | None]:
        return reader.schema, None

    def _tables(self, reader: Any, rows: int) -> Iterator[Any]:
        indexed = hasattr(reader, "get_batch")
        batches = map(reader.get_batch, range(reader.num_record_batches)) if indexed else reader
        return _evenly(map(_validated, batches), rows)


def _validated(batch: Any) -> Any:
    batch.validate(full=True)  # the format has no checksum, and a wild offset would crash
    return batch


def _declared(schema: Any) -> tuple[list[int], list[int]]:
    """The columns of a stored pandas index, and the categorical ones."""
    index, categories = [], []
    with suppress(ValueError, KeyError, TypeError):  # anyone may have written this
        about = schema.pandas_metadata
        index = [name for name in about["index_columns"] if isinstance(name, str)]
        categories = [column["field_name"] for column in about["columns"] if column["pandas_type"] == "categorical"]
    return (
        [j for j, name in enumerate(schema.names) if name in index],
        [j for j, field in enumerate(schema) if field.name in categories or pa.types.is_dictionary(field.type)],
    )


def _for_polars(column: Any) -> Any:
    """polars refuses, or panics at, a few of Arrow's types."""
    kind = column.type
    if not _foreign(kind):
        return column
    if pa.types.is_decimal(kind):
        return column.cast(pa.float64())
    return pa.array([None if cell is None else str(cell) for cell in column.to_pylist()], pa.string())


def _foreign(kind: Any) -> bool:
    types = pa.types
    if types.is_timestamp(kind):
        return bool(kind.tz) and kind.tz[0] in "+-"
    if types.is_dictionary(kind):
        return _foreign(kind.value_type)
    rare = types.is_decimal256, types.is_interval, types.is_union, types.is_run_end_encoded, types.is_list_view
    return any(test(kind) for test in rare) or any(_foreign(kind.field(i).type) for i in range(kind.num_fields))
