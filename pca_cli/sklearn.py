"""A scikit-learn transformer with pcactl's accuracy: `from pca_cli.sklearn import PCA`."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("pca_cli.sklearn needs scikit-learn. In pcactl's checkout: pip install '.[sklearn]'") from error

from pca_cli.analysis.choosing import minka
from pca_cli.api.model import PythonModel
from pca_cli.errors import DataError, UsageError
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.pca.spec import FitSpec, RouteChoice
from pca_cli.pca.spectrum import count_reaching
from pca_cli.tables.spec import Input
from pca_cli.workflow.arrays import ArrayTable, numbered
from pca_cli.workflow.fitting import Problem, Purpose
from pca_cli.workflow.rows import LocalRows

_FLOATS = [np.float64, np.float32]


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Principal component analysis by Jacobi rotations, under scikit-learn's conventions.

    The divisor is n − 1, every column is fitted, NaN is refused, and float32 stays float32.

    Parameters
    ----------
    n_components : int, float, "mle" or None
        A count; a share of the variance, between 0 and 1; Minka's choice; or all.
    whiten : bool
        Scale the scores to unit variance.
    standardize : bool
        Divide each feature by its sd first.
    robust : bool
        Fit only the rows that follow the bulk. All are still scored.
    route : "auto", "evd" or "svd"
        Rotate the covariance, or the data. "auto" takes the cheaper one where that loses no digits.

    Attributes
    ----------
    components_, explained_variance_, explained_variance_ratio_, singular_values_, mean_, n_components_, noise_variance_
        As in `sklearn.decomposition.PCA`.
    model_ : pca_cli.Model
        The fit itself, which can be saved for `pcactl`.
    """

    def __init__(
        self,
        n_components: int | float | str | None = None,
        *,
        whiten: bool = False,
        standardize: bool = False,
        robust: bool = False,
        route: RouteChoice = "auto",
    ) -> None:
        self.n_components, self.whiten, self.standardize = n_components, whiten, standardize
        self.robust, self.route = robust, route

    def fit(self, X: Any, y: object = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: object = None) -> Matrix:
        return self._scores(self._fit(X))

    def transform(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self._scores(validate_data(self, X, dtype=_FLOATS, accept_sparse="csr", reset=False))

    def inverse_transform(self, X: Any) -> Matrix:
        check_is_fitted(self)
        z = check_array(X, dtype=_FLOATS)
        if z.shape[1] != self.n_components_:
            raise DataError(f"X has {z.shape[1]} columns, and the scores have {self.n_components_}.")
        kept = self.model_.k
        return np.asarray(self.model_.restore(z[:, :kept] * self._score_units[:kept]), z.dtype)

    def _fit(self, X: Any) -> Matrix:
        x: Matrix = validate_data(self, X, dtype=_FLOATS, accept_sparse="csr", ensure_min_samples=2)
        (n, p), names = x.shape, getattr(self, "feature_names_in_", None)
        wanted = self._wanted(n, p)
        # Centring leaves n − 1 dimensions, though scikit-learn counts n.
        spec = FitSpec(
            standardize=self.standardize, robust=self.robust, route=self.route, ddof=1, k=min(wanted or p, n - 1, p)
        )
        purpose = Purpose("kept" if wanted else "all", limits=True)
        if isinstance(x, np.ndarray):
            rows = LocalRows(ArrayTable(x, numbered(p) if names is None else tuple(names), named=names is not None))
        else:
            rows = LocalRows.open(Input([x]))
        problem = Problem.of_rows(rows, spec, purpose)
        if len(problem.set_aside):  # fewer rows may hold fewer components
            n = problem.scatter.count
            wanted, spec = wanted and min(wanted, n), replace(spec, k=min(wanted or p, n - 1, p))
        spectrum = problem.solve(purpose, spec)
        count = wanted or self._count(spectrum.eigenvalues, problem.scatter.total, n)
        self.model_ = model = PythonModel.of(problem.finished(spectrum, purpose, min(count, n - 1)))
        if not isinstance(self.whiten, bool | np.bool_):
            raise UsageError(f"whiten must be True or False, not {self.whiten!r}.")

        values = np.append(model.eigenvalues, 0.0)[:count]
        self.n_components_, self.n_samples_ = count, n
        self.components_ = _completed(model.components, count).astype(x.dtype)
        self.mean_ = model.mean.astype(x.dtype)
        self.explained_variance_ = values.astype(x.dtype)
        self.explained_variance_ratio_ = (values / model.total_variance).astype(x.dtype)
        self.singular_values_ = np.sqrt(values * (n - 1)).astype(x.dtype)
        self.noise_variance_ = model.discarded_variance / (min(n, p) - count) if count < min(n, p) else 0.0
        self._score_units = np.sqrt(np.where(values > 0, values, 1)) if self.whiten else np.ones(count)
        return x

    def _wanted(self, n: int, p: int) -> int | None:
        """The count, where it does not depend on the spectrum."""
        wanted, most = self.n_components, min(n, p)
        if wanted is None:
            return most
        if isinstance(wanted, Integral) and not isinstance(wanted, bool) and 1 <= int(wanted) <= most:
            return int(wanted)
        if (wanted == "mle" and n >= p) or (isinstance(wanted, Real) and 0 < float(wanted) < 1):
            return None
        raise UsageError(
            f"n_components={wanted!r} must be None, a count from 1 to min(n_samples, n_features)={most}, a share "
            'between 0 and 1, or "mle", which needs n_samples >= n_features.'
        )

    def _count(self, eigenvalues: Vector, total: float, n: int) -> int:
        if self.n_components == "mle":
            return minka(eigenvalues[eigenvalues > 0], n) or 1
        return count_reaching(eigenvalues, total, float(self.n_components or 1))

    def _scores(self, x: Matrix) -> Matrix:
        model = self.model_
        z = model.transform(x)
        if model.k < self.n_components_:
            z = np.column_stack([z, (x @ (last := self.components_[-1] / model.scale)) - model.mean @ last])
        return np.asarray(z / self._score_units if self.whiten else z, x.dtype)

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _completed(components: Matrix, count: int) -> Matrix:
    """With one more unit row at right angles to the others, where scikit-learn's count has one that holds nothing."""
    if len(components) == count:
        return components
    axis = np.zeros(components.shape[1])
    axis[(components**2).sum(axis=0).argmin()] = 1
    for _ in range(2):  # twice, because one pass leaves what cancellation has magnified
        axis -= components @ axis @ components
    return np.vstack([components, axis / np.linalg.norm(axis)])
