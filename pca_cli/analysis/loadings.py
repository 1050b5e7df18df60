"""How the features relate to the components, in each of the senses that "loadings" is used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pca_cli.analysis.associations import Association
from pca_cli.analysis.kinds import LoadingKind
from pca_cli.jacobi.arrays import Indices, Matrix, Vector, ratio
from pca_cli.pca.model import Model
from pca_cli.pca.spec import RotationMethod

_TWINS = 0.9  # a correlation


@dataclass(frozen=True)
class Loadings:
    kind: LoadingKind
    rotation: RotationMethod | None
    components: list[str]
    features: tuple[str, ...]
    values: Matrix  # a row for each feature
    communalities: Vector  # the share of each feature's variance that the kept components hold
    bounded: bool  # the values do not depend on the features' units
    sums_of_squares: Vector  # for each component
    shares: Vector  # of the total variance
    correlations: Matrix  # between the components
    supplementary: tuple[str, ...]  # the columns of numbers among the associations, where this kind has values for them
    supplementary_values: Matrix
    associations: Sequence[Association]

    def sorted(self) -> "Loadings":
        """The features grouped by their strongest component, and within it by falling size."""
        sizes = abs(self.values)
        order = np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))
        features = tuple(self.features[j] for j in order)
        return replace(self, features=features, values=self.values[order], communalities=self.communalities[order])


def find_loadings(model: Model, kind: LoadingKind, associations: Sequence[Association] = ()) -> Loadings:
    pattern, between = model.pattern, model.turn.correlations if model.turn else np.eye(model.k)
    vectors = ratio(pattern, np.linalg.norm(pattern, axis=0)) if model.turn else model.components.T
    structure = pattern @ between
    correlations = np.clip(ratio(structure, np.sqrt(model.variances)[:, None]), -1, 1)
    values = {
        "vectors": vectors,
        "scaled": pattern,
        "correlation": correlations,
        "cos2": correlations**2,
        "contribution": 100 * vectors**2,
    }[kind]
    # What was not fitted has no weight in a score, and contributes nothing.
    numeric = [found for found in associations if found.centroids is None and kind not in ("vectors", "contribution")]
    others = np.array([found.correlations for found in numeric]).reshape(-1, model.k)
    if kind == "cos2":
        others = others**2
    elif kind == "scaled":
        sd = [1.0 if model.standardized else found.sd for found in numeric]
        others = np.linalg.solve(between, others.T * sd).T
    return Loadings(
        kind=kind,
        rotation=model.rotation,
        components=model.names,
        features=model.features,
        values=values + 0.0,
        communalities=np.minimum(ratio((pattern * structure).sum(axis=1), model.variances), 1),
        bounded=model.standardized or kind != "scaled",
        sums_of_squares=model.sums_of_squares,
        shares=model.shares,
        correlations=between,
        supplementary=tuple(found.column for found in numeric),
        supplementary_values=others,
        associations=associations,
    )


def level_centroids(model: Model) -> dict[str, Vector]:
    """The mean scores of the rows that have each fitted level: cov(indicator, z)/share."""
    levels = slice(len(model.features) - model.preparation.levels.count, None)
    covariances = model.components.T[levels] * model.eigenvalues[: model.k] @ (model.components @ model.weights)
    centroids = ratio(covariances * (model.divisor / model.weight), (model.mean / model.scale)[levels, None])
    return dict(zip(model.features[levels], centroids, strict=True))


def strongest(weights: Vector, count: int) -> Indices:
    """The positions of the largest magnitudes, largest first."""
    sizes = -abs(weights)
    bar = np.partition(sizes, count)[count] if count < len(sizes) else np.inf
    near = np.flatnonzero(~(sizes > bar))
    return near[np.argsort(sizes[near], kind="stable")[:count]]


def telling_features(model: Model, rows: Matrix, count: int) -> list[int]:
    """Each component's strongest in turn. Near twins of one already taken, as in a spectrum, come last."""
    ranked = np.transpose([strongest(component, 500) for component in model.components]).ravel()
    candidates = list(dict.fromkeys(ranked.tolist()))
    x = rows[:, candidates] - model.mean[candidates]
    x = ratio(x, np.linalg.norm(x, axis=0))
    taken: list[int] = []
    for i in range(len(candidates)):
        if len(taken) < count and (abs(x[:, i] @ x[:, taken]) < _TWINS).all():
            taken.append(i)
    order = dict.fromkeys([*taken, *range(len(candidates))])
    return sorted(candidates[i] for i in list(order)[:count])
