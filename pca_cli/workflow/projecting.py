"""Rows through a model: to scores, to their rank-k copies, and from scores back."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from pca_cli.analysis.kinds import RowKind
from pca_cli.errors import DataError, UsageError
from pca_cli.jacobi.arrays import Matrix, ratio
from pca_cli.pca.model import Model
from pca_cli.pca.preparation.categories import Categories
from pca_cli.pca.preparation.rescaling import Normalizing
from pca_cli.tables.batch import Batch
from pca_cli.tables.spec import Input
from pca_cli.wording import counted
from pca_cli.workflow.arrays import ArrayTable
from pca_cli.workflow.new_data import require_means
from pca_cli.workflow.passes import Pass, Prepared
from pca_cli.workflow.rows import LocalRows
from pca_cli.workflow.study import Study

if TYPE_CHECKING:
    from pca_cli.tables.writing.writer import Computed, RowWriter

M = TypeVar("M", bound=Model)
Compute = Callable[[Pass, Batch], Matrix]


def load_model(path: str, kind: type[M]) -> M:
    from pca_cli.pca import model_file

    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise DataError(
            f"Cannot read the model {path}: {error.strerror}.\nMake one with `pcactl fit --save`."
        ) from None
    return model_file.decode(data, path, kind)


def open_scores(model: Model, data: Input) -> tuple[Model, LocalRows]:
    """A table of scores, and the model cut to as many components as it has."""
    require_means(model)
    table = ArrayTable.of(data)
    if table and len(table.features) <= model.k:
        return model.first(len(table.features)), LocalRows(table)
    from pca_cli.tables import opening

    guess = opening.open_scores(data, model.names)
    return model.first(len(guess.features)), LocalRows(guess)


def projection(study: Study, kind: RowKind = "scores") -> Compute:
    """The figure of each row on each component."""
    model, unit = study.model, study.problem.weight_unit if study.problem else 1.0
    if kind == "cos2" and model.turn:
        raise UsageError("--kind cos2 has no meaning after --rotate: those axes are not at right angles.\nDrop one.")

    def figures(prepared: Prepared) -> Matrix:
        z, batch = model.scores(prepared.x), prepared.batch
        if kind == "scores":
            return z
        shares = ratio(z * z, model.score_variances)
        if kind == "cos2":
            shares = ratio(shares * model.eigenvalues[: model.k], model.squared_lengths(prepared.x)[:, None])
            return np.where(prepared.usable[:, None], shares, np.nan)
        weights = 1.0 if batch.weights is None else unit * batch.weights[:, None]
        # A row that was kept out of the fit has made no part of a component.
        return np.where(prepared.fitted[:, None], 100 * weights * shares / model.divisor, np.nan)

    return lambda scan, batch: _in_range(batch, partial(figures, scan.prepare(model.preparation, batch)))


def restoration(model: Model, scores: Compute = lambda scan, batch: batch.values) -> Compute:
    return lambda scan, batch: _in_range(batch, partial(model.restore, scores(scan, batch)))


def _in_range(batch: Batch, compute: Callable[[], Matrix]) -> Matrix:
    with np.errstate(over="ignore", invalid="ignore"):
        numbers = compute()
    if (beyond := np.isinf(numbers)).any():
        place = batch.place(int(beyond.any(axis=1).argmax()))
        raise DataError(f"{place}: the result is beyond the range of a double.\nCheck the row's values and units.")
    return numbers


def collected(rows: LocalRows, compute: Compute, width: int) -> Matrix:
    parts = rows.run(lambda scan: list(scan.map(partial(compute, scan), scan.batches)))
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty((0, width)), *parts])


def write_scores(study: Study, writer: "RowWriter", kind: RowKind = "scores") -> list[str]:
    from pca_cli.tables.writing.writer import Computed

    return _write(study.rows, writer, study.model.names, projection(study, kind), Computed)


def write_restored(model: Model, rows: LocalRows, writer: "RowWriter", compute: Compute) -> list[str]:
    """Numbers in their own units, and for each categorical column its likeliest level."""
    from pca_cli.tables.writing.writer import Computed

    preparation = model.preparation
    numbers, categories = len(model.features) - preparation.levels.count, preparation.step(Categories)

    def cells(x: Matrix) -> Computed:
        if not categories:
            return Computed(x)
        levels = ([*its, ""] for its in categories.levels.values())
        return Computed(
            x[:, :numbers], [(its, at % len(its)) for its, at in zip(levels, categories.likeliest(x), strict=True)]
        )

    notes = _write(rows, writer, [*model.features[:numbers], *preparation.categorical], compute, cells)
    if step := preparation.step(Normalizing):
        notes.append(f"The rows are as --normalize {step.kind} left them: scores do not hold a row's own size.")
    return notes


def _write(
    rows: LocalRows, writer: "RowWriter", names: Sequence[str], compute: Compute, cells: Callable[[Matrix], "Computed"]
) -> list[str]:
    empty = []

    def computed(scan: Pass, batch: Batch) -> "Computed":
        numbers = compute(scan, batch)
        empty.append(int(np.isnan(numbers[:, 0]).sum()))
        return cells(numbers)

    write_rows(rows, writer, names, computed)
    unscored = [f"{counted(sum(empty), 'row')} could not be scored, and kept empty cells."] if sum(empty) else []
    return writer.notes + unscored


def write_rows(
    rows: LocalRows, writer: "RowWriter", names: Sequence[str], compute: Callable[[Pass, Batch], "Computed"]
) -> None:
    def write(scan: Pass) -> None:
        assert not isinstance(scan.table, ArrayTable)
        with scan.one_blas_thread():
            writer.write(scan.table, scan.batches, names, partial(compute, scan))

    rows.run(write)
