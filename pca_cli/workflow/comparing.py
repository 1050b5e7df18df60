"""Both routes on one table."""

import time
from dataclasses import replace

import numpy as np

from pca_cli.analysis.agreement import Comparison, RouteResult, axis_difference
from pca_cli.pca.spec import Route
from pca_cli.pca.spectrum import Solving, Spectrum
from pca_cli.workflow.fitting import Problem, Purpose
from pca_cli.workflow.rows import LocalRows
from pca_cli.workflow.study import Study

COMPARING = Purpose("affordable", "shown", "fast")
_ROUTES: tuple[Route, ...] = ("evd", "svd")


def _solve(problem: Problem, route: Route, purpose: Purpose) -> tuple[Spectrum, float]:
    if route == "svd":
        _ = problem.factored  # a pass over the rows is not the solver's time
    started = time.perf_counter()
    spectrum = problem.solve(purpose, replace(problem.spec, route=route))
    return spectrum, time.perf_counter() - started


def solvings_of(study: Study) -> list[Solving]:
    """How each route converges, as far as that can be known."""
    done = study.model.solving
    if study.problem is None:
        return [done]
    if study.other_solving:
        return [study.other_solving, done]
    purpose = replace(study.purpose, extent="kept" if done.leading_only else "all")
    return [done if route == done.route else _solve(study.problem, route, purpose)[0].solving for route in _ROUTES]


def compare_routes(problem: Problem) -> Comparison:
    results, axes = [], []
    for route in _ROUTES:
        spectrum, seconds = _solve(problem, route, COMPARING)
        model = problem.model(spectrum, replace(problem.spec, route=route))
        axes.append(spectrum.axes(len(spectrum.eigenvalues)))
        results.append(RouteResult.of(model, seconds, axes[-1], problem.scatter))
    difference, subspaces = axis_difference(axes[0], axes[1], model)
    if isinstance(problem.rows, LocalRows):
        apart = replace(model, components=difference.T, whitened=False, turn=None)
        gaps = problem.rows.each_prepared(model.preparation, lambda p: np.max(abs(apart.scores(p.rows)), initial=0))
    else:  # a matrix has no rows, but it gives the sd of the scores' differences
        gaps = np.sqrt(abs((problem.scatter.covariance @ difference * difference).sum(axis=0)))
    return Comparison(results[0], results[1], float(max(gaps)), subspaces)
