"""Arrays as sources: in memory, or in a .npy file that is read a piece at a time."""

import math
import os
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.sources.source import CellGrid, Parsed, Positions, Source
from pca_cli.tables.sources.streams import Stream

CELLS_IN_PIECE = 2**19
Piece = tuple[range, np.ndarray]


def spans(rows: int, width: int) -> Iterator[range]:
    step = max(CELLS_IN_PIECE // max(width, 1), 1)
    return (range(start, min(start + step, rows)) for start in range(0, rows, step))


class ArraySource(Source):
    """Numbers, after any columns of labels."""

    def __init__(
        self, values: np.ndarray, name: str, header: Sequence[str] | None = None, labels: Sequence[pl.Series] = ()
    ) -> None:
        if values.ndim != 2 or values.dtype.kind not in "fiub" or not values.shape[1]:
            raise DataError(
                f"{name} has shape {values.shape} and type {values.dtype}.\n"
                "A table is a 2-D array of real numbers, with a row for each sample."
            )
        self.name, self.header, self.float32 = name, header, values.dtype == np.float32
        self._values, self._labels, self._first = values, labels, len(labels)
        self._rows, self.width, self._done = len(values), self._first + values.shape[1], 0

    def _read(self, rows: range) -> np.ndarray:
        return self._values[rows.start : rows.stop]

    def pieces(self) -> Iterator[Piece]:
        for rows in spans(self._rows, self.width):
            self._done = rows.stop
            yield rows, self._read(rows)

    def sample(self) -> tuple[CellGrid, bool]:
        rows = range(min(self.sample_rows(), self._rows))
        return self.grid((rows, self._read(rows))), len(rows) == self._rows

    def grid(self, piece: Piece) -> CellGrid:
        rows, values = piece
        typed = np.hstack([np.full((len(rows), self._first), np.nan), values], dtype=np.float64)
        texts = {j: labels[rows.start : rows.stop] for j, labels in enumerate(self._labels)}
        return CellGrid.of_columns(typed, texts, range(rows.start + 1, rows.stop + 1))

    def fast(self, piece: Piece, numeric: Positions, text: Positions) -> Parsed | None:
        rows, values = piece
        if len(numeric) and numeric.min() < self._first:
            return None
        if not np.array_equal(numeric - self._first, np.arange(values.shape[1])):
            values = values[:, numeric - self._first]
        values = values if self.float32 or values.dtype == np.float64 else values.astype(np.float64)
        return Parsed(values, self.carried(piece, text), range(rows.start + 1, rows.stop + 1))

    def carried(self, piece: Piece, text: Positions, grid: CellGrid | None = None) -> pl.DataFrame:
        return pl.DataFrame({str(j): self._column(j, *piece) for j in text.tolist()})

    def _column(self, j: int, rows: range, values: np.ndarray) -> pl.Series:
        if j < self._first:
            return self._labels[j][rows.start : rows.stop]
        return pl.Series(values[:, j - self._first].astype(values.dtype.newbyteorder("=")))

    def facts(self) -> dict[str, str]:
        return {"format": f"array of {self._values.dtype}"}

    def share(self) -> float | None:
        return self._done / max(self._rows, 1)


class NpyFile(ArraySource):
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        try:
            with stream.seekable() as file:
                old = np.lib.format.read_magic(file) == (1, 0)
                read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
                self._shape, self._by_column, self._dtype = read_header(file)
                self._offset = file.tell()
                stored = file.seek(0, os.SEEK_END) - self._offset
            if self._dtype.hasobject:
                raise ValueError("it holds Python objects")
            if stored < math.prod(self._shape) * self._dtype.itemsize:
                raise ValueError("it is cut off")
        except (ValueError, EOFError) as error:
            raise DataError(f"{stream.name} is not a whole .npy array of numbers: {error}.\nSave it again.") from None
        super().__init__(np.broadcast_to(np.zeros((), self._dtype), self._shape), stream.name)

    def _read(self, rows: range) -> np.ndarray:
        (height, width), size = self._shape, self._dtype.itemsize
        # The rows are one run of the file, or a run for each column.
        starts = [j * height + rows.start for j in range(width)] if self._by_column else [rows.start * width]
        runs = np.empty((width, len(rows)) if self._by_column else (1, len(rows) * width), self._dtype)
        with self._stream.seekable() as file:
            for start, run in zip(starts, runs, strict=True):
                file.seek(self._offset + start * size)
                file.readinto(run.view(np.uint8).data)
        return runs.T if self._by_column else runs.reshape(len(rows), width)
