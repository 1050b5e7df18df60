"""Counts of what each column holds, from which its role follows."""

import numpy as np
from numpy.typing import NDArray

from pca_cli.tables.cells.numbers import FOREIGN, MISSING, NUMBER, TRUTH, WORD, Floats, Kinds
from pca_cli.tables.sources.source import Positions


class Tally:
    def __init__(self, width: int) -> None:
        self.rows = 0
        self.missing, self.words, self.truths = np.zeros((3, width), np.int64)
        self.fractions = np.zeros(width, bool)
        self.counts_up = True  # the first column is 1, 2, 3… or 0, 1, 2… so far
        self._lead: float | None = None  # of that column over the row's index

    @property
    def numbers(self) -> NDArray[np.int64]:
        return self.rows - self.missing - self.words - self.truths

    def next_file(self) -> None:
        self._lead = None

    def add_kinds(self, columns: Positions, kinds: Kinds) -> None:
        self.missing[columns] += np.count_nonzero(kinds == MISSING, axis=0)
        self.words[columns] += np.count_nonzero(kinds == WORD, axis=0)
        self.truths[columns] += np.count_nonzero(kinds == TRUTH, axis=0)

    def add(self, columns: Positions, values: Floats, kinds: Kinds, index: Positions) -> None:
        """Also look at the values, which tell identifiers. `index` numbers the rows within the table."""
        self.add_kinds(columns, kinds)
        self.fractions[columns] |= ((values != np.floor(values)) & (kinds != MISSING) & (kinds != WORD)).any(axis=0)
        if self.counts_up and len(columns) and columns[0] == 0:
            lead = (values[:, 0] - index)[(kinds[:, 0] == NUMBER) | (kinds[:, 0] == FOREIGN)]
            if len(lead):
                first = lead[0] if self._lead is None else self._lead
                # A later file may go on counting, or start again.
                starts = self._lead is not None or first in (0, 1) or first + index[0] in (0, 1)
                self.counts_up, self._lead = bool(starts and (lead == first).all()), first
