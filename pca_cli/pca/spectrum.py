"""Eigenvalues in falling order, their directions, and how they were found."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import Indices, Matrix, Vector
from pca_cli.jacobi.settings import Order
from pca_cli.pca.spec import DEFAULT_K, FitSpec, Route

# Entries this close to the largest count as tied, so that rounding cannot pick a component's sign.
SIGN_TIE = 1e-8


@dataclass(frozen=True, eq=False)
class Solving:
    """How a spectrum was found."""

    route: Route
    order: Order
    warm_start: bool
    rotations: int
    off_max: tuple[float, ...]  # before each round, in the covariance's units on both routes
    leading_only: bool = False
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Spectrum:
    eigenvalues: Vector
    v: Matrix  # the eigenvectors of the problem that was rotated, as columns
    lift: Callable[[Matrix], Matrix] | None  # takes them to feature space, where that problem was a smaller one
    solving: Solving
    next_eigenvalue: float = 0.0  # an estimate of the first that was not computed

    def axes(self, k: int) -> Matrix:
        """The first k components, as the columns of a p × k matrix, under the sign rule."""
        v = self.lift(self.v[:, :k]) if self.lift else self.v[:, :k]
        return v * signs(v) + 0.0  # adding zero turns −0.0 into 0.0


def falling(values: Vector) -> Indices:
    return np.argsort(-values, kind="stable")


def signs(v: Matrix) -> Vector:
    """±1 for each column, so that its entry of largest magnitude is positive. The first of a tie wins."""
    first = np.argmax(abs(v) >= (1 - SIGN_TIE) * abs(v).max(axis=0), axis=0)
    return np.where(v[first, np.arange(v.shape[1])] < 0, -1.0, 1.0)


def count_reaching(eigenvalues: Vector, total: float, share: float) -> int:
    """The least k whose eigenvalues hold this share of the total. A share of 1 takes all that have variance."""
    rank = int(np.count_nonzero(eigenvalues))
    if share == 1:
        return rank
    # The slack lets an exact 3/4 reach 0.75, whichever way it was rounded.
    return min(int(np.searchsorted(np.cumsum(eigenvalues), share * total * (1 - 1e-13))) + 1, rank)


def count_wanted(eigenvalues: Vector, total: float, spec: FitSpec) -> int:
    """k by the options, which may be more than the data has."""
    return count_reaching(eigenvalues, total, spec.variance) if spec.variance else spec.k or DEFAULT_K


def count_kept(eigenvalues: Vector, total: float, spec: FitSpec) -> int:
    """Likewise, but only -k can ask for components that have no variance."""
    return spec.k or min(count_wanted(eigenvalues, total, spec), int(np.count_nonzero(eigenvalues)))
