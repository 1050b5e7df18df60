"""A pandas frame as a source, without importing pandas."""

from typing import Any

import numpy as np
import polars as pl

from pca_cli.tables.sources.arrays import ArraySource
from pca_cli.tables.sources.frames import FrameSource
from pca_cli.tables.sources.source import Source, unique_names


def pandas_source(frame: Any, name: str) -> Source:
    """An index that is not numeric comes along as an unnamed first column, and so as the rows' names."""
    index = None if frame.index.dtype.kind in "iuf" else _series(frame.index.to_series())
    names = [*([] if index is None else [""]), *unique_names([str(title) for title in frame.columns], 0)]
    if set(frame.dtypes) in ({np.dtype(np.float64)}, {np.dtype(np.float32)}):
        return ArraySource(frame.to_numpy(), name, names, index)
    # Column by column, since polars refuses one that mixes numbers and text.
    columns = [*([] if index is None else [index]), *(_series(column) for _, column in frame.items())]
    return FrameSource(pl.DataFrame(dict(zip(names, columns, strict=True))), name)


def _series(column: Any) -> pl.Series:
    if column.dtype.kind in "fiu":
        plain = isinstance(column.dtype, np.dtype) or not column.hasnans
        return pl.Series(column.to_numpy() if plain else column.to_numpy(float, na_value=np.nan))
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pl.Series([None if missing else str(cell) for cell, missing in cells], dtype=pl.String)
