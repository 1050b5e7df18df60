"""Each example runs, and finds what was planted in its data."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import IRIS_LABELS, IRIS_VALUES, ROOT, shell

EXAMPLES = ROOT / "examples"


def run(name):
    return shell(f"{'bash' if name.endswith('.sh') else 'python'} {shlex.quote(str(EXAMPLES / name))}").stdout


def results(name):
    return dict(line.rsplit(": ", 1) for line in run(name).splitlines() if ": " in line)


def drawn(*names):
    return all(imread(name).std() > 0.05 for name in names)


def test_every_example_is_listed_and_run():
    for path in EXAMPLES.glob("*.[ps][yh]"):
        if path.name != "command.py":
            assert f"]({path.name})" in (EXAMPLES / "README.md").read_text()
            assert f'("{path.name}")' in Path(__file__).read_text()


def test_iris_by_hand():
    out = run("iris_by_hand.sh")
    assert "the routes agree" in out
    assert (out.count("  right"), out.count("WRONG")) == (6, 1)
    assert "atan in place of atan2" in out


def test_whole_analysis():
    found = results("whole_analysis.py")
    assert found["components for 95% of the variance"] == "2"
    assert float(found["scores differ from scikit-learn's by"]) < 1e-11
    assert float(found["reconstructions differ by"]) < 1e-11
    assert drawn("overview.png")


def test_eigenfaces():
    assert float(results("eigenfaces.py")["accuracy on 200 held-out images"]) > 0.9  # chance is 1 in 40
    assert drawn("eigenfaces.png", "reconstruction.png")


def test_denoising():
    found = results("denoising.py")
    assert found["best k"] == found["chosen k"] == "5"
    # A rank-5 copy keeps the noise of 5·(400 + 200) of the 400·200 cells.
    assert float(found["noise after"]) == pytest.approx(0.5 * np.sqrt(5 * 600 / 80_000), rel=0.1)


def test_monitoring():
    found = results("monitoring.py")
    assert (found["over T²"], found["over Q"]) == ("[30]", "[(70, 'flow_out')]")
    assert drawn("outliers.png")


def test_count_table():
    found = results("count_table.py")
    assert float(found["raw counts, PC1 against depth"]) > 0.95
    assert float(found["normalised, PC1 against treatment"]) > 0.95
    assert drawn("samples.png")


def test_questionnaire():
    found = results("questionnaire.py")
    assert found["Recommended"].startswith("3 components")
    assert all(float(found[f"the true {trait} against its component"]) > 0.85 for trait in ("pay", "team", "growth"))


def test_single_cells():
    assert float(results("single_cells.py")["the least share of a component that the types explain"]) > 0.85
    assert drawn("cells.png")


def test_pipeline():
    out, unseen = run("pipeline.sh"), np.arange(2, 152) % 5 == 0
    scores = make_pipeline(StandardScaler(), PCA(2)).fit(IRIS_VALUES[~unseen]).transform(IRIS_VALUES)
    for species in set(IRIS_LABELS):
        assert f"{species} {scores[unseen & (np.array(IRIS_LABELS) == species), 0].mean():.3f}" in out
    assert out.splitlines()[-3] == "species,sepal_length,sepal_width,petal_length,petal_width"
