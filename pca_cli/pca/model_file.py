"""A model as JSON, at full precision. docs/model.md describes the format."""

from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import frozen
from pca_cli.pca.model import Calibration, Model

FORMAT_VERSION = 1

M = TypeVar("M", bound=Model)


@dataclass
class _Envelope:
    format_version: int


def encode(model: Model) -> bytes:
    fields = msgspec.to_builtins(model, enc_hook=_to_builtin)
    return msgspec.json.format(msgspec.json.encode({"format_version": FORMAT_VERSION, **fields}), indent=1) + b"\n"


def decode(data: bytes, name: str, kind: type[M]) -> M:
    try:
        version = msgspec.json.decode(data, type=_Envelope).format_version
        if version <= FORMAT_VERSION:
            model = msgspec.json.decode(data, type=kind, dec_hook=_from_builtin)
            _check(model, version)
            return model
    except (msgspec.DecodeError, ValueError, IndexError, RecursionError) as error:
        raise DataError(
            f"{name} is damaged, or is not a model: {error}.\nMake one with `pcactl fit --save`."
        ) from error
    raise DataError(
        f"{name} has format version {version}, and this pcactl reads up to {FORMAT_VERSION}.\nUpgrade pcactl."
    )


def _to_builtin(value: Any) -> Any:
    return value.moments if isinstance(value, Calibration) else value.tolist()


def _from_builtin(kind: type, value: Any) -> Any:
    if kind is Calibration and value is None:
        return Calibration()
    numbers = np.array(value)
    if numbers.dtype.kind not in "fi":
        raise ValueError("expected numbers")
    return Calibration(frozen(numbers).view) if kind is Calibration else frozen(numbers)


def _check(model: Model, version: int) -> None:
    """What a fit guarantees, and an edited file may not."""
    preparation, values, v = model.preparation, model.eigenvalues, model.components
    filler, width = preparation.filler, (len(preparation.columns),)
    moments = [m for m in (model.q_fitted.moments, model.q_held_out.moments) if m is not None]
    promises = {
        "format_version must be at least 1": version >= 1,
        "column names must differ": len(set(preparation.columns)) == len(preparation.columns),
        "its columns must be among the training columns": set(preparation.columns) <= set(model.training.columns),
        "`top` must list columns": all(j >= 0 for j in preparation.top or ()),
        "scales must be positive": (model.scale > 0).all() and (model.standardized or (model.scale == 1).all()),
        "eigenvalues must fall, and not be negative": (np.diff(values, append=0) <= 0).all() and values[0] > 0,
        "eigenvalues must not exceed the total variance": values.sum() <= model.total_variance * (1 + 1e-6),
        "components must be orthonormal": np.allclose(v @ v.T, np.eye(model.k), rtol=0, atol=1e-8),
        "whitened components must have variance": not model.whitened or model.k <= model.rank,
        "the row counts must be positive": model.rows_used > 0 and model.divisor > 0,
        "Q needs a mean and an sd for each component": all(
            m.shape[1:] == (2,) and len(m) >= model.k and (m >= 0).all() for m in moments
        ),
        "filling needs a filler": (filler is not None) == (preparation.missing in ("mean", "iterative")),
        "the filler needs one entry for each column": filler is None
        or (
            filler.mean.shape == filler.scale.shape == width
            and (filler.least is None or filler.least.shape == width)
            and (not len(filler.loadings) or (filler.loadings.shape[1:] == width and filler.noise > 0))
            and (filler.scale > 0).all()
        ),
    }
    for promise, kept in promises.items():
        if not kept:
            raise ValueError(promise)
