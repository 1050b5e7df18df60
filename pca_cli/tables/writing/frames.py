"""Results as polars frames, for Python."""

from collections.abc import Iterable, Sequence

import polars as pl

from pca_cli.tables.batch import Batch
from pca_cli.tables.sources.source import unique_names
from pca_cli.tables.writing.writer import Computed


def frame_of_rows(rows: Iterable[Sequence[object]]) -> pl.DataFrame:
    """The first row is the header."""
    header, *body = rows
    names = unique_names(list(map(str, header)), 0)
    return pl.DataFrame([pl.Series(name, [row[j] for row in body], strict=False) for j, name in enumerate(names)])


def frame_of_batches(
    carried: Sequence[str], names: Sequence[str], parts: Iterable[tuple[Batch, Computed]]
) -> pl.DataFrame:
    """Each row's carried cells, and then its computed ones."""
    header = unique_names([*names, *(f"{name}_input" if name in names else name for name in carried)], 0)
    frames = []
    for batch, new in parts:
        numbers = [pl.Series(column, nan_to_null=True) for column in new.numbers.T]
        words = [pl.Series(texts).gather(codes) for texts, codes in new.words]
        columns = [*map(batch.column, range(len(carried))), *numbers, *words]
        frames.append(pl.DataFrame(dict(zip([*header[len(names) :], *names], columns, strict=True))))
    return pl.concat(frames, how="vertical_relaxed")
