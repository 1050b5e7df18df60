"""Why a row is an outlier: the features that make up its T² or its Q."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pca_cli.analysis.distances import Distances, Plane
from pca_cli.jacobi.arrays import Indices, Matrix

TOP_FEATURES = 3


class Causes(NamedTuple):
    """For each row, the features that contribute most, largest first."""

    features: Indices
    shares: Matrix  # of the statistic
    signs: Indices  # 1 where the cell is too high, and −1 where it is too low

    @classmethod
    def joined(cls, parts: Iterable["Causes"]) -> "Causes":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def causes_of_q(found: Distances, rows: Indices) -> Causes:
    """A cell is high or low beside what the rest of its row leads one to expect."""
    residuals = _in_range(found.residuals[rows])
    return _largest(residuals**2, residuals)


def causes_of_t2(found: Distances, rows: Indices, plane: Plane) -> Causes:
    """By the terms of T² = Σⱼ xⱼ·(V·Λ⁻¹·z)ⱼ, some of which may be negative. A cell is high or low beside the mean."""
    z = found.scores[rows]
    x = _in_range(found.residuals[rows] + z @ plane.axes)
    return _largest(np.maximum(x * _in_range(z * plane.precision @ plane.axes), 0), x)


def _in_range(x: Matrix) -> Matrix:
    """Each row over its largest entry, so that products cannot overflow."""
    size = abs(x).max(axis=1, keepdims=True)
    return np.asarray(np.nan_to_num(x / np.where(size > 0, size, 1)))


def _largest(terms: Matrix, deviations: Matrix) -> Causes:
    each, total = np.arange(len(terms)), terms.sum(axis=1, keepdims=True)
    features = np.empty((len(terms), min(TOP_FEATURES, terms.shape[1])), np.intp)
    parts = np.empty(features.shape)
    for place in range(features.shape[1]):
        features[:, place] = largest = terms.argmax(axis=1)
        parts[:, place], terms[each, largest] = terms[each, largest], -1
    signs = np.where(np.take_along_axis(deviations, features, axis=1) < 0, -1, 1)
    return Causes(features, parts / np.where(total > 0, total, 1), signs)
