"""Rows that can be passed over as often as a job needs: here, or a file at a time on a cluster."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, TypeVar

from pca_cli import progress
from pca_cli.pca.model import Training
from pca_cli.pca.preparation.sequence import Preparation
from pca_cli.pca.preparation.step import M
from pca_cli.tables.batch import Batch
from pca_cli.tables.spec import Input
from pca_cli.workflow.arrays import ArrayTable
from pca_cli.workflow.cache import Cache, Rereading
from pca_cli.workflow.passes import Pass, Prepared

if TYPE_CHECKING:
    from pca_cli.tables.table import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Provenance:
    """What a fit needs to know of a table besides its numbers."""

    name: str
    features: tuple[str, ...]
    training: Training
    notes: tuple[str, ...]
    sparse: bool = False


class Rows(Protocol):
    @property
    def provenance(self) -> Provenance:
        """Sure only after a pass."""

    def run(self, work: Callable[[Pass], M], /) -> M: ...


class LocalRows:
    def __init__(self, table: "Table | ArrayTable", rereading: Rereading = "seldom") -> None:
        self.table, self._rereading = table, rereading
        self._cache: Cache | None = None
        self._passed = False

    @classmethod
    def open(cls, data: Input, rereading: Rereading = "seldom") -> "LocalRows":
        if array := ArrayTable.of(data):
            return cls(array)
        from pca_cli.tables.opening import open_table

        return cls(open_table(data), rereading)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.notes

    @property
    def provenance(self) -> Provenance:
        table = self.table
        training = Training(table.names, table.named, table.carried, table.na, table.transposed)
        return Provenance(table.name, table.features, training, self.notes, table.sparse)

    def count(self) -> int:
        if not self._passed:
            self.run(lambda scan: sum(map(len, scan.batches)))
        return self.table.rows

    def run(self, work: Callable[[Pass], T], /) -> T:
        """Make a pass. The first may call `work` more than once, so it must start from scratch each time."""
        if self._passed:
            return work(self.again())
        if isinstance(self.table, ArrayTable):
            _, result = self._first_pass(work, self.table, self.table.batches())
        else:
            from pca_cli.tables.opening import confirm

            self.table, (self._cache, result) = confirm(self.table, lambda *guess: self._first_pass(work, *guess))
        self._passed = True
        return result

    def again(self) -> Pass:
        """A later pass, which may be left unfinished."""
        self.count()
        return Pass(self.table, _reported(self.table.batches() if self._cache is None else iter(self._cache)))

    def _first_pass(
        self, work: Callable[[Pass], T], table: "Table | ArrayTable", batches: Iterator[Batch]
    ) -> tuple[Cache | None, T]:
        cache = Cache.if_it_pays(table.costly, self._rereading)
        batches = _reported(self._watched(Pass(table, cache.recording(batches) if cache else batches)))
        result = work(Pass(table, batches))
        for _ in batches:  # the cache must hold those that `work` left, too
            pass
        return cache, result

    def _watched(self, scan: Pass) -> Iterator[Batch]:
        return scan.batches

    def each_prepared(self, preparation: Preparation, work: Callable[[Prepared], T]) -> list[T]:
        return self.run(lambda scan: list(scan.each_prepared(preparation, work)))


def _reported(batches: Iterator[Batch]) -> Iterator[Batch]:
    for batch in batches:
        progress.report(f"{batch.start + len(batch):,} rows", batch.share)
        yield batch
    progress.report("Working")
