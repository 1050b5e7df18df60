"""Route one: the two-sided Jacobi method for a symmetric matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import EPS, Indices, Mask, Matrix, Vector
from pca_cli.jacobi.events import Round
from pca_cli.jacobi.rotation import coupled, rotate_columns
from pca_cli.jacobi.rounds import rounds, start
from pca_cli.jacobi.settings import Settings


def diagonalize(
    a: Matrix, settings: Settings, floors: Vector | None = None, basis: Matrix | None = None
) -> Iterator[Round]:
    """Rotate A ← JᵀAJ until it is diagonal: A = V·Λ·Vᵀ. The last event holds Λ and V.

    A is m × m, finite and symmetric, and may be indefinite. `floors` is the noise in each √a_jj: an eigenvalue
    under its floor² comes back as zero. `basis` is an orthogonal first guess at V. Golub & Van Loan, §8.5.
    """
    if not (np.isfinite(a).all() and np.array_equal(a, a.T)):
        raise ValueError("the two-sided method needs a finite, symmetric matrix")
    if floors is None:
        floors = np.sqrt(8 * len(a) * EPS) * np.sqrt(abs(np.diag(a)))
    v, floors = start(floors, basis)
    if basis is not None:
        a = v.T @ a @ v
        a = (a + a.T) / 2
        # A direction with no variance has only rounding noise in its row, and would be rotated against every other.
        void = (abs(a) <= floors[:, None] * floors).all(axis=0)
        a[void], a[:, void] = 0, 0
    return rounds(_Symmetric(np.array(a, dtype=np.float64, order="F"), floors), v, settings, basis is not None)


@dataclass
class _Symmetric:
    a: Matrix
    floors: Vector
    exponent: int = 0

    def matrix(self) -> Matrix:
        return self.a

    def entries(self, p: Indices, q: Indices) -> tuple[Vector, Vector, Vector]:
        return self.a[p, p], self.a[q, q], self.a[p, q]

    def unfinished(self, a_pp: Vector, a_qq: Vector, a_pq: Vector, f: Vector, tol: float) -> Mask:
        # A 2 × 2 block that is all rounding noise would never pass the relative test.
        above_noise: Mask = np.sqrt(np.maximum(np.maximum(abs(a_pp), abs(a_qq)), abs(a_pq))) > f
        return coupled(a_pp, a_qq, a_pq, tol) & above_noise

    def rotate(self, p: Indices, q: Indices, c: Vector, s: Vector) -> None:
        rotate_columns(self.a, p, q, c, s)  # C = A·J
        rotate_columns(self.a.T, p, q, c, s)  # B = Jᵀ·C
        self.a[p, q] = self.a[q, p] = 0  # zero by the choice of θ; what was computed there is rounding

    def values(self) -> Vector:
        diagonal = np.diag(self.a)
        return np.where(np.sqrt(abs(diagonal)) > self.floors, diagonal, 0.0)
