"""Loadings."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.decomposition import PCA
from support import IRIS_VALUES, ROOT, factors, numbers, records, write_table


def loadings(cli, *options, names=("PC1", "PC2")):
    return numbers(cli("loadings", *options, "--format", "csv").out, names)


def test_each_kind_of_loading_is_what_it_says(cli):
    theirs = PCA(2).fit(IRIS_VALUES)
    correlations = np.corrcoef(IRIS_VALUES.T, theirs.transform(IRIS_VALUES).T)[:4, 4:]
    expected = {
        "vectors": theirs.components_.T,
        "scaled": theirs.components_.T * np.sqrt(theirs.explained_variance_),
        "correlation": correlations,
        "cos2": correlations**2,
        "contribution": 100 * theirs.components_.T**2,
    }
    for kind, values in expected.items():
        assert loadings(cli, "iris.csv", "--ddof", 1, "--kind", kind) == pytest.approx(values, abs=1e-10)


def test_varimax_is_rs(cli):
    # R: p <- prcomp(iris[1:4], scale. = TRUE); varimax(p$rotation[, 1:2] %*% diag(p$sdev[1:2]), eps = 1e-15)
    # with its second column negated, for the sign rule.
    expected = [
        [0.95940123, 0.04634564],
        [-0.14254054, 0.98519111],
        [0.94357222, -0.30561647],
        [0.93190299, -0.2585289],
    ]
    found = loadings(cli, ROOT / "data" / "testSet.txt", "--standardize", "--rotate", "varimax", names=["RC1", "RC2"])
    assert found == pytest.approx(np.array(expected), abs=1e-6)


def test_no_further_turn_improves_varimax(cli):
    write_table("t.csv", factors(200, 15, 4))
    found = loadings(cli, "t.csv", "-k", 4, "--rotate", "varimax", names=[f"RC{j}" for j in (1, 2, 3, 4)])
    plain = loadings(cli, "t.csv", "-k", 4, names=[f"PC{j}" for j in (1, 2, 3, 4)])
    assert found @ found.T == pytest.approx(plain @ plain.T)
    assert (np.diff((found**2).sum(axis=0)) < 0).all()
    assert (found.max(axis=0) == abs(found).max(axis=0)).all()
    unit = found / np.linalg.norm(found, axis=1, keepdims=True)
    for p, q in zip(*np.triu_indices(4, 1), strict=True):

        def loss(phi, z=unit[:, p] + 1j * unit[:, q]):
            turned = z * np.exp(1j * phi)
            return -np.var(turned.real**2) - np.var(turned.imag**2)

        assert minimize_scalar(loss, bounds=(-0.78, 0.78)).fun >= loss(0) - 1e-12


def test_supplementary_columns_are_described_and_not_fitted(cli):
    options = ["iris.csv", "--supplementary", "petal_width", "--kind", "correlation"]
    scores = PCA(2).fit_transform(IRIS_VALUES[:, :3])
    assert loadings(cli, *options) == pytest.approx(np.corrcoef(IRIS_VALUES.T, scores.T)[:4, 4:])


def test_the_terminal_shows_the_strongest_of_many_and_csv_shows_all(cli):
    x = factors(50, 300, 2)
    out = cli("loadings", write_table("t.csv", x)).out
    assert f"x{abs(PCA(2, svd_solver='full').fit(x).components_[1]).argmax() + 1} " in out
    assert len(out.splitlines()) < 40
    assert len(records(cli("loadings", "t.csv", "--format", "csv").out)) == 300
