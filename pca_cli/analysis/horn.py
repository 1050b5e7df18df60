"""Horn's parallel analysis (1965): how large each eigenvalue runs where the columns are unrelated."""

import numpy as np

from pca_cli.jacobi.arrays import Vector

_SEED = 0
_PERCENTILE = 95
_DRAWS = 200
_SIMULATED_CELLS = 5000  # in a draw. Past this the simulation would outlast the fit, and the law is as exact
_SINGLE, _GROUPS = 100, 150  # the law takes the largest variances one by one, and the rest in groups
_BISECTIONS = 30


def noise_eigenvalues(variances: Vector, freedom: int, standardized: bool) -> Vector:
    """The 95th percentile of each eigenvalue, for `freedom` + 1 rows of independent normal columns."""
    p, side = len(variances), min(freedom, len(variances))
    if side * p > _SIMULATED_CELLS:
        return eigenvalues_by_law(variances, freedom)
    random = np.random.default_rng(_SEED)
    x = random.standard_normal((_DRAWS, side, p))
    if freedom > p:
        # Bartlett's triangle has the inner products of `freedom` normal rows, so n costs nothing.
        x = np.triu(x, 1) + np.eye(p) * np.sqrt(random.chisquare(freedom - np.arange(p), (_DRAWS, 1, p)))
    x *= np.sqrt(variances) / (np.linalg.norm(x, axis=1, keepdims=True) if standardized else np.sqrt(freedom))
    thresholds: Vector = np.percentile(np.linalg.eigvalsh(x @ x.transpose(0, 2, 1))[:, ::-1], _PERCENTILE, axis=0)
    return thresholds


def eigenvalues_by_law(variances: Vector, n: int) -> Vector:
    """From the Marchenko–Pastur law for unequal variances t. Silverstein & Choi, 1995.

    Its support is x = u·(1 + Σ t/(u − t)/n), along the curve of complex u on which Σ t²/|u − t|² = n.
    """
    p, unit = len(variances), variances.max()
    ordered = np.sort(variances)[::-1] / unit
    starts = np.unique(np.append(np.arange(min(p, _SINGLE)), np.geomspace(1, p, _GROUPS, endpoint=False).astype(int)))
    counts = np.diff(starts, append=p)
    t = np.add.reduceat(ordered, starts) / counts
    reach = np.sqrt(counts @ t**2 / n)  # the curve stays this near to the variances
    around = t[:, None] * (1 + np.sqrt(counts / n)[:, None] * np.linspace(-1.2, 1.2, 9))
    across = (1 + 2 * reach) * (1 + np.cos(np.linspace(0, np.pi, 600))) / 2 - reach
    real = np.unique(np.append(around, across))[::-1]
    apart, low, high = (real[:, None] - t) ** 2, np.full(len(real), 1e-30), np.full(len(real), reach)
    for _ in range(_BISECTIONS):
        middle = np.sqrt(low * high)
        inside = 1 / (apart + middle[:, None] ** 2) @ (counts * t**2) > n
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    u = real + 1j * low
    pull = t / (u[:, None] - t) @ counts
    x = (u * (1 + pull / n)).real
    above = np.maximum.accumulate((pull.imag + (n - p) * np.angle(u) + np.angle(u[:, None] - t) @ counts) / np.pi)
    # The j-th eigenvalue has the law's mass from j − 1 to j. Its 95th percentile lies a little above that stretch.
    top, centre = (np.interp(np.arange(min(n, p)) + share, above, x) for share in (0.01, 0.5))
    thresholds: Vector = unit * (top + (top - centre) / 2)
    return thresholds
