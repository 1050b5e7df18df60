"""What the rows that a robust fit set aside would have done to a plain one."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from pca_cli.errors import DataError
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.strategy import solve_kept
from pca_cli.workflow.fitting import Problem
from pca_cli.workflow.summarising import summarised

_RULING = 0.5  # of a component's variance


@dataclass(frozen=True)
class Ruled:
    component: int  # of the plain fit, from 1
    share: float  # of its variance that comes from those rows


def ruled_components(problem: Problem, k: int) -> list[Ruled]:
    """Among the first k of the plain fit."""
    if problem.rows is None or not len(problem.set_aside):
        return []
    bulk, preparation = problem.scatter, problem.preparation
    found = problem.rows.run(partial(summarised, steps=preparation.steps, spec=problem.spec, extent="kept"))
    assert found.summary
    try:
        plain = Scatter.of(found.summary, problem.spec, preparation.features, preparation.levels)
    except DataError:  # their very squares overflow
        return [Ruled(1, 1.0)]
    spectrum = solve_kept(plain, FitSpec(k=k))
    values = spectrum.eigenvalues[: min(k, int(np.count_nonzero(spectrum.eigenvalues)))]
    axes = spectrum.axes(len(values)) * (bulk.scale / plain.scale)[:, None]
    images = bulk.matrix @ axes
    variances = (images * (images if bulk.factored else axes)).sum(axis=0) / bulk.weight
    shares = 1 - variances * (problem.counts.weight / found.counts.weight) / (values * plain.divisor / plain.weight)
    # A large group holds much of any component, so it must also hold twice its due.
    least = max(_RULING, 2 * (1 - problem.counts.weight / found.counts.weight))
    return [Ruled(j + 1, float(share)) for j, share in enumerate(shares) if share > least]
