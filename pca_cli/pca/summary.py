"""All that PCA needs of any number of rows, in a form that two sets of rows can merge."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import cast

import numpy as np

from pca_cli.jacobi.arrays import Mask, Matrix, Vector
from pca_cli.pca.centred_sparse import CentredSparse

# Up to this many cells are summed in one fixed order, so that how a file was saved changes not even the last bit.
SMALL_TABLE = 2**15
_SLAB_CELLS = 2**16  # half a megabyte, which stays in a core's own cache between centring and multiplying
_SLAB_ROWS = 2048  # or 3p if that is fewer. With less, adding up the p × p products would cost more than making them


@dataclass(frozen=True, eq=False)
class Summary:
    """The count, the mean and the co-moments X̃ᵀX̃ of some rows.

    When `factored`, `matrix` is not the co-moments but an F with FᵀF = X̃ᵀX̃: the centred rows themselves while
    they are few, and their triangular factor R once they outnumber the columns.
    """

    count: int
    weight: float
    origin: Vector  # a row of the data. The mean is kept relative to it, so a large offset costs no digits
    offset: Vector
    varies: Mask  # tells a constant column from one whose squares underflow
    matrix: Matrix
    factored: bool
    whole_weights: bool = True

    @property
    def mean(self) -> Vector:
        return self.origin + self.offset

    @property
    def squares(self) -> Vector:
        """The diagonal of the co-moments."""
        if isinstance(self.matrix, CentredSparse):
            return self.matrix.squares
        return np.einsum("ij,ij->j", self.matrix, self.matrix) if self.factored else np.diag(self.matrix)

    def merge(self, other: "Summary") -> "Summary":
        """The summary of both sets of rows. Chan, Golub & LeVeque, 1979."""
        if self.factored != other.factored:
            return self.multiplied().merge(other.multiplied())
        weight = self.weight + other.weight
        shift = (other.origin - self.origin) + (other.offset - self.offset)
        between = np.sqrt(self.weight * other.weight / weight) * shift
        if self.factored:
            matrix = _compress(np.vstack([self.matrix, other.matrix, between]))
        else:
            matrix = np.outer(between, between)
            matrix += self.matrix
            matrix += other.matrix
        return Summary(
            count=self.count + other.count,
            weight=weight,
            origin=self.origin,
            offset=self.offset + other.weight / weight * shift,
            varies=self.varies | other.varies | (shift != 0),
            matrix=matrix,
            factored=self.factored,
            whole_weights=self.whole_weights and other.whole_weights,
        )

    def as_frequencies(self) -> "Summary":
        """Weights that are not whole numbers count no rows. They are relative, and so are made to sum to n."""
        if self.whole_weights:
            return self
        gain = self.count / self.weight
        return replace(self, weight=float(self.count), matrix=self.matrix * (np.sqrt(gain) if self.factored else gain))

    @np.errstate(over="ignore", invalid="ignore")
    def multiplied(self) -> "Summary":
        if isinstance(self.matrix, CentredSparse) and self.count >= len(self.origin):
            return replace(self, matrix=self.matrix.inner_products(), factored=False)
        x = np.asarray(self.matrix)
        return replace(self, matrix=x.T @ x, factored=False) if self.factored else self

    def uncentred(self) -> "Summary":
        """The same rows measured from zero: XᵀX = X̃ᵀX̃ + n·x̄x̄ᵀ."""
        if not self.mean.any():
            return self
        row, zero = np.sqrt(self.weight) * self.mean, np.zeros_like(self.origin)
        matrix = _compress(np.vstack([self.matrix, row])) if self.factored else self.matrix + np.outer(row, row)
        return replace(self, origin=zero, offset=zero, varies=self.varies | (row != 0), matrix=matrix)


@np.errstate(over="ignore", invalid="ignore")  # Scatter names the column that overflowed
def merged(ours: Summary | None, theirs: Summary | None) -> Summary | None:
    """None stands for no rows."""
    return ours.merge(theirs) if ours and theirs else ours or theirs


def summarize(
    parts: list[Matrix], weights: Vector | None = None, *, factored: bool = False, compress: bool = True
) -> Summary:
    """Summarise the rows of `parts`, which are finite and not all empty. Weights are positive.

    With `compress` off, a factored summary keeps its centred rows however many they are.
    """
    origin = next(part[0] for part in parts if len(part)).astype(np.float64)
    n, p = sum(map(len, parts)), len(origin)
    if weights is None and not factored and n * p > SMALL_TABLE and (summary := _in_one_pass(parts, origin)):
        return summary
    x = np.empty((n, p), order="F" if n * p <= SMALL_TABLE or parts[0].flags.f_contiguous else "C")
    start = 0
    for part in parts:
        np.subtract(part, origin, out=x[start : start + len(part)])
        start += len(part)
    w = np.ones(len(x)) if weights is None else weights
    offset = w @ x / w.sum()
    varies = offset != 0
    varies[~varies] = x[:, ~varies].any(axis=0)
    x -= offset
    if weights is not None:
        x *= np.sqrt(weights)[:, None]
    matrix = x.T @ x if not factored else _compress(x) if compress else x
    whole = weights is None or bool((weights == np.floor(weights)).all())
    return Summary(len(x), float(w.sum()), origin, offset, varies, matrix, factored, whole)


def summarize_sparse(parts: list[Matrix], weights: Vector | None, center: bool) -> Summary:
    """The stored values stand as the factor. Without `center` they are measured from zero. It empties `parts`."""
    factor, origin = CentredSparse.of(parts, weights, center)
    n, whole = len(factor), weights is None or bool((weights == np.floor(weights)).all())
    weight = float(n if weights is None else weights.sum())
    return Summary(n, weight, origin, factor.m, factor.squares > 0, cast(Matrix, factor), True, whole)


def _in_one_pass(parts: list[Matrix], row: Vector) -> Summary | None:
    """Co-moments about a guess at the mean, less n·ddᵀ for the guess's error d, with no centred copy of the whole.

    None where that subtraction would cancel more than one bit, or where squares have left a double's range.
    """
    n, p = sum(map(len, parts)), len(row)
    some = np.concatenate([part[:: n // 64 + 1] for part in parts])
    origin = row + (some - row).mean(axis=0)  # exact for a constant column
    matrix, sums = np.zeros((p, p)), np.zeros(p)
    for _, x in centred_slabs(parts, origin):
        matrix += x.T @ x
        sums += np.ones(len(x)) @ x
    squares, offset = np.diag(matrix), sums / n
    varies = squares > 0
    if not (2 * n * offset**2 <= squares).all() or not np.isfinite(squares).all():
        return None
    if not varies.all() and any((part[:, ~varies] != origin[~varies]).any() for part in parts):
        return None
    matrix -= np.outer(np.sqrt(n) * offset, np.sqrt(n) * offset)
    return Summary(n, float(n), origin, offset, varies, matrix, False)


def centred_slabs(parts: list[Matrix], origin: Vector) -> Iterator[tuple[int, Matrix]]:
    """Each slab's first row within its part, and its rows less `origin`. One buffer holds them all in turn."""
    p, by_column = len(origin), parts[0].strides[0] < parts[0].strides[1]
    height = min(max(_SLAB_CELLS // p, min(3 * p, _SLAB_ROWS, 32 * _SLAB_CELLS // p), 1), max(map(len, parts)))
    buffer = np.empty((height, p), order="F" if by_column else "C")
    # numpy pays for each row that it starts on, so short rows are subtracted from as one long one.
    repeated = origin if by_column or height * p > _SLAB_CELLS else np.tile(origin, (height, 1))
    for part in parts:
        for start in range(0, len(part), height):
            rows = part[start : start + height]
            yield start, np.subtract(rows, repeated[: len(rows)] if repeated.ndim > 1 else origin, buffer[: len(rows)])


def _compress(factor: Matrix) -> Matrix:
    """R of a tall factor, by Householder QR: it has the same column inner products."""
    n, p = factor.shape
    if n <= p:
        return factor
    # LAPACK is several times faster on slabs that fit the cache than on one tall matrix.
    slab = max(8 * p, 2**15 // p)
    if n >= 2 * slab:
        whole = n - n % slab
        tops = triangle(factor[:whole].reshape(-1, slab, p))
        return _compress(np.vstack([tops.reshape(-1, p), factor[whole:]]))
    return triangle(factor)


def triangle(a: Matrix) -> Matrix:
    """R of A = Q·R."""
    if isinstance(a, CentredSparse):
        return reduce(lambda r, slab: _compress(np.vstack([r, slab])), a.slabs(), np.empty((0, a.shape[1])))
    return np.asarray(np.linalg.qr(a, mode="r"))
