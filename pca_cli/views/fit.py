"""The report of a fit."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pca_cli.analysis.loadings import strongest
from pca_cli.jacobi.arrays import Matrix
from pca_cli.pca.model import Model
from pca_cli.pca.spec import Route
from pca_cli.pca.spectrum import Solving
from pca_cli.views.document import Block, Facts, Heading, Paragraph, TextTable
from pca_cli.views.numbers import NumberFormat, small
from pca_cli.wording import component_name, counted, listed

ROUTE_NAMES: dict[Route, str] = {"evd": "one (evd)", "svd": "two (svd)"}
ROUTE_METHODS: dict[Route, str] = {"evd": "two-sided Jacobi on the covariance", "svd": "one-sided Jacobi on the data"}

ALL_FEATURES_UP_TO, STRONGEST = 40, 10
_EIGENVALUES_SHOWN = 20


def as_json(model: Model) -> dict[str, Any]:
    keys = (
        "route rows_used rows_skipped features carried ddof centered standardized whitened mean scale eigenvalues "
        "singular_values explained_ratio total_variance rank k components reconstruction_mse discarded_variance "
        "rounds warm_start notes route_reason leading_only rotation robust rows_set_aside"
    )
    return {key: getattr(model, key) for key in keys.split()} | {"rows_used": model.rows_used or None}


def as_rows(model: Model) -> Iterator[list[object]]:
    yield ["component", "eigenvalue", "sd", "singular_value", "share", "cumulative", "kept"]
    for j, figures in enumerate(_variance_figures(model).tolist()):
        yield [
            component_name(j),
            *(None if value != value else value for value in figures),
            "yes" if j < model.k else "no",
        ]


def _variance_figures(model: Model) -> Matrix:
    values, shares = model.eigenvalues, model.explained_ratio
    return np.column_stack([values, np.sqrt(values), model.singular_values, shares, model.cumulative_ratio])


def document(model: Model, source: str, num: NumberFormat, everything: bool = False) -> Iterator[Block]:
    """With `everything`, no long table is cut short."""
    yield Heading(f"PCA of {source}", 1)
    yield overview(model)
    yield Heading("Variance")
    yield from variance(model, num, everything)
    yield Heading(
        f"Components after {model.rotation} (pattern loadings)" if model.turn else "Components (unit vectors)"
    )
    yield from _components(model, num, everything)
    yield Heading("Reconstruction and convergence")
    yield quality(model, num)


def overview(model: Model) -> Facts:
    steps = [step.description for step in model.preparation.steps]
    steps += ["centred" if model.centered else "not centred", "standardised" if model.standardized else "not scaled"]
    steps += ["scores whitened" if model.whitened else None, model.rotation and f"rotated by {model.rotation}"]
    prepared = ", ".join(filter(None, steps)) + f"; divisor {divisor_name(model.ddof)}"
    weight = "" if model.weight == model.rows_used else f", of total weight {model.weight:g}"
    rows = f"{model.rows_used:,} used{weight}, {model.rows_skipped:,} skipped"
    if model.robust:
        rows += f", {model.rows_set_aside:,} set aside by the robust fit"
    if model.training.matrix:
        rows = "none: the file is the matrix" + (f", of a sample of {model.rows_used:,}" if model.rows_used else "")
        prepared = "as correlations" if model.standardized else ""
    pairs = {
        "Rows": rows,
        "Features": f"{len(model.features):,}: {listed(model.features)}",
        "Carried": listed([name for name in model.carried if name not in model.preparation.categorical]),
        "Prepared": prepared,
        "Route": f"{ROUTE_NAMES[model.route]}, {ROUTE_METHODS[model.route]}: {model.route_reason}",
    }
    return Facts({key: value for key, value in pairs.items() if value})


def divisor_name(ddof: int) -> str:
    return f"n − {ddof}" if ddof else "n"


def variance(model: Model, num: NumberFormat, everything: bool = False) -> Iterator[Block]:
    figures = _variance_figures(model)
    shown = len(figures) if everything else max(_EIGENVALUES_SHOWN, model.k + 1)
    rows = [
        [component_name(j), *map(num, row[:3]), *map(num.share, row[3:]), "yes" if j < model.k else ""]
        for j, row in enumerate(figures[:shown])
    ]
    header = ["", "λ", "sd", "σ", "share", "cumulative", "kept"]
    for row in () if model.rows_used else (header, *rows):  # σ needs n
        del row[3]
    yield TextTable(header, rows, text_last=True)
    if len(figures) > shown:
        yield Paragraph(f"{len(figures) - shown:,} more are in --format csv and --json.")
    if model.leading_only:
        yield Paragraph("Only the kept components were computed. Shares are of the total variance.")


def _components(model: Model, num: NumberFormat, everything: bool) -> Iterator[Block]:
    p, columns = len(model.features), {"mean": model.mean} if model.centered and not model.training.matrix else {}
    columns |= {"scale": model.scale} if model.standardized else {}
    chosen, vectors = np.arange(p), model.pattern.T if model.turn else model.components
    if p > ALL_FEATURES_UP_TO and not everything:
        each = max(STRONGEST * 2 // model.k, 1)
        chosen = np.unique([strongest(vector, each) for vector in vectors])
        yield Paragraph(f"The {len(chosen)} strongest of {p:,} features. All are in --json.")
    own = num.alike(vectors) if model.turn and not model.standardized else num.fixed()
    rows = [[model.features[j], *(num(c[j]) for c in columns.values()), *map(own, vectors[:, j])] for j in chosen]
    if model.turn:
        rows.append(["(share of variance)", *[""] * len(columns), *map(num.share, model.shares)])
    yield TextTable(["feature", *columns, *model.names], rows)


def quality(model: Model, num: NumberFormat) -> Facts:
    discarded = model.discarded_variance
    share = num.share(discarded / model.total_variance)
    return Facts(
        {
            "Kept": f"{model.k} of rank {'at least ' if model.leading_only else ''}{model.rank}",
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
