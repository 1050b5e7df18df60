"""Fit and transform of arrays in memory, beside scikit-learn: python tests/benchmarks/arrays.py"""

import statistics
import time

import numpy as np
from inputs import Shape, array_for
from run import heading, row
from sklearn.decomposition import PCA

import pca_cli

ARRAYS = [
    (Shape(900_000, 24, 5), np.float64),
    (Shape(300_000, 120, 5), np.float64),
    (Shape(220, 18_000, 5), np.float64),
    (Shape(3000, 3000, 10), np.float64),
    (Shape(60_000, 784, 20), np.float32),
    (Shape(600, 30, 3), np.float64),
]


def compare(title, ours, theirs, runs, rest):
    """`rest` lets the last call's BLAS threads stop spinning."""

    def seconds(call):
        time.sleep(rest)
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    times = [(seconds(ours), seconds(theirs)) for _ in range(runs)]
    mine, peer = map(statistics.median, zip(*times, strict=True))
    row(title, f"{1000 * mine:.3g} ms", f"{1000 * peer:.3g} ms", f"{peer / mine:.2f}×")


if __name__ == "__main__":
    heading("array", "pcactl", "scikit-learn", "speed")
    for shape, dtype in ARRAYS:
        x, k = array_for(shape, 0).astype(dtype), shape.k
        compare(
            f"{shape.rows:,} × {shape.columns:,} {x.dtype}, k = {k}",
            lambda x=x, k=k: pca_cli.fit(x, k=k).transform(x),
            lambda x=x, k=k: PCA(k).fit_transform(x),
            *((7, 0.2) if x.size > 100_000 else (200, 0)),
        )
    model, peer, one = pca_cli.fit(x, k=k), PCA(k).fit(x), x[:1]
    compare("`transform` of one row", lambda: model.transform(one), lambda: peer.transform(one), 500, 0)
