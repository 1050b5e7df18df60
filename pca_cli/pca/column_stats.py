"""Each column's count, mean, spread and range, over the cells that are present."""

from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import Matrix, Vector, ratio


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

    def merge(self, other: "ColumnStats") -> "ColumnStats":
        weight, shift = self.weight + other.weight, other.mean - self.mean
        share = ratio(other.weight, weight)
        squares = self.squares + other.squares + self.weight * share * shift * shift
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return ColumnStats(weight, self.mean + share * shift, squares, low, high)

    def variance(self, ddof: int = 0) -> Vector:
        return ratio(self.squares, self.weight - ddof)
