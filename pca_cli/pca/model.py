"""The result of a fit, and the maps between rows and scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from pca_cli.errors import DataError, UsageError
from pca_cli.jacobi.arrays import Mask, Matrix, Vector, frozen
from pca_cli.pca.preparation.sequence import Preparation
from pca_cli.pca.simple_structure import SimpleStructure
from pca_cli.pca.spec import RotationMethod, Route
from pca_cli.pca.spectrum import Solving
from pca_cli.pca.summary import SMALL_TABLE, centred_slabs
from pca_cli.sparse_block import SparseBlock
from pca_cli.wording import component_name

# A mean within this many sd of zero costs a score under two digits of its sixteen, if it comes off afterwards.
_SMALL_MEAN = 16
MOMENTS = ("t2_fitted", "t2_held_out", "q_fitted", "q_held_out")


@dataclass(frozen=True)
class Training:
    """The table that a model was fitted on, as far as new data must be read alike."""

    columns: tuple[str, ...]
    named: bool
    carried: tuple[str, ...] = ()
    na: tuple[str, ...] = ()
    transposed: bool = False
    matrix: bool = False  # it was a covariance or correlation matrix, and had no rows


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """scores = (prepare(x) − mean)/scale · componentsᵀ, then whitened and turned if asked.

    It is plain data: no closure, no deferred work and no training row.
    """

    preparation: Preparation
    mean: Vector
    scale: Vector
    components: Matrix  # k × p, unit rows
    eigenvalues: Vector
    variances: Vector  # of each feature, after scaling
    centered: bool
    standardized: bool
    whitened: bool
    ddof: int
    rows_used: int  # zero for a matrix whose sample size was not given
    rows_skipped: int
    weight: float  # n, or the sum of the weights
    solving: Solving
    training: Training
    notes: tuple[str, ...] = ()
    turn: SimpleStructure | None = None
    robust: bool = False
    rows_set_aside: int = 0  # by a robust fit. They are neither used nor skipped
    # The mean and sd of T² and Q after 1, 2 … k components, as k × 2, or None where the eigenvalues give them.
    t2_fitted: Matrix | None = None
    t2_held_out: Matrix | None = None
    q_fitted: Matrix | None = None
    q_held_out: Matrix | None = None

    def __post_init__(self) -> None:
        for name in ("mean", "scale", "components", "eigenvalues", "variances", *MOMENTS):
            if (array := getattr(self, name)) is not None:
                object.__setattr__(self, name, frozen(array))
        shape = (len(self.features),)
        if not (self.mean.shape == self.scale.shape == self.variances.shape == self.components.shape[1:] == shape):
            raise DataError("the mean, scale, variances and components need one entry for each feature")
        if self.eigenvalues.ndim != 1 or not 1 <= self.k <= len(self.eigenvalues):
            raise DataError("each component needs an eigenvalue")

    def __repr__(self) -> str:
        return f"<Model: {self.k} components of {len(self.features)} features, from {self.rows_used} rows>"

    @property
    def features(self) -> tuple[str, ...]:
        return self.preparation.features

    @property
    def carried(self) -> tuple[str, ...]:
        return self.training.carried

    @property
    def k(self) -> int:
        return len(self.components)

    @property
    def names(self) -> list[str]:
        return [component_name(j, self.turn is not None) for j in range(self.k)]

    @property
    def rotation(self) -> RotationMethod | None:
        return self.turn.method if self.turn else None

    @property
    def rank(self) -> int:
        """A lower bound where only the leading components were computed."""
        return int(np.count_nonzero(self.eigenvalues))

    @property
    def route(self) -> Route:
        return self.solving.route

    @property
    def route_reason(self) -> str:
        return self.solving.reason

    @property
    def leading_only(self) -> bool:
        return self.solving.leading_only

    @property
    def rounds(self) -> int:
        return len(self.solving.off_max)

    @property
    def warm_start(self) -> bool:
        return self.solving.warm_start

    @property
    def divisor(self) -> float:
        return self.weight - self.ddof

    @property
    def total_variance(self) -> float:
        return float(self.variances.sum())

    @property
    def singular_values(self) -> Vector:
        """NaN where n is not known."""
        return np.sqrt(self.eigenvalues * (self.divisor if self.rows_used else np.nan))

    @property
    def explained_ratio(self) -> Vector:
        return self.eigenvalues / self.total_variance

    @property
    def cumulative_ratio(self) -> Vector:
        return np.minimum(np.cumsum(self.explained_ratio), 1)

    @property
    def discarded_variance(self) -> float:
        if self.leading_only:
            return max(self.total_variance - float(self.eigenvalues[: self.k].sum()), 0.0)
        return float(self.eigenvalues[self.k :].sum())

    @property
    def reconstruction_mse(self) -> float:
        """The mean over the fitted cells of (X̃ − its rank-k copy)²."""
        return self.discarded_variance * (self.divisor / self.weight) / len(self.features)

    @property
    def sums_of_squares(self) -> Vector:
        """The variance that each kept component accounts for, after any rotation."""
        values = self.eigenvalues[: self.k]
        return self.turn.sums_of_squares(values) if self.turn else values

    @property
    def shares(self) -> Vector:
        return self.sums_of_squares / self.total_variance

    @property
    def score_variances(self) -> Vector:
        return np.ones(self.k) if self.whitened or self.turn else self.eigenvalues[: self.k]

    @cached_property
    def weights(self) -> Matrix:
        """p × k: the scores are X̃ times this."""
        if not (self.whitened or self.turn):
            return self.components.T
        whitening = self.components.T / np.sqrt(self.eigenvalues[: self.k])
        return whitening @ self.turn.for_scores if self.turn else whitening

    @cached_property
    def pattern(self) -> Matrix:
        """p × k: V√λ, after any rotation. X̃ is about the scores of unit variance times its transpose."""
        scaled = self.components.T * np.sqrt(self.eigenvalues[: self.k])
        return scaled @ self.turn.matrix if self.turn else scaled

    def first(self, k: int) -> Self:
        """The same model with only its first k components."""
        if not 1 <= k <= self.k:
            raise DataError(f"The model keeps {self.k} components, not {k}.\nUse a smaller -k, or fit again.")
        if self.turn and k < self.k:
            raise UsageError(
                f"The model's {self.k} components were rotated together, so none can be left out.\n"
                f"Fit again with -k {k}."
            )
        return replace(self, components=self.components[:k])

    def standard(self, prepared: Matrix) -> Matrix:
        """X̃. The mean comes off before anything is multiplied, so a large offset costs no digits."""
        x = prepared - self.mean
        if self.standardized:
            x /= self.scale
        return x

    @cached_property
    def _raw_weights(self) -> Matrix:
        return np.ascontiguousarray(self.weights / self.scale[:, None])

    @cached_property
    def _large_means(self) -> Mask:
        return (abs(self.mean) > _SMALL_MEAN * self.scale * np.sqrt(self.variances)) & (self.variances > 0)

    def scores(self, prepared: Matrix, out: Matrix | None = None) -> Matrix:
        weights = self._raw_weights
        z = np.empty((len(prepared), self.k)) if out is None else out
        if isinstance(prepared, SparseBlock):
            # Only the few columns with a large mean must be dense, to be centred first.
            large = self._large_means
            small = np.where(large[:, None], 0, weights) if large.any() else weights
            z = prepared.stored @ small - self.mean @ small
            z += (prepared[:, np.flatnonzero(large)] - self.mean[large]) @ weights[large] if large.any() else 0
            z[~prepared.usable] = np.nan
            return np.asarray(z)
        if prepared.size <= SMALL_TABLE:
            return np.matmul(prepared - self.mean, weights, z)
        if not self._large_means.any() and prepared.dtype == np.float64:
            return np.subtract(np.matmul(prepared, weights, z), self.mean @ weights, z)
        for start, x in centred_slabs([prepared], self.mean):
            np.matmul(x, weights, z[start : start + len(x)])
        return z

    def squared_lengths(self, prepared: Matrix) -> Vector:
        """Of the rows of X̃."""
        if not isinstance(prepared, SparseBlock):
            x = self.standard(prepared)
            return np.asarray(np.einsum("ij,ij->i", x, x))
        large, stored = self._large_means, prepared.stored
        precision, mean = np.where(large, 0, self.scale**-2.0), self.mean[stored.indices]
        own = prepared.with_values(stored.data * (stored.data - 2 * mean)).stored @ precision + self.mean**2 @ precision
        apart = ((prepared[:, np.flatnonzero(large)] - self.mean[large]) / self.scale[large]) ** 2
        return np.where(prepared.usable, own + apart.sum(axis=1), np.nan)

    def restore(self, scores: Matrix) -> Matrix:
        """The rows that these scores stand for, in the original units."""
        back = self.pattern.T if self.whitened or self.turn else self.components
        return self.preparation.undo(scores @ back * self.scale + self.mean)
