"""Some rows of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pca_cli.tables.numbers import WORD, Floats, Vocabulary
from pca_cli.tables.spec import Mark


@dataclass(frozen=True)
class Batch:
    start: int  # the first row's index among the table's data rows
    values: Floats  # the features, with NaN for a missing cell. float32 where the source is
    complete: bool  # no feature is missing
    supplementary: Floats
    weights: Floats | None
    excluded: NDArray[np.bool_] | None  # by --exclude-rows
    carried: pl.DataFrame  # its columns follow Table.carried
    source: str  # "t.csv, line"
    lines: Sequence[int]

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
            yield replace(self, start=self.start + at, carried=self.carried.slice(at, size), **cut)

    def place(self, row: int, column: str | None = None) -> str:
        return f"{self.source} {self.lines[row]}" + ("" if column is None else f', column "{column}"')

    def texts(self, column: int, rows: NDArray[np.intp] | None = None) -> list[str]:
        cells = self.carried.to_series(column)
        return (cells if rows is None else cells.gather(rows)).cast(pl.String).fill_null("").to_list()

    def numbers(self, column: int, words: Vocabulary, mark: Mark | None) -> Floats | None:
        """A carried column's values, or None where it holds a word."""
        values, kinds = words.read(self.carried.to_series(column).cast(pl.String), mark or ".")
        return None if (kinds >= WORD).any() else values

    def coded(self, column: int) -> tuple[list[str], NDArray[np.intp]]:
        """A carried column's different texts, in order of appearance, and each row's index among them."""
        cells = self.carried.to_series(column).cast(pl.String).fill_null("").str.strip_chars()
        levels = cells.unique(maintain_order=True)
        return levels.to_list(), cells.cast(pl.Enum(levels)).to_physical().to_numpy().astype(np.intp)
