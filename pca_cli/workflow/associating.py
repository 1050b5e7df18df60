"""A pass that relates carried columns to the scores."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pca_cli.analysis.associations import MOST_GROUPS, Association, ColumnSums
from pca_cli.jacobi.arrays import Matrix
from pca_cli.pca.model import Model
from pca_cli.tables.batch import Batch
from pca_cli.workflow.arrays import ArrayTable
from pca_cli.workflow.colouring import FEW_VALUES
from pca_cli.workflow.passes import Pass, Prepared
from pca_cli.workflow.rows import LocalRows

_MOST_COLUMNS = 60  # that are looked at unasked


def telling_columns(rows: LocalRows) -> list[int]:
    """The carried columns that might say something of the rows: all but identifiers and weights."""
    if isinstance(table := rows.table, ArrayTable):
        return []
    own = [table.layout.roles[j].kind for j in table.layout.carried]
    silent = {i for i, kind in enumerate(own) if kind in ("identifier", "weights")}
    return [i for i in range(len(table.carried)) if i not in silent][:_MOST_COLUMNS]


def associate(rows: LocalRows, model: Model, columns: Sequence[int], notes: list[str]) -> list[Association]:
    """Each column is taken over the fitted rows in which it has a value. `notes` is told of those that cannot be."""
    if not columns:
        return []

    def total(scan: Pass) -> list[ColumnSums]:
        table, sums = scan.table, [ColumnSums()] * len(columns)
        typed = {column: j for j, column in enumerate(table.supplementary_numbers)}

        def sums_of(i: int, batch: Batch, prepared: Prepared, z: Matrix) -> ColumnSums:
            column, so_far, fitted = columns[i], sums[i], prepared.fitted
            if column in typed:
                return ColumnSums.of(batch.supplementary[fitted, typed[column]], None, z, prepared.weights)
            # Whichever reading an earlier batch has ruled out is not worked out again.
            numbers = batch.numbers(column) if so_far.numeric and column not in groups else None
            texts, codes = batch.coded(column) if so_far.grouped else ((), None)
            coded = None if codes is None else (texts, codes[fitted])
            return ColumnSums.of(None if numbers is None else numbers[fitted], coded, z, prepared.weights)

        def of_batch(prepared: Prepared) -> list[ColumnSums]:
            z = model.scores(prepared.rows)
            return [sums_of(i, prepared.batch, prepared, z) for i in range(len(columns))]

        groups = _named_as_groups(scan)
        for found in scan.each_prepared(model.preparation, of_batch):
            sums = [ours.merge(theirs) for ours, theirs in zip(sums, found, strict=True)]
        return sums

    associations = []
    for column, sums in zip(columns, rows.run(total), strict=True):
        name = rows.table.carried[column]
        as_classes = column not in rows.table.supplementary and _holds_codes(sums)
        if found := (replace(sums, numeric=False) if as_classes else sums).association(name, model):
            associations.append(found)
        else:
            notes.append(
                f'"{name}" is not related to the components: that takes numbers that vary, or 2 to {MOST_GROUPS:,} '
                "groups of several rows."
            )
    return associations


def _holds_codes(sums: ColumnSums) -> bool:
    """A few whole numbers, each in several rows, are classes here as they are in the plots' colours."""
    rows = sums.with_groups.count if sums.grouped and sums.with_groups else 0
    few = 2 <= len(sums.groups) <= min(FEW_VALUES, rows / 2)
    return few and all(re.fullmatch(r"[-+]?\d+(\.0*)?", level) for level in sums.groups)


def _named_as_groups(scan: Pass) -> set[int]:
    """The carried columns that --categorical names, whose numbers are codes."""
    table = scan.table
    if isinstance(table, ArrayTable):
        return set()
    from pca_cli.tables.columns.selection import Names

    names = table.all_names
    named = {names[j] for j in Names(names).select(table.select.categorical, "--categorical")}
    return {*table.categorical, *(i for i, name in enumerate(table.carried) if name in named)}
