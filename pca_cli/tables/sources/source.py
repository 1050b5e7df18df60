"""What every container offers: pieces that can be parsed apart, quickly or as text."""

import signal
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pca_cli.tables.cells.numbers import Floats
from pca_cli.tables.spec import Mark

Positions = NDArray[np.intp]

SAMPLE_ROWS, SAMPLE_CELLS = 500, 20_000

# Importing polars hooks Ctrl-C in a way that resumes any wait, so a run on a quiet pipe could not be stopped.
signal.siginterrupt(signal.SIGINT, True)


@dataclass(frozen=True)
class Grid:
    """Every cell of some rows as text, row after row in one series."""

    cells: pl.Series
    width: int
    lines: Sequence[int]

    def columns(self, positions: Positions) -> pl.Series:
        if len(positions) == self.width and (np.diff(positions) > 0).all():
            return self.cells
        return self.cells.gather((np.arange(len(self.lines))[:, None] * self.width + positions).ravel())

    def frame(self, positions: Positions) -> pl.DataFrame:
        return pl.DataFrame({str(j): self.cells.gather_every(self.width, j) for j in positions.tolist()})


@dataclass(frozen=True)
class Parsed:
    values: Floats  # may be float32, and may hold infinities
    text: pl.DataFrame
    lines: Sequence[int]


class Source(ABC):
    """One file, array or frame."""

    name: str
    header: Sequence[str] | None  # as written; None where the columns have no names
    width: int
    decimal: Mark | None = "."  # None until a cell has settled it
    separator: str | None = None
    unit = "row"  # what `lines` count
    float32 = False  # the numbers are float32
    missing_word: str | None = None  # the last one met, which the fast way then accepts

    @abstractmethod
    def pieces(self) -> Iterator[Any]: ...

    @abstractmethod
    def sample(self) -> tuple[Grid, bool]:
        """The first rows, and whether they are all."""

    @abstractmethod
    def grid(self, piece: Any) -> Grid: ...

    @abstractmethod
    def typed(self, piece: Any, numeric: Positions, text: Positions) -> Parsed | None:
        """The fast way. None where a cell needs a closer look."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """How it is read, for people."""

    def notes(self) -> list[str]:
        return []

    def progress(self) -> float | None:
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
