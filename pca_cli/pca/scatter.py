"""A summary made ready for the solvers: checked, scaled, and with each column's noise floor."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import EPS, Mask, Matrix, Vector
from pca_cli.pca.centred_sparse import CentredSparse
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.summary import Summary
from pca_cli.wording import counted

_SMALLEST = float(np.finfo(np.float64).tiny)


@dataclass(frozen=True)
class Levels:
    """The indicator columns of categories, which follow the numbers."""

    count: int = 0
    columns: int = 0  # that they stand for. Each one's indicators sum to 1, and so cost a dimension


NO_LEVELS = Levels()


@dataclass(frozen=True, eq=False)
class Scatter:
    """X̃, the centred and optionally standardised data, as its co-moments or as a factor of them."""

    matrix: Matrix
    factored: bool
    count: int
    weight: float
    divisor: float  # n − ddof
    most: int  # the number of components that the shape allows
    mean: Vector
    scale: Vector
    sd: Vector  # of each column of X̃; exactly zero for a constant
    grain: Vector  # ε·|mean| in X̃'s units: what a double cannot resolve beside the mean
    dependencies: int = 0  # exact linear relations that the preparation itself has made

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")
    def of(cls, summary: Summary, spec: FitSpec, features: Sequence[str] = (), levels: Levels = NO_LEVELS) -> "Scatter":
        summary = summary.as_frequencies()
        divisor = summary.weight - spec.ddof
        if divisor <= 0:
            raise DataError(f"--ddof {spec.ddof} leaves nothing to divide by with {summary.weight:g} rows.\nLower it.")
        if not spec.center:
            summary = summary.uncentred()
        variance = summary.squares / divisor
        beyond = ~np.isfinite(variance * len(variance)) | (summary.varies & (variance < _SMALLEST))
        if beyond.any():
            j = int(np.argmax(beyond))
            raise DataError(
                f'The variance of column "{features[j] if features else j + 1}" is beyond the range of a double '
                "(about 1e-308 to 1e308).\nChange its units, or leave it out with --exclude."
            )
        sd, grain = np.sqrt(variance), EPS * abs(summary.mean)
        varies = sd > grain
        if not varies.any():
            raise DataError(
                f"Every feature is constant over the {counted(summary.count, 'row')}, so there is no variance to "
                "analyse.\nCheck what was read with `pcactl describe`."
            )
        scale = np.where(varies & spec.standardize, sd, 1.0)
        if levels.count:  # by √share, under which a column's levels weigh as its χ² distance does
            own = slice(-levels.count, None)
            scale[own] = np.where(varies[own], np.sqrt(abs(summary.mean[own]) * summary.weight / divisor), 1.0)
        gain, matrix = varies / scale, summary.matrix
        if (gain != 1).any():
            matrix = matrix * (gain if summary.factored else np.outer(gain, gain))
        return cls(
            matrix=matrix,
            factored=summary.factored,
            count=summary.count,
            weight=summary.weight,
            divisor=divisor,
            most=min(summary.count - spec.center, len(sd) - levels.columns),
            mean=summary.mean,
            scale=scale,
            sd=sd * gain,
            grain=grain * gain,
            dependencies=levels.columns,
        )

    @property
    def varies(self) -> Mask:
        return self.sd > 0

    @property
    def room(self) -> int:
        """The rank, unless the columns happen to depend on each other."""
        return max(min(self.most, int(self.varies.sum()) - self.dependencies), 1)

    @property
    def total(self) -> float:
        return float(self.sd @ self.sd)

    @property
    def wide(self) -> bool:
        """Whether the rows are the small side."""
        return self.factored and len(self.matrix) < len(self.sd)

    @property
    def side(self) -> int:
        return int(min(self.matrix.shape))

    def row_squares(self) -> Vector:
        """Where the matrix is the rows themselves."""
        x = self.matrix
        return x.row_squares() if isinstance(x, CentredSparse) else np.asarray(np.einsum("ij,ij->i", x, x))

    @property
    def noise(self) -> float:
        """u, the relative rounding error that summing and rotating may leave."""
        return float(8 * (self.side + np.sqrt(max(self.count, len(self.sd)))) * EPS)

    @cached_property
    def covariance(self) -> Matrix:
        """X̃ᵀX̃/(n − ddof), or for wide data X̃X̃ᵀ/(n − ddof), which has the same eigenvalues."""
        if not self.factored:
            return self.matrix / self.divisor
        if isinstance(self.matrix, CentredSparse):
            products = self.matrix.inner_products()
            return np.divide(products, self.divisor, products)
        x = self.matrix.T if self.wide else self.matrix
        return x.T @ x / self.divisor

    @property
    def covariance_floors(self) -> Vector:
        """Route one's noise floors: squaring the data leaves only half of its digits."""
        grain = np.linalg.norm(self.grain) / np.sqrt(self.count) if self.wide else self.grain
        floors: Vector = np.sqrt(self.noise) * np.sqrt(np.diag(self.covariance)) + grain
        return floors

    @property
    def factor_floors(self) -> Vector:
        """Route two's noise floor for each feature."""
        floors: Vector = (self.noise * self.sd + self.grain) * np.sqrt(self.divisor)
        return floors
