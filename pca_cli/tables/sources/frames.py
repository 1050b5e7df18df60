"""Typed columns as a source: a polars frame."""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.sources.arrays import CELLS_IN_PIECE
from pca_cli.tables.sources.source import Grid, Parsed, Positions, Source

Piece = tuple[range, pl.DataFrame]
_LONG_PIECE = 1400  # rows, which repay the cost that each column has for each piece
_ALL_FLOATS = ({pl.Float64()}, {pl.Float32()})


class FrameSource(Source):
    """A column of equal-length lists of numbers, as embeddings are stored, counts as that many columns."""

    def __init__(self, frame: pl.DataFrame, name: str) -> None:
        self._frame = frame
        self._describe(frame.head(100), frame.height, name)

    def _describe(self, head: pl.DataFrame, rows: int, name: str) -> None:
        self.name, self._rows, self._done = name, rows, 0
        self._lengths = {column.name: length for column in head if (length := _vector_length(column))}
        self.header = [
            f"{column}_{i + 1}" if column in self._lengths else column
            for column in head.columns
            for i in range(self._lengths.get(column, 1))
        ]
        self.width = len(self.header)
        counts = [self._lengths.get(column, 1) for column in head.columns]
        # For each of the table's columns: the frame's column that holds it, and its place in that column's lists.
        self._owner = np.repeat(np.arange(head.width), counts)
        self._item = np.arange(self.width) - np.repeat(np.cumsum(counts) - counts, counts)
        kinds = [kind.inner if isinstance(kind, pl.List | pl.Array) else kind for kind in head.dtypes]
        self.float32 = {kind for kind in kinds if kind.is_float()} == {pl.Float32}
        if any(kind == pl.String for kind in kinds):
            self.decimal = None
        if not self.width:
            raise DataError(f"{name} has no columns.")

    @property
    def _piece_rows(self) -> int:
        cells = min(max(_LONG_PIECE * self.width, CELLS_IN_PIECE / 2), 8 * CELLS_IN_PIECE)
        return math.ceil(cells / self.width)

    def _frames(self) -> Iterator[pl.DataFrame]:
        return self._frame.iter_slices(self._piece_rows)

    def pieces(self) -> Iterator[Piece]:
        self._done = 0
        for frame in self._frames():
            self._done += frame.height
            yield range(self._done - frame.height + 1, self._done + 1), frame

    def sample(self) -> tuple[Grid, bool]:
        head = self._frame.head(self.sample_rows())
        return self.grid((range(1, head.height + 1), head)), head.height == self._rows

    def _vectors(self, piece: Piece, owner: int) -> np.ndarray:
        lines, column = piece[0], piece[1].to_series(owner)
        length = self._lengths[column.name]
        if isinstance(column.dtype, pl.List):
            if len(wrong := (column.list.len() != length).arg_true()):
                raise DataError(
                    f'{self.name}, row {lines[wrong[0]]}, column "{column.name}": the list has '
                    f"{len(column[wrong[0]])} numbers, and the first had {length}.\nMake them all one length."
                )
            column = column.list.to_array(length)
        vectors = column.to_numpy().reshape(len(lines), length)
        return np.where(column.is_null().to_numpy()[:, None], np.nan, vectors) if column.has_nulls() else vectors

    def _columns(self, piece: Piece, positions: Positions) -> Iterator[pl.Series]:
        vectors: dict[int, np.ndarray] = {}
        for owner, item in zip(self._owner[positions].tolist(), self._item[positions].tolist(), strict=True):
            column = piece[1].to_series(owner)
            if column.name in self._lengths:
                vectors[owner] = vectors[owner] if owner in vectors else self._vectors(piece, owner)
                column = pl.Series(vectors[owner][:, item])
            elif isinstance(column.dtype, pl.Extension):
                # Such as a pandas period, whose stored number is no measurement.
                name = column.dtype.ext_name()
                column = pl.Series([f"{name}({cell})" for cell in column.ext.storage().to_list()], dtype=pl.String)
            elif column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
                column = pl.Series([None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String)
            yield column

    def grid(self, piece: Piece) -> Grid:
        # Through float64, since the shortest text of a float32 is another double.
        columns = (c.cast(pl.Float64) if c.dtype.is_float() else c for c in self._columns(piece, np.arange(self.width)))
        by_column = pl.concat([column.cast(pl.String) for column in columns], rechunk=True)
        return Grid(by_column.gather(np.arange(len(by_column)).reshape(self.width, -1).T.ravel()), self.width, piece[0])

    def typed(self, piece: Piece, numeric: Positions, text: Positions) -> Parsed | None:
        lines, frame = piece
        owners = np.unique(self._owner[numeric])
        if len(owners) == 1 and frame.columns[owners[0]] in self._lengths:
            values = self._vectors(piece, int(owners[0]))
            if not np.array_equal(self._item[numeric], np.arange(values.shape[1])):
                values = values[:, self._item[numeric]]
            values = values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
        elif not self._lengths and len(numeric) and set((chosen := frame[:, numeric]).dtypes) in _ALL_FLOATS:
            values = chosen.to_numpy()
        else:
            values = np.empty((len(lines), len(numeric)), order="F")
            for j, column in enumerate(self._columns(piece, numeric)):
                if not column.dtype.is_numeric():
                    return None
                values[:, j] = column.cast(pl.Float64).to_numpy()
        return Parsed(values, pl.DataFrame(dict(zip(map(str, text), self._columns(piece, text), strict=True))), lines)

    def facts(self) -> dict[str, str]:
        return {"format": "data frame"}

    def progress(self) -> float | None:
        return self._done / max(self._rows, 1)


def _vector_length(column: pl.Series) -> int:
    if isinstance(column.dtype, pl.Array) and column.dtype.inner.is_numeric():
        return column.dtype.size
    if isinstance(column.dtype, pl.List) and column.dtype.inner.is_numeric():
        return len(present[0]) if len(present := column.drop_nulls()) else 0
    return 0
