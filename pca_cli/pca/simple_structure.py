"""--rotate: turn the kept components until each has a few large loadings and many near zero."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_cli import progress
from pca_cli.errors import ConvergenceError
from pca_cli.jacobi.arrays import EPS, Matrix, frozen
from pca_cli.jacobi.rotation import rotate_columns
from pca_cli.pca.spec import RotationMethod
from pca_cli.pca.spectrum import falling, signs

PROMAX_POWER = 4
_MOST_STEPS = 20_000
_TOLERANCE = 1e-8  # of the angles that are still to turn, in radians
_PLAIN_STEPS = 12  # as R makes them, so that the search ends in the same local optimum
_ROUGH_TOLERANCE, _MANY_LOADINGS = 1e-3, 20_000
_MEMORY = 12  # pairs of steps and changes of gradient
_FLAT = 0.1  # of a pair's own scale: the least curvature that it is given, so that it gets no long step
_SLAB = 2**15  # loadings, which stay in the cache while they are raised to their powers


@dataclass(frozen=True, eq=False)
class SimpleStructure:
    """The pattern is V√λ·T, and the scores are the whitened ones times T⁻ᵀ, so their product stays the same."""

    method: RotationMethod
    matrix: Matrix  # T, k × k

    @cached_property
    def for_scores(self) -> Matrix:
        return _inverse_transpose(self.matrix)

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
        t: Matrix = np.eye(1)
    elif method == "oblimin":
        t = _inverse_transpose(_minimize(_Oblimin, normal, _varimax(normal)))
    else:
        t = _varimax(normal)
        t = t @ _promax(loadings @ t / lengths.max()) if method == "promax" else t
    t = t[:, falling(SimpleStructure(method, t).sums_of_squares((loadings**2).sum(axis=0)))]
    return SimpleStructure(method, frozen(t * signs(loadings @ t)))


class _Criterion(ABC):
    """A function of the turn that is least where the loadings are simplest."""

    def __init__(self, normal: Matrix, precision: type[np.floating] = np.float64) -> None:
        self.precision, self._count, self.covariance = precision, len(normal), normal.T @ normal / len(normal)
        self._slabs = np.array_split(normal.astype(precision, order="C"), 1 + normal.size // _SLAB)

    def summed(self, t: Matrix, term: Callable[[Matrix], Matrix]) -> Matrix:
        """The mean over the features of a k × k term in the turned loadings."""
        turn, total = t.astype(self.precision), np.zeros_like(t)
        for slab in self._slabs:
            total += term(slab @ turn)
        return total / self._count

    @abstractmethod
    def slope(self, t: Matrix, /) -> tuple[float, Matrix]:
        """The value, and its gradient by a small step."""

    @abstractmethod
    def curvature(self, t: Matrix, /) -> Matrix:
        """Roughly, along each entry of the step. Those of strong and weak components differ by decades."""

    @staticmethod
    @abstractmethod
    def moved(t: Matrix, step: Matrix, /) -> Matrix: ...


def _varimax(normal: Matrix) -> Matrix:
    """The orthogonal T that gives the squares of L·T most variance within their columns."""
    t = np.eye(normal.shape[1])
    for _ in range(_PLAIN_STEPS):
        b = normal @ t
        squares = b * b
        u, _, vt = np.linalg.svd(normal.T @ (b * (squares - squares.mean(axis=0))))
        t = u @ vt
    while True:
        t = _minimize(_Varimax, normal, t)
        # A symmetric start can lie on a saddle, where every slope is zero. One pair's eighth of a turn leaves it.
        real, scale = _Varimax(normal).pulls(t)
        real = np.triu(real / (scale + scale[:, None]), 1)
        if real.min() > -_TOLERANCE:
            return t
        first, second = np.unravel_index([real.argmin()], real.shape)
        rotate_columns(t, first, second, np.sqrt([0.5]), np.sqrt([0.5]))


class _Varimax(_Criterion):
    def slope(self, t: Matrix) -> tuple[float, Matrix]:
        inner = t.T @ self.covariance @ t
        cubes = self.summed(t, lambda b: b.T @ (b * b * b))
        slope = cubes - inner * np.diag(inner)
        return -float(np.trace(slope)), 2 * (slope.T - slope)

    def pulls(self, t: Matrix) -> tuple[Matrix, Matrix]:
        """Turning a pair by φ adds (Re·(cos 4φ − 1) + Im·sin 4φ)/4 to the variances. This is Re, and its scale."""
        inner, fourth = t.T @ self.covariance @ t, self.summed(t, lambda b: (b * b).T @ (b * b))
        means = np.diag(inner)
        spread = np.diag(fourth) - means**2
        return spread + spread[:, None] - 6 * fourth + 2 * np.outer(means, means) + 4 * inner**2, np.diag(fourth)

    def curvature(self, t: Matrix) -> Matrix:
        real, scale = self.pulls(t)
        return 2 * abs(real) + _FLAT * (scale + scale[:, None])

    @staticmethod
    def moved(t: Matrix, step: Matrix) -> Matrix:
        """By Cayley's orthogonal matrix for a skew-symmetric step."""
        identity = np.eye(len(t))
        return t @ np.linalg.solve(identity - step / 2, identity + step / 2)


