"""A row that is the sum of the others would swamp the first component."""

import shlex
from collections import deque
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.cells.numbers import Floats

_ROUNDING = 2e-3  # a spreadsheet adds the numbers that it holds, and saves the rounded ones that it shows
_LAST_ROWS = 4  # a mean, a count or a note may follow the totals
_FEW_ROWS = 6  # up to here a match in most columns can be chance, so all must match


@dataclass(frozen=True)
class _Row:
    batch: Batch
    at: int

    @property
    def values(self) -> Floats:
        return np.asarray(self.batch.values[self.at], np.float64)


class TotalsWatch:
    """Watches the batches of one file, for totals in its first row or one of its last."""

    def __init__(self, name_column: int | None, by_name: bool) -> None:
        self._name_column, self._by_name = name_column, by_name
        self._sums: Floats | float = 0.0
        self._count = 0
        self._first: _Row | None = None
        self._last: deque[_Row] = deque(maxlen=_LAST_ROWS)

    def add(self, batch: Batch, sums: Floats) -> None:
        rows = np.arange(len(batch))
        if batch.excluded is not None:
            rows = rows[~batch.excluded]
            sums = np.nansum(batch.values[rows], axis=0)
        if len(rows):
            with np.errstate(all="ignore"):
                self._sums, self._count = self._sums + sums, self._count + len(rows)
            self._first = self._first or _Row(batch, rows[0])
            self._last.extend(_Row(batch, i) for i in rows[-_LAST_ROWS:])

    def fault(self) -> DataError | None:
        above, count, found = self._sums, self._count, []
        with np.errstate(all="ignore"):
            for row in reversed(self._last):
                above, count = above - np.nan_to_num(row.values), count - 1
                found.append(self._check(row, np.asarray(above), count))
            if self._first:
                found.append(self._check(self._first, self._sums - np.nan_to_num(self._first.values), self._count - 1))
        return next(filter(None, found), None)

    def _check(self, row: _Row, others: Floats, count: int) -> DataError | None:
        telling = ~np.isnan(row.values) & ((row.values != 0) | (others != 0))
        name = "" if self._name_column is None else row.batch.texts(self._name_column, np.array([row.at]))[0].strip()
        number = row.batch.start + row.at + 1
        labelled = "total" in name.lower() or name.lower() in ("sum", "all")
        few = count <= _FEW_ROWS and not labelled
        matches = (telling & (abs(row.values - others) < (1e-9 if few else _ROUNDING) * abs(others))).sum()
        needed = telling.sum() if few else telling.sum() // 2 + (not labelled)
        if count >= (2 if labelled else 3) and matches >= max(needed, 1 if labelled else 2):
            item = shlex.quote(name) if self._by_name and name else number
            called = f' ("{name}")' if name else ""
            return DataError(
                f"{row.batch.place(row.at)}: row {number}{called} is the sum of the others, so it is a total, "
                f"not a sample.\nLeave it out with --exclude-rows {item}. If it is a sample, use --exclude-rows none."
            )
        return None
