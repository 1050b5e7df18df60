"""The steps in their order."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from pca_cli.jacobi.arrays import Mask, Matrix
from pca_cli.pca.preparation.categories import Categories
from pca_cli.pca.preparation.gaps import Gaps
from pca_cli.pca.preparation.rescaling import Log2, Normalizing
from pca_cli.pca.preparation.step import Cells, Step
from pca_cli.pca.preparation.top import Top
from pca_cli.pca.scatter import Levels

S = TypeVar("S", bound=Step)

STEPS: tuple[type[Step], ...] = (Categories, Gaps, Normalizing, Log2, Top)


@dataclass(frozen=True, eq=False)
class Preparation:
    columns: tuple[str, ...]  # the columns of numbers that it takes
    steps: tuple[Step, ...] = ()

    def step(self, kind: type[S]) -> S | None:
        return next((step for step in self.steps if isinstance(step, kind)), None)

    @cached_property
    def levels(self) -> Levels:
        categories = self.step(Categories)
        return categories.shape if categories else Levels()

    @property
    def categorical(self) -> tuple[str, ...]:
        categories = self.step(Categories)
        return tuple(categories.levels) if categories else ()

    @cached_property
    def features(self) -> tuple[str, ...]:
        names = self.columns
        for step in self.steps:
            end = self._reach(step, len(names))
            names = step.names(names[:end]) + names[end:]
        return names

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The input column behind each column that the steps after the first take."""
        categories = self.step(Categories)
        levels = categories.levels.items() if categories else ()
        return (*self.columns, *(name for name, its in levels for _ in its))

    @cached_property
    def changes_nothing(self) -> bool:
        """For rows without gaps."""
        return all(isinstance(step, Gaps) for step in self.steps)

    def _reach(self, step: Step, width: int) -> int:
        return width - self.levels.count if step.numbers_only else width

    def apply(self, cells: Cells, lenient: Mask | None = None) -> Cells:
        """Take each step. A `lenient` row that a step cannot take becomes NaN, and is no error."""
        for step in self.steps:
            x, end = cells.x, self._reach(step, cells.x.shape[1])
            own = cells if end == x.shape[1] else Cells(x[:, :end], cells.complete)
            if lenient is not None and (spoilt := (lenient & step.refuses(own))[:, None]).any():
                done = step.apply(Cells(np.where(spoilt, 0, own.x), own.complete))
                cells = Cells(np.where(spoilt, np.nan, done.x), False)
            else:
                cells = step.apply(own)
            if end < x.shape[1]:
                cells = Cells(np.hstack([cells.x, x[:, end:]]), cells.complete)
        return cells

    def undo(self, x: Matrix) -> Matrix:
        """The features in their original units, as far as the steps can be undone."""
        for step in reversed(self.steps):
            end = self._reach(step, x.shape[1])
            x = step.undo(x) if end == x.shape[1] else np.hstack([step.undo(x[:, :end]), x[:, end:]])
        return x
