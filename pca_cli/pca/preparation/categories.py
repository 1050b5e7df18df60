"""Categories as indicator columns, for FAMD and MCA. Pagès, 2004."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Self, TypedDict

import numpy as np

from pca_cli.errors import DataError
from pca_cli.jacobi.arrays import Indices, Matrix, Vector
from pca_cli.pca.preparation.step import Cells, Lesson, Step
from pca_cli.pca.scatter import Levels
from pca_cli.pca.spec import FitSpec
from pca_cli.sparse_block import dense_for
from pca_cli.wording import counted, natural_order

MOST_LEVELS = 2000  # of one column. Each is a feature, and the solve grows as their cube
# Where most rows have a level to themselves, the components would only tell those rows apart.
_MOST_LEVELS_FOR_A_ROW, _JUDGED_FROM = 0.8, 8


@dataclass(frozen=True)
class LevelCounts:
    columns: dict[str, Counter[str]]

    def __post_init__(self) -> None:
        for name, counts in self.columns.items():
            if len(counts) > MOST_LEVELS:
                raise _too_many(name, f"over {MOST_LEVELS:,} different values")

    @classmethod
    def of(cls, cells: Cells, weights: Vector | None, drop: bool) -> "LevelCounts":
        """With `drop`, a level that only incomplete rows have is never fitted, and so is not counted."""
        if drop and (gaps := cells.gaps()) is not None:
            cells = cells.take(np.asarray(~gaps.any(axis=1)))
        columns = {}
        for name, (texts, codes) in cells.categories.items():
            counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
            columns[name] = +Counter(dict(zip(texts, counts, strict=True)))
        return cls(columns)

    def merge(self, other: "LevelCounts") -> "LevelCounts":
        return LevelCounts({name: counts + other.columns[name] for name, counts in self.columns.items()})


def _too_many(name: str, holds: str) -> DataError:
    return DataError(
        f'--categorical: "{name}" has {holds}, so it names the rows and does not group them.\n'
        "Take it off the list, or merge its rare values."
    )


class _Saved(TypedDict):
    categories: dict[str, list[str]] | None


@dataclass(frozen=True, eq=False)
class Categories(Step):
    """Each level becomes a column of ones and zeros. A missing or unseen level is a missing cell in all of them."""

    levels: dict[str, tuple[str, ...]]  # by column
    saved_form = _Saved

    @classmethod
    def plan(cls, spec: FitSpec, categorical: bool, levels: Levels) -> Lesson[LevelCounts] | None:
        return Lesson(partial(LevelCounts.of, drop=spec.missing == "drop"), cls._of) if categorical else None

    @classmethod
    def _of(cls, found: LevelCounts) -> "Categories":
        for name, counts in found.columns.items():
            if not counts:
                raise DataError(
                    f'--categorical: "{name}" has no value in any row that can be fitted.\n'
                    "Leave out the columns with most gaps, or use --missing mean."
                )
            if counts.total() >= _JUDGED_FROM and len(counts) > _MOST_LEVELS_FOR_A_ROW * counts.total():
                raise _too_many(name, f"{len(counts):,} different values in {counted(counts.total(), 'row')}")
        return cls({name: tuple(sorted(counts, key=natural_order)) for name, counts in found.columns.items()})

    @property
    def shape(self) -> Levels:
        return Levels(sum(map(len, self.levels.values())), len(self.levels))

    @cached_property
    def places(self) -> dict[str, dict[str, int]]:
        return {name: {level: j for j, level in enumerate(levels)} for name, levels in self.levels.items()}

    def codes(self, cells: Cells, name: str) -> Indices:
        """Each row's level among ours, or −1."""
        texts, codes = cells.categories[name]
        return np.array([*(self.places[name].get(text, -1) for text in texts), -1], np.intp)[codes]

    def apply(self, cells: Cells) -> Cells:
        (n, start), complete = dense_for("--categorical", cells.x).shape, cells.complete
        x = np.zeros((n, start + self.shape.count))
        x[:, :start] = cells.x
        for name, levels in self.levels.items():
            codes = self.codes(cells, name)
            x[np.arange(n), start + np.maximum(codes, 0)] = 1
            if (codes < 0).any():
                x[codes < 0, start : start + len(levels)], complete = np.nan, False
            start += len(levels)
        return Cells(x, complete)

    def names(self, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, *(f"{name}={level}" for name, levels in self.levels.items() for level in levels))

    def likeliest(self, restored: Matrix) -> list[Indices]:
        """For each column, the level whose indicator comes back largest, or −1 for a row that has none."""
        edges = np.cumsum([len(levels) for levels in self.levels.values()])
        parts = np.split(restored[:, -edges[-1] :], edges[:-1], axis=1)
        return [np.where(np.isnan(part[:, 0]), -1, part.argmax(axis=1)) for part in parts]

    def as_likeliest(self, restored: Matrix) -> Matrix:
        """With a 1 for each of those levels, and 0 for the others."""
        coded = dict(zip(self.levels, zip(self.levels.values(), self.likeliest(restored), strict=True), strict=True))
        return self.apply(Cells(restored[:, : -self.shape.count], False, coded)).x

    @property
    def description(self) -> str:
        return f"{counted(len(self.levels), 'categorical column')} as {counted(self.shape.count, 'level')}"

    @classmethod
    def save(cls, step: Self | None) -> dict[str, Any]:
        return {"categories": step and step.levels}

    @classmethod
    def load(cls, saved: _Saved, width: int) -> Self | None:
        if not saved["categories"]:
            return None
        if not all(len(set(levels)) == len(levels) > 0 for levels in saved["categories"].values()):
            raise ValueError("each categorical column needs levels that differ")
        return cls({name: tuple(levels) for name, levels in saved["categories"].items()})
