"""A pandas frame as a source, without importing pandas."""

from typing import Any

import numpy as np
import polars as pl

from pca_cli.tables.sources.arrays import ArraySource
from pca_cli.tables.sources.frames import PolarsFrame
from pca_cli.tables.sources.source import Source, unique_names
from pca_cli.tables.sources.values import ValueTable, as_objects, is_number
from pca_cli.tables.spec import Mark


def pandas_source(frame: Any, name: str, decimal: Mark | None) -> Source:
    """An index that is not numeric comes along as an unnamed first column, and so as the rows' names."""
    index = [] if frame.index.dtype.kind in "iuf" else [_texts(frame.index.to_series())]
    names = [*("" for _ in index), *unique_names([str(title) for title in frame.columns], 0)]
    if set(frame.dtypes) in ({np.dtype(np.float64)}, {np.dtype(np.float32)}):
        return ArraySource(frame.to_numpy(), name, names, index)
    columns = [*index, *(_series(column) for _, column in frame.items())]
    kinds = enumerate(frame.dtypes, len(index))
    categories = tuple(j for j, kind in kinds if kind.name == "category")
    if all(isinstance(column, pl.Series) for column in columns):
        source: Source = PolarsFrame(pl.DataFrame(dict(zip(names, columns, strict=True))), name, decimal)
    else:
        cells = [column.to_list() if isinstance(column, pl.Series) else column for column in columns]
        source = ValueTable(as_objects(cells, len(frame)).T, name, names, decimal)
    source.categories = categories
    return source


def _series(column: Any) -> pl.Series | list[object]:
    """A list where numbers and text are mixed, which no polars column holds."""
    if column.dtype.kind in "fiu":
        plain = isinstance(column.dtype, np.dtype) or not column.hasnans
        return pl.Series(column.to_numpy() if plain else column.to_numpy(float, na_value=np.nan))
    if column.dtype == object and any(map(is_number, set(map(type, column.dropna())))):
        return _cells(column)
    return _texts(column)


def _texts(column: Any) -> pl.Series:
    return pl.Series([None if cell is None else str(cell) for cell in _cells(column)], dtype=pl.String)


def _cells(column: Any) -> list[object]:
    return [None if missing else cell for cell, missing in zip(column.tolist(), column.isna().tolist(), strict=True)]
