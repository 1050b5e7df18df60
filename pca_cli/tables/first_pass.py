"""The pass that holds a guess against every row. So no result depends on how far down something first appears."""

import threading
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.cells import faults
from pca_cli.tables.columns.layout import Role
from pca_cli.tables.record import Record
from pca_cli.tables.scan import Scan
from pca_cli.tables.table import Table


class WrongGuess(Exception):
    """The batches so far were not the table's."""

    def __init__(self, better: Table) -> None:
        self.better = better


class FirstPass(Iterator[Batch]):
    """A guess's batches. They end normally only where the guess was right, and then `table` is confirmed."""

    def __init__(self, guess: Table) -> None:
        self.table = guess
        self._batches, self._turn = self._checked(), threading.Lock()
        self._failure: Exception | None = None

    def __next__(self) -> Batch:
        with self._turn:  # a thread that read ahead may still be here when the rest is drained
            if self._failure:
                raise self._failure
            try:
                return next(self._batches)
            except Exception as error:
                self._failure = error
                raise

    def _checked(self) -> Iterator[Batch]:
        guess, plan = self.table, self.table.plan
        scan, layout = Scan(plan, first=True), plan.layout
        yield from scan.batches()
        if plan.excluded:
            plan.excluded.check(scan.rows)
        notes = [*(guess.upright.notes if guess.upright else ()), *(n for s in plan.sources for n in s.notes())]
        if plan.wanted is None:
            self._review(scan)
            notes += layout.notes(scan.tally)
            texts = plan.sources[0].sample()[0].frame(np.array(layout.having(Role.TEXT)))
            notes += faults.unit_notes(texts, layout.names)
        if scan.totals:
            raise scan.totals
        counted = {*layout.numeric.tolist(), *layout.watched.tolist()}
        missing = tuple(count if j in counted else None for j, count in enumerate(scan.tally.missing.tolist()))
        record = Record(layout, (), tuple(notes))
        self.table = replace(guess, record=record, confirmed=True, rows=scan.rows, missing_counts=missing)

    def _review(self, scan: Scan) -> None:
        plan = self.table.plan
        if not scan.rows:
            raise DataError(f"{plan.name} has a header but no data rows.\nPCA needs at least two rows of numbers.")
        # A column that was read as numbers has already shown that it is no identifier.
        scan.tally.fractions[plan.layout.numeric] = True
        scan.tally.counts_up &= 0 in plan.layout.watched
        layout = plan.rules.layout(scan.tally, whole=True)
        if layout != plan.layout or scan.mark_settled_late:
            raise WrongGuess(replace(self.table, plan=replace(plan, layout=layout), record=Record(layout)))
        if scan.fault:
            raise scan.fault
        plan.rules.check(layout, plan.name)
