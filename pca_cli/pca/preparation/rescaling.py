"""The steps that need nothing but the row itself: --normalize and --log2."""

from dataclasses import dataclass
from typing import Any, Self, TypedDict

import numpy as np

from pca_cli.errors import CellError
from pca_cli.jacobi.arrays import Mask, Matrix, Vector
from pca_cli.pca.preparation.step import Cells, Step
from pca_cli.pca.scatter import Levels
from pca_cli.pca.spec import FitSpec, Normalize
from pca_cli.sparse_block import SparseBlock, dense_for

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
        if isinstance(cells.x, SparseBlock) and self.kind != "snv":
            return self._of_stored(cells.x)
        x = dense_for("--normalize snv", cells.x).astype(np.float64, copy=False)
        if self.kind == "snv":
            x = x - x[:, :1]
            x -= x.mean(axis=1, keepdims=True)
        if self.kind == "total":
            size = x.sum(axis=1) / ROW_TOTAL
        else:
            size = np.sqrt(np.einsum("ij,ij->i", x, x) / (max(x.shape[1] - 1, 1) if self.kind == "snv" else 1))
        _check_sizes(size, x)
        return Cells(x / np.where(size == 0, np.nan, size)[:, None], cells.complete and bool(size.all()))

    def _of_stored(self, x: Any) -> Cells:
        values, ones = x.stored.data.astype(np.float64), np.ones(x.shape[1])
        sums = x.with_values(values if self.kind == "total" else values * values).stored @ ones
        size = sums / ROW_TOTAL if self.kind == "total" else np.sqrt(sums)
        _check_sizes(size, x)
        values /= np.repeat(np.where(size == 0, 1, size), np.diff(x.stored.indptr))
        return Cells(x.with_values(values, size == 0), bool(size.all()))

    @property
    def description(self) -> str:
        return f"rows normalised ({self.kind})"

    @classmethod
    def save(cls, step: Self | None) -> dict[str, Any]:
        return {"normalize": step and step.kind}

    @classmethod
    def load(cls, saved: _SavedNormalizing, width: int) -> Self | None:
        return cls(saved["normalize"]) if saved["normalize"] else None


def _check_sizes(size: Vector, x: Matrix) -> None:
    if np.isinf(size).any():
        row = int(np.argmax(np.isinf(size)))
        raise CellError(row, int(np.argmax(abs(x[row]))), "the row is too large to normalise.\nUse larger units.")


class _SavedLog2(TypedDict):
    log2: bool


@dataclass(frozen=True)
class Log2(Step):
    numbers_only, saved_form = True, _SavedLog2

    @classmethod
    def plan(cls, spec: FitSpec, categorical: bool, levels: Levels) -> Self | None:
        return cls() if spec.log2 else None

    def apply(self, cells: Cells) -> Cells:
        x: Any = cells.x
        values = x.stored.data if isinstance(x, SparseBlock) else x
        if (values <= -1).any():
            row = int(self.refuses(cells).argmax())
            column = int((x[row] <= -1).argmax())
            fault = f"{x[row][column]:g} has no log2(x + 1).\nLeave out --log2, or this column with --exclude."
            raise CellError(row, column, fault)
        logs = np.log1p(values, dtype=np.float64)
        logs /= np.log(2)
        return Cells(logs if values is x else x.with_values(logs), cells.complete)

    def refuses(self, cells: Cells) -> Mask:
        if isinstance(x := cells.x, SparseBlock):
            return np.asarray(x.with_values(1.0 * (x.stored.data <= -1)).stored.sum(axis=1) > 0)
        return np.asarray((x <= -1).any(axis=1))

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
