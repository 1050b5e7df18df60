"""Rules for how many components to keep."""

import math
from dataclasses import dataclass

import numpy as np

from pca_cli.analysis.horn import noise_eigenvalues
from pca_cli.analysis.sufficiency import sufficient_count
from pca_cli.jacobi.arrays import EPS, Matrix, Vector
from pca_cli.pca.centred_sparse import CentredSparse
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import count_reaching

DEFAULT_TARGET = 0.95
_LEAST_ROWS = 4  # with fewer, one component leaves nothing to measure the noise by
_CLEAR_STEP = 10  # from one eigenvalue to the next: a floor of noise, however few stand on it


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
    sufficiency: int | None
    recommended: int
    share: float  # of the variance, that the recommended components hold
    reason: str
    eigenvalues: Vector
    sticks: Vector  # the broken stick's eigenvalues
    noise: Vector | None  # parallel analysis's thresholds
    thresholds: Vector | None  # those of the recommendation, for the leading components


def choose(scatter: Scatter, eigenvalues: Vector, spec: FitSpec) -> Choice:
    """`eigenvalues` are all of the scatter's."""
    target, n, total = spec.variance or DEFAULT_TARGET, scatter.weight, scatter.total
    variances = scatter.sd[scatter.varies] ** 2
    if scatter.dependencies:  # unrelated categories spread their variance evenly over the room that they have
        variances = np.full(scatter.room, total / scatter.room)
    values, p = eigenvalues[: len(variances)], len(variances)
    sticks = total * np.cumsum(1 / np.arange(len(values), 0, -1))[::-1] / len(values)
    by_variance, noise, parallel, sufficiency, thresholds = (
        count_reaching(values, total, target),
        None,
        None,
        None,
        None,
    )
    if spec.center and len(values) > 1:
        thresholds = noise = noise_eigenvalues(variances, max(round(n) - 1, 1), spec.standardize)[: len(values)]
        parallel = _leading_above(values, noise)
    if parallel is None or n < _LEAST_ROWS:
        recommended, thresholds = by_variance, None
        reason = f"that reaches the {target:.0%} target. A test needs centred data, {_LEAST_ROWS} rows and 2 columns"
    elif scatter.dependencies:  # a column's levels are related by construction, which the other test would find
        recommended, reason = parallel, "parallel analysis finds that many larger than unrelated columns would give"
    else:
        sufficiency, ratios = sufficient_count(*_dense_form(scatter), n - 1, values[values > 0])
        thresholds = values[: len(ratios)] / np.maximum(ratios, EPS)
        recommended, reason = _recommended(sufficiency, values, by_variance, target)
    return Choice(
        target=target,
        variance=by_variance,
        kaiser=_leading_above(values, np.full(len(values), values.mean())),
        broken_stick=_leading_above(values, sticks),
        parallel=parallel,
        gavish_donoho=gavish_donoho(values, n, p),
        mle=minka(values[values > 0], n) if n > p else None,
        sufficiency=sufficiency,
        recommended=recommended,
        share=min(float(values[:recommended].sum() / total), 1.0),
        reason=reason,
        eigenvalues=values,
        sticks=sticks,
        noise=noise,
        thresholds=thresholds,
    )


def _recommended(sufficient: int, values: Vector, by_variance: int, target: float) -> tuple[int, str]:
    if not sufficient:
        return 0, "the columns are no more related than chance would make them"
    stepped = sufficient < len(values) and values[sufficient - 1] >= _CLEAR_STEP * values[sufficient]
    if sufficient > by_variance and 2 * sufficient > len(values) and not stepped:
        return by_variance, (
            f"that reaches the {target:.0%} target. {sufficient:,} of {len(values):,} stand out from chance, but "
            "they fade with no floor of noise to stop at"
        )
    return sufficient, "the next is no larger than chance would make it, given the earlier ones"


def _leading_above(values: Vector, thresholds: Vector) -> int:
    above = values[: len(thresholds)] > thresholds * (1 + 1e-12)  # rounding must not break a tie
    return int(np.argmin(np.append(above, False)))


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


def _dense_form(scatter: Scatter) -> tuple[Matrix, bool]:
    """The co-moments or a factor of them, and which it is."""
    if isinstance(scatter.matrix, CentredSparse) and not scatter.wide:
        return scatter.covariance * scatter.divisor, False
    return np.asarray(scatter.matrix), scatter.factored
