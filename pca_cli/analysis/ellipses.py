"""The ellipse that holds most of a group of points."""

import numpy as np

from pca_cli.jacobi.arrays import Matrix

COVERAGE = 0.95


def ellipse(points: Matrix) -> Matrix | None:
    """The outline that holds 95% of a normal distribution with these points' mean and covariance."""
    if len(points) < 3:
        return None
    values, vectors = np.linalg.eigh(np.cov(points.T))
    radius = np.sqrt(-2 * np.log(1 - COVERAGE))  # χ² with two degrees of freedom
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline: Matrix = points.mean(axis=0) + radius * (circle * np.sqrt(np.maximum(values, 0))) @ vectors.T
    return outline
