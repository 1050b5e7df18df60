"""Typed columns as a source."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.sources.arrays import CELLS_IN_PIECE
from pca_cli.tables.sources.source import SAMPLE_ROWS, CellGrid, Parsed, Positions, Source
from pca_cli.tables.sources.vectors import spread_names, uneven_list, vector_length
from pca_cli.tables.spec import Mark

Piece = tuple[range, pl.DataFrame]
_LONG_PIECE = 1400  # rows, which repay the cost that each column has for each piece
_ALL_FLOATS = ({pl.Float64()}, {pl.Float32()})


class FrameSource(Source):
    """A column of equal-length lists of numbers, as embeddings are stored, counts as that many columns."""

    def __init__(
        self, head: pl.DataFrame, titles: Sequence[str], rows: int | None, name: str, decimal: Mark | None
    ) -> None:
        """Columns are reached by position alone, since polars takes some names for patterns."""
        self.name, self._titles, self._rows, self._done = name, titles, rows, 0
        kinds = head.dtypes
        self._lengths = {j: n for j, kind in enumerate(kinds) if kind.is_nested() and (n := _length(head.to_series(j)))}
        self.header = [part for j, title in enumerate(titles) for part in spread_names(title, self._lengths.get(j))]
        self.width = len(self.header)
        if not self.width:
            raise DataError(f"{name} has no columns.")
        counts = [self._lengths.get(j, 1) for j in range(head.width)]
        # For each of the table's columns: the frame's column that holds it, and its place in that column's lists.
        self._owner = np.repeat(np.arange(head.width), counts)
        self._item = np.arange(self.width) - np.repeat(np.cumsum(counts) - counts, counts)
        inner = {kind.inner if isinstance(kind, pl.List | pl.Array) else kind for kind in kinds}
        self.float32 = {kind for kind in inner if kind.is_float()} == {pl.Float32}
        self.decimal = decimal or (None if any(kind in (pl.String, pl.Categorical, pl.Enum) for kind in inner) else ".")
        self.categories = self._places(
            [j for j, kind in enumerate(kinds) if isinstance(kind, pl.Categorical | pl.Enum)]
        )
        # A copy of no more than the sample, since there may be thousands of files.
        self._head = head[np.arange(self.sample_rows())] if head.height > self.sample_rows() else head
        self._whole = self._head.height == head.height < SAMPLE_ROWS or self._head.height == rows

    @abstractmethod
    def _frames(self, rows: int) -> Iterator[pl.DataFrame]:
        """All of it, so many rows at a time."""

    def _places(self, owners: Sequence[int]) -> tuple[int, ...]:
        return tuple(np.flatnonzero(np.isin(self._owner, owners)).tolist()) if owners else ()

    def pieces(self) -> Iterator[Piece]:
        cells = min(max(_LONG_PIECE * self.width, CELLS_IN_PIECE / 2), 8 * CELLS_IN_PIECE)
        done = 0
        for frame in self._frames(math.ceil(cells / self.width)):
            self._done = done = done + frame.height
            yield range(done - frame.height + 1, done + 1), frame

    def sample(self) -> tuple[CellGrid, bool]:
        return self.grid((range(1, self._head.height + 1), self._head)), self._whole

    def grid(self, piece: Piece) -> CellGrid:
        typed, texts = np.full((len(piece[0]), self.width), np.nan), {}
        for j, column in enumerate(self._columns(piece, np.arange(self.width))):
            if column.dtype.is_numeric():
                typed[:, j] = column.cast(pl.Float64).to_numpy()
            else:
                texts[j] = column
        return CellGrid.of_columns(typed, texts, piece[0])

    def fast(self, piece: Piece, numeric: Positions, text: Positions) -> Parsed | None:
        lines, frame = piece
        owners = sorted(set(self._owner[numeric].tolist())) if self._lengths else []
        for owner in self._lengths.keys() & owners:
            self._check_lengths(piece, owner)
        if len(owners) == 1 and owners[0] in self._lengths:
            values = self._vectors(frame, owners[0])
            if not np.array_equal(self._item[numeric], np.arange(values.shape[1])):
                values = values[:, self._item[numeric]]
            values = values if values.dtype == np.float32 else values.astype(np.float64, copy=False)
        elif not self._lengths and len(numeric) and set((chosen := _at(frame, numeric)).dtypes) in _ALL_FLOATS:
            values = chosen.to_numpy()
        else:
            values = np.empty((len(lines), len(numeric)), order="F")
            for j, column in enumerate(self._columns(piece, numeric)):
                if not column.dtype.is_numeric():
                    return None
                values[:, j] = column.cast(pl.Float64).to_numpy()
        return Parsed(values, self.carried(piece, text), lines)

    def carried(self, piece: Piece, text: Positions, grid: CellGrid | None = None) -> pl.DataFrame:
        return pl.DataFrame(dict(zip(map(str, text), self._columns(piece, text), strict=True)))

    def _check_lengths(self, piece: Piece, owner: int) -> None:
        column, length = piece[1].to_series(owner), self._lengths[owner]
        if isinstance(column.dtype, pl.List) and len(wrong := (column.list.len() != length).arg_true()):
            place = f"{self.name}, row {piece[0][wrong[0]]}"
            raise uneven_list(place, self._titles[owner], len(column[wrong[0]]), length)

    def _vectors(self, frame: pl.DataFrame, owner: int) -> np.ndarray:
        column, length = frame.to_series(owner), self._lengths[owner]
        if isinstance(column.dtype, pl.List):
            if (column.list.len() != length).any():  # and so it is not fitted
                column = column.list.gather(list(range(length)), null_on_oob=True)
            column = column.list.to_array(length)
        assert isinstance(column.dtype, pl.Array)
        if not column.dtype.inner.is_float():
            column = column.cast(pl.Array(pl.Float64, length))
        vectors = column.to_numpy().reshape(len(column), length)
        return np.where(column.is_null().to_numpy()[:, None], np.nan, vectors) if column.has_nulls() else vectors

    def _columns(self, piece: Piece, positions: Positions) -> Iterator[pl.Series]:
        vectors: dict[int, np.ndarray] = {}
        for owner, item in zip(self._owner[positions].tolist(), self._item[positions].tolist(), strict=True):
            column = piece[1].to_series(owner)
            if owner in self._lengths:
                vectors[owner] = vectors[owner] if owner in vectors else self._vectors(piece[1], owner)
                column = pl.Series(vectors[owner][:, item])
            elif isinstance(column.dtype, pl.Extension):
                # Such as a pandas period, whose stored number is no measurement.
                name = column.dtype.ext_name()
                column = pl.Series([f"{name}({cell})" for cell in column.ext.storage().to_list()], dtype=pl.String)
            elif column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
                column = pl.Series([None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String)
            yield column

    def notes(self) -> list[str]:
        kinds = enumerate(self._head.dtypes)
        return [
            f'{self.name}: the lists in "{self._titles[j]}" differ in length, so it is carried as text.'
            for j, kind in kinds
            if isinstance(kind, pl.List) and kind.inner.is_numeric() and j not in self._lengths
        ]

    def share(self) -> float | None:
        return None if self._rows is None else self._done / max(self._rows, 1)


class PolarsFrame(FrameSource):
    def __init__(self, frame: pl.DataFrame, name: str, decimal: Mark | None) -> None:
        titles, self._frame = frame.columns, frame.clone()
        self._frame.columns = list(map(str, range(frame.width)))
        super().__init__(self._frame.head(SAMPLE_ROWS), titles, frame.height, name, decimal)

    def _frames(self, rows: int) -> Iterator[pl.DataFrame]:
        return self._frame.iter_slices(rows)

    def facts(self) -> dict[str, str]:
        return {"format": "data frame"}


def _at(frame: pl.DataFrame, positions: Positions) -> pl.DataFrame:
    return frame if np.array_equal(positions, np.arange(frame.width)) else frame[:, positions]


def _length(column: pl.Series) -> int:
    if isinstance(column.dtype, pl.Array) and column.dtype.inner.is_numeric():
        return column.dtype.size
    if isinstance(column.dtype, pl.List) and column.dtype.inner.is_numeric():
        return vector_length(column.list.len().drop_nulls().to_list())
    return 0
