"""Some rows of a sparse table. They stand where an array of rows would, and are dense only to code that insists."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from pca_cli.errors import UsageError
from pca_cli.limits import require_memory

# Up to this many features, a batch can be dense for a moment, and so every method applies.
NARROW = 5000


@dataclass(frozen=True, eq=False)
class SparseBlock(NDArrayOperatorsMixin):
    stored: Any  # a scipy CSR array of finite numbers, with no entry stored twice
    void: NDArray[np.bool_] | None = None  # the rows that cannot be used, which stand for rows of NaN

    ndim = 2

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.stored.shape
        return rows, columns

    @property
    def dtype(self) -> np.dtype[Any]:
        kind: np.dtype[Any] = self.stored.dtype
        return kind

    @property
    def nbytes(self) -> int:
        return int(self.stored.data.nbytes + self.stored.indices.nbytes + self.stored.indptr.nbytes)

    @property
    def usable(self) -> NDArray[np.bool_]:
        return np.ones(len(self), bool) if self.void is None else ~self.void

    def __len__(self) -> int:
        return self.shape[0]

    def with_values(self, values: NDArray[np.float64], void: NDArray[np.bool_] | None = None) -> "SparseBlock":
        """The same cells, with other values."""
        stored = type(self.stored)((values, self.stored.indices, self.stored.indptr), shape=self.shape)
        return SparseBlock(stored, self.void if void is None or not void.any() else void | ~self.usable)

    def __getitem__(self, key: Any) -> Any:
        """One row or one column comes dense."""
        rows, columns = key if isinstance(key, tuple) else (key, slice(None))
        if isinstance(rows, int | np.integer):
            return np.asarray(self[[rows], columns])[0]
        if isinstance(columns, int | np.integer):
            return np.asarray(self[rows, [columns]])[:, 0]
        stored = self.stored if _is_all(rows, len(self)) else self.stored[rows]
        if isinstance(columns, slice) and not range(self.shape[1])[columns]:
            return np.empty((stored.shape[0], 0))
        void = None if self.void is None or not self.void[rows].any() else self.void[rows]
        return SparseBlock(stored if _is_all(columns, self.shape[1]) else stored[:, columns], void)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        rows, columns = self.shape
        job = f"Making {rows:,} rows of {columns:,} sparse features dense"
        require_memory(2 * rows * columns, job, "Choose fewer features with --top or --columns.")
        dense: NDArray[Any] = self.stored.astype(dtype or self.dtype, copy=False).toarray()
        if self.void is not None:
            dense[self.void] = np.nan
        return dense

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*(np.asarray(x) if isinstance(x, SparseBlock) else x for x in inputs), **options)


def _is_all(index: object, count: int) -> bool:
    return isinstance(index, slice) and range(count)[index] == range(count)


def is_wide_sparse(x: object) -> bool:
    return isinstance(x, SparseBlock) and x.shape[1] > NARROW


def stored_values(x: Any) -> int:
    return int(x.stored.nnz if isinstance(x, SparseBlock) else x.size)


def dense_for(option: str, x: Any) -> Any:
    """For a method that works on every cell."""
    if is_wide_sparse(x):
        raise UsageError(
            f"{option} works on every cell, and this sparse table has {x.shape[1]:,} features.\n"
            f"Leave it out, or choose at most {NARROW:,} with --columns."
        )
    return np.asarray(x)


def stacked(parts: Sequence[Any]) -> Any:
    """Blocks or arrays of rows, as one CSR array."""
    from scipy import sparse

    blocks = [part.stored if isinstance(part, SparseBlock) else sparse.csr_array(part) for part in parts]
    return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csr")
