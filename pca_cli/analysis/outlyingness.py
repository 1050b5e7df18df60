"""Centres, scales and a first ranking of the rows, none of which a quarter of bad rows can move far."""

import numpy as np

from pca_cli.analysis.subspace import leading_pairs
from pca_cli.jacobi.arrays import EPS, Matrix, Vector

MAD_TO_SD = 1.4826  # for normal data
_CELLS = 2**16  # worked on at once, to stay in the cache
_DIRECTIONS = 250
_PURSUED, _SOFT_STEPS, _HARD_STEPS = 60, 5, 3
_PARTING = 0.7  # sd. A group of a quarter of the rows lies at 1.7, and the rest at −0.6
_COMPONENTS = 10  # searched beyond the k that are wanted: groups of bad rows make components of their own
_ROWS_PER_COMPONENT = 5  # with fewer, every row is far out in some direction
_FAR = 10  # times the upper quartile of the rows' lengths: no nearer row can drown the rest in rounding


def quantile(x: np.ndarray, weights: Vector | None, share: float) -> np.ndarray:
    """Along the last axis, and past any NaN: the least value with this share of the weight at or below it."""
    if weights is None:
        ordered = np.sort(x, axis=-1)
        place = np.maximum(np.ceil(share * (~np.isnan(ordered)).sum(axis=-1, keepdims=True)).astype(int) - 1, 0)
    else:
        order = np.argsort(x, axis=-1)
        ordered = np.take_along_axis(x, order, axis=-1)
        below = np.cumsum(np.where(np.isnan(ordered), 0, weights[order]), axis=-1)
        place = np.argmax(below >= share * below[..., -1:], axis=-1, keepdims=True)
    return np.take_along_axis(ordered, place, axis=-1)[..., 0]


def column_scales(x: Matrix, weights: Vector | None) -> tuple[Vector, Vector, Vector]:
    """Each column's median, its scale, and the share of its rows that tie at the median.

    The scale is the median absolute deviation of the values that do not tie. So it is the step of a count, a Likert
    item or an indicator, where the usual one is zero. A constant column has the scale 0.
    """
    blocks = np.array_split(x.T, min(1 + x.size // _CELLS, x.shape[1]))
    found = zip(*(_scales(np.ascontiguousarray(block), weights) for block in blocks), strict=True)
    centre, scale, ties = map(np.concatenate, found)
    return centre, scale, ties


def _scales(columns: Matrix, weights: Vector | None) -> tuple[Vector, Vector, Vector]:
    centre = np.nan_to_num(quantile(columns, weights, 0.5))
    deviations = abs(columns - centre[:, None])
    tied, w = deviations <= 4 * EPS * abs(centre[:, None]), np.ones(columns.shape[1]) if weights is None else weights
    ties = tied @ w / np.maximum(~np.isnan(deviations) @ w, EPS * w.min())
    deviations[tied] = np.nan
    return centre, MAD_TO_SD * np.nan_to_num(quantile(deviations, weights, 0.5)), ties


def outlyingness(x: Matrix, weights: Vector | None, k: int, random: np.random.Generator) -> Vector:
    """How many robust sd each row lies out, in the direction where it lies furthest. x is centred on its medians.

    Stahel (1981) and Donoho (1982), among the leading components of all the rows, since a group that hides itself does
    so by making one of those. The distance from them counts as one more direction.
    """
    n, lengths = len(x), np.sqrt(np.einsum("ij,ij->i", x, x))
    x = x * np.minimum(_FAR * quantile(lengths, weights, 0.75) / np.where(lengths > 0, lengths, 1), 1)[:, None]
    w = np.ones(n) if weights is None else weights
    x -= w @ x / w.sum()
    count = min(k + _COMPONENTS, max(n // _ROWS_PER_COMPONENT, 2), x.shape[1])
    values, axes = leading_pairs(x * np.sqrt(w)[:, None], True, count)
    live = values[:count] > x.shape[1] * EPS * values[0]
    z = x @ axes[:, live]
    x -= z @ axes[:, live].T
    z /= np.sqrt(values[:count][live] / w.sum())
    first, second = random.choice(n, (2, _DIRECTIONS), p=w / w.sum())
    # Along each axis, from the centre to a row, and from one row to another.
    directions = np.vstack([np.eye(z.shape[1]), z[np.unique(first[::2])], (z[first] - z[second])[first != second]])
    projected = np.vstack([directions, _towards_groups(directions[:_PURSUED], z, w)]) @ z.T
    if values[count:].sum() > x.shape[1] * EPS * values[0] or len(values) < min(x.shape):
        projected = np.vstack([projected, np.cbrt(np.einsum("ij,ij->i", x, x))])
    deviations = abs(projected - quantile(projected, weights, 0.5)[:, None])
    spread = quantile(deviations, weights, 0.5)[:, None]
    found: Vector = np.divide(deviations, MAD_TO_SD * spread, out=np.zeros_like(deviations), where=spread > 0).max(0)
    return found


def _towards_groups(directions: Matrix, z: Matrix, weights: Vector) -> Matrix:
    """Turn each direction towards the rows that lie far along it.

    Chance seldom draws the one direction in which a group stands apart. Among whitened rows, it is the group's mean.
    """
    directions = np.vstack([directions, -directions])
    for step in range(_SOFT_STEPS + _HARD_STEPS):
        lengths = np.linalg.norm(directions, axis=1, keepdims=True)
        along = directions / np.where(lengths > 0, lengths, 1) @ z.T
        directions = (np.maximum(along, 0) ** 2 if step < _SOFT_STEPS else along > _PARTING) * weights @ z
    return directions
