"""From what the user named to a table, turned on its side if they asked."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import polars as pl

from pca_cli.errors import DataError, PcaError, UsageError
from pca_cli.limits import require_memory
from pca_cli.tables.batch import Batch
from pca_cli.tables.cells.numbers import Vocabulary
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.columns.selection import Names
from pca_cli.tables.first_pass import FirstPass, WrongGuess
from pca_cli.tables.guessing import guess_plan
from pca_cli.tables.record import Record
from pca_cli.tables.sources.arrays import ArraySource
from pca_cli.tables.sources.formats import open_source
from pca_cli.tables.sources.source import Source, unique_names
from pca_cli.tables.spec import IRIS, NONE, STDIO, Input, SelectSpec
from pca_cli.tables.table import Table

T = TypeVar("T")

SAMPLE = "sample"  # the column that holds the old header after transposing


def open_sources(data: Input, known: Sequence[str] = (), live: bool = False, keep_blank: bool = False) -> list[Source]:
    if not data.data:
        raise UsageError(f"No input.\nName a file, such as {IRIS}, or pipe a table in.")
    if sum(isinstance(item, str) and item == STDIO for item in data.data) > 1:
        raise UsageError("stdin can be read only once. Give - once.")
    first = open_source(data.data[0], data.reading, known, live, keep_blank)
    known = known or [name.strip() for name in first.header or ()]
    return [first, *(open_source(item, data.reading, known, live, keep_blank) for item in data.data[1:])]


def open_table(data: Input, wanted: Wanted | None = None, live: bool = False) -> Table:
    """A guess. With `wanted`, those columns are the features whatever they hold, and no pass starts again.

    `live` promises one pass only, so that a pipe is neither copied nor kept waiting.
    """
    select, known = data.select, wanted.columns if wanted and wanted.named else ()
    if wanted:
        data = replace(data, reading=replace(data.reading, na=(*data.reading.na, *wanted.na)))
    one_pass = bool(live and wanted and not (wanted.transposed or select.transpose or select.exclude_rows))
    sources, words = open_sources(data, known, one_pass), Vocabulary(data.reading.na)
    if select.transpose or (wanted and wanted.transposed and not set(wanted.columns) <= set(sources[0].header or ())):
        return _transposed(sources, replace(select, transpose=True), words, wanted)
    return _guess(sources, select, words, wanted)


def open_scores(data: Input, names: Sequence[str]) -> Table:
    """A table of scores, for one pass. Its features are as many of a model's component `names` as it has."""
    sources = open_sources(data, known=names[:1], live=True, keep_blank=True)
    header = {name.strip().upper() for name in sources[0].header or ()}
    if names[0] in header:
        names = names[: max(j + 1 for j, name in enumerate(names) if name in header)]
    elif not header:
        names = names[: sources[0].width]
    return _guess(sources, data.select, Vocabulary(data.reading.na), Wanted(names, names, True, "the model"))


def confirm(table: Table, work: Callable[[Table, Iterator[Batch]], T]) -> tuple[Table, T]:
    """Make the first pass, through `work`, and again for as long as the rows give a better guess.

    The batches end normally only under a right guess, and else raise: `work` must let that through.
    """
    if table.confirmed:
        return table, work(table, table.batches())
    while True:
        batches = FirstPass(table)
        try:
            if not table.features:
                deque(batches, maxlen=0)  # which finds some, or says why there are none
            result = work(table, batches)
            deque(batches, maxlen=0)
        except WrongGuess as wrong:
            table = wrong.better
        else:
            return batches.table, result


def _guess(sources: list[Source], select: SelectSpec, words: Vocabulary, wanted: Wanted | None = None) -> Table:
    plan = guess_plan(sources, select, words, wanted)
    table = Table(plan, Record(plan.layout))
    if select.label is not None and plan.sheet:
        table.find_carried(select.label, "--label")
    return table


def _transposed(sources: list[Source], select: SelectSpec, words: Vocabulary, wanted: Wanted | None) -> Table:
    """--columns and --exclude pick the file's columns. The other options speak of the turned table."""
    columns = Names(unique_names(sources[0].header, sources[0].width))
    items = list(columns.items(select.exclude_rows))
    # A name that is no sample may be one of the file's own rows, such as its totals.
    file_rows = tuple(item for item in items if item == NONE or not _matches(columns, item))
    upright = _guess(
        sources,
        SelectSpec(columns=select.columns, exclude=select.exclude, exclude_rows=file_rows, matrix=select.matrix),
        words,
    )
    upright, (values, names) = confirm(upright, _load)
    source = ArraySource(values.T, upright.name, [SAMPLE, *names], pl.Series(upright.features))
    source.unit, source.float32 = SAMPLE, upright.float32
    sample_rows = tuple(item for item in items if item not in file_rows or item == NONE)
    turned = replace(select, columns=(), exclude=(SAMPLE,), exclude_rows=sample_rows)
    return replace(_guess([source], turned, Vocabulary(), wanted), upright=upright)


def _matches(columns: Names, item: str) -> bool:
    try:
        return bool(columns.find(item, "--exclude-rows"))
    except PcaError:
        return False


def _load(table: Table, batches: Iterator[Batch]) -> tuple[np.ndarray, list[str]]:
    parts, names = [], []
    for batch in batches:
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
