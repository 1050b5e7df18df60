"""A basis from LAPACK for the Jacobi core to finish. The core's own test still decides when it is done."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.pca.summary import triangle

# `eigh` errs by ε·λ₁ in every eigenvalue, which only columns of like scale can afford.
_LIKE_SCALES = 1e2
# Past this span of scales, LAPACK's basis for ill-conditioned data may mix large columns into small ones.
WIDEST_SAFE_SPAN = 1e8
_GAP = 1e6  # between two columns' norms, across which the larger hardly feels the smaller
_BAND = 1e3  # the span of scales that a cautious start mixes, at a cost of as many ε
_MOST_CANCELLATION = 30  # times what the columns' own conditioning makes inevitable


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
            return _widened(_by_falling_norm(factor, _right_vectors), np.flatnonzero(live), len(sd))
    return _widened(np.linalg.eigh(a)[1], np.flatnonzero(live), len(sd))


def for_factor(r: Matrix, floors: Vector) -> Matrix:
    basis = _by_falling_norm(r, _right_vectors)
    return basis if _is_safe(r, basis, floors) else _by_falling_norm(r, _within_bands)


def _by_falling_norm(r: Matrix, right_vectors: Callable[[Matrix], Matrix]) -> Matrix:
    # With the columns in order of falling norm, `svd` keeps the digits of the small ones.
    norms = np.linalg.norm(r, axis=0)
    order = np.argsort(-norms, kind="stable")[: np.count_nonzero(norms)]
    return _widened(right_vectors(r[:, order])[:, ::-1], order, len(norms))


def _right_vectors(r: Matrix) -> Matrix:
    """Columns that dwarf the rest, as a timestamp does, are split off. LAPACK would take the rest for their noise."""
    norms = np.linalg.norm(r, axis=0)
    gaps = np.flatnonzero(norms[1:] * _GAP < norms[:-1])
    if len(gaps) and len(r) >= len(norms) and norms.all():
        r, m = triangle(r), gaps[0] + 1
        # X takes the large columns out of the small ones. While it is tiny, [[I, −X], [Xᵀ, I]] is nearly orthogonal.
        if (abs(np.diag(r)[:m]) > norms[m] * _GAP / 10).all():
            x, large, small = (
                np.linalg.solve(r[:m, :m], r[:m, m:]),
                _right_vectors(r[:m, :m]),
                _right_vectors(r[m:, m:]),
            )
            if np.linalg.norm(x) < 100 / _GAP:
                v = np.block([[large, -x @ small], [x.T @ large, small]])
                return np.asarray(v - v @ (v.T @ v - np.eye(len(v))) / 2)  # a Newton step squares what is left
    return np.asarray(np.linalg.svd(r, full_matrices=len(r) < len(norms))[2].T)


def _within_bands(r: Matrix) -> Matrix:
    """A start that mixes only columns of like scale, and leaves the rest to the rotations."""
    norms = np.linalg.norm(r, axis=0)
    r, v, bands = triangle(r), np.eye(len(norms)), (np.log(norms[0] / norms) / np.log(_BAND)).astype(int)
    for band in np.unique(bands):
        j = np.flatnonzero(bands == band)
        if (block := r[j[0] : j[-1] + 1, j]).size:
            v[np.ix_(j, j)] = np.linalg.svd(block)[2].T
    return v


def _is_safe(r: Matrix, basis: Matrix, floors: Vector) -> bool:
    """Whether R·V keeps every direction that R has, free of scale, and with as many digits."""
    norms = np.linalg.norm(r, axis=0)
    live = norms > 0
    if not live.any() or span(norms) <= WIDEST_SAFE_SPAN:
        return True
    sigma = np.linalg.svd(r[:, live] / norms[live], compute_uv=False)
    sigma = sigma[sigma > (floors[live] / norms[live]).max()]
    unit = norms.max()  # the squares could overflow
    left = np.linalg.norm(r / unit @ basis, axis=0)
    mixed, noise = (np.linalg.norm((scales / unit)[:, None] * basis, axis=0) for scales in (norms, floors))
    kept = left > noise
    return kept.sum() == len(sigma) > 0 and bool((mixed[kept] * sigma[-1] < _MOST_CANCELLATION * left[kept]).all())


def _widened(v: Matrix, rows: np.ndarray, size: int) -> Matrix:
    """Add an axis for each constant column. Values rise from left to right, the order that the rotations keep."""
    basis = np.zeros((size, size))
    constant = size - len(rows)
    basis[np.delete(np.arange(size), rows), np.arange(constant)] = 1
    basis[rows, constant:] = v
    return basis
