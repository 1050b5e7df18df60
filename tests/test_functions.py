"""Each command as a Python function."""

import dataclasses
import inspect
import io
import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import typer
from support import IRIS, IRIS_VALUES, factors, lapack_eigenvalues, write_table

import pca_cli
from pca_cli.cli.app import make_app

FUNCTIONS = ["fit", "describe", "choose", "loadings", "outliers", "compare", "trace", "plot", "report"]
# What a command does with its result, and a function leaves to its caller.
OF_THE_TERMINAL = {"output", "save", "plots", "keep", "raw_text", "quiet", "format", "json", "digits"}
OF_THE_TERMINAL |= {"round", "step", "answers", "blank"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_its_commands_options_and_explains_them(name):
    function, command = getattr(pca_cli, name), typer.main.get_command(make_app()).commands[name]
    keywords = set(inspect.signature(function).parameters)
    assert keywords - OF_THE_TERMINAL == {parameter.name for parameter in command.params} - OF_THE_TERMINAL
    assert "standardize\n    Divide each feature by its sd." in function.__doc__
    assert name in dir(pca_cli)


@pytest.mark.parametrize("name", ["describe", "choose", "loadings", "outliers", "compare"])
def test_a_result_has_the_json_keys_and_the_csv_table(cli, name):
    result = getattr(pca_cli, name)(IRIS, standardize=True)
    for key, value in cli.json(name, IRIS, "--standardize").items():
        ours = json.loads(json.dumps(getattr(result, key), default=np.ndarray.tolist))
        assert key in dir(result)
        assert ours == value or key in ("evd", "svd"), key  # those hold the time taken
    table = pd.read_csv(io.StringIO(cli(name, IRIS, "--standardize", "--format", "csv").out))
    pd.testing.assert_frame_equal(result.to_pandas(), table, check_dtype=False)
    assert result.to_polars().columns == list(table.columns)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.notes = ()


def test_a_notebook_shows_names_as_text():
    page = pca_cli.loadings(pd.DataFrame(IRIS_VALUES, columns=["<b>", "a&b", "c", "d"]))._repr_html_()
    assert "<td>&lt;b&gt;</td>" in page
    assert "4.196675" in pca_cli.fit(IRIS)._repr_html_()


def test_model_takes_a_model_and_settles_the_fit():
    model = pca_cli.fit(IRIS, k=3, standardize=True)
    assert np.array_equal(
        pca_cli.loadings(model=model, k=2).loadings, pca_cli.loadings(IRIS, standardize=True).loadings
    )
    assert pca_cli.outliers(IRIS_VALUES, model=model).new_rows
    with pytest.raises(pca_cli.UsageError, match="--standardize cannot be used with --model"):
        pca_cli.outliers(IRIS, model=model, standardize=True)
    with pytest.raises(pca_cli.UsageError, match="must be a Model"):
        pca_cli.outliers(IRIS, model=3)


@pytest.mark.parametrize(
    ("wrong", "right"), [("n_components", "k"), ("standardise", "standardize"), ("scale", "standardize")]
)
def test_a_wrong_keyword_suggests_the_right_one(wrong, right):
    with pytest.raises(pca_cli.UsageError, match=f"Did you mean '{right}'"):
        pca_cli.fit(IRIS, **{wrong: 2})


@pytest.mark.parametrize(
    "option",
    [
        *({"route": None}, {"missing": None}, {"standardize": 1}, {"standardize": "no"}, {"center": None}),
        *({"k": True}, {"k": "2"}, {"ddof": None}, {"ddof": -1}, {"tol": "small"}, {"variance": float("nan")}),
        *({"columns": [None]}, {"label": 1.5}, {"header": "yes"}, {"decimal": ";"}, {"skip_rows": 1.0}),
    ],
    ids=str,
)
def test_every_options_type_and_value_is_checked(option):
    with pytest.raises(pca_cli.UsageError, match=next(iter(option)).replace("_", "-")):
        pca_cli.fit(IRIS, **option)


def test_numpys_and_pandas_own_types_will_do():
    frame = pd.read_csv(IRIS)
    model = pca_cli.fit(
        data=frame, k=np.int64(3), standardize=np.True_, columns=frame.columns[:3], exclude_rows=range(1, 4)
    )
    model.save("m.json")
    assert (pca_cli.Model.load("m.json").k, model.rows_used, len(model.features)) == (3, 147, 3)


@pytest.mark.parametrize("options", [{}, {"missing": "iterative"}, {"top": 5}])
def test_a_pickled_model_holds_no_row(options):
    x = factors(30, 8, 2)
    model = pca_cli.fit(x, **options)
    scores, saved = model.transform(x), pickle.dumps(model)
    assert not any(value.tobytes() in saved for value in x.ravel())
    assert np.array_equal(pickle.loads(saved).transform(x), scores)


def test_importing_and_fitting_change_nothing_in_the_process():
    script = f"""
import csv, os, signal, sys, warnings, numpy, polars, threadpoolctl
def state():
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info() if "numpy" in pool["filepath"]]
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    return csv.field_size_limit(), dict(os.environ), handlers, pools, numpy.geterr(), sys.excepthook
before = state()
import pca_cli
pca_cli.fit({str(IRIS)!r}), pca_cli.fit(numpy.random.default_rng(0).normal(size=(300_000, 8)))
assert state() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)


class TestArrays:
    """They go past the reader, in slabs and threads once they are large."""

    @pytest.mark.parametrize("offset", [0, 1e9])
    @pytest.mark.parametrize("form", [np.array, np.asfortranarray, lambda x: np.repeat(x, 2, axis=1)[:, ::2]])
    def test_large_ones_in_any_layout(self, form, offset):
        x = np.round(factors(300_000, 8, 3) * 64) / 64  # exact beside the offset
        given = form(x + offset)
        model = pca_cli.fit(given, k=3)
        assert model.eigenvalues == pytest.approx(lapack_eigenvalues(x), rel=1e-12)
        expected = (x - x.mean(axis=0)) @ model.components.T
        np.testing.assert_allclose(model.transform(given), expected, atol=1e-12 + 1e-15 * offset)

    def test_a_mean_that_the_first_guess_misses_costs_no_digits(self):
        x = factors(64 * 700, 3, 1)
        x[::701] += 1e7  # just the rows that the guess is made from
        assert pca_cli.fit(x).eigenvalues[0] == pytest.approx(lapack_eigenvalues(x)[0], rel=1e-14)

    @pytest.mark.parametrize("gap", [np.nan, np.inf])
    def test_a_cell_that_is_not_finite_is_missing(self, gap):
        x = factors(300_000, 5, 2)
        x[250_000, 3] = gap
        model = pca_cli.fit(x)
        assert model.eigenvalues == pytest.approx(lapack_eigenvalues(np.delete(x, 250_000, axis=0)), rel=1e-12)
        assert np.flatnonzero(~np.isfinite(model.transform(x)).all(axis=1)).tolist() == [250_000]

    @pytest.mark.parametrize("kind", [np.float32, np.int16, bool])
    def test_other_types_are_summed_in_float64(self, kind):
        x = (factors(40_000, 6, 2) * 20 // 15 + 1).astype(kind)
        assert pca_cli.fit(x).eigenvalues == pytest.approx(lapack_eigenvalues(x.astype(float)), rel=1e-12)

    def test_they_need_no_polars(self):
        script = (
            "import sys, pca_cli, numpy; x = numpy.eye(4); pca_cli.fit(x).transform(x); exit('polars' in sys.modules)"
        )
        subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(("factor", "said"), [(100, True), (0.01, True), (1.05, False)])
def test_a_column_in_other_units_than_the_models_is_named(cli, factor, said):
    x = factors(200, 3, 1) + 8
    cli("fit", write_table("t.csv", x), "--save", "m.json")
    notes = cli("transform", write_table("new.csv", abs(x[:20] + 4) * [1, factor, 1]), "--model", "m.json").err
    assert ("far from the model's training data in x2." in notes) == said
