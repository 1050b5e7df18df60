"""Hotelling's T², the distance within the components, and Q, the squared distance from them, with their limits."""

from dataclasses import dataclass

import numpy as np

from pca_cli.errors import UsageError
from pca_cli.jacobi.arrays import Indices, Matrix, Vector
from pca_cli.pca.model import Model

TOP_FEATURES = 3


@dataclass(frozen=True)
class Limits:
    """None where there is nothing to test."""

    t2: float | None
    q: float | None
    q_method: str


@dataclass(frozen=True)
class Distances:
    t2: Vector
    q: Vector
    scores: Matrix  # never whitened
    residuals: Matrix

    @classmethod
    def of(cls, model: Model, prepared: Matrix) -> "Distances":
        x = model.standard(prepared)
        z = x @ model.components.T
        # Subtracting, since ‖x‖² − ‖z‖² would cancel to noise for a row that fits well.
        x -= z @ model.components
        return cls(z**2 @ _precision(model), np.einsum("ij,ij->i", x, x), z, x)

    def q_features(self, rows: Indices) -> Indices:
        return _largest(self.residuals[rows] ** 2)

    def t2_features(self, model: Model, rows: Indices) -> Indices:
        """By the terms of T² = Σⱼ xⱼ·(V·Λ⁻¹·z)ⱼ."""
        z, v = self.scores[rows], model.components
        return _largest((self.residuals[rows] + z @ v) * (z * _precision(model) @ v))


def _largest(terms: Matrix) -> Indices:
    found = np.empty((len(terms), min(TOP_FEATURES, terms.shape[1])), np.intp)
    for place in range(found.shape[1]):
        found[:, place] = terms.argmax(axis=1)
        terms[np.arange(len(terms)), found[:, place]] = -np.inf
    return found


def _sample_variances(model: Model) -> Vector:
    """The eigenvalues with the divisor n − 1, which the limits assume."""
    return model.eigenvalues * (model.divisor / (model.weight - 1 if model.weight > 1 else model.weight))


def _precision(model: Model) -> Vector:
    values = _sample_variances(model)[: model.k]
    return np.divide(1, values, out=np.zeros(model.k), where=values > 0)


def find_limits(model: Model, alpha: float, new_rows: bool) -> Limits:
    """The values that a good row exceeds with probability α."""
    from scipy import special

    if not 1e-12 <= alpha <= 0.5:
        raise UsageError(f"--alpha is a false-alarm rate above 0 and at most 0.5, such as 0.05, not {alpha}.")
    n, k = model.weight, min(model.k, model.rank)
    if new_rows:
        t2 = k * (n * n - 1) / (n * (n - k)) * special.fdtri(k, n - k, 1 - alpha) if n > k else None
    else:
        t2 = (n - 1) ** 2 / n * special.betaincinv(k / 2, (n - k - 1) / 2, 1 - alpha) if n > k + 1 else None
    return Limits(None if t2 is None else float(t2), *_q_limit(model, alpha, new_rows))


def _q_limit(model: Model, alpha: float, new_rows: bool) -> tuple[float | None, str]:
    from scipy import special

    # Few rows lie exactly in their own span, though new rows need not.
    saturated = new_rows and model.rank >= model.rows_used - model.centered and model.rank < len(model.features)
    if model.discarded_variance == 0 and not saturated:
        return None, "none: k equals the rank, so there is no residual variance"
    held_out = model.q_held_out if new_rows else None
    moments = model.q_fitted if held_out is None else held_out
    if moments is not None and moments[model.k - 1].all():
        mean, sd = moments[model.k - 1]
        freedom = 2 * (mean / sd) ** 2
        source = "the fitted rows' residuals" if held_out is None else "10-fold held-out residuals"
        return float(mean / freedom * special.chdtri(freedom, alpha)), f"a scaled χ² fitted to {source}"
    if not (residual := _sample_variances(model)[model.k :]).any():
        return None, "none: there are too few rows to estimate the residual variance"
    return jackson_mudholkar(residual, alpha)


def jackson_mudholkar(residual: Vector, alpha: float) -> tuple[float, str]:
    """The upper α point of Σ λⱼ·χ²₁ over the residual eigenvalues, and the method's name."""
    from scipy import special

    unit = residual.max()  # the cubes could overflow
    theta1, theta2, theta3 = (float(((residual / unit) ** power).sum()) for power in (1, 2, 3))
    h0 = 1 - 2 * theta1 * theta3 / (3 * theta2**2)
    if h0 <= 0:
        freedom = theta2**3 / theta3**2
        limit = theta1 + theta3 / theta2 * (special.chdtri(freedom, alpha) - freedom)
        return float(unit * limit), "Pearson's three-moment χ², since h₀ ≤ 0"
    step = -special.ndtri(alpha) * np.sqrt(2 * theta2) / theta1 + theta2 * (h0 - 1) / theta1**2
    return float(unit * theta1 * np.exp(np.log1p(h0 * step) / h0)), "Jackson and Mudholkar's"
