"""The loop that both solvers share: find the unfinished pairs, rotate them, report."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Protocol

import numpy as np

from pca_cli.jacobi import pivots
from pca_cli.jacobi.arrays import Indices, Mask, Matrix, Vector, frozen
from pca_cli.jacobi.events import Rotation, Round, Solution
from pca_cli.jacobi.rotation import rotate_columns, rotate_floors, rotation
from pca_cli.jacobi.settings import Settings


class Work(Protocol):
    """A symmetric matrix on its way to diagonal, held outright or as the inner products of columns."""

    floors: Vector  # the rounding noise in each column
    exponent: int  # matrix() and entries() are in units of 2**exponent

    def matrix(self) -> Matrix: ...
    def entries(self, p: Indices, q: Indices) -> tuple[Vector, Vector, Vector]: ...
    def unfinished(self, a_pp: Vector, a_qq: Vector, a_pq: Vector, f: Vector, tol: float) -> Mask: ...
    def rotate(self, p: Indices, q: Indices, c: Vector, s: Vector) -> None: ...
    def values(self) -> Vector: ...


def rounds(work: Work, v: Matrix, settings: Settings, warm: bool) -> Iterator[Round]:
    """Rotate `work` and V ← V·J, an event a round, until a round finds nothing to rotate."""
    for number in count(1):
        a, f = work.matrix(), work.floors
        off = np.triu(abs(a), 1)
        unfinished = work.unfinished(np.diag(a)[:, None], np.diag(a), off, np.maximum(f[:, None], f), settings.tol)
        before = _shown(work) if settings.watch else None
        if settings.order == "largest":
            steps = pivots.largest(off, unfinished)
        else:
            # From a warm start the angles are tiny, and seldom disturb a finished pair. The next round would see it.
            steps = pivots.among(unfinished) if warm else pivots.cyclic(len(a))
        rotated, rotations = _rotate(work, v, steps, unfinished, settings) if unfinished.any() else (0, ())
        solution = None if rotated else Solution(frozen(work.values()), frozen(v))
        event = Round(number, float(np.ldexp(off.max(), work.exponent)), rotated, solution, rotations)
        yield replace(event, before=before, after=_shown(work), v=frozen(v)) if settings.watch else event
        if event.converged:
            return


def _rotate(
    work: Work, v: Matrix, steps: Iterator[pivots.Step], unfinished: Mask, settings: Settings
) -> tuple[int, tuple[Rotation, ...]]:
    """Rotate each step's unfinished pairs. Return their number and, for a watcher, the rotations."""
    rotated, rotations = 0, list[Rotation]()
    moved = np.zeros(len(unfinished), dtype=bool)
    for p, q in steps:
        # A pair that began the round finished needs another look only if one of its columns has moved.
        doubtful = unfinished[p, q] | moved[p] | moved[q]
        p, q = p[doubtful], q[doubtful]
        a_pp, a_qq, a_pq = work.entries(p, q)
        due = work.unfinished(a_pp, a_qq, a_pq, np.maximum(work.floors[p], work.floors[q]), settings.tol)
        if not due.any():
            continue
        p, q, a_pp, a_qq, a_pq = p[due], q[due], a_pp[due], a_qq[due], a_pq[due]
        c, s = rotation(a_pp, a_qq, a_pq, settings.angle)
        rotate_floors(work.floors, p, q, c, s)
        rotate_columns(v, p, q, c, s)
        work.rotate(p, q, c, s)
        moved[p] = moved[q] = True
        rotated += len(p)
        if settings.watch:
            numbers = np.vstack([np.ldexp([a_pp, a_qq, a_pq], work.exponent), c, s])
            rotations += map(Rotation, p.tolist(), q.tolist(), *numbers.tolist())
    return rotated, tuple(rotations)


def _shown(work: Work) -> Matrix:
    return frozen(np.ldexp(work.matrix(), work.exponent))


def start(floors: Vector, basis: Matrix | None) -> tuple[Matrix, Vector]:
    """The first V and its columns' noise floors: the identity, or a proposed basis with fⱼ = ‖f∘vⱼ‖."""
    if basis is None:
        return np.eye(len(floors), order="F"), np.array(floors)
    unit = floors.max() or 1.0  # squares of the floors themselves can underflow
    return np.array(basis, order="F"), unit * np.linalg.norm(floors[:, None] / unit * basis, axis=0)
