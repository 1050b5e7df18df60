"""The model as Python users hold it: with the methods that read and write."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, Self

import numpy as np

from pca_cli.api.options import Data, NewDataOptions, listed_data
from pca_cli.api.result import Shown
from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.pca.model import Model
from pca_cli.pca.preparation.categories import Categories
from pca_cli.tables.spec import Input, ReadSpec, SelectSpec
from pca_cli.views import fit as view
from pca_cli.views.document import Block
from pca_cli.views.numbers import NumberFormat
from pca_cli.workflow import projecting
from pca_cli.workflow.arrays import is_plain_array, scores_of_array
from pca_cli.workflow.fitting import Purpose
from pca_cli.workflow.new_data import NewRows, takes_as_it_is
from pca_cli.workflow.study import Study


class PythonModel(Model, Shown):
    """A frozen fit. Its attributes are the keys of `pcactl fit --json`."""

    __setattr__ = Shown.__setattr__

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(**{field.name: getattr(model, field.name) for field in fields(model)})

    def transform(self, data: Data, **reading: Any) -> Matrix:
        """Scores, a row for every row. One that cannot be scored is NaN. Columns are matched by name."""
        direct = not reading and is_plain_array(data) and takes_as_it_is(self, data.shape[1])
        if direct and (scores := scores_of_array(self, data)) is not None:
            return scores
        options = NewDataOptions.of(reading)
        study = Study(self, Input(listed_data(data), options.part(ReadSpec), options.part(SelectSpec)), Purpose())
        scores = projecting.collected(study.rows, projecting.projection(study), self.k)
        for doubt in study.rows.doubts if isinstance(study.rows, NewRows) and not direct else ():
            warnings.warn(doubt, stacklevel=2)
        return scores

    def inverse_transform(self, scores: Data) -> Matrix:
        """The rows that these scores stand for, in the original units. The likeliest of each column's levels is 1."""
        model, rows = projecting.open_scores(self, Input(listed_data(scores)))
        x = projecting.collected(rows, projecting.restoration(model), len(self.features))
        categories = self.preparation.step(Categories)
        return categories.as_likeliest(x) if categories else x

    @property
    def vt(self) -> Matrix:
        return self.components

    def svd(self, data: Data, **reading: Any) -> tuple[Matrix, Vector, Matrix]:
        """U, the diagonal of Σ, and Vᵀ, for the kept components of the data that was fitted: X̃ ≈ U·Σ·Vᵀ."""
        if self.k > self.rank:
            raise DataError(f"U is not determined past the rank, which is {self.rank}.\nUse first({self.rank}).")
        z, sigma = self.transform(data, **reading), self.singular_values[: self.k]
        unturned = z @ self.turn.matrix.T if self.turn else z / np.sqrt(self.score_variances)
        return unturned / np.sqrt(self.divisor), sigma, self.vt

    def save(self, path: str | os.PathLike[str]) -> None:
        from pca_cli.pca.model_file import encode
        from pca_cli.tables.writing.outputs import Outputs

        with Outputs() as outputs:
            outputs.open(os.fspath(path)).write(encode(self))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return projecting.load_model(os.fspath(path), cls)

    def as_json(self) -> Mapping[str, Any]:
        return view.as_json(self)

    def as_rows(self) -> Iterable[Sequence[object]]:
        return view.as_rows(self)

    def as_document(self, num: NumberFormat, everything: bool, source: str = "the data") -> Iterable[Block]:
        return view.document(self, source, num, everything)
