"""A table's passes: the first confirms it, and later ones may come from a cache."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from pca_cli.limits import MB
from pca_cli.tables.batch import Batch
from pca_cli.tables.columns.matching import Wanted
from pca_cli.tables.first_pass import FirstPass, WrongGuess
from pca_cli.tables.opening import open_table
from pca_cli.tables.spec import Input
from pca_cli.tables.table import Table
from pca_cli.workflow.spill import Spill

T = TypeVar("T")


class Replay:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.reached: tuple[int, float | None] = (0, None)  # rows, and share of the pass, for a progress bar
        self._spill: Spill | None = None
        self._budget: int | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self.table, name)

    def keep(self, lean: bool = False) -> None:
        """Keep the next pass's batches, so that later passes need not parse. `lean` keeps nearly all on disk."""
        if self._budget is None and self.table.costly:
            self._budget = (32 if lean else 480) * MB

    def settled(self, work: Callable[[], T]) -> T:
        while True:
            try:
                return work()
            except WrongGuess as wrong:
                self.table = wrong.better

    def batches(self) -> Iterator[Batch]:
        first = None if self.table.confirmed else FirstPass(self.table)
        spill = None if self._spill or self._budget is None else Spill(self._budget)
        for batch in self._spill or first or self.table.batches():
            self.reached = batch.start + len(batch), batch.share
            if spill:
                spill.add(batch)
            yield batch
        self.table, self._spill = first.table if first else self.table, self._spill or spill


def open_replay(data: Input, wanted: Wanted | None = None, live: bool = False) -> Replay:
    return Replay(open_table(data, wanted, live))
