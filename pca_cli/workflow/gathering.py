"""The passes of a fit. Each takes a table, and gives a result that merges with another table's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import chain

import numpy as np

from pca_cli.analysis.calibration import FEW_ROWS_PER_FEATURE, residual_squares
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.limits import memory_allowed, require_memory
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.model import Model
from pca_cli.pca.preparation import Preparation
from pca_cli.pca.summary import SMALL_TABLE, Summary, summarize
from pca_cli.tables.batch import Batch
from pca_cli.tables.columns.layout import Role
from pca_cli.tables.parallel import WORKERS, ordered_map
from pca_cli.workflow.passes import Prepared, counts, each_prepared, one_blas_thread, prepare
from pca_cli.workflow.replay import Replay

Part = tuple[Matrix, Vector | None]  # rows and their weights

_WAY_OUT = "Choose fewer features with --columns or --top."


@dataclass
class Gathered:
    gaps: Vector  # missing cells in each column
    summary: Summary | None = None
    rows: int = 0
    excluded: int = 0
    with_gaps: int = 0
    unusable: int = 0
    used: int = 0
    least_total: float = np.inf  # of a row, where that matters
    most_total: float = -np.inf
    few_rows: list[Part] | None = field(default_factory=list)  # kept while there are under ten for each feature

    def count(self, prepared: Prepared, totals: bool) -> None:
        batch, counted = prepared.batch, counts(prepared.batch)
        self.rows += len(batch)
        self.excluded += 0 if batch.excluded is None else int(batch.excluded.sum())
        self.unusable += int((counted & ~prepared.usable).sum())
        self.used += int(prepared.fitted.sum())
        if not batch.complete:
            gaps = np.isnan(batch.values) & counted[:, None]
            self.gaps, self.with_gaps = self.gaps + gaps.sum(axis=0), self.with_gaps + int(gaps.any(axis=1).sum())
        if totals and prepared.fitted.any():
            sums = np.nansum(batch.values, axis=1)[prepared.fitted]
            self.least_total, self.most_total = min(self.least_total, sums.min()), max(self.most_total, sums.max())

    def merge(self, other: "Gathered") -> "Gathered":
        summaries = [summary for summary in (self.summary, other.summary) if summary]
        merged = Gathered(
            gaps=self.gaps + other.gaps,
            summary=reduce(Summary.merge, summaries) if summaries else None,
            rows=self.rows + other.rows,
            excluded=self.excluded + other.excluded,
            with_gaps=self.with_gaps + other.with_gaps,
            unusable=self.unusable + other.unusable,
            used=self.used + other.used,
            least_total=min(self.least_total, other.least_total),
            most_total=max(self.most_total, other.most_total),
            few_rows=self.few_rows,
        )
        merged.retain(other.few_rows)
        return merged

    def retain(self, parts: list[Part] | None) -> None:
        if self.few_rows is None or parts is None:
            self.few_rows = None
        elif rows := self.few_rows + parts:
            self.few_rows = rows if self.used < FEW_ROWS_PER_FEATURE * rows[0][0].shape[1] else None


def gather(table: Replay, preparation: Preparation, factored: bool, hold: bool, retain: bool) -> Gathered:
    """Summarise the rows to be fitted.

    Fewer rows than features stay as they are, for the small side. With `hold`, so do a few times more, since the
    leading-k solver would rather multiply by them than wait for their co-moments.
    """
    p = len(preparation.features)
    found = Gathered(np.zeros(len(preparation.columns)), few_rows=[] if retain else None)
    enough = max(min(8 * p, memory_allowed() // (48 * p)), p) if hold else max(2 * p, SMALL_TABLE // max(p, 1))

    def groups() -> Iterator[list[Part]]:
        group, held = list[Part](), 0
        for batch in table.batches():
            # By the share read so far, so that a refusal need not wait for the rest.
            _require_room(round(found.used / (table.reached[1] or 1)), enough, p)
            if held > enough:
                yield group
                group, held = [], 0
            prepared = prepare(table, preparation, batch)
            found.count(prepared, totals=preparation.log2 and not preparation.normalize)
            if len(rows := prepared.rows):
                group.append((rows, prepared.weights))
                # A copy, where the rows are a view of the caller's own array.
                found.retain([(rows if found.few_rows is None else np.array(rows), prepared.weights)])
                held += len(rows)
        if group:
            yield group

    pending = groups()
    with one_blas_thread(table):
        first = [group for group in (next(pending, None), next(pending, None)) if group]
        if len(first) > 1:
            summaries = ordered_map(partial(_summarize, factored=factored), chain(_drained(first), pending))
            with np.errstate(over="ignore", invalid="ignore"):
                found.summary = reduce(Summary.merge, summaries)
    if first:
        as_rows = hold or found.used < p
        found.summary = _summarize(first[0], factored or as_rows, compress=factored)
    return found


def _require_room(rows: int, enough: int, p: int) -> None:
    held = min(rows, enough)
    require_memory(3 * held * p, f"Holding about {held:,} rows of {p:,} features", _WAY_OUT)
    if rows > enough:
        require_memory((4 + 2 * WORKERS) * p * p, f"The covariance of {p:,} features", _WAY_OUT)


def _drained(groups: list[list[Part]]) -> Iterator[list[Part]]:
    while groups:
        yield groups.pop(0)


def joined_weights(parts: list[Part]) -> Vector | None:
    weights = [weights for _, weights in parts if weights is not None]
    return np.concatenate(weights) if weights else None


def _summarize(group: list[Part], factored: bool, compress: bool = True) -> Summary:
    with np.errstate(over="ignore", invalid="ignore"):  # Scatter names the column that overflowed
        return summarize([rows for rows, _ in group], joined_weights(group), factored=factored, compress=compress)


def raw_stats(table: Replay, supplementary: bool = False) -> ColumnStats:
    """Of the features as they were read, and the supplementary columns if asked, over the rows that count."""
    extra = len(table.layout.having(Role.SUPPLEMENTARY)) if supplementary else 0

    def of_batch(batch: Batch) -> ColumnStats:
        rows, values = counts(batch), np.hstack([batch.values, batch.supplementary]) if extra else batch.values
        weights = None if batch.weights is None else batch.weights[rows]
        return ColumnStats.of(values if rows.all() else values[rows], weights)

    with one_blas_thread(table):
        return _merged(ordered_map(of_batch, table.batches()), len(table.features) + extra)


def prepared_stats(table: Replay, preparation: Preparation) -> ColumnStats:
    stats = each_prepared(table, preparation, lambda prepared: ColumnStats.of(prepared.rows, prepared.weights))
    return _merged(stats, len(preparation.features))


def residual_stats(table: Replay, model: Model) -> ColumnStats:
    """Of Q after each number of components, as a share of the total variance."""

    def of_batch(prepared: Prepared) -> ColumnStats:
        q = residual_squares(model.standard(prepared.rows), model.components.T, model.k)
        return ColumnStats.of(q / model.total_variance, prepared.weights)

    return _merged(each_prepared(table, model.preparation, of_batch), model.k)


def _merged(stats: Iterator[ColumnStats], width: int) -> ColumnStats:
    with np.errstate(over="ignore", invalid="ignore"):
        return reduce(ColumnStats.merge, stats, ColumnStats.of(np.empty((0, width))))


def all_rows(table: Replay, job: str, way_out: str) -> Part:
    """The rows that count, gaps and all, in memory."""
    parts, held = list[Part](), 0
    for batch in table.batches():
        rows = counts(batch)
        parts.append((batch.values[rows], None if batch.weights is None else batch.weights[rows]))
        held += len(batch)
        require_memory(8 * held * len(table.features), f"{job} on {held:,} rows", way_out)
    return np.concatenate([rows for rows, _ in parts], dtype=np.float64), joined_weights(parts)
