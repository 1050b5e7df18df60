"""Choosing k."""

import numpy as np
import pytest
from benchmarks.rates import FAMILIES, planted, right_choices
from sklearn.decomposition import PCA
from support import factors, write_table

import pca_cli
from pca_cli import limits
from pca_cli.analysis import sufficiency
from pca_cli.analysis.horn import noise_eigenvalues
from pca_cli.api import choose as choose_api
from pca_cli.workflow import choosing

RULES = ["variance", "kaiser", "broken_stick", "parallel", "gavish_donoho", "mle"]


def test_the_rules_on_standardised_iris(cli):
    # λ = 2.91, 0.92, 0.15, 0.02, and the broken stick of 4 is 2.08, 1.08, 0.58, 0.25.
    # √λ = 1.71, 0.96, 0.38, 0.14, and ω(4/150) times their median is 0.99.
    found = cli.json("choose", "iris.csv", "--standardize")
    assert [found[rule] for rule in RULES[:5]] == [2, 1, 1, 1, 1]
    assert cli.json("choose", "iris.csv", "--standardize", "--variance", 0.99)["variance"] == 3
    assert (found["recommended"], found["share"]) == (2, pytest.approx(0.958, abs=5e-4))
    assert "Recommended: 2 components, with 95.8% of the variance" in cli("choose", "iris.csv", "--standardize").out


@pytest.mark.parametrize("shape", [(500, 40), (60, 300)])
def test_planted_factors_are_found(cli, shape):
    found = cli.json("choose", write_table("t.csv", factors(*shape, 4, strength=1.5)))
    assert [found[rule] for rule in ("parallel", "gavish_donoho", "recommended")] == [4, 4, 4]
    assert found["mle"] == (4 if shape[0] > shape[1] else None)


@pytest.mark.parametrize("seed", range(8))
def test_minkas_count_is_scikit_learns(seed):
    x = factors(80, 15, 8, seed, strength=0.45)
    assert pca_cli.choose(x, ddof=1).mle == PCA("mle").fit(x).n_components_


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("shape", [(40, 6), (8, 20)])
def test_parallel_analysis_is_horns_simulation(shape, standardize):
    rng = np.random.default_rng(1)
    x = factors(*shape, 2)
    noise = rng.normal(size=(4000, *shape)) * x.std(axis=0, ddof=1)
    noise -= noise.mean(axis=1, keepdims=True)
    noise /= noise.std(axis=1, keepdims=True, ddof=1) if standardize else 1
    expected = np.percentile(np.linalg.svd(noise, compute_uv=False) ** 2 / (shape[0] - 1), 95, axis=0)
    variances = np.ones(shape[1]) if standardize else x.var(axis=0, ddof=1)
    assert noise_eigenvalues(variances, shape[0] - 1, standardize)[:3] == pytest.approx(expected[:3], rel=0.08)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_recommendation_is_the_true_number(family):
    assert right_choices(family, 20)[0] >= 0.85


def test_a_large_component_does_not_hide_the_next():
    x = planted(np.random.default_rng(0), 300, 14, (26, 7, 3.5), 0.3)
    found, values = pca_cli.choose(x), PCA().fit(x).explained_variance_ * 299 / 300
    assert (found.parallel, found.recommended) == (1, 3)
    assert found.share == pytest.approx(values[:3].sum() / values.sum())
    assert (values[: len(found.thresholds)] > found.thresholds).tolist()[:6] == [True] * 3 + [False] * 3
    # Under even noise, the threshold is the largest eigenvalue that such noise gives.
    noise = 0.3 * np.random.default_rng(1).normal(size=(500, 296, 11))
    assert found.thresholds[3] == pytest.approx(np.percentile(np.linalg.norm(noise, 2, (1, 2)), 99) ** 2 / 300, rel=0.1)


def test_related_columns_never_get_zero_whatever_their_units():
    x = np.column_stack([1e6 * np.random.default_rng(1).normal(size=40), factors(40, 5, 1)])
    assert (pca_cli.choose(x).parallel, pca_cli.choose(x).recommended) == (0, 1)


def test_a_spectrum_with_no_floor_stops_at_the_variance_target():
    found = pca_cli.choose(planted(np.random.default_rng(0), 3000, 20, 0.7 ** np.arange(20), 0))
    assert found.recommended == found.variance < 10 < found.sufficiency


def test_data_of_exactly_low_rank():
    assert pca_cli.choose(planted(np.random.default_rng(0), 50, 4, (9, 3, 0.1), 0)).recommended == 3


def test_uncentred_data_gets_the_variance_target():
    found = pca_cli.choose(factors(50, 8, 2), center=False)
    assert (found.recommended, found.sufficiency, found.thresholds) == (found.variance, None, None)


def test_outliers_make_no_component_under_robust():
    x = factors(400, 30, 2)
    x[:40, :5] += 60
    assert [pca_cli.choose(x, robust=robust).recommended for robust in (False, True)] == [3, 2]


def test_the_test_goes_on_from_the_eigenvalues_when_its_budget_is_spent(monkeypatch):
    monkeypatch.setattr(sufficiency, "_FLOPS", 0)
    monkeypatch.setattr(sufficiency, "_FLOPS_PER_CELL", 0)
    assert pca_cli.choose(planted(np.random.default_rng(0), 300, 200, np.geomspace(100, 3, 30))).recommended == 30


def test_a_large_side_gives_the_same_counts_from_its_eigenvalues_alone(monkeypatch):
    x = factors(120, 150, 4)
    expected = pca_cli.choose(x).to_polars()
    monkeypatch.setattr(choose_api, "AFFORDABLE_SIDE", 100)
    assert pca_cli.choose(x).to_polars().equals(expected)


def test_a_spectrum_that_cannot_fit_in_memory_is_refused_without_advising_k(monkeypatch):
    x = np.random.default_rng(0).normal(size=(2000, 2001))

    def capped(*arguments):
        monkeypatch.setattr(limits, "memory_allowed", lambda: 50 * limits.MB)
        limits.require_memory(*arguments)

    monkeypatch.setattr(choosing, "require_memory", capped)
    with pytest.raises(pca_cli.DataError, match="all 2,000 eigenvalues") as refusal:
        pca_cli.choose(x)
    assert "-k" not in str(refusal.value)
