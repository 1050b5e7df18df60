"""A carried column as what can colour or shape points: groups, numbers or dates."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pca_cli.jacobi.arrays import Indices, Vector
from pca_cli.tables.batch import Batch
from pca_cli.wording import natural_order
from pca_cli.workflow.dates import Dates

FEW_VALUES = 12
MOST_GROUPS = 60
_NO_VALUE = "(none)"


@dataclass(frozen=True)
class Groups:
    title: str
    names: list[str]
    codes: Indices

    def take(self, points: Indices) -> Self:
        return replace(self, codes=self.codes[points])


@dataclass(frozen=True)
class Gradient:
    title: str
    values: Vector
    dates: bool = False  # the values are days since 1970

    def take(self, points: Indices) -> Self:
        return replace(self, values=self.values[points])


class CarriedColumn:
    """Its cells at the points, under each reading for as long as that one holds."""

    def __init__(self, title: str, index: int) -> None:
        self.title, self._index = title, index
        self._levels: dict[str, int] = {}
        self._codes: list[NDArray[np.int8]] | None = []
        self._numbers: list[Vector] | None = []
        self._dates = Dates(title)

    def add(self, batch: Batch, rows: Indices) -> None:
        if self._codes is not None:
            names, codes = batch.coded(self._index)
            names = [*names, ""] if (codes < 0).any() else names
            numbering = [self._levels.setdefault(name, len(self._levels)) for name in names[: MOST_GROUPS + 1]]
            few = len(self._levels) <= MOST_GROUPS
            self._codes = [*self._codes, np.array(numbering, np.int8)[codes[rows]]] if few else None
        if self._numbers is not None:
            values = batch.numbers(self._index)
            self._numbers = None if values is None else [*self._numbers, values[rows]]
        self._dates.add(batch.column(self._index).gather(rows))

    def groups(self, most: int = MOST_GROUPS) -> Groups | None:
        if self._codes is None:
            return None
        codes, names = np.concatenate(self._codes), list(self._levels)
        used = np.flatnonzero(np.bincount(codes)).tolist()
        used.sort(key=lambda i: (not names[i], natural_order(names[i])))
        renumbered = np.zeros(len(names), np.intp)
        renumbered[used] = np.arange(len(used))
        found = Groups(self.title, [names[i] or _NO_VALUE for i in used], renumbered[codes])
        return found if len(used) <= most else None

    def dates(self, notes: list[str]) -> Gradient | None:
        if not (found := self._dates.days()):
            return None
        days, guess = found
        doubt = f'The dates in "{self.title}" were read {guess}. Dates such as 2024-03-01 leave no doubt.'
        if guess and doubt not in notes:
            notes.append(doubt)
        return Gradient(self.title, days, dates=True)

    def colours(self, notes: list[str]) -> Groups | Gradient | None:
        if dates := self.dates(notes):
            return dates
        values = np.concatenate(self._numbers or [np.empty(0)])
        values[np.isinf(values)] = np.nan
        # A few whole numbers are the codes of classes.
        classes = self.groups(FEW_VALUES) and not (np.nan_to_num(values) % 1).any()
        return self.groups() if classes or np.isnan(values).all() else Gradient(self.title, values)
