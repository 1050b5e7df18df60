"""A table's columns, one by one and in pairs."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.limits import require_memory
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.batch import Batch
from pca_cli.tables.columns.layout import Role
from pca_cli.tables.table import Table
from pca_cli.workflow.arrays import ArrayTable
from pca_cli.workflow.fitting import Problem, Purpose
from pca_cli.workflow.passes import Pass, counts, weights_of
from pca_cli.workflow.rows import LocalRows

TOP_PAIRS = 5
PAIRS_UP_TO = 5000  # features; the pairs grow as their square


@dataclass(frozen=True)
class Column:
    name: str
    role: str
    why: str
    missing: int | None = None
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    sd: float | None = None


@dataclass(frozen=True)
class SetAside:
    source: str
    first_line: int
    last_line: int
    reason: str


@dataclass(frozen=True)
class Description:
    source: str
    layout: dict[str, str]
    rows: int | None
    set_aside: list[SetAside]
    columns: list[Column]
    constant: list[str]
    correlated: list[tuple[str, str, float]]
    notes: list[str]


def layout_of(table: Table | ArrayTable) -> Description:
    """As much as is known without the numbers."""
    if isinstance(table, ArrayTable):
        columns = [Column(name, Role.FEATURE.kind, Role.FEATURE.why) for name in table.names]
        return Description(
            table.name, {"format": f"array of {table.values.dtype}"}, table.rows, [], columns, [], [], []
        )
    layout = table.layout
    columns = [Column(name, role.kind, role.why) for name, role in zip(layout.names, layout.roles, strict=True)]
    aside = [SetAside(item.source, item.lines[0], item.lines[-1], item.reason) for item in table.record.set_aside]
    return Description(table.name, table.facts, table.rows or None, aside, columns, [], [], [])


def raw_stats(scan: Pass) -> ColumnStats:
    """Of the features and the supplementary numbers as they were read, over the rows that count."""

    def of_batch(batch: Batch) -> ColumnStats:
        rows = counts(batch)
        parts = (
            ColumnStats.of(x if rows.all() else x[rows], weights_of(batch, rows))
            for x in (batch.values, batch.supplementary)
        )
        return ColumnStats(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    with np.errstate(over="ignore", invalid="ignore"):
        return reduce(ColumnStats.merge, scan.map(of_batch, scan.batches))


def describe(rows: LocalRows, spec: FitSpec) -> Description:
    stats, table = rows.run(raw_stats), rows.table
    assert isinstance(table, Table)
    found, layout = layout_of(table), table.layout
    try:
        if len(table.features) > PAIRS_UP_TO and not spec.top:
            raise DataError(f"there are over {PAIRS_UP_TO:,} features. Narrow them with --top or --columns.")
        problem = Problem.of_rows(rows, spec, Purpose("all"), bool(table.categorical))
        pairs, notes = _most_correlated(problem.scatter, problem.preparation.features), list(problem.notes)
        stats = replace(stats, weight=stats.weight * problem.weight_unit, squares=stats.squares * problem.weight_unit)
    except DataError as error:
        pairs, notes = [], [*table.notes, f"No correlations: {' '.join(str(error).splitlines())}"]
    sd = np.sqrt(stats.variance(spec.ddof))
    columns = [
        replace(column, missing=count) for column, count in zip(found.columns, table.missing_counts, strict=True)
    ]
    figures = np.column_stack([stats.low, stats.high, stats.mean, sd])
    for j, row, weight in zip(layout.numeric.tolist(), figures.tolist(), stats.weight, strict=False):
        low, high, mean, spread = (value if weight and np.isfinite(value) else None for value in row)
        columns[j] = replace(columns[j], min=low, max=high, mean=mean, sd=spread)
    constant = [c.name for c in columns if c.role == Role.FEATURE.kind and c.min == c.max]
    return replace(found, columns=columns, constant=constant, correlated=pairs, notes=notes)


def between_features(scatter: Scatter) -> Matrix:
    """Their covariances, which are correlations when they are standardised."""
    p = len(scatter.sd)
    require_memory(16 * p * p, f"The covariance of {p:,} features", "Choose fewer with --columns or --top.")
    if not scatter.wide:
        return scatter.covariance
    x = np.asarray(scatter.matrix)
    return x.T @ x / scatter.divisor


def _most_correlated(scatter: Scatter, features: tuple[str, ...]) -> list[tuple[str, str, float]]:
    sd = np.where(scatter.varies, scatter.sd, 1)
    r = np.clip(np.triu(between_features(scatter) / sd / sd[:, None], 1), -1, 1)
    pairs = []
    for _ in range(TOP_PAIRS):
        i, j = np.unravel_index(abs(r).argmax(), r.shape)
        if r[i, j]:
            pairs.append((features[i], features[j], float(r[i, j])))
            r[i, j] = 0
    return pairs