def _promax(rotated: Matrix) -> Matrix:
    """The least-squares way from varimax loadings to their powers. Hendrickson & White, 1964."""
    u = np.linalg.lstsq(rotated, rotated * abs(rotated) ** (PROMAX_POWER - 1), rcond=None)[0]
    return np.asarray(u * np.linalg.norm(np.linalg.inv(u), axis=1))


class _Oblimin(_Criterion):
    """With γ = 0: the least sum of products of squared loadings in a row. Jennrich & Sampson, 1966.

    The search is over the axes W = T⁻ᵀ, whose columns have unit length.
    """

    def slope(self, w: Matrix) -> tuple[float, Matrix]:
        slope = self.summed(_inverse_transpose(w), lambda b: (b * _others(b * b)).T @ b)
        gradient = (w.T @ w) * np.diag(slope) - slope
        np.fill_diagonal(gradient, 0)
        return float(np.trace(slope)) / 4, gradient

    def curvature(self, w: Matrix) -> Matrix:
        products = self.summed(_inverse_transpose(w), lambda b: _others(b * b).T @ (b * b))
        return products + np.diag(products) + EPS

    @staticmethod
    def moved(w: Matrix, step: Matrix) -> Matrix:
        w = w + w @ step
        return np.asarray(w / np.linalg.norm(w, axis=0))


def _inverse_transpose(m: Matrix) -> Matrix:
    return np.asarray(np.linalg.inv(m).T)


def _others(squares: Matrix) -> Matrix:
    return np.asarray(squares.sum(axis=1, keepdims=True) - squares)


def _minimize(kind: type[_Criterion], normal: Matrix, t: Matrix) -> Matrix:
    """L-BFGS in coordinates that travel with T. Nocedal & Wright, §7.2.

    Most steps only find the way, and on many loadings single precision does that twice as fast.
    """
    name, history = kind.__name__.lstrip("_"), deque[tuple[Matrix, Matrix, float]](maxlen=_MEMORY)
    rough = normal.size > _MANY_LOADINGS
    criterion = kind(normal, np.float32 if rough else np.float64)
    value, gradient = criterion.slope(t)
    for number in range(_MOST_STEPS):
        progress.report(f"{name}, step {number + 1}")
        if number % _MEMORY == 0:
            curvature = criterion.curvature(t)
        if (remaining := abs(gradient / curvature).max()) < _TOLERANCE:
            return t
        if rough and remaining < _ROUGH_TOLERANCE:
            criterion, rough = kind(normal, np.float64), False
            value, gradient = criterion.slope(t)
        step = -_bent(gradient, curvature, history)
        step /= max(2 * abs(step).max(), 1)
        # A step gets through whose gain is under the criterion's own rounding.
        limit = value + 16 * float(np.finfo(criterion.precision).eps) * max(abs(value), 1 / len(t))
        while (found := criterion.slope(moved := kind.moved(t, step)))[0] > limit + 1e-4 * np.vdot(gradient, step):
            step /= 2
        change = found[1] - gradient
        if (bend := float(np.vdot(step, change))) > 0:
            history.append((step, change, bend))
        t, (value, gradient) = moved, found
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
