"""What became of a fit's rows, and what a reader should be told of that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Vector
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.notes import rulers
from pca_cli.pca.preparation.gaps import Gaps
from pca_cli.pca.preparation.sequence import Preparation
from pca_cli.pca.preparation.step import Cells
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import falling
from pca_cli.sparse_block import SparseBlock
from pca_cli.wording import counted, listed
from pca_cli.workflow.passes import Prepared, counts

_UNEQUAL_TOTALS = 2  # the ratio of the largest row total to the smallest
_SAMPLE_CELLS = 2**18  # enough to see a column that dwarfs the others


@dataclass(frozen=True)
class RowCounts:
    gaps: Vector  # missing cells in each column, numbers and then categories
    rows: int = 0
    excluded: int = 0
    with_gaps: int = 0
    unusable: int = 0
    used: int = 0
    weight: float = 0.0  # of the used rows, as it was read
    totals: tuple[float, float] = (np.inf, -np.inf)  # the least and the most of a row, where that matters
    raw_variances: Vector | None = None  # of the first rows, where --normalize would hide them

    @classmethod
    def none(cls, preparation: Preparation) -> "RowCounts":
        return cls(np.zeros(len(preparation.columns) + len(preparation.categorical)))

    @classmethod
    def of(cls, prepared: Prepared, raw: Cells, spec: FitSpec) -> "RowCounts":
        batch, offered, used = prepared.batch, counts(prepared.batch), np.count_nonzero(prepared.fitted)
        found = cls(
            gaps=np.zeros(raw.x.shape[1] + len(raw.categories)),
            rows=len(batch),
            excluded=0 if batch.excluded is None else int(batch.excluded.sum()),
            unusable=int(np.count_nonzero(offered) - used),
            used=int(used),
            weight=float(used if prepared.weights is None else prepared.weights.sum()),
        )
        if (gaps := raw.gaps()) is not None:
            gaps &= offered[:, None]
            found = replace(found, gaps=gaps.sum(axis=0), with_gaps=int(gaps.any(axis=1).sum()))
        if used and spec.log2 and not spec.normalize:
            sums = (raw.x.stored.sum(axis=1) if isinstance(raw.x, SparseBlock) else np.nansum(raw.x, axis=1))[
                prepared.fitted
            ]
            found = replace(found, totals=(sums.min(), sums.max()))
        if used > 1 and spec.normalize and not spec.log2 and batch.start == 0:
            rows = np.flatnonzero(prepared.fitted)[: _SAMPLE_CELLS // max(raw.x.shape[1], 1) + 2]
            found = replace(found, raw_variances=ColumnStats.of(raw.x[rows]).variance())
        return found

    def merge(self, other: "RowCounts") -> "RowCounts":
        return RowCounts(
            gaps=self.gaps + other.gaps,
            rows=self.rows + other.rows,
            excluded=self.excluded + other.excluded,
            with_gaps=self.with_gaps + other.with_gaps,
            unusable=self.unusable + other.unusable,
            used=self.used + other.used,
            weight=self.weight + other.weight,
            totals=(min(self.totals[0], other.totals[0]), max(self.totals[1], other.totals[1])),
            raw_variances=other.raw_variances if self.raw_variances is None else self.raw_variances,
        )

    @property
    def skipped(self) -> int:
        return self.rows - self.excluded - self.used

    def check(self, source: str, preparation: Preparation, spec: FitSpec) -> None:
        offered = self.used + self.unusable
        if spec.missing == "drop" and 2 * self.with_gaps > offered:
            raise DataError(
                f"{source}: {self.with_gaps:,} of {counted(offered, 'row')} have a missing cell, and leaving "
                f"them out would lose more than half. The most are missing in {self._worst_gaps(preparation)}.\n"
                "Leave those columns out with --exclude, or fill the gaps with --missing mean or --missing iterative."
            )
        if self.used < 2:
            of = f" of {self.rows:,}" if self.rows > self.used else ""
            raise DataError(
                f"{source} has {counted(self.used, 'usable row')}{of}.\nPCA needs at least two rows of numbers."
            )

    def notes(self, preparation: Preparation, spec: FitSpec) -> Iterator[str]:
        gaps = preparation.step(Gaps) or Gaps()
        if self.with_gaps:
            cells = counted(int(self.gaps.sum()), "missing cell")
            yield gaps.note(counted(self.with_gaps, "row"), cells, self._worst_gaps(preparation))
        if flat := self.unusable - (0 if gaps.filler else self.with_gaps):
            yield f"Left out {counted(flat, 'row')} of size zero, which --normalize {spec.normalize} cannot scale."
        if weightless := self.skipped - self.unusable:
            yield f"Left out {counted(weightless, 'row')} whose weight is zero or missing."
        if self.excluded:
            yield f"--exclude-rows kept {counted(self.excluded, 'row')} out of the fit."
        least, most = self.totals
        if least >= 0 and most > _UNEQUAL_TOTALS * least:
            yield (
                f"The row totals run from {least:,.6g} to {most:,.6g}. If these are counts, PC1 will mostly show that "
                "depth: use --normalize total."
            )
        if self.raw_variances is not None and (found := rulers(self.raw_variances, preparation.columns)):
            yield (
                f"Before --normalize, {found} of the variance, and so will distort every row. To leave out a column "
                "that is unlike the rest, use --exclude."
            )

    def _worst_gaps(self, preparation: Preparation) -> str:
        names, worst = (*preparation.columns, *preparation.categorical), falling(self.gaps)
        return listed([f"{names[j]} ({self.gaps[j]:,.0f})" for j in worst[: np.count_nonzero(self.gaps)]], 5)
