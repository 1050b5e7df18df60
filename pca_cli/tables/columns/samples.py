"""A sample sheet: more carried columns, joined by row name."""

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import NUMBER, TRUTH, WORD, Floats, Vocabulary, settle_mark
from pca_cli.tables.sources.formats import open_sources
from pca_cli.tables.sources.source import Positions, Request, unique_names
from pca_cli.tables.spec import Mark, ReadSpec


class SampleSheet:
    def __init__(self, path: str, some_samples: pl.Series, words: Vocabulary) -> None:
        source, *more = open_sources(path, Request(ReadSpec(na=words.na)))
        if more:
            raise DataError(f"--samples takes one file, and {path} has several.\nJoin them.")
        columns = np.arange(source.width)
        frames = [source.carried(piece, columns) for piece in source.pieces()] or [source.sample()[0].frame(columns)]
        frame = pl.concat(frames)
        # The key is the column that knows the most of the table's first rows.
        known = _trimmed(some_samples).to_list()
        key = int(np.argmax([int(_trimmed(column).is_in(known).sum()) for column in frame]))
        others = [j for j in range(source.width) if j != key]
        self._name, self._columns, self._words = source.name, [frame.to_series(j) for j in others], words
        self.names = [name for j, name in enumerate(unique_names(source.header, source.width)) if j != key]
        self.marks: tuple[Mark, ...] = tuple(
            source.carried_mark(j) or settle_mark(frame.to_series(j).cast(pl.String), 1, source.separator) or "."
            for j in others
        )
        self._categories = [i for i, j in enumerate(others) if j in source.categories]
        self._keys = _trimmed(frame.to_series(key))
        if len(twice := self._keys.filter(self._keys.is_duplicated() & (self._keys != ""))):
            raise DataError(f'{self._name} lists sample "{twice[0]}" more than once.\nKeep one row for each sample.')

    def find(self, samples: pl.Series) -> Positions:
        samples = _trimmed(samples)
        sheet = pl.DataFrame({"key": self._keys}).with_row_index().filter(pl.col("key") != "")
        found = pl.DataFrame({"key": samples}).join(sheet, "key", how="left", maintain_order="left")["index"]
        # An empty row has no name, and gets empty cells.
        if len(lacking := samples.filter(found.is_null() & (samples != ""))):
            raise DataError(
                f'{self._name} lacks sample "{lacking[0]}".\nAdd a row for it, with the name spelt the same.'
            )
        return found.fill_null(len(self._keys)).to_numpy().astype(np.intp)

    def cells(self, rows: Positions) -> list[pl.Series]:
        return [column.extend_constant(None, 1).gather(rows).alias(f"sheet {column.name}") for column in self._columns]

    def numbers(self, column: int) -> Floats | None:
        """A value for each of the rows that `find` can give, or None where the column is mostly text."""
        cells = self._columns[column]
        values, kinds = self._words.read_column(cells, self.marks[column])
        if column in self._categories or (kinds == NUMBER).sum() <= np.isin(kinds, (WORD, TRUTH)).sum():
            return None
        if len(bad := np.flatnonzero(kinds >= WORD)):
            raise DataError(
                f'{self._name}, sample "{self._keys[int(bad[0])]}", column "{self.names[column]}": '
                f'"{cells[int(bad[0])]}" is not a number.\n'
                "Fix the cell, count it as missing with --na, or give the column to --categorical too."
            )
        return np.append(values, np.nan)


def _trimmed(names: pl.Series) -> pl.Series:
    return names.cast(pl.String).fill_null("").str.strip_chars()
