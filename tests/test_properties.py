"""What must not change a fit: the order of rows and columns, units, the origin, and the split into batches."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import lapack_eigenvalues

import pca_cli
from pca_cli.pca.summary import Summary, summarize

ROUTES = st.sampled_from(["auto", "evd", "svd"])


@st.composite
def tables(draw):
    """Eighths, so that a shift is exact. Some are wide, and some have a repeated or constant column."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    x = rng.integers(-400, 400, (draw(st.integers(3, 30)), draw(st.integers(2, 9)))) / 8
    x[0, 0] = 60
    x[:, -1] = draw(st.sampled_from([x[:, -1], x[:, -1], x[:, 0], 2.5]))
    return x


def fit(x, route):
    return pca_cli.fit(x, route=route, exclude_rows="none")


def alike(found, expected):
    return found == pytest.approx(expected, rel=1e-9, abs=1e-12 * expected.max())


@given(tables(), ROUTES)
def test_the_spectrum_is_lapacks_and_the_scores_are_uncorrelated(x, route):
    model = pca_cli.fit(x, route=route, variance=1, exclude_rows="none")
    scores = model.transform(x)
    assert alike(model.eigenvalues, lapack_eigenvalues(x))
    assert model.rank == np.linalg.matrix_rank(x - x[0])
    assert alike(scores.T @ scores / len(x), np.diag(model.eigenvalues[: model.k]))
    assert model.inverse_transform(scores) == pytest.approx(x, abs=1e-8)


@given(tables(), ROUTES, st.randoms())
def test_permuting_rows_and_columns(x, route, random):
    rows, columns = (random.sample(range(size), size) for size in x.shape)
    before, after = fit(x, route), fit(x[rows][:, columns], route)
    assert alike(after.eigenvalues, before.eigenvalues)
    assert abs(after.components[0] @ before.components[0, columns]) == pytest.approx(1)


@given(tables(), ROUTES, st.integers(-400, 400))
def test_scaling(x, route, exponent):
    before, after = fit(x, route), fit(np.ldexp(x, exponent), route)
    assert alike(np.ldexp(after.eigenvalues, -2 * exponent), before.eigenvalues)
    assert after.rank == before.rank


@given(tables(), ROUTES, st.integers(-(10**9), 10**9))
def test_shifting(x, route, shift):
    before, after = fit(x, route), fit(x + shift, route)
    assert alike(after.eigenvalues, before.eigenvalues)
    assert after.rank == before.rank


@given(tables(), st.booleans(), st.booleans(), st.data())
def test_any_split_into_batches_merges_to_the_whole(x, factored, weighted, data):
    cuts = sorted(data.draw(st.sets(st.integers(1, len(x) - 1))))
    weights = np.arange(len(x)) % 3 + 1.0 if weighted else np.ones(len(x))
    parts = zip(np.split(x + 1e9, cuts), np.split(weights, cuts), strict=True)
    merged = reduce(Summary.merge, (summarize([rows], w if weighted else None, factored=factored) for rows, w in parts))
    assert (merged.count, merged.weight) == (len(x), weights.sum())
    assert (merged.origin - 1e9) + merged.offset == pytest.approx(np.average(x, 0, weights), abs=1e-12)
    assert alike(merged.multiplied().matrix / merged.weight, np.cov(x.T, ddof=0, fweights=weights))
