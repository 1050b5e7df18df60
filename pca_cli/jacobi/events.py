"""What a solver tells whoever watches it. Indices are 0-based here, and 1-based wherever people read them."""

import math
from dataclasses import dataclass

from pca_cli.jacobi.arrays import Matrix, Vector


@dataclass(frozen=True)
class Rotation:
    """One rotation, and the three numbers it came from: α, β and γ on the one-sided route."""

    p: int
    q: int
    a_pp: float
    a_qq: float
    a_pq: float
    c: float
    s: float

    @property
    def theta(self) -> float:
        return math.atan2(self.s, self.c)


@dataclass(frozen=True, eq=False)
class Solution:
    """Eigenvalues (two-sided) or singular values (one-sided), and the columns of V to match. Unsorted."""

    values: Vector
    v: Matrix


@dataclass(frozen=True, eq=False)
class Round:
    """One rotation in `largest` order, or one sweep in `cyclic` order. The last round rotates nothing."""

    number: int
    off_max: float  # the largest off-diagonal magnitude before the round
    rotated: int
    solution: Solution | None  # in the last round only
    # For a watcher only. The matrices are A, or the Gram matrix BᵀB, and the running product of the rotations.
    rotations: tuple[Rotation, ...] = ()
    before: Matrix | None = None
    after: Matrix | None = None
    v: Matrix | None = None

    @property
    def converged(self) -> bool:
        return self.solution is not None
