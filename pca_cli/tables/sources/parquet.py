"""Parquet, a page at a time through pyarrow. polars decodes whole row groups, which can take gigabytes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from pca_cli.errors import DataError
from pca_cli.limits import MB
from pca_cli.tables.sources.frames import FrameSource
from pca_cli.tables.sources.source import SAMPLE_ROWS
from pca_cli.tables.sources.streams import Stream

_ROW_GROUP = 32 * MB


class ParquetFile(FrameSource):
    def __init__(self, stream: Stream) -> None:
        self._stream, self.name = stream, stream.name
        with self._reader() as reader:
            first = next(reader.iter_batches(SAMPLE_ROWS), None)
            head = pl.DataFrame(reader.schema_arrow.empty_table() if first is None else first)
            self._describe(head, reader.metadata.num_rows, stream.name)
        # A copy of no more than the sample, since there may be thousands of files.
        self._frame = head[np.arange(min(self.sample_rows(), head.height))]

    @contextmanager
    def _reader(self) -> Iterator[Any]:
        try:
            with self._stream.seekable() as file:
                yield pq.ParquetFile(file, buffer_size=MB // 16, pre_buffer=False)
        except (pa.ArrowException, OSError, pl.exceptions.PolarsError) as error:
            reason = str(error).splitlines()[0].rstrip(".")
            raise DataError(f"{self.name} cannot be read as Parquet: {reason}.\nWrite it again.") from None

    def _frames(self) -> Iterator[pl.DataFrame]:
        with self._reader() as reader:
            yield from map(pl.DataFrame, reader.iter_batches(self._piece_rows))

    def facts(self) -> dict[str, str]:
        return {"format": "Parquet"}


def write_parquet(file: IO[bytes], frames: Iterable[pl.DataFrame], header: list[str]) -> None:
    groups = (pl.concat(group).to_arrow() for group in _row_groups(frames))
    first = next(groups, None) or pl.DataFrame(schema=header).to_arrow()
    # Scores seldom repeat, so a dictionary of them only costs time.
    repeating = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(file, first.schema, use_dictionary=repeating) as writer:
        writer.write_table(first)
        for group in groups:
            writer.write_table(group)


def _row_groups(frames: Iterable[pl.DataFrame]) -> Iterator[list[pl.DataFrame]]:
    group, size = [], 0.0
    for frame in frames:
        group.append(frame)
        if (size := size + frame.estimated_size()) >= _ROW_GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group
