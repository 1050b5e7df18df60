"""Cells that each have a type of their own, as in a workbook or JSON. A number among them never goes through text."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from pca_cli.tables.sources.arrays import spans
from pca_cli.tables.sources.source import CellGrid, Parsed, Positions, Source
from pca_cli.tables.spec import Mark

Piece = tuple[Sequence[int], np.ndarray]  # lines, and their cells as objects

_EXACT_WHOLE = 2**53  # up to here a double holds every whole number


@cache
def is_number(kind: type) -> bool:
    return kind is not bool and issubclass(kind, Real | Decimal)


def shown(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) <= _EXACT_WHOLE:
        return str(int(cell))
    if isinstance(cell, datetime):
        return cell.isoformat(" ")
    return "" if cell is None else str(cell)


def as_objects(rows: Sequence[Sequence[object]], width: int) -> np.ndarray:
    """Rows × width, cut or padded. A list in a cell stays a list."""
    cells: list[object] = []
    for row in rows:
        cells += row if len(row) == width else [*row, *[None] * width][:width]
    return np.fromiter(cells, object, len(cells)).reshape(len(rows), width)


def grid_of(cells: np.ndarray, lines: Sequence[int]) -> CellGrid:
    flat = cells.ravel()
    numbers = np.fromiter(map(is_number, map(type, flat)), bool, len(flat))
    typed = np.full(len(flat), np.nan)
    typed[numbers] = _doubles(flat[numbers])
    pool = _texts([None, *flat[~numbers]])
    text = pool.gather(np.where(numbers, 0, np.cumsum(~numbers)))
    return CellGrid(text, cells.shape[1], lines, typed.reshape(cells.shape))


def _doubles(numbers: np.ndarray) -> np.ndarray:
    try:
        return numbers.astype(np.float64)
    except OverflowError:  # a whole number of over 308 digits, which as text would be infinite too
        return np.vectorize(lambda number: float(Decimal(number)))(numbers)  # type: ignore[no-any-return]


def _texts(cells: Any) -> pl.Series:
    return pl.Series([shown(cell) or None for cell in cells], dtype=pl.String)


class ValueSource(Source):
    def _cells(self, piece: Any, numeric: Positions | None = None) -> Piece:
        """`numeric` names the columns that will be fitted, where that is known."""
        lines, cells = piece
        return lines, cells

    def grid(self, piece: Any) -> CellGrid:
        lines, cells = self._cells(piece)
        return grid_of(cells, lines)

    def fast(self, piece: Any, numeric: Positions, text: Positions) -> Parsed | None:
        lines, cells = self._cells(piece, numeric)
        numbers = cells[:, numeric]
        if not all(map(is_number, set(map(type, numbers.ravel())))):
            return None
        return Parsed(_doubles(numbers), _frame(cells, text), lines)

    def carried(self, piece: Any, text: Positions, grid: CellGrid | None = None) -> pl.DataFrame:
        return _frame(self._cells(piece)[1], text)

    def carried_mark(self, column: int) -> Mark | None:
        return "." if self._holds_typed[column] else self.decimal

    @cached_property
    def _holds_typed(self) -> np.ndarray:
        typed = self.sample()[0].typed
        assert typed is not None
        return np.asarray((~np.isnan(typed)).any(axis=0))


def _frame(cells: np.ndarray, columns: Positions) -> pl.DataFrame:
    return pl.DataFrame({str(j): _texts(cells[:, j]) for j in columns.tolist()})


class ValueTable(ValueSource):
    """Such cells in memory."""

    def __init__(self, cells: np.ndarray, name: str, header: Sequence[str] | None, decimal: Mark | None) -> None:
        self.name, self.header, self.width, self.decimal = name, header, cells.shape[1], decimal
        self._table = cells
        self._lines: Sequence[int] = range(1, len(cells) + 1)

    def pieces(self) -> Iterator[Piece]:
        return (self._rows(rows) for rows in spans(len(self._table), self.width))

    def sample(self) -> tuple[CellGrid, bool]:
        return self.grid(self._rows(range(self.sample_rows()))), len(self._table) <= self.sample_rows()

    def _rows(self, rows: range) -> Piece:
        return self._lines[rows.start : rows.stop], self._table[rows.start : rows.stop]

    def facts(self) -> dict[str, str]:
        return {"format": "data frame"}
