"""Which solver a scatter gets, and why."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import EPS, Matrix, Vector
from pca_cli.pca.leading import solve_leading
from pca_cli.pca.routes import COLD_START_UP_TO, TRUSTED_ERROR, condition, solve
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import DEFAULT_K, FitSpec
from pca_cli.pca.spectrum import Spectrum, count_kept
from pca_cli.pca.summary import summarize
from pca_cli.wording import counted

LEADING_FROM = 2000  # the small side from which a fit computes only the components that it keeps
# Below this many cells the whole spectrum is cheap, and every command gives the very same digits.
_FEW_CELLS = 10**6


def leading_suits(side: int, spec: FitSpec) -> bool:
    return spec.warm_start and spec.variance != 1 and 4 * (spec.k or DEFAULT_K) <= side


def check_k(scatter: Scatter, spec: FitSpec) -> None:
    if spec.k and spec.k > scatter.most:
        shape = f"{counted(scatter.count, 'row')} of {counted(len(scatter.sd), 'feature')}"
        raise DataError(
            f"-k {spec.k} is too many: {shape} have at most {scatter.most}.\nUse -k {scatter.most} or less."
        )


def find_spectrum(
    scatter: Scatter, refactor: Callable[[], Scatter], spec: FitSpec, leading_from: int = LEADING_FROM
) -> Spectrum:
    """Solve by the route that `spec` names, or else by the cheapest one that is accurate.

    `refactor` makes the second pass that route two needs after co-moments. A caller that reports only the kept
    components passes `leading_from=0`, and only those are then held to the accuracy.
    """
    check_k(scatter, spec)
    kept_only = scatter.side >= leading_from and scatter.count * len(scatter.sd) > _FEW_CELLS
    if kept_only and scatter.side > COLD_START_UP_TO and leading_suits(scatter.side, spec):
        if spectrum := solve_leading(scatter, spec):
            return spectrum
        kept_only = False
    if spec.route != "auto":
        return _because(solve(scatter, spec.route, spec), "--route asked for it")
    kappa = condition(scatter)
    if EPS * kappa < TRUSTED_ERROR:
        return _because(solve(scatter, "evd", spec), f"κ = {kappa:.3g}, so its error is under {TRUSTED_ERROR:g}")
    if kept_only and scatter.side <= COLD_START_UP_TO and spec.variance != 1:
        spectrum = solve(scatter, "evd", spec)
        values = spectrum.eigenvalues
        k = count_kept(values, scatter.total, replace(spec, whiten=False)) if spec.variance else spec.k or DEFAULT_K
        if k <= len(values) and EPS * values[0] < TRUSTED_ERROR * values[k - 1]:
            return _because(spectrum, f"ε·λ₁/λₖ is under {TRUSTED_ERROR:g}")
    size = f"= {kappa:.3g}" if kappa < 1 / EPS else f"is over {1 / EPS:.0e}"
    spectrum = solve(scatter if scatter.factored else refactor(), "svd", spec)
    return _because(spectrum, f"κ {size}, so route one would lose digits")


def _because(spectrum: Spectrum, reason: str) -> Spectrum:
    return replace(spectrum, solving=replace(spectrum.solving, reason=reason))


def kept_components(rows: Matrix, weights: Vector | None, spec: FitSpec) -> tuple[Scatter, Spectrum]:
    """A quick fit of rows in memory, for the inner loops that need only the leading components."""
    n, p = rows.shape

    def scatter_of(factored: bool) -> Scatter:
        with np.errstate(over="ignore", invalid="ignore"):
            summary = summarize([rows], weights, factored=factored)
            return Scatter.of(summary, spec, [str(j + 1) for j in range(p)])

    scatter = scatter_of(factored=n < p)
    inner = FitSpec(k=spec.k and min(spec.k, scatter.most), variance=spec.variance)
    return scatter, solve_leading(scatter, inner) or find_spectrum(scatter, lambda: scatter_of(True), inner)
