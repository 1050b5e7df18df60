"""Rows as delimited text, in which no cell is a formula that a spreadsheet would run."""

import io
from collections.abc import Sequence

import numpy as np
import polars as pl

from pca_cli.tables.sources.text.records import outside_quotes
from pca_cli.tables.spec import FORMULA
from pca_cli.tables.writing.formulas import defused

_FLAT_FROM = 200  # columns. polars has a cost for each, which one flat column does not pay


def columns_of(numbers: np.ndarray) -> list[pl.Series]:
    return [pl.Series(column, nan_to_null=True) for column in np.ascontiguousarray(numbers.T)]


class CsvText:
    def __init__(self, separator: str, raw_text: bool) -> None:
        self._separator, self._raw_text = separator, raw_text
        self.defused: list[int] = []  # a count for each column of each batch, since threads share this

    def header(self, names: Sequence[str]) -> memoryview:
        return self._flat(self._harmless(pl.Series(names, dtype=pl.String)), len(names))

    def rows(self, left: Sequence[pl.Series], numbers: np.ndarray, right: Sequence[pl.Series]) -> memoryview:
        """Each row's cells of `left`, then of `numbers`, then of `right`. NaN is an empty cell."""
        left, right = list(map(self._harmless, left)), list(map(self._harmless, right))
        height, width = numbers.shape
        if width < _FLAT_FROM or right:
            return self._written([*left, *columns_of(numbers), *right], "\n")
        cells = pl.Series(numbers.ravel(), nan_to_null=True)
        if left:
            places = np.arange(height * (len(left) + width))
            texts, figures = np.split(places, [height * len(left)])
            order = np.hstack([texts.reshape(-1, height).T, figures.reshape(height, -1)]).ravel()
            cells = pl.concat([part.cast(pl.String) for part in (*left, cells)], rechunk=True).gather(order)
        return self._flat(cells, len(left) + width)

    def _flat(self, cells: pl.Series, width: int) -> memoryview:
        """Write a separator after every cell, and then turn each row's last into a newline."""
        text = self._written([cells], self._separator)
        data = np.frombuffer(text, np.uint8)
        separators, quotes = (np.flatnonzero(data == ord(sign)) for sign in (self._separator, '"'))
        data[separators[outside_quotes(separators, quotes)][width - 1 :: width]] = ord("\n")
        return text

    def _written(self, columns: Sequence[pl.Series], ending: str) -> memoryview:
        buffer = io.BytesIO()
        # A lone empty cell would be a blank line, which readers skip.
        empty = '""' if len(columns) == 1 and ending == "\n" else ""
        frame = pl.DataFrame({str(j): column for j, column in enumerate(columns)})
        frame.write_csv(
            buffer, include_header=False, separator=self._separator, line_terminator=ending, null_value=empty
        )
        return buffer.getbuffer()

    def _harmless(self, cells: pl.Series) -> pl.Series:
        if self._raw_text or cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return cells
        cells = cells.cast(pl.String)
        if not len(rows := cells.str.contains(FORMULA).arg_true()):
            return cells
        self.defused.append(len(rows))
        return cells.clone().scatter(rows, [defused(cell) for cell in cells.gather(rows)])
