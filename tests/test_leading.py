"""The solver for a few components of a large problem."""

import numpy as np
import pytest
from support import factors, lapack_eigenvalues, numbers, same_signs

import pca_cli
from pca_cli.pca.leading import solve_leading
from pca_cli.pca.scatter import Scatter
from pca_cli.pca.spec import FitSpec
from pca_cli.pca.summary import summarize


def leading(x, **options):
    spec = FitSpec(**options)
    summary = summarize([x], factored=True, compress=False)
    return solve_leading(Scatter.of(summary, spec, [""] * x.shape[1]), spec)


def with_spectrum(sigma, rows, seed=0):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(rows, len(sigma)))
    return np.linalg.qr(noise - noise.mean(axis=0))[0] * sigma @ np.linalg.qr(rng.normal(size=(len(sigma),) * 2))[0]


@pytest.mark.parametrize("route", ["auto", "svd"])
@pytest.mark.parametrize("shape", [(700, 500), (450, 900)])
def test_a_falling_spectrum(shape, route):
    x = factors(*shape, 8)
    found, (_, sigma, vt) = leading(x, k=5, route=route), np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    assert found.eigenvalues == pytest.approx(sigma[:5] ** 2 / len(x), rel=1e-12)
    assert found.axes(5) == pytest.approx(same_signs(vt[:5].T, found.axes(5)), abs=1e-8)
    assert leading(x, k=5, route=route).axes(5).tobytes() == found.axes(5).tobytes()


def test_a_flat_spectrum():
    x = np.random.default_rng(0).normal(size=(600, 500))
    assert leading(x, k=10).eigenvalues == pytest.approx(lapack_eigenvalues(x)[:10], rel=1e-12)


def test_an_eigenvalue_repeated_more_often_than_the_block_is_wide():
    sigma = np.concatenate([np.full(45, 30.0), np.linspace(1, 0.5, 755)])
    found = leading(with_spectrum(sigma, 900), variance=0.9)
    k = np.searchsorted(np.cumsum(sigma**2), 0.9 * sigma @ sigma) + 1
    assert found.eigenvalues == pytest.approx(sigma[:k] ** 2 / 900, rel=1e-11)


def test_it_declines_where_the_kept_values_span_too_many_decades():
    assert leading(with_spectrum(np.geomspace(1, 1e-6, 300) ** np.minimum(np.arange(300), 40), 400), k=30) is None


def test_fit_computes_only_what_it_keeps_and_shares_stay_of_the_total():
    x = factors(2000, 2100, 6)
    expected = np.linalg.eigvalsh(np.cov(x.T, ddof=0))[::-1]
    model = pca_cli.fit(x, variance=0.8)
    k = np.searchsorted(np.cumsum(expected), 0.8 * expected.sum()) + 1
    assert len(model.eigenvalues) == model.k == k
    assert model.explained_ratio == pytest.approx(expected[:k] / expected.sum(), rel=1e-11)
    assert model.reconstruction_mse == pytest.approx(expected[k:].sum() / 2100, rel=1e-9)


def test_transform_and_fit_give_the_same_scores(cli):
    np.save("x.npy", factors(3000, 400, 5))
    quick, whole = (numbers(cli(*command, "x.npy", "-k", 4).out) for command in (["transform"], ["fit", "-o", "-"]))
    assert quick == pytest.approx(whole, abs=1e-7)
