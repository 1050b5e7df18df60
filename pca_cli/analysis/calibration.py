"""How large Q runs, measured on rows, for where the eigenvalues cannot tell."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.strategy import kept_components

FOLDS = 10
FEW_ROWS_PER_FEATURE = 10  # below this, the fitted rows' residuals are clearly smaller than new rows'
_SEED = 0


def residual_squares(x: Matrix, axes: Matrix, k: int) -> Matrix:
    """Q of each row of X̃ after 1, 2 … k components. Past the last of the axes, it stays the same."""
    z = x @ axes
    rest = x - z @ axes.T
    left = np.zeros((len(x), k))
    left[:, : z.shape[1] - 1] = np.cumsum(z[:, :0:-1] ** 2, axis=1)[:, ::-1]
    left += np.einsum("ij,ij->i", rest, rest)[:, None]
    return left


def moments(shares: ColumnStats, total: float) -> Matrix:
    """The mean and sd of Q, from its statistics as a share of the total variance."""
    return np.column_stack([total * shares.mean, total * np.sqrt(shares.variance(1))])


def held_out(parts: Sequence[Matrix], weights: Vector | None, spec: FitSpec, k: int, total: float) -> Matrix:
    """The moments of Q for rows that each fit has not seen, over ten folds."""
    rows = np.concatenate(parts)
    fold = np.random.default_rng(_SEED).permutation(len(rows)) % FOLDS
    stats = ColumnStats.of(np.empty((0, k)))
    for unseen in (fold == number for number in range(min(FOLDS, len(rows)))):
        with suppress(DataError):  # a fold of a tiny table may have nothing to fit
            seen = None if weights is None else weights[~unseen]
            scatter, spectrum = kept_components(rows[~unseen], seen, replace(spec, k=k, variance=None))
            axes = spectrum.axes(min(k, int(np.count_nonzero(spectrum.eigenvalues))))
            q = residual_squares((rows[unseen] - scatter.mean) / scatter.scale, axes, k)
            stats = stats.merge(ColumnStats.of(q / total, None if weights is None else weights[unseen]))
    return moments(stats, total)
