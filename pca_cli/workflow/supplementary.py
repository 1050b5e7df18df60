"""How columns that were not fitted correlate with the scores."""

import numpy as np

from pca_cli.analysis.loadings import Supplementary
from pca_cli.pca.model import Model
from pca_cli.pca.summary import Summary, summarize
from pca_cli.tables.columns.layout import Role
from pca_cli.workflow.passes import Prepared, each_prepared
from pca_cli.workflow.replay import Replay


def correlate_supplementary(table: Replay, model: Model) -> Supplementary | None:
    """Each column is taken over the fitted rows in which it has a value."""
    names = tuple(table.layout.named(Role.SUPPLEMENTARY))
    if not names:
        return None

    def of_batch(prepared: Prepared) -> list[Summary | None]:
        z, weights = model.scores(prepared.rows), prepared.weights
        return [
            summarize([np.column_stack([column, z])[rows]], None if weights is None else weights[rows])
            if (rows := ~np.isnan(column)).any()
            else None
            for column in prepared.batch.supplementary[prepared.fitted].T
        ]

    totals: list[Summary | None] = [None] * len(names)
    for found in each_prepared(table, model.preparation, of_batch):
        totals = [a.merge(b) if a and b else a or b for a, b in zip(totals, found, strict=True)]
    correlations, sd = np.zeros((len(names), model.k)), np.zeros(len(names))
    for j, summary in enumerate(totals):
        if summary and summary.weight > model.ddof:
            summary = summary if model.centered else summary.uncentred()
            norms = np.sqrt(summary.squares)
            defined = (norms[0] * norms[1:] > 0) & (model.eigenvalues[: model.k] > 0)
            np.divide(summary.matrix[0, 1:], norms[0] * norms[1:], out=correlations[j], where=defined)
            sd[j] = norms[0] / np.sqrt(summary.weight - model.ddof)
    return Supplementary(names, correlations, sd)
