"""Measuring how large T² and Q run, where the eigenvalues cannot tell."""

from dataclasses import replace
from functools import partial

import numpy as np

from pca_cli.analysis.calibration import Recipe, held_out, moments
from pca_cli.analysis.limits import plane_of
from pca_cli.pca.model import Model
from pca_cli.pca.preparation.top import Top
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.workflow.counting import RowCounts
from pca_cli.workflow.rows import Rows
from pca_cli.workflow.sampling import sampled

_LEAST_ROWS = 5
# Over many features, a normal row's Q hardly varies, so rows that differ a little in their noise would all be flagged.
_MANY_FEATURES, _ROWS_PER_FEATURE = 20, 10
_RESOLVED = 1e-9  # of the total variance: a smaller Q is lost in ‖x‖² − ‖z‖²


def calibrated(model: Model, rows: Rows, spec: FitSpec, scatter: Scatter, counts: RowCounts) -> Model:
    p = len(model.features)
    if model.rows_used < _LEAST_ROWS:
        return model
    if model.preparation.step(Top) or model.preparation.categorical or (counts.with_gaps and spec.missing != "drop"):
        return _cross_validated(model, rows, spec)
    if not (model.leading_only or (p >= _MANY_FEATURES and model.rows_used < _ROWS_PER_FEATURE * p)):
        return model
    holds_rows = scatter.factored and len(scatter.matrix) == counts.used == counts.weight and spec.center
    if holds_rows and model.discarded_variance > _RESOLVED * model.total_variance:
        q = scatter.row_squares()[:, None] - np.cumsum((model.components @ scatter.matrix.T).T ** 2, axis=1)
        return replace(model, q_fitted=moments(np.maximum(q, 0), None))
    sample = rows.run(partial(sampled, steps=model.preparation.steps))
    return replace(model, q_fitted=moments(plane_of(model).nested(model.standard(sample.x))[1], sample.weights))


def _cross_validated(model: Model, rows: Rows, spec: FitSpec) -> Model:
    """Filling gaps and choosing features both learn from the rows, in ways that the spectrum does not show."""
    preparation = model.preparation
    top = None if preparation.categorical else preparation.step(Top)
    sample = rows.run(partial(sampled, steps=tuple(step for step in preparation.steps if step is not top)))
    x, gaps, columns = sample.x, sample.gaps, list(top.kept) if top else slice(None)
    found = plane_of(model).nested(model.standard(x[:, columns]), None if gaps is None else gaps[:, columns])
    t2, q = (moments(statistic, sample.weights) for statistic in found)
    recipe = Recipe(model.k, spec.center, spec.standardize, len(top.kept) if top else None, spec.missing == "iterative")
    if preparation.categorical:  # a level that a fold lacks could not be scaled by that fold
        x, recipe = x / model.scale, replace(recipe, standardize=False)
    t2_held_out, q_held_out = held_out(x, gaps, sample.weights, recipe, (t2, q), model.rows_used)
    return replace(model, t2_fitted=t2, q_fitted=q, t2_held_out=t2_held_out, q_held_out=q_held_out)
