"""A problem set out for tracing, and the figures that a hand calculation passes through."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import EPS, Indices, Matrix, Vector
from pca_cli.jacobi.events import Rotation, Round, Solution
from pca_cli.jacobi.one_sided import orthogonalize
from pca_cli.jacobi.settings import Settings
from pca_cli.jacobi.two_sided import diagonalize
from pca_cli.limits import require_memory
from pca_cli.pca.routes import Setup, bounded, set_up
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.pca.spectrum import count_kept, falling, signs

SHOWN_ROWS = 3


@dataclass(frozen=True)
class Data:
    """Where a traced matrix came from."""

    features: tuple[str, ...]
    scatter: Scatter
    row_numbers: tuple[int, ...]
    rows: Matrix  # the first that were fitted

    @property
    def centred(self) -> Matrix:
        return (self.rows - self.scatter.mean) / self.scatter.scale


@dataclass(frozen=True)
class Working:
    route: Route
    source: str
    spec: FitSpec
    settings: Settings
    solver: Callable[[Settings], Iterator[Round]]
    head: Matrix  # the first rows of the matrix whose columns route two rotates
    data: Data | None = None  # None for a bare matrix
    setup: Setup | None = None

    @classmethod
    def of_data(cls, route: Route, source: str, spec: FitSpec, settings: Settings, data: Data) -> "Working":
        scatter = data.scatter
        require_memory(10 * scatter.side**2, f"Tracing {scatter.side:,} columns", "Choose fewer with --columns.")
        setup, head = set_up(scatter, route), data.centred
        if setup.lift:
            head = (
                scatter.matrix.T[:SHOWN_ROWS] if route == "evd" else _rounded_off(head @ setup.lift(np.eye(setup.size)))
            )
        return cls(route, source, spec, settings, setup.solver, head, data, setup)

    @classmethod
    def of_matrix(cls, route: Route, source: str, spec: FitSpec, settings: Settings, a: Matrix) -> "Working":
        if not abs(a).max() < 1e150:
            raise DataError(f"{source} has entries whose squares are beyond the range of a double.\nScale it down.")
        require_memory(10 * a.shape[1] ** 2, f"Tracing {a.shape[1]:,} columns", "Choose fewer with --columns.")
        if route == "svd":
            return cls(route, source, spec, settings, partial(orthogonalize, a), a[:12])
        advice = "Route one needs a symmetric matrix. Fix it, or use --route svd, which takes any."
        if a.shape[0] != a.shape[1]:
            raise DataError(f"{source} is {a.shape[0]} × {a.shape[1]}, which is not square.\n{advice}")
        if len(unlike := np.argwhere(abs(a - a.T) > 8 * EPS * np.maximum(abs(a), abs(a.T)))):
            i, j = unlike[0]
            entries = f"entry ({i + 1},{j + 1}) is {a[i, j]:.15g} and ({j + 1},{i + 1}) is {a[j, i]:.15g}"
            raise DataError(f"{source} is not symmetric: {entries}.\n{advice}")
        return cls(route, source, spec, settings, partial(diagonalize, (a + a.T) / 2), a[:0])

    @property
    def size(self) -> int:
        return int(self.head.shape[1])

    def rounds(self, watch: bool = True) -> Iterator[Round]:
        return bounded(self.solver(replace(self.settings, watch=watch)), self.settings, self.size, self.spec.max_rounds)


def turn(size: int, p: int, q: int, c: float, s: float) -> Matrix:
    """J in full."""
    j = np.eye(size)
    j[p, p], j[p, q], j[q, p], j[q, q] = c, s, -s, c
    return j


class Step:
    """A watched round, with what a person would write down on the way."""

    def __init__(self, working: Working, event: Round, previous: "Step | None") -> None:
        assert event.before is not None and event.after is not None and event.v is not None
        self.event, self.v = event, event.v
        self.v_before: Matrix = previous.v if previous else np.eye(working.size)
        self.before: Matrix = previous.after if previous else _cleaned(event.before)
        self.after: Matrix = _cleaned(event.after) if event.rotated else self.before
        if event.rotated == 1:
            self.after[self.pivot.p, self.pivot.q] = self.after[self.pivot.q, self.pivot.p] = 0
        self.rows_before, self.rows_after = working.head @ self.v_before, working.head @ self.v

    @property
    def pivot(self) -> Rotation:
        return self.event.rotations[0]

    @property
    def largest_off(self) -> float:
        return float(abs(np.triu(self.before, 1)).max())

    @cached_property
    def j(self) -> Matrix:
        return turn(len(self.v), self.pivot.p, self.pivot.q, self.pivot.c, self.pivot.s)

    @property
    def halfway(self) -> Matrix:
        return self.before @ self.j

    @property
    def tangent(self) -> tuple[float, float, float]:
        """tan 2θ's numerator, denominator and value."""
        y, x = 2 * self.pivot.a_pq, self.pivot.a_qq - self.pivot.a_pp
        return y, x, y / x if x else math.copysign(math.inf, y)

    @property
    def traces(self) -> tuple[float, float]:
        return float(np.trace(self.before)), float(np.trace(self.after))

    @property
    def off_norms(self) -> tuple[float, float]:
        return _off_norm(self.before), _off_norm(self.after)

    @property
    def norms(self) -> tuple[Vector, Vector]:
        return np.sqrt(np.diag(self.before)), np.sqrt(np.diag(self.after))


