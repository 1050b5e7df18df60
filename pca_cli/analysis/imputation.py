"""Regularised iterative PCA: fill the gaps from a fit, fit again, and repeat. Josse & Husson, 2012."""

from dataclasses import replace

import numpy as np

from pca_cli.errors import ConvergenceError
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.preparation import Filler
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.spectrum import count_kept
from pca_cli.pca.strategy import kept_components

_MOST_ITERATIONS = 1000
_TOLERANCE = 1e-6  # the root-mean-square change of the filled cells, in their columns' sd
_LEAST_NOISE = 1e-10  # of λ₁: keeps the regression solvable on data of exactly low rank


def mean_filler(stats: ColumnStats) -> Filler:
    return Filler(stats.mean, np.ones_like(stats.mean), np.empty((0, len(stats.mean))), 0.0)


def iterative_filler(x: Matrix, weights: Vector | None, spec: FitSpec) -> Filler:
    """A filler for these rows and for new ones. x has NaN in its gaps, and is fitted with `spec`'s k and scaling."""
    stats, gaps = ColumnStats.of(x, weights), np.isnan(x)
    filler, sd = mean_filler(stats), np.sqrt(stats.variance())
    # A count that is filled with −3 would have no logarithm.
    least = np.minimum(stats.low, 0) if spec.log2 or spec.normalize == "total" else None
    filled, spec = filler.fill(x), replace(spec, center=True, whiten=False)
    for _ in range(_MOST_ITERATIONS):
        scatter, spectrum = kept_components(filled, weights, spec)
        room = min(scatter.most, int(scatter.varies.sum()))
        # One dimension at least must be left, to tell the size of the noise.
        if not (k := min(count_kept(spectrum.eigenvalues, scatter.total, spec), room - 1)):
            return filler
        spec, values = replace(spec, k=k, variance=None), spectrum.eigenvalues[:k]
        noise = max((scatter.total - values.sum()) / (room - k), _LEAST_NOISE * values[0])
        loadings = (spectrum.axes(k) * np.sqrt(np.maximum(values - noise, 0))).T
        filler = Filler(scatter.mean, scatter.scale, loadings, float(noise), least)
        filled, last = filler.fill(x), filled
        change = ((filled - last) / np.where(sd > 0, sd, 1))[gaps]
        if change @ change <= _TOLERANCE**2 * len(change):
            return filler
    raise ConvergenceError(
        f"--missing iterative did not settle in {_MOST_ITERATIONS} iterations.\nUse a smaller -k, or --missing mean."
    )
