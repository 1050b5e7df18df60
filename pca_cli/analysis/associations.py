"""How a column that was not fitted goes with each component: a correlation, or a one-way analysis of variance."""

from dataclasses import dataclass, field

import numpy as np

from pca_cli.jacobi.arrays import Matrix, Vector, ratio
from pca_cli.pca.model import Model
from pca_cli.pca.preparation.step import Coded
from pca_cli.pca.summary import Summary, merged, summarize
from pca_cli.wording import natural_order

MOST_GROUPS = 1000
_LEAST_GROUP = 1.5  # rows on average. Groups of one explain any scores


@dataclass(frozen=True)
class Association:
    column: str
    r2: Vector  # for groups, η²: the share of each component's variance that lies between them
    p: Vector
    correlations: Vector | None = None  # for numbers
    sd: float = 0.0
    centroids: dict[str, Vector] | None = None  # for groups: each one's mean scores


@dataclass(frozen=True)
class ColumnSums:
    """A column beside the scores, as numbers for as long as it may be numbers, and as groups while they are few."""

    numeric: bool = True
    grouped: bool = True
    with_numbers: Summary | None = None  # of the column and then the scores
    with_groups: Summary | None = None  # of the scores
    groups: dict[str, Vector] = field(default_factory=dict)  # Σw, and then Σw·z

    @classmethod
    def of(cls, numbers: Vector | None, coded: Coded | None, z: Matrix, weights: Vector | None) -> "ColumnSums":
        def summary(x: Matrix, rows: np.ndarray) -> Summary | None:
            if rows.all() and len(rows):
                return summarize([x], weights)
            return summarize([x[rows]], None if weights is None else weights[rows]) if rows.any() else None

        with_numbers = None if numbers is None else summary(np.column_stack([numbers, z]), ~np.isnan(numbers))
        if coded is None or len(coded[0]) > MOST_GROUPS:
            return cls(numbers is not None, False, with_numbers)
        (texts, codes), w = coded, np.ones(len(z)) if weights is None else weights
        sums = np.column_stack([np.bincount(codes + 1, part, len(texts) + 1)[1:] for part in (w, *(z.T * w))])
        groups = {text: row for text, row in zip(texts, sums, strict=True) if row[0]}
        return cls(numbers is not None, True, with_numbers, summary(z, codes >= 0), groups)

    def merge(self, other: "ColumnSums") -> "ColumnSums":
        groups = self.groups | {name: self.groups.get(name, 0) + sums for name, sums in other.groups.items()}
        grouped = self.grouped and other.grouped and len(groups) <= MOST_GROUPS
        with_numbers = merged(self.with_numbers, other.with_numbers)
        with_groups = merged(self.with_groups, other.with_groups)
        return ColumnSums(self.numeric and other.numeric, grouped, with_numbers, with_groups, groups if grouped else {})

    def association(self, name: str, model: Model) -> Association | None:
        live = model.score_variances > 0
        if self.numeric and self.with_numbers and self.with_numbers.varies[0]:
            summary = self.with_numbers.as_frequencies()
            r2 = (_correlations(summary) * live) ** 2
            # An uncentred fit's loadings are cosines, and so are these.
            like_loadings = summary if model.centered else summary.uncentred()
            sd = float(np.sqrt(like_loadings.squares[0] / max(summary.weight - model.ddof, 1)))
            return Association(name, r2, _p_values(r2, 1, summary.weight), _correlations(like_loadings) * live, sd)
        if not (self.grouped and self.with_groups and 2 <= len(self.groups) <= self.with_groups.count / _LEAST_GROUP):
            return None
        summary, names = self.with_groups, sorted(self.groups, key=natural_order)
        sums = np.array([self.groups[level] for level in names])
        centroids = sums[:, 1:] / sums[:, :1]
        r2 = np.minimum(ratio(sums[:, 0] @ (centroids - summary.mean) ** 2, summary.squares), 1) * live
        p = _p_values(r2, len(names) - 1, summary.as_frequencies().weight)
        return Association(name, r2, p, centroids=dict(zip(names, centroids, strict=True)))


def _correlations(summary: Summary) -> Vector:
    norms = np.sqrt(summary.squares)
    return np.clip(ratio(summary.matrix[0, 1:], norms[0] * norms[1:]), -1, 1)


def _p_values(r2: Vector, freedom: int, n: float) -> Vector:
    """Of the F test, for which r² has a beta distribution."""
    from scipy import special

    rest = n - 1 - freedom
    return np.asarray(special.betainc(rest / 2, freedom / 2, 1 - r2)) if rest > 0 else np.full(len(r2), np.nan)
