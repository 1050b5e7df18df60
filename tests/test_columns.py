"""Each column's role: by its name, by what it holds, and by the options."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from reading import X, batches_of, read, rows_of, stop
from support import write

from pca_cli.tables.columns.matching import Wanted

CODES = np.arange(30) % 3 + 1
NAMES = [f"s{i}" for i in range(30)]


@pytest.mark.parametrize("name", ["class", "Year", "Rk", "batch", "ZIP code", "target", "#"])
def test_whole_numbers_that_are_no_measurement(name):
    text = f"a,b,c,{name}\n" + rows_of(np.column_stack([X, CODES]))
    table, values = read(text)
    assert np.array_equal(values, X)
    assert name in table.notes[0]
    assert len(read(text, columns=("1-4",))[0].features) == 4


@pytest.mark.parametrize(("name", "values"), [("target", X[:, 0]), ("cases_per_year", CODES), ("Length", CODES)])
def test_measurements_under_such_names(name, values):
    assert read(f"a,b,c,{name}\n" + rows_of(np.column_stack([X, values])))[0].features[-1] == name


def test_an_unnamed_class_column_is_doubted():
    assert "--label 4" in read(rows_of(np.column_stack([X, CODES])))[0].notes[0]
    assert not read(rows_of(np.column_stack([CODES, CODES[::-1], CODES])))[0].notes


def test_a_decimal_comma_in_the_first_column_alone():
    text = "price;qty\n" + "".join(f"{a:.2f};{b}\n".replace(".", ",") for a, b in zip(X[:, 0], CODES, strict=True))
    assert np.array_equal(read(text)[1], np.column_stack([X[:, 0], CODES]))


@pytest.mark.parametrize("typed", [False, True])
def test_true_and_false(typed):
    frame = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "big": X[:, 2] > 10})
    data = frame if typed else frame.write_csv().upper().replace("A,B,BIG", "a,b,big")
    table, _ = read(data)
    assert (table.features, "--columns" in table.notes[0]) == (("a", "b"), True)
    assert np.array_equal(read(data, columns=("big,a",))[1][:, 0], X[:, 2] > 10)


def test_a_stray_true_is_no_number():
    assert '"TRUE" is not a number' in stop(f"a,b,c\n{rows_of(X)}TRUE,9,9\n")


def test_the_order_of_a_frames_rows_decides_no_role():
    assert read(pl.DataFrame({"age": range(30), "a": X[:, 0]}))[0].features == ("age", "a")


@pytest.mark.parametrize("kind", ["pandas", "polars", "parquet"])
def test_a_categorical_is_no_number(kind):
    frame = pd.DataFrame(X, columns=list("abc")).assign(dose=pd.Categorical(CODES))
    frame.to_parquet("t.parquet")
    ours = pl.DataFrame(X, list("abc")).with_columns(dose=pl.Series(CODES).cast(str).cast(pl.Categorical))
    assert read({"pandas": frame, "polars": ours, "parquet": ["t.parquet"]}[kind])[0].features == tuple("abc")


@pytest.mark.parametrize(
    ("text", "token", "gaps"), [('1,2\n"1,000",3\n7.5,1\n', "1,000", [1]), ("1;2\n-9,5;3\n7,5;1\n", "-9.5", [1])]
)
def test_an_na_number_is_read_as_a_cell_is(text, token, gaps):
    assert np.flatnonzero(np.isnan(read(text, na=(token,))[1]).any(axis=1)).tolist() == gaps


def test_matching_by_position_is_said():
    assert "by position" in read(rows_of(X), Wanted("abc", "abc", True, "the model"))[0].notes[0]
    assert not read("c,b,a\n" + rows_of(X), Wanted("abc", "abc", True, "the model"))[0].notes


class TestCategories:
    ANSWERS = "tea,sugar\n" + "tea,no\n coffee ,None\nNA,yes\ntea,no\n" * 5

    def test_a_table_of_text_alone(self):
        assert "--categorical tea,sugar" in stop(self.ANSWERS)
        table, (batch,) = batches_of(self.ANSWERS, categorical=("sugar,tea",))
        assert (table.features, table.categorical, batch.values.shape) == ((), [1, 0], (20, 0))
        (drinks, codes), (sugars, _) = batch.coded(0), pickle.loads(pickle.dumps(batch)).coded(1)
        assert (drinks, codes[:4].tolist(), sugars) == (["tea", "coffee"], [0, 1, -1, 0], ["no", "None", "yes"])

    def test_without_a_header(self):
        assert read(self.ANSWERS.partition("\n")[2], categorical=("1-2",))[0].rows == 20

    def test_numbers_as_levels(self):
        frame = pl.DataFrame({"a": X[:4, 0], "dose": [1.0, 2.5, np.nan, 9.0]})
        table, (batch,) = batches_of(frame, categorical=("dose",), na=("9",))
        levels, codes = batch.coded(table.categorical[0])
        assert (table.features, levels, codes.tolist()) == (("a",), ["1", "2.5"], [0, 1, -1, -1])

    def test_a_models_categories_are_found_by_name(self):
        wanted = Wanted(["b"], ["kind", "b", "size"], True, "the model", categorical=["size", "kind"])
        table, values = read("kind,size,b\nx,1,2.5\ny,2,3.5\n", wanted)
        assert ([table.carried[i] for i in table.categorical], values.tolist()) == (["size", "kind"], [[2.5], [3.5]])


@pytest.mark.parametrize("wanted", [None, Wanted("ab", "ab", True, "the model")])
def test_supplementary_text_numbers_and_columns_of_a_sheet(wanted):
    write("s.csv", "site;age;lot;id\n" + "".join(f"n{i % 2};{i},5;{i % 3};s{i}\n" for i in reversed(range(30))))
    text = "id,kind,a,b,c\n" + rows_of(X, [f"{name},k" for name in NAMES])
    options = {"samples": "s.csv", "supplementary": ("kind,c,site,age,lot",), "categorical": ("lot",)}
    table, (batch,) = batches_of(text, wanted, **options)
    assert [table.carried[i] for i in table.supplementary] == ["kind", "c", "site", "age", "lot"]
    assert [table.carried[i] for i in table.supplementary_numbers] == ["c", "age"]
    assert np.array_equal(batch.supplementary, np.column_stack([X[:, 2], np.arange(30) + 0.5]))
    assert np.array_equal(batch.numbers(table.carried.index("age")), np.arange(30) + 0.5)
