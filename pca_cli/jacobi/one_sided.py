"""Route two: the one-sided Jacobi method. It rotates the columns themselves, so κ is never squared."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import EPS, Indices, Mask, Matrix, Vector
from pca_cli.jacobi.events import Round
from pca_cli.jacobi.rotation import coupled, rotate_columns
from pca_cli.jacobi.rounds import rounds, start
from pca_cli.jacobi.settings import Settings

# The largest entry is scaled to 2**480, exactly: its square cannot overflow, and small ones have the most room.
_TOP_EXPONENT = 480


def orthogonalize(
    columns: Matrix, settings: Settings, floors: Vector | None = None, basis: Matrix | None = None
) -> Iterator[Round]:
    """Rotate pairs of columns, B ← B·J, until all are orthogonal. The last event holds σⱼ = ‖colⱼ‖ and V.

    `columns` is n × m and finite. `floors` is the noise in each column: one that shrinks below its floor
    becomes zero. `basis` is an orthogonal first guess at V. Hestenes, 1958; Golub & Van Loan, §8.6.
    """
    if not np.isfinite(columns).all():
        raise ValueError("the one-sided method needs a finite matrix")
    shift = int(np.frexp(abs(columns).max())[1]) - _TOP_EXPONENT
    b = np.ldexp(np.asarray(columns, dtype=np.float64), -shift)
    floors = 8 * b.shape[1] * EPS * np.linalg.norm(b, axis=0) if floors is None else np.ldexp(floors, -shift)
    v, floors = start(floors, basis)
    work = _Columns(np.asfortranarray(b if basis is None else b @ v), floors, 2 * shift)
    work.drop_noise(np.arange(len(floors)))
    return rounds(work, v, settings, basis is not None)


@dataclass
class _Columns:
    b: Matrix
    floors: Vector
    exponent: int

    def matrix(self) -> Matrix:
        # Only to pick pairs and to show. Each angle comes from the columns as they stand.
        return self.b.T @ self.b

    def entries(self, p: Indices, q: Indices) -> tuple[Vector, Vector, Vector]:
        col_p, col_q = self.b[:, p], self.b[:, q]
        return _dots(col_p, col_p), _dots(col_q, col_q), _dots(col_p, col_q)

    def unfinished(self, a_pp: Vector, a_qq: Vector, a_pq: Vector, f: Vector, tol: float) -> Mask:
        return coupled(a_pp, a_qq, a_pq, tol)

    def rotate(self, p: Indices, q: Indices, c: Vector, s: Vector) -> None:
        rotate_columns(self.b, p, q, c, s)
        self.drop_noise(np.concatenate([p, q]))

    def drop_noise(self, j: Indices) -> None:
        """What is left of a dependent column points anywhere, and would keep the solver turning."""
        col = self.b[:, j]
        self.b[:, j[np.sqrt(_dots(col, col)) <= self.floors[j]]] = 0

    def values(self) -> Vector:
        sigma: Vector = np.ldexp(np.linalg.norm(self.b, axis=0), self.exponent // 2)
        return sigma


def _dots(x: Matrix, y: Matrix) -> Vector:
    """The inner product of each column of X with the same column of Y."""
    dots: Vector = np.vecdot(x.T, y.T)
    return dots
