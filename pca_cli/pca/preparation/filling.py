"""Filling gaps by regularised iterative PCA: fill from a fit, fit again, and repeat. Josse & Husson, 2012."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from pca_cli import progress
from pca_cli.errors import ConvergenceError, DataError
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.limits import require_memory
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.preparation.step import Cells
from pca_cli.pca.scatter import Levels, Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import count_kept
from pca_cli.pca.strategy import solve_kept
from pca_cli.pca.summary import Summary, merged, summarize
from pca_cli.sparse_block import dense_for

_MOST_ITERATIONS = 1000
_TOLERANCE = 1e-6  # the root-mean-square change of the filled cells, in their columns' sd
_LEAST_NOISE = 1e-10  # of λ₁: keeps the regression solvable on data of exactly low rank
_CELLS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class Filler:
    """Fills each gap with its expected value given the rest of the row, where x = mean + scale·(Wᵀz + noise).

    With no rows in W, that is the column's mean. Tipping & Bishop, 1999.
    """

    mean: Vector
    scale: Vector
    loadings: Matrix  # W, k × p
    noise: float  # the variance of the noise
    least: Vector | None = None  # no filled value goes below this

    @classmethod
    def of_means(cls, mean: Vector) -> "Filler":
        return cls(mean, np.ones_like(mean), np.empty((0, len(mean))), 0.0)

    def fill(self, x: Matrix) -> Matrix:
        gaps = np.isnan(x)
        filled = np.where(gaps, self.mean, x)
        if k := len(self.loadings):
            rows = np.flatnonzero(gaps.any(axis=1))
            for some in np.array_split(rows, 1 + len(rows) * max(k * k, x.shape[1]) // _CELLS_AT_ONCE):
                part = filled[some]
                np.copyto(part, self._expected(part, gaps[some]), where=gaps[some])
                filled[some] = part
        return filled

    def _expected(self, rows: Matrix, gaps: np.ndarray) -> Matrix:
        """By ridge regression of each row's present cells on W. The gaps hold their columns' means."""
        w, k = self.loadings, len(self.loadings)
        present = (~gaps).astype(np.float64)
        normal = np.stack([(w * row) @ present.T for row in w])
        normal[np.arange(k), np.arange(k)] += self.noise
        z = _solve_each(normal, w / self.scale @ (rows - self.mean).T)
        expected: Matrix = z.T @ (w * self.scale) + self.mean
        return expected if self.least is None else np.maximum(expected, self.least)


def _solve_each(a: np.ndarray, b: Matrix) -> Matrix:
    """Solve A[:, :, i]·z = b[:, i] for each i, in place. Each A is positive definite, and so needs no pivoting.

    LAPACK would spend longer on calling each small system than on solving it.
    """
    for j in range(len(b) - 1):
        factors = a[j + 1 :, j] / a[j, j]
        a[j + 1 :, j + 1 :] -= factors[:, None] * a[j, j + 1 :]
        b[j + 1 :] -= factors * b[j]
    for j in reversed(range(len(b))):
        b[j] /= a[j, j]
        b[:j] -= a[:j, j] * b[j]
    return b


@dataclass(frozen=True)
class HeldRows:
    """The rows that have gaps. The others never change, so their summary will do."""

    stats: ColumnStats
    whole: Summary | None
    gappy: tuple[tuple[Matrix, Vector | None], ...]

    @classmethod
    def of(cls, cells: Cells, weights: Vector | None) -> "HeldRows":
        x = dense_for("--missing iterative", cells.x)
        gappy = np.zeros(len(x), bool) if cells.complete else np.isnan(x).any(axis=1)
        own, others = (None, None) if weights is None else (weights[gappy], weights[~gappy])
        whole = None if gappy.all() else summarize([x[~gappy]], others, factored=len(x) < x.shape[1])
        return cls(ColumnStats.of(x, weights), whole, ((x[gappy], own),) if gappy.any() else ())

    def merge(self, other: "HeldRows") -> "HeldRows":
        whole = merged(self.whole, other.whole)
        gappy = self.gappy + other.gappy
        rows = sum(len(x) for x, _ in gappy)
        job = f"--missing iterative on {rows:,} rows with gaps"
        require_memory(2 * rows * len(self.stats.mean), job, "Use --missing mean, which streams.")
        return HeldRows(self.stats.merge(other.stats), whole, gappy)

    @property
    def count(self) -> int:
        return sum(len(x) for x, _ in self.gappy) + (self.whole.count if self.whole else 0)


def iterative_filler(held: HeldRows, spec: FitSpec, levels: Levels) -> Filler:
    """A filler for these rows and for new ones. They are fitted with `spec`'s k and scaling."""
    if held.count < 2:
        raise DataError("There are too few rows to fit.\nPCA needs at least two rows of numbers.")
    filler, sd = Filler.of_means(held.stats.mean), np.sqrt(held.stats.variance())
    # A count that is filled with −3 would have no logarithm.
    least = np.minimum(held.stats.low, 0) if spec.log2 or spec.normalize == "total" else None
    spec = FitSpec(k=spec.k, variance=spec.variance, standardize=spec.standardize)
    places = [np.flatnonzero(np.isnan(x)) for x, _ in held.gappy]
    units = np.where(sd > 0, sd, 1)[np.concatenate([np.empty(0, np.intp), *places]) % len(sd)]
    last = np.full(len(units), np.inf)
    for number in range(_MOST_ITERATIONS):
        progress.report(f"Filling gaps, iteration {number + 1}")
        summary, cells = _filled(held, filler, places)
        change, last = (cells - last) / units, cells
        if number and change @ change <= _TOLERANCE**2 * len(change):
            return filler
        scatter = Scatter.of(summary, spec, levels=levels)
        spectrum, room = solve_kept(scatter, spec), scatter.room
        # One dimension at least must be left, to tell the size of the noise.
        if not (k := min(count_kept(spectrum.eigenvalues, scatter.total, spec), room - 1)):
            return filler
        spec, values = replace(spec, k=k, variance=None), spectrum.eigenvalues[:k]
        noise = max((scatter.total - values.sum()) / (room - k), _LEAST_NOISE * values[0])
        loadings = (spectrum.axes(k) * np.sqrt(np.maximum(values - noise, 0))).T
        filler = Filler(scatter.mean, scatter.scale, loadings, float(noise), least)
    raise ConvergenceError(
        f"--missing iterative did not settle in {_MOST_ITERATIONS} iterations.\nUse a smaller -k, or --missing mean."
    )


def _filled(held: HeldRows, filler: Filler, places: list[np.ndarray]) -> tuple[Summary, Vector]:
    """The summary of all the rows once they are filled, and the filled cells."""
    wide = held.count < len(filler.mean)
    summaries, cells = [held.whole] if held.whole else [], [np.empty(0)]
    for (x, weights), at in zip(held.gappy, places, strict=True):
        filled = filler.fill(x)
        summaries = [reduce(Summary.merge, [*summaries, summarize([filled], weights, factored=wide)])]
        cells.append(filled.ravel()[at])
    return summaries[0], np.concatenate(cells)
