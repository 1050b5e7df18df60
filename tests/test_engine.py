"""The parts of a fit that only show on several batches, on weights, or on both routes at once."""

import json
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from support import IRIS_VALUES, factors, write_table

import pca_cli
from pca_cli.pca.column_stats import ColumnStats
from pca_cli.pca.notes import rulers
from pca_cli.pca.preparation.filling import Filler
from pca_cli.pca.routes import set_up
from pca_cli.pca.spectrum import Spectrum


@given(st.integers(0, 2**32), st.integers(1, 39))
def test_column_statistics_merge(seed, cut):
    rng = np.random.default_rng(seed)
    x, w = rng.normal(size=(40, 3)) + np.arange(40)[:, None], rng.uniform(0.5, 2, 40)
    x[rng.random(x.shape) < 0.2] = np.nan
    merged = ColumnStats.of(x[:cut], w[:cut]).merge(ColumnStats.of(x[cut:], w[cut:]))
    for j, column in enumerate(x.T):
        present = ~np.isnan(column)
        assert merged.mean[j] == pytest.approx(np.average(column[present], weights=w[present]))
        assert merged.variance()[j] == pytest.approx(np.cov(column[present], aweights=w[present], ddof=0))
        assert (merged.low[j], merged.high[j]) == (np.nanmin(column), np.nanmax(column))


def test_weights_count_in_describe_in_filling_and_in_top(cli, small_blocks):
    x, weights = IRIS_VALUES.copy(), np.where(np.arange(150) < 50, 60, 1)
    x[3, 0] = np.nan
    repeated = np.repeat(x, weights, axis=0)
    write_table("t.csv", np.column_stack([x, weights]), [*"abcd", "w"])
    columns = cli.json("describe", "t.csv", "--weights", "w")["columns"][:4]
    assert [column["mean"] for column in columns] == pytest.approx(np.nanmean(repeated, axis=0))
    assert [column["sd"] for column in columns] == pytest.approx(np.nanstd(repeated, axis=0))
    assert cli.json("fit", "t.csv", "--weights", "w", "--missing", "mean")["mean"] == pytest.approx(
        np.nanmean(repeated, axis=0)
    )
    most = np.sort(np.argsort(-np.nanvar(repeated, axis=0))[:3])
    assert (
        cli.json("fit", "t.csv", "--weights", "w", "--top", 3)["features"] == ["abcd"[j] for j in most] != list("acd")
    )


def test_weights_that_are_not_whole_do_not_depend_on_their_sum(cli):
    weights = np.random.default_rng(0).uniform(0.5, 2, 150)
    for total in (1, 7000.5):
        write_table("t.csv", np.column_stack([IRIS_VALUES, weights * total / weights.sum()]), [*"abcd", "w"])
        theirs = np.linalg.eigvalsh(np.cov(IRIS_VALUES.T, aweights=weights, ddof=0))[::-1] * 150 / 149
        for route in ("evd", "svd"):
            assert cli.json("fit", "t.csv", "--weights", "w", "--ddof", 1, "--route", route)[
                "eigenvalues"
            ] == pytest.approx(theirs)


@given(st.integers(0, 2**32), st.integers(1, 4))
def test_a_gap_gets_its_conditional_mean(seed, k):
    rng = np.random.default_rng(seed)
    filler = Filler(rng.normal(size=6), rng.uniform(0.5, 2, 6), rng.normal(size=(k, 6)), 0.3)
    covariance = (filler.loadings.T @ filler.loadings + 0.3 * np.eye(6)) * np.outer(filler.scale, filler.scale)
    x = np.where(rng.random((5, 6)) < 0.4, np.nan, rng.normal(size=(5, 6)))
    for row, filled in zip(x, filler.fill(x), strict=True):
        seen = ~np.isnan(row)
        slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], (row - filler.mean)[seen])
        assert filled == pytest.approx(filler.mean + covariance[:, seen] @ slopes)


def test_compare_measures_a_real_difference_in_the_scores():
    def tilted(spectrum, k, axes=Spectrum.axes):
        v = axes(spectrum, k)
        return v + 1e-3 * v[:, ::-1] if spectrum.solving.route == "svd" else v

    with mock.patch.object(Spectrum, "axes", tilted):
        found = pca_cli.compare(IRIS_VALUES)
    u, sigma, _ = np.linalg.svd(IRIS_VALUES - IRIS_VALUES.mean(axis=0), full_matrices=False)
    assert found.max_score_diff == pytest.approx(1e-3 * abs(u * sigma)[:, 2:].max(), rel=1e-6)
    assert not found.agree


