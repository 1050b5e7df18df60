"""What every step of preparation is, and the rows that pass through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np

from pca_cli.jacobi.arrays import Indices, Mask, Matrix, Vector
from pca_cli.pca.scatter import Levels
from pca_cli.pca.spec import FitSpec
from pca_cli.sparse_block import SparseBlock

Coded = tuple[Sequence[str], Indices]  # a column's different texts, and each row's index among them; −1 is missing


@dataclass(frozen=True)
class Cells:
    """Some rows on their way through the steps."""

    x: Matrix  # with NaN for a missing cell
    complete: bool  # vouches that there is no NaN
    categories: Mapping[str, Coded] = field(default_factory=dict)  # until they become columns of x

    def gaps(self) -> Mask | None:
        """Where the numbers, and then the categories, are missing. None where none is."""
        unknown = [codes < 0 for _, codes in self.categories.values()]
        if self.complete and not any(map(np.any, unknown)):
            return None
        return np.column_stack([np.isnan(self.x), *unknown])

    def with_whole_rows(self) -> "Cells":
        """A row that has a gap becomes all NaN. `complete` then says that there is no such row."""
        if self.complete or isinstance(self.x, SparseBlock):
            return self
        unusable = np.isnan(self.x).any(axis=1, keepdims=True)
        return Cells(np.where(unusable, np.nan, self.x), False) if unusable.any() else Cells(self.x, True)

    @property
    def usable(self) -> Mask:
        """The rows that have no gap."""
        if isinstance(self.x, SparseBlock):
            return self.x.usable
        return np.ones(len(self.x), bool) if self.complete else np.asarray(~np.isnan(self.x).any(axis=1))

    def take(self, rows: Mask) -> "Cells":
        if rows.all():
            return self
        categories = {name: (texts, codes[rows]) for name, (texts, codes) in self.categories.items()}
        return Cells(self.x[rows], self.complete, categories)


class Mergeable(Protocol):
    def merge(self, other: Self, /) -> Self: ...


M = TypeVar("M", bound=Mergeable)


@dataclass(frozen=True)
class Lesson(Generic[M]):
    """How a step learns: `measure` each batch of rows with their weights, merge the results, and `conclude`."""

    measure: Callable[[Cells, Vector | None], M]
    conclude: Callable[[M], "Step | None"]


class Step(ABC):
    numbers_only: ClassVar[bool] = False  # it never sees the indicator columns
    saved_form: ClassVar[type]  # a TypedDict of its keys in the model file

    @classmethod
    @abstractmethod
    def plan(cls, spec: FitSpec, categorical: bool, levels: Levels) -> "Step | Lesson[Any] | None":
        """The step that the options ask for, or the way to learn it from the rows as the earlier steps leave them."""

    @abstractmethod
    def apply(self, cells: Cells) -> Cells:
        """Raise CellError for a cell that cannot be prepared. The input is never changed."""

    @classmethod
    @abstractmethod
    def save(cls, step: Self | None) -> dict[str, Any]:
        """Its keys in the model file, also where the step is not taken."""

    @classmethod
    @abstractmethod
    def load(cls, saved: Any, width: int) -> Self | None:
        """From its keys, for rows of this width. Raise ValueError where they disagree."""

    @property
    @abstractmethod
    def description(self) -> str | None: ...

    def names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return names

    def refuses(self, cells: Cells) -> Mask:
        """The rows that would make `apply` raise."""
        return np.zeros(len(cells.x), bool)

    def undo(self, x: Matrix) -> Matrix:
        return x
