"""From what the user named to a table, turned on its side if they asked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from pca_cli.errors import DataError, PcaError, UsageError
from pca_cli.limits import require_memory
from pca_cli.tables.arrays import ArraySource
from pca_cli.tables.containers import open_source
from pca_cli.tables.matching import Wanted
from pca_cli.tables.numbers import Vocabulary
from pca_cli.tables.selection import Names
from pca_cli.tables.source import Source, unique_names
from pca_cli.tables.spec import IRIS, NONE, STDIO, Input, SelectSpec
from pca_cli.tables.table import Table

SAMPLE = "sample"  # the column that holds the old header after transposing


def open_sources(data: Input, known: Sequence[str] = (), live: bool = False, keep_blank: bool = False) -> list[Source]:
    if not data.data:
        raise UsageError(f"No input.\nName a file, such as {IRIS}, or pipe a table in.")
    if sum(isinstance(item, str) and item == STDIO for item in data.data) > 1:
        raise UsageError("stdin can be read only once. Give - once.")
    first = open_source(data.data[0], data.reading, known, live, keep_blank)
    known = known or [name.strip() for name in first.header or ()]
    return [first, *(open_source(item, data.reading, known, live, keep_blank) for item in data.data[1:])]


def open_table(data: Input, sources: list[Source] | None = None, wanted: Wanted | None = None) -> Table:
    sources, words = sources or open_sources(data), Vocabulary(data.reading.na)
    return (_transposed if data.select.transpose else Table)(sources, data.select, words, wanted)


def _transposed(sources: list[Source], select: SelectSpec, words: Vocabulary, wanted: Wanted | None) -> Table:
    """--columns and --exclude pick the file's columns. The other options speak of the turned table."""
    columns = Names(unique_names(sources[0].header, sources[0].width))
    items = list(columns.items(select.exclude_rows))
    # A name that is no sample may be one of the file's own rows, such as its totals.
    file_rows = tuple(item for item in items if item == NONE or not _matches(columns, item))
    upright = Table(sources, SelectSpec(select.columns, select.exclude, exclude_rows=file_rows), words)
    values, names = upright.settled(lambda: _load(upright))
    source = ArraySource(values.T, upright.name, [SAMPLE, *names], pl.Series(upright.features))
    source.unit, source.single = SAMPLE, upright.single
    sample_rows = tuple(item for item in items if item not in file_rows or item == NONE)
    turned = replace(select, columns=(), exclude=(SAMPLE,), exclude_rows=sample_rows)
    table = Table([source], turned, Vocabulary(), wanted)
    table.transposed_from, table.words = upright, words
    return table


def _matches(columns: Names, item: str) -> bool:
    try:
        return bool(columns.find(item, "--exclude-rows"))
    except PcaError:
        return False


def _load(table: Table) -> tuple[np.ndarray, list[str]]:
    parts, names = [], []
    for batch in table.batches():
        rows = np.arange(len(batch)) if batch.excluded is None else np.flatnonzero(~batch.excluded)
        parts.append(batch.values[rows])
        numbered = (f"row{batch.start + i + 1}" for i in rows)
        given = [""] * len(rows) if table.row_names is None else batch.texts(table.row_names, rows)
        names += [name.strip() or number for name, number in zip(given, numbered, strict=True)]
        job = f"Transposing {len(names):,} rows of {table.name}"
        require_memory(3 * len(names) * len(table.features), job, "Choose fewer samples with --columns.")
    if not names:
        raise DataError(f"--exclude-rows leaves no rows of {table.name}.")
    return np.concatenate(parts), names
