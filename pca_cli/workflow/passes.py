"""A pass over a table's prepared rows."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np

from pca_cli.errors import CellError, DataError
from pca_cli.jacobi.arrays import Mask, Matrix, Vector
from pca_cli.pca.preparation import Preparation
from pca_cli.tables.batch import Batch
from pca_cli.tables.columns.layout import Role
from pca_cli.tables.parallel import ordered_map
from pca_cli.workflow.replay import Replay

T = TypeVar("T")


@dataclass(frozen=True)
class Prepared:
    batch: Batch
    x: Matrix  # a row for each of the batch's; all NaN where it cannot be used
    complete: bool

    @cached_property
    def usable(self) -> Mask:
        return np.ones(len(self.x), bool) if self.complete else ~np.isnan(self.x[:, 0])

    @cached_property
    def fitted(self) -> Mask:
        return self.usable & counts(self.batch)

    @property
    def rows(self) -> Matrix:
        return self.x if self.fitted.all() else self.x[self.fitted]

    @property
    def weights(self) -> Vector | None:
        return None if self.batch.weights is None else self.batch.weights[self.fitted]


def counts(batch: Batch) -> Mask:
    """The rows that are neither excluded nor without weight."""
    mask = np.ones(len(batch), bool) if batch.excluded is None else ~batch.excluded
    return mask if batch.weights is None else mask & (batch.weights > 0)


def prepare(table: Replay, preparation: Preparation, batch: Batch) -> Prepared:
    if batch.weights is not None and (negative := batch.weights < 0).any():
        place = batch.place(int(negative.argmax()), table.layout.named(Role.WEIGHTS)[0])
        raise DataError(f"{place}: the weight is negative.\nWeights are frequencies: 0 or more.")
    values, spoilt = batch.values, None
    if batch.excluded is not None:
        # An excluded row may hold anything. One that cannot be prepared goes unscored.
        spoilt = batch.excluded & preparation.refuses(values)
        values = np.where(spoilt[:, None], 0, values)
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            x, complete = preparation.apply(values, batch.complete)
    except CellError as error:
        raise DataError(f"{batch.place(error.row, preparation.columns[error.column])}: {error.fault}") from None
    if spoilt is not None and spoilt.any():
        x, complete = np.where(spoilt[:, None], np.nan, x), False
    return Prepared(batch, x, complete)


def each_prepared(table: Replay, preparation: Preparation, work: Callable[[Prepared], T]) -> Iterator[T]:
    """`work` on each batch, in several threads, with the results in order."""
    with one_blas_thread(table):
        yield from ordered_map(lambda batch: work(prepare(table, preparation, batch)), table.batches())


def one_blas_thread(table: Replay) -> AbstractContextManager[object]:
    """The batches already keep every core busy, and BLAS's own threads would only fight them."""
    return nullcontext() if table.tiny else _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
