"""How closely the two routes agree, and how well each solves its own problem."""

from dataclasses import dataclass

import numpy as np

from pca_cli.jacobi.arrays import Matrix
from pca_cli.pca.model import Model
from pca_cli.pca.notes import tied
from pca_cli.pca.scatter import Scatter

EIGENVALUE_AGREEMENT = 1e-8  # of each eigenvalue
SCORE_AGREEMENT = 1e-6  # of PC1's sd


@dataclass(frozen=True)
class RouteResult:
    model: Model
    seconds: float
    orthogonality: float  # ‖VᵀV − I‖, the largest entry
    residual: float  # the largest ‖Av − λv‖

    @classmethod
    def of(cls, model: Model, seconds: float, v: Matrix, scatter: Scatter) -> "RouteResult":
        x, top = scatter.matrix, model.eigenvalues[0]
        av = x.T @ (x @ v) / scatter.divisor if scatter.factored else scatter.covariance @ v
        residual = top * np.linalg.norm((av - v * model.eigenvalues) / top, axis=0).max()
        return cls(model, seconds, float(abs(v.T @ v - np.eye(v.shape[1])).max()), float(residual))


@dataclass(frozen=True)
class Comparison:
    one: RouteResult
    two: RouteResult
    max_score_diff: float
    subspaces: bool  # tied components were compared as the space that they span

    @property
    def max_eigenvalue_diff(self) -> float:
        return float(abs(self.one.model.eigenvalues - self.two.model.eigenvalues).max())

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(self.two.model.notes + self.one.model.notes))

    @property
    def agree(self) -> bool:
        one, two = self.one.model.eigenvalues, self.two.model.eigenvalues
        alike = (abs(one - two) <= EIGENVALUE_AGREEMENT * two).all()
        return bool(alike and self.max_score_diff <= SCORE_AGREEMENT * np.sqrt(two[0]))


def axis_difference(one: Matrix, two: Matrix, model: Model) -> tuple[Matrix, bool]:
    """V₁ − V₂ over the kept components, after turning each run of tied ones in V₂ to fit V₁; and whether any were."""
    ties, two, start, turned = set(tied(model.eigenvalues)), two.copy(), 0, False
    while start < model.k:
        end = start + 1
        while end - 1 in ties:
            end += 1
        if end - start > 1:
            u, _, vt = np.linalg.svd(two[:, start:end].T @ one[:, start:end])
            two[:, start:end], turned = two[:, start:end] @ u @ vt, True
        start = end
    return (one - two)[:, : model.k], turned
