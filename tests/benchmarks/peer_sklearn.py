"""scikit-learn from a file to scores: peer_sklearn.py polars|pandas INPUT K OUTPUT."""

import sys

import numpy as np
from sklearn.decomposition import PCA

reader, source, k, target = sys.argv[1:]
names = [f"PC{j + 1}" for j in range(int(k))]
if reader == "polars":
    import polars as pl

    if source.endswith(".npy"):
        frame, x = pl.DataFrame(), np.load(source)
    else:
        frame = pl.read_parquet(source) if source.endswith(".parquet") else pl.read_csv(source)
        x = frame.select(pl.col(pl.Float64)).to_numpy()
    scores = PCA(int(k)).fit_transform(x)
    pl.DataFrame(scores, schema=names).hstack(frame.select(pl.col(pl.String))).write_csv(target)
else:
    import pandas as pd

    frame = pd.read_csv(source)
    scores = PCA(int(k)).fit_transform(frame.select_dtypes("number").to_numpy())
    pd.DataFrame(scores, columns=names).join(frame.select_dtypes(exclude="number")).to_csv(target, index=False)
