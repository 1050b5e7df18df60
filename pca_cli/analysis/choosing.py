"""Rules for how many components to keep."""

import math
from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import EPS, Vector
from pca_cli.pca.model import Model
from pca_cli.pca.spectrum import count_reaching

DEFAULT_TARGET = 0.95
_SEED = 0
_PERCENTILE = 95
_SIMULATION_FLOPS = 1e11


@dataclass(frozen=True)
class Choice:
    """Each rule's count, or None where it does not apply."""

    target: float
    variance: int
    kaiser: int
    broken_stick: int
    parallel: int | None
    gavish_donoho: int | None
    mle: int | None
    recommended: int
    reason: str
    eigenvalues: Vector
    sticks: Vector  # the broken stick's eigenvalues
    noise: Vector | None  # parallel analysis's thresholds


def choose(model: Model, target: float | None = None) -> Choice:
    """`model` must hold the whole spectrum."""
    target = target or DEFAULT_TARGET
    variances = model.variances[model.variances > 0]
    values, n, total = model.eigenvalues[: len(variances)], model.weight, model.total_variance
    sticks = total * np.cumsum(1 / np.arange(len(values), 0, -1))[::-1] / len(values)
    noise = noise_eigenvalues(model, variances)[: len(values)] if model.centered and len(values) > 1 else None
    by_variance = count_reaching(values, total, target)
    parallel = None if noise is None else _leading_above(values, noise)
    if parallel is None:
        reason = f"parallel analysis needs centred data and two components, so this holds {target:.0%} of the variance"
    elif parallel:
        reason = "parallel analysis finds that many components larger than unrelated columns would give by chance"
    else:
        reason = "no component is larger than unrelated columns would give by chance"
        reason += "" if model.standardized else ". If the columns have unlike units, use --standardize"
    return Choice(
        target=target,
        variance=by_variance,
        kaiser=_leading_above(values, np.full(len(values), values.mean())),
        broken_stick=_leading_above(values, sticks),
        parallel=parallel,
        gavish_donoho=gavish_donoho(values, n, len(variances)),
        mle=minka(values[values > 0], n) if n > len(variances) else None,
        recommended=by_variance if parallel is None else parallel,
        reason=reason,
        eigenvalues=values,
        sticks=sticks,
        noise=noise,
    )


def _leading_above(values: Vector, thresholds: Vector) -> int:
    above = values[: len(thresholds)] > thresholds * (1 + 1e-12)  # rounding must not break a tie
    return int(np.argmin(np.append(above, False)))


def noise_eigenvalues(model: Model, variances: Vector) -> Vector:
    """The 95th percentile of each eigenvalue for independent normal columns with these variances. Horn, 1965."""
    random, p = np.random.default_rng(_SEED), len(variances)
    freedom = max(round(model.weight) - 1, 1)
    side = min(freedom, p)
    draws = []
    for _ in range(int(np.clip(_SIMULATION_FLOPS / (side * p * (side + 1000) + 8 * side**3), 20, 200))):
        x = random.standard_normal((side, p))
        if freedom > p:
            # Bartlett's triangle has the inner products of `freedom` normal rows, so n costs nothing.
            x = np.triu(x, 1) + np.diag(np.sqrt(random.chisquare(freedom - np.arange(p))))
        x *= np.sqrt(variances) / (np.linalg.norm(x, axis=0) if model.standardized else np.sqrt(freedom))
        draws.append(np.linalg.eigvalsh(x @ x.T)[::-1])
    thresholds: Vector = np.percentile(draws, _PERCENTILE, axis=0)
    return thresholds


def gavish_donoho(values: Vector, n: float, p: int) -> int | None:
    """σ above ω(β)·median σ, the best hard threshold for noise of unknown size. Gavish & Donoho, 2014."""
    beta, sigma = min(n, p) / max(n, p), np.sqrt(values)
    omega = 0.56 * beta**3 - 0.95 * beta**2 + 1.82 * beta + 1.43
    return int((sigma > omega * np.median(sigma)).sum()) if len(values) > 2 else None


def minka(values: Vector, n: float) -> int | None:
    """The k of greatest evidence for probabilistic PCA, by Laplace's approximation. Minka, 2000."""
    p = len(values)
    logs = np.log(values)

    def log_gaps(larger: Vector | float, smaller: Vector | float) -> float:
        return float(np.log(np.maximum(larger - smaller, EPS * larger)).sum())

    evidence, prior, fixed = [], 0.0, 0.0
    for k in range(1, p):
        half, kept = (p - k + 1) / 2, values[k - 1]
        prior += math.lgamma(half) - half * math.log(math.pi) - math.log(2)
        noise, free = float(values[k:].mean()), p * k - k * (k + 1) / 2
        likelihood = -n / 2 * (logs[:k].sum() + (p - k) * math.log(noise))
        # log|Hessian| sums log(λᵢ − λⱼ) + log(1/λ̂ⱼ − 1/λ̂ᵢ) + log n over i ≤ k, j > i, where λ̂ⱼ = noise past k.
        fixed += log_gaps(kept, values[k:]) + log_gaps(1 / kept, 1 / values[: k - 1])
        hessian = fixed + (p - k) * log_gaps(1 / noise, 1 / values[:k]) + free * math.log(n)
        evidence.append(prior + likelihood + ((free + k) * math.log(2 * math.pi) - hessian - k * math.log(n)) / 2)
    return int(np.argmax(evidence)) + 1 if evidence else None
