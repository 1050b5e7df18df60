"""T² and Q, and simulations of their false-alarm rates."""

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from support import IRIS_VALUES, factors, numbers, records, write_table

import pca_cli
from pca_cli.analysis.outliers import Distances, find_limits, jackson_mudholkar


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


def test_a_published_q_limit():
    assert jackson_mudholkar(np.array([0.8, 0.5, 0.3, 0.1, 0.05]), 0.05)[0] == pytest.approx(4.59, abs=0.005)


def test_the_q_limit_where_h0_is_negative():
    residual = np.append(1.0, np.full(100, 0.02))
    limit, method = jackson_mudholkar(residual, 0.05)
    assert "h₀ ≤ 0" in method
    q = np.random.default_rng(0).chisquare(1, (40_000, 101)) @ residual
    assert (q > limit).mean() == pytest.approx(0.05, abs=0.008)


def false_alarms(rows, columns, trials, new_rows):
    rates = []
    for seed in range(trials):
        x = factors(rows + 400, columns, 3, seed)
        model = pca_cli.fit(x[:rows], k=3)
        limits, found = find_limits(model, 0.05, new_rows), Distances.of(model, x[rows:] if new_rows else x[:rows])
        rates.append([(found.t2 > limits.t2).mean(), (found.q > limits.q).mean()])
    return np.mean(rates, axis=0)


@pytest.mark.parametrize(
    ("rows", "columns", "trials", "new_rows"),
    [(1000, 12, 20, False), (60, 12, 100, False), (1000, 12, 20, True), (60, 12, 100, True), (40, 100, 100, True)],
)
def test_each_limit_holds_its_false_alarm_rate(rows, columns, trials, new_rows):
    assert false_alarms(rows, columns, trials, new_rows) == pytest.approx([0.05, 0.05], abs=0.02)


def test_the_q_limit_errs_on_the_safe_side_for_the_fitted_rows_of_wide_data():
    # Few rows make their own residual eigenvalues, so no one of them can lie as far out as the formula allows.
    t2, q = false_alarms(40, 100, 60, new_rows=False)
    assert t2 == pytest.approx(0.05, abs=0.02)
    assert q <= 0.05


def test_a_planted_fault_is_traced_to_its_feature(cli):
    x = factors(300, 10, 2)
    x[41, 6] += 25
    x[7, 0] = np.nan
    write_table("t.csv", x, batch=[f"b{i + 1}" for i in range(300)])
    worst = max(cli.json("outliers", "t.csv")["flagged"], key=lambda row: row["q"])
    assert (worst["row"], worst["name"], worst["top_features"][0]) == (42, "b42", "x7")
    rows = records(cli("outliers", "t.csv", "--format", "csv").out)
    assert (len(rows), rows[7]["flag"], rows[7]["Q"], rows[41]["flag"][-1]) == (300, "not scored", "", "Q")
    assert "42 b42" in cli("outliers", "t.csv").out


def test_full_rank_leaves_no_residual(cli):
    found = cli.json("outliers", "iris.csv", "-k", 4)
    assert found["q_limit"] is None
    assert all(row["t2"] > found["t2_limit"] for row in found["flagged"])
    assert "no residual variance" in cli("outliers", "iris.csv", "-k", 4).out
