"""What every container offers: pieces that can be parsed apart, quickly or cell by cell."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pca_cli.tables.cells.numbers import MISSING, NUMBER, Floats, Kinds, Vocabulary
from pca_cli.tables.sources.reasons import Aside
from pca_cli.tables.spec import Mark, ReadSpec

Positions = NDArray[np.intp]

SAMPLE_ROWS, SAMPLE_CELLS = 500, 20_000  # the first look: enough to guess by, and quick beside start-up


@dataclass(frozen=True)
class Request:
    """What is asked of a source."""

    spec: ReadSpec = field(default_factory=ReadSpec)
    known: Collection[str] = ()  # a line that holds all these names is the header
    live: bool = False  # one pass only, so a pipe is neither copied nor kept waiting
    empty_ends: bool = False  # empty rows at the end are rows too, as in a table of scores
    turning: bool = False  # it will be transposed, so rows of text describe the samples


@dataclass(frozen=True)
class CellGrid:
    """Every cell of some rows, row after row. A typed number is in `typed`, and has no text."""

    text: pl.Series
    width: int
    lines: Sequence[int]
    typed: Floats | None = None  # rows × width, with NaN for any other cell
    aside: Aside = field(default_factory=dict)

    @classmethod
    def of_columns(cls, typed: Floats, texts: Mapping[int, pl.Series], lines: Sequence[int]) -> "CellGrid":
        height, width = typed.shape
        pool = pl.concat([pl.Series([None], dtype=pl.String), *(c.cast(pl.String) for c in texts.values())])
        index = np.zeros((height, width), np.intp)
        index[:, list(texts)] = 1 + np.arange(len(texts) * height).reshape(len(texts), height).T
        return cls(pool.gather(index.ravel()), width, lines, typed)

    def texts(self, columns: Positions) -> pl.Series:
        """The text cells of these columns, row after row."""
        if len(columns) == self.width and (np.diff(columns) > 0).all():
            return self.text
        return self.text.gather((np.arange(len(self.lines))[:, None] * self.width + columns).ravel())

    def read(self, columns: Positions, mark: Mark | None, words: Vocabulary) -> tuple[Floats, Kinds]:
        """Values and kinds, rows × columns. The mark applies to text alone."""
        shape = len(self.lines), len(columns)
        if self.typed is None:
            values, kinds = words.read(self.texts(columns), mark)
        else:
            values, cells = self.typed[:, columns].ravel(), self.texts(columns)
            kinds = np.where(words.blank(values, mark), MISSING, NUMBER).astype(np.int8)
            if (written := cells.is_not_null().to_numpy()).any():
                values[written], kinds[written] = words.read(cells.drop_nulls(), mark)
        return values.reshape(shape), kinds.reshape(shape)

    def shown(self, columns: Positions) -> pl.Series:
        """These columns' cells for people, row after row."""
        cells = self.texts(columns)
        if self.typed is None or np.isnan(numbers := self.typed[:, columns].ravel()).all():
            return cells
        figures = pl.Series(numbers, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
        return cells.zip_with(cells.is_not_null(), figures)

    def frame(self, columns: Positions) -> pl.DataFrame:
        if self.typed is None:
            return pl.DataFrame({str(j): self.text.gather_every(self.width, j) for j in columns.tolist()})
        return pl.DataFrame({str(j): self.shown(np.array([j])) for j in columns.tolist()})


@dataclass(frozen=True)
class Parsed:
    values: Floats  # may be float32, and may hold infinities
    text: pl.DataFrame
    lines: Sequence[int]
    aside: Aside = field(default_factory=dict)


class Source(ABC):
    """One file, array or frame."""

    name: str
    header: Sequence[str] | None  # as written; None where the columns have no names
    width: int
    decimal: Mark | None = "."  # None until a cell has settled it
    separator: str | None = None
    unit = "row"  # what `lines` count
    float32 = False
    costly = False  # a pass parses text
    ordered = False  # the rows' order is part of the data, as in a file and not in a frame
    index: tuple[int, ...] = ()  # the columns that it declares to be its index
    categories: tuple[int, ...] = ()  # and to be categorical
    annotations: int | None = None  # where it says that so many columns describe the rows, and all others are measured
    sparse = False  # its batches' values may be SparseBlocks
    remarks: Sequence[str] = ()
    missing_word: str | None = None  # the last one met, which the fast way then accepts

    @abstractmethod
    def pieces(self) -> Iterator[Any]: ...

    @abstractmethod
    def sample(self) -> tuple[CellGrid, bool]:
        """The first rows, and whether they are all."""

    @abstractmethod
    def grid(self, piece: Any) -> CellGrid: ...

    @abstractmethod
    def fast(self, piece: Any, numeric: Positions, text: Positions) -> Parsed | None:
        """None where a cell needs a closer look."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """How it is read, for people."""

    def carried(self, piece: Any, text: Positions, grid: CellGrid | None = None) -> pl.DataFrame:
        """Columns as they go to the output. `grid` is the piece's, where the caller has it."""
        return (grid or self.grid(piece)).frame(text)

    def carried_mark(self, column: int) -> Mark | None:
        """The decimal mark in such a column's text."""
        return self.decimal

    def all_lines(self) -> Iterator[tuple[int, Sequence[object]]]:
        """Each line's number and cells, with no guess at a header, for what is not a table of rows."""
        order = np.array(sorted(range(self.width), key=lambda j: j not in self.index))
        if self.header is not None:
            yield 0, ["" if j in self.index else self.header[j] for j in order]
        for grid in map(self.grid, self.pieces()):
            cells = grid.text.to_numpy().reshape(-1, self.width)
            rows = cells if grid.typed is None else np.where(np.isnan(grid.typed), cells, grid.typed)
            yield from zip(grid.lines, rows[:, order].tolist(), strict=True)

    def above(self) -> Aside:
        """The lines that are set aside before the first piece."""
        return {}

    def notes(self) -> list[str]:
        return list(self.remarks)

    def share(self) -> float | None:
        """Of the pieces, handed out so far."""
        return None

    def sample_rows(self) -> int:
        return max(min(SAMPLE_ROWS, SAMPLE_CELLS // max(self.width, 1)), 1)


def unique_names(header: Sequence[str] | None, width: int) -> tuple[str, ...]:
    """Trimmed names. An empty one becomes col3 by its position, and a second `x` becomes x_2."""
    names = [name.strip() or f"col{j + 1}" for j, name in enumerate(header or [""] * width)]
    taken = set(names)
    if len(taken) < len(names):
        copies: dict[str, int] = {}
        for j, name in enumerate(names):
            if name in copies:
                while names[j] in taken:
                    copies[name] += 1
                    names[j] = f"{name}_{copies[name]}"
                taken.add(names[j])
            copies.setdefault(name, 1)
    return tuple(names)
