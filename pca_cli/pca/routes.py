"""The two routes from a scatter to its whole spectrum, and how far route one can be trusted."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from pca_cli.errors import ConvergenceError
from pca_cli.jacobi.arrays import EPS, Matrix, Vector
from pca_cli.jacobi.events import Round
from pca_cli.jacobi.one_sided import orthogonalize
from pca_cli.jacobi.settings import Settings
from pca_cli.jacobi.two_sided import diagonalize
from pca_cli.limits import require_memory
from pca_cli.pca import warm_start
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.pca.spectrum import Solving, Spectrum
from pca_cli.pca.summary import triangle
from pca_cli.wording import counted

LARGEST_ORDER_UP_TO = 16
COLD_START_UP_TO = 64
TRUSTED_ERROR = 1e-10
# Past this span of scales, LAPACK's basis for ill-conditioned data mixes large columns into small ones.
_WIDEST_WARM_SPAN = 1e8


def solve(scatter: Scatter, route: Route, spec: FitSpec) -> Spectrum:
    """Every eigenvalue by one route. Route two needs a factored scatter."""
    size = scatter.side
    require_memory(10 * size**2, f"Solving for all {size:,} components", "Use --top or --columns, or a small -k.")
    warm = spec.warm_start and size > COLD_START_UP_TO
    if warm and warm_start.span(scatter.sd) > _WIDEST_WARM_SPAN:
        warm = EPS * condition(scatter) < TRUSTED_ERROR
    return (_route_one if route == "evd" else _route_two)(scatter, spec, warm)


def _route_one(scatter: Scatter, spec: FitSpec, warm: bool) -> Spectrum:
    a = scatter.covariance
    solver = partial(diagonalize, a, floors=scatter.covariance_floors)
    basis = warm_start.for_covariance(a) if warm else None
    lift = partial(from_rows, scatter) if scatter.wide else None
    return finish(partial(solver, basis=basis), "evd", scatter, spec, len(a), warm, lift)


def _route_two(scatter: Scatter, spec: FitSpec, warm: bool) -> Spectrum:
    r, floors, lift = scatter.matrix, scatter.factor_floors, None
    if scatter.wide:
        # X̃ = L·Qᵀ: the same rows in a basis of their own span. Large features go first, to spare the small ones.
        order = np.argsort(-scatter.sd, kind="stable")
        q, upper = np.linalg.qr(r[:, order].T)
        q = q[np.argsort(order)]
        r, floors, lift = upper.T, np.sqrt(floors**2 @ q**2), q.__matmul__
    elif len(r) > r.shape[1]:
        r = triangle(r)
    solver = partial(orthogonalize, r, floors=floors, basis=warm_start.for_factor(r) if warm else None)
    return finish(solver, "svd", scatter, spec, r.shape[1], warm, lift)


def from_rows(scatter: Scatter, u: Matrix) -> Matrix:
    """V = X̃ᵀU/σ. QR does the dividing, and also finds directions for components with σ = 0."""
    return np.linalg.qr((u.T @ scatter.matrix).T)[0]


def finish(
    solver: Callable[[Settings], Iterator[Round]],
    route: Route,
    scatter: Scatter,
    spec: FitSpec,
    size: int,
    warm: bool,
    lift: Callable[[Matrix], Matrix] | None,
) -> Spectrum:
    """Drain a solver of a size × size problem, and sort what it found."""
    settings = Settings(spec.order or ("largest" if size <= LARGEST_ORDER_UP_TO else "cyclic"), spec.tol)
    off_max, rotations = [], 0
    for event in bounded(solver(settings), settings, size, spec.max_rounds):
        off_max.append(event.off_max / (1 if route == "evd" else scatter.divisor))
        rotations += event.rotated
    assert event.solution
    values = event.solution.values
    eigenvalues = np.maximum(values, 0) if route == "evd" else values**2 / scatter.divisor
    order = falling(eigenvalues)
    solving = Solving(route, settings.order, warm, rotations, tuple(off_max))
    return Spectrum(eigenvalues[order][: scatter.most], event.solution.v[:, order], lift, solving)


def falling(values: Vector) -> np.ndarray:
    return np.argsort(-values, kind="stable")


def bounded(events: Iterator[Round], settings: Settings, size: int, most: int | None) -> Iterator[Round]:
    """Pass events on, and fail if round `most` has not converged. The default is ten times the usual need."""
    most = most or (100 if settings.order == "cyclic" else 100 + 30 * size**2)
    for event in events:
        yield event
        if event.number >= most and not event.converged:
            raise ConvergenceError(
                f"No convergence in {counted(most, 'round')}: the largest off-diagonal entry was still "
                f"{event.off_max:.3g}.\nRaise --max-rounds, or loosen --tol from {settings.tol:g}."
            )


def condition(scatter: Scatter) -> float:
    """κ of the correlation matrix; route one's relative error stays under ε·κ. Wide data is not free of scale."""
    a, live = scatter.covariance, scatter.varies
    if not scatter.wide:
        a = a[np.ix_(live, live)] / np.outer(scatter.sd[live], scatter.sd[live])
    values = np.linalg.eigvalsh(a)[::-1][: scatter.most]
    return float(values[0] / values[-1]) if values[-1] > EPS * values[0] else np.inf


def unresolved(scatter: Scatter, spectrum: Spectrum) -> list[int]:
    """The components whose eigenvalue route one's rounding, ε·‖sd∘vⱼ‖², may have spoilt."""
    eigenvalues = spectrum.eigenvalues
    if spectrum.lift:
        error = np.full(len(eigenvalues), EPS * eigenvalues[0])
    else:
        error = EPS * (scatter.sd**2 @ spectrum.v[:, : len(eigenvalues)] ** 2)
    return [int(j) for j in np.flatnonzero(error > TRUSTED_ERROR * eigenvalues)]
