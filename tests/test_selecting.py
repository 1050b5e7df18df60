"""Choosing columns and rows, missing cells, and the steps that prepare a table."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from support import IRIS_LABELS, IRIS_VALUES, factors, lapack_eigenvalues, numbers, records, write, write_table

import pca_cli

SPECTRA = ["1100", "1102", "1104", "1106", "fat", "fat, dry"]


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("fat,1100", ["fat", "1100"]),
        ("2-3", ["1102", "1104"]),
        ("1102:1106", SPECTRA[1:4]),
        ("fat*", SPECTRA[4:]),
        (" FAT ,1", ["fat", "1100"]),
        ("fat, dry,1", ["fat, dry", "1100"]),
    ],
)
def test_column_lists(cli, items, expected):
    write_table("t.csv", factors(20, 6, 2), SPECTRA)
    assert cli.json("fit", "t.csv", "--columns", items)["features"] == expected
    assert cli.json("fit", "t.csv", "--exclude", items)["features"] == [n for n in SPECTRA if n not in expected]


def test_lists_that_name_nothing_or_two_things(cli):
    write_table("t.csv", factors(20, 6, 2), SPECTRA)
    assert "1100:1104" in cli.error("fit", "t.csv", "--columns", "1100-1104", status=2)
    assert "from 1 to 6" in cli.error("fit", "t.csv", "--columns", "9")
    assert 'Did you mean "petal_width"?' in cli.error("fit", "iris.csv", "--exclude", "petal_widht")
    assert "mostly text" in cli.error("fit", "iris.csv", "--columns", "1,2,species")


def test_columns_overrides_an_identifier(cli):
    write("t.csv", "id,a\n3,1.5\n8,2.5\n4,7\n")
    assert "identifier" in cli("fit", "t.csv").err
    assert cli.json("fit", "t.csv", "--columns", "id,a")["features"] == ["id", "a"]


def test_excluded_rows_are_projected_and_not_fitted(cli):
    write_table("t.csv", IRIS_VALUES, flower=[f"r{i}" for i in range(150)])
    theirs = PCA(2).fit(np.delete(IRIS_VALUES, [0, 1, 2, 77], axis=0)).transform(IRIS_VALUES)
    assert numbers(cli("transform", "t.csv", "--exclude-rows", "1-3,r77").out) == pytest.approx(theirs)
    assert "no row 151" in cli.error("fit", "t.csv", "--exclude-rows", 151)


class TestMissing:
    @pytest.fixture
    def gappy(self):
        x = IRIS_VALUES.copy()
        x[[4, 9], 1] = x[9, 2] = np.nan
        write_table("t.csv", x)
        return x

    def test_drop_counts_the_rows_and_keeps_their_place(self, cli, gappy):
        found = cli.json("fit", "t.csv")
        assert (found["rows_used"], found["rows_skipped"]) == (148, 2)
        assert found["eigenvalues"] == pytest.approx(lapack_eigenvalues(np.delete(gappy, [4, 9], axis=0)))
        assert np.flatnonzero(np.isnan(numbers(cli("transform", "t.csv").out)[:, 0])).tolist() == [4, 9]

    def test_mean(self, cli, gappy):
        filled = np.where(np.isnan(gappy), np.nanmean(gappy, axis=0), gappy)
        found = cli.json("fit", "t.csv", "--missing", "mean")
        assert found["eigenvalues"] == pytest.approx(lapack_eigenvalues(filled))
        assert "Filled 3 missing cells in 2 rows" in " ".join(found["notes"])

    def test_error(self, cli, gappy):
        assert 't.csv, line 6, column "x2"' in cli.error("fit", "t.csv", "--missing", "error")

    def test_losing_most_rows_is_an_error(self, cli, gappy):
        gappy[:90, 3] = np.nan
        said = cli.error("fit", write_table("t.csv", gappy))
        assert "x4 (90)" in said
        assert "--missing mean" in said

    def test_iterative_recovers_low_rank_data_in_fitted_and_new_rows(self):
        rng = np.random.default_rng(0)
        truth = rng.normal(size=(400, 2)) @ rng.normal(size=(2, 12)) + 5
        gaps = rng.random(truth.shape) < 0.15
        seen = np.where(gaps, np.nan, truth + 0.01 * rng.normal(size=truth.shape))
        model = pca_cli.fit(seen[:300], missing="iterative")
        error = model.inverse_transform(model.transform(seen)) - truth
        assert np.sqrt((error[:300][gaps[:300]] ** 2).mean()) < 0.01
        assert np.sqrt((error[300:][gaps[300:]] ** 2).mean()) < 0.01


COUNTS = np.random.default_rng(0).poisson(np.geomspace(2, 900, 30), (25, 30)) * np.arange(1.0, 26)[:, None]
CENTRED = COUNTS - COUNTS.mean(axis=1, keepdims=True)
PER_MILLION = 1e6 * COUNTS / COUNTS.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("options", "prepared"),
    [
        ("--log2", np.log2(COUNTS + 1)),
        ("--normalize total --log2", np.log2(PER_MILLION + 1)),
        ("--normalize l2", COUNTS / np.linalg.norm(COUNTS, axis=1, keepdims=True)),
        ("--normalize snv", CENTRED / COUNTS.std(axis=1, ddof=1, keepdims=True)),
        ("--normalize total --top 5", PER_MILLION[:, np.sort(np.argsort(-PER_MILLION.var(axis=0))[:5])]),
    ],
)
def test_each_preparation_is_applied_and_saved(cli, options, prepared):
    cli("fit", write_table("t.csv", COUNTS), *options.split(), "--save", "m.json")
    found = numbers(cli("transform", write_table("new.csv", COUNTS[:3]), "--model", "m.json").out)
    assert found == pytest.approx(PCA(2, svd_solver="full").fit_transform(prepared)[:3], rel=1e-8)


def test_log2_of_unequal_rows_names_normalize(cli):
    assert "--normalize total" in cli("fit", write_table("t.csv", COUNTS), "--log2").err
    assert 'line 2, column "x1"' in cli.error("fit", write_table("t.csv", IRIS_VALUES - 9), "--log2")


@pytest.mark.parametrize("route", ["evd", "svd"])
def test_weights_are_frequencies(cli, route):
    weights = np.arange(150) % 4
    write_table("t.csv", np.column_stack([IRIS_VALUES, weights]), [*"abcd", "w"])
    found = cli.json("fit", "t.csv", "--weights", "w", "--ddof", 1, "--route", route)
    assert found["eigenvalues"] == pytest.approx(PCA().fit(np.repeat(IRIS_VALUES, weights, 0)).explained_variance_)
    assert "line 3" in cli.error("fit", write("t.csv", "a,b,w\n1,2,1\n3,5,-1\n4,4,1\n"), "--weights", "w")


class TestCountTable:
    @pytest.fixture(autouse=True)
    def files(self):
        write_table("counts.csv", COUNTS.T, [f"s{i}" for i in range(25)], gene=[f"g{j}" for j in range(30)])
        write("sheet.csv", "group,sample\n" + "".join(f"{'ab'[i % 2]},s{i}\n" for i in reversed(range(25))))

    def test_one_command_gives_labelled_scores(self, cli):
        options = ["--transpose", "--samples", "sheet.csv", "--normalize", "total", "--log2"]
        out = cli("transform", "counts.csv", *options).out
        assert [(row["sample"], row["group"]) for row in records(out)] == [(f"s{i}", "ab"[i % 2]) for i in range(25)]
        assert numbers(out) == pytest.approx(PCA(2).fit_transform(np.log2(PER_MILLION + 1)))

    @pytest.mark.parametrize(("rows", "said"), [(range(24), 'lacks sample "s24"'), ([*range(25), 3], '"s3" more')])
    def test_a_sample_lacking_or_listed_twice(self, cli, rows, said):
        write("sheet.csv", "sample,group\n" + "".join(f"s{i},a\n" for i in rows))
        assert said in cli.error("fit", "counts.csv", "--transpose", "--samples", "sheet.csv")

    def test_a_model_remembers_the_orientation(self, cli):
        cli("fit", "counts.csv", "--transpose", "--save", "m.json", "-o", "z.csv")
        with open("z.csv") as fitted:
            assert cli("transform", "counts.csv", "--model", "m.json").out == fitted.read()


def test_text_under_the_name_of_an_identifier_names_the_rows(cli):
    write_table("t.csv", IRIS_VALUES, species=IRIS_LABELS, sample_id=[f"s{i}" for i in range(150)])
    assert cli.json("fit", "t.csv", "--exclude-rows", "s0,s1")["mean"] == pytest.approx(IRIS_VALUES[2:].mean(axis=0))
