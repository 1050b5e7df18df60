"""`pca_cli.sklearn.PCA`, against scikit-learn's own."""

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import IRIS_LABELS, IRIS_VALUES, correlated, exact_eigenvalues, factors, graded

from pca_cli.sklearn import PCA

ATTRIBUTES = ["explained_variance_", "explained_variance_ratio_", "singular_values_", "mean_", "noise_variance_"]


@parametrize_with_checks([PCA(), PCA(1, whiten=True, standardize=True)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(200, 8), (12, 30), (9, 9), (3000, 400)])
@pytest.mark.parametrize("options", [{}, {"n_components": 3, "whiten": True}, {"n_components": 0.9}])
def test_it_equals_scikit_learns(shape, options):
    x = factors(*shape, 4) + 7
    ours, theirs = PCA(**options).fit(x), decomposition.PCA(svd_solver="full", **options).fit(x)
    assert ours.n_components_ == theirs.n_components_
    for name in ATTRIBUTES:
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name), rel=1e-9, abs=1e-9), name
    determined = min(ours.n_components_, len(x) - 1)
    np.testing.assert_allclose(ours.components_[:determined], theirs.components_[:determined], atol=1e-7)
    np.testing.assert_allclose(ours.components_ @ ours.components_.T, np.eye(ours.n_components_), atol=1e-12)
    np.testing.assert_allclose(ours.transform(x), theirs.transform(x), atol=1e-6)
    np.testing.assert_allclose(*(pca.inverse_transform(pca.transform(x)) for pca in (ours, theirs)), atol=1e-8)


def test_mle():
    x = factors(300, 12, 4)
    assert PCA("mle").fit(x).n_components_ == decomposition.PCA("mle").fit(x).n_components_ == 4


def test_it_keeps_the_digits_that_scikit_learn_loses():
    x = graded(100, 6)
    assert PCA().fit(x).explained_variance_ == pytest.approx(exact_eigenvalues(x) * 100 / 99, rel=1e-12, abs=0)


def test_standardize_gives_the_shares_of_a_scaler():
    theirs = make_pipeline(StandardScaler(), decomposition.PCA()).fit(IRIS_VALUES)[-1]
    assert PCA(standardize=True).fit(IRIS_VALUES).explained_variance_ratio_ == pytest.approx(
        theirs.explained_variance_ratio_
    )


def test_no_guess_and_no_stop():
    frame = pd.DataFrame(correlated(30, 3), columns=["id", "year", "b"]).round().assign(index=range(30))
    frame.loc[30] = frame.sum()
    pca = PCA(2).fit(frame)
    assert pca.model_.features == ("id", "year", "b", "index")
    assert pca.transform(frame) == pytest.approx(decomposition.PCA(2).fit_transform(frame))


def test_pandas_in_and_out_of_a_grid_search():
    frame = pd.DataFrame(IRIS_VALUES, index=range(500, 650), columns=list("abcd"))
    pipeline = make_pipeline(PCA(), LogisticRegression()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 3]}, error_score="raise").fit(frame, IRIS_LABELS)
    scores = search.best_estimator_[0].transform(frame)
    assert (list(scores.columns), list(scores.index)) == (["pca0", "pca1", "pca2"], list(frame.index))


@pytest.mark.parametrize("options", [{"n_components": 5}, {"n_components": 1.0}, {"whiten": "no"}, {"route": "qr"}])
def test_bad_parameters(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        PCA(**options).fit(IRIS_VALUES)
