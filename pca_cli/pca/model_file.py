"""A model as JSON, at full precision. The schema stands apart from the classes, and docs/model.md describes it."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import frozen
from pca_cli.jacobi.settings import Order
from pca_cli.pca.model import MOMENTS, Model, Training
from pca_cli.pca.preparation.sequence import STEPS, Preparation
from pca_cli.pca.simple_structure import SimpleStructure
from pca_cli.pca.spec import RotationMethod, Route
from pca_cli.pca.spectrum import Solving

FORMAT_VERSION = 2

M = TypeVar("M", bound=Model)
Rows = list[list[float]]


class _Solving(msgspec.Struct):
    route: Route
    order: Order
    warm_start: bool
    rotations: int
    off_max: tuple[float, ...]
    leading_only: bool
    reason: str


class _Training(msgspec.Struct):
    columns: tuple[str, ...]
    named: bool
    carried: tuple[str, ...]
    na: tuple[str, ...]
    transposed: bool
    matrix: bool


class _Rotation(msgspec.Struct):
    method: RotationMethod
    matrix: Rows


class _Columns(msgspec.Struct):
    columns: tuple[str, ...]


class _Version(msgspec.Struct):
    format_version: int


class _File(_Version):
    preparation: dict[str, Any]  # `columns`, and each step's own keys
    mean: list[float]
    scale: list[float]
    components: Rows
    eigenvalues: list[float]
    variances: list[float]
    rotation: _Rotation | None
    centered: bool
    standardized: bool
    whitened: bool
    ddof: int
    rows_used: int
    rows_skipped: int
    weight: float
    solving: _Solving
    training: _Training
    notes: tuple[str, ...]
    robust: bool
    rows_set_aside: int
    t2_fitted: Rows | None
    t2_held_out: Rows | None
    q_fitted: Rows | None
    q_held_out: Rows | None


# The keys that the model holds under the same names, as they are or as arrays.
_ROWS = ("rows_used", "rows_skipped", "rows_set_aside", "weight")
_PLAIN = ("centered", "standardized", "whitened", "robust", "ddof", "notes", *_ROWS)
_ARRAYS = ("mean", "scale", "components", "eigenvalues", "variances", *MOMENTS)


def encode(model: Model) -> bytes:
    preparation: dict[str, Any] = {"columns": model.preparation.columns}
    for kind in STEPS:
        preparation |= kind.save(model.preparation.step(kind))
    file = _File(
        format_version=FORMAT_VERSION,
        preparation=preparation,
        rotation=_Rotation(model.turn.method, model.turn.matrix.tolist()) if model.turn else None,
        solving=msgspec.convert(model.solving, _Solving, from_attributes=True),
        training=msgspec.convert(model.training, _Training, from_attributes=True),
        **{key: getattr(model, key) for key in (*_PLAIN, *_ARRAYS)},
    )
    return msgspec.json.format(msgspec.json.encode(file, enc_hook=lambda array: array.tolist()), indent=1) + b"\n"


def decode(data: bytes, name: str, kind: type[M]) -> M:
    try:
        saved = msgspec.json.decode(data)
        if (version := msgspec.convert(saved, _Version).format_version) <= FORMAT_VERSION:
            model = _model(msgspec.convert(_migrated(saved, version), _File), kind)
            _check(model)
            return model
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise DataError(
            f"{name} is damaged, or is not a model: {error}.\nMake one with `pcactl fit --save`."
        ) from error
    raise DataError(
        f"{name} has format version {version}, and this pcactl reads up to {FORMAT_VERSION}.\nUpgrade pcactl."
    )


def _migrated(saved: dict[str, Any], version: int) -> dict[str, Any]:
    """A file of any released version, in the present one."""
    if version < 1:
        raise ValueError("format_version must be at least 1")
    if version == 1:  # which knew no categories, rotation, matrix input or robust fit
        for key, added in (("preparation", {"categories": None}), ("training", {"matrix": False})):
            saved[key] = msgspec.convert(saved.get(key), dict) | added
        saved |= {"rotation": None, "robust": False, "rows_set_aside": 0, "t2_fitted": None, "t2_held_out": None}
    return saved


def _model(file: _File, kind: type[M]) -> M:
    preparation = Preparation(msgspec.convert(file.preparation, _Columns).columns)
    for step_kind in STEPS:
        width = len(preparation.features) - preparation.levels.count * step_kind.numbers_only
        if step := step_kind.load(msgspec.convert(file.preparation, step_kind.saved_form), width):
            preparation = Preparation(preparation.columns, (*preparation.steps, step))
    return kind(
        preparation=preparation,
        turn=SimpleStructure(file.rotation.method, frozen(file.rotation.matrix)) if file.rotation else None,
        solving=Solving(**msgspec.structs.asdict(file.solving)),
        training=Training(**msgspec.structs.asdict(file.training)),
        **{key: getattr(file, key) for key in (*_PLAIN, *_ARRAYS)},
    )


def _check(model: Model) -> None:
    """What a fit guarantees, and an edited file may not."""
    values, v, turn = model.eigenvalues, model.components, model.turn
    columns = (*model.preparation.columns, *model.preparation.categorical)
    moments = [m for name in MOMENTS if (m := getattr(model, name)) is not None]
    promises = {
        "column names must differ": len(set(columns)) == len(columns),
        "its columns must be among the training columns": set(columns) <= {*model.training.columns, *model.carried},
        "scales must be positive": (model.scale > 0).all() and (model.standardized or (model.scale == 1).all()),
        "eigenvalues must fall, and not be negative": (np.diff(values, append=0) <= 0).all() and values[0] > 0,
        "eigenvalues must not exceed the total variance": values.sum() <= model.total_variance * (1 + 1e-6),
        "components must be orthonormal": np.allclose(v @ v.T, np.eye(model.k), rtol=0, atol=1e-8),
        "whitened or rotated components must have variance": not (model.whitened or turn) or model.k <= model.rank,
        "the rotation must be k × k, and give scores of unit variance": not turn
        or (turn.matrix.shape == (model.k, model.k) and np.allclose((turn.for_scores**2).sum(axis=0), 1)),
        "the row counts must be positive": (model.rows_used > 0 or model.training.matrix) and model.divisor > 0,
        "the solver must have made a round": len(model.solving.off_max) > 0,
        "T² and Q need a mean and an sd for each component": all(
            m.shape[1:] == (2,) and len(m) >= model.k and (m >= 0).all() for m in moments
        ),
    }
    for promise, kept in promises.items():
        if not kept:
            raise ValueError(promise)
