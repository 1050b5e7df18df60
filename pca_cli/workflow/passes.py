"""One pass over a table, and its rows once they are prepared."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from pca_cli.errors import CellError, DataError
from pca_cli.jacobi.arrays import Mask, Matrix, Vector
from pca_cli.pca.preparation.sequence import Preparation
from pca_cli.pca.preparation.step import Cells
from pca_cli.tables.batch import Batch
from pca_cli.workflow.arrays import ArrayTable
from pca_cli.workflow.threads import in_threads, one_blas_thread

if TYPE_CHECKING:
    from pca_cli.tables.table import Table

A = TypeVar("A")
T = TypeVar("T")


@dataclass(frozen=True)
class Prepared:
    batch: Batch
    x: Matrix  # a row for each of the batch's; all NaN where it cannot be used
    complete: bool

    @cached_property
    def usable(self) -> Mask:
        return Cells(self.x[:, :1], self.complete).usable if not self.complete else np.ones(len(self.batch), bool)

    @cached_property
    def fitted(self) -> Mask:
        return self.usable & counts(self.batch)

    @property
    def rows(self) -> Matrix:
        return self.x if self.fitted.all() else self.x[self.fitted]

    @property
    def weights(self) -> Vector | None:
        return weights_of(self.batch, self.fitted)


def counts(batch: Batch) -> Mask:
    """The rows that are neither excluded nor without weight."""
    mask = np.ones(len(batch), bool) if batch.excluded is None else ~batch.excluded
    return mask if batch.weights is None else mask & (batch.weights > 0)


def weights_of(batch: Batch, rows: Mask) -> Vector | None:
    return None if batch.weights is None else batch.weights[rows]


@dataclass(frozen=True)
class Pass:
    """In a first pass the table is still a guess, so whatever depends on its columns is worked out from here."""

    table: "Table | ArrayTable"
    batches: Iterator[Batch]

    def map(self, work: Callable[[A], T], items: Iterator[A]) -> Iterator[T]:
        return map(work, items) if self.table.tiny else in_threads(work, items)

    def one_blas_thread(self) -> AbstractContextManager[object]:
        return nullcontext() if self.table.tiny else one_blas_thread()

    def each_prepared(self, preparation: Preparation, work: Callable[[Prepared], T]) -> Iterator[T]:
        return self.map(lambda batch: work(self.prepare(preparation, batch)), self.batches)

    def prepare(self, preparation: Preparation, batch: Batch) -> Prepared:
        cells = self.through(preparation, batch).with_whole_rows()
        return Prepared(batch, cells.x, cells.complete)

    def through(self, preparation: Preparation, batch: Batch) -> Cells:
        """The batch after each of the steps. An excluded row may hold anything, and at worst goes unscored."""
        if batch.weights is not None and (negative := batch.weights < 0).any():
            place = batch.place(int(negative.argmax()), self.table.select.weights)
            raise DataError(f"{place}: the weight is negative.\nWeights are 0 or more.")
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                return preparation.apply(self.cells(preparation, batch), batch.excluded)
        except CellError as error:
            raise DataError(f"{batch.place(error.row, preparation.sources[error.column])}: {error.fault}") from None

    def cells(self, preparation: Preparation, batch: Batch) -> Cells:
        columns = self.table.categorical
        names = preparation.categorical or [self.table.carried[i] for i in columns]
        return Cells(batch.values, batch.complete, dict(zip(names, map(batch.coded, columns), strict=True)))
