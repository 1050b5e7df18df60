"""--robust: the rows that it sets aside, and the fit of the rest."""

import pickle

import numpy as np
import polars as pl
import pytest
from benchmarks.rates import planted
from distributed import Client
from hypothesis import given
from hypothesis import strategies as st
from support import IRIS_VALUES, lapack_eigenvalues, numbers, write_table

import pca_cli
from pca_cli.sklearn import PCA
from pca_cli.workflow import arrays

# The star cluster CYG OB1, from Rousseeuw & Leroy (1987): log temperature, and log light.
TEMPERATURES = (
    "4.37 4.56 4.26 4.56 4.30 4.46 3.84 4.57 4.26 4.37 3.49 4.43 4.48 4.01 4.29 4.42 "
    "4.23 4.42 4.23 3.49 4.29 4.29 4.42 4.49 4.38 4.42 4.29 4.38 4.22 3.48 4.38 4.56 "
    "4.45 3.49 4.23 4.62 4.53 4.45 4.53 4.43 4.38 4.45 4.50 4.45 4.55 4.45 4.42"
)
LIGHTS = (
    "5.23 5.74 4.93 5.74 5.19 5.46 4.65 5.27 5.57 5.12 5.73 5.45 5.42 4.05 4.26 4.58 "
    "3.94 4.18 4.18 5.89 4.38 4.22 4.42 4.85 5.02 4.66 4.66 4.90 4.39 6.05 4.42 5.10 "
    "5.22 6.29 4.34 5.62 5.10 5.22 5.18 5.57 4.62 5.06 5.34 5.34 5.54 4.98 4.50"
)


def spoilt(n, p, share=0.25, spread=1.0, seed=0):
    """Three factors, with the first rows in a cluster off their plane. Also how many those are."""
    rng, size, bad = np.random.default_rng(seed), np.sqrt(max(p / 12, 1)), int(share * n)
    axes = np.linalg.qr(rng.normal(size=(p, 4)))[0].T
    x = rng.normal(size=(n, 3)) * [9, 7, 5] * size @ axes[:3] + rng.normal(size=(n, p))
    x[:bad] = spread * x[:bad] + 30 * size * axes[3]
    return x, bad


def assert_found(found, bad, n):
    aside = set(found.set_aside)
    assert aside >= set(range(1, bad + 1))
    assert len(aside) - bad <= 1 + 0.005 * n


@pytest.mark.parametrize("spread", [1, 0.01])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("shape", [(40, 6), (2000, 12), (30_000, 12), (60, 400), (700, 600)])
def test_a_quarter_of_the_rows_cannot_hide_each_other(shape, standardize, spread):
    x, bad = spoilt(*shape, spread=spread)
    found = pca_cli.outliers(x, k=3, standardize=standardize)
    assert_found(found, bad, len(x))
    assert found.ruled_components[0]["share"] > 0.9
    assert len(pca_cli.outliers(x, k=3, standardize=standardize, robust=False, alpha=0.001).flagged) < bad


@pytest.mark.parametrize("seed", range(4))
def test_a_cluster_whose_component_mixes_with_true_ones_of_its_size(seed):
    rng = np.random.default_rng(seed)
    x = planted(rng, 150, 600, (36, 35, 35, 34))
    x[:37] += 80 * rng.normal(size=600) / np.sqrt(600)
    assert_found(pca_cli.outliers(x, k=5), 37, 150)


@pytest.mark.parametrize("route", ["evd", "svd"])
@pytest.mark.parametrize("standardize", [False, True])
def test_the_fit_is_the_ordinary_one_of_the_rest(standardize, route):
    x, bad = spoilt(200, 8)
    model = pca_cli.fit(x, k=3, robust=True, standardize=standardize, route=route)
    assert (model.robust, model.rows_set_aside, model.rows_used, model.rows_skipped) == (True, bad, 200 - bad, 0)
    # Normal rows lose 0.29% of their variance along 3 components with the furthest 0.05% of them.
    gain = 1 if standardize else 1.0029
    assert model.eigenvalues == pytest.approx(gain * lapack_eigenvalues(x[bad:], standardize), rel=2e-4)


