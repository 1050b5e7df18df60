"""The pass that holds a guess against every row. So no result depends on how far down something first appears."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.cells.numbers import MISSING
from pca_cli.tables.columns import remarks
from pca_cli.tables.columns.layout import Role
from pca_cli.tables.columns.matching import position_notes
from pca_cli.tables.columns.tally import Tally
from pca_cli.tables.guessing import with_excluded_rows
from pca_cli.tables.misfits import Misfits
from pca_cli.tables.record import Ledger, Record
from pca_cli.tables.rows.checks import Checks
from pca_cli.tables.rows.exclusion import included
from pca_cli.tables.scan import Part, batch_of, parts, text_rows
from pca_cli.tables.sources.source import Positions
from pca_cli.tables.table import Table

T = TypeVar("T")


class WrongGuess(Exception):
    """The batches so far were not the table's."""

    def __init__(self, better: Table) -> None:
        self.better = better


class FirstPass(Iterator[Batch]):
    """A guess's batches. They end normally only where the guess was right, and then `table` is confirmed."""

    def __init__(self, guess: Table) -> None:
        self.table, self._plan = guess, guess.plan
        self._descriptions: dict[int, list[str]] = {}  # before transposing: the rows of text, by index
        self._rows, self._tally, self._ledgers = 0, Tally(len(guess.names)), list[Ledger]()
        self._misfits, self._checks = Misfits(guess.plan), Checks(guess.plan)
        self._mark_came_late = False  # after a fault that the mark may explain
        self._batches, self._turn = self._read(), threading.Lock()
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

    def _read(self) -> Iterator[Batch]:
        plan, layout = self._plan, self._plan.layout
        # Under a model no role can change, and only a column that was dropped as empty needs watching.
        watch = np.array(layout.having(Role.EMPTY), np.intp) if plan.wanted else layout.watched
        for number, source in enumerate(plan.sources):
            self._ledgers.append(Ledger(source.name, source.unit))
            self._ledgers[-1].add(source.above())
            self._tally.next_file()
            self._checks.start_file(source.name)
            for part in parts(plan, number, self._rows, watch):
                rows = self._account_for(part, watch)
                # After a fault the pass only counts, since the column may yet turn out to be text.
                if len(part.cells.lines) and layout.fits_something and not (self._misfits or plan.unmatched):
                    batch = batch_of(plan, part)
                    self._checks.add(batch, rows)
                    yield batch
            self._checks.end_file()
        if plan.wanted is None:
            self._review()
        self.table = self._confirmed(watch)

    def _account_for(self, part: Part, watch: Positions) -> Positions:
        """Take note of all that a part holds, and return the rows that count."""
        plan, cells, tally = self._plan, part.cells, self._tally
        rows = included(plan.excluded, part.start, len(cells.lines))
        if plan.turning and cells.kinds is not None and (texts := text_rows(cells.kinds)[rows]).any():
            shown, p = part.source.grid(cells.piece).shown(part.places[plan.layout.numeric]), len(plan.layout.numeric)
            self._descriptions |= {part.start + i: shown[i * p : (i + 1) * p].to_list() for i in rows[texts].tolist()}
            rows = rows[~texts]
        some = slice(None) if len(rows) == len(cells.lines) else rows
        self._rows, tally.rows = self._rows + len(cells.lines), tally.rows + len(rows)
        self._ledgers[-1].add(cells.aside)
        if cells.kinds is not None:
            tally.add_kinds(plan.layout.numeric, cells.kinds[some])
        if len(watch) and len(rows):
            tally.add(watch, cells.watched[0][some], cells.watched[1][some], part.start + rows)
        self._mark_came_late |= part.settled_mark and bool(self._misfits)
        self._misfits.add(part, rows)
        if plan.wanted:
            if len(found := np.argwhere(cells.watched[1] != MISSING)):
                place, column = f"{part.source.name}, {part.source.unit} {cells.lines[found[0, 0]]}", watch[found[0, 1]]
                raise DataError(f"{place}: column {column + 1} has no name, and was empty until here.\nGive it a name.")
            if self._misfits:
                raise self._misfits.error()
        return rows

    def _review(self) -> None:
        plan, tally = self._plan, self._tally
        if not self._rows:
            raise DataError(f"{plan.name} has a header but no data rows.\nPCA needs at least two rows of numbers.")
        # A column that was read as numbers has already shown that it is no identifier.
        tally.fractions[plan.layout.numeric] = True
        tally.counts_up &= 0 in plan.layout.watched
        layout = plan.rules.layout(tally, whole=True)
        if self._mark_came_late or (layout != plan.layout and layout not in plan.earlier):
            better = replace(plan, layout=layout, earlier=(*plan.earlier, plan.layout))
            if layout.row_names not in (plan.layout.row_names, None):
                better = with_excluded_rows(better)
            raise WrongGuess(replace(self.table, plan=better, record=Record(layout)))
        if plan.unmatched:
            raise plan.unmatched
        if self._misfits:
            raise self._misfits.error()
        remarks.check_roles(plan.layout, plan.rules.insisted, plan.sample, plan.name)

    def _confirmed(self, watch: Positions) -> Table:
        guess, plan, layout, tally = self.table, self._plan, self._plan.layout, self._tally
        if plan.excluded:
            plan.excluded.check(self._rows)
        features = np.array(layout.feature_order, np.intp)
        doubts = self._checks.verdict(tally.rows - tally.missing[features])
        before = guess.upright.record if guess.upright else Record(layout)
        notes = [*before.notes, *position_notes(plan.sources, plan.wanted)]
        for source, ledger in zip(plan.sources, self._ledgers, strict=True):
            notes += [*ledger.notes(), *source.notes()]
        if plan.wanted is None:
            notes += remarks.role_notes(layout, tally, plan.sample, bool(plan.select.matrix and not plan.turning))
            first, chosen = plan.sources[0], plan.select.columns or plan.select.label or plan.turning
            if first.header is None and first.ordered and len(features) and not chosen:
                notes += remarks.class_note(layout, plan.sample.read(features, first.decimal, plan.words)[0])
        set_aside = (*before.set_aside, *(item for ledger in self._ledgers for item in ledger.items()))
        counted = {*layout.numeric.tolist(), *watch.tolist()}
        missing = tuple(count if j in counted else None for j, count in enumerate(tally.missing.tolist()))
        record = Record(layout, set_aside, (*notes, *doubts))
        return replace(
            guess,
            record=record,
            confirmed=True,
            rows=self._rows,
            missing_counts=missing,
            descriptions_in_rows=self._descriptions,
        )


def confirm(table: Table, work: Callable[[Table, Iterator[Batch]], T]) -> tuple[Table, T]:
    """Make the first pass, through `work`, and again for as long as the rows give a better guess.

    The batches end normally only under a right guess, and else raise: `work` must let that through.
    """
    if table.confirmed:
        return table, work(table, table.batches())
    while True:
        batches = FirstPass(table)
        try:
            if table.plan.unmatched or not table.layout.fits_something:
                deque(batches, maxlen=0)  # which gives a better guess, or says what is wrong
            result = work(table, batches)
            deque(batches, maxlen=0)
        except WrongGuess as wrong:
            table = wrong.better
        else:
            return batches.table, result
