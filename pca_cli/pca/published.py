"""A covariance or correlation matrix that stands in for the rows, as papers publish them."""

from collections.abc import Sequence

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import EPS, Matrix
from pca_cli.pca.summary import Summary, triangle


def summary_of_matrix(a: Matrix, names: Sequence[str], source: str, sample_size: int | None) -> Summary:
    """Of rows with mean zero whose covariance, with the divisor n, is A. With no n, it is one of weight 1."""
    if (variances := np.diag(a)).min() < 0:
        raise DataError(
            f'{source}: the variance of "{names[int(variances.argmin())]}" is negative.\nCheck the diagonal.'
        )
    values = np.linalg.eigvalsh(_unit_diagonal(a))
    if values[0] < -8 * len(a) * EPS * values[-1]:
        raise DataError(
            f"{source} is not positive semidefinite: its least eigenvalue is {np.linalg.eigvalsh(a)[0]:.6g}, and no "
            "data has such covariances.\nLook for a mistyped entry or sign. Rounding, or correlations taken over "
            "different rows, can also do this: use more decimals, or leave out a near-duplicate with --exclude."
        )
    weight, zero = float(sample_size or 1), np.zeros(len(a))
    return Summary(max(sample_size or 0, len(a) + 1), weight, zero, zero, variances > 0, a * weight, False)


def factor_of_matrix(a: Matrix) -> Matrix:
    """A triangular R with RᵀR = A, for route two. Cholesky's method would fail where A is singular."""
    values, vectors = np.linalg.eigh(_unit_diagonal(a))
    values[values < 8 * len(a) * EPS * values[-1]] = 0
    return triangle((vectors * np.sqrt(values)).T) * np.sqrt(np.diag(a))


def _unit_diagonal(a: Matrix) -> Matrix:
    sd = np.sqrt(np.where(np.diag(a) > 0, np.diag(a), 1))
    scaled: Matrix = a / sd / sd[:, None]
    return scaled
