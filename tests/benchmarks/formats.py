"""Other formats and mixed tables, from file to scores: python tests/benchmarks/formats.py

prince must be importable by the Python that --peers names.
"""

import gzip
import shlex

import numpy as np
import polars as pl
from inputs import Shape, array_for
from run import HERE, PCACTL, PYTHON, alternating, heading, parsed_options, row

PRINCE = """
import sys, pandas as pd, prince
frame = pd.read_csv(sys.argv[1])
prince.FAMD(n_components=5).fit(frame).row_coordinates(frame).to_csv("theirs.csv", index=False)
"""
TABLES = {
    "tall.parquet": Shape(2_500_000, 30, 2),
    "fat.npy": Shape(150_000, 512, 10),
    "tall.csv.gz": Shape(600_000, 22, 2),
    "fat.parquet": Shape(100_000, 768, 10),
    "mixed.csv": Shape(200_000, 20, 5),
}


def write(path, x):
    if path.suffix == ".npy":
        np.save(path, x)
    elif path.suffix == ".parquet":
        pl.DataFrame(x).write_parquet(path)
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(pl.DataFrame(x).write_csv(float_precision=5).encode(), 6))
    else:
        levels = {f"c{j}": np.array([*"abcdef"])[np.digitize(x[:, j], range(-2, 3))] for j in range(10)}
        pl.DataFrame(x[:, 10:]).hstack(pl.DataFrame(levels)).write_csv(path, float_precision=5)


if __name__ == "__main__":
    options = parsed_options(__doc__)
    heading("from", "pcactl", "peer", "speed", "memory")
    for name, shape in TABLES.items():
        if not (file := options.folder / name).exists():
            write(file, array_for(shape, options.seed))
        ours = f"{PCACTL} transform {file} -k {shape.k} -o ours.csv"
        theirs = f"{PYTHON} {HERE / 'peer_sklearn.py'} polars {file} {shape.k} theirs.csv"
        if name == "mixed.csv":
            ours, theirs = f"{ours} --categorical 'c?'", f"{options.peers} -c {shlex.quote(PRINCE)} {file}"
        mine, peer = alternating([ours, theirs], options.folder, options.runs)
        title = f"{name}: {shape.rows:,} × {shape.columns}, k = {shape.k}"
        row(title, mine, peer, f"{peer[0] / mine[0]:.1f}×", f"{peer[1] / mine[1]:.1f}×")
