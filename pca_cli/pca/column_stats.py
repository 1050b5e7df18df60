"""Each column's count, mean, spread and range, over the cells that are present."""

from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import Matrix, Vector, ratio
from pca_cli.sparse_block import SparseBlock


@dataclass(frozen=True, eq=False)
class ColumnStats:
    weight: Vector
    mean: Vector  # zero in a column with no cells
    squares: Vector  # Σ w·(x − mean)²
    low: Vector
    high: Vector

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(cls, x: Matrix, weights: Vector | None = None) -> "ColumnStats":
        w = np.ones(len(x)) if weights is None else weights
        if isinstance(x, SparseBlock):
            return cls._of_stored(x[x.usable] if x.void is not None else x, w[x.usable])
        low, high = np.fmin.reduce(x, axis=0, initial=np.nan), np.fmax.reduce(x, axis=0, initial=np.nan)
        # Measured from a value of its own, a constant column sums to exactly zero.
        origin = np.nan_to_num(low).astype(np.float64)
        deviations = x - origin
        gaps = np.isnan(deviations)
        deviations[gaps] = 0
        weight = w @ ~gaps if gaps.any() else np.full(x.shape[1], w.sum())
        offset = ratio(w @ deviations, weight)
        deviations -= offset
        deviations[gaps] = 0
        return cls(weight, origin + offset, w @ np.square(deviations, out=deviations), low, high)

    @classmethod
    def _of_stored(cls, x: SparseBlock, w: Vector) -> "ColumnStats":
        stored, (n, p), total = x.stored, x.shape, w.sum()
        mean = ratio(w @ stored, np.full(p, total))
        deviations = stored.data - mean[stored.indices]
        squares = w @ x.with_values(np.square(deviations, deviations)).stored
        counts = np.bincount(stored.indices, minlength=p)
        zeros = (
            n - counts
            if (w == 1).all()
            else np.where(counts < n, total - w @ x.with_values(np.ones(stored.nnz)).stored, 0)
        )
        low = np.where(counts < n, 0, np.inf if n else np.nan)
        high = -low + 0.0
        np.minimum.at(low, stored.indices, stored.data.astype(np.float64, copy=False))
        np.maximum.at(high, stored.indices, stored.data.astype(np.float64, copy=False))
        return cls(np.full(p, total), mean, squares + zeros * mean * mean, low, high)

    def merge(self, other: "ColumnStats") -> "ColumnStats":
        weight, shift = self.weight + other.weight, other.mean - self.mean
        share = ratio(other.weight, weight)
        squares = self.squares + other.squares + self.weight * share * shift * shift
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return ColumnStats(weight, self.mean + share * shift, squares, low, high)

    def variance(self, ddof: int = 0) -> Vector:
        return ratio(self.squares, self.weight - ddof)