@pytest.mark.parametrize("sds", [(), (6, 4), (20, 10, 8, 3)])
def test_clean_data_keeps_its_eigenvalues(sds):
    x = planted(np.random.default_rng(0), 5000, 10, sds)
    assert pca_cli.fit(x, robust=True).eigenvalues == pytest.approx(lapack_eigenvalues(x), rel=0.02)
    assert pca_cli.outliers(x).ruled_components == []


def test_with_nothing_to_set_aside_the_fit_is_the_plain_one():
    assert (pca_cli.fit(IRIS_VALUES, robust=True).eigenvalues == pca_cli.fit(IRIS_VALUES).eigenvalues).all()


def test_the_stars_that_rrcov_flags():
    # R: which(!PcaHubert(starsCYG, k = 2)@flag), whose cutoff is at 2.5%
    stars = np.array([TEMPERATURES.split(), LIGHTS.split()], float).T
    assert [row["row"] for row in pca_cli.outliers(stars, alpha=0.025).flagged] == [7, 9, 11, 14, 20, 30, 34]


@pytest.mark.parametrize("missing", ["drop", "mean", "iterative"])
@pytest.mark.parametrize("shape", [(600, 12), (80, 200)])
def test_gaps_are_filled_from_the_bulk_alone(shape, missing):
    x, bad = spoilt(*shape, share=0.15)
    x[0] *= 1e6
    rows = slice(bad, bad + 20) if missing == "drop" else slice(None)
    x[rows][np.random.default_rng(1).random(x[rows].shape) < 0.1] = np.nan
    found = pca_cli.outliers(x, k=3, missing=missing)
    assert_found(found, bad, len(x))
    rest = pca_cli.fit(np.delete(x, np.array(found.set_aside) - 1, axis=0), k=3, missing=missing)
    assert pca_cli.fit(x, k=3, missing=missing, robust=True).eigenvalues == pytest.approx(rest.eigenvalues, rel=0.005)


def test_the_bulk_is_where_the_weight_is():
    x, bad = spoilt(400, 8, share=0.45)
    frame = pl.DataFrame(x).with_columns(w=pl.Series(np.where(np.arange(400) < bad, 1, 5)))
    assert_found(pca_cli.outliers(frame, k=3, weights="w"), bad, 400)


def test_a_few_heavy_rows_do_not_turn_the_light_ones_out():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(120, 30))).with_columns(w=pl.Series(rng.choice([1, 1, 2, 50], 120)))
    assert len(pca_cli.outliers(frame, variance=0.95, weights="w").set_aside) <= 2


TIED = {
    "Likert": lambda rng: (planted(rng, 500, 20, (3, 2)) + 1).round().clip(-2, 2),
    "rare indicators": lambda rng: rng.random((500, 20)) < 0.05,
    "three indicators": lambda rng: rng.random((500, 3)) < 0.1,
    "one-hot": lambda rng: np.eye(5)[rng.choice(5, 500, p=[0.8, 0.1, 0.05, 0.03, 0.02])],
    "counts": lambda rng: rng.poisson(np.geomspace(0.05, 5, 15), (500, 15)),
}


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("kind", TIED)
def test_where_values_tie_only_the_wild_rows_go(kind, standardize):
    x = TIED[kind](np.random.default_rng(0)).astype(float)
    x[:3, 0] = 99
    assert_found(pca_cli.outliers(x, standardize=standardize), 3, len(x))


def test_a_row_whose_squares_overflow():
    x = IRIS_VALUES.copy()
    x[7, 1] = 1e200
    found = pca_cli.outliers(x)
    assert (found.set_aside, found.ruled_components) == ([8], [{"component": 1, "share": 1.0}])


def test_too_few_rows_are_all_fitted():
    model = pca_cli.fit(IRIS_VALUES[:5], robust=True)
    assert model.rows_used == 5
    assert any("fewer than 6 rows" in note for note in model.notes)


