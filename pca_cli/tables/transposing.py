"""A table turned on its side.

--columns and --exclude pick the file's columns. The other options speak of the turned table.
"""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from pca_cli.errors import DataError, UsageError
from pca_cli.limits import require_memory
from pca_cli.sparse_block import stacked
from pca_cli.tables.batch import Batch
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.columns.selection import Names
from pca_cli.tables.first_pass import confirm
from pca_cli.tables.guessing import guess_plan, row_names
from pca_cli.tables.plan import Plan
from pca_cli.tables.rows.exclusion import candidates
from pca_cli.tables.sources.arrays import ArraySource
from pca_cli.tables.sources.source import Source
from pca_cli.tables.spec import NONE, ReadSpec, SelectSpec
from pca_cli.tables.table import Table
from pca_cli.wording import listed

SAMPLE = "sample"  # the column that holds the old header


def transposed(sources: Sequence[Source], reading: ReadSpec, select: SelectSpec, wanted: Wanted | None) -> Table:
    own = SelectSpec(columns=select.columns, exclude=select.exclude, matrix=select.matrix)
    # New rows cannot spoil a model, so they get no stops.
    own = replace(own, matrix=True) if wanted and not wanted.fitted else own
    plan = guess_plan(sources, reading, own, None, turning=True)
    file_rows, samples = _divide(plan, select.exclude_rows)
    if file_rows:
        plan = guess_plan(sources, reading, replace(own, exclude_rows=file_rows), None, turning=True)
    upright, (parts, rows) = confirm(Table.guessed(plan), _load)
    texts = upright.descriptions_in_rows
    names = [name for index, name in rows.items() if index not in texts]
    if not names:
        raise DataError(f"--exclude-rows leaves no rows of {upright.name}.")
    labels = [pl.Series(cells, dtype=pl.String) for cells in (upright.features, *texts.values())]
    described = [rows[index] for index in texts]
    source: ArraySource
    if upright.sparse:
        from pca_cli.tables.sources.sparse import SparseSource

        turned_matrix, kind = stacked(parts).T.tocsr(), sources[0].facts()["format"]
        source = SparseSource(turned_matrix, upright.name, ReadSpec(), kind, [SAMPLE, *names], labels)
    else:
        values = np.concatenate(parts)
        values = values[[index not in texts for index in rows]] if texts else values
        source = ArraySource(values.T, upright.name, [SAMPLE, *described, *names], labels)
        source.annotations = None if sources[0].annotations is None else len(labels)
    source.unit, source.float32, source.decimal = SAMPLE, upright.float32, sources[0].decimal or "."
    if described:
        note = f"Carried as text that describes the samples: {listed(described)}."
        upright = replace(upright, record=replace(upright.record, notes=(*upright.notes, note)))
    turned = replace(select, columns=(), exclude=(SAMPLE,), exclude_rows=samples, transpose=True)
    # Codes for missing were sought in the long columns, where they stand out.
    return replace(
        Table.guessed(guess_plan([source], ReadSpec(na=(*reading.na, NONE)), turned, wanted)), upright=upright
    )


def _divide(plan: Plan, lists: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The items of --exclude-rows that name rows of the file, and those that name samples. None may name both."""
    both = (NONE,) if NONE in lists else ()
    if not (lists := [item for item in lists if item != NONE]):
        return both, both
    pieces = row_names(plan)
    assert pieces
    rows, samples = candidates(lists, pieces), Names(plan.layout.features, "row")
    of_file, of_samples = list(both), list(both)
    for item in Names([*plan.layout.features, *rows.names.values()]).items(lists):
        in_file, in_samples = _found(rows, item), _found(samples, item)
        if item.strip().startswith("@") and not rows.named(item):
            of_samples.append(item)
        elif in_file and in_samples:
            row, sample = rows.names.get(in_file[0], ""), samples.names[in_samples[0]]
            file_spelling = f", and for the row of the file, {shlex.quote(plan.namer.item(in_file[0] + 1, row))}"
            raise UsageError(
                f'--exclude-rows {item} could be the sample "{sample}", or a row of the file.\n'
                f"For the sample, write @{in_samples[0] + 1}{file_spelling if row and row != sample else ''}."
            )
        else:
            (of_samples if in_samples else of_file).append(item)
    return tuple(of_file), tuple(of_samples)


def _found(names: Names, item: str) -> Sequence[int]:
    with suppress(DataError):
        return names.find(item, "--exclude-rows")
    return ()


def _load(table: Table, batches: Iterator[Batch]) -> tuple[list[np.ndarray], dict[int, str]]:
    """The rows that are not excluded, and the name of each by its index."""
    parts, names, held = [], dict[int, str](), 0
    for batch in batches:
        rows = np.arange(len(batch)) if batch.excluded is None else np.flatnonzero(~batch.excluded)
        parts.append(batch.values[rows])
        given = [""] * len(rows) if table.row_names is None else batch.texts(table.row_names, rows)
        names |= {
            i: name.strip() or f"row{i + 1}" for i, name in zip((batch.start + rows).tolist(), given, strict=True)
        }
        job = f"Transposing {len(names):,} rows of {table.name}"
        held += parts[-1].nbytes
        require_memory(3 * held / 8, job, "Choose fewer samples with --columns.")
    return parts, names
