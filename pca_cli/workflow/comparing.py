"""Both routes on one table."""

import time
from dataclasses import replace

import numpy as np

from pca_cli.analysis.agreement import Comparison, RouteResult, axis_difference
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.pca.spectrum import Solving, Spectrum
from pca_cli.pca.strategy import find_spectrum
from pca_cli.workflow.fitting import WHOLE_SPECTRUM, Survey, survey_table
from pca_cli.workflow.passes import each_prepared
from pca_cli.workflow.replay import Replay


def _solve(survey: Survey, route: Route, leading_from: int) -> tuple[Spectrum, float]:
    scatter = survey.factored() if route == "svd" else survey.scatter
    started = time.perf_counter()
    spectrum = find_spectrum(scatter, survey.factored, replace(survey.spec, route=route), leading_from)
    return spectrum, time.perf_counter() - started


def both_solvings(survey: Survey, done: Solving) -> list[Solving]:
    """How each route converges, given how one did."""
    leading_from = 0 if done.leading_only else WHOLE_SPECTRUM.leading_from
    routes: tuple[Route, ...] = ("evd", "svd")
    return [done if route == done.route else _solve(survey, route, leading_from)[0].solving for route in routes]


def compare_routes(table: Replay, spec: FitSpec) -> Comparison:
    table.keep()
    survey, results, axes = survey_table(table, spec, WHOLE_SPECTRUM), [], []
    for route in ("evd", "svd"):
        spectrum, seconds = _solve(survey, route, WHOLE_SPECTRUM.leading_from)
        model = replace(survey, spec=replace(spec, route=route)).model(spectrum)
        axes.append(spectrum.axes(len(spectrum.eigenvalues)))
        results.append(RouteResult.of(model, seconds, axes[-1], survey.scatter))
    difference, subspaces = axis_difference(axes[0], axes[1], model)
    gaps = each_prepared(
        table, model.preparation, lambda p: np.max(abs(model.standard(p.rows) @ difference), initial=0)
    )
    return Comparison(results[0], results[1], float(max(gaps)), subspaces)
