"""Each row of a table against a model's limits."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pca_cli.analysis.distances import Distances, Plane, sparse_distances
from pca_cli.analysis.limits import Limits, find_limits, plane_of
from pca_cli.analysis.outliers import Causes, causes_of_q, causes_of_t2
from pca_cli.jacobi.arrays import Indices, Mask, Vector
from pca_cli.pca.model import Model
from pca_cli.sparse_block import NARROW, is_wide_sparse
from pca_cli.tables.batch import Batch
from pca_cli.workflow.fitting import Problem, can_be_robust
from pca_cli.workflow.masking import Ruled, ruled_components
from pca_cli.workflow.passes import Pass, Prepared
from pca_cli.workflow.projecting import write_rows
from pca_cli.workflow.rows import LocalRows
from pca_cli.workflow.sampling import filled_cells
from pca_cli.workflow.screening import among
from pca_cli.workflow.study import Study

if TYPE_CHECKING:
    from pca_cli.tables.writing.writer import Computed, RowWriter

COLUMNS = ("T2", "Q", "flag")
_FLAGS = ["ok", "T2", "Q", "T2+Q", "not scored"]
_CAUSE_CELLS = 2**17  # worked on at once, so that they stay in the cache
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
    problem: Problem | None  # None where the rows are new to the model
    alpha: float
    limits: Limits
    unfitted_limits: Limits | None  # rows that were kept out of the fit are as good as new

    @classmethod
    def of(cls, study: Study, alpha: float) -> "Monitor":
        """Outliers among the fitted rows hide each other, so unless told not to, this fits them again robustly."""
        rows, model, problem, select = study.rows, study.model, study.problem, study.data.select
        if problem and problem.spec.robust is None and can_be_robust(problem.provenance, problem.spec):
            purpose = replace(study.purpose, limits=True, robust=True, components=model.k)
            problem = Problem.of_rows(rows, problem.spec, purpose, bool(problem.preparation.categorical))
            model = problem.fit(purpose)
            study.remarks += problem.screened.notes() if problem.screened else []
        if problem and not problem.spec.robust and not can_be_robust(problem.provenance, problem.spec):
            study.remarks.append(f"These figures are the classical ones. For a robust fit, use --top {NARROW} or less.")
        kept_out = problem and (select.exclude_rows or select.weights or len(problem.set_aside))
        unfitted = find_limits(model, alpha, True) if kept_out else None
        return cls(rows, model, problem, alpha, find_limits(model, alpha, problem is None), unfitted)

    @property
    def new_rows(self) -> bool:
        return self.problem is None

    @property
    def set_aside(self) -> Indices:
        """The rows, from 1, that the robust fit left out."""
        return self.problem.set_aside if self.problem else np.empty(0, np.intp)

    @cached_property
    def plane(self) -> Plane:
        return plane_of(self.model)

    def judge(self, prepared: Prepared) -> Verdicts:
        preparation, batch = self.model.preparation, prepared.batch
        gaps = filled_cells(preparation, Pass(self.rows.table, iter(())).cells(preparation, batch))
        with np.errstate(over="ignore", invalid="ignore"):
            if is_wide_sparse(prepared.x) and gaps is None:
                distances = sparse_distances(self.model, self.plane, prepared.x)
            else:
                distances = self.plane.distances(self.model.standard(prepared.x), gaps)
            for statistic in (distances.t2, distances.q):
                # A row so wild that its squares overflow is still an outlier.
                statistic[~np.isfinite(statistic)] = _LARGEST
                statistic[~prepared.usable] = np.nan
            own, other = self.limits, self.unfitted_limits or self.limits
            fitted = prepared.fitted & ~among(self.set_aside, batch)
            t2 = distances.t2 / np.where(fitted, own.t2 or np.inf, other.t2 or np.inf)
            q = distances.q / np.where(fitted, own.q or np.inf, other.q or np.inf)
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
    names: list[str] | None
    ruled: list[Ruled]
    t2_causes: Causes
    q_causes: Causes
    rows: Indices  # 1-based
    t2: Vector
    q: Vector
    t2_ratio: Vector
    q_ratio: Vector

    @property
    def unscored(self) -> int:
        return self.monitor.rows.table.rows - self.scored

    @property
    def set_aside(self) -> Mask:
        return np.isin(self.rows, self.monitor.set_aside)

    def worst(self, count: int) -> Indices:
        return np.argsort(-np.maximum(self.t2_ratio, self.q_ratio), kind="stable")[:count]


def find_outliers(monitor: Monitor) -> Outliers:
    model = monitor.model

    def of_batch(prepared: Prepared) -> tuple[int, list[str], list[np.ndarray]]:
        found, column = monitor.judge(prepared), monitor.rows.table.row_names
        rows, d = np.flatnonzero(found.flagged), found.distances
        names = [] if column is None else prepared.batch.texts(column, rows)
        figures = [figure[rows] for figure in (d.t2, d.q, found.t2_ratio, found.q_ratio)]
        with np.errstate(over="ignore", invalid="ignore"):
            slabs = np.array_split(rows, 1 + len(rows) * len(model.features) // _CAUSE_CELLS)
            by_t2 = Causes.joined(causes_of_t2(d, some, monitor.plane) for some in slabs)
            by_q = Causes.joined(causes_of_q(d, some) for some in slabs) if monitor.limits.q else by_t2
        return int(prepared.usable.sum()), names, [*by_t2, *by_q, prepared.batch.start + rows + 1, *figures]

    results = monitor.rows.each_prepared(model.preparation, of_batch)
    columns = [np.concatenate(parts) for parts in zip(*(arrays for _, _, arrays in results), strict=True)]
    columns = columns or [np.empty(0, np.intp)] * 11
    names = None if monitor.rows.table.row_names is None else [name for _, some, _ in results for name in some]
    ruled = ruled_components(monitor.problem, model.k) if monitor.problem else []
    scored = sum(count for count, _, _ in results)
    return Outliers(monitor, scored, names, ruled, Causes(*columns[:3]), Causes(*columns[3:6]), *columns[6:])
