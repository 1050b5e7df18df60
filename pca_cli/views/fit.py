"""The report of a fit."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pca_cli.analysis.loadings import strongest
from pca_cli.jacobi.arrays import Matrix
from pca_cli.pca.model import Model
from pca_cli.pca.spec import Route
from pca_cli.pca.spectrum import Solving
from pca_cli.views.document import Block, Facts, Heading, Paragraph, Table
from pca_cli.views.figures import Figures, small
from pca_cli.wording import counted, listed

ROUTE_NAMES: dict[Route, str] = {"evd": "one (evd)", "svd": "two (svd)"}
ROUTE_METHODS: dict[Route, str] = {"evd": "two-sided Jacobi on the covariance", "svd": "one-sided Jacobi on the data"}

ALL_FEATURES_UP_TO, STRONGEST = 40, 10
_EIGENVALUES_SHOWN = 20


def as_json(model: Model) -> dict[str, Any]:
    keys = (
        "route rows_used rows_skipped features carried ddof centered standardized whitened mean scale eigenvalues "
        "singular_values explained_ratio total_variance rank k components reconstruction_mse discarded_variance "
        "rounds warm_start notes route_reason leading_only"
    )
    return {key: getattr(model, key) for key in keys.split()}


def as_rows(model: Model) -> Iterator[list[object]]:
    yield ["component", "eigenvalue", "sd", "singular_value", "share", "cumulative", "kept"]
    for j, figures in enumerate(_variance_figures(model).tolist()):
        yield [f"PC{j + 1}", *figures, "yes" if j < model.k else "no"]


def _variance_figures(model: Model) -> Matrix:
    values, shares = model.eigenvalues, model.explained_ratio
    return np.column_stack([values, np.sqrt(values), model.singular_values, shares, model.cumulative_ratio])


def document(model: Model, source: str, num: Figures, everything: bool = False) -> Iterator[Block]:
    """With `everything`, no long table is cut short."""
    yield Heading(f"PCA of {source}", 1)
    yield overview(model)
    yield Heading("Variance")
    yield from variance(model, num, everything)
    yield Heading("Components (unit vectors)")
    yield from _components(model, num, everything)
    yield Heading("Reconstruction and convergence")
    yield quality(model, num)


def overview(model: Model) -> Facts:
    preparation = model.preparation
    steps = {
        f"gaps filled ({preparation.missing})": preparation.filler,
        f"rows normalised ({preparation.normalize})": preparation.normalize,
        "log2(x + 1)": preparation.log2,
        f"top {len(model.features):,} of {len(preparation.columns):,} by variance": preparation.top,
        "centred" if model.centered else "not centred": True,
        "standardised" if model.standardized else "not scaled": True,
        "scores whitened": model.whitened,
    }
    weight = "" if model.weight == model.rows_used else f", of total weight {model.weight:g}"
    pairs = {
        "Rows": f"{model.rows_used:,} used{weight}, {model.rows_skipped:,} skipped",
        "Features": f"{len(model.features):,}: {listed(model.features)}",
        "Carried": listed(model.carried),
        "Prepared": ", ".join(step for step, done in steps.items() if done) + f"; divisor {divisor_name(model.ddof)}",
        "Route": f"{ROUTE_NAMES[model.route]}, {ROUTE_METHODS[model.route]}: {model.route_reason}",
    }
    return Facts({key: value for key, value in pairs.items() if value})


def divisor_name(ddof: int) -> str:
    return f"n − {ddof}" if ddof else "n"


def variance(model: Model, num: Figures, everything: bool = False) -> Iterator[Block]:
    figures = _variance_figures(model)
    shown = len(figures) if everything else max(_EIGENVALUES_SHOWN, model.k + 1)
    rows = [
        [f"PC{j + 1}", *map(num, row[:3]), *map(num.share, row[3:]), "yes" if j < model.k else ""]
        for j, row in enumerate(figures[:shown])
    ]
    yield Table(["", "λ", "sd", "σ", "share", "cumulative", "kept"], rows, text_last=True)
    if len(figures) > shown:
        yield Paragraph(f"{len(figures) - shown:,} more are in --format csv and --json.")
    if model.leading_only:
        yield Paragraph("Only the kept components were computed. Shares are of the total variance.")


def _components(model: Model, num: Figures, everything: bool) -> Iterator[Block]:
    p, columns = len(model.features), {"mean": model.mean} if model.centered else {}
    columns |= {"scale": model.scale} if model.standardized else {}
    columns |= dict(zip(model.names, model.components, strict=True))
    chosen = np.arange(p)
    if p > ALL_FEATURES_UP_TO and not everything:
        each = max(STRONGEST * 2 // model.k, 1)
        chosen = np.unique([strongest(component, each) for component in model.components])
        yield Paragraph(f"The {len(chosen)} strongest of {p:,} features. All are in --json.")
    yield Table(["feature", *columns], [[model.features[j], *(num(c[j]) for c in columns.values())] for j in chosen])


def quality(model: Model, num: Figures) -> Facts:
    discarded = model.discarded_variance
    share = num.share(discarded / model.total_variance)
    return Facts(
        {
            "Kept": f"{model.k} of rank {'at least ' * model.leading_only}{model.rank}",
            "Discarded": f"variance {num(discarded)} of {num(model.total_variance)} ({share})",
            "MSE": f"{num(model.reconstruction_mse)} for each cell of the rank-{model.k} reconstruction",
            "Converged": convergence(model.solving),
        }
    )


def convergence(solving: Solving) -> str:
    start = "from a warm start" if solving.warm_start else "from the identity"
    return (
        f"in {counted(len(solving.off_max), 'round')} ({counted(solving.rotations, 'rotation')}), "
        f"{solving.order} order, {start}; the largest off-diagonal entry went from "
        f"{small(solving.off_max[0])} to {small(solving.off_max[-1])}"
    )
