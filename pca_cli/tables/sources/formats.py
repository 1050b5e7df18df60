"""From a path, an array or a frame to the source that reads it. A file's first bytes tell its kind."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.sources.arrays import ArraySource, NpyFile
from pca_cli.tables.sources.frames import FrameSource
from pca_cli.tables.sources.pandas_frames import pandas_source
from pca_cli.tables.sources.source import Source
from pca_cli.tables.sources.streams import Stream
from pca_cli.tables.sources.text.delimited import Delimited
from pca_cli.tables.spec import IRIS, ReadSpec


def bundled_iris() -> str:
    package = Path(__file__).parents[2]
    # A wheel holds a copy; a checkout has it at the top level.
    return str((package if (package / "data").is_dir() else package.parent) / "data" / IRIS)


def open_source(
    data: Any, spec: ReadSpec, known: Collection[str] = (), live: bool = False, keep_blank: bool = False
) -> Source:
    if isinstance(data, str | os.PathLike):
        return _open_file(os.fspath(data), spec, known, live, keep_blank)
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return FrameSource(data if isinstance(data, pl.DataFrame) else data.collect(), "the frame")
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return pandas_source(data, "the frame")
    try:
        values = np.ma.filled(data.astype(float), np.nan) if np.ma.isMaskedArray(data) else np.asarray(data)
        return ArraySource(values.astype(float) if values.dtype == object else values, "the array")
    except (TypeError, ValueError) as error:
        if isinstance(error, DataError):
            raise
        raise DataError(f"The data is not a path, a frame or a 2-D array of numbers: {error}") from None


def _open_file(path: str, spec: ReadSpec, known: Collection[str], live: bool, keep_blank: bool) -> Source:
    bundled = path == bundled_iris() or (path == IRIS and not os.path.lexists(path))
    try:
        stream = Stream(bundled_iris(), name=f"{IRIS} (the bundled copy)") if bundled else Stream(path, live)
        magic = stream.head(4)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.\nCheck the path.") from None
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from pca_cli.tables.sources.workbook import Workbook

        return Workbook(stream, spec, known)
    if magic == b"PAR1" and (stream.head(5) == b"PAR1\x15" or path.endswith(".parquet")):
        from pca_cli.tables.sources.parquet import ParquetFile

        return ParquetFile(stream)
    return NpyFile(stream) if magic == b"\x93NUM" else Delimited(stream, spec, known, keep_blank)
