"""An array of numbers as a table, past the reader: every column is a feature, and each batch is a view."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.pca.model import Model
from pca_cli.tables.batch import Batch
from pca_cli.tables.spec import Input, ReadSpec, SelectSpec
from pca_cli.workflow.threads import in_threads

_CELLS = 2**20  # in a batch: enough to repay handing it to a thread
_LEAST_ROWS = 256
_ROWS_FOR_A_FEATURE = 8  # in a batch, or merging its p × p summary would cost as much as making it


@lru_cache(4)
def numbered(width: int) -> tuple[str, ...]:
    return tuple([f"col{j}" for j in range(1, width + 1)])


@dataclass(frozen=True, eq=False)
class ArrayTable:
    """It answers as a confirmed `Table` does."""

    values: Matrix
    features: tuple[str, ...]
    named: bool = False

    name: ClassVar[str] = "the array"
    select: ClassVar[SelectSpec] = SelectSpec()
    carried = na = notes = tuple[str, ...]()
    categorical = supplementary = supplementary_numbers = descriptions = tuple[int, ...]()
    row_names = None
    transposed = costly = sparse = False

    @classmethod
    def of(cls, data: Input) -> "ArrayTable | None":
        """None where the data is no plain array, or an option calls for the reader."""
        x = data.data[0] if len(data.data) == 1 else None
        if not (is_plain_array(x) and data.reading == ReadSpec() and replace(data.select, matrix=None) == cls.select):
            return None
        assert isinstance(x, np.ndarray)
        return cls(x, numbered(x.shape[1]))

    @property
    def names(self) -> tuple[str, ...]:
        return self.features

    @property
    def rows(self) -> int:
        return len(self.values)

    @property
    def float32(self) -> bool:
        return self.values.dtype == np.float32

    @property
    def tiny(self) -> bool:
        return self.values.size <= _CELLS or self.rows < len(self.features)

    def batches(self) -> Iterator[Batch]:
        step = max(self.rows if self.tiny else _CELLS // len(self.features), _ROWS_FOR_A_FEATURE * len(self.features))
        for start in range(0, self.rows, step):
            x, complete = without_infinities(self.values[start : start + step])
            lines, share = range(start + 1, start + len(x) + 1), (start + len(x)) / self.rows
            yield Batch(start, x, complete, x[:, :0], None, None, None, f"{self.name}, row", lines, share)

    def find_carried(self, item: str, option: str) -> int:
        raise DataError(f'{option}: "{item}" is fitted, not carried.\nCarry it with --exclude.')


def is_plain_array(data: object) -> bool:
    if not isinstance(data, np.ndarray) or type(data) not in (np.ndarray, np.memmap):
        return False
    return data.ndim == 2 and data.shape[1] > 0 and data.dtype.kind in "fiub" and data.dtype.isnative


def scores_of_array(model: Model, x: Matrix) -> Matrix | None:
    """The direct way. None where a step or a cell needs a pass of the usual kind."""
    if not model.preparation.changes_nothing or x.dtype.kind != "f":
        return None
    z, step = np.empty((len(x), model.k)), max(_CELLS // x.shape[1], _LEAST_ROWS)

    @np.errstate(over="ignore", invalid="ignore")
    def all_finite(start: int) -> bool:
        scores = model.scores(x[start : start + step], z[start : start + step])
        return math.isfinite(np.vdot(scores, scores))  # a cell that is not finite spreads to its row's scores

    starts = range(0, len(x), step)
    return z if all(in_threads(all_finite, starts) if len(starts) > 1 else map(all_finite, starts)) else None


def without_infinities(x: Matrix) -> tuple[Matrix, bool]:
    """As floats, with NaN for each cell that is not finite; and whether there is none."""
    if x.dtype not in (np.float32, np.float64):
        x = x.astype(np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        # One product looks at every cell, and allocates nothing.
        flat = x.ravel("K") if x.flags.forc else None
        if np.isfinite(x.sum() if flat is None else flat @ flat):
            return x, True
    finite = np.isfinite(x)
    return (x, True) if finite.all() else (np.where(finite, x, np.nan), False)
