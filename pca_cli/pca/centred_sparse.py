"""X̃ for a sparse table: the stored values, less a rank-one term that is never written out."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from operator import setitem
from typing import Any

import numpy as np

from pca_cli import progress
from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.limits import cores, require_memory
from pca_cli.sparse_block import SparseBlock, stacked, stored_values

LARGEST_SIDE = 10_000  # of a dense problem made from a sparse one. Past it, a whole spectrum takes many minutes
_THREADS = min(cores(), 4)  # scipy's products run on one core each
_SLAB_CELLS = 2**21
_STORED_FOR_A_COLUMN = 100  # in a block. With fewer, adding up the blocks' products costs as much as making them


@dataclass(frozen=True, eq=False)
class CentredSparse:
    """(S − u·mᵀ)·diag(gain), or its transpose. It answers to @, .T and * as the dense matrix would.

    Subtracting m afterwards cancels digits where a column's mean dwarfs its sd, which takes a column that is more
    than half full. So those are stored whole and already centred, at the cost of at most twice their memory.
    """

    blocks: tuple[Any, ...]  # the rows of S, as CSR arrays. Each row is times u
    u: Vector  # the roots of the weights
    m: Vector
    gain: Vector
    sums_of_squares: Vector  # of each column, before the gain
    transposed: bool = False

    __array_ufunc__ = None  # so that an array on the left of @ leaves the product to us

    @classmethod
    def of(cls, parts: list[Any], weights: Vector | None, center: bool) -> tuple["CentredSparse", Vector]:
        """And the origin that `m` is measured from. It empties `parts`, so that no value is held twice."""
        blocks = _blocks(parts)
        n, p = sum(block.shape[0] for block in blocks), blocks[0].shape[1]
        w = np.ones(n) if weights is None else weights
        own = np.split(w, np.cumsum([block.shape[0] for block in blocks])[:-1])
        origin, m = np.zeros(p), np.zeros(p)

        def column_sums(values: Callable[[Any], Any]) -> Vector:
            def of_block(block: Any, w: Vector) -> Any:
                return w @ _with(block, values(block))

            return np.asarray(sum(_each(of_block, blocks, own)))

        if center:
            held = column_sums(lambda block: np.ones(block.nnz))
            m = column_sums(lambda block: block.data) / w.sum()
            if (full := 2 * held > w.sum()).any():
                origin[full] = m[full]
                _each(lambda i: setitem(blocks, i, _shifted(blocks[i], origin)), range(len(blocks)))
                m = column_sums(lambda block: block.data) / w.sum()
        # Σw·(s − m)² = Σw·s² − m²·Σw, in which at most half cancels.
        squares = np.maximum(column_sums(lambda block: block.data**2) - w.sum() * m * m, 0)
        if weights is not None:
            for i, its in enumerate(own):
                blocks[i] = _with(blocks[i], blocks[i].data * np.repeat(np.sqrt(its), np.diff(blocks[i].indptr)))
        return cls(tuple(blocks), np.sqrt(w), m, np.ones(p), squares), origin

    @property
    def shape(self) -> tuple[int, int]:
        return (len(self.m), len(self.u)) if self.transposed else (len(self.u), len(self.m))

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def stored(self) -> int:
        return int(sum(block.nnz for block in self.blocks))

    @property
    def squares(self) -> Vector:
        return self.sums_of_squares * self.gain**2

    @property
    def T(self) -> "CentredSparse":
        return replace(self, transposed=not self.transposed)

    def __mul__(self, gain: Vector | float) -> "CentredSparse":
        return replace(self, gain=self.gain * gain)

    def __rmatmul__(self, rows: Matrix) -> Matrix:
        return (self.T @ rows.T).T

    def __matmul__(self, columns: Matrix) -> Matrix:
        if self.transposed:
            parts = np.split(np.ascontiguousarray(columns), self._edges[1:-1])
            first, *others = _each(lambda block, part: block.T @ part, self.blocks, parts)
            for other in others:
                first += other
            first -= np.outer(self.m, self.u @ columns)
            return np.asarray(np.multiply(first, self.gain[:, None], first))
        v = np.multiply(columns, self.gain[:, None], order="C")
        product = np.concatenate(_each(lambda block: block @ v, self.blocks))
        return np.asarray(np.subtract(product, np.outer(self.u, self.m @ v), product))

    @property
    def _edges(self) -> Any:
        return np.cumsum([0, *(block.shape[0] for block in self.blocks)])

    def row_squares(self) -> Vector:
        shift, squares = self.m * self.gain**2, self.gain**2
        own = np.concatenate([block.power(2) @ squares for block in self.blocks])
        across = np.concatenate([block @ shift for block in self.blocks])
        return np.asarray(own - 2 * self.u * across + self.u**2 * (self.m @ shift))

    def slabs(self) -> Iterator[Matrix]:
        """Dense slabs along the long side: rows of a tall matrix, and the transposed columns of a wide one."""
        (n, p), side = (len(self.u), len(self.m)), min(self.shape)
        if side > LARGEST_SIDE:
            raise DataError(
                f"This needs every component of a sparse table of {n:,} × {p:,}, and the limit for that is a side of "
                f"{LARGEST_SIDE:,}.\nChoose fewer features with --top, or ask fit or transform for a few with -k."
            )
        require_memory(4 * side**2, f"The covariance of {side:,} sparse features", "Choose fewer with --top.")
        step = max(_SLAB_CELLS // side, 256)
        if n < p:
            columns = stacked(self.blocks).T.tocsr()
            for at in (slice(start, start + step) for start in range(0, p, step)):
                progress.report("Multiplying", at.start / p)
                yield (columns[at].toarray() - np.outer(self.m[at], self.u)) * self.gain[at, None]
            return
        edges = self._edges
        for start in range(0, n, step):
            progress.report("Multiplying", start / n)
            slab, u = np.empty((min(step, n - start), p)), self.u[start : start + step]
            for block, first, end in zip(self.blocks, edges, edges[1:], strict=False):
                if (low := max(start, first)) < (high := min(start + step, end)):
                    rows = block if high - low == end - first else block[low - first : high - first]
                    rows.toarray(out=slab[low - start : high - start])
            slab -= self.m if (u == 1).all() else np.outer(u, self.m)
            yield slab if (self.gain == 1).all() else np.multiply(slab, self.gain, slab)

    def inner_products(self) -> Matrix:
        """Of the columns, or of the rows where those are fewer."""
        from scipy.linalg.blas import dsyrk

        total = None
        for slab in self.slabs():
            total = dsyrk(1.0, slab.T, 0.0 if total is None else 1.0, total, overwrite_c=True)
        assert total is not None
        total += np.triu(total, 1).T
        return np.asarray(total.T)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Matrix:
        n, p = len(self.u), len(self.m)
        require_memory(3 * n * p, f"Making {n:,} × {p:,} sparse cells dense", "Choose fewer features with --top.")
        dense = np.concatenate(list(self.slabs()))
        return dense if (n < p) == self.transposed else dense.T

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key]


def _blocks(parts: list[Any]) -> list[Any]:
    """Parts are joined no further than speed needs, since joining holds them twice."""
    sizes = list(map(stored_values, parts))
    enough, blocks = min(_STORED_FOR_A_COLUMN * parts[0].shape[1], sum(sizes) / _THREADS), []
    while parts:
        count = 1 + int(np.searchsorted(np.cumsum(sizes), enough))
        blocks.append(stacked(parts[:count]).astype(np.float64, copy=False))
        del parts[:count], sizes[:count]
    return blocks


def _each(work: Callable[..., Any], *lists: Any) -> list[Any]:
    with ThreadPoolExecutor(_THREADS) as pool:
        return list(pool.map(work, *lists))


def _with(block: Any, values: Vector) -> Any:
    return SparseBlock(block).with_values(values).stored


def _shifted(block: Any, origin: Vector) -> Any:
    """With `origin` taken from every row."""
    columns, n = np.flatnonzero(origin).astype(block.indices.dtype), block.shape[0]
    starts = np.arange(n + 1) * len(columns)
    starts = starts.astype(columns.dtype) if starts[-1] < 2**31 else starts  # or scipy would widen every index
    rows = (np.tile(origin[columns], n), np.tile(columns, n), starts)
    return block - type(block)(rows, shape=block.shape)
