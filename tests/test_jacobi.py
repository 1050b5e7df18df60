"""The two solvers on bare matrices."""

import dataclasses
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import EPS

from pca_cli.jacobi import pivots
from pca_cli.jacobi.one_sided import orthogonalize
from pca_cli.jacobi.rotation import rotation
from pca_cli.jacobi.settings import Settings
from pca_cli.jacobi.two_sided import diagonalize

THRESHOLD = 50  # LAPACK's, for its dimensionless ratios
ORDERS = ["largest", "cyclic"]
SPECTRA = {
    "zero": np.zeros,
    "identity": np.ones,
    "arithmetic": lambda n: np.linspace(1, EPS, n),
    "geometric": lambda n: np.geomspace(1, EPS, n),
    "clustered": lambda n: np.append(1, np.full(n - 1, EPS)),
}
SCALES = [1, math.sqrt(np.finfo(float).max) / 100, math.sqrt(np.finfo(float).tiny) * 100]


def solved(events, most=20_000):
    for event in events:
        assert event.number < most
    return event.solution


def norm(a):
    return np.linalg.norm(a, 1)


def orthogonal(rows, columns, rng):
    return np.linalg.qr(rng.normal(size=(rows, columns)))[0]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("family", SPECTRA)
@pytest.mark.parametrize("n", [1, 2, 3, 5, 20, 33])
class TestLapackGrid:
    def test_two_sided(self, n, family, order):
        rng = np.random.default_rng(n)
        d = SPECTRA[family](n) * (1 if family == "identity" else rng.choice([-1, 1], n))
        for u, scale in [(np.eye(n), 1), *((orthogonal(n, n, rng), scale) for scale in SCALES)]:
            a = u * d @ u.T * scale
            a = (a + a.T) / 2
            found = solved(diagonalize(a, Settings(order, tol=4 * EPS)))
            assert norm(a - found.v * found.values @ found.v.T) <= THRESHOLD * norm(a) * n * EPS
            assert norm(np.eye(n) - found.v.T @ found.v) <= THRESHOLD * n * EPS
            assert abs(np.sort(found.values) / scale - np.sort(d)).max() <= THRESHOLD * n * EPS

    def test_one_sided(self, n, family, order):
        rng, d = np.random.default_rng(n), SPECTRA[family](n)
        for scale in SCALES:
            a = orthogonal(n + 4, n, rng) * d @ orthogonal(n, n, rng) * scale
            found = solved(orthogonalize(a, Settings(order, tol=4 * EPS)))
            live = found.values > 0
            b = a @ found.v[:, live]
            assert norm(a - b @ found.v[:, live].T) <= THRESHOLD * norm(a) * n * EPS
            assert norm(np.eye(n) - found.v.T @ found.v) <= THRESHOLD * n * EPS
            gram = (b / scale).T @ (b / scale)
            assert abs(gram - np.diag((found.values[live] / scale) ** 2)).max(initial=0) <= THRESHOLD * n * EPS
            assert abs(np.sort(found.values) / scale - np.sort(d)).max() <= THRESHOLD * n * EPS


@pytest.mark.parametrize("order", ORDERS)
def test_graded_columns_keep_their_small_values(order):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(30, 8)) * rng.permutation(np.geomspace(1e-9, 1e9, 8))
    with mpmath.workdps(80):
        sigma = np.sort([float(value) for value in mpmath.svd_r(mpmath.matrix(x.tolist()), compute_uv=False)])
    assert np.sort(solved(orthogonalize(x, Settings(order))).values) == pytest.approx(sigma, rel=1e-13, abs=0)
    assert np.sort(solved(diagonalize(x.T @ x, Settings(order))).values) == pytest.approx(sigma**2, rel=1e-13, abs=0)


ENTRIES = st.floats(-1e6, 1e6).filter(lambda value: value == 0 or abs(value) > 1e-6)


@given(ENTRIES, ENTRIES, ENTRIES.filter(bool))
def test_the_rotation_is_half_of_atan2(a_pp, a_qq, a_pq):
    theta = float(mpmath.atan2(2 * mpmath.mpf(a_pq), mpmath.mpf(a_qq) - a_pp) / 2)
    c, s = rotation(*np.array([[a_pp + 0.0], [a_qq + 0.0], [a_pq]]))
    assert (c[0], s[0]) == pytest.approx((math.cos(theta), math.sin(theta)), abs=4 * EPS)


@given(ENTRIES, ENTRIES, ENTRIES.filter(bool))
def test_the_small_root_also_zeroes_the_pivot(a_pp, a_qq, a_pq):
    (c,), (s,) = rotation(*np.array([[a_pp], [a_qq], [a_pq]]), "small")
    assert abs(s) <= c
    assert abs(c * s * (a_pp - a_qq) + (c * c - s * s) * a_pq) <= 8 * EPS * abs(a_pq)


@given(st.integers(1, 40))
def test_a_sweep_meets_each_pair_once_in_disjoint_steps(size):
    steps = list(pivots.cyclic(size))
    assert all(len({*p, *q}) == 2 * len(p) for p, q in steps)
    met = sorted(pair for p, q in steps for pair in zip(p.tolist(), q.tolist(), strict=True))
    assert met == [(p, q) for p in range(size) for q in range(p + 1, size)]


def test_a_tie_goes_to_the_first_pair_in_row_order():
    a = np.array([[2.0, 0, -1], [0, 3, 1], [-1, 1, 5]])
    pivot = next(diagonalize(a, Settings(watch=True))).rotations[0]
    assert (pivot.p, pivot.q) == (0, 2)


SMALL_MATRICES = arrays(float, st.tuples(st.integers(1, 7), st.integers(1, 6)), elements=st.integers(-4, 4))


@given(SMALL_MATRICES, st.sampled_from(ORDERS), st.sampled_from(["atan2", "small"]))
def test_whole_numbers_with_ties_and_dependence_agree_with_lapack(x, order, angle):
    expected, rank, settings = np.linalg.eigvalsh(x.T @ x), np.linalg.matrix_rank(x), Settings(order, angle=angle)
    for values in (solved(diagonalize(x.T @ x, settings)).values, solved(orthogonalize(x, settings)).values ** 2):
        assert np.sort(values) == pytest.approx(expected, abs=1e-11)
        assert np.count_nonzero(values) == rank


@pytest.mark.parametrize("solver", [diagonalize, orthogonalize])
@pytest.mark.parametrize("order", ORDERS)
def test_watching_changes_no_digit(solver, order):
    x = np.random.default_rng(2).normal(size=(20, 9))
    a, untouched = x.T @ x, x.T @ x
    quiet, watched = (list(solver(a, Settings(order, watch=watch))) for watch in (False, True))
    assert [event.off_max for event in quiet] == [event.off_max for event in watched]
    assert quiet[-1].solution.values.tobytes() == watched[-1].solution.values.tobytes()
    assert quiet[-1].solution.v.tobytes() == watched[-1].solution.v.tobytes()
    assert quiet[0].before is None
    assert np.array_equal(a, untouched)


def test_events_are_frozen():
    event = next(diagonalize(np.array([[2.0, 1], [1, 3]]), Settings(watch=True)))
    with pytest.raises(dataclasses.FrozenInstanceError):
        event.number = 2
    with pytest.raises(ValueError, match="read-only"):
        event.after[0, 0] = 0


def test_preconditions_are_checked():
    with pytest.raises(ValueError, match="symmetric"):
        diagonalize(np.array([[1.0, 2], [3, 4]]), Settings())
    with pytest.raises(ValueError, match="finite"):
        orthogonalize(np.array([[1.0, np.nan]]), Settings())
