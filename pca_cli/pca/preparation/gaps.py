"""What --missing does: leave a row out, stop, or fill its gaps."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypedDict

import numpy as np

from pca_cli.errors import CellError
from pca_cli.jacobi.arrays import Mask, frozen
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.preparation.filling import Filler, HeldRows, iterative_filler
from pca_cli.pca.preparation.step import Cells, Lesson, Step
from pca_cli.pca.scatter import Levels
from pca_cli.pca.spec import FitSpec, Missing


class _SavedFiller(TypedDict):
    mean: list[float]
    scale: list[float]
    loadings: list[list[float]]
    noise: float
    least: list[float] | None


class _Saved(TypedDict):
    missing: Missing
    filler: _SavedFiller | None


@dataclass(frozen=True, eq=False)
class Gaps(Step):
    """Under `drop`, the gaps stay, and make their rows unusable."""

    method: Missing = "drop"
    filler: Filler | None = None
    saved_form = _Saved

    @classmethod
    def plan(cls, spec: FitSpec, categorical: bool, levels: Levels) -> "Gaps | Lesson[Any]":
        if spec.missing == "mean":
            return Lesson(column_stats, lambda stats: cls("mean", Filler.of_means(stats.mean)))
        if spec.missing == "iterative":
            fill = partial(iterative_filler, spec=spec, levels=levels)
            return Lesson(HeldRows.of, lambda held: cls("iterative", fill(held)))
        return cls(spec.missing)

    def apply(self, cells: Cells) -> Cells:
        if cells.complete:
            return cells
        if self.method == "error" and np.isnan(cells.x).any():
            row, column = np.argwhere(np.isnan(cells.x))[0]
            raise CellError(row, column, "the cell is missing.\nFill it in, or use --missing drop, mean or iterative.")
        return Cells(self.filler.fill(cells.x), True) if self.filler else cells

    def refuses(self, cells: Cells) -> Mask:
        return ~cells.usable & (self.method == "error")

    @property
    def description(self) -> str | None:
        return f"gaps filled ({self.method})" if self.filler else None

    def note(self, rows: str, cells: str, where: str) -> str:
        if not self.filler:
            return f"Left out {rows} with missing cells, in {where}. To fill them, use --missing mean or iterative."
        how = "with the columns' means" if self.method == "mean" else "by iterative PCA"
        return f"Filled {cells} in {rows} {how}: {where}."

    @classmethod
    def save(cls, step: Self | None) -> dict[str, Any]:
        assert step
        filler = step.filler and {key: getattr(step.filler, key) for key in _SavedFiller.__annotations__}
        return {"missing": step.method, "filler": filler}

    @classmethod
    def load(cls, saved: _Saved, width: int) -> Self:
        if ((found := saved["filler"]) is None) == (saved["missing"] in ("mean", "iterative")):
            raise ValueError("filling needs a filler")
        if found is None:
            return cls(saved["missing"])
        least = found["least"]
        vectors = [found["mean"], found["scale"], *found["loadings"], *([] if least is None else [least])]
        if any(len(vector) != width for vector in vectors):
            raise ValueError("the filler needs one entry for each column")
        if min(found["scale"]) <= 0 or (found["loadings"] and found["noise"] <= 0):
            raise ValueError("the filler's scales and noise must be positive")
        mean, scale, loadings = frozen(found["mean"]), frozen(found["scale"]), frozen(found["loadings"])
        floor = None if least is None else frozen(least)
        return cls(saved["missing"], Filler(mean, scale, loadings.reshape(-1, width), found["noise"], floor))


def column_stats(cells: Cells, weights: Any) -> ColumnStats:
    return ColumnStats.of(cells.x, weights)
