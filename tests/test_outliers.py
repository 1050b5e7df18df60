"""T² and Q, and simulations of their false-alarm rates."""

import re

import numpy as np
import pytest
from benchmarks.rates import GRID, false_alarms, planted, shares_over
from scipy import stats
from sklearn.decomposition import PCA
from support import IRIS_VALUES, factors, numbers, records, write_table

import pca_cli
from pca_cli.pca import strategy


@pytest.mark.parametrize("ddof", [0, 1])
def test_the_statistics_and_the_t2_limits(cli, ddof):
    theirs, n = PCA(2).fit(IRIS_VALUES), 150
    z = theirs.transform(IRIS_VALUES)
    expected = [(z**2 / theirs.explained_variance_).sum(1), ((IRIS_VALUES - theirs.inverse_transform(z)) ** 2).sum(1)]
    out = cli("outliers", "iris.csv", "--ddof", ddof, "--format", "csv").out
    assert numbers(out, ["T2", "Q"]) == pytest.approx(np.transpose(expected))
    fitted = cli.json("outliers", "iris.csv", "--ddof", ddof, "--alpha", 0.01)
    assert fitted["t2_limit"] == pytest.approx((n - 1) ** 2 / n * stats.beta.ppf(0.99, 1, (n - 3) / 2))
    over = (expected[0] > fitted["t2_limit"]) | (expected[1] > fitted["q_limit"])
    assert [row["row"] for row in fitted["flagged"]] == (np.flatnonzero(over) + 1).tolist()
    cli("fit", "iris.csv", "--ddof", ddof, "--save", "m.json")
    new = cli.json("outliers", "iris.csv", "--model", "m.json")
    assert new["t2_limit"] == pytest.approx(2 * (n * n - 1) / (n * (n - 2)) * stats.f.ppf(0.95, 2, n - 2))


def test_a_tall_table_has_the_textbook_q_limit(cli):
    values = PCA().fit(IRIS_VALUES).explained_variance_[2:]
    theta1, theta2, theta3 = ((values**power).sum() for power in (1, 2, 3))
    h0 = 1 - 2 * theta1 * theta3 / (3 * theta2**2)
    base = stats.norm.ppf(0.95) * np.sqrt(2 * theta2 * h0**2) / theta1 + 1 + theta2 * h0 * (h0 - 1) / theta1**2
    assert cli.json("outliers", "iris.csv")["q_limit"] == pytest.approx(theta1 * base ** (1 / h0))


@pytest.mark.parametrize("case", GRID, ids=str)
def test_each_limit_holds_its_false_alarm_rate(case):
    assert false_alarms(case, max(1200 // case.n, 6)) == pytest.approx([0.05] * 6, abs=0.025)


def over(found):
    return np.array(shares_over(found))


def test_rows_that_differ_in_their_noise_are_not_all_flagged():
    rng = np.random.default_rng(0)
    x = planted(rng, 1200, 1500, (40, 30), rng.lognormal(0, 0.1, (1200, 1)))
    assert over(pca_cli.outliers(x[:300]))[1] == pytest.approx(0.05, abs=0.025)
    assert over(pca_cli.outliers(x[300:], model=pca_cli.fit(x[:300])))[1] == pytest.approx(0.05, abs=0.025)


@pytest.mark.parametrize("shape", [(1000, 1100), (12_000, 100)])
def test_the_limits_of_a_fit_of_the_leading_components_alone(monkeypatch, shape):
    monkeypatch.setattr(strategy, "AFFORDABLE_SIDE", 100)
    (n, p), rng = shape, np.random.default_rng(0)
    x = planted(rng, n + 2000, p, (9, 4, 3))
    model = pca_cli.fit(x[:n])
    assert model.leading_only
    assert over(pca_cli.outliers(x[n:], model=model)) == pytest.approx([0.05, 0.05], abs=0.025)
    assert over(pca_cli.outliers(x[:n])) == pytest.approx([0.05, 0.05], abs=0.025)


def test_a_row_is_not_flagged_for_its_gaps():
    rng = np.random.default_rng(0)
    x = planted(rng, 4000, 12, (9, 7, 5))
    model = pca_cli.fit(x[:2000], k=3, missing="mean")
    x[rng.random(x.shape) < 0.1] = np.nan
    assert over(pca_cli.outliers(x[2000:], model=model)) == pytest.approx([0.05, 0.05], abs=0.025)


@pytest.mark.parametrize("missing", ["drop", "mean"])
def test_a_saved_model_has_limits_for_fewer_components_too(cli, missing):
    x = factors(60, 100, 4)
    x[:5, 3] = np.nan
    write_table("t.csv", x)
    cli("fit", "t.csv", "-k", 4, "--missing", missing, "--save", "four.json")
    cli("fit", "t.csv", "-k", 2, "--missing", missing, "--save", "two.json")
    cut, own = (cli.json("outliers", "t.csv", "--model", name, "-k", 2) for name in ("four.json", "two.json"))
    assert (cut["t2_limit"], cut["q_limit"]) == pytest.approx((own["t2_limit"], own["q_limit"]))


def test_excluded_rows_have_the_limits_of_new_ones():
    x = factors(640, 300, 2)
    flags = pca_cli.outliers(x, exclude_rows=range(41, 641)).to_polars()["flag"]
    assert flags[40:].str.contains("Q").mean() == pytest.approx(0.05, abs=0.03)


def test_the_features_behind_t2_come_with_their_shares_and_signs():
    x = np.random.default_rng(0).normal(size=(5000, 3))
    x[0] = [10, -30, 20]
    worst = pca_cli.outliers(x, k=3).flagged[0]
    assert (worst["t2_features"], worst["t2_signs"]) == (["col2", "col3", "col1"], [-1, 1, 1])
    assert worst["t2_shares"] == pytest.approx([9 / 14, 4 / 14, 1 / 14], abs=0.03)


def test_a_planted_fault_is_traced_to_its_feature(cli):
    x = factors(300, 10, 2)
    x[41, 6] += 25
    x[7, 0] = np.nan
    write_table("t.csv", x, batch=[f"b{i + 1}" for i in range(300)])
    worst = max(cli.json("outliers", "t.csv")["flagged"], key=lambda row: row["q"])
    assert (worst["row"], worst["name"], worst["top_features"][0]) == (42, "b42", "x7")
    rows = records(cli("outliers", "t.csv", "--format", "csv").out)
    assert (len(rows), rows[7]["flag"], rows[7]["Q"], rows[41]["flag"][-1]) == (300, "not scored", "", "Q")
    assert (worst["top_signs"][0], worst["top_shares"][0] > 0.5) == (1, True)
    assert re.search(r"\n42† +b42 .* x7 ↑\d\d%", cli("outliers", "t.csv").out)


def test_full_rank_leaves_no_residual(cli):
    found = cli.json("outliers", "iris.csv", "-k", 4)
    assert found["q_limit"] is None
    assert all(row["t2"] > found["t2_limit"] for row in found["flagged"])
    assert "no residual variance" in cli("outliers", "iris.csv", "-k", 4).out
