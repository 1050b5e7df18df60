"""The ellipse in which a new row of a group is likely to fall."""

import numpy as np

from pca_cli.jacobi.arrays import Matrix, Vector

COVERAGE = 0.95
# Four rows would need a radius of 8 sd, and three of 33: true, but larger than any figure.
LEAST_ROWS = 5


def prediction_radius(n: int) -> float | None:
    """In sd, for a normal group whose mean and covariance come from n rows. None where they are too few.

    r² = 2(n² − 1)/(n(n − 2))·F(2, n − 2), Hotelling's T² for a new row. That F has its quantile in closed form.
    """
    if n < LEAST_ROWS:
        return None
    return float(np.sqrt((n * n - 1) / n * np.expm1(-2 / (n - 2) * np.log(1 - COVERAGE))))


def outline(centre: Vector, covariance: Matrix, radius: float) -> Matrix:
    values, vectors = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    points: Matrix = centre + radius * (circle * np.sqrt(np.maximum(values, 0))) @ vectors.T
    return points


def ellipse(points: Matrix) -> Matrix | None:
    radius = prediction_radius(len(points))
    return None if radius is None else outline(points.mean(axis=0), np.cov(points.T), radius)