@given(st.integers(0, 999), st.integers(6, 40), st.integers(1, 30), st.sampled_from([0, 1, 9]), st.booleans())
def test_most_rows_are_always_kept_and_all_are_scored(seed, n, p, decimals, standardize):
    x = np.random.default_rng(seed).standard_t(2, (n, p)).round(decimals)
    x[0, 0] += 0.5
    found = pca_cli.outliers(x, k=1, standardize=standardize)
    assert len(found.set_aside) <= n / 3
    assert found.rows_scored == n


def test_how_a_table_is_cut_into_batches_changes_nothing(monkeypatch):
    x = np.random.default_rng(0).standard_t(5, (20_000, 5))
    expected = pca_cli.outliers(x).set_aside
    monkeypatch.setattr(arrays, "_CELLS", 7000)
    assert pca_cli.outliers(x).set_aside == expected


def test_the_rows_are_counted_named_and_still_scored(cli):
    x, _ = spoilt(40, 6, share=0.05)
    write_table("t.csv", x, sample=[f"s{i + 1}" for i in range(40)])
    done = cli("fit", "t.csv", "-k", 3, "--robust", "--exclude-rows", 40, "--save", "m.json")
    assert "37 used, 0 skipped, 2 set aside" in done.out
    assert "set aside 2 rows, far from the bulk: 1 (s1), 2 (s2)." in done.err
    assert "--exclude-rows kept 1 row out" in done.err
    scores = numbers(cli("transform", "t.csv", "-k", 3, "--robust", "--exclude-rows", 40).out)
    model = pickle.loads(pickle.dumps(pca_cli.Model.load("m.json")))
    assert (model.robust, model.rows_set_aside) == (True, 2)
    assert scores == pytest.approx(model.transform("t.csv"))
    assert "would rule a plain fit" in cli("outliers", "t.csv", "-k", 3).out


def test_a_cluster_sets_the_same_rows_aside(cli):
    x, _ = spoilt(300, 8, share=0.01)
    parts = [write_table(f"{number}.csv", rows) for number, rows in enumerate(np.split(x[::-1], 3))]
    with Client(processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        found = cli.json("fit", *parts, "-k", 3, "--robust", "--scheduler", client.scheduler.address)
    assert found["eigenvalues"] == pytest.approx(cli.json("fit", *parts, "-k", 3, "--robust")["eigenvalues"])
    assert any("bulk: 298, 299, 300." in note for note in found["notes"])


def test_a_bulk_of_one_repeated_row_sets_nothing_aside():
    x = np.vstack([np.ones((8, 25)), np.random.default_rng(0).normal(size=(1, 25))])
    assert pca_cli.outliers(x).set_aside == []


def test_the_report_seeks_outliers_robustly_and_fits_the_rest_plainly():
    x, bad = spoilt(200, 8)
    page = pca_cli.report(x, k=3)
    assert f"robust: {bad} rows set aside" in page
    assert "200 used" in page
    assert "set aside" not in pca_cli.report(x, k=3, robust=False)


def test_supplementary_columns_are_related_to_the_bulk_alone():
    x, bad = spoilt(200, 8)
    frame = pl.DataFrame(x).with_columns(extra=pl.Series(x[:, 0] + 1e3 * (np.arange(200) < bad)))
    found = pca_cli.loadings(frame, k=3, robust=True, supplementary="extra").associations[0]
    clean = pca_cli.loadings(frame[bad:], k=3, supplementary="extra").associations[0]
    assert found["r2"] == pytest.approx(clean["r2"])


@pytest.mark.parametrize(("shape", "count"), [((200, 8), 3), ((40, 100), 3)])
def test_the_estimator(shape, count):
    x, bad = spoilt(*shape)
    estimator = PCA(count, robust=True).fit(x)
    assert estimator.explained_variance_ == pytest.approx(PCA(count).fit(x[bad:]).explained_variance_, rel=0.01)
    assert PCA(robust=True).fit_transform(x).shape[0] == len(x)
