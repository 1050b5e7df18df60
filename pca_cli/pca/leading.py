"""The leading components of a large problem: a block Krylov space, and the Jacobi core on the projection."""

from dataclasses import replace
from functools import partial

import numpy as np

from pca_cli import progress
from pca_cli.jacobi.arrays import EPS, Matrix, Vector
from pca_cli.jacobi.one_sided import orthogonalize
from pca_cli.jacobi.two_sided import diagonalize
from pca_cli.limits import require_memory
from pca_cli.pca.centred_sparse import LARGEST_SIDE, CentredSparse
from pca_cli.pca.lanczos import leading_pairs
from pca_cli.pca.routes import TRUSTED_ERROR, Setup, finish, from_rows
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import DEFAULT_K, FitSpec, Route
from pca_cli.pca.spectrum import Spectrum, count_wanted

_SPARE = 6  # extra vectors in a block, which speed up the last wanted one
_K_FOR_A_SHARE, _MOST_FOR_A_SHARE = 24, 1200  # under --variance: a guess at k, and the vectors that may be held
_SPARSE_WIDTH = 8
_DENSE_ADVANTAGE = 1000  # the dense multiplications that take as long as all of a search's work on one stored value


def solve_leading(scatter: Scatter, spec: FitSpec) -> Spectrum | None:
    """The components that `spec` keeps, or None where they span too many decades to be found this way."""
    found = _search(scatter, spec)
    if found is None:
        covariance, size = scatter.covariance, scatter.side
        require_memory(4 * size**2, f"Solving a flat spectrum of {size:,} components", "Use --top or --columns.")
        progress.report("Solving a flat spectrum")
        values, vectors = np.linalg.eigh(covariance)
        found = values[::-1], vectors[:, ::-1]
    estimates, k = found[0], count_wanted(found[0], scatter.total, spec)
    if k >= scatter.most or not EPS * estimates[0] < TRUSTED_ERROR * estimates[k - 1]:
        return None
    basis = np.ascontiguousarray(found[1][:, k - 1 :: -1])  # rising, the order that the rotations keep
    if scatter.wide:
        basis = from_rows(scatter, basis[:, ::-1])[:, ::-1]
    route: Route = "svd" if spec.route == "svd" else "evd"
    if route == "svd":
        solver = partial(orthogonalize, scatter.matrix @ basis)
    else:
        if scatter.wide or _through_rows(scatter, spec):
            columns = scatter.matrix @ basis
            projected = columns.T @ columns / scatter.divisor
        else:
            projected = basis.T @ scatter.covariance @ basis
        solver = partial(diagonalize, (projected + projected.T) / 2)
    spectrum = finish(Setup(route, scatter, solver, k, True, basis.__matmul__), spec)
    reason = f"the {k} leading components of {scatter.most:,} were wanted, and ε·λ₁/λₖ is under {TRUSTED_ERROR:g}"
    solving = replace(spectrum.solving, leading_only=True, reason=reason)
    return replace(spectrum, solving=solving, next_eigenvalue=float(estimates[k]))


def _likely_k(spec: FitSpec) -> int:
    return spec.k or (_K_FOR_A_SHARE if spec.variance else DEFAULT_K)


def _through_rows(scatter: Scatter, spec: FitSpec) -> bool:
    """Whether to multiply by the data twice each time. After forming the covariance, a product is nearly free."""
    width = _likely_k(spec) + _SPARE
    if isinstance(x := scatter.matrix, CentredSparse):
        cells = x.shape[0] * x.shape[1]
        return scatter.side > LARGEST_SIDE or cells * scatter.side > _DENSE_ADVANTAGE * x.stored * width
    return scatter.factored and scatter.side >= 48 * width


def _search(scatter: Scatter, spec: FitSpec) -> tuple[Vector, Matrix] | None:
    """Estimates of the leading eigenvalues, and their vectors on the small side. None where `eigh` is cheaper."""
    size, k, through_rows = scatter.side, _likely_k(spec), _through_rows(scatter, spec)
    x = scatter.matrix.T if scatter.wide else scatter.matrix

    def multiply(rows: Matrix) -> Matrix:  # dividing by the trace keeps the residuals' squares in range
        if through_rows:
            return rows @ x.T @ x / (scatter.divisor * scatter.total)
        return rows @ scatter.covariance / scatter.total

    def wanted(shares: Vector) -> int:  # the estimates only rise, so under --variance k only falls
        return count_wanted(shares, 1.0, spec)

    search = partial(leading_pairs, multiply, size, wanted, spec.variance)
    if through_rows and isinstance(x, CentredSparse):
        # A sparse product costs by the vector, and narrow blocks need fewer vectors in all.
        room = min(_MOST_FOR_A_SHARE if spec.variance else 3 * k + 20 * _SPARSE_WIDTH, size // 2)
        found = search(min(k + _SPARE, _SPARSE_WIDTH), room, restarts=True)
        found = found or search(k + _SPARE, min(6 * (k + _SPARE), size // 2), restarts=True)
    else:
        found = search(k + _SPARE, size // 3, restarts=False)
    return found and (found[0] * scatter.total, found[1])
