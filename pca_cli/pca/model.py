"""The result of a fit, and the maps between rows and scores."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix, Vector, frozen
from pca_cli.pca.preparation import Preparation
from pca_cli.pca.spec import Route
from pca_cli.pca.spectrum import Solving


class Calibration:
    """The mean and sd of Q after 1, 2 … k components, as k × 2, or None where the eigenvalues give them.

    Measuring them can take ten more fits, so it waits until a limit is needed or the model is saved.
    """

    def __init__(self, measure: Callable[[], Matrix] | None = None) -> None:
        self._measure = measure

    @cached_property
    def moments(self) -> Matrix | None:
        measure, self._measure = self._measure, None  # let go of the rows
        return measure() if measure else None


@dataclass(frozen=True)
class Training:
    """The table that a model was fitted on, as far as new data must be read alike."""

    columns: tuple[str, ...]
    named: bool
    carried: tuple[str, ...] = ()
    na: tuple[str, ...] = ()
    transposed: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """scores = (prepare(x) − mean)/scale · componentsᵀ, and divided by √λ when whitened."""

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
    rows_used: int
    rows_skipped: int
    weight: float  # n, or the sum of the weights
    solving: Solving
    training: Training
    notes: tuple[str, ...] = ()
    q_fitted: Calibration = field(default_factory=Calibration)
    q_held_out: Calibration = field(default_factory=Calibration)

    def __post_init__(self) -> None:
        for name in ("mean", "scale", "components", "eigenvalues", "variances"):
            object.__setattr__(self, name, frozen(getattr(self, name)))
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
        return [f"PC{j + 1}" for j in range(self.k)]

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
        return np.sqrt(self.eigenvalues * self.divisor)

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
    def score_scale(self) -> Vector:
        return np.sqrt(self.eigenvalues[: self.k]) if self.whitened else np.ones(self.k)

    def first(self, k: int) -> Self:
        """The same model with only its first k components."""
        if not 1 <= k <= self.k:
            raise DataError(f"The model keeps {self.k} components, not {k}.\nUse a smaller -k, or fit again.")
        return replace(self, components=self.components[:k])

    def standard(self, prepared: Matrix) -> Matrix:
        """X̃. The mean comes off before anything is multiplied, so a large offset costs no digits."""
        x = prepared - self.mean
        if self.standardized:
            x /= self.scale
        return x

    def scores(self, prepared: Matrix) -> Matrix:
        z = self.standard(prepared) @ self.components.T
        return z / self.score_scale if self.whitened else z

    def restore(self, scores: Matrix) -> Matrix:
        """The rows that these scores stand for, in the original units."""
        return self.preparation.undo(scores * self.score_scale @ self.components * self.scale + self.mean)