@pytest.mark.parametrize("route", ["evd", "svd"])
@pytest.mark.parametrize("shape", [(6, 12), (30, 7), (16, 40)])
def test_a_trace_is_the_solve_that_fit_makes(route, shape):
    x = factors(*shape, 3)
    model, rounds = pca_cli.fit(x, route=route), list(pca_cli.trace(x, route=route))
    unit = len(x) if route == "svd" else 1
    assert [event.off_max / unit for event in rounds] == list(model.solving.off_max)
    theirs = np.linalg.svd(x - x.mean(axis=0), compute_uv=False) ** 2 / len(x)
    assert np.sort(np.diag(rounds[-1].after))[::-1] / unit == pytest.approx(theirs, abs=1e-10)


def test_a_large_trace_says_how_fit_can_make_the_same_solve(cli):
    write_table("t.csv", factors(60, 17, 3))
    done = cli("trace", "t.csv", "--order", "cyclic", "--json")
    assert "--order cyclic --no-warm-start" in done.err
    fitted = cli.json("fit", "t.csv", "--route", "evd", "--order", "cyclic", "--no-warm-start")
    assert json.loads(done.out.splitlines()[-1])["round"] == fitted["rounds"]


def test_the_wide_route_two_trace_ends_in_the_fits_components(cli):
    out = cli("trace", write_table("t.csv", factors(4, 6, 2)), "--route", "svd").out
    model = pca_cli.fit("t.csv", route="svd")
    assert all(f"{value:.6f}" in out for value in (*model.components.ravel(), *model.transform("t.csv")[0]))


@pytest.mark.parametrize(
    ("scales", "options", "said"),
    [
        ([50, 1, 1, 1], "", '"x1" holds'),
        ([30, 25, *[1] * 7], "", '"x1" and "x2" hold'),
        ([30, 25, 1, 1], "", None),
        ([50, 1, 1, 1], "--standardize", None),
        ([1, 1, 1, 90, 1, 1], "--normalize snv", '"x4" holds'),
    ],
)
def test_the_note_on_columns_that_rule_the_variance(cli, scales, options, said):
    x = np.random.default_rng(0).normal(size=(200, len(scales))) * scales
    notes = " ".join(cli.json("fit", write_table("t.csv", x), *options.split())["notes"])
    assert said in notes if said else " hold" not in notes


def test_iterative_filling_settles_on_the_probabilistic_pca_of_what_it_fills():
    x = factors(120, 6, 2)
    gaps = np.random.default_rng(1).random(x.shape) < 0.1
    pca_cli.fit(np.where(gaps, np.nan, x), k=2, missing="iterative").save("m.json")
    saved = json.loads(Path("m.json").read_text())["preparation"]["filler"]
    mean, w = np.array(saved["mean"]), np.array(saved["loadings"])
    covariance = w.T @ w + saved["noise"] * np.eye(6)
    for row, gone in zip(x, gaps, strict=True):
        weights = np.linalg.solve(covariance[~gone][:, ~gone], (row - mean)[~gone])
        row[gone] = mean[gone] + covariance[gone][:, ~gone] @ weights
    assert covariance == pytest.approx(PCA(2).fit(x).get_covariance() * 119 / 120, abs=1e-4)


@pytest.mark.parametrize(("k", "route"), [(2, "evd"), (8, "svd")])
def test_a_large_collinear_table_takes_route_two_only_for_the_components_that_need_it(cli, k, route):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(140_000, 8)) * np.geomspace(1, 1e-6, 8) @ np.linalg.qr(rng.normal(size=(8, 8)))[0]
    np.save("t.npy", x)
    with mock.patch("pca_cli.pca.strategy.set_up", wraps=set_up) as watched:
        cli("transform", "t.npy", "-k", k, "-o", "z.npy")
    assert watched.call_args.args[1] == route
    expected = PCA(k, svd_solver="full").fit(x).singular_values_ ** 2 / len(x)
    assert np.load("z.npy").var(axis=0) == pytest.approx(expected, rel=1e-8, abs=0)


def test_a_gap_in_a_column_that_top_drops_still_costs_its_row():
    x = IRIS_VALUES.copy()
    x[:7, 1] = np.nan
    model = pca_cli.fit(x, top=2)
    assert model.eigenvalues == pytest.approx(np.linalg.eigvalsh(np.cov(x[7:, [0, 2]].T, ddof=0))[::-1])


@pytest.mark.parametrize(
    ("variances", "named"), [([50, 45, *[0.5] * 10], '"a" and "b" hold 95.0%'), ([50, 30, *[2] * 10], None)]
)
def test_columns_rule_only_past_nine_tenths_together(variances, named):
    assert rulers(np.array(variances), "abcdefghijkl") == named


def test_a_constant_column_does_not_change_the_recommendation():
    x = factors(300, 14, 3)
    assert pca_cli.choose(np.column_stack([np.ones(300), x])).recommended == 3
