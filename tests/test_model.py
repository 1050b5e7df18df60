"""Saved models: what they hold, how new data is matched to them, and the way back from scores."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA
from support import IRIS, IRIS_LABELS, IRIS_NAMES, IRIS_VALUES, ROOT, factors, numbers, records, write, write_table

import pca_cli

FEATURES = IRIS_NAMES[:4]
RELEASED = ROOT / "tests" / "models"  # never to be edited: every later release must open these


@pytest.fixture
def model(cli):
    cli("fit", "iris.csv", "-k", 3, "--save", "m.json", "-o", "z.csv")
    return "m.json"


def test_a_version_1_model_gives_scikit_learns_scores(cli):
    out = cli("transform", "iris.csv", "--model", RELEASED / "v1-plain.json").out
    assert numbers(out) == pytest.approx(PCA(2).fit_transform(IRIS_VALUES), abs=1e-11)


def test_a_version_2_model_with_categories_and_a_rotation_means_what_the_docs_say(cli):
    path, survey = RELEASED / "v2-mixed-rotated.json", ROOT / "tests" / "references" / "survey.csv"
    saved, rows = json.loads(path.read_text()), records(survey.read_text())
    columns, categories = saved["preparation"]["columns"], saved["preparation"]["categories"]
    indicators = [[row[name] == level for name, levels in categories.items() for level in levels] for row in rows]
    x = np.column_stack([numbers(survey.read_text(), columns), indicators])
    scores = (x - saved["mean"]) / saved["scale"] @ np.transpose(saved["components"])
    expected = scores / np.sqrt(saved["eigenvalues"][:3]) @ np.linalg.inv(saved["rotation"]["matrix"]).T
    found = numbers(cli("transform", survey, "--model", path).out, ["RC1", "RC2", "RC3"])
    assert found == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("path", sorted(RELEASED.glob("v2-*.json")), ids=lambda path: path.stem)
def test_a_version_2_model_opens_whole(path):
    pca_cli.Model.load(path).save("again.json")
    assert json.loads(Path("again.json").read_text()) == json.loads(path.read_text())


@pytest.mark.parametrize("name", ["v1-every-step.json", "v2-every-step.json"])
def test_a_model_with_every_step_means_what_the_docs_say(cli, name):
    path = RELEASED / name
    saved, x = json.loads(path.read_text()), IRIS_VALUES
    x = np.log2(1e6 * x / x.sum(axis=1, keepdims=True) + 1)[:, saved["preparation"]["top"]]
    expected = (x - saved["mean"]) / saved["scale"] @ np.transpose(saved["components"])
    found = numbers(cli("transform", "iris.csv", "--model", path).out)
    assert found == pytest.approx(expected / np.sqrt(saved["eigenvalues"][:2]), abs=1e-11)
    write("new.csv", ",".join(FEATURES) + "\n5.1,absent,1.4,0.2\n")
    assert np.isfinite(numbers(cli("transform", "new.csv", "--model", path).out)).all()
    assert "held-out" in cli.json("outliers", "iris.csv", "--model", path)["q_method"]


@pytest.mark.parametrize("name", ["v1-plain.json", "v1-every-step.json"])
def test_a_released_model_opens_whole(name):
    pca_cli.Model.load(RELEASED / name).save("again.json")
    again, released = (json.loads(path.read_text()) for path in (Path("again.json"), RELEASED / name))
    assert again.pop("format_version") >= released.pop("format_version")
    for key, value in released.items():
        assert value.items() <= again[key].items() if isinstance(value, dict) else value == again[key], key


@pytest.mark.parametrize("options", ["", "--standardize --whiten", "--log2 --top 3 --missing mean --route svd"])
def test_a_reloaded_model_gives_the_same_scores_bit_for_bit(cli, small_blocks, options):
    write_table("t.csv", abs(factors(300, 9, 3)))
    fitted = cli("fit", "t.csv", *options.split(), "--save", "m.json", "-o", "-").out
    assert cli("transform", "t.csv", "--model", "m.json").out == fitted


def test_a_model_holds_no_rows(cli):
    x = factors(8, 20, 2)
    cli("fit", write_table("t.csv", x, who=[f"patient-{i}" for i in range(8)]), "--save", "m.json")
    text = Path("m.json").read_text()
    assert "patient-" not in text
    assert not any(repr(value) in text for value in x.ravel().tolist())


def test_new_data_is_matched_by_name_and_uses_the_training_mean(cli, model):
    write_table("new.csv", np.column_stack([IRIS_VALUES[:1, ::-1], [7]]), [*FEATURES[::-1], "extra"])
    out = cli("transform", "new.csv", "--model", model, "-k", 2).out
    assert list(records(out)[0]) == ["extra", "PC1", "PC2"]
    assert numbers(out) == pytest.approx(PCA(2).fit_transform(IRIS_VALUES)[:1])


def test_without_a_header_by_position_and_equal_width(cli, model):
    out = cli("transform", write("new.csv", "5.1,3.5,1.4,0.2\n"), "--model", model).out
    assert numbers(out) == pytest.approx(PCA(3).fit_transform(IRIS_VALUES)[:1])
    assert "3 columns" in cli.error("transform", write("new.csv", "5.1,3.5,1.4\n"), "--model", model)


def test_a_lacking_feature_is_named(cli, model):
    write("new.csv", IRIS.read_text().replace("petal_width", "petal_wdth"))
    assert "lacks petal_width" in cli.error("transform", "new.csv", "--model", model)


@pytest.mark.parametrize("option", ["--standardize", "--ddof 0", "--route svd", "--variance 0.5", "--exclude 1"])
def test_a_fitting_option_beside_a_model_is_refused(cli, model, option):
    assert option.split()[0] in cli.error("transform", "iris.csv", "--model", model, *option.split(), status=2)


def test_k_may_only_shrink(cli, model):
    assert "keeps 3" in cli.error("transform", "iris.csv", "--model", model, "-k", 4)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"format_version": 3}, "Upgrade"),
        ({"mean": [1, 2]}, "one entry for each feature"),
        ({"mean": ["a", "b", "c", "d"]}, "mean"),
        ({"scale": [1, 0, 1, 1]}, "positive"),
        ({"components": [[1, 1, 0, 0]]}, "orthonormal"),
        ({"components": [[1, 0], [1]]}, "damaged"),
        ({"eigenvalues": [1, 2, 3, 4]}, "must fall"),
        ({"preparation": None}, "preparation"),
        ({"rotation": {"method": "varimax", "matrix": [[1, 0], [0, 1]]}}, "k × k"),
    ],
)
def test_an_inconsistent_or_newer_model_is_named(cli, model, change, said):
    write(model, json.dumps(json.loads(Path(model).read_text()) | change))
    message = cli.error("transform", "iris.csv", "--model", model)
    assert model in message
    assert said in message


@pytest.mark.parametrize(
    "filler",
    [7, {"mean": 1}, {"mean": None}, {"loadings": [[1]]}, {"least": [[0]]}, {"noise": 0}, {"scale": [1, 1, 0, 1]}],
)
def test_a_damaged_filler_is_a_data_error(filler):
    saved = json.loads((RELEASED / "v1-every-step.json").read_text())
    steps = saved["preparation"]
    steps["filler"] = steps["filler"] | filler if isinstance(filler, dict) else filler
    with pytest.raises(pca_cli.DataError, match=r"m\.json is damaged"):
        pca_cli.Model.load(write("m.json", json.dumps(saved)))


@pytest.mark.parametrize("content", ["", "[]", '{"format_version": 1', "a,b\n1,2\n"])
def test_a_file_that_is_no_model(cli, content):
    assert "m.json is damaged" in cli.error("transform", "iris.csv", "--model", write("m.json", content))


def test_whitened_scores_are_scikit_learns(cli):
    out = cli("transform", "iris.csv", "--whiten", "--ddof", 1).out
    assert numbers(out) == pytest.approx(PCA(2, whiten=True).fit_transform(IRIS_VALUES))


def test_inverse_undoes_whitening_scaling_and_the_logarithm(cli):
    cli("fit", "iris.csv", "-k", 4, "--whiten", "--standardize", "--log2", "--save", "m.json", "-o", "z.csv")
    out = cli("inverse", "z.csv", "--model", "m.json").out
    assert numbers(out, FEATURES) == pytest.approx(IRIS_VALUES, abs=1e-11)
    assert [row["species"] for row in records(out)] == IRIS_LABELS


def test_reconstruct_is_transform_and_then_inverse(cli, model):
    theirs = PCA(3).fit(IRIS_VALUES)
    out = cli("transform", "iris.csv", "--model", model, "--reconstruct").out
    assert numbers(out, FEATURES) == pytest.approx(theirs.inverse_transform(theirs.transform(IRIS_VALUES)))
    assert cli("inverse", "z.csv", "--model", model).out == out


@pytest.mark.parametrize("k", [1, 2])
def test_an_unscored_row_keeps_its_place_through_inverse(cli, k):
    cli("fit", write("t.csv", "a,b\n1,2\nNA,3\n4,4\n2,9\n"), "-k", k, "--save", "m.json", "-o", "z.csv")
    found = numbers(cli("inverse", "z.csv", "--model", "m.json").out, ["a", "b"])
    assert np.isnan(found).all(axis=1).tolist() == [False, True, False, False]
