"""Every eigenvalue to its own relative accuracy, under default settings, against mpmath."""

import numpy as np
import pytest
from support import IRIS_VALUES, collinear, exact_eigenvalues, factors, graded, lapack_eigenvalues, shell, write_table

import pca_cli


def close(expected, rel):
    return pytest.approx(expected, rel=rel, abs=0)


@pytest.mark.parametrize("route", ["auto", "evd", "svd"])
@pytest.mark.parametrize("columns", [8, 24])
def test_columns_eighteen_decades_apart(columns, route):
    x = graded(100, columns)
    assert pca_cli.fit(x, route=route).eigenvalues == close(exact_eigenvalues(x), 1e-12)


def test_graded_columns_past_the_warm_start():
    x = graded(160, 66)
    expected = exact_eigenvalues(x)
    for route in ("auto", "svd"):
        for warm in (True, False):
            model = pca_cli.fit(x, route=route, warm_start=warm)
            assert model.eigenvalues == close(expected, 1e-11)
            assert model.warm_start == warm


@pytest.mark.parametrize("route", ["auto", "svd"])
def test_a_large_offset_over_many_batches(cli, small_blocks, route):
    x = factors(600, 4, 2) + 1e8
    found = cli.json("fit", write_table("t.csv", x), "--route", route)
    assert found["eigenvalues"] == close(exact_eigenvalues(x), 1e-12)


def test_nearly_collinear_data_takes_route_two():
    x = collinear(1e9)
    model = pca_cli.fit(x)
    assert (model.route, model.rank) == ("svd", 6)
    assert model.eigenvalues == close(exact_eigenvalues(x), 1e-6)  # ε·κ, twice
    assert pca_cli.fit(collinear(10)).route == "evd"


def test_the_second_pass_works_on_a_pipe(cli):
    expected = cli("fit", write_table("t.csv", collinear(1e7)), "--json").out
    assert shell("cat t.csv | pcactl fit --json").stdout == expected
    assert "route one would lose digits" in expected


def test_a_forced_route_one_names_what_it_cannot_resolve(cli):
    note = cli("fit", write_table("t.csv", collinear(1e9)), "--route", "evd").err
    assert "PC6" in note
    assert "not to be trusted" in note
    assert not cli.json("compare", "t.csv")["agree"]


@pytest.mark.parametrize("route", ["auto", "evd", "svd"])
@pytest.mark.parametrize("order", ["largest", "cyclic"])
@pytest.mark.parametrize("standardize", [False, True])
def test_dependent_columns_give_exact_zeros(route, order, standardize):
    x = IRIS_VALUES
    x = np.column_stack([x, x[:, 0], x[:, 1] + x[:, 2], np.full(150, 0.1)])
    model = pca_cli.fit(x, route=route, order=order, standardize=standardize)
    assert model.eigenvalues[4:].tolist() == [0, 0, 0]
    assert model.eigenvalues[:4] == close(lapack_eigenvalues(x[:, :6], standardize)[:4], 1e-11)
    assert not model.components[:, 6].any()
    notes = " ".join(model.notes)
    assert "no weight: col7" in notes
    assert "dependent: col1, col2, col3, col5, col6." in notes


def test_rank_deficient_and_graded_at_once():
    x = graded(60, 5, decades=6)
    x = np.column_stack([x, 2 * x[:, 1]])
    model = pca_cli.fit(x)
    assert model.rank == 5
    assert model.eigenvalues[:5] == close(exact_eigenvalues(x)[:5], 1e-11)


@pytest.mark.parametrize("route", ["auto", "evd", "svd"])
def test_wide_data_is_solved_on_the_small_side(route):
    x = factors(12, 30_000, 3)  # a 30,000² matrix would take 7 GB
    model = pca_cli.fit(x, route=route, k=11)
    assert model.eigenvalues == close(lapack_eigenvalues(x), 1e-11)
    assert model.inverse_transform(model.transform(x)) == pytest.approx(x, abs=1e-10)


@pytest.mark.parametrize("route", ["evd", "svd"])
@pytest.mark.parametrize("scale", [1e-140, 1e140])
def test_extreme_units_take_the_same_rounds(scale, route):
    model = pca_cli.fit(IRIS_VALUES * scale, route=route)
    assert model.eigenvalues == close(lapack_eigenvalues(IRIS_VALUES) * scale**2, 1e-12)
    assert model.rounds == 16


@pytest.mark.parametrize("scale", [1e-170, 1e170])
def test_a_variance_beyond_a_double_is_an_error(cli, scale):
    assert '"x2" is beyond the range' in cli.error("fit", write_table("t.csv", IRIS_VALUES * [1, scale, 1, 1]))


def test_tied_eigenvalues_get_a_note_and_are_compared_as_subspaces(cli):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(40, 4))
    u, v = np.linalg.qr(noise - noise.mean(axis=0))[0], np.linalg.qr(rng.normal(size=(4, 4)))[0]
    write_table("t.csv", u * [5, 2, 2, 1] @ v)
    assert "PC2 and PC3 have equal" in cli("fit", "t.csv").err
    found = cli.json("compare", "t.csv")
    assert (found["agree"], found["subspaces"]) == (True, True)


def with_one_hot(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    x = graded(rows, columns, decades=0.5, seed=seed)
    x[:, -5:] = np.eye(5)[np.arange(rows) % 5]
    return x, rng


@pytest.mark.parametrize("ticks", [1, 1e9])
def test_timestamps_beside_a_one_hot_group_keep_the_warm_start_and_the_digits(ticks):
    x, rng = with_one_hot(50, 24)
    x[:, 3] = ticks * (1.7e9 + rng.integers(0, 10**8, 50))
    x[:, 9] = x[:, 3] + ticks * rng.integers(0, 10**7, 50)
    model = pca_cli.fit(x)
    assert (model.warm_start, model.rank) == (True, 23)
    assert model.solving.rotations < 50
    assert model.eigenvalues[:23] == pytest.approx(exact_eigenvalues(x)[:23], rel=1e-11, abs=0)


def test_a_large_singular_group_does_not_swallow_small_columns():
    x, rng = with_one_hot(70, 40)
    x *= [*rng.permutation(np.geomspace(1e-9, 1e9, 35)), *[2.0**30] * 5]
    model = pca_cli.fit(x)
    assert model.rank == 39
    assert model.eigenvalues[:39] == pytest.approx(exact_eigenvalues(x)[:39], rel=1e-10, abs=0)
