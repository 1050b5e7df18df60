"""The mathematics under the robust fit, the limits and the choice of k, against brute force and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pca_cli.analysis.distances import Plane
from pca_cli.analysis.horn import eigenvalues_by_law
from pca_cli.analysis.leave_one_out import left_out
from pca_cli.analysis.outlyingness import column_scales, quantile
from pca_cli.analysis.quantiles import Cumulants
from pca_cli.analysis.subspace import leading_pairs


@given(st.integers(0, 999), st.integers(8, 30), st.integers(5, 40), st.integers(1, 4), st.sampled_from([1, 10, 1e3]))
def test_leaving_out_equals_fitting_again(seed, n, p, k, span):
    x = np.random.default_rng(seed).normal(size=(n, p)) * np.geomspace(span, 1, p)
    u, sigma, _ = np.linalg.svd(x, full_matrices=False)
    terms, q = left_out(u**2, sigma**2, k)
    _, others, axes = np.linalg.svd(x[1:], full_matrices=False)
    z = axes[:k] @ x[0]
    assert terms[0].sum() == pytest.approx((z**2 / others[:k] ** 2).sum(), rel=2e-3)
    assert q[0] == pytest.approx(((x[0] - z @ axes[:k]) ** 2).sum(), rel=2e-3)


@given(st.integers(0, 999), st.integers(1, 30), st.sampled_from([0.3, 0.5, 0.7]))
def test_a_weighted_quantile_is_that_of_repeated_values(seed, n, share):
    rng = np.random.default_rng(seed)
    x, weights = rng.normal(size=n), rng.integers(1, 5, n)
    expected = np.quantile(x.repeat(weights), share, method="inverted_cdf")
    assert quantile(np.append(x, np.nan), np.append(weights, 9.0), share) == expected


def test_a_scale_is_the_mad_or_the_step_of_tied_values():
    normal = np.random.default_rng(0).normal(size=1001)
    _, scales, _ = column_scales(np.column_stack([normal, 5 * (normal > 1.5), np.ones(1001)]), None)
    assert scales == pytest.approx([stats.median_abs_deviation(normal, scale="normal"), 5 * 1.4826, 0], rel=3e-3)


def test_the_cumulants_of_fitted_rows():
    values, n = np.array([5, 3, 1, 1, 0.2]), 12
    squares = np.random.default_rng(0).dirichlet(np.full(n - 1, 0.5), 400_000)
    q = (n - 1) ** 2 / n * squares[:, :5] @ values
    assert Cumulants.of_fitted_rows(values, n - 1) == pytest.approx((q.mean(), q.std(), stats.skew(q)), rel=0.02)


def test_a_published_q_limit():
    assert Cumulants.of_normal_rows(np.array([0.8, 0.5, 0.3, 0.1, 0.05])).upper(0.05) == pytest.approx(4.59, abs=0.005)


def test_the_q_limit_where_h0_is_negative():
    residual = np.append(1.0, np.full(100, 0.02))
    law = Cumulants.of_normal_rows(residual)
    q = np.random.default_rng(0).chisquare(1, (40_000, 101)) @ residual
    assert law.h0 < 0
    assert (q > law.upper(0.05)).mean() == pytest.approx(0.05, abs=0.008)


@pytest.mark.parametrize(
    ("n", "variances"),
    [(200, np.ones(60)), (10, np.ones(900)), (60, np.geomspace(1, 100, 200)), (400, np.append([50, 20], np.ones(40)))],
)
def test_the_law_of_noise_gives_horns_percentiles(n, variances):
    noise = np.random.default_rng(0).normal(size=(200, n, len(variances))) * np.sqrt(variances)
    expected = np.percentile(np.linalg.svd(noise, compute_uv=False) ** 2 / n, 95, axis=0)
    assert eigenvalues_by_law(variances, n)[:10] == pytest.approx(expected[:10], rel=0.05)


def test_leading_pairs_of_a_large_side():
    x = np.random.default_rng(0).normal(size=(650, 700)) * np.append([9, 5, 3], np.ones(697))
    values, vectors = leading_pairs(x, True, 10)
    _, sigma, axes = np.linalg.svd(x, full_matrices=False)
    assert values[:3] == pytest.approx(sigma[:3] ** 2)
    assert abs(axes[:3] @ vectors[:, :3]) == pytest.approx(np.eye(3), abs=1e-3)


@pytest.mark.parametrize("share", [0, 0.2])
def test_nested_distances_are_those_of_each_smaller_plane(share):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50, 9)) @ rng.normal(size=(9, 9))
    _, sigma, axes = np.linalg.svd(x, full_matrices=False)
    gaps, variances = rng.random(x.shape) < share, (x**2).mean(axis=0)
    t2, q = Plane(axes[:3], sigma[:3] ** 2 / 50, variances).nested(x.copy(), gaps)
    for k in (1, 2, 3):
        found = Plane(axes[:k], sigma[:k] ** 2 / 50, variances).distances(np.where(gaps, 1e9, x), gaps)
        assert (t2[:, k - 1], q[:, k - 1]) == (pytest.approx(found.t2), pytest.approx(found.q))
