"""Rows that may be no samples, and how to name them to the user."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.cells.numbers import Floats
from pca_cli.tables.columns.layout import IDENTIFIERS, Layout, Role

_LABEL_COLUMNS = 3  # that are searched for a word such as "Total". It stands in one of the first
_WIDEST = 256  # features that are looked at


@dataclass(frozen=True)
class Row:
    number: int  # from 1, among the data rows
    place: str
    name: str
    label: str  # its first text, where it has no name
    values: Floats  # of the features that are looked at


class RowNamer:
    def __init__(self, layout: Layout, transposing: bool) -> None:
        self._names, self._transposing = layout.carried_row_names, transposing
        self._identified = bool(layout.having(*IDENTIFIERS))
        others = layout.among_carried(Role.TEXT, Role.LABEL, Role.CODE, Role.DATE)
        self.label_columns = list(dict.fromkeys([*([] if self._names is None else [self._names]), *others]))[
            :_LABEL_COLUMNS
        ]
        self.width = max(len(layout.feature_order), 1)
        self.columns = slice(None, None, -(-self.width // _WIDEST))

    def row(self, batch: Batch, at: int, label: str = "") -> Row:
        name = "" if self._names is None else batch.texts(self._names, np.array([at]))[0].strip()
        values = np.array(batch.values[at, self.columns], np.float64)
        return Row(batch.start + at + 1, batch.place(at), name, label or name, values)

    def item(self, number: int, name: str, own_name: bool = False) -> str:
        """The spelling by which --exclude-rows is sure to take this row. `own_name`: no sample is called so."""
        if self._transposing or (name and (self._identified or own_name)):
            name = name or f"row{number}"
            return f"{name}:{name}" if re.fullmatch(r"@?[-0-9 ]+|none", name) else name
        return f"@{number}" if self._identified else str(number)

    def stop(self, rows: Sequence[Row], what: str, own_names: bool = False) -> DataError:
        """`what` is said of the first row."""
        first, one = rows[0], len(rows) == 1
        called = f' ("{first.label}")' if first.label else ""
        others = "" if one else f" {len(rows) - 1} more such {'row follows' if len(rows) == 2 else 'rows follow'}."
        return DataError(
            f"{first.place}: row {first.number}{called} {what}, not a sample.{others}\n"
            f"Leave {'it' if one else 'them'} out with {self.option(rows, own_names)}. "
            f"If {'it is a sample' if one else 'they are samples'}, use --exclude-rows none."
        )

    def option_for(self, number: int, name: str) -> str:
        return f"--exclude-rows {shlex.quote(self.item(number, name))}"

    def option(self, rows: Sequence[Row], own_names: bool) -> str:
        rows = sorted(rows, key=lambda row: row.number)
        items = (self.item(row.number, row.name, own_names and row.name == row.label) for row in rows)
        return f"--exclude-rows {shlex.quote(','.join(dict.fromkeys(items)))}"
