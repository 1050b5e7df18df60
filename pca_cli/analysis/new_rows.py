"""How T² and Q run for normal rows that a fit has not seen, from its eigenvalues alone.

A fit suits its own rows best: new ones score less on its components, and lie further from them. Whatever the true
covariance, a normal row's leverages are the squares of a random unit vector. So fitted rows can be drawn from the
spectrum, and then left out.
"""

from dataclasses import dataclass

import numpy as np

from pca_cli.analysis.leave_one_out import group_starts, left_out
from pca_cli.analysis.quantiles import Cumulants
from pca_cli.jacobi.arrays import Vector

_SEED = 0
_LEAST_DRAWS, _MOST_DRAWS, _CELLS = 100, 4000, 600_000  # with many components, few draws already agree
_SHAPES = np.geomspace(0.01, 1000, 60)


@dataclass(frozen=True)
class NewRows:
    shrinkage: Vector  # the share of each component's variance that they show, beside what Hotelling's law expects
    q: Cumulants


def new_rows(values: Vector, freedom: float, k: int, most_draws: int = _MOST_DRAWS) -> NewRows:
    """`values` are the eigenvalues above zero, more than k of them, with the divisor `freedom`, which is n − 1."""
    random, starts, unit = np.random.default_rng(_SEED), group_starts(len(values), k), float(values[k])
    sizes, draws = np.diff(starts, append=len(values)), np.clip(_CELLS // (k * len(starts)), _LEAST_DRAWS, most_draws)
    m, grouped = max(freedom, len(values)), np.add.reduceat(values / unit, starts) / sizes
    squares = random.chisquare(sizes, (draws, len(sizes)))
    leverages = squares / (squares.sum(axis=1) + 2 * random.standard_gamma((m - len(values)) / 2, draws))[:, None]
    terms, q = left_out(leverages, grouped, k)
    # Each draw is measured against a figure whose law is known, which cancels most of the draws' own noise.
    within, fitted = leverages[:, :k].sum(axis=1), leverages[:, k:] @ grouped[k:]
    exact, own, left = Cumulants.of_fitted_rows(values[k:], m), _drawn(fitted), _drawn(q)
    growth = left.mean / own.mean * ((m + 1) / m) ** 2
    mean = exact.mean * growth ** (1 - 1 / (2 * m + 1))  # that fit had one row fewer
    if len(values) > m / 2:
        law = Cumulants(mean, mean * left.sd / left.mean, left.skew)
    else:
        law = Cumulants(
            mean, exact.sd * growth * left.sd / own.sd * own.mean / left.mean, exact.skew + left.skew - own.skew
        )
    return NewRows(k * (1 - within) @ terms / within.sum(), law.at_least_chi2())


def _drawn(q: Vector) -> Cumulants:
    mean = float(q.mean())
    sd = max(float(q.std()), 1e-9 * mean)
    return Cumulants(mean, sd, float((((q - mean) / sd) ** 3).mean()))


def guessed_spectrum(leading: Vector, rest: float, count: int, freedom: float, sd: float) -> Vector:
    """`leading`, and `count` more eigenvalues that sum to `rest` and give the fitted rows' Q about this sd.

    They fall from an edge as noise does. That serves the correction for new rows, which needs only their rough shape.
    """
    shapes = (1 - ((np.arange(count) + 0.5) / count) ** (2 / 3)) ** _SHAPES[:, None] + 1e-12
    tails = shapes * (rest / shapes.sum(axis=1, keepdims=True))
    tails = tails[: max(np.count_nonzero(tails[:, 0] <= leading[-1]), 1)]
    nearest = min(tails, key=lambda tail: abs(Cumulants.of_fitted_rows(tail, freedom).sd - sd))
    return np.append(leading, np.minimum(nearest, leading[-1]))
