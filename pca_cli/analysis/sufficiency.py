"""Do k components account for all that the columns share? A test of the next eigenvalue, given the earlier ones.

This is Achim's next-eigenvalue sufficiency test (2017), with the Tracy–Widom law in place of its simulation. Each
column has noise of its own size ψ. Divided by √ψ, what k sufficient components leave is white noise.
"""

import math

import numpy as np

from pca_cli.analysis.horn import eigenvalues_by_law
from pca_cli.analysis.subspace import flops, leading_pairs
from pca_cli.jacobi.arrays import Matrix, Vector

_TRACY_WIDOM = 2.0234  # the law's upper 1% point, for real data
_LEAST_NOISE = 1e-9  # of a column's variance. It keeps the rescaled matrix within what `eigh` resolves
_BEYOND = 20  # eigenvalues past the k-th that a round looks at, at least
_CLEAR = 2  # times the noise: more than a ψ that is fitted with too few components can feign
_SETTLED = 0.2  # a change of ψ, in standard errors, that cannot alter the verdict
_NEWTON_UP_TO = 100  # columns. With more, each weighs so little on the components that their ψ hardly interact
_REFITS, _REFITS_OF_MANY = 25, 2
_LONGEST_STEP = 10  # times ψ, up or down
_RIDGE = 1e-6  # with few columns left to the noise, some blends of the ψ are not determined
_FLOPS, _FLOPS_PER_CELL = 5e9, 4000  # the budget: about the time that it takes to start, and to read the table


def sufficient_count(matrix: Matrix, factored: bool, freedom: float, eigenvalues: Vector) -> tuple[int, Vector]:
    """The least k that suffices, and for the leading components, each one's size over the most that chance gives.

    `matrix` is a multiple of the covariance, or where `factored`, an F with FᵀF equal to that. `freedom` is n − 1,
    and `eigenvalues` are those above zero. The first k ratios exceed 1, and the others do not.
    """
    variances = np.einsum("ij,ij->j", matrix, matrix) if factored else np.diag(matrix)
    if not (live := variances > 0).all():
        matrix, variances = matrix[:, live] if factored else matrix[np.ix_(live, live)], variances[live]
    p, rank, budget = len(variances), len(eigenvalues), _FLOPS + _FLOPS_PER_CELL * freedom * len(variances)
    noise, passed = np.ones(p), np.empty(0)  # ψ is a share of each column's variance
    most = min(rank, p - 1, math.ceil(freedom - 1))  # the last dimension has nothing to be compared with
    while (k := len(passed)) < most:
        count = min(2 * k + _BEYOND, *matrix.shape)
        if k and budget < 0:
            return _continued(passed, eigenvalues, noise * variances, freedom, most)
        for _ in range(1 if not k else _REFITS if p <= _NEWTON_UP_TO else _REFITS_OF_MANY):
            gain = 1 / np.sqrt(variances) / np.sqrt(noise)
            scaled = matrix * gain if factored else matrix * gain * gain[:, None]
            values, vectors = leading_pairs(scaled, factored, count)
            budget -= flops(matrix.shape, count)
            left = max(float((1 / noise).sum() - values[:k].sum()), _LEAST_NOISE)
            ratios = values[k:rank] / (left / (p - k) * _chance(freedom, p, k))
            if ratios[0] <= 1:
                return k, np.append(passed, ratios[:_BEYOND])
            last, noise = noise, _refitted(noise, values[:k], vectors[:, :k])
            if abs(np.log(noise / last)).max() < _SETTLED * math.sqrt(2 / freedom):
                break
        # Too few components overstate the noise, so whatever stands clear of it now would also pass in its own turn.
        clear = (ratios > 1) & (values[k:rank] > _CLEAR * left / (p - k))
        passed = np.append(passed, ratios[: min(max(clear.sum(), 1), min(count, most) - k)])
        noise = _refitted(last, values[: len(passed)], vectors[:, : len(passed)])
    return k, passed


def _refitted(noise: Vector, values: Vector, vectors: Matrix) -> Vector:
    """A step of Fisher scoring towards maximum-likelihood factor analysis. Jennrich & Robinson, 1969."""
    p, squares = len(noise), vectors**2
    room = np.maximum(1 - squares.sum(axis=1), _LEAST_NOISE)
    excess = 1 / noise - squares @ values - room
    if p > _NEWTON_UP_TO:
        gain = 1 + excess / room
    else:
        step = np.linalg.solve((np.eye(p) - vectors @ vectors.T) ** 2 + _RIDGE * np.eye(p), excess)
        gain = np.clip(1 + step, 1 / _LONGEST_STEP, _LONGEST_STEP)
    return np.asarray(np.clip(noise * gain, _LEAST_NOISE, 1))


def _continued(passed: Vector, eigenvalues: Vector, noise: Vector, freedom: float, most: int) -> tuple[int, Vector]:
    """The rest of the test from the eigenvalues alone, where the noise keeps the proportions found so far."""
    p, left = len(noise), np.cumsum(eigenvalues[::-1])[::-1]
    uneven, even = (eigenvalues_by_law(shape, round(freedom))[0] for shape in (noise / noise.mean(), np.ones(p)))
    for k in range(len(passed), most):
        ratios = eigenvalues[k : k + _BEYOND] / (left[k] / (p - k) * _chance(freedom, p, k) * uneven / even)
        if ratios[0] <= 1:
            return k, np.append(passed, ratios)
        passed = np.append(passed, ratios[0])
    return most, passed


def _chance(freedom: float, p: int, k: int) -> float:
    """The upper point of the largest eigenvalue of the white noise that k components leave, over the mean. Ma, 2012."""
    rows, columns = math.sqrt(freedom - k - 0.5), math.sqrt(p - k - 0.5)
    largest = (rows + columns) ** 2 + _TRACY_WIDOM * (rows + columns) * math.cbrt(1 / rows + 1 / columns)
    # Fitting ψ takes p of the residual covariance's entries out of chance's hands.
    entries = (p - k) * (p - k + 1) / 2
    return 1 + (largest / (freedom - k) - 1) * math.sqrt(max(entries - p, 1) / entries)
