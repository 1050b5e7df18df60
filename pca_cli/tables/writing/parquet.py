"""Frames as a Parquet file, a row group at a time."""

from collections.abc import Iterable, Iterator
from typing import IO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from pca_cli.limits import MB

_ROW_GROUP = 32 * MB


def write_parquet(file: IO[bytes], frames: Iterable[pl.DataFrame], header: list[str]) -> None:
    groups = (pl.concat(group).to_arrow() for group in _row_groups(frames))
    first = next(groups, None) or pl.DataFrame(schema=header).to_arrow()
    # Scores seldom repeat, so a dictionary of them only costs time.
    repeating = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(file, first.schema, use_dictionary=repeating, write_page_checksum=True) as writer:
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
