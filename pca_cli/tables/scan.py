"""One pass over a table's files under one layout: batches out, and a record of what the cells held."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.cells import faults
from pca_cli.tables.cells.numbers import FOREIGN, MISSING, WORD
from pca_cli.tables.cells.parsing import Cells, parse, settle_decimal
from pca_cli.tables.columns.layout import IDENTIFIERS, Role
from pca_cli.tables.columns.tally import Tally
from pca_cli.tables.parallel import ordered_map
from pca_cli.tables.plan import Plan
from pca_cli.tables.rows.exclusion import included
from pca_cli.tables.rows.totals import TotalsWatch
from pca_cli.tables.sources.source import Positions, Source


class Scan:
    def __init__(self, plan: Plan, first: bool) -> None:
        self.files, self.layout = list(zip(plan.sources, plan.places, strict=True)), plan.layout
        self.words, self.excluded, self.sheet = plan.words, plan.excluded, plan.sheet
        self.for_model, self.final, self.checks_totals = plan.wanted is not None, not first, first and plan.checks_rows
        self.rows, self.tally = 0, Tally(len(self.layout.names))
        self.fault: DataError | None = None  # held back, since the column may yet turn out to be text
        self.totals: DataError | None = None
        self.mark_settled_late = False  # after a fault that the mark may explain

    def batches(self) -> Iterator[Batch]:
        """After a fault, the pass only counts."""
        layout, p = self.layout, len(self.layout.feature_order)
        for number, (source, places) in enumerate(self.files):
            watch = TotalsWatch(layout.carried_row_names, by_name=bool(layout.having(*IDENTIFIERS)))
            self.tally.next_file()
            for cells in self._parsed(source, places):
                rows = included(self.excluded, self.rows, len(cells.lines))
                self._count(cells, rows)
                self.fault = self.fault or self._stray(source, cells) or self._misfit(source, places, cells, rows)
                if self.fault and (self.for_model or self.final):
                    raise self.fault
                if not self.fault and len(cells.lines) and p:
                    share = source.progress()
                    batch = self._batch(source, cells, None if share is None else (number + share) / len(self.files))
                    if self.checks_totals:
                        watch.add(batch, cells.sums[:p])
                    yield batch
                self.rows += len(cells.lines)
            self.totals = self.totals or watch.fault()

    def _parsed(self, source: Source, places: Positions) -> Iterator[Cells]:
        read = partial(parse, source, layout=self.layout, places=places, words=self.words)
        numeric = places[self.layout.numeric]
        for cells in ordered_map(read, source.pieces()):
            if cells.piece is not None and cells.decimal is None:
                # Until now every number read the same under either mark, so the rows before stand.
                if source.decimal is None and settle_decimal(source, source.grid(cells.piece), numeric):
                    self.mark_settled_late |= self.fault is not None
                cells = read(cells.piece) if source.decimal else cells
            yield cells

    def _count(self, cells: Cells, rows: Positions) -> None:
        some = slice(None) if len(rows) == len(cells.lines) else rows
        self.tally.rows += len(rows)
        if cells.kinds is not None:
            self.tally.add_kinds(self.layout.numeric, cells.kinds[some])
        if len(self.layout.watched) and len(rows):
            self.tally.add(self.layout.watched, cells.watched[0][some], cells.watched[1][some], self.rows + rows)

    def _stray(self, source: Source, cells: Cells) -> DataError | None:
        """The first cell in a column that a streamed output has already left out as empty."""
        if not (self.for_model and (empty := self.layout.having(Role.EMPTY))):
            return None
        if not len(found := np.argwhere(cells.watched[1][:, np.searchsorted(self.layout.watched, empty)] != MISSING)):
            return None
        place, column = f"{source.name}, {source.unit} {cells.lines[found[0, 0]]}", empty[found[0, 1]] + 1
        return DataError(f"{place}: column {column} has no name, and was empty until here.\nGive it a name.")

    def _misfit(self, source: Source, places: Positions, cells: Cells, rows: Positions) -> DataError | None:
        """The first cell that stands where a number should, and is not one."""
        if cells.piece is None or cells.kinds is None or not len(found := np.argwhere(cells.kinds[rows] >= WORD)):
            return None
        row, column = int(rows[found[0, 0]]), int(self.layout.numeric[found[0, 1]])
        text, name = source.grid(cells.piece).columns(places[[column]])[row].strip(), self.layout.names[column]
        place = f'{source.name}, {source.unit} {cells.lines[row]}, column "{name}"'
        if cells.kinds[row, found[0, 1]] == FOREIGN:
            return faults.wrong_mark(place, text, source.decimal)
        headless = self.rows + row == 0 and source.header is None
        footer = self.rows + row + 1 if row >= len(cells.lines) - 4 else None
        can_go = not self.for_model and self.layout.roles[column] is Role.FEATURE
        return faults.not_a_number(place, text, name if can_go else None, footer, headless)

    def _batch(self, source: Source, cells: Cells, share: float | None) -> Batch:
        layout, values = self.layout, cells.values
        p, weighted = len(layout.feature_order), bool(layout.having(Role.WEIGHTS))
        kept = [column for j, column in zip(layout.text, cells.text, strict=True) if layout.roles[j] is not Role.EMPTY]
        if self.sheet and layout.carried_row_names is not None:
            kept += self.sheet.rows(kept[layout.carried_row_names]).get_columns()
        return Batch(
            start=self.rows,
            values=values[:, :p],
            complete=cells.kinds is None or not cells.kinds[:, :p].any(),
            supplementary=values[:, p : values.shape[1] - weighted],
            weights=values[:, -1].astype(np.float64) if weighted else None,
            excluded=self.excluded.mask(self.rows, len(values)) if self.excluded else None,
            carried=pl.DataFrame(kept if len(self.files) == 1 else [column.cast(pl.String) for column in kept]),
            source=f"{source.name}, {source.unit}",
            lines=cells.lines,
            share=share,
            na=self.words.na,
            decimal=source.decimal or ".",
        )
