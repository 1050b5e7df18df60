"""A basis from LAPACK for the Jacobi core to finish. The core's own test still decides when it is done."""

from contextlib import suppress

import numpy as np

from pca_cli.jacobi.arrays import Matrix, Vector

# `eigh` errs by ε·λ₁ in every eigenvalue, which only columns of like scale can afford.
_LIKE_SCALES = 1e2


def span(scales: Vector) -> float:
    """The ratio of the largest scale to the smallest that is not zero."""
    return float(scales.max() / scales[scales > 0].min())


def for_covariance(a: Matrix) -> Matrix:
    sd = np.sqrt(np.diag(a))
    live = sd > 0
    a = a[np.ix_(live, live)]
    if span(sd) > _LIKE_SCALES:
        with suppress(np.linalg.LinAlgError):  # a singular matrix has no Cholesky factor
            factor = np.linalg.cholesky(a / np.outer(sd[live], sd[live])).T * sd[live]
            return _widened(for_factor(factor), np.flatnonzero(live), len(sd))
    return _widened(np.linalg.eigh(a)[1], np.flatnonzero(live), len(sd))


def for_factor(r: Matrix) -> Matrix:
    # With the columns in order of falling norm, `svd` keeps the digits of the small ones.
    norms = np.linalg.norm(r, axis=0)
    order = np.argsort(-norms, kind="stable")[: np.count_nonzero(norms)]
    v = np.linalg.svd(r[:, order], full_matrices=len(r) < len(order))[2].T
    return _widened(v[:, ::-1], order, len(norms))


def _widened(v: Matrix, rows: np.ndarray, size: int) -> Matrix:
    """Add an axis for each constant column. Values rise from left to right, the order that the rotations keep."""
    basis = np.zeros((size, size))
    constant = size - len(rows)
    basis[np.delete(np.arange(size), rows), np.arange(constant)] = 1
    basis[rows, constant:] = v
    return basis
