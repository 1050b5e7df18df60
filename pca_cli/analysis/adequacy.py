"""Whether the columns have enough in common to be worth reducing: KMO, and Bartlett's test of sphericity."""

from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import EPS, Vector, ratio
from pca_cli.pca.scatter import Scatter

_MOST_FEATURES = 2000  # past this, inverting the correlations takes longer than the fit


@dataclass(frozen=True)
class Bartlett:
    chi2: float
    df: int
    p: float


@dataclass(frozen=True)
class Adequacy:
    """None where a figure does not apply."""

    kmo: float | None = None
    msa: Vector | None = None  # NaN for a constant column
    bartlett: Bartlett | None = None


def adequacy(scatter: Scatter, n: float | None) -> Adequacy:
    """Both need correlations of full rank, and the test needs n. Kaiser & Rice, 1974; Bartlett, 1951."""
    live = scatter.varies
    if scatter.wide or scatter.dependencies or not 2 <= (p := int(live.sum())) <= _MOST_FEATURES:
        return Adequacy()
    r = scatter.covariance[np.ix_(live, live)] / np.outer(scatter.sd[live], scatter.sd[live])
    try:
        pivots = np.diag(np.linalg.cholesky(r)) ** 2
    except np.linalg.LinAlgError:
        return Adequacy()
    if pivots.min() < 1e3 * p * EPS:  # a column is the others' sum, to within rounding
        return Adequacy()
    inverse = np.linalg.inv(r)
    partial = inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    shared, own = (np.square(m - np.diag(np.diag(m))).sum(axis=0) for m in (r, partial))
    msa = np.full(len(live), np.nan)
    msa[live] = ratio(shared, shared + own)
    kmo = float(shared.sum() / (shared + own).sum()) if shared.any() else None
    if n is None or n <= p:
        return Adequacy(kmo, msa)
    from scipy import special

    chi2, df = max(-(n - 1 - (2 * p + 5) / 6) * float(np.log(pivots).sum()), 0.0), p * (p - 1) // 2
    return Adequacy(kmo, msa, Bartlett(chi2, df, float(special.chdtrc(df, chi2))))
