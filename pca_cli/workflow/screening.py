"""--robust: a table's rows without those that do not follow the bulk. They are left out as --exclude-rows would."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from pca_cli.analysis.robust import LEAST_ROWS, Bulk, find_bulk
from pca_cli.jacobi.arrays import Indices, Mask
from pca_cli.pca.preparation.sequence import Preparation
from pca_cli.pca.preparation.step import M, Step
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.summary import Summary
from pca_cli.tables.batch import Batch
from pca_cli.wording import counted
from pca_cli.workflow.passes import Pass, counts
from pca_cli.workflow.rows import LocalRows, Provenance, Rows
from pca_cli.workflow.sampling import leniently, sampled
from pca_cli.workflow.threads import one_blas_thread

T = TypeVar("T")

_NAMED = 10


@dataclass(frozen=True, eq=False)
class SetAside:
    among: int  # the table's rows
    rows: Indices  # 1-based, rising
    names: tuple[str, ...]  # of the first few, where the rows have names

    def merge(self, other: "SetAside") -> "SetAside":
        rows = np.append(self.rows, self.among + other.rows)
        return SetAside(self.among + other.among, rows, (self.names + other.names)[:_NAMED])


@dataclass(frozen=True)
class _Both(Generic[M]):
    result: M
    set_aside: SetAside

    def merge(self, other: "_Both[M]") -> "_Both[M]":
        return _Both(self.result.merge(other.result), self.set_aside.merge(other.set_aside))


class Screened:
    """`set_aside` is known after a pass."""

    def __init__(self, rows: Rows, steps: tuple[Step, ...], spec: FitSpec, k: int) -> None:
        """`steps` prepare the rows for judging. `k` is the number of components, where `spec` leaves that open."""
        sample = rows.run(partial(sampled, steps=steps))
        x = sample.x if sample.gaps is None else np.where(sample.gaps, np.nan, sample.x)
        wanted = spec.k or (float(spec.variance) if spec.variance else k)
        with one_blas_thread():  # these products are too small to repay waking more, above all on a busy machine
            self._bulk = find_bulk(x, sample.weights, wanted, spec.standardize)
        self._rows, self.steps, self._sampled = rows, steps, len(x)
        self.set_aside = SetAside(0, np.empty(0, np.intp), ())

    @property
    def provenance(self) -> Provenance:
        return self._rows.provenance

    def run(self, work: Callable[[Pass], M], /) -> M:
        if self._bulk is None:
            return self._rows.run(work)
        both = self._rows.run(partial(_on_the_bulk, work=work, steps=self.steps, bulk=self._bulk))
        self.set_aside = both.set_aside
        return both.result

    def corrected(self, summary: Summary) -> Summary:
        """With the variance that normal data loses along with its furthest rows."""
        if self._gain == 1:
            return summary
        return replace(summary, matrix=summary.matrix * self._gain ** (0.5 if summary.factored else 1))

    @property
    def _gain(self) -> float:
        """Indicators are not normal, and their variance is fixed by their shares."""
        if self._bulk is None or not len(self.set_aside.rows) or Preparation((), self.steps).categorical:
            return 1
        return self._bulk.consistency

    def notes(self) -> Iterator[str]:
        found = self.set_aside
        if self._sampled < LEAST_ROWS:
            yield f"With fewer than {LEAST_ROWS} rows there is no bulk to tell outliers from, so all were fitted."
        elif self._bulk is None:
            yield "Most rows are the very same, so the bulk has no spread to tell outliers by, and all were fitted."
        elif count := len(found.rows):
            shown = [str(row) for row in found.rows[:_NAMED]]
            if len(set(found.names)) == len(shown):
                shown = [f"{row} ({name})" for row, name in zip(shown, found.names, strict=True)]
            more = f" and {count - _NAMED:,} more" if count > _NAMED else ""
            gain = f" To allow for that, it multiplies the covariance by {self._gain:.6f}." if self._gain != 1 else ""
            which = ", ".join(shown) + more
            yield f"The robust fit set aside {counted(count, 'row')}, far from the bulk: {which}.{gain}"


def _on_the_bulk(scan: Pass, work: Callable[[Pass], M], steps: tuple[Step, ...], bulk: Bulk) -> _Both[M]:
    preparation, table = Preparation(scan.table.features, steps), scan.table
    parts, names, seen = [np.empty(0, np.intp)], list[str](), 0

    def screened(batch: Batch) -> Batch:
        nonlocal seen
        x, gaps, usable = leniently(preparation, scan.cells(preparation, batch))
        far = counts(batch) & usable & ~bulk.holds(x, gaps)
        seen += len(batch)
        if not len(rows := np.flatnonzero(far)):
            return batch
        parts.append(batch.start + rows + 1)
        if table.row_names is not None and len(names) < _NAMED:
            names.extend(batch.texts(table.row_names, rows[: _NAMED - len(names)]))
        return _excluding(batch, far)

    result = work(Pass(table, map(screened, scan.batches)))
    return _Both(result, SetAside(seen, np.concatenate(parts), tuple(names)))


class Without(LocalRows):
    """Rows that have been passed over, less some that are known by their numbers."""

    def __init__(self, rows: LocalRows, numbers: Indices) -> None:
        super().__init__(rows.table)
        self._rows, self._numbers = rows, numbers

    def run(self, work: Callable[[Pass], T], /) -> T:
        return work(self.again())

    def again(self) -> Pass:
        scan = self._rows.again()
        return Pass(scan.table, (_excluding(batch, among(self._numbers, batch)) for batch in scan.batches))


def among(numbers: Indices, batch: Batch) -> Mask:
    """Which of the batch's rows have one of these rising numbers, from 1."""
    first, end = np.searchsorted(numbers, [batch.start + 1, batch.start + len(batch) + 1])
    mask = np.zeros(len(batch), bool)
    mask[numbers[first:end] - batch.start - 1] = True
    return mask


def _excluding(batch: Batch, rows: Mask) -> Batch:
    return replace(batch, excluded=rows if batch.excluded is None else rows | batch.excluded)
