"""How a fitted row would look to a fit of all the others, without fitting again.

Leaving a row z out of the co-moments diag(L) is a change of rank one. The new eigenvalues μ are the roots of
Σ zᵢ²/(Lᵢ − μ) = 1, and the new axes lie along z/(L − μ). Bunch, Nielsen & Sorensen, 1978.
"""

import numpy as np

from pca_cli.jacobi.arrays import Indices, Matrix, Vector

_STEPS = 7  # convergence is quadratic
_SINGLE, _GROUPS = 12, 24  # past the k-th, so many eigenvalues count one by one, and the rest in so many groups
_WIDEST = 1e8  # over the (k + 1)-th. A larger eigenvalue acts no differently, and would cost Q its digits
_APART = 1e-7  # equal eigenvalues are moved this far apart, so that each root has an interval
_INSIDE = 1e-13  # of its interval: how near a root may come to a pole
_CELLS = 2**17  # worked on at once, to stay in the cache


def group_starts(count: int, k: int) -> Indices:
    """Where each group of eigenvalues starts. Those far below the k-th act alike, so they can share one term."""
    single = min(count, k + _SINGLE)
    grouped = k + np.geomspace(_SINGLE, count - k, _GROUPS, endpoint=False).astype(int) if count > single else []
    return np.unique(np.append(np.arange(single), grouped)).astype(np.intp)


def left_out(leverages: Matrix, values: Vector, k: int) -> tuple[Matrix, Vector]:
    """Each row's score²/μ on the k axes of the other rows, and its squared distance from them.

    `values` is L, falling, with more than k positive entries. `leverages` is z²/L, with a row for each row.
    """
    unit = values[k]
    values = np.minimum(values / unit, _WIDEST) * (1 + _APART * (k - np.arange(len(values))))
    parts = np.array_split(leverages, 1 + leverages.size * k // _CELLS)
    terms, q = zip(*(_solved(np.maximum(part, _INSIDE**2) * values, values, k) for part in parts), strict=True)
    return np.concatenate(terms), unit * np.concatenate(q)


def _solved(squares: Matrix, values: Vector, k: int) -> tuple[Matrix, Vector]:
    """Root j is Lⱼ − drop, above Lⱼ₊₁. Each step stands one pole in for all those on either side of it."""
    gap, offsets = values[:k] - values[1 : k + 1], values - values[:k, None]
    upper = (np.arange(len(values)) <= np.arange(k)[:, None]).astype(float)
    drop = np.tile(gap / 2, (len(squares), 1))
    for step in range(_STEPS + 1):
        inverse = 1 / (offsets + drop[..., None])
        terms = squares[:, None, :] * inverse
        total, slopes = terms.sum(axis=2), terms * inverse
        if step == _STEPS:
            break
        a = np.einsum("ijl,jl->ij", slopes, upper) * drop**2
        b = np.einsum("ijl,jl->ij", slopes, 1 - upper) * (gap - drop) ** 2
        # a/drop − b/(gap − drop) = c
        c = 1 - total + a / drop - b / (gap - drop)
        middle = a + b + c * gap
        root = np.sqrt(np.maximum(middle**2 - 4 * a * c * gap, 0))
        drop = np.clip(2 * a * gap / np.maximum(middle + root, _INSIDE**4), _INSIDE * gap, (1 - _INSIDE) * gap)
    along = total / slopes.sum(axis=2)
    left = 1 - np.einsum("ij,ijl->il", along, inverse)
    return along * total / (values[:k] - drop), np.einsum("il,il->i", squares, left**2)
