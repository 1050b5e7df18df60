"""Sources as one table of batches that can be replayed.

The roles start as a guess from the first rows. The first whole pass tallies every cell and, if the guess was
wrong, raises LayoutChanged. So no result depends on how far down a file something first appears.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.limits import MB
from pca_cli.tables import faults
from pca_cli.tables.arrays import ArraySource
from pca_cli.tables.batch import Batch
from pca_cli.tables.layout import Layout, Role, RoleRules
from pca_cli.tables.matching import Wanted, match
from pca_cli.tables.numbers import Vocabulary
from pca_cli.tables.parallel import ordered_map
from pca_cli.tables.parsing import read_columns, settle_decimal
from pca_cli.tables.rows import RowSet, included
from pca_cli.tables.samples import SampleSheet
from pca_cli.tables.scan import Scan
from pca_cli.tables.selection import Names, select_one
from pca_cli.tables.source import Grid, Positions, Source, unique_names
from pca_cli.tables.spec import NONE, SelectSpec
from pca_cli.tables.spill import Spill
from pca_cli.tables.tally import Tally
from pca_cli.wording import listed

T = TypeVar("T")


class LayoutChanged(Exception):
    """The batches so far had the wrong columns. Start the pass again."""


class Table:
    def __init__(
        self, sources: Sequence[Source], select: SelectSpec, words: Vocabulary, wanted: Wanted | None = None
    ) -> None:
        """With `wanted`, those columns are the features whatever they hold, and a pass never starts again."""
        first = sources[0]
        self.sources, self.select, self.words, self._wanted = sources, select, words, wanted
        self.name = first.name if len(sources) == 1 else f"{first.name} and {len(sources) - 1} more"
        self.names = unique_names(first.header, first.width)
        self.tally = Tally(first.width)
        self.rows = 0  # known after a pass
        self.transposed_from: Table | None = None
        self.reached: tuple[int, float | None] = (0, None)  # rows, and share of the pass, for a progress bar
        self.checks_totals = wanted is None and select.exclude_rows != (NONE,)
        self._files = [(source, self._match(source)) for source in sources]
        self._spill: Spill | None = None
        self._spill_budget: int | None = None
        self._checked, self._excluded, self._sheet = False, None, None

        grid, whole = first.sample()
        self.tiny = whole and len(sources) == 1
        self._sample_texts = grid.frame
        own_label = not select.samples or bool(Names(self.names).named(select.label or ""))
        chosen = select if own_label else replace(select, label=None)
        bare_array = isinstance(first, ArraySource) and first.header is None
        self._rules = RoleRules(self.names, first.header, chosen, counters=not bare_array)
        self.layout = self._guess(grid, self.tiny)
        if select.exclude_rows not in ((), (NONE,)):
            self._excluded = RowSet(select.exclude_rows, self._row_names())
            self.layout = self._guess(grid, self.tiny)
        if select.samples:
            if self.layout.row_names is None:
                raise DataError(f"--samples joins by row name, and {self.name} has none.\nAdd a column of names.")
            self._sheet = SampleSheet(select.samples, grid.columns(np.array([self.layout.row_names])))
        if select.label is not None and not own_label:
            self.find_carried(select.label, "--label")

    # What the table holds

    @property
    def features(self) -> tuple[str, ...]:
        return self.layout.features

    @property
    def carried(self) -> tuple[str, ...]:
        names = [self.names[j] for j in self.layout.carried] + (self._sheet.names if self._sheet else [])
        return unique_names(names, len(names))

    @property
    def row_names(self) -> int | None:
        return self.layout.carried_row_names

    @property
    def descriptions(self) -> list[int]:
        """The indices of the carried columns that might group the rows: text, and a sample sheet's."""
        own = [i for i, j in enumerate(self.layout.carried) if self.layout.roles[j] is Role.TEXT]
        return own + list(range(len(self.layout.carried), len(self.carried)))

    @property
    def all_names(self) -> list[str]:
        """What an option's positions count: the input's columns, and then a sample sheet's."""
        return [*self.names, *self.carried[len(self.layout.carried) :]]

    def find_carried(self, item: str, option: str) -> int:
        """A column's index among the carried ones."""
        names = self.all_names
        name = names[select_one(item, names, option)]
        if name not in self.carried:
            raise DataError(f'{option}: "{name}" is fitted, not carried.\nCarry it with --exclude.')
        return self.carried.index(name)

    @property
    def single(self) -> bool:
        return all(source.single for source in self.sources)

    def notes(self) -> list[str]:
        notes = [note for source in self.sources for note in source.notes()]
        if self._wanted is None:
            notes += self.layout.notes(self.tally)
            notes += faults.unit_notes(self._sample_texts(np.array(self.layout.having(Role.TEXT))), self.names)
        return (self.transposed_from.notes() if self.transposed_from else []) + notes

    # The first guess

    def _match(self, source: Source) -> Positions:
        first = self.sources[0]
        places = match(Wanted(self.names, self.names, first.header is not None, first.name), source)
        if source.width > first.width:
            extra = [name for j, name in enumerate(unique_names(source.header, source.width)) if j not in places]
            raise DataError(f"{source.name} has {listed(extra)}, which {first.name} lacks.\nGive all the same columns.")
        return places

    def _guess(self, grid: Grid, whole: bool) -> Layout:
        source, columns = self.sources[0], np.arange(len(self.names))
        rows = included(self._excluded, 0, len(grid.lines))
        mark = source.decimal or "."
        values, kinds = read_columns(grid, columns, mark, self.words)
        tally = Tally(len(columns))
        tally.rows = len(rows)
        tally.add(columns, values[rows], kinds[rows], rows)
        if self._wanted is None:
            layout = self._rules.layout(tally, whole)
        else:
            layout = self._layout_for(self._wanted, self._rules.layout(tally, whole))
        for other, places in self._files:
            if other.decimal is None:
                settle_decimal(other, grid if other is source else other.sample()[0], places[layout.numeric])
        # Under the wrong mark the values were unread, and a wrong guess costs a whole pass.
        return layout if source.decimal in (None, mark) else self._guess(grid, whole)

    def _layout_for(self, wanted: Wanted, guess: Layout) -> Layout:
        order, header = match(wanted, self.sources[0]).tolist(), self.sources[0].header
        roles: list[Role] = [Role.LEFT_OUT if role is Role.FEATURE else role for role in guess.roles]
        for j in guess.having(Role.EMPTY):
            # Only what trailing separators leave can be dropped before its end is seen.
            roles[j] = Role.TEXT if header and header[j].strip() else Role.EMPTY
        for j in order:
            roles[j] = Role.FEATURE
        return Layout(self.names, tuple(roles), tuple(order))

    def _row_names(self) -> Iterator[pl.Series] | None:
        if (column := self.layout.row_names) is None:
            return None
        return (
            names
            for source, places in self._files
            for names in ordered_map(partial(_column_of, source, places[[column]]), source.pieces())
        )

    # Passes

    def keep(self, lean: bool = False) -> None:
        """Keep the next pass's batches, so that later passes need not parse. `lean` keeps nearly all on disk."""
        if self._spill_budget is None and any(source.separator for source in self.sources):
            self._spill_budget = (32 if lean else 480) * MB

    def settled(self, work: Callable[[], T]) -> T:
        """Run work that makes passes, again from the start if a pass changes the layout."""
        while True:
            try:
                return work()
            except LayoutChanged:
                continue

    def batches(self) -> Iterator[Batch]:
        if self._spill is not None:
            for batch in self._spill:
                self.reached = batch.start, (batch.start + len(batch)) / self.rows
                yield batch
            return
        spill = None if self._spill_budget is None else Spill(self._spill_budget)
        for batch in self._scan():
            if spill is not None:
                spill.add(batch)
            yield batch
        self._spill = spill

    def _scan(self) -> Iterator[Batch]:
        scan = Scan(
            self._files,
            self.layout,
            self.words,
            self._excluded,
            self._sheet,
            for_model=self._wanted is not None,
            final=self._checked,
            checks_totals=self.checks_totals and not self._checked,
        )
        for batch in scan.batches():
            self.reached = scan.reached
            yield batch
        self.rows, self.tally, self.reached = scan.rows, scan.tally, scan.reached
        if self._excluded:
            self._excluded.check(scan.rows)
        if not self._checked:
            if self._wanted is None:
                self._review(scan)
            if scan.totals:
                raise scan.totals
            self._checked = True

    def _review(self, scan: Scan) -> None:
        if not self.rows:
            raise DataError(f"{self.name} has a header but no data rows.\nPCA needs at least two rows of numbers.")
        # A column that was read as numbers has already shown that it is no identifier.
        scan.tally.fractions[self.layout.numeric] = True
        scan.tally.counts_up &= 0 in self.layout.watched
        layout = self._rules.layout(scan.tally, whole=True)
        if layout != self.layout or scan.mark_settled_late:
            self.layout = layout
            raise LayoutChanged
        if scan.fault:
            raise scan.fault
        self._rules.check(layout, self.name)


def _column_of(source: Source, position: Positions, piece: object) -> pl.Series:
    return source.grid(piece).columns(position)
