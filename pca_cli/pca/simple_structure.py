"""--rotate: turn the kept components until each has a few large loadings and many near zero."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_cli import progress
from pca_cli.errors import ConvergenceError
from pca_cli.jacobi.arrays import Matrix, frozen
from pca_cli.jacobi.rotation import rotate_columns
from pca_cli.pca.spec import RotationMethod
from pca_cli.pca.spectrum import falling, signs

PROMAX_POWER = 4
_MOST_STEPS = 20_000
_TOLERANCE = 1e-8  # of the angles that are still to turn, in radians
_PLAIN_STEPS = 12  # as R makes them, so that the search ends in the same local optimum
_MEMORY = 12  # pairs of steps and changes of gradient

# At T: the criterion, its gradient by the local coordinates, and an estimate of the curvature along each.
Criterion = Callable[[Matrix], tuple[float, Matrix, Matrix]]


@dataclass(frozen=True, eq=False)
class SimpleStructure:
    """The pattern is V√λ·T, and the scores are the whitened ones times T⁻ᵀ, so their product stays the same."""

    method: RotationMethod
    matrix: Matrix  # T, k × k

    @cached_property
    def for_scores(self) -> Matrix:
        return np.asarray(np.linalg.inv(self.matrix).T)

    @property
    def correlations(self) -> Matrix:
        return np.eye(len(self.matrix)) if self.method == "varimax" else self.for_scores.T @ self.for_scores

    def sums_of_squares(self, eigenvalues: Matrix) -> Matrix:
        """The variance that each component accounts for: the diagonal of Φ·PᵀP, which sums to Σλ."""
        return np.asarray((self.correlations * (self.matrix.T * eigenvalues @ self.matrix)).sum(axis=1))


def simple_structure(loadings: Matrix, method: RotationMethod) -> SimpleStructure:
    """For L = V√λ, p × k and of full rank. The columns come by falling variance, and under the sign rule."""
    # Rows of unit length give each feature an equal say. Kaiser, 1958.
    lengths = np.linalg.norm(loadings, axis=1)
    normal = loadings[lengths > 0] / lengths[lengths > 0, None]
    if loadings.shape[1] == 1:
        t = np.eye(1)
    elif method == "oblimin":
        t = _oblimin(normal)
    else:
        t = _varimax(normal)
        t = t @ _promax(loadings @ t / lengths.max()) if method == "promax" else t
    t = t[:, falling(SimpleStructure(method, t).sums_of_squares((loadings**2).sum(axis=0)))]
    return SimpleStructure(method, frozen(t * signs(loadings @ t)))


def _varimax(normal: Matrix) -> Matrix:
    """The orthogonal T that gives the squares of L·T most variance within their columns."""
    p, t = len(normal), np.eye(normal.shape[1])

    def pulls(t: Matrix) -> tuple[float, Matrix, Matrix]:
        """Turning a pair by φ changes the criterion by (Im·sin 4φ + Re·(cos 4φ − 1))/4. These are Im and Re."""
        b = normal @ t
        squares = b * b
        means, inner, fourth = squares.mean(axis=0), b.T @ b / p, squares.T @ squares / p
        slope = b.T @ (b * (squares - means)) / p
        spread = np.diag(fourth) - means**2
        real = spread + spread[:, None] - 6 * fourth + 2 * np.outer(means, means) + 4 * inner**2
        return float(spread.sum()), 4 * (slope.T - slope), real

    def criterion(t: Matrix) -> tuple[float, Matrix, Matrix]:
        value, imaginary, real = pulls(t)
        return -value, imaginary / 2, 2 * np.hypot(real, imaginary)

    for _ in range(_PLAIN_STEPS):
        b = normal @ t
        squares = b * b
        u, _, vt = np.linalg.svd(normal.T @ (b * (squares - squares.mean(axis=0))))
        t = u @ vt
    while True:
        t = _minimize(criterion, _turned, t, "Varimax")
        # A symmetric start can lie on a saddle, where every slope is zero. One pair's eighth of a turn leaves it.
        real = np.triu(pulls(t)[2], 1)
        if real.min() > -_TOLERANCE:
            return t
        first, second = np.unravel_index([real.argmin()], real.shape)
        rotate_columns(t, first, second, np.sqrt([0.5]), np.sqrt([0.5]))


def _turned(t: Matrix, step: Matrix) -> Matrix:
    """Cayley's orthogonal matrix for a skew-symmetric step."""
    identity = np.eye(len(t))
    return t @ np.linalg.solve(identity - step / 2, identity + step / 2)


