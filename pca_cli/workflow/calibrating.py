"""Measuring how large Q runs, where the eigenvalues cannot tell."""

from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from pca_cli.analysis import calibration
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.model import Model
from pca_cli.pca.spec import FitSpec
from pca_cli.workflow.passes import Pass, Prepared
from pca_cli.workflow.rows import Rows
from pca_cli.workflow.summarising import Part


def calibrated(model: Model, rows: Rows, spec: FitSpec) -> Model:
    if model.rows_used > 3 and model.weight < calibration.FEW_ROWS_PER_FEATURE * len(model.features):
        parts = rows.run(partial(_held, model=model)).parts
        weights = [weights for _, weights in parts if weights is not None]
        joined = np.concatenate(weights) if weights else None
        moments = calibration.held_out([x for x, _ in parts], joined, spec, model.k, model.total_variance)
        model = replace(model, q_held_out=moments)
    if model.leading_only:
        moments = calibration.moments(rows.run(partial(_residual_stats, model=model)), model.total_variance)
        model = replace(model, q_fitted=moments)
    return model


@dataclass(frozen=True)
class _Held:
    parts: list[Part]

    def merge(self, other: "_Held") -> "_Held":
        return _Held(self.parts + other.parts)


def _held(scan: Pass, model: Model) -> _Held:
    return _Held(list(scan.each_prepared(model.preparation, lambda prepared: (prepared.rows, prepared.weights))))


def _residual_stats(scan: Pass, model: Model) -> ColumnStats:
    """Of Q after each number of components, as a share of the total variance."""

    def of_batch(prepared: Prepared) -> ColumnStats:
        q = calibration.residual_squares(model.standard(prepared.rows), model.components.T, model.k)
        return ColumnStats.of(q / model.total_variance, prepared.weights)

    none = ColumnStats.of(np.empty((0, model.k)))
    return reduce(ColumnStats.merge, scan.each_prepared(model.preparation, of_batch), none)
