"""Block Lanczos with full reorthogonalisation and thick restarts. Golub & Van Loan, §10.3.6; Wu & Simon, 2000.

Vectors are rows here: a thin block on the left is the product that BLAS does fastest.
"""

from collections.abc import Callable

import numpy as np

from pca_cli import progress
from pca_cli.jacobi.arrays import EPS, Matrix, Vector
from pca_cli.limits import require_memory

_SEED = 0
_RESIDUAL = 1e-10  # ‖Av − λv‖/λ. The eigenvalue's own error is about the square of this
_MOST_RESTARTS = 200


def leading_pairs(
    multiply: Callable[[Matrix], Matrix],
    size: int,
    wanted: Callable[[Vector], int],
    share: float | None,
    width: int,
    room: int,
    restarts: bool,
) -> tuple[Vector, Matrix] | None:
    """Falling estimates of the eigenvalues of A, and the `wanted` number of its eigenvectors, as columns.

    `multiply` gives rows·A, for a positive semidefinite A of trace 1. `share` is the part of that which is sought,
    if any. At most `room` vectors are held. None where the search would not arrive, or might miss a repeated value.
    """
    if room < 2 * width:
        return None
    if restarts:
        require_memory(1.5 * room * size, f"Searching {size:,} dimensions", "Ask for fewer components with -k.")
    random = np.random.default_rng(_SEED)
    q, t = np.empty((room, size)), np.zeros((room, room))
    block = _orthonormal(random.uniform(-1, 1, (width, size)), q[:0], random)[0]
    end, coupled, check_at, last, restarted = 0, 0, 2 * width, (0, np.inf), 0
    while True:
        start, end = end, end + width
        q[start:end], image = block, multiply(block)
        t[start:end, coupled:end] = image @ q[coupled:end].T
        block, r = _orthonormal(image - t[start:end, coupled:end] @ q[coupled:end], q[:end], random)
        coupled, full = start, end + width > room
        if end < check_at and not full:
            continue
        check_at = end + end // 6
        values, y = np.linalg.eigh(t[:end, :end])
        values, y = values[::-1], y[:, ::-1]
        if (k := wanted(values)) >= end:
            # The share that is still lacking needs at least this many more, were each as large as the middle one.
            if full or (share or 0) - values.sum() > (room / 2 - end) * values[end // 2]:
                return None
            continue
        residuals = np.linalg.norm(r.T @ y[start:, :k], axis=0)
        excess = residuals / (_RESIDUAL * abs(values[:k]) + 32 * EPS * values[0])
        progress.report("Finding the leading components", float((excess <= 1).mean()))
        if excess.max() <= 1:
            # A block finds at most `width` copies of a repeated eigenvalue, so more may be hiding.
            repeated = k > width and np.isclose(values[: k - width + 1], values[width - 1 : k], 1e-6, 0).any()
            return None if repeated else (values, (np.ascontiguousarray(y[:, :k].T) @ q[:end]).T)
        if not restarts:
            # Give up early if even three times the present rate of progress would not arrive in time.
            needed, gained = np.log(excess.max()), np.log(last[1] / excess.max())
            if full or (end >= 4 * width and needed * (end - last[0]) > 3 * gained * (room - end)):
                return None
            last = end, excess.max()
        elif full:
            kept = k + (end - k) // 3
            if (restarted := restarted + 1) > _MOST_RESTARTS or kept + 2 * width > room:
                return None
            for columns in np.array_split(q, 16, axis=1):  # in place, a part at a time
                columns[:kept] = y[:, :kept].T @ columns[:end]
            t[:], end, coupled, check_at = 0, kept, 0, kept + kept // 4
            t[range(kept), range(kept)] = values[:kept]


def _orthonormal(block: Matrix, known: Matrix, random: np.random.Generator) -> tuple[Matrix, Matrix]:
    """B and R with block = R·B, where B's rows are orthonormal, and orthogonal to the `known` ones."""
    block, r = _normalised(block)
    while True:
        block, again = _normalised(block - block @ known.T @ known)
        r = r @ again
        # A row that shrank much was mostly rounding noise, which one pass leaves magnified.
        if (shrunk := abs(np.diag(again))).min() > 0.5:
            return block, r
        spent = shrunk < np.sqrt(EPS)  # the space has run out of directions, so it takes new ones
        block[spent] = random.uniform(-1, 1, block[spent].shape) / np.sqrt(block.shape[1])


def _normalised(block: Matrix) -> tuple[Matrix, Matrix]:
    """By Cholesky's method, which is several times faster, where the rows are clearly independent."""
    inner = block @ block.T
    values = np.linalg.eigvalsh(inner)
    if values[0] > 1e-8 * values[-1] > 0:
        lower = np.linalg.cholesky(inner)
        return np.linalg.inv(lower) @ block, np.asarray(lower)
    q, r = np.linalg.qr(block.T)
    return q.T, r.T
