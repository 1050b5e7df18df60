"""Which pairs (p, q), p < q, a round rotates. Each order yields steps of disjoint pairs."""

from collections.abc import Iterator

import numpy as np

from pca_cli.jacobi.arrays import Indices, Mask, Matrix

Step = tuple[Indices, Indices]


def largest(off: Matrix, unfinished: Mask) -> Iterator[Step]:
    """One step: the unfinished pair of largest magnitude. A tie goes to the first in row order."""
    p, q = np.unravel_index([np.argmax(np.where(unfinished, off, 0))], off.shape)
    yield p, q


def among(unfinished: Mask) -> Iterator[Step]:
    """The same sweep as `cyclic`, over these pairs alone."""
    p, q = np.nonzero(unfinished)
    steps = (p + q - 1) % len(unfinished)
    order = np.argsort(steps, kind="stable")
    for pairs in np.split(order, np.flatnonzero(np.diff(steps[order])) + 1):
        yield p[pairs], q[pairs]


def cyclic(size: int) -> Iterator[Step]:
    """A sweep over all pairs. Step i holds those with p + q ≡ i (mod size), which share no index."""
    p = np.arange(size)
    for i in range(1, size + 1):
        q = (i - p) % size
        yield p[p < q], q[p < q]
