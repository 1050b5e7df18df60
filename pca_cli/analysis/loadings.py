"""How the features relate to the components, in each of the senses that "loadings" is used."""

from dataclasses import dataclass

import numpy as np

from pca_cli.analysis.kinds import LoadingKind
from pca_cli.analysis.varimax import varimax
from pca_cli.jacobi.arrays import Indices, Matrix, Vector
from pca_cli.pca.model import Model

_TWINS = 0.9  # a correlation


@dataclass(frozen=True)
class Supplementary:
    """Columns that were not fitted."""

    names: tuple[str, ...]
    correlations: Matrix  # with each component's scores
    sd: Vector


@dataclass(frozen=True)
class Loadings:
    kind: LoadingKind
    rotated: bool
    components: list[str]
    features: tuple[str, ...]
    values: Matrix  # a row for each feature
    shares: Vector  # of the total variance, for each component
    supplementary: tuple[str, ...]
    supplementary_values: Matrix


def find_loadings(
    model: Model, kind: LoadingKind, rotate: bool = False, extra: Supplementary | None = None
) -> Loadings:
    scaled = model.components.T * np.sqrt(model.eigenvalues[: model.k])
    turn = varimax(scaled) if rotate else np.eye(model.k)
    scaled = scaled @ turn
    variances = (scaled**2).sum(axis=0)
    vectors = _over(scaled, np.sqrt(variances)) if rotate else model.components.T
    correlations = np.clip(_over(scaled, np.sqrt(model.variances)[:, None]), -1, 1)
    values = {
        "vectors": vectors,
        "scaled": scaled,
        "correlation": correlations,
        "cos2": correlations**2,
        "contribution": 100 * vectors**2,
    }[kind]
    # What was not fitted has no weight in a score, and contributes nothing.
    others = np.empty((0, model.k))
    described: tuple[str, ...] = ()
    if extra and kind not in ("vectors", "contribution"):
        described, others = extra.names, extra.correlations @ turn
        if kind == "cos2":
            others = others**2
        elif kind == "scaled" and not model.standardized:
            others = others * extra.sd[:, None]
    components = [name.replace("P", "R") for name in model.names] if rotate else model.names
    shares = variances / model.total_variance
    return Loadings(kind, rotate, components, model.features, values + 0.0, shares, described, others)


def strongest(weights: Vector, count: int) -> Indices:
    """The positions of the largest magnitudes, largest first."""
    return np.argsort(-abs(weights), kind="stable")[:count]


def telling_features(model: Model, rows: Matrix, count: int) -> list[int]:
    """Each component's strongest in turn. Near twins of one already taken, as in a spectrum, come last."""
    ranked = np.transpose([strongest(component, 500) for component in model.components]).ravel()
    candidates = list(dict.fromkeys(ranked.tolist()))
    x = rows[:, candidates] - model.mean[candidates]
    x = _over(x, np.linalg.norm(x, axis=0))
    taken: list[int] = []
    for i in range(len(candidates)):
        if len(taken) < count and (abs(x[:, i] @ x[:, taken]) < _TWINS).all():
            taken.append(i)
    order = dict.fromkeys([*taken, *range(len(candidates))])
    return sorted(candidates[i] for i in list(order)[:count])


def _over(part: Matrix, whole: Matrix) -> Matrix:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)
