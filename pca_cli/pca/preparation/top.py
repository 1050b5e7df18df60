"""--top: only the features that vary most."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self, TypedDict

import numpy as np

from pca_cli.jacobi.arrays import Indices, Vector
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.preparation.step import Cells, Lesson, Step
from pca_cli.pca.scatter import Levels
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import falling
from pca_cli.sparse_block import SparseBlock


class _Saved(TypedDict):
    top: list[int] | None


@dataclass(frozen=True, eq=False)
class Top(Step):
    kept: tuple[int, ...]
    among: int
    numbers_only, saved_form = True, _Saved

    @classmethod
    def plan(cls, spec: FitSpec, categorical: bool, levels: Levels) -> Lesson[ColumnStats] | None:
        return Lesson(_of_usable_rows, partial(cls._of, spec.top, levels)) if spec.top else None

    @classmethod
    def _of(cls, count: int, levels: Levels, stats: ColumnStats) -> Self | None:
        variances = stats.variance()[: len(stats.mean) - levels.count]
        kept = tuple(np.sort(falling(variances)[:count]).tolist())
        return cls(kept, len(variances)) if count < len(variances) else None

    @cached_property
    def _columns(self) -> Indices:
        return np.array(self.kept, np.intp)

    def apply(self, cells: Cells) -> Cells:
        x = cells.x[:, self._columns]
        if not cells.complete and not isinstance(x, SparseBlock):  # a gap in a column that goes still costs the row
            x[~cells.usable] = np.nan
        return Cells(x, cells.complete)

    def names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(names[j] for j in self.kept)

    @property
    def description(self) -> str:
        return f"top {len(self.kept):,} of {self.among:,} by variance"

    @classmethod
    def save(cls, step: Self | None) -> dict[str, Any]:
        return {"top": step and step.kept}

    @classmethod
    def load(cls, saved: _Saved, width: int) -> Self | None:
        if (kept := saved["top"]) is None:
            return None
        if not (len(set(kept)) == len(kept) > 0 and min(kept) >= 0 and max(kept) < width):
            raise ValueError("`top` must list columns")
        return cls(tuple(kept), width)


def _of_usable_rows(cells: Cells, weights: Vector | None) -> ColumnStats:
    usable = cells.usable
    return ColumnStats.of(cells.take(usable).x, None if weights is None else weights[usable])
