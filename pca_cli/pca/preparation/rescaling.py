"""The steps that need nothing but the row itself: --normalize and --log2."""

from dataclasses import dataclass
from typing import Any, Self, TypedDict

import numpy as np

from pca_cli.errors import CellError
from pca_cli.jacobi.arrays import Mask, Matrix
from pca_cli.pca.preparation.step import Cells, Step
from pca_cli.pca.scatter import Levels
from pca_cli.pca.spec import FitSpec, Normalize

ROW_TOTAL = 1e6


class _SavedNormalizing(TypedDict):
    normalize: Normalize | None


@dataclass(frozen=True)
class Normalizing(Step):
    """Each row over its size. A row of size zero becomes NaN. The size is not kept, so this cannot be undone."""

    kind: Normalize
    numbers_only, saved_form = True, _SavedNormalizing

    @classmethod
    def plan(cls, spec: FitSpec, categorical: bool, levels: Levels) -> Self | None:
        return cls(spec.normalize) if spec.normalize else None

    def apply(self, cells: Cells) -> Cells:
        x = np.asarray(cells.x, dtype=np.float64)
        if self.kind == "snv":
            x = x - x[:, :1]
            x -= x.mean(axis=1, keepdims=True)
        if self.kind == "total":
            size = x.sum(axis=1) / ROW_TOTAL
        else:
            size = np.sqrt(np.einsum("ij,ij->i", x, x) / (max(x.shape[1] - 1, 1) if self.kind == "snv" else 1))
        if np.isinf(size).any():
            row = int(np.argmax(np.isinf(size)))
            raise CellError(row, int(np.argmax(abs(x[row]))), "the row is too large to normalise.\nUse larger units.")
        return Cells(x / np.where(size == 0, np.nan, size)[:, None], cells.complete and bool(size.all()))

    @property
    def description(self) -> str:
        return f"rows normalised ({self.kind})"

    @classmethod
    def save(cls, step: Self | None) -> dict[str, Any]:
        return {"normalize": step and step.kind}

    @classmethod
    def load(cls, saved: _SavedNormalizing, width: int) -> Self | None:
        return cls(saved["normalize"]) if saved["normalize"] else None


class _SavedLog2(TypedDict):
    log2: bool


@dataclass(frozen=True)
class Log2(Step):
    numbers_only, saved_form = True, _SavedLog2

    @classmethod
    def plan(cls, spec: FitSpec, categorical: bool, levels: Levels) -> Self | None:
        return cls() if spec.log2 else None

    def apply(self, cells: Cells) -> Cells:
        if (cells.x <= -1).any():
            row, column = np.argwhere(cells.x <= -1)[0]
            fault = f"{cells.x[row, column]:g} has no log2(x + 1).\nLeave out --log2, or this column with --exclude."
            raise CellError(row, column, fault)
        return Cells(np.log1p(cells.x, dtype=np.float64) / np.log(2), cells.complete)

    def refuses(self, cells: Cells) -> Mask:
        return np.asarray((cells.x <= -1).any(axis=1))

    def undo(self, x: Matrix) -> Matrix:
        restored: Matrix = np.expm1(x * np.log(2))
        return restored

    @property
    def description(self) -> str:
        return "log2(x + 1)"

    @classmethod
    def save(cls, step: Self | None) -> dict[str, Any]:
        return {"log2": step is not None}

    @classmethod
    def load(cls, saved: _SavedLog2, width: int) -> Self | None:
        return cls() if saved["log2"] else None
