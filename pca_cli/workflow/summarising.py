"""The passes of a fit. Each gives a result that merges with another table's."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import chain, islice
from typing import Literal

import numpy as np

from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.limits import memory_allowed, require_memory
from pca_cli.pca.preparation.sequence import Preparation
from pca_cli.pca.preparation.step import Cells, M, Step
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.strategy import AFFORDABLE_SIDE, Extent, leading_suits
from pca_cli.pca.summary import SMALL_TABLE, Summary, merged, summarize, summarize_sparse
from pca_cli.sparse_block import NARROW, stored_values
from pca_cli.tables.batch import Batch
from pca_cli.tables.parallel import WORKERS
from pca_cli.workflow.counting import RowCounts
from pca_cli.workflow.passes import Pass, counts, weights_of

Part = tuple[Matrix, Vector | None]  # rows and their weights
# What stands for the rows: their co-moments, a triangular factor of those, or the centred rows themselves.
Form = Literal["comoments", "factor", "rows"]

_HELD_FOR_A_FEATURE = 8  # rows. Up to here, the leading-k solver would rather multiply by them than by their product
_STRETCH = 16  # batches of a sparse table
_FULL, _LEAST_MULTIPLIED = 0.1, 2**20  # a share of the cells, and a count of stored values
_WAY_OUT = "Choose fewer features with --columns or --top."


def measured(scan: Pass, steps: tuple[Step, ...], measure: Callable[[Cells, Vector | None], M]) -> M:
    """A step's lesson, on the rows that count, as the earlier `steps` leave them."""
    preparation = Preparation(scan.table.features, steps)

    def of_batch(batch: Batch) -> M:
        rows = counts(batch)
        with np.errstate(over="ignore", invalid="ignore"):
            return measure(scan.through(preparation, batch).take(rows), weights_of(batch, rows))

    with np.errstate(over="ignore", invalid="ignore"):
        results = scan.map(of_batch, scan.batches)
        first = next(results, None) or measure(Cells(np.empty((0, len(preparation.features))), True), None)
        return reduce(lambda a, b: a.merge(b), results, first)


@dataclass(frozen=True)
class Summarised:
    summary: Summary | None
    counts: RowCounts

    def merge(self, other: "Summarised") -> "Summarised":
        return Summarised(merged(self.summary, other.summary), self.counts.merge(other.counts))


def summarised(scan: Pass, steps: tuple[Step, ...], spec: FitSpec, extent: Extent) -> Summarised:
    """Summarise the rows to be fitted. Fewer rows than features stay as they are, for the small side."""
    preparation = Preparation(scan.table.features, steps)
    p, found = len(preparation.features), RowCounts.none(preparation)
    holding = p >= AFFORDABLE_SIDE and leading_suits(p, spec, extent)
    enough = max(2 * p, SMALL_TABLE // max(p, 1))
    if holding:
        enough = max(min(_HELD_FOR_A_FEATURE * p, memory_allowed() // (48 * p)), p)

    def of_batch(batch: Batch) -> tuple[Part, RowCounts, float | None]:
        prepared = scan.prepare(preparation, batch)
        counted = RowCounts.of(prepared, scan.cells(preparation, batch), spec)
        return (prepared.rows, prepared.weights), counted, batch.share

    if scan.table.sparse:
        parts, summary = list[Part](), None
        # A stretch at a time, between which BLAS has its threads back.
        for batch in scan.batches:
            for part, counted, _ in scan.map(of_batch, chain([batch], islice(scan.batches, _STRETCH))):
                found = found.merge(counted)
                parts += [part] if counted.used else []
            if parts and spec.route != "svd" and (summary or _better_multiplied(parts, p)):
                summary = merged(summary, _sparse_summary(parts, spec).multiplied())
        return Summarised(_sparse_summary(parts, spec) if parts else summary, found)

    def groups() -> Iterator[list[Part]]:
        nonlocal found
        group, held = list[Part](), 0
        # Threads pay for themselves only where the steps have work to do.
        for part, counted, share in (map if preparation.changes_nothing else scan.map)(of_batch, scan.batches):
            found = found.merge(counted)
            # By the share read so far, so that a refusal need not wait for the rest.
            _require_room(round(found.used / (share or 1)), enough, p)
            if held > enough:
                yield group
                group, held = [], 0
            if counted.used:
                group.append(part)
                held += counted.used
        if group:
            yield group

    pending, form = groups(), _streaming_form(spec)
    with scan.one_blas_thread():
        first = [group for group in (next(pending, None), next(pending, None)) if group]
        if len(first) > 1:
            summaries = scan.map(partial(_summary, form=form), chain(_drained(first), pending))
            with np.errstate(over="ignore", invalid="ignore"):
                summary = reduce(Summary.merge, summaries)
            return Summarised(summary, found)
    if not first:
        return Summarised(None, found)
    summary = _summary(first[0], "rows" if form == "comoments" and (holding or found.used < p) else form)
    return Summarised(summary, found)


def summarised_as_factor(scan: Pass, steps: tuple[Step, ...], spec: FitSpec) -> Summarised:
    return summarised(scan, steps, replace(spec, route="svd"), "all")


def _streaming_form(spec: FitSpec) -> Form:
    return "factor" if spec.route == "svd" else "comoments"


def _require_room(rows: int, enough: int, p: int) -> None:
    held = min(rows, enough)
    require_memory(3 * held * p, f"Holding about {held:,} rows of {p:,} features", _WAY_OUT)
    if rows > enough:
        require_memory((4 + 2 * WORKERS) * p * p, f"The covariance of {p:,} features", _WAY_OUT)


def _drained(groups: list[list[Part]]) -> Iterator[list[Part]]:
    while groups:
        yield groups.pop(0)


def _summary(group: list[Part], form: Form) -> Summary:
    with np.errstate(over="ignore", invalid="ignore"):  # Scatter names the column that overflowed
        rows = [rows for rows, _ in group]
        return summarize(rows, _joined_weights(group), factored=form != "comoments", compress=form == "factor")


def _better_multiplied(parts: list[Part], p: int) -> bool:
    """Whether sparse rows are so full that their co-moments will be needed anyway, and would take less room."""
    stored, rows = sum(stored_values(x) for x, _ in parts), sum(len(x) for x, _ in parts)
    return p <= NARROW and rows >= p and stored > max(_FULL * rows * p, p * p, _LEAST_MULTIPLIED)


def _sparse_summary(parts: list[Part], spec: FitSpec) -> Summary:
    rows, weights = [rows for rows, _ in parts], _joined_weights(parts)
    parts.clear()  # so that the blocks can be let go as they are joined
    with np.errstate(over="ignore", invalid="ignore"):
        return summarize_sparse(rows, weights, spec.center)


def _joined_weights(parts: list[Part]) -> Vector | None:
    weights = [weights for _, weights in parts if weights is not None]
    return np.concatenate(weights) if weights else None
