"""Sparse tables from file to scores, beside scanpy and scikit-learn: python tests/benchmarks/sparse.py

scanpy must be importable by the Python that --peers names.
"""

import gzip
import shlex

import h5py
import numpy as np
import scipy.io
from run import PCACTL, PYTHON, alternating, heading, parsed_options, row
from scipy import sparse

RECIPE = "--normalize total --log2 --top 2000 -k 50"
SCANPY = """
import sys, scanpy as sc, pandas as pd
a = sc.read_h5ad(sys.argv[1]) if sys.argv[1].endswith("h5ad") else sc.read_10x_mtx(sys.argv[1])
sc.pp.normalize_total(a, target_sum=1e6); sc.pp.log1p(a); sc.pp.highly_variable_genes(a, n_top_genes=2000)
sc.pp.pca(a, n_comps=50); pd.DataFrame(a.obsm["X_pca"], index=a.obs_names).to_csv("theirs.csv")
"""
SKLEARN = """
import sys, polars as pl; from scipy.sparse import load_npz; from sklearn.decomposition import PCA
pl.DataFrame(PCA(100).fit_transform(load_npz(sys.argv[1]))).write_csv("theirs.csv")
"""


def cells(rng, n=30_000, genes=20_000):
    """Twelve types with 30 gradients across them, and about 1000 genes seen in each cell."""
    base, loadings = rng.normal(-4.3, 1.7, genes), rng.normal(size=(30, genes)) * np.geomspace(0.3, 0.08, 30)[:, None]
    centres, parts = rng.normal(size=(12, 30)), []
    for _ in range(n // 1000):
        z = 0.7 * (centres[rng.integers(0, 12, 1000)] + rng.normal(size=(1000, 30)))
        rates = np.exp((z @ loadings + base + rng.normal(0, 0.3, (1000, 1))).astype(np.float32))
        parts.append(sparse.csr_array(rng.poisson(rates).astype(np.float32)))
    return sparse.vstack(parts, "csr")


def documents(rng, n, words=50_000, length=120, topics=300):
    """Zipf's law, with a third of each document's words from one of the topics, as TF-IDF rows of unit length."""
    ranks = np.minimum(np.exp(rng.uniform(0, np.log(words), (n, length))).astype(int), words) - 1
    shifts = rng.integers(0, words, topics)[np.minimum(rng.exponential(topics / 4, n).astype(int), topics - 1)]
    ranks[:, : length // 3] = (ranks[:, : length // 3] + shifts[:, None]) % words
    x = sparse.csr_array((np.ones(ranks.size), (np.arange(n).repeat(length), ranks.ravel())), shape=(n, words))
    x.data *= (1 + np.log((1 + n) / (1 + np.bincount(x.indices, minlength=words))))[x.indices]
    x.data /= np.sqrt(x.power(2).sum(axis=1)).repeat(np.diff(x.indptr))
    return sparse.csr_array((x.data, x.indices.astype(np.int32), x.indptr.astype(np.int32)), shape=x.shape)


def write_cells(x, folder):
    names = [[f"{kind}{i}" for i in range(count)] for kind, count in zip(("cell", "gene"), x.shape, strict=True)]
    with h5py.File(folder / "cells.h5ad", "w") as file:
        file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})
        group = file.create_group("X")
        group.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": x.shape})
        group.update({key: getattr(x, key) for key in ("data", "indices", "indptr")})
        for key, index in zip(("obs", "var"), names, strict=True):
            group = file.create_group(key)
            group.attrs.update({"encoding-type": "dataframe", "encoding-version": "0.2.0", "_index": "_index"})
            group.attrs["column-order"] = np.empty(0)
            group.create_dataset("_index", data=index, dtype=h5py.string_dtype())
            group["_index"].attrs.update({"encoding-type": "string-array", "encoding-version": "0.2.0"})
    (folder / "10x").mkdir(exist_ok=True)
    with gzip.open(folder / "10x" / "matrix.mtx.gz", "wb", 6) as file:
        scipy.io.mmwrite(file, x.astype(np.int32).tocoo().T)
    lines = {"barcodes": names[0], "features": [f"E{name}\t{name}\tGene Expression" for name in names[1]]}
    for part, its in lines.items():
        (folder / "10x" / f"{part}.tsv.gz").write_bytes(gzip.compress("\n".join([*its, ""]).encode()))


if __name__ == "__main__":
    options = parsed_options(__doc__)
    folder, rng = options.folder, np.random.default_rng(options.seed)
    if not (folder / "tfidf-100000.npz").exists():
        write_cells(cells(rng), folder)
        for rows in (10_000, 100_000):
            sparse.save_npz(folder / f"tfidf-{rows}.npz", documents(rng, rows), compressed=False)
    jobs = [(file, RECIPE, f"{options.peers} -c {shlex.quote(SCANPY)}") for file in ("cells.h5ad", "10x")]
    jobs += [(f"tfidf-{rows}.npz", "-k 100", f"{PYTHON} -c {shlex.quote(SKLEARN)}") for rows in (100_000, 10_000)]
    heading("from", "pcactl", "peer", "speed", "memory")
    for file, recipe, peer in jobs:
        commands = [f"{PCACTL} transform {file} {recipe} -o ours.csv", f"{peer} {file}"]
        ours, theirs = alternating(commands, folder, options.runs)
        row(file, ours, theirs, f"{theirs[0] / ours[0]:.1f}×", f"{theirs[1] / ours[1]:.1f}×")
