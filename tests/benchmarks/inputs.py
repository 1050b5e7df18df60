"""Seeded tables for the benchmark."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

IRIS = Path(__file__).parents[2] / "data" / "iris.csv"


class Shape(NamedTuple):
    rows: int
    columns: int
    k: int
    labelled: bool = False  # a column of row names and one of groups


SHAPES = {
    "tiny": Shape(150, 4, 2, labelled=True),
    "tall": Shape(2_000_000, 20, 2),
    "fat": Shape(50_000, 500, 2),
    "embeddings": Shape(20_000, 768, 20),
    "wide": Shape(200, 20_000, 2),
    "faces": Shape(1000, 4096, 30),
    "square": Shape(4000, 4500, 10),
    "labelled": Shape(1_500_000, 24, 3, labelled=True),
}


def shape_of(name):
    """A name above, or ROWSxCOLUMNS[xK]."""
    return SHAPES.get(name) or Shape(*[*map(int, name.split("x")), 2][:3])


def slabs(shape, seed):
    """Up to 40 factors of falling size, plus unit noise."""
    rng = np.random.default_rng(seed)
    factors = min(40, shape.columns // 2)
    mixing = rng.normal(size=(factors, shape.columns)) * np.geomspace(1, 0.1, factors)[:, None]
    step = max(4_000_000 // shape.columns, 1)
    for start in range(0, shape.rows, step):
        rows = min(step, shape.rows - start)
        yield start, rng.normal(size=(rows, factors)) @ mixing + rng.normal(size=(rows, shape.columns))


def array_for(shape, seed):
    return np.concatenate([values for _, values in slabs(shape, seed)])


def csv_for(name, folder, seed):
    if name == "tiny":
        return IRIS
    shape, path = shape_of(name), Path(folder, f"{name}-{seed}.csv")
    if not path.exists():
        with path.with_suffix(".part").open("wb") as file:
            for start, values in slabs(shape, seed):
                frame = pl.DataFrame(values, schema=[f"x{j + 1}" for j in range(shape.columns)])
                if shape.labelled:
                    row = pl.int_range(start, start + len(values))
                    frame = frame.with_columns(name=pl.format("s{}", row), group=pl.format("g{}", row % 5))
                frame.write_csv(file, include_header=not start, float_precision=5)
        path.with_suffix(".part").rename(path)
    return path


def true_variances(path, k):
    """By LAPACK, on the small side."""
    x = pl.read_csv(path).select(pl.col(pl.Float64)).to_numpy(writable=True)
    x -= x.mean(axis=0)
    gram = x.T @ x if len(x) > x.shape[1] else x @ x.T
    return np.linalg.eigvalsh(gram)[::-1][:k] / len(x)
