"""Choosing k, and loadings."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.decomposition import PCA
from support import IRIS_VALUES, ROOT, factors, numbers, records, write_table

import pca_cli
from pca_cli.analysis.choosing import choose

RULES = ["variance", "kaiser", "broken_stick", "parallel", "gavish_donoho", "mle", "recommended"]


def test_the_rules_on_standardised_iris(cli):
    # λ = 2.91, 0.92, 0.15, 0.02, and the broken stick of 4 is 2.08, 1.08, 0.58, 0.25.
    # √λ = 1.71, 0.96, 0.38, 0.14, and ω(4/150) times their median is 0.99.
    found = cli.json("choose", "iris.csv", "--standardize")
    assert [found[rule] for rule in RULES[:5]] == [2, 1, 1, 1, 1]
    assert cli.json("choose", "iris.csv", "--standardize", "--variance", 0.99)["variance"] == 3
    assert "Recommended: 1 component, since parallel" in cli("choose", "iris.csv", "--standardize").out


@pytest.mark.parametrize("shape", [(500, 40), (60, 300)])
def test_planted_factors_are_found(cli, shape):
    found = cli.json("choose", write_table("t.csv", factors(*shape, 4, strength=1.5)))
    assert [found[rule] for rule in ("parallel", "gavish_donoho", "recommended")] == [4, 4, 4]
    assert found["mle"] == (4 if shape[0] > shape[1] else None)


@pytest.mark.parametrize("seed", range(8))
def test_minkas_count_is_scikit_learns(seed):
    x = factors(80, 15, 8, seed, strength=0.45)
    assert choose(pca_cli.fit(x, ddof=1)).mle == PCA("mle").fit(x).n_components_


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("shape", [(40, 6), (8, 20)])
def test_parallel_analysis_is_horns_simulation(shape, standardize):
    rng = np.random.default_rng(1)
    x = factors(*shape, 2)
    noise = rng.normal(size=(4000, *shape)) * x.std(axis=0, ddof=1)
    noise -= noise.mean(axis=1, keepdims=True)
    noise /= noise.std(axis=1, keepdims=True, ddof=1) if standardize else 1
    expected = np.percentile(np.linalg.svd(noise, compute_uv=False) ** 2 / (shape[0] - 1), 95, axis=0)
    assert choose(pca_cli.fit(x, ddof=1, standardize=standardize)).noise[:3] == pytest.approx(expected[:3], rel=0.08)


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
