"""A sparse table gives the result of the same table stored densely."""

import gzip
import io
import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds
from sklearn import decomposition
from support import exact_eigenvalues, lapack_eigenvalues, numbers, records, write, write_table

import pca_cli
from pca_cli.pca.centred_sparse import CentredSparse
from pca_cli.pca.lanczos import leading_pairs
from pca_cli.sklearn import PCA

RECIPE = ["--normalize", "total", "--log2", "--top", 20, "-k", 3]


def counts(n=90, p=60, seed=0):
    rng = np.random.default_rng(seed)
    return rng.poisson(np.exp(rng.normal(-1.5, 1, p) + 0.6 * rng.normal(size=(n, 3)) @ rng.normal(size=(3, p))))


def by_the_recipe(x):
    logs = np.log2(1e6 * x / x.sum(axis=1, keepdims=True) + 1)
    return decomposition.PCA(3, svd_solver="full").fit_transform(logs[:, np.sort(np.argsort(-logs.var(axis=0))[:20])])


X = counts()
CELLS, GENES = [f"c{i}" for i in range(90)], [f"g{j}" for j in range(60)]


@pytest.fixture(autouse=True)
def never_small(monkeypatch):
    """So that small tables take the way of large ones, in several pieces."""
    monkeypatch.setattr("pca_cli.tables.sources.sparse.DENSE_UP_TO", 0)
    monkeypatch.setattr("pca_cli.tables.sources.sparse._VALUES_IN_PIECE", 400)


@pytest.fixture
def never_narrow(monkeypatch):
    for module in ("sparse_block", "workflow.fitting", "workflow.monitoring"):
        monkeypatch.setattr(f"pca_cli.{module}.NARROW", 30)


def write_h5ad(x, name="t.h5ad", form="csr", **compression):
    def element(group, key, kind, **parts):
        made = group.create_group(key)
        made.attrs["encoding-type"] = kind
        for part, values in parts.items():
            text = np.asarray(values).dtype.kind == "U"
            made.create_dataset(part, data=values, dtype=h5py.string_dtype() if text else None, **compression)
        return made

    with h5py.File(name, "w") as file:
        if form == "dense":
            file["X"] = x
        else:
            stored = sparse.csr_array(x).asformat(form)
            parts = {key: getattr(stored, key) for key in ("data", "indices", "indptr")}
            element(file, "X", f"{form}_matrix", **parts).attrs["shape"] = x.shape
        element(file, "var", "dataframe", _index=["RANK", *GENES[1:]]).attrs["_index"] = "_index"
        obs = element(file, "obs", "dataframe", _index=CELLS, depth=x.sum(axis=1))
        element(obs, "kind", "categorical", codes=np.arange(90) % 3 - 1, categories=["B", "T"])
        element(obs, "age", "nullable-integer", values=np.arange(90), mask=np.arange(90) == 1)
        obs.attrs.update({"_index": "_index", "column-order": ["depth", "kind", "age"]})
    return name


def write_10x(x, folder="filtered", genes="features.tsv.gz", kinds=("Gene Expression",) * 60):
    matrix = io.BytesIO()
    scipy.io.mmwrite(matrix, sparse.coo_array(x).T)
    columns = 2 if genes.startswith("genes") else 3
    lines = ("\t".join([f"E{j}", GENES[j], kinds[j]][:columns]) for j in range(60))
    files = {"matrix.mtx": matrix.getvalue(), "barcodes.tsv": "\n".join(CELLS).encode()}
    files[genes.removesuffix(".gz")] = "\n".join(lines).encode()
    Path(folder).mkdir()
    for name, content in files.items():
        zipped = genes.endswith(".gz")
        write(Path(folder, f"{name}.gz" if zipped else name), gzip.compress(content) if zipped else content)
    return folder


