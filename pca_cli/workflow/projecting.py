"""Rows through a model: to scores, to their rank-k copies, and from scores back."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.pca import model_file
from pca_cli.pca.model import Model
from pca_cli.tables.batch import Batch
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.opening import open_scores
from pca_cli.tables.spec import Input
from pca_cli.tables.writing.writer import Computed, RowWriter
from pca_cli.wording import counted
from pca_cli.workflow.passes import one_blas_thread, prepare
from pca_cli.workflow.replay import Replay, open_replay

M = TypeVar("M", bound=Model)


def load_model(path: str, kind: type[M]) -> M:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise DataError(
            f"Cannot read the model {path}: {error.strerror}.\nMake one with `pcactl fit --save`."
        ) from None
    return model_file.decode(data, path, kind)


def table_for(model: Model, data: Input, live: bool = False) -> Replay:
    """New data, read as the training data was, with the model's columns as its features."""
    training, columns = model.training, model.preparation.columns
    wanted = Wanted(columns, training.columns, training.named, "the model", training.na, training.transposed)
    return open_replay(data, wanted, live)


def scores_table(model: Model, data: Input) -> tuple[Model, Replay]:
    """A table of scores, and the model cut to as many components as it has."""
    table = open_scores(data, model.names)
    return model.first(len(table.features)), Replay(table)


def scores(table: Replay, model: Model, batch: Batch) -> Matrix:
    return _checked(batch, lambda: model.scores(prepare(table, model.preparation, batch).x))


def restored(model: Model, batch: Batch, z: Matrix) -> Matrix:
    return _checked(batch, lambda: model.restore(z))


def _checked(batch: Batch, compute: Callable[[], Matrix]) -> Matrix:
    with np.errstate(over="ignore", invalid="ignore"):
        numbers = compute()
    if (beyond := np.isinf(numbers)).any():
        place = batch.place(int(beyond.any(axis=1).argmax()))
        raise DataError(f"{place}: the result is beyond the range of a double.\nCheck the row's values and units.")
    return numbers


def write_scores(table: Replay, model: Model, writer: RowWriter, reconstruct: bool = False) -> list[str]:
    if reconstruct:
        notes = _write(table, writer, model.features, lambda b: restored(model, b, scores(table, model, b)))
        return notes + _units_note(model)
    return _write(table, writer, model.names, lambda batch: scores(table, model, batch))


def write_inverse(table: Replay, model: Model, writer: RowWriter) -> list[str]:
    return _write(table, writer, model.features, lambda b: restored(model, b, b.values)) + _units_note(model)


def _write(table: Replay, writer: RowWriter, names: Sequence[str], compute: Callable[[Batch], Matrix]) -> list[str]:
    empty = []

    def computed(batch: Batch) -> Computed:
        numbers = compute(batch)
        empty.append(int(np.isnan(numbers[:, 0]).sum()))
        return Computed(numbers)

    with one_blas_thread(table):
        writer.write(table.table, table.batches(), names, computed)
    unscored = [f"{counted(sum(empty), 'row')} could not be scored, and kept empty cells."] if sum(empty) else []
    return writer.notes + unscored


def _units_note(model: Model) -> list[str]:
    if kind := model.preparation.normalize:
        return [f"The rows are as --normalize {kind} left them: scores do not hold a row's own size."]
    return []
