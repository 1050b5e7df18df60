"""Some rows of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pca_cli.tables.spec import Mark

if TYPE_CHECKING:
    import polars as pl

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Batch:
    start: int  # the first row's index among the table's data rows
    values: Floats  # the features, with NaN for a missing cell. float32 where the source is
    complete: bool  # no feature is missing
    supplementary: Floats  # its columns follow Table.supplementary_numbers
    weights: Floats | None
    excluded: NDArray[np.bool_] | None  # by --exclude-rows
    carried: "pl.DataFrame | None"  # its columns follow Table.carried. None will do where there are none
    source: str  # "t.csv, line"
    lines: Sequence[int]
    share: float | None = None  # of the input, read so far
    na: tuple[str, ...] = ()  # the words and numbers that --na adds
    marks: tuple[Mark, ...] = ()  # the decimal mark of each carried column

    @property
    def nbytes(self) -> int:
        """About how much memory it holds. polars leaves out the 16-byte view that each text cell has."""
        text = 0 if self.carried is None else self.carried.estimated_size() + 16 * len(self) * self.carried.width
        return self.values.nbytes + int(text)

    def column(self, index: int) -> "pl.Series":
        assert self.carried is not None
        return self.carried.to_series(index)

    def __len__(self) -> int:
        return len(self.values)

    def slices(self, size: int) -> Iterator["Batch"]:
        if len(self) <= size:
            yield self
            return
        for at in range(0, len(self), size):
            rows = slice(at, at + size)
            by_row = {name: getattr(self, name) for name in ("values", "supplementary", "weights", "excluded", "lines")}
            cut = {name: part[rows] for name, part in by_row.items() if part is not None}
            carried = None if self.carried is None else self.carried.slice(at, size)
            yield replace(self, start=self.start + at, carried=carried, **cut)

    def place(self, row: int, column: str | None = None) -> str:
        return f"{self.source} {self.lines[row]}" + ("" if column is None else f', column "{column}"')

    def texts(self, column: int, rows: NDArray[np.intp] | None = None) -> list[str]:
        cells = self.column(column)
        return (cells if rows is None else cells.gather(rows)).cast(str).fill_null("").to_list()

    def numbers(self, column: int) -> Floats | None:
        """A carried column's values, or None where it holds a word."""
        from pca_cli.tables.cells.numbers import WORD, Vocabulary

        values, kinds = Vocabulary(self.na).read_column(self.column(column), self.marks[column] if self.marks else ".")
        return None if (kinds >= WORD).any() else values

    def coded(self, column: int) -> tuple[list[str], NDArray[np.intp]]:
        """A carried column's levels, in order of appearance, and each row's index among them. -1 is a missing cell."""
        from pca_cli.tables.cells.levels import coded

        return coded(self.column(column), self.na)
