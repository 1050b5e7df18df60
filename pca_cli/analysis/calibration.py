"""How large T² and Q run, measured on a sample of the fitted rows, for where the eigenvalues cannot tell."""

from dataclasses import dataclass

import numpy as np

from pca_cli.analysis.distances import Plane
from pca_cli.analysis.subspace import leading_pairs
from pca_cli.jacobi.arrays import EPS, Mask, Matrix, Vector

_FOLDS, _FOLDS_OF_TOP = 5, 10  # the choice of features depends on the number of rows more than the components do
_REFILLS = 2  # each leaves about the share of gaps of what the held-out rows had lent to the filled cells
_SEED = 0


def moments(statistic: Matrix, weights: Vector | None) -> Matrix:
    """The mean and sd of each column, as k × 2."""
    unit = max(float(statistic.max()), np.finfo(float).tiny)  # the squares could overflow
    mean = np.average(statistic / unit, axis=0, weights=weights)
    variance = np.average((statistic / unit - mean) ** 2, axis=0, weights=weights)
    return np.column_stack([unit * mean, unit * np.sqrt(variance)])


@dataclass(frozen=True)
class Recipe:
    """What a fit learns from its rows, and so must learn again in each fold."""

    k: int
    center: bool
    standardize: bool
    top: int | None
    iterative: bool


def held_out(
    x: Matrix, gaps: Mask | None, weights: Vector | None, recipe: Recipe, fitted: tuple[Matrix, Matrix], count: int
) -> tuple[Matrix, Matrix]:
    """The moments of T² and of Q for rows that a fit has not seen, by cross-validation.

    x is a sample of the `count` fitted rows, filled, and before --top. `fitted` holds their own moments.
    """
    n, w = len(x), np.ones(len(x)) if weights is None else weights
    folds = min(_FOLDS_OF_TOP if recipe.top else _FOLDS, n)
    fold = np.random.default_rng(_SEED).permutation(n) % folds
    x = x - w @ x / w.sum() if recipe.center else x
    squares, (t2, q) = w @ x**2, np.empty((2, n, recipe.k))
    for unseen in (fold == number for number in range(folds)):
        columns: slice | np.ndarray = slice(None)
        if recipe.top:
            spread = squares - w[unseen] @ x[unseen] ** 2 - (w[unseen] @ x[unseen]) ** 2 / w[~unseen].sum()
            columns = np.argpartition(-spread, recipe.top - 1)[: recipe.top]
        rows, holes = x[:, columns], None if gaps is None else gaps[:, columns]
        t2[unseen], q[unseen] = _judged_by_the_rest(rows, holes, w, unseen, recipe)
    # Overfitting falls as 1/n, and errs as far one way for fitted rows as it does the other way for new ones.
    seen = n - n / folds
    step, found = (count - seen) / (count + seen), (moments(t2, weights), moments(q, weights))
    return _towards(found[0], fitted[0], step), _towards(found[1], fitted[1], step)


def _towards(found: Matrix, fitted: Matrix, step: float) -> Matrix:
    ratio = np.divide(
        fitted[:, :1], found[:, :1], out=np.ones_like(found[:, :1]), where=np.minimum(found, fitted)[:, :1] > 0
    )
    return np.asarray(found * ratio**step)


def _judged_by_the_rest(x: Matrix, gaps: Mask | None, w: Vector, unseen: Mask, recipe: Recipe) -> tuple[Matrix, Matrix]:
    rows, share = x[~unseen], w[~unseen] / w[~unseen].sum()
    holes = None if gaps is None else gaps[~unseen]
    if gaps is not None and holes is not None and not recipe.iterative:
        rows += holes * (_present_mean(rows, holes, share) - _present_mean(x, gaps, w))
    for refills_left in reversed(range(1 + (_REFILLS if holes is not None and recipe.iterative else 0))):
        mean = share @ rows if recipe.center else 0
        centred = rows - mean
        variances = share @ centred**2
        scale = np.where(recipe.standardize & (variances > EPS * (variances + mean**2)), np.sqrt(variances), 1)
        centred /= scale
        values, axes = leading_pairs(centred * np.sqrt(share)[:, None], True, recipe.k)
        rank = min(recipe.k, int((values > len(values) * EPS * values[0]).sum()))
        sample = len(rows) / max(len(rows) - 1, 1)
        plane = Plane(np.ascontiguousarray(axes[:, :rank].T), sample * values[:rank], sample * variances / scale**2)
        if not rank:
            return np.zeros((unseen.sum(), recipe.k)), np.zeros((unseen.sum(), recipe.k))
        if refills_left:
            np.copyto(rows, mean + scale * (plane.distances(centred, holes).scores @ plane.axes), where=holes)
    t2, q = plane.nested((x[unseen] - mean) / scale, None if gaps is None else gaps[unseen])
    padding = [(0, 0), (0, recipe.k - rank)]  # past the last of the axes, nothing changes
    return np.pad(t2, padding, "edge"), np.pad(q, padding, "edge")


def _present_mean(x: Matrix, gaps: Mask, weights: Vector) -> Vector:
    held = weights @ ~gaps
    return np.divide(weights @ (x * ~gaps), held, out=np.zeros(len(held)), where=held > 0)
