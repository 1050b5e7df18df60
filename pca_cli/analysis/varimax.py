"""Varimax: turn the loadings until each component has a few large ones and many near zero."""

from itertools import combinations

import numpy as np

from pca_cli.errors import ConvergenceError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.jacobi.rotation import rotate_columns
from pca_cli.pca.routes import falling
from pca_cli.pca.spectrum import signs

_MOST_SWEEPS = 5000
_TOLERANCE = 1e-10


def varimax(loadings: Matrix) -> Matrix:
    """The orthogonal T for which L·T is simplest, with columns by falling variance and under the sign rule.

    L is p × k. Its rows are scaled to unit length first, so that each feature has an equal say. Kaiser, 1958.
    """
    lengths = np.linalg.norm(loadings, axis=1)
    b = np.asfortranarray(loadings[lengths > 0] / lengths[lengths > 0, None])
    t = np.eye(b.shape[1])
    for _ in range(_MOST_SWEEPS):
        turned = False
        for p, q in combinations(range(len(t)), 2):
            # As x + iy, a turn by φ multiplies this sum by exp(−4iφ), and the criterion is its real part.
            squares = (b[:, p] + 1j * b[:, q]) ** 2
            pull = (squares**2).mean() - squares.mean() ** 2
            if abs(pull.imag) > _TOLERANCE or pull.real < -_TOLERANCE:
                phi, turned = np.angle([pull]) / 4, True
                for matrix in (b, t):
                    rotate_columns(matrix, np.array([p]), np.array([q]), np.cos(phi), -np.sin(phi))
        if not turned:
            t = t[:, falling(((loadings @ t) ** 2).sum(axis=0))]
            return t * signs(loadings @ t)
    raise ConvergenceError(f"Varimax did not settle in {_MOST_SWEEPS} sweeps.\nRotate fewer components with -k.")
