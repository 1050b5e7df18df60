"""The two routes from a scatter to its whole spectrum, and how far route one can be trusted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pca_cli import progress
from pca_cli.errors import ConvergenceError
from pca_cli.jacobi.arrays import EPS, Matrix, Vector
from pca_cli.jacobi.events import Round, Solution
from pca_cli.jacobi.one_sided import orthogonalize
from pca_cli.jacobi.settings import Order, Settings
from pca_cli.jacobi.two_sided import diagonalize
from pca_cli.limits import require_memory
from pca_cli.pca import warm_start
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.pca.spectrum import Solving, Spectrum, falling
from pca_cli.pca.summary import triangle
from pca_cli.wording import counted

LARGEST_ORDER_UP_TO = 16
TRUSTED_ERROR = 1e-10


@dataclass(frozen=True, eq=False)
class Setup:
    """A scatter as the size × size problem that a solver rotates. `fit` drains the solver, and `trace` watches it."""

    route: Route
    scatter: Scatter
    solver: Callable[[Settings], Iterator[Round]]
    size: int
    warm: bool
    lift: Callable[[Matrix], Matrix] | None  # takes the problem's vectors to feature space, where it is a smaller one

    def eigenvalues(self, solution: Solution) -> Vector:
        values = solution.values
        return np.maximum(values, 0) if self.route == "evd" else values**2 / self.scatter.divisor


def set_up(scatter: Scatter, route: Route, warm: bool = False) -> Setup:
    """For every eigenvalue. Route two needs a factored scatter."""
    size = scatter.side
    require_memory(
        10 * size**2,
        f"Solving for all {size:,} components",
        "Use --top or --columns. `pcactl fit` needs less with a small -k.",
    )
    return (_route_one if route == "evd" else _route_two)(scatter, warm)


def _route_one(scatter: Scatter, warm: bool) -> Setup:
    a = scatter.covariance
    if warm and warm_start.span(scatter.sd) > warm_start.WIDEST_SAFE_SPAN:
        warm = EPS * condition(scatter) < TRUSTED_ERROR
    basis = warm_start.for_covariance(a) if warm else None
    solver = partial(diagonalize, a, floors=scatter.covariance_floors, basis=basis)
    return Setup("evd", scatter, solver, len(a), warm, partial(from_rows, scatter) if scatter.wide else None)


def _route_two(scatter: Scatter, warm: bool) -> Setup:
    r, floors, lift = scatter.matrix, scatter.factor_floors, None
    if scatter.wide:
        # X̃ = L·Qᵀ: the same rows in a basis of their own span. Large features go first, to spare the small ones.
        order = falling(scatter.sd)
        q, upper = np.linalg.qr(r[:, order].T)
        q = q[np.argsort(order)]
        r, floors, lift = upper.T, np.sqrt(floors**2 @ q**2), q.__matmul__
    else:
        r = triangle(r) if len(r) > r.shape[1] else np.asarray(r)
    solver = partial(orthogonalize, r, floors=floors, basis=warm_start.for_factor(r, floors) if warm else None)
    return Setup("svd", scatter, solver, r.shape[1], warm, lift)


def from_rows(scatter: Scatter, u: Matrix) -> Matrix:
    """V = X̃ᵀU/σ. QR does the dividing, and also finds directions for components with σ = 0."""
    q, r = np.linalg.qr((u.T @ scatter.matrix).T)
    return np.where(np.diag(r) < 0, -q, q)


def finish(setup: Setup, spec: FitSpec) -> Spectrum:
    """Drain the solver, and sort what it found."""
    settings = Settings(spec.order or default_order(setup.size), spec.tol)
    off_max, rotations = [], 0
    for event in bounded(setup.solver(settings), settings, setup.size, spec.max_rounds):
        progress.report(f"Solving, round {event.number + 1}")
        off_max.append(event.off_max / (1 if setup.route == "evd" else setup.scatter.divisor))
        rotations += event.rotated
    assert event.solution
    eigenvalues = setup.eigenvalues(event.solution)
    order = falling(eigenvalues)
    solving = Solving(setup.route, settings.order, setup.warm, rotations, tuple(off_max))
    return Spectrum(eigenvalues[order][: setup.scatter.most], event.solution.v[:, order], setup.lift, solving)


def default_order(size: int) -> Order:
    return "largest" if size <= LARGEST_ORDER_UP_TO else "cyclic"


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
    values = np.linalg.eigvalsh(a)[::-1][: scatter.room]
    return float(values[0] / values[-1]) if values[-1] > EPS * values[0] else np.inf


def unresolved(scatter: Scatter, spectrum: Spectrum) -> list[int]:
    """The components whose eigenvalue route one's rounding, ε·‖sd∘vⱼ‖², may have spoilt."""
    eigenvalues = spectrum.eigenvalues
    if spectrum.lift:
        error = np.full(len(eigenvalues), EPS * eigenvalues[0])
    else:
        error = EPS * (scatter.sd**2 @ spectrum.v[:, : len(eigenvalues)] ** 2)
    return [int(j) for j in np.flatnonzero(error > TRUSTED_ERROR * eigenvalues)]
