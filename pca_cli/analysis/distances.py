"""Hotelling's T², a row's distance within the components, and Q, its squared distance from them.

A row with gaps is judged by the cells that it has, since a filled cell says nothing about the row.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from pca_cli.jacobi.arrays import EPS, Mask, Matrix, Vector
from pca_cli.pca.model import Model

_CELLS = 2**20  # of a rows × k × p array, worked on at once
_LEAST_RIDGE = 1e-10  # keeps the regression solvable on data of exactly low rank


@dataclass(frozen=True, eq=False)
class Distances:
    t2: Vector
    q: Vector
    scores: Matrix  # never whitened
    residuals: Matrix  # zero in a gap


@dataclass(frozen=True, eq=False)
class Plane:
    """Some components, as far as distances need them. Rows come centred and scaled."""

    axes: Matrix  # k × p, unit rows
    values: Vector  # the variance along each
    variances: Vector  # of each feature

    @cached_property
    def precision(self) -> Vector:
        return np.divide(1, self.values, out=np.zeros(len(self.values)), where=self.values > 0)

    @cached_property
    def unexplained(self) -> Matrix:
        """Each feature's residual variance after 1, 2 … k components."""
        left = self.variances - np.cumsum(self.values[:, None] * self.axes**2, axis=0)
        return np.asarray(np.maximum(left, EPS * self.variances))

    def distances(self, x: Matrix, gaps: Mask | None = None) -> Distances:
        """`x` becomes the residuals. What it holds in the gaps does not matter."""
        rows = np.empty(0, np.intp) if gaps is None else np.flatnonzero(gaps.any(axis=1))
        if gaps is not None:
            x[gaps] = 0
        z, gain = x @ self.axes.T, np.ones(len(x))
        for some in self._chunks(rows) if gaps is not None and len(rows) else ():
            assert gaps is not None
            z[some] = np.linalg.solve(self._normal(gaps[some]), z[some, :, None])[..., 0]
            gain[some] = self._gain(gaps[some])[:, -1]
        # Subtracting, since ‖x‖² − ‖z‖² would cancel to noise for a row that fits well.
        x -= z @ self.axes
        if gaps is not None:
            x[gaps] = 0
        return Distances(z**2 @ self.precision, gain * np.einsum("ij,ij->i", x, x), z, x)

    def nested(self, x: Matrix, gaps: Mask | None = None) -> tuple[Matrix, Matrix]:
        """T² and Q of each row on the first 1, 2 … k components."""
        if gaps is None or not gaps.any():
            found = self.distances(x)
            later = np.cumsum(found.scores[:, :0:-1] ** 2, axis=1)[:, ::-1]
            q = found.q[:, None] + np.pad(later, [(0, 0), (0, 1)])
            return np.cumsum(found.scores**2 * self.precision, axis=1), q
        t2, q = np.empty((2, len(x), len(self.axes)))
        x[gaps] = 0
        for some in self._chunks(np.arange(len(x))):
            # The Cholesky factor of a leading block is the leading block of the factor.
            inverse = np.linalg.inv(np.linalg.cholesky(self._normal(gaps[some])))
            z = np.cumsum(inverse @ (x[some] @ self.axes.T)[..., None] * inverse, axis=1)
            residuals = (x[some, None, :] - z @ self.axes) * ~gaps[some, None, :]
            t2[some] = z**2 @ self.precision
            q[some] = self._gain(gaps[some]) * np.einsum("ijl,ijl->ij", residuals, residuals)
        return t2, q

    def _chunks(self, rows: np.ndarray) -> list[np.ndarray]:
        return np.array_split(rows, min(1 + len(rows) * self.axes.size // _CELLS, len(rows)))

    def _normal(self, gaps: Mask) -> Matrix:
        """For the regression of the present cells on the axes. A ridge holds a score as far as its cells are gone."""
        k, p = self.axes.shape
        normal: Matrix = (~gaps[:, None, :] * self.axes) @ self.axes.T
        noise = self.unexplained.sum(axis=1) / np.maximum(p - 1 - np.arange(k), 1)
        ridge = np.where(self.values > 0, noise * self.precision, 1) + _LEAST_RIDGE
        normal[:, np.arange(k), np.arange(k)] += ridge * (gaps @ self.axes.T**2)
        return normal

    def _gain(self, gaps: Mask) -> Matrix:
        """What brings Q over the present cells up to Q over all, for each number of components."""
        p, k, present = gaps.shape[1], np.arange(1, len(self.axes) + 1), (~gaps).sum(axis=1, keepdims=True)
        held = ~gaps @ self.unexplained.T * np.maximum(present - k, 0) / np.maximum(present, 1)
        whole = self.unexplained.sum(axis=1) * (p - k) / p
        return np.asarray(np.divide(whole, held, out=np.zeros_like(held), where=held > 0))


def sparse_distances(model: Model, plane: Plane, x: Matrix) -> Distances:
    """Q is ‖x‖² − ‖z‖² here, which a few components of thousands of sparse features cannot cancel."""
    z = replace(model, whitened=False, turn=None).scores(x) if model.whitened or model.turn else model.scores(x)
    q = np.maximum(model.squared_lengths(x) - np.einsum("ij,ij->i", z, z), 0)
    return Distances(z**2 @ plane.precision, q, z, cast(Matrix, _Residuals(model, x, z)))


@dataclass(frozen=True, eq=False)
class _Residuals:
    """They are dense, so only the rows that are asked for are worked out."""

    model: Model
    x: Matrix
    z: Matrix

    def __getitem__(self, rows: np.ndarray) -> Matrix:
        return np.asarray(self.model.standard(self.x[rows]) - self.z[rows] @ self.model.components)
