"""Upper points of the laws that T² and Q follow."""

import math
from typing import NamedTuple

import numpy as np

from pca_cli.jacobi.arrays import EPS, Vector

_LEAST_RATE = 1e-100
_NODES, _BISECTIONS = 400, 40


class Cumulants(NamedTuple):
    mean: float
    sd: float
    skew: float

    @classmethod
    def of_normal_rows(cls, values: Vector) -> "Cumulants":
        """Of Σ λⱼ·χ²₁: Q, where these are the true residual eigenvalues."""
        unit = float(values.max())  # the cubes could overflow
        theta1, theta2, theta3 = (float(((values / unit) ** power).sum()) for power in (1, 2, 3))
        return cls(unit * theta1, unit * math.sqrt(2 * theta2), 8 * theta3 / (2 * theta2) ** 1.5)

    @classmethod
    def of_fitted_rows(cls, values: Vector, freedom: float) -> "Cumulants":
        """Of Q for the very rows that gave these residual eigenvalues.

        A normal row's leverages are the squares of a random unit vector in `freedom` dimensions. They sum to 1, so
        Q varies less than for a new row.
        """
        unit, m = float(values.max()), max(freedom, len(values))
        mean = float((values / unit).sum()) / m
        second, third = (
            float(((values / unit - mean) ** power).sum()) + (m - len(values)) * (-mean) ** power for power in (2, 3)
        )
        variance, size = max(2 * second / (m * (m + 2)), (EPS * mean) ** 2), unit * m * m / (m + 1)
        return cls(size * mean, size * math.sqrt(variance), 8 * third / (m * (m + 2) * (m + 4)) / variance**1.5)

    @classmethod
    def of_scaled_chi2(cls, mean: float, sd: float) -> "Cumulants":
        return cls(mean, sd, 2 * sd / mean)

    def at_least_chi2(self) -> "Cumulants":
        """No sum of squares of normal terms is less skewed than the χ² of its mean and sd."""
        return self._replace(skew=max(self.skew, 2 * self.sd / self.mean))

    @property
    def h0(self) -> float:
        """The power of Q that is nearest to normal."""
        return 1 - self.skew * self.mean / (3 * self.sd)

    def upper(self, alpha: float) -> float:
        """By Jackson and Mudholkar's approximation (1979), or Pearson's three-moment χ² where their h₀ ≤ 0."""
        from scipy import special

        if (h0 := min(self.h0, 1)) <= 0:
            freedom = 8 / self.skew**2
            return float(self.mean + self.sd * self.skew / 4 * (special.chdtri(freedom, alpha) - freedom))
        spread = self.sd / self.mean
        step = -special.ndtri(alpha) * spread + (h0 - 1) * spread**2 / 2
        return float(self.mean * np.exp(np.log1p(max(h0 * step, EPS - 1)) / h0))


def predictive(alpha: float, n: float) -> float:
    """The rate to ask of a law that was estimated from n rows, so that new rows cross its limit at the rate α."""
    from scipy import special

    return max(float(special.ndtr(special.stdtrit(max(n - 1, 1), alpha) * math.sqrt(1 + 1 / n))), _LEAST_RATE)


def fitted_q(law: Cumulants, least_sd: float, freedom: float, k: int, alpha: float) -> float:
    """For the fitted rows of wide data, whose Q is (1 − h)·R, and so is skewed downwards.

    The leverage h follows a Beta law, and R is a scaled χ² that makes up the rest of the sd: `least_sd` at least.
    """
    from scipy import special

    room = special.betaincinv((freedom - k) / 2, k / 2, (np.arange(_NODES) + 0.5) / _NODES)
    by_room = 2 * k / ((freedom - k) * (freedom + 2))  # the squared coefficient of variation
    terms = 2 / max(((law.sd / law.mean) ** 2 - by_room) / (1 + by_room), (least_sd / law.mean) ** 2, 1e-12)
    low, high = 0.0, float(special.chdtri(terms, alpha))
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if special.chdtrc(terms, middle / room).mean() > alpha else (low, middle)
    return high / terms * law.mean * freedom / (freedom - k)


def fitted_t2(n: float, k: int, alpha: float) -> float:
    from scipy import special

    return float((n - 1) ** 2 / n * special.betaincinv(k / 2, (n - k - 1) / 2, 1 - alpha))


def new_t2(n: float, k: int, alpha: float, shrinkage: Vector | None = None) -> float:
    """Hotelling's limit. `shrinkage` is the share of each fitted component's variance that new rows show."""
    from scipy import special

    size, terms = (k, k) if shrinkage is None else (shrinkage.sum(), shrinkage.sum() ** 2 / (shrinkage @ shrinkage))
    return float(size * (n * n - 1) / (n * (n - k)) * special.fdtri(terms, n - min(size, k), 1 - alpha))
