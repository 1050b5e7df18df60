"""What is done to each row before it is centred: fill its gaps, normalise it, take logarithms, pick features."""

from dataclasses import dataclass

import numpy as np

from pca_cli.errors import CellError
from pca_cli.jacobi.arrays import Mask, Matrix, Vector
from pca_cli.pca.spec import Missing, Normalize

ROW_TOTAL = 1e6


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

    def fill(self, x: Matrix) -> Matrix:
        gaps = np.isnan(x)
        rows = np.flatnonzero(gaps.any(axis=1))
        filled = np.where(gaps, self.mean, x)
        if k := len(self.loadings):
            w = self.loadings
            for some in np.array_split(rows, 1 + len(rows) * k * w.shape[1] // 2**21):
                # Ridge regression of each row's present cells on W.
                normal = (~gaps[some, None, :] * w) @ w.T + self.noise * np.eye(k)
                z = np.linalg.solve(normal, ((filled[some] - self.mean) / self.scale @ w.T)[..., None])[..., 0]
                expected = self.mean + self.scale * (z @ w)
                if self.least is not None:
                    expected = np.maximum(expected, self.least)
                filled[some] = np.where(gaps[some], expected, x[some])
        return filled


@dataclass(frozen=True, eq=False)
class Preparation:
    columns: tuple[str, ...]  # the columns that it takes
    missing: Missing = "drop"
    filler: Filler | None = None
    normalize: Normalize | None = None
    log2: bool = False
    top: tuple[int, ...] | None = None  # the columns that it gives, where it drops some

    @property
    def features(self) -> tuple[str, ...]:
        return self.columns if self.top is None else tuple(self.columns[j] for j in self.top)

    def apply(self, x: Matrix, complete: bool = False) -> tuple[Matrix, bool]:
        """Prepare rows with NaN for a missing cell. `complete` vouches that there is none.

        A row that cannot be used comes back all NaN. The flag says that there is no such row.
        """
        if not complete and self.missing == "error" and np.isnan(x).any():
            row, column = np.argwhere(np.isnan(x))[0]
            raise CellError(row, column, "the cell is missing.\nFill it in, or use --missing drop, mean or iterative.")
        if not complete and self.filler:
            x, complete = self.filler.fill(x), True
        if self.normalize:
            x, complete = _normalized(np.asarray(x, dtype=np.float64), self.normalize), False
        if self.log2:
            if (x <= -1).any():
                row, column = np.argwhere(x <= -1)[0]
                fault = f"{x[row, column]:g} has no log2(x + 1).\nLeave out --log2, or this column with --exclude."
                raise CellError(row, column, fault)
            x = np.log1p(x, dtype=np.float64) / np.log(2)
        if not complete:
            unusable = np.isnan(x).any(axis=1, keepdims=True)
            complete = not unusable.any()
            x = x if complete else np.where(unusable, np.nan, x)
        return (x if self.top is None else x[:, self.top]), complete

    def refuses(self, x: Matrix) -> Mask:
        """The rows whose own cells would make `apply` raise."""
        return np.asarray((np.isnan(x) & (self.missing == "error") | (x <= -1) & self.log2).any(axis=1))

    def undo(self, x: Matrix) -> Matrix:
        """Back through the logarithm. A row's own total or length is not kept, so normalising stays."""
        return np.expm1(x * np.log(2)) if self.log2 else x


def _normalized(x: Matrix, kind: Normalize) -> Matrix:
    """Each row over its size. A row of size zero becomes NaN."""
    if kind == "snv":
        x = x - x[:, :1]
        x -= x.mean(axis=1, keepdims=True)
    if kind == "total":
        size = x.sum(axis=1) / ROW_TOTAL
    else:
        size = np.linalg.norm(x, axis=1) / (np.sqrt(max(x.shape[1] - 1, 1)) if kind == "snv" else 1)
    if np.isinf(size).any():
        row = int(np.argmax(np.isinf(size)))
        raise CellError(row, int(np.argmax(abs(x[row]))), "the row is too large to normalise.\nUse larger units.")
    normalized: Matrix = x / np.where(size == 0, np.nan, size)[:, None]
    return normalized
