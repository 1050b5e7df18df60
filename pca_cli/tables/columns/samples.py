"""A sample sheet: more carried columns, joined by row name."""

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.sources.formats import open_source
from pca_cli.tables.sources.source import unique_names
from pca_cli.tables.spec import ReadSpec


class SampleSheet:
    def __init__(self, path: str, some_samples: pl.Series) -> None:
        source = open_source(path, ReadSpec())
        columns = np.arange(source.width)
        frames = [source.grid(piece).frame(columns) for piece in source.pieces()] or [source.sample()[0].frame(columns)]
        frame = pl.concat(frames)
        # The key is the column that knows the most of the table's first rows.
        known = _trimmed(some_samples).to_list()
        key = int(np.argmax([int(_trimmed(column).is_in(known).sum()) for column in frame]))
        self._name, self._frame = source.name, frame.drop(str(key))
        self.names = [name for j, name in enumerate(unique_names(source.header, source.width)) if j != key]
        self._keys = _trimmed(frame.to_series(key))
        if len(twice := self._keys.filter(self._keys.is_duplicated() & (self._keys != ""))):
            raise DataError(f'{self._name} lists sample "{twice[0]}" more than once.\nKeep one row for each sample.')

    def rows(self, samples: pl.Series) -> pl.DataFrame:
        samples = _trimmed(samples)
        sheet = pl.DataFrame({"key": self._keys}).with_row_index().filter(pl.col("key") != "")
        found = pl.DataFrame({"key": samples}).join(sheet, "key", how="left", maintain_order="left")["index"]
        if found.has_nulls():
            lacking = samples.filter(found.is_null())[0]
            raise DataError(f'{self._name} lacks sample "{lacking}".\nAdd a row for it, with the name spelt the same.')
        return pl.DataFrame([column.gather(found).alias(f"sheet {column.name}") for column in self._frame])


def _trimmed(names: pl.Series) -> pl.Series:
    return names.cast(pl.String).fill_null("").str.strip_chars()