def write_10x_h5(x):
    with h5py.File("t.h5", "w") as file:
        stored = sparse.csc_array(x.T)
        parts = {key: getattr(stored, key) for key in ("data", "indices", "indptr", "shape")}
        parts |= {"barcodes": np.array(CELLS, "S"), "features/name": np.array(GENES, "S")}
        file.create_group("matrix").update(parts | {"features/feature_type": np.array(["Gene Expression"] * 60, "S")})
    return "t.h5"


def saved(name, save, matrix):
    save(name, matrix)
    return name


def twice(x):
    """Each value as two entries, which a reader must add."""
    found = sparse.coo_array(x)
    return sparse.coo_array((np.r_[found.data - 1, 0 * found.data + 1], np.tile(found.coords, 2)), shape=x.shape)


FORMS = {
    "mtx": lambda x: saved("t.mtx", scipy.io.mmwrite, sparse.coo_array(x)),
    "mtx by column, gzipped": lambda x: write(
        "t.mtx.gz", gzip.compress(Path(saved("t.mtx", scipy.io.mmwrite, sparse.csc_array(x * 1.0))).read_bytes())
    ),
    "mtx with repeated entries": lambda x: saved("t.mtx", scipy.io.mmwrite, twice(x)),
    "dense mtx": lambda x: saved("t.mtx", scipy.io.mmwrite, x),
    "csr npz": lambda x: saved("t.npz", sparse.save_npz, sparse.csr_array(x)),
    "csc npz": lambda x: saved("t.npz", sparse.save_npz, sparse.csc_matrix(x.astype(np.int16))),
    "coo npz with repeated entries": lambda x: saved("t.npz", sparse.save_npz, twice(x)),
    "dense npz": lambda x: saved("t.npz", np.savez_compressed, x),
    "10x": write_10x,
    "older 10x": lambda x: write_10x(x, genes="genes.tsv"),
    "10x h5": write_10x_h5,
    "csr h5ad": write_h5ad,
    "compressed h5ad": lambda x: write_h5ad(x, compression="gzip"),
    "csc h5ad": lambda x: write_h5ad(x, form="csc"),
    "dense h5ad": lambda x: write_h5ad(x, form="dense"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_format(cli, form):
    path = FORMS[form](X)
    assert cli.json("fit", path)["eigenvalues"] == pytest.approx(lapack_eigenvalues(X), rel=1e-9)
    cli("fit", path, *RECIPE, "--save", "m.json")
    assert numbers(cli("transform", path, "--model", "m.json").out) == pytest.approx(by_the_recipe(X), abs=1e-9)


@pytest.mark.parametrize(
    ("header", "entries", "dense"),
    [
        ("real symmetric", "1 1 2\n2 1 3\n3 2 -1\n", [[2, 3, 0], [3, 0, -1], [0, -1, 0]]),
        ("pattern general", "1 1\n2 1\n3 2\n", [[1, 0, 0], [1, 0, 0], [0, 1, 0]]),
    ],
)
def test_symmetric_and_pattern_files(cli, header, entries, dense):
    write("t.mtx", f"%%MatrixMarket matrix coordinate {header}\n% a comment\n3 3 3\n{entries}")
    assert cli.json("fit", "t.mtx")["eigenvalues"] == pytest.approx(lapack_eigenvalues(np.array(dense)))


def test_obs_is_carried_and_can_be_used(cli):
    path = write_h5ad(X)
    rows = records(cli("transform", path).out)
    assert [list(row.values())[:4] for row in rows[:3]] == [
        [cell, str(depth), kind, age]
        for cell, depth, kind, age in zip(CELLS, X.sum(axis=1), ["", "B", "T"], ["0", "", "2"], strict=False)
    ]
    frame = pd.DataFrame(X, CELLS, ["RANK", *GENES[1:]]).assign(depth=X.sum(axis=1), kind=[None, "B", "T"] * 30)
    options = {"supplementary": "depth,kind,g7", "columns": "RANK:g40", "exclude_rows": "c3"}
    ours, theirs = ({a["column"]: a["r2"] for a in pca_cli.loadings(d, **options).associations} for d in (path, frame))
    for column in ("depth", "kind", "g7"):
        assert ours[column] == pytest.approx(theirs[column])
    weighted = pca_cli.fit(path, weights="depth")
    assert weighted.eigenvalues == pytest.approx(lapack_eigenvalues(np.repeat(X, X.sum(axis=1), axis=0)), rel=1e-9)
    assert list(records(cli("transform", path, "--exclude", "g1*").out)[0]) == [
        "cell",
        "depth",
        "kind",
        "age",
        "PC1",
        "PC2",
    ]


def test_only_the_genes_of_a_10x_folder(cli):
    found = cli.json("fit", write_10x(X, kinds=["Gene Expression"] * 57 + ["Antibody Capture"] * 3))
    assert found["features"] == GENES[:57]
    assert "left out Antibody Capture" in " ".join(found["notes"])


@pytest.mark.parametrize("shape", [(90, 60), (40, 70)])
@pytest.mark.parametrize(
    "options",
    [
        *("--standardize", "--no-center", "--no-center --standardize --log2", "--normalize l2 --whiten", "--route svd"),
        *("--normalize snv", "--transpose --top 9", "--exclude-rows 2-5 --ddof 1", "--columns 9,3,20-30", "--robust"),
        *("--na 7 --missing mean", "--kind cos2", "--kind contribution", "--rotate promax -k 3", "--variance 0.8"),
    ],
)
def test_each_option_gives_the_dense_result(cli, options, shape):
    x = counts(*shape).astype(float)
    x[6] = 0  # which has no size to normalise by
    np.save("t.npy", x)
    sparse.save_npz("t.npz", sparse.csr_array(x))
    own = "--exclude-rows none" if "exclude-rows" not in options else ""
    ours, theirs = (
        pd.read_csv(io.StringIO(cli("transform", name, *f"{options} {own} --na none".split()).out)).filter(
            regex="^[PR]C"
        )
        for name in ("t.npz", "t.npy")
    )
    pd.testing.assert_frame_equal(ours, theirs, rtol=0, atol=1e-9)


def test_a_large_mean_costs_no_digits():
    x = counts(60, 6).astype(float)
    x[:, 2] += 1e9
    model = pca_cli.fit(sparse.csr_array(x))
    assert model.eigenvalues == pytest.approx(exact_eigenvalues(x), rel=1e-12)
    assert model.transform(sparse.csr_array(x)) == pytest.approx((x - model.mean) @ model.components.T, abs=1e-12)


def test_a_stored_nan_is_a_missing_cell():
    x = X.astype(float)
    x[17, 4] = np.nan
    model = pca_cli.fit(sparse.csr_array(x))
    assert model.eigenvalues == pytest.approx(lapack_eigenvalues(np.delete(x, 17, axis=0)), rel=1e-9)
    assert np.flatnonzero(np.isnan(model.transform(sparse.csr_array(x))[:, 0])).tolist() == [17]


@given(st.integers(0, 2**32), st.integers(2, 12), st.integers(1, 12), st.booleans())
def test_the_implicit_matrix_is_the_explicit_one(seed, n, p, center):
    rng = np.random.default_rng(seed)
    x, w, gain = rng.normal(3, 1, (n, p)) * (rng.random((n, p)) < rng.random(p)), rng.uniform(1, 3, n), rng.random(p)
    found, origin = CentredSparse.of([x[:1], x[1:]], w, center)
    mean = origin + found.m
    assert mean == pytest.approx(np.average(x, axis=0, weights=w) * center)
    found, dense, v, u = found * gain, (x - mean) * np.sqrt(w)[:, None] * gain, rng.random((p, 2)), rng.random((2, n))
    pairs = [(found @ v, dense @ v), (u @ found, u @ dense), (np.asarray(found), dense), (np.asarray(found.T), dense.T)]
    pairs += [(found.squares, (dense**2).sum(axis=0)), (found.row_squares(), (dense**2).sum(axis=1))]
    for ours, theirs in (*pairs, (found.inner_products(), dense @ dense.T if n < p else dense.T @ dense)):
        np.testing.assert_allclose(ours, theirs, atol=1e-11)


@pytest.mark.parametrize("values", [np.geomspace(1, 0.2, 400), np.r_[[5.0] * 3, np.geomspace(1, 0.1, 7), [0] * 390]])
def test_the_search_restarts_and_outlives_a_spent_space(values):
    values = values / values.sum()
    found, vectors = leading_pairs(lambda rows: rows * values, 400, lambda _: 9, None, 4, 32, restarts=True)
    assert found[:9] == pytest.approx(values[:9], rel=1e-12)
    assert np.linalg.norm(values[:, None] * vectors - vectors * found[:9], axis=0).max() < 1e-9 * values[0]


@pytest.mark.parametrize("shape", [(30_000, 12_000), (11_000, 40_000)])
def test_a_table_too_large_to_be_dense(cli, monkeypatch, shape):
    monkeypatch.setattr("pca_cli.tables.sources.sparse._VALUES_IN_PIECE", 2**16)
    rng, (n, p) = np.random.default_rng(0), shape
    rows = rng.integers(0, n, 200_000)
    columns = np.where(
        rng.random(len(rows)) < 0.4, rows % 13 * 9 + rng.integers(0, 9, len(rows)), rng.integers(0, p, len(rows))
    )
    x = sparse.csr_array((1.0 + rows % 13, (rows, columns)), shape=shape)
    mean = x.mean(axis=0)
    centred = LinearOperator(
        shape, lambda v: x @ v.ravel() - mean @ v.ravel(), lambda u: x.T @ u.ravel() - mean * u.sum()
    )
    theirs = np.sort(svds(centred, 12, return_singular_vectors=False, random_state=0))[::-1] ** 2 / n
    model = pca_cli.fit(x, k=12)
    assert model.eigenvalues == pytest.approx(theirs, rel=1e-9)
    assert model.transform(x).var(axis=0) == pytest.approx(theirs, rel=1e-9)
    assert "limit for that is a side of 10,000" in cli.error("choose", saved("t.npz", sparse.save_npz, x))


def test_outliers_figures_and_the_report_of_a_wide_one(cli, never_narrow):
    path, dense = write_h5ad(X), write_table("t.csv", X)
    done, theirs = (
        cli("outliers", path, "--format", "csv"),
        cli("outliers", dense, "--no-robust", "--format", "csv", "--na", "none"),
    )
    assert numbers(done.out, ["T2", "Q"]) == pytest.approx(numbers(theirs.out, ["T2", "Q"]))
    assert "classical" in done.err
    ours, theirs = (
        cli.json("outliers", path)["flagged"],
        cli.json("outliers", dense, "--no-robust", "--na", "none")["flagged"],
    )
    assert [GENES.index(row["top_features"][0].replace("RANK", "g0")) + 1 for row in ours] == [
        int(row["top_features"][0][1:]) for row in theirs
    ]
    assert cli.json("compare", path)["agree"]
    assert cli.json("choose", path)["recommended"] == cli.json("choose", dense, "--na", "none")["recommended"]
    columns = cli.json("describe", path)["columns"][4:]
    assert [[c["min"], c["max"], c["sd"]] for c in columns] == pytest.approx(np.c_[X.min(0), X.max(0), X.std(0)])
    cli("plot", "overview", path, "--label", "kind", "-o", "a.svg")
    cli("report", path, "-o", "r.html")
    cli("trace", path, "--round", 1)


@pytest.mark.parametrize("option", ["--robust", "--normalize snv", "--missing iterative", "--categorical kind"])
def test_what_needs_every_cell_of_a_wide_one_is_refused(cli, never_narrow, option):
    assert f"{option.removesuffix(' kind')} works on every cell" in cli.error(
        "fit", write_h5ad(X), *option.split(), status=2
    )


def test_distances_of_a_wide_one_with_a_large_mean(cli, never_narrow):
    x = X + 1e7 * (np.arange(60) == 5)
    peer = decomposition.PCA(2, svd_solver="full").fit(x)
    q = ((x - peer.inverse_transform(peer.transform(x))) ** 2).sum(axis=1)
    sparse.save_npz("t.npz", sparse.csr_array(x))
    assert numbers(cli("outliers", "t.npz", "--format", "csv").out, ["Q"]).ravel() == pytest.approx(q)


def test_the_estimator():
    x = sparse.csr_matrix(X.astype(np.float32))
    ours, theirs = PCA(4).fit_transform(x), decomposition.PCA(4).fit_transform(X)
    assert ours.dtype == np.float32
    assert ours == pytest.approx(theirs, abs=1e-4)


class TestBadFiles:
    @pytest.mark.parametrize(
        ("sizes", "entries", "said"),
        [
            ("9000000000000 3 1", "1 1 2\n", "needs at least"),
            ("3 9000000000000 1", "1 1 2\n", "needs at least"),
            ("3 3 9000000000000", "1 1 2\n", "needs at least"),
            ("3 3 2", "1 1 2\n4 1 3\n", "Line 4: Row index out of bounds"),
            ("3 3 3", "1 1 2\n", "cut off"),
        ],
    )
    def test_matrix_market(self, cli, sizes, entries, said):
        assert said in cli.error(
            "fit", write("t.mtx", f"%%MatrixMarket matrix coordinate real general\n{sizes}\n{entries}")
        )

    def test_an_index_out_of_range(self, cli):
        np.savez("t.npz", format=b"csr", shape=(2, 3), data=[1.0, 2], indices=[0, 10**7], indptr=[0, 1, 2])
        with h5py.File(write_h5ad(X), "r+") as file:
            file["X/indices"][700] = -5
        for name in ("t.npz", "t.h5ad"):
            assert f"{name} is damaged or cut off" in cli.error("fit", name)

    @pytest.mark.parametrize("form", ["csr npz", "csr h5ad", "mtx by column, gzipped"])
    def test_cut_off(self, cli, form):
        path = Path(FORMS[form](X))
        assert str(path) in cli.error("fit", write(path, path.read_bytes()[: path.stat().st_size // 2]))

    def test_a_10x_folder_whose_files_disagree(self, cli):
        folder = Path(write_10x(X, genes="genes.tsv"))
        write(folder / "barcodes.tsv", "a\nb\n")
        assert "has 2 lines, and the matrix has 90 barcodes" in cli.error("fit", folder)
        (folder / "genes.tsv").unlink()
        assert "no features file" in cli.error("fit", folder)

    def test_other_hdf5_and_no_h5py(self, cli, monkeypatch):
        with h5py.File("t.h5", "w") as file:
            file["x"] = X
        assert "holds no AnnData table" in cli.error("fit", "t.h5")
        monkeypatch.setitem(sys.modules, "h5py", None)
        assert "[h5ad]" in cli.error("fit", "t.h5", status=2)


@pytest.mark.parametrize("options", [{}, {"standardize": True}, {"center": False}])
def test_full_rows_are_multiplied_a_stretch_at_a_time(monkeypatch, options):
    monkeypatch.setattr("pca_cli.workflow.summarising._LEAST_MULTIPLIED", 0)
    sizes, multiply = [], CentredSparse.inner_products
    monkeypatch.setattr(CentredSparse, "inner_products", lambda x: sizes.append(len(x)) or multiply(x))
    x = counts(2003, 12).astype(float)
    if centred := options.get("center", True):
        x[:, 0] += 1e9
    exact = x - x[0] if centred else x
    expected = (
        lapack_eigenvalues(exact, "standardize" in options)
        if centred
        else np.linalg.svd(x, compute_uv=False) ** 2 / len(x)
    )
    found = pca_cli.fit(sparse.csr_array(np.column_stack([x, np.full(len(x), 0.1 * centred)])), **options).eigenvalues
    assert found[:12] == pytest.approx(expected, rel=1e-11)
    assert found[12] == 0
    assert len(sizes) > 1
    assert max(sizes) < len(x)
