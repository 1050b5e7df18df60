"""The values of T² and Q that a good row exceeds with probability α."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_cli.analysis.distances import Plane
from pca_cli.analysis.new_rows import NewRows, guessed_spectrum, new_rows
from pca_cli.analysis.quantiles import Cumulants, fitted_q, fitted_t2, new_t2, predictive
from pca_cli.errors import UsageError
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.pca.model import Model

# A textbook limit stands where the exact one is within so many sd of it. At α = 5%, its rate is then within a point.
_NEGLIGIBLE = 0.1
_UNEVEN = 2  # standard errors by which the measured sd of Q must exceed a normal table's, to be believed


@dataclass(frozen=True)
class Limits:
    """None where there is nothing to test."""

    t2: float | None
    t2_method: str
    q: float | None
    q_method: str


def plane_of(model: Model) -> Plane:
    gain = _sample_gain(model)
    return Plane(model.components, gain * model.eigenvalues[: model.k], gain * model.variances)


def _sample_gain(model: Model) -> float:
    """From the model's divisor to n − 1, which the limits assume."""
    return model.divisor / (model.weight - 1 if model.weight > 1 else model.weight)


def check_alpha(alpha: float) -> None:
    if not 1e-12 <= alpha <= 0.5:
        raise UsageError(f"--alpha is a false-alarm rate above 0 and at most 0.5, such as 0.05, not {alpha}.")


def find_limits(model: Model, alpha: float, new_rows: bool) -> Limits:
    check_alpha(alpha)
    laws = _Laws(model, alpha, new_rows)
    return Limits(*laws.t2(), *laws.q())


@dataclass(frozen=True)
class _Laws:
    model: Model
    alpha: float
    new: bool

    @property
    def k(self) -> int:
        return min(self.model.k, self.model.rank)

    @property
    def n(self) -> float:
        return self.model.weight

    @property
    def freedom(self) -> float:
        return self.n - self.model.centered

    @cached_property
    def spectrum(self) -> Vector:
        model, fitted = self.model, self._measured(self.model.q_fitted)
        values = model.eigenvalues[: model.rank] * _sample_gain(model)
        if not (model.leading_only and fitted):
            return values
        count = min(model.rows_used - model.centered, int((model.variances > 0).sum())) - self.k
        return guessed_spectrum(
            values[: self.k], model.discarded_variance * _sample_gain(model), count, self.freedom, fitted.sd
        )

    @cached_property
    def unseen(self) -> NewRows | None:
        """Few rows lie exactly in their own span. New rows lie outside it about as far as one that is left out."""
        k, rank = self.k, len(self.spectrum)
        if k == rank and self.model.rows_used - self.model.centered <= rank < np.count_nonzero(self.model.variances):
            k -= 1
        return new_rows(self.spectrum, self.freedom, k) if 0 < k < rank else None

    def _measured(self, moments: Matrix | None) -> Cumulants | None:
        if moments is None or not moments[self.model.k - 1].all():
            return None
        return Cumulants.of_scaled_chi2(*moments[self.model.k - 1])

    @property
    def _measured_on(self) -> str:
        return "measured on held-out rows" if self.new else "measured on the fitted rows"

    @property
    def _rate(self) -> float:
        return predictive(self.alpha, self.model.rows_used or self.n) if self.new else self.alpha

    def t2(self) -> tuple[float | None, str]:
        n, k = self.n, self.k
        if n <= k + (not self.new):
            return None, "none: there are too few rows for this k"
        if law := self._measured(self.model.t2_held_out if self.new else self.model.t2_fitted):
            return law.upper(self._rate), self._measured_on
        if not self.new:
            return fitted_t2(n, k, self.alpha), "Hotelling's"
        textbook = new_t2(n, k, self.alpha)
        if self.unseen and len(self.unseen.shrinkage) == k:
            exact = new_t2(n, k, self.alpha, self.unseen.shrinkage)
            if abs(exact / textbook - 1) > _NEGLIGIBLE / math.sqrt(2 * k):
                return exact, "Hotelling's, corrected for overfitting"
        return textbook, "Hotelling's"

    def q(self) -> tuple[float | None, str]:
        model, residual = self.model, self.spectrum[self.k :]
        if not len(residual) and not (self.new and self.unseen):
            return None, "none: k equals the rank, so there is no residual variance"
        fitted = self._measured(model.q_fitted)
        if law := self._measured(model.q_held_out) if self.new else fitted if model.t2_fitted is not None else None:
            return self._upper(law), self._measured_on
        own = Cumulants.of_fitted_rows(residual, self.freedom) if len(residual) else None
        law = self._for_new_rows() if self.new else own
        assert law
        if own and fitted and fitted.sd > own.sd * (1 + (not model.leading_only) * _UNEVEN / math.sqrt(2 * self.n)):
            # Some rows are noisier than others, which normal rows are not.
            sd = math.hypot(law.sd, law.mean / own.mean * fitted.sd * math.sqrt(1 - (own.sd / fitted.sd) ** 2))
            law = Cumulants(law.mean, sd, law.skew).at_least_chi2()
            return self._upper(law), "from the eigenvalues and the spread of the fitted rows"
        exact, name = self._upper(law), "Jackson and Mudholkar's"
        if own and not model.leading_only:
            textbook = Cumulants.of_normal_rows(residual)
            if abs(textbook.upper(self.alpha) - exact) < _NEGLIGIBLE * law.sd:
                return textbook.upper(
                    self.alpha
                ), name if textbook.h0 > 0 else "Pearson's three-moment χ², since h₀ ≤ 0"
        return exact, "from the eigenvalues, corrected for overfitting"

    def _upper(self, law: Cumulants) -> float:
        residual = self.spectrum[self.k :]
        if not self.new and len(residual) > 1:
            own = Cumulants.of_fitted_rows(residual, self.freedom)
            if own.h0 > 2 / 3:  # a χ² has ⅓, and a symmetric law has 1
                least_sd = Cumulants.of_fitted_rows(residual, self.freedom - self.k).sd
                return fitted_q(law, least_sd, self.freedom, self.k, self.alpha)
        return law.upper(self._rate)

    def _for_new_rows(self) -> Cumulants:
        assert self.unseen
        law = self.unseen.q
        if not self.model.standardized or self.n <= 3:
            return law
        # A column's sd was fitted too. It is too small just where the fitted rows happen to have little noise.
        noise = plane_of(self.model).unexplained[min(self.k, len(self.unseen.shrinkage)) - 1]
        gain = 1 + 2 * (noise @ noise / noise.sum()) / (self.n - 3)
        return Cumulants(gain * law.mean, gain * law.sd, law.skew)
