"""Each row of a table against a model's limits."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pca_cli.analysis.outliers import Distances, Limits, find_limits
from pca_cli.jacobi.arrays import Indices, Mask, Vector
from pca_cli.pca.model import Model
from pca_cli.tables.batch import Batch
from pca_cli.workflow.passes import Pass, Prepared
from pca_cli.workflow.projecting import write_rows
from pca_cli.workflow.rows import LocalRows
from pca_cli.workflow.study import Study

if TYPE_CHECKING:
    from pca_cli.tables.writing.writer import Computed, RowWriter

COLUMNS = ("T2", "Q", "flag")
_FLAGS = ["ok", "T2", "Q", "T2+Q", "not scored"]
_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True)
class Verdicts:
    distances: Distances
    t2_ratio: Vector  # to the row's own limit; zero where there is none
    q_ratio: Vector

    @property
    def flagged(self) -> Mask:
        return (self.t2_ratio > 1) | (self.q_ratio > 1)


@dataclass(frozen=True)
class Monitor:
    rows: LocalRows
    model: Model
    alpha: float
    new_rows: bool
    limits: Limits
    unfitted_limits: Limits | None  # rows that were kept out of the fit are as good as new

    @classmethod
    def of(cls, study: Study, alpha: float) -> "Monitor":
        model, new_rows, select = study.model, study.new_rows, study.data.select
        unfitted = find_limits(model, alpha, True) if not new_rows and (select.exclude_rows or select.weights) else None
        return cls(study.rows, model, alpha, new_rows, find_limits(model, alpha, new_rows), unfitted)

    def judge(self, prepared: Prepared) -> Verdicts:
        with np.errstate(over="ignore", invalid="ignore"):
            distances = Distances.of(self.model, prepared.x)
            for statistic in (distances.t2, distances.q):
                # A row so wild that its squares overflow is still an outlier.
                statistic[prepared.usable & ~np.isfinite(statistic)] = _LARGEST
            own, other = self.limits, self.unfitted_limits or self.limits
            t2 = distances.t2 / np.where(prepared.fitted, own.t2 or np.inf, other.t2 or np.inf)
            q = distances.q / np.where(prepared.fitted, own.q or np.inf, other.q or np.inf)
        return Verdicts(distances, t2, q)

    def cells(self, scan: Pass, batch: Batch) -> "Computed":
        """Of every row, under COLUMNS."""
        from pca_cli.tables.writing.writer import Computed

        prepared = scan.prepare(self.model.preparation, batch)
        found = self.judge(prepared)
        codes = np.where(prepared.usable, (found.t2_ratio > 1) + 2 * (found.q_ratio > 1), 4)
        return Computed(np.column_stack([found.distances.t2, found.distances.q]), [(_FLAGS, codes)])

    def write(self, writer: "RowWriter") -> None:
        write_rows(self.rows, writer, COLUMNS, self.cells)


@dataclass(frozen=True)
class Outliers:
    """The rows over either limit, in the table's order."""

    monitor: Monitor
    scored: int
    rows: Indices  # 1-based
    names: list[str] | None
    t2: Vector
    q: Vector
    t2_ratio: Vector
    q_ratio: Vector
    t2_features: Indices
    q_features: Indices

    @property
    def unscored(self) -> int:
        return self.monitor.rows.table.rows - self.scored

    def worst(self, count: int) -> Indices:
        return np.argsort(-np.maximum(self.t2_ratio, self.q_ratio), kind="stable")[:count]


def find_outliers(monitor: Monitor) -> Outliers:
    table, model = monitor.rows.table, monitor.model

    def of_batch(prepared: Prepared) -> tuple[int, list[str], list[np.ndarray]]:
        found = monitor.judge(prepared)
        rows, d = np.flatnonzero(found.flagged), found.distances
        names = [] if table.row_names is None else prepared.batch.texts(table.row_names, rows)
        figures = [figure[rows] for figure in (d.t2, d.q, found.t2_ratio, found.q_ratio)]
        with np.errstate(over="ignore", invalid="ignore"):
            by_t2 = d.t2_features(model, rows)
            by_q = d.q_features(rows) if monitor.limits.q else by_t2
        return int(prepared.usable.sum()), names, [prepared.batch.start + rows + 1, *figures, by_t2, by_q]

    results = monitor.rows.each_prepared(model.preparation, of_batch)
    columns = [np.concatenate(parts) for parts in zip(*(arrays for _, _, arrays in results), strict=True)]
    rows, *rest = columns or [np.empty(0, np.intp)] * 7
    names = None if table.row_names is None else [name for _, some, _ in results for name in some]
    return Outliers(monitor, sum(count for count, _, _ in results), rows, names, *rest)