def steps(working: Working) -> Iterator[Step]:
    step = None
    for event in working.rounds():
        yield (step := Step(working, event, step))


def _cleaned(a: Matrix) -> Matrix:
    """Inner products that are only rounding, as the zeros that a hand calculation gives."""
    root = np.sqrt(abs(np.diag(a)))
    return np.where(abs(a) <= 8 * EPS * root[:, None] * root, 0.0, a)


def _rounded_off(rows: Matrix) -> Matrix:
    """Likewise for the zeros of a triangle."""
    return np.where(abs(rows) <= 64 * EPS * abs(rows).max(), 0.0, rows)


def _off_norm(a: Matrix) -> float:
    off = a - np.diag(np.diag(a))
    unit = abs(off).max() or 1.0
    return float(unit * np.linalg.norm(off / unit))


@dataclass(frozen=True)
class Conclusion:
    """From the last round to components and scores."""

    order: Indices  # the column of V that each component is
    values: Vector  # eigenvalues on route one and singular values on route two, sorted
    unsigned: Matrix
    signs: Vector
    eigenvalues: Vector
    singular_values: Vector
    shares: Vector
    scores: Vector  # of the first row, on the kept components
    restored: Vector
    error: Vector

    @classmethod
    def of(cls, working: Working, solution: Solution) -> "Conclusion":
        data, order, none = working.data, falling(solution.values), np.empty(0)
        if data is None or (setup := working.setup) is None:
            v = solution.v[:, order]
            return cls(order, solution.values[order], v, signs(v), *[none] * 6)
        scatter, order = data.scatter, order[: data.scatter.most]
        values, v = np.maximum(solution.values[order], 0), solution.v[:, order]
        v, eigenvalues = setup.lift(v) if setup.lift else v, setup.eigenvalues(solution)[order]
        kept = (v * signs(v))[:, : count_kept(eigenvalues, scatter.total, working.spec)]
        scores = data.centred[0] @ kept
        restored = scatter.mean + scatter.scale * (kept @ scores)
        sigma = np.sqrt(eigenvalues * scatter.divisor)
        shares, error = eigenvalues / scatter.total, data.rows[0] - restored
        return cls(order, values, v, signs(v), eigenvalues, sigma, shares, scores, restored, error)

    @property
    def components(self) -> Matrix:
        return self.unsigned * self.signs
