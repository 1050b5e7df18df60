"""The options of each function, and so of each command. Nothing here imports numpy."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Self, TypeVar, dataclass_transform

from pca_cli.analysis.kinds import DEFAULT_ALPHA, Alpha, LoadingKind, RowKind
from pca_cli.errors import UsageError
from pca_cli.jacobi.settings import Angle
from pca_cli.options import FITTING, NO_ITEM, OUTPUT, SELECTING, Help, Item, offered
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.tables.spec import Input, ReadSpec, SelectSpec

T = TypeVar("T")

Data = Any  # a 2-D array, a polars or pandas frame, a path, or a list of paths
NO_DATA: Data = ()
TRACING = "Tracing"

Digits = Annotated[int, Help(OUTPUT, "N", "Decimals shown to people. Default 6.")]
DEFAULT_DIGITS = 6

# Only the scores' scale and turn, which a command that shows no scores has no use for.
_OF_SCORES = ("whiten", "rotate")
_OF_SOLVING = ("route", "k", "variance", "order", "tol", "max_rounds", "warm_start")


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def group(cls: type[T]) -> type[T]:
    return dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


def check_digits(digits: int) -> None:
    if not 0 <= digits <= 17:
        raise UsageError(f"--digits must be from 0 to 17, not {digits}.")


@group
class DataOptions(FitSpec, SelectSpec, ReadSpec):
    data: Data = field(default=NO_DATA, kw_only=False)

    @property
    def input(self) -> Input:
        return Input(listed_data(self.data), self.part(ReadSpec), self.part(SelectSpec))

    @property
    def spec(self) -> FitSpec:
        return self.part(FitSpec)


def listed_data(data: Data) -> list[Data]:
    if data is NO_DATA:
        return []
    paths = isinstance(data, list | tuple) and data and all(isinstance(item, str | os.PathLike) for item in data)
    return list(data) if paths else [data]


@group
class NewDataOptions(SelectSpec, ReadSpec):
    """Of `Model.transform`."""


@group
class ModelOptions(DataOptions):
    model: Annotated[Any, Help(FITTING, "PATH", "Use this saved model, and fit nothing.")] = None

    @classmethod
    def of(cls, keywords: Mapping[str, Any], *positional: Any) -> Self:
        options = super().of(keywords, *positional)
        if options.model is not None:
            # A smaller -k is still possible. Without transposing, the model also picks the columns.
            settled = {*offered(FitSpec), "weights", "categorical", "matrix"} - {"k"}
            settled |= set() if options.transpose else {"columns", "exclude"}
            if clashes := sorted(settled & keywords.keys()):
                flags = ", ".join(offered(cls)[name].flag for name in clashes)
                raise UsageError(
                    f"{flags} cannot be used with --model, which has settled that.\nLeave it out, or refit."
                )
        return options


@group
class FitOptions(DataOptions):
    scheduler: Annotated[Item, Help(FITTING, "ADDRESS", "Summarise each file on this Dask cluster.")] = NO_ITEM


@group
class TransformOptions(ModelOptions):
    without = ("sample_size",)
    kind: Annotated[
        RowKind, Help(OUTPUT, "KIND", "scores (default), or each row's cos2 or its percent contribution.")
    ] = "scores"
    reconstruct: Annotated[bool, Help(OUTPUT, None, "Write the rank-k copy of the data, not scores.")] = False

    def check(self) -> None:
        if self.reconstruct and self.kind != "scores":
            raise UsageError(f"--reconstruct and --kind {self.kind} each say what to write.\nGive one of them.")


@group
class InverseOptions(ReadSpec):
    data: Data = field(default=NO_DATA, kw_only=False)
    model: Annotated[Any, Help(FITTING, "PATH", "The model that made the scores. Required.")] = None
    k: Annotated[int | None, Help(FITTING, "N", "Use only the first N scores.", "-k", least=1)] = None

    def check(self) -> None:
        if self.model is None:
            raise UsageError(
                "inverse needs --model, the model that made the scores.\nMake one with `pcactl fit --save`."
            )


@group
class DescribeOptions(DataOptions):
    without = (*_OF_SCORES, *_OF_SOLVING, "sample_size")
    covariance: Annotated[bool, Help(OUTPUT, None, "Give the covariances, or with --standardize the correlations.")] = (
        False
    )


@group
class ChooseOptions(DataOptions):
    without = (*_OF_SCORES, "k")


@group
class CompareOptions(DataOptions):
    without = (*_OF_SCORES, "route")


@group
class LoadingsOptions(ModelOptions):
    without = ("whiten",)
    kind: Annotated[
        LoadingKind, Help(OUTPUT, "KIND", "scaled (V√λ, default), vectors, correlation, cos2 or contribution.")
    ] = "scaled"
    sort: Annotated[bool, Help(OUTPUT, None, "Group the features by their strongest component.")] = False
    cutoff: Annotated[float, Help(OUTPUT, "X", "Leave smaller loadings blank, in tables for people.")] = 0.0

    def check(self) -> None:
        if not self.cutoff >= 0:
            raise UsageError(f"--cutoff is a size such as 0.3, not {self.cutoff}.")


@group
class OutliersOptions(ModelOptions):
    without = (*_OF_SCORES, "sample_size")
    alpha: Alpha = DEFAULT_ALPHA


@group
class TraceOptions(DataOptions):
    without = (*_OF_SCORES, "warm_start", "sample_size")
    route: Annotated[Route, Help(TRACING, "ROUTE", "evd (default) or svd.")] = "evd"
    angle: Annotated[Angle, Help(TRACING, "RULE", "atan2 (default), or small for |θ| ≤ 45°.")] = "atan2"
    matrix: Annotated[
        bool | None, Help(SELECTING, None, "Whether the file is itself the matrix to rotate.", "--matrix/--no-matrix")
    ] = None
