"""The leading components of a large problem: a block Krylov space, and the Jacobi core on the projection."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from pca_cli.jacobi.arrays import EPS, Matrix, Vector
from pca_cli.jacobi.one_sided import orthogonalize
from pca_cli.jacobi.two_sided import diagonalize
from pca_cli.limits import require_memory
from pca_cli.pca.routes import TRUSTED_ERROR, Setup, finish, from_rows
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import DEFAULT_K, FitSpec, Route
from pca_cli.pca.spectrum import Spectrum, count_wanted

_SEED = 0
_RESIDUAL = 1e-10  # ‖Av − λv‖/λ. The eigenvalue's own error is about the square of this
_SPARE = 6  # extra vectors in a block, which speed up the last wanted one


def solve_leading(scatter: Scatter, spec: FitSpec) -> Spectrum | None:
    """The components that `spec` keeps, or None where they span too many decades to be found this way."""
    size = scatter.side
    found = _krylov(scatter, spec)
    if found is None:
        require_memory(4 * size**2, f"Solving a flat spectrum of {size:,} components", "Use --top or --columns.")
        values, vectors = np.linalg.eigh(scatter.covariance)
        found = values[::-1], vectors[:, ::-1]
    estimates, k = found[0], count_wanted(found[0], scatter.total, spec)
    if k >= scatter.most or not EPS * estimates[0] < TRUSTED_ERROR * estimates[k - 1]:
        return None
    basis = np.ascontiguousarray(found[1][:, k - 1 :: -1])  # rising, the order that the rotations keep
    if scatter.wide:
        basis = from_rows(scatter, basis[:, ::-1])[:, ::-1]
    if scatter.factored:
        columns = scatter.matrix @ basis
        projected = columns.T @ columns / scatter.divisor
    else:
        projected = basis.T @ scatter.covariance @ basis
    if spec.route == "svd":
        solver = partial(orthogonalize, columns)
    else:
        solver = partial(diagonalize, (projected + projected.T) / 2)
    route: Route = "svd" if spec.route == "svd" else "evd"
    spectrum = finish(Setup(route, scatter, solver, k, True, basis.__matmul__), spec)
    reason = f"the {k} leading components of {scatter.most:,} were wanted, and ε·λ₁/λₖ is under {TRUSTED_ERROR:g}"
    solving = replace(spectrum.solving, leading_only=True, reason=reason)
    return replace(spectrum, solving=solving, next_eigenvalue=float(estimates[k]))


def _krylov(scatter: Scatter, spec: FitSpec) -> tuple[Vector, Matrix] | None:
    """Block Lanczos with full reorthogonalisation: Ritz values and vectors, or None once `eigh` is cheaper.

    Golub & Van Loan, §10.3.6.
    """
    size, width = scatter.side, (spec.k or (24 if spec.variance else DEFAULT_K)) + _SPARE
    multiply, most = _operator(scatter, width), size // 3
    random = np.random.default_rng(_SEED)
    # Vectors are rows here: a thin block on the left is the product that BLAS does fastest.
    q, aq, t = np.empty((most, size)), np.empty((most, size)), np.zeros((most, most))
    block, check_at, last = random.uniform(-1, 1, (width, size)), 2 * width, (0, np.inf)
    for end in range(width, most + 1, width):
        start = end - width
        for _ in range(2):  # twice, because one pass leaves what cancellation has magnified
            block = np.linalg.qr((block - block @ q[:start].T @ q[:start]).T)[0].T
        if start and abs(block @ q[:start].T).max() > size * EPS:
            return None  # the space has run out of directions
        q[start:end] = block
        aq[start:end] = block = multiply(q[start:end])
        t[start:end, :end] = block @ q[:end].T
        if end < check_at:
            continue
        check_at = end + end // 5
        values, y = np.linalg.eigh(t[:end, :end])
        values, y = values[::-1], y[:, ::-1]
        k = count_wanted(values * scatter.total, scatter.total, spec)  # the estimates only rise, so k only falls
        if k >= end:
            # The share that is still lacking needs at least this many more, were each as large as the middle one.
            lacking = (spec.variance or 0) - values.sum()
            if lacking > (most / 2 - end) * values[end // 2]:
                return None
            continue
        wanted = np.ascontiguousarray(y[:, :k].T)
        vectors = wanted @ q[:end]
        residuals = np.linalg.norm(wanted @ aq[:end] - values[:k, None] * vectors, axis=1)
        excess = float((residuals / (_RESIDUAL * abs(values[:k]) + 32 * EPS * values[0])).max())
        if excess <= 1:
            # A block finds at most `width` copies of a repeated eigenvalue, so more may be hiding.
            repeated = k > width and np.isclose(values[: k - width + 1], values[width - 1 : k], 1e-6, 0).any()
            return None if repeated else (values * scatter.total, vectors.T)
        # Give up early if even three times the present rate of progress would not arrive in time.
        if end >= 4 * width and np.log(excess) * (end - last[0]) > 3 * np.log(last[1] / excess) * (most - end):
            return None
        last = end, excess
    return None


def _operator(scatter: Scatter, width: int) -> Callable[[Matrix], Matrix]:
    """Rows ↦ rows·A/trace(A), for A on the small side. Dividing keeps the residuals' squares in range."""
    # Forming A costs as much as side/(4·width) products with the data, and after that each is nearly free.
    if not scatter.factored or scatter.side < 48 * width:
        return lambda rows: rows @ scatter.covariance / scatter.total
    x = scatter.matrix.T if scatter.wide else scatter.matrix
    return lambda rows: rows @ x.T @ x / (scatter.divisor * scatter.total)
