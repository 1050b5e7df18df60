"""Quick eigenpairs for the inner loops of tests and searches. No figure of a fit comes from here."""

import numpy as np

from pca_cli.jacobi.arrays import Matrix, Vector

_DENSE_UP_TO = 600  # the side up to which LAPACK's whole spectrum costs less than a Krylov space
_DEPTH = 8  # blocks. An eigenvalue 5% clear of the rest is then right to about 1%
_SEED = 0


def leading_pairs(matrix: Matrix, factored: bool, count: int) -> tuple[Vector, Matrix]:
    """The `count` largest eigenvalues of A, or more where they come free, and `count` unit eigenvectors as columns.

    A is `matrix`, or where that is `factored`, matrixᵀ·matrix. On a large side the values are lower bounds.
    """
    if _is_large(matrix.shape, count):
        return _krylov(matrix, factored, count)
    values, vectors = small_side_pairs(matrix) if factored else _falling_pairs(matrix)
    return values, axes_of(matrix, vectors[:, :count]).T


def small_side_pairs(factor: Matrix) -> tuple[Vector, Matrix]:
    """The eigenpairs of FᵀF, or where F is wide, of FFᵀ."""
    return _falling_pairs(factor @ factor.T if len(factor) < factor.shape[1] else factor.T @ factor)


def axes_of(factor: Matrix, vectors: Matrix) -> Matrix:
    """Eigenvectors of the small side as unit rows among the features."""
    axes = np.ascontiguousarray(vectors.T)
    if len(factor) < factor.shape[1]:
        axes = axes @ factor
        lengths = np.linalg.norm(axes, axis=1, keepdims=True)
        axes /= np.where(lengths > 0, lengths, 1)
    return axes


def _falling_pairs(a: Matrix) -> tuple[Vector, Matrix]:
    values, vectors = np.linalg.eigh(a)
    return np.maximum(values[::-1], 0), vectors[:, ::-1]


def flops(shape: tuple[int, ...], count: int) -> float:
    """About what `leading_pairs` costs, in the time of one operation of a matrix product."""
    side, length = sorted(shape)
    return side * length * 8 * _DEPTH * count if _is_large(shape, count) else side**2 * (length + 30 * side)


def _is_large(shape: tuple[int, ...], count: int) -> bool:
    return min(shape) > max(_DENSE_UP_TO, 2 * _DEPTH * count)


def _krylov(matrix: Matrix, factored: bool, count: int) -> tuple[Vector, Matrix]:
    """Ritz pairs of a block Krylov space of fixed depth. Musco & Musco, 2015."""
    size = matrix.shape[1]
    basis, images = np.empty((0, size)), np.empty((0, size))
    block = np.random.default_rng(_SEED).standard_normal((count, size))
    for _ in range(_DEPTH):
        for _ in range(2):  # twice, because one pass leaves what cancellation has magnified
            block = np.linalg.qr((block - block @ basis.T @ basis).T)[0].T
        basis = np.vstack([basis, block])
        block = block @ matrix.T @ matrix if factored else block @ matrix
        images = np.vstack([images, block])
    values, vectors = np.linalg.eigh(images @ basis.T)
    return np.maximum(values[: -count - 1 : -1], 0), basis.T @ vectors[:, : -count - 1 : -1]