def _promax(rotated: Matrix) -> Matrix:
    """The least-squares way from varimax loadings to their powers. Hendrickson & White, 1964."""
    u = np.linalg.lstsq(rotated, rotated * abs(rotated) ** (PROMAX_POWER - 1), rcond=None)[0]
    return np.asarray(u * np.linalg.norm(np.linalg.inv(u), axis=1))


def _oblimin(normal: Matrix) -> Matrix:
    """Direct oblimin with γ = 0: the least sum of products of squared loadings in a row. Jennrich & Sampson, 1966.

    The search is over the axes W = T⁻ᵀ, whose columns have unit length.
    """
    p = len(normal)

    def criterion(w: Matrix) -> tuple[float, Matrix, Matrix]:
        pattern = normal @ np.linalg.inv(w).T
        squares = pattern * pattern
        others = squares.sum(axis=1, keepdims=True) - squares
        slope = (pattern * others).T @ pattern / p
        gradient = (w.T @ w) * np.diag(slope) - slope
        np.fill_diagonal(gradient, 0)
        curvature = others.T @ squares / p + np.diag(slope)
        return float((squares * others).sum() / (4 * p)), gradient, curvature

    def moved(w: Matrix, step: Matrix) -> Matrix:
        w = w + w @ step
        return np.asarray(w / np.linalg.norm(w, axis=0))

    return np.asarray(np.linalg.inv(_minimize(criterion, moved, _varimax(normal), "Oblimin")).T)


def _minimize(criterion: Criterion, move: Callable[[Matrix, Matrix], Matrix], t: Matrix, name: str) -> Matrix:
    """L-BFGS in coordinates that travel with T. Nocedal & Wright, §7.2."""
    value, gradient, curvature = criterion(t)
    history: deque[tuple[Matrix, Matrix, float]] = deque(maxlen=_MEMORY)
    for number in range(_MOST_STEPS):
        progress.report(f"{name}, step {number + 1}")
        curvature = curvature + max(0.05 * curvature.mean(), _TOLERANCE)  # a flat pair must not get a long step
        if abs(gradient / curvature).max() < _TOLERANCE:
            return t
        step = -_bent(gradient, curvature, history)
        step /= max(2 * abs(step).max(), 1)
        # The last term lets a step through whose gain is under the criterion's rounding.
        while (found := criterion(moved := move(t, step)))[0] > value + 1e-4 * np.vdot(gradient, step) + 1e-14:
            step /= 2
        change = found[1] - gradient
        if (bend := float(np.vdot(step, change))) > 0:
            history.append((step, change, bend))
        t, (value, gradient, curvature) = moved, found
    raise ConvergenceError(f"{name} did not settle in {_MOST_STEPS:,} steps.\nRotate fewer components with -k.")


def _bent(gradient: Matrix, curvature: Matrix, history: deque[tuple[Matrix, Matrix, float]]) -> Matrix:
    """The gradient times the inverse Hessian that the history implies."""
    direction, shares = gradient.copy(), []
    for step, change, bend in reversed(history):
        shares.append(np.vdot(step, direction) / bend)
        direction -= shares[-1] * change
    direction /= curvature
    if history:
        _, change, bend = history[-1]
        direction *= bend / np.vdot(change, change / curvature)
    for (step, change, bend), share in zip(history, reversed(shares), strict=True):
        direction += (share - np.vdot(change, direction) / bend) * step
    return direction
