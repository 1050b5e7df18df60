"""Rows under a saved model: matched to its columns, and watched for signs that they are not what it was made for."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from pca_cli.errors import UsageError
from pca_cli.jacobi.arrays import Indices, Matrix, Vector
from pca_cli.pca.model import Model
from pca_cli.pca.preparation.categories import Categories
from pca_cli.tables.batch import Batch
from pca_cli.tables.spec import Input
from pca_cli.wording import listed
from pca_cli.workflow.arrays import ArrayTable
from pca_cli.workflow.cache import Rereading
from pca_cli.workflow.passes import Pass
from pca_cli.workflow.rows import LocalRows

_FAR = 5  # sd from the training mean. A few rows may all lie there by chance, so they must lie further
_FAR_FOR_ONE_ROW = 30
# A column in units that are too small hardly moves, and may well stay within the training range.
_NARROW, _NARROW_FROM = 1 / 10, 10  # its whole range in sd, and the rows that show it
_FIRST_LOOK = 64  # rows, which clear nearly every column
_MOST_UNSEEN = 20


def require_means(model: Model) -> None:
    if model.training.matrix:
        raise UsageError(
            "This model was fitted on a --matrix, which gives no means, and so it cannot score rows.\n"
            "Fit the rows themselves."
        )


def takes_as_it_is(model: Model, width: int) -> bool:
    """Whether the columns of a bare array of this width are the model's own, in its order."""
    training, columns = model.training, model.preparation.columns
    if width != len(columns) or model.preparation.categorical or training.transposed or training.matrix:
        return False
    return width != len(training.columns) or training.columns == columns


class NewRows(LocalRows):
    def __init__(self, model: Model, data: Input, rereading: Rereading = "seldom") -> None:
        """Unless the rows are to be read again, a pipe is neither copied nor kept waiting."""
        require_means(model)
        training, preparation, array = model.training, model.preparation, ArrayTable.of(data)
        if array and takes_as_it_is(model, len(array.features)):
            super().__init__(replace(array, features=preparation.columns))
        else:
            from pca_cli.tables.columns.matching import Wanted
            from pca_cli.tables.opening import open_table

            wanted = Wanted(
                preparation.columns,
                training.columns,
                training.named,
                "the model",
                na=training.na,
                transposed=training.transposed,
                categorical=preparation.categorical,
            )
            super().__init__(open_table(data, wanted, live=rereading == "seldom"), rereading)
        self._watch = _Watch(model, np.arange(len(model.features) - preparation.levels.count))

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.table.notes, *self.doubts)

    @property
    def doubts(self) -> list[str]:
        return list(self._watch.notes())

    def _watched(self, scan: Pass) -> Iterator[Batch]:
        for batch in scan.batches:
            self._watch.add(scan, batch)
            yield batch


@dataclass
class _Watch:
    model: Model
    suspects: Indices  # the features that no row has cleared yet
    low: Vector | float = np.inf  # of each of those, in sd from the training mean
    high: Vector | float = -np.inf
    rows: int = 0
    unseen: dict[str, None] = field(default_factory=dict)

    def add(self, scan: Pass, batch: Batch) -> None:
        preparation = self.model.preparation
        if categories := preparation.step(Categories):
            for name, (texts, _) in scan.cells(preparation, batch).categories.items():
                new = [f'{name} "{text}"' for text in texts if text not in categories.places[name]]
                self.unseen |= dict.fromkeys(new[: max(_MOST_UNSEEN - len(self.unseen), 0)])
        for part in batch.slices(_FIRST_LOOK if self.rows < _FIRST_LOOK else len(batch)):
            if not len(self.suspects):
                return
            prepared = scan.prepare(preparation, part)
            if prepared.usable.any():
                self._look(np.asarray(prepared.x[:, self.suspects])[prepared.usable])

    def _look(self, x: Matrix) -> None:
        model, j = self.model, self.suspects
        with np.errstate(all="ignore"):  # a constant feature has no sd, and drops out as NaN
            z = (x - model.mean[j]) / np.where(
                model.variances[j] > 0, model.scale[j] * model.variances[j] ** 0.5, np.nan
            )
            low, high = np.minimum(self.low, z.min(axis=0)), np.maximum(self.high, z.max(axis=0))
            distance = np.maximum(low, -high)
            still = (distance > _FAR) | ((distance > 1) & (high - low < _NARROW))
        self.suspects, self.low, self.high, self.rows = j[still], low[still], high[still], self.rows + len(x)

    def notes(self) -> Iterator[str]:
        if self.unseen:
            yield f"The model has not seen these levels, which count as missing cells: {listed(list(self.unseen), 5)}."
        if self.rows and len(self.suspects):
            low, high = np.asarray(self.low), np.asarray(self.high)
            far = np.maximum(low, -high) > max(_FAR, _FAR_FOR_ONE_ROW / self.rows)
            narrow = (low < high) & (high < low + _NARROW) & (self.rows >= _NARROW_FROM)
            if names := [self.model.features[j] for j in self.suspects[far | narrow]]:
                yield (
                    f"Every row lies far from the model's training data in {listed(names, 5)}. Check the units: a "
                    "percent, for one, may be 12 in one file and 0.12 in another."
                )
