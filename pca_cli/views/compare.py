"""The two routes side by side."""

from collections.abc import Iterator
from typing import Any

from pca_cli.analysis.agreement import Comparison, RouteResult
from pca_cli.views.document import Block, Facts, Heading, Paragraph, TextTable
from pca_cli.views.fit import ROUTE_NAMES
from pca_cli.views.numbers import NumberFormat, small
from pca_cli.wording import component_name

_SHOWN = 20


def as_json(found: Comparison) -> dict[str, Any]:
    def route(result: RouteResult) -> dict[str, Any]:
        figures = {
            key: getattr(result.model, key) for key in ("eigenvalues", "singular_values", "rounds", "warm_start")
        }
        return figures | {key: getattr(result, key) for key in ("orthogonality", "residual", "seconds")}

    summary = {key: getattr(found, key) for key in ("max_eigenvalue_diff", "max_score_diff", "agree", "subspaces")}
    return summary | {"evd": route(found.one), "svd": route(found.two), "notes": found.notes}


def as_rows(found: Comparison) -> Iterator[list[object]]:
    yield ["component", "eigenvalue_evd", "eigenvalue_svd", "singular_value_evd", "singular_value_svd"]
    yield from ([name, *figures] for name, figures in _spectra(found))


def _spectra(found: Comparison) -> list[tuple[str, list[float]]]:
    one, two = found.one.model, found.two.model
    columns = zip(one.eigenvalues, two.eigenvalues, one.singular_values, two.singular_values, strict=True)
    return [(component_name(j), list(map(float, row))) for j, row in enumerate(columns)]


def document(found: Comparison, source: str, num: NumberFormat) -> Iterator[Block]:
    yield Heading(f"Both routes on {source}", 1)
    spectra, results = _spectra(found), (found.one, found.two)
    yield TextTable(["", "λ (evd)", "λ (svd)", "σ (evd)", "σ (svd)"], [[n, *map(num, f)] for n, f in spectra[:_SHOWN]])
    if len(spectra) > _SHOWN:
        yield Paragraph(f"{len(spectra) - _SHOWN:,} more are in --format csv and --json.")
    if found.two.model.leading_only:
        yield Paragraph("At this size, both routes find only the kept components. For all, use --variance 1.")
    yield TextTable(
        ["route", *ROUTE_NAMES.values()],
        [
            ["rounds", *(f"{result.model.rounds:,}" for result in results)],
            ["rotations", *(f"{result.model.solving.rotations:,}" for result in results)],
            ["warm start", *("yes" if result.model.warm_start else "no" for result in results)],
            ["‖VᵀV − I‖", *(small(result.orthogonality) for result in results)],
            ["‖Av − λv‖", *(small(result.residual) for result in results)],
            ["solver's time", *(f"{1000 * result.seconds:,.1f} ms" for result in results)],
        ],
    )
    scores = f"{small(found.max_score_diff)} over the first {found.one.model.k} scores of every row"
    if found.one.model.training.matrix:
        scores = f"{small(found.max_score_diff)}, as the sd of the difference in the first {found.one.model.k} scores"
    yield Facts(
        {
            "max|Δλ|": small(found.max_eigenvalue_diff),
            "max|ΔZ|": scores + (", comparing tied components as subspaces" if found.subspaces else ""),
            "Verdict": "the routes agree"
            if found.agree
            else "the routes differ. Trust route two: it does not square κ",
        }
    )
