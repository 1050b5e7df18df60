"""A table's columns, one by one and in pairs."""

from dataclasses import dataclass, replace

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.limits import require_memory
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.tables.columns.layout import Role
from pca_cli.workflow.fitting import WHOLE_SPECTRUM, survey_table
from pca_cli.workflow.gathering import raw_stats
from pca_cli.workflow.replay import Replay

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
class Description:
    source: str
    layout: dict[str, str]
    rows: int | None
    columns: list[Column]
    constant: list[str]
    correlated: list[tuple[str, str, float]]
    notes: list[str]


def layout_of(table: Replay) -> Description:
    """As much as is known without the numbers."""
    layout = table.layout
    columns = [Column(name, role.kind, role.why) for name, role in zip(layout.names, layout.roles, strict=True)]
    return Description(table.name, table.facts, table.rows or None, columns, [], [], [])


def describe(table: Replay, spec: FitSpec) -> Description:
    table.keep()
    stats = table.settled(lambda: raw_stats(table, supplementary=True))
    found, layout = layout_of(table), table.layout
    columns, sd = found.columns, np.sqrt(stats.variance(spec.ddof))
    for j in (*layout.numeric.tolist(), *layout.watched.tolist()):
        columns[j] = replace(columns[j], missing=table.missing_counts[j])
    figures = np.column_stack([stats.low, stats.high, stats.mean, sd])
    for j, row, weight in zip(layout.numeric.tolist(), figures.tolist(), stats.weight, strict=False):
        low, high, mean, spread = (value if weight and np.isfinite(value) else None for value in row)
        columns[j] = replace(columns[j], min=low, max=high, mean=mean, sd=spread)
    constant = [c.name for c in columns if c.role == Role.FEATURE.kind and c.min == c.max]
    try:
        if len(table.features) > PAIRS_UP_TO and not spec.top:
            raise DataError(f"there are over {PAIRS_UP_TO:,} features. Narrow them with --top or --columns.")
        survey = survey_table(table, spec, WHOLE_SPECTRUM)
        pairs, notes = _most_correlated(survey.scatter, survey.preparation.features), survey.notes()
    except DataError as error:
        pairs, notes = [], [*table.notes, f"No correlations: {' '.join(str(error).splitlines())}"]
    return replace(found, rows=table.rows, constant=constant, correlated=pairs, notes=notes)


def covariance(table: Replay, spec: FitSpec) -> tuple[tuple[str, ...], Matrix, list[str]]:
    """The features, their covariances (or correlations, when standardised), and notes."""
    survey = survey_table(table, spec, WHOLE_SPECTRUM)
    return survey.preparation.features, _between_features(survey.scatter), survey.notes()


def _between_features(scatter: Scatter) -> Matrix:
    p = len(scatter.sd)
    require_memory(16 * p * p, f"The covariance of {p:,} features", "Choose fewer with --columns or --top.")
    return scatter.matrix.T @ scatter.matrix / scatter.divisor if scatter.wide else scatter.covariance


def _most_correlated(scatter: Scatter, features: tuple[str, ...]) -> list[tuple[str, str, float]]:
    sd = np.where(scatter.varies, scatter.sd, 1)
    r = np.clip(np.triu(_between_features(scatter) / sd / sd[:, None], 1), -1, 1)
    pairs = []
    for _ in range(TOP_PAIRS):
        i, j = np.unravel_index(abs(r).argmax(), r.shape)
        if r[i, j]:
            pairs.append((features[i], features[j], float(r[i, j])))
            r[i, j] = 0
    return pairs
