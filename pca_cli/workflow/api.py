"""The Python interface. It runs the command's own code, and raises its errors as exceptions."""

import os
from collections.abc import Iterator
from dataclasses import FrozenInstanceError, fields
from typing import Any, Self

import numpy as np

from pca_cli.errors import DataError, UsageError
from pca_cli.jacobi.arrays import Matrix, Vector
from pca_cli.jacobi.events import Round
from pca_cli.jacobi.settings import Angle
from pca_cli.pca import model as core
from pca_cli.pca import model_file
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.tables.parallel import ordered_map
from pca_cli.tables.spec import Input, ReadSpec, SelectSpec
from pca_cli.tables.writing.outputs import Outputs
from pca_cli.workflow import projecting
from pca_cli.workflow.fitting import LIMITS, fit_table
from pca_cli.workflow.passes import one_blas_thread
from pca_cli.workflow.replay import open_replay
from pca_cli.workflow.tracing import set_out

Data = Any  # a 2-D array, a polars or pandas frame, a path, or a list of paths


class Model(core.Model):
    """A frozen fit. Its attributes are the keys of `pcactl fit --json`."""

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"a Model is frozen, so {name!r} cannot be set")

    def transform(self, data: Data, **reading: Any) -> Matrix:
        """Scores, a row for every row. One that cannot be scored is NaN. Columns are matched by name."""
        table = projecting.table_for(self, _input(data, reading))
        with one_blas_thread(table):
            parts = list(ordered_map(lambda batch: projecting.scores(table, self, batch), table.batches()))
        return np.concatenate([np.empty((0, self.k)), *parts])

    def inverse_transform(self, scores: Data) -> Matrix:
        """The rows that these scores stand for, in the original units."""
        model, table = projecting.scores_table(self, _input(scores, {}))
        parts = [projecting.restored(model, batch, batch.values) for batch in table.batches()]
        return np.concatenate([np.empty((0, len(self.features))), *parts])

    @property
    def vt(self) -> Matrix:
        return self.components

    def svd(self, data: Data, **reading: Any) -> tuple[Matrix, Vector, Matrix]:
        """U, the diagonal of Σ, and Vᵀ, for the kept components of the data that was fitted: X̃ ≈ U·Σ·Vᵀ."""
        if self.k > self.rank:
            raise DataError(f"U is not determined past the rank, which is {self.rank}.\nUse first({self.rank}).")
        sigma = self.singular_values[: self.k]
        return self.transform(data, **reading) * self.score_scale / sigma, sigma, self.vt

    def save(self, path: str | os.PathLike[str]) -> None:
        with Outputs() as outputs:
            outputs.open(os.fspath(path)).write(model_file.encode(self))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return projecting.load_model(os.fspath(path), cls)


def fit(data: Data, **options: Any) -> Model:
    """Fit a table. The options are the command's, as in `fit(x, k=3, route="svd", standardize=True)`."""
    spec = FitSpec(**_take(options, FitSpec))
    model = fit_table(open_replay(_input(data, options)), spec, LIMITS)
    return Model(**{field.name: getattr(model, field.name) for field in fields(model)})


def trace(
    data: Data, *, route: Route = "evd", angle: Angle = "atan2", matrix: bool = False, **options: Any
) -> Iterator[Round]:
    """The solver's events, each with its matrices. With `matrix`, the data is itself the matrix to rotate."""
    if route not in ("evd", "svd") or angle not in ("atan2", "small"):
        raise UsageError(f"route is evd or svd, and angle is atan2 or small; not {route!r} and {angle!r}.")
    spec = FitSpec(**_take(options, FitSpec))
    return set_out(open_replay(_input(data, options | {"matrix": matrix or None})), spec, [route], angle, matrix)[0][
        0
    ].rounds()


def _take(options: dict[str, Any], group: type) -> dict[str, Any]:
    """Move a group's options out. Where the command takes a list, one item will do, and a position may be a number."""
    taken = {}
    for field in fields(group):
        if field.name in options:
            value = taken[field.name] = options.pop(field.name)
            if field.default == ():
                items = [value] if isinstance(value, str | int | float) else value
                taken[field.name] = tuple(map(str, () if items is None else items))
            elif field.type == str | None and value is not None:
                taken[field.name] = str(value)
    return taken


def _input(data: Data, options: dict[str, Any]) -> Input:
    paths = isinstance(data, list | tuple) and data and all(isinstance(item, str | os.PathLike) for item in data)
    found = Input(
        data if paths else [data], ReadSpec(**_take(options, ReadSpec)), SelectSpec(**_take(options, SelectSpec))
    )
    if options:
        raise UsageError(f"There is no option {next(iter(options))!r} here. The options are listed in docs/python.md.")
    return found
