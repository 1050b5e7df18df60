"""The plane rotation J = [[c, s], [−s, c]], for any number of disjoint pairs (p, q) at once."""

import numpy as np

from pca_cli.jacobi.arrays import Indices, Mask, Matrix, Vector
from pca_cli.jacobi.settings import Angle


def rotation(a_pp: Vector, a_qq: Vector, a_pq: Vector, angle: Angle = "atan2") -> tuple[Vector, Vector]:
    """Return c and s such that Jᵀ·[[a_pp, a_pq], [a_pq, a_qq]]·J is diagonal. a_pq must not be zero.

    θ = ½·atan2(2·a_pq, a_qq − a_pp), or under `small` the root with |θ| ≤ 45°. Golub & Van Loan, §8.5.
    """
    # The small root of t² + 2ζt − 1 = 0, ζ = gap/a_pq, multiplied through by a_pq so that ζ² cannot overflow.
    gap = (a_qq - a_pp) / 2
    t = a_pq / (gap + np.copysign(np.hypot(gap, a_pq), gap))
    c = 1 / np.hypot(1, t)
    s = t * c
    if angle == "small":
        return c, s
    # The other root lies 90° away. Exchanging c and s keeps the digits that cos θ would lose there.
    return np.where(gap < 0, abs(s), c), np.where(gap < 0, np.copysign(c, a_pq), s)


def rotate_columns(m: Matrix, p: Indices, q: Indices, c: Vector, s: Vector) -> None:
    """M ← M·J, in place."""
    col_p, col_q = m[:, p], m[:, q]
    m[:, p] = c * col_p - s * col_q
    m[:, q] = s * col_p + c * col_q


def rotate_floors(f: Vector, p: Indices, q: Indices, c: Vector, s: Vector) -> None:
    """Carry each column's rounding noise through M·J. Independent errors add in squares."""
    f[p], f[q] = np.hypot(c * f[p], s * f[q]), np.hypot(s * f[p], c * f[q])


def coupled(a_pp: Vector, a_qq: Vector, a_pq: Vector, tol: float) -> Mask:
    """Whether |a_pq| > tol·√a_pp·√a_qq: the same test in any units. Demmel & Veselić, 1992."""
    # Two roots, because the product a_pp·a_qq can overflow.
    return abs(a_pq) > tol * np.sqrt(abs(a_pp)) * np.sqrt(abs(a_qq))
