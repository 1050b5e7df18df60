"""`pca_cli.fit` and `pca_cli.trace`."""

import dataclasses
from importlib.resources import files

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.decomposition import PCA
from support import IRIS, IRIS_LABELS, IRIS_NAMES, IRIS_VALUES, factors, same_signs, write

import pca_cli

SCORES = PCA(2).fit_transform(IRIS_VALUES)
INPUTS = {
    "array": IRIS_VALUES,
    "lists": IRIS_VALUES.tolist(),
    "path": IRIS,
    "paths": [str(IRIS)],
    "polars": pl.read_csv(IRIS),
    "lazy": pl.scan_csv(IRIS),
    "pandas": pd.read_csv(IRIS),
    "pandas, nullable and indexed": pd.read_csv(IRIS).convert_dtypes().set_index("species"),
}


@pytest.mark.parametrize("kind", INPUTS)
def test_each_kind_of_input(kind):
    assert pca_cli.fit(INPUTS[kind]).transform(INPUTS[kind]) == pytest.approx(SCORES, abs=1e-11)


def test_the_attributes_are_the_commands_json(cli):
    model = pca_cli.fit(IRIS, k=3, route="svd", standardize=True, exclude="sepal_width")
    found = cli.json("fit", IRIS, "-k", 3, "--route", "svd", "--standardize", "--exclude", "sepal_width")
    for key in found:
        assert np.array_equal(getattr(model, key), found[key]), key


def test_frames_are_matched_by_name_and_gaps_give_nan():
    frame = pd.read_csv(IRIS)
    model = pca_cli.fit(frame)
    frame.loc[1, "petal_width"] = None
    found = model.transform(frame[IRIS_NAMES[::-1]])
    assert np.isnan(found[1]).all()
    assert found[2:] == pytest.approx(SCORES[2:], abs=1e-11)


def test_u_sigma_and_vt_are_lapacks():
    u, sigma, vt = pca_cli.fit(IRIS_VALUES, k=4, whiten=True).svd(IRIS_VALUES)
    their_u, their_sigma, _ = np.linalg.svd(IRIS_VALUES - IRIS_VALUES.mean(axis=0), full_matrices=False)
    assert sigma == pytest.approx(their_sigma)
    assert u == pytest.approx(same_signs(their_u, u), abs=1e-11)
    assert u * sigma @ vt == pytest.approx(IRIS_VALUES - IRIS_VALUES.mean(axis=0), abs=1e-11)


def test_a_model_is_frozen_and_owes_nothing_to_the_callers_array():
    x = factors(30, 8, 2)
    untouched, model = x.copy(), pca_cli.fit(x)
    assert np.array_equal(x, untouched)
    x[:] = 0
    model.save("after.json")
    pca_cli.fit(untouched).save("fresh.json")
    with open("after.json") as after, open("fresh.json") as fresh:
        assert after.read() == fresh.read()
    assert np.array_equal(pca_cli.Model.load("after.json").transform(untouched), model.transform(untouched))
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.k = 1
    with pytest.raises(ValueError, match="read-only"):
        model.components[0, 0] = 1


def test_errors_are_the_commands(cli):
    write("t.csv", "a,b\n1,2\n3,oops\n4,4\n")
    with pytest.raises(pca_cli.DataError) as caught:
        pca_cli.fit("t.csv")
    assert cli.error("fit", "t.csv") == f"Error: {caught.value}\n"
    with pytest.raises(pca_cli.ConvergenceError):
        pca_cli.fit(IRIS, max_rounds=2)


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 1.5}, {"route": "qr"}, {"n_components": 2}, {"variance": 2}])
def test_bad_options(options):
    with pytest.raises(pca_cli.UsageError):
        pca_cli.fit(IRIS, **options)


@pytest.mark.parametrize("data", [np.ones(5), np.ones((2, 2, 2)), np.ones((3, 2), complex), [[1, 2], [3]], None, []])
def test_bad_data(data):
    with pytest.raises(pca_cli.DataError):
        pca_cli.fit(data)


@pytest.mark.parametrize("route", ["evd", "svd"])
def test_the_events_for_a_notebook(route):
    rounds = list(pca_cli.trace(IRIS, route=route))
    assert rounds[0].rotations[0].theta == pytest.approx(1.172046, abs=5e-7)
    assert (len(rounds), rounds[-1].converged) == (16, True)


def test_the_package_is_marked_as_typed():
    assert files("pca_cli").joinpath("py.typed").is_file()


@pytest.mark.parametrize("labels", [{}, {"species": IRIS_LABELS}])
@pytest.mark.parametrize("index", [np.arange(150) / 10, [str(1000 + 7 * i) for i in range(150)]])
def test_a_pandas_index_is_never_fitted(index, labels):
    frame = pd.DataFrame(IRIS_VALUES, pd.Index(index, name="time"), list("abcd")).assign(**labels)
    model = pca_cli.fit(frame)
    assert model.features == tuple("abcd")
    assert model.transform(frame[list("dcba")]) == pytest.approx(SCORES, abs=1e-12)


def test_the_order_of_a_frames_rows_decides_no_role():
    frame = pd.DataFrame(np.column_stack([np.arange(150), IRIS_VALUES]), columns=list("nabcd"))
    assert pca_cli.fit(frame).features == tuple("nabcd")
