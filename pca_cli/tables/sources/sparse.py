"""A sparse matrix as a source, in memory or a slice at a time, after any columns that describe its rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
import polars as pl
from scipy import sparse

from pca_cli.errors import DataError, PcaError
from pca_cli.limits import require_memory
from pca_cli.sparse_block import SparseBlock
from pca_cli.tables.sources.arrays import ArraySource, Piece, spans
from pca_cli.tables.sources.source import CellGrid, Parsed, Positions
from pca_cli.tables.spec import NONE, ReadSpec

DENSE_UP_TO = 2**20  # cells. So small a table goes the dense way, where every method applies
_VALUES_IN_PIECE, _ROWS_IN_PIECE = 2**19, 2048
_FOR_A_NAME = 40  # doubles' worth of memory that a column takes, with its name and its figures


class RowSlices(Protocol):
    """A CSR array, or a file that can give slices of one."""

    shape: tuple[int, int]
    dtype: Any
    indptr: Any

    def __getitem__(self, rows: slice, /) -> Any: ...


@contextmanager
def blamed_on(name: str, kind: str) -> Iterator[None]:
    """The formats' libraries say what is wrong with a file in exceptions of many types."""
    try:
        yield
    except (PcaError, MemoryError):
        raise
    except Exception as error:
        reason = (str(error).strip("'\"") or type(error).__name__).splitlines()[0].rstrip(".")
        raise DataError(f"{name} is damaged or cut off, as {kind}: {reason}.\nFetch or write it again.") from None


def require_room(name: str, rows: int, columns: int, stored: int) -> None:
    """By what a file's header claims, before any of it is read."""
    if min(rows, columns) < 1:
        raise DataError(
            f"{name} has {rows:,} rows and {columns:,} columns.\nA table needs at least two rows of numbers."
        )
    job = f"{name}, with {rows:,} × {columns:,} cells and {stored:,} stored values,"
    require_memory(2 * rows + _FOR_A_NAME * columns + 3 * stored, job, "Check its header, or take a part of it.")


def checked(matrix: Any) -> Any:
    """As CSR, with repeated entries summed. scipy trusts the indices, and would read outside its arrays."""
    if matrix.format in ("csr", "csc", "bsr"):
        matrix = type(matrix)((matrix.data, matrix.indices, matrix.indptr), shape=matrix.shape)
        matrix.check_format(full_check=True)
    found = sparse.csr_array(matrix)
    if not found.has_canonical_format:
        found = found.astype(np.result_type(found.dtype, np.float32) if found.dtype.kind == "f" else np.float64)
        found.sum_duplicates()
    return found


class SparseSource(ArraySource):
    sparse = True

    def __init__(
        self,
        matrix: RowSlices,
        name: str,
        spec: ReadSpec,
        kind: str,
        header: Sequence[str] | None = None,
        labels: Sequence[pl.Series] = (),
    ) -> None:
        if len(matrix.shape) != 2 or matrix.dtype.kind not in "fiub" or not matrix.shape[1]:
            raise DataError(f"{name} has shape {matrix.shape} and type {matrix.dtype}.\nA table is 2-D, and real.")
        super().__init__(np.broadcast_to(np.zeros((), matrix.dtype), matrix.shape), name, header, labels)
        self._matrix, self._kind, self.annotations = matrix, kind, len(labels)
        self.sparse = matrix.shape[0] * matrix.shape[1] > DENSE_UP_TO
        self._has_codes = bool(set(spec.na) - {NONE})

    def _stored(self, rows: range) -> Any:
        with blamed_on(self.name, self._kind):
            part = self._matrix[rows.start : rows.stop]
        return part if part.dtype.kind == "f" and part.dtype.itemsize >= 4 else part.astype(np.float64)

    def _read(self, rows: range) -> np.ndarray:
        return np.asarray(self._stored(rows).toarray())

    def pieces(self) -> Iterator[Any]:
        start, ends = 0, self._matrix.indptr
        while start < self._rows:
            most = int(np.searchsorted(ends, int(ends[start]) + _VALUES_IN_PIECE))
            rows = range(start, min(max(most, start + 1), start + _ROWS_IN_PIECE, self._rows))
            part, start, self._done = self._stored(rows), rows.stop, rows.stop
            if self.sparse and not self._has_codes and np.isfinite(part.data).all():
                yield rows, SparseBlock(part)
            else:  # a missing cell needs the dense way, a few rows at a time
                for some in spans(len(rows), self.width):
                    yield rows[some.start : some.stop], part[some.start : some.stop].toarray()

    def grid(self, piece: Piece) -> CellGrid:
        return super().grid((piece[0], np.asarray(piece[1])))

    def fast(self, piece: Piece, numeric: Positions, text: Positions) -> Parsed | None:
        rows, block = piece
        if not isinstance(block, SparseBlock) or not len(own := np.flatnonzero(numeric < self._first)):
            return super().fast(piece, numeric, text)
        # Weights and supplementary numbers come from the labels, and join the block as columns that may have gaps.
        labels = [self._labels[j][rows.start : rows.stop] for j in numeric[own].tolist()]
        if not all(column.dtype.is_numeric() for column in labels):
            return None
        joined = sparse.hstack([block.stored, np.column_stack([c.cast(pl.Float64).to_numpy() for c in labels])], "csr")
        places = numeric - self._first
        places[own] = block.shape[1] + np.arange(len(own))
        values: Any = SparseBlock(joined[:, places])
        return Parsed(values, self.carried(piece, text), range(rows.start + 1, rows.stop + 1))

    def facts(self) -> dict[str, str]:
        stored, cells = int(self._matrix.indptr[-1]), self._rows * self._values.shape[1]
        return {"format": self._kind, "stored values": f"{stored:,}, or {stored / max(cells, 1):.2%} of the cells"}


def from_python(matrix: Any, spec: ReadSpec) -> SparseSource:
    with blamed_on("the sparse array", "a scipy array"):
        found = checked(matrix) if matrix.ndim == 2 else matrix
    return SparseSource(found, "the sparse array", spec, f"sparse array of {matrix.dtype}")
