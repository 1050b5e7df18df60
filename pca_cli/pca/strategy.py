"""Which solver a scatter gets, and why."""

from dataclasses import replace
from typing import Literal

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import EPS, Matrix, Vector
from pca_cli.pca.leading import solve_leading
from pca_cli.pca.routes import LARGEST_ORDER_UP_TO, TRUSTED_ERROR, condition, finish, set_up
from pca_cli.pca.scatter import NO_LEVELS, Levels, Scatter
from pca_cli.pca.spec import DEFAULT_K, FitSpec, Route
from pca_cli.pca.spectrum import Spectrum, count_wanted
from pca_cli.pca.summary import summarize
from pca_cli.wording import counted

# The eigenvalues that a caller will use: those of the kept components, all where that is affordable, or all.
Extent = Literal["kept", "affordable", "all"]
# Whether anyone is shown how the solver converged. From a warm start there is little to see.
Rounds = Literal["shown", "unseen"]

AFFORDABLE_SIDE = 2000  # from this small side on, the whole spectrum costs more than reading the table
COLD_START_UP_TO: dict[Rounds, int] = {"shown": 64, "unseen": LARGEST_ORDER_UP_TO}
_LEADING_FROM = 65  # under this side, a Krylov space would be most of the whole space
_FEW_CELLS = 10**6  # below this the whole spectrum is cheap


def leading_suits(side: int, spec: FitSpec, extent: Extent) -> bool:
    """Whether to look for the kept components alone."""
    if extent == "all" or side < (_LEADING_FROM if extent == "kept" else AFFORDABLE_SIDE):
        return False
    return spec.warm_start and spec.variance != 1 and 4 * (spec.k or DEFAULT_K) <= side


def check_k(scatter: Scatter, spec: FitSpec) -> None:
    if spec.k and spec.k > scatter.most:
        shape = f"{counted(scatter.count, 'row')} of {counted(len(scatter.sd), 'feature')}"
        raise DataError(
            f"-k {spec.k} is too many: {shape} have at most {scatter.most}.\nUse -k {scatter.most} or less."
        )


def find_spectrum(
    scatter: Scatter, spec: FitSpec, extent: Extent = "affordable", rounds: Rounds = "unseen"
) -> Spectrum | None:
    """Solve by the route that `spec` names, or else by the cheapest one that is accurate.

    None where that is route two and the scatter is not factored: summarise the rows again, as a factor.
    """

    def solve(route: Route, reason: str) -> Spectrum:
        spectrum = finish(set_up(scatter, route, spec.warm_start and scatter.side > COLD_START_UP_TO[rounds]), spec)
        return replace(spectrum, solving=replace(spectrum.solving, reason=reason))

    check_k(scatter, spec)
    if spec.route == "svd" and not scatter.factored:
        return None
    large = scatter.count * len(scatter.sd) > _FEW_CELLS
    if large and leading_suits(scatter.side, spec, extent) and (spectrum := solve_leading(scatter, spec)):
        return spectrum
    if spec.route != "auto":
        return solve(spec.route, "--route asked for it")
    kappa = condition(scatter)
    if EPS * kappa < TRUSTED_ERROR:
        return solve("evd", f"κ = {kappa:.3g}, so its error is under {TRUSTED_ERROR:g}")
    if large and extent == "kept" and scatter.side < _LEADING_FROM and spec.variance != 1:
        spectrum = solve("evd", f"ε·λ₁/λₖ is under {TRUSTED_ERROR:g}")
        values = spectrum.eigenvalues
        k = count_wanted(values, scatter.total, spec)
        if k <= len(values) and EPS * values[0] < TRUSTED_ERROR * values[k - 1]:
            return spectrum
    size = f"= {kappa:.3g}" if kappa < 1 / EPS else f"is over {1 / EPS:.0e}"
    return solve("svd", f"κ {size}, so route one would lose digits") if scatter.factored else None


def solve_kept(scatter: Scatter, spec: FitSpec) -> Spectrum:
    """A quick solve, for the inner loops that need only the leading components."""
    inner = FitSpec(k=spec.k and min(spec.k, scatter.most), variance=spec.variance)
    leading = solve_leading(scatter, inner) if scatter.side > LARGEST_ORDER_UP_TO else None
    return leading or finish(set_up(scatter, "evd", warm=True), replace(inner, order="cyclic"))


def kept_components(
    rows: Matrix, weights: Vector | None, spec: FitSpec, levels: Levels = NO_LEVELS
) -> tuple[Scatter, Spectrum]:
    """Likewise, from rows in memory."""
    with np.errstate(over="ignore", invalid="ignore"):
        scatter = Scatter.of(summarize([rows], weights, factored=len(rows) < rows.shape[1]), spec, levels=levels)
    return scatter, solve_kept(scatter, spec)
