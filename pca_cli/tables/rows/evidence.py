"""Whether a row is the sum, the mean or the sd of others, and how often a sample would seem so by chance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from pca_cli.tables.cells.numbers import Floats

Statistic = Literal["sum", "mean", "sd"]

_ROUNDING = 2e-3  # a spreadsheet adds the numbers that it holds, and saves the rounded ones that it shows
_NEARLY_HALF = 0.1  # allows for the noise in a measured series
_UNITS = 10.0 ** -np.arange(7)[:, None]  # the last place of a number as it is shown


@dataclass(frozen=True)
class Moments:
    """Of some rows, column by column, without their missing cells."""

    rows: int
    count: Floats
    sum: Floats
    squares: Floats

    @classmethod
    def of(cls, values: Floats, complete: bool = False, spread: bool = True) -> "Moments":
        count = np.full(values.shape[1], float(len(values)))
        if not complete:
            gaps = np.isnan(values)
            count, values = count - gaps.sum(axis=0), np.where(gaps, 0, values)
        sums = np.einsum("ij->j", values)
        squares = np.einsum("ij,ij->j", values, values) if spread else np.full_like(sums, np.nan)
        return cls(len(values), count, sums.astype(np.float64), squares.astype(np.float64))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.rows + other.rows, self.count + other.count, self.sum + other.sum, self.squares + other.squares
        )

    def without(self, row: Floats) -> "Moments":
        own = Moments.of(row[None])
        return Moments(self.rows - 1, self.count - own.count, self.sum - own.sum, self.squares - own.squares)

    def sd(self, ddof: int) -> Floats:
        return np.asarray(np.sqrt((self.squares - self.sum**2 / self.count).clip(0) / (self.count - ddof)))


def chance(row: Floats, statistic: Statistic, others: Moments, share: float = 0.5) -> float:
    """Infinite unless over `share` of the columns agree. Each that does is as much evidence as it has digits."""
    if others.rows < (3 if statistic == "sd" else 2):
        return np.inf
    unit = _last_place(row)
    if statistic == "sum":
        return _coincidence(row, others.sum, _ROUNDING * abs(others.sum), unit, abs(row), share)
    targets = [others.sum / others.count] if statistic == "mean" else [others.sd(0), others.sd(1)]
    spread = others.sd(1)
    # Both the row and the cells that it summarises may have been rounded.
    return min(_coincidence(row, target, 0.51 * unit + _ROUNDING * spread, unit, spread, share) for target in targets)


def _coincidence(row: Floats, target: Floats, slack: Floats, unit: Floats, scale: Floats, share: float) -> float:
    telling = ~np.isnan(row) & ((row != 0) | (target != 0))
    error = abs(row - target)
    agree = telling & (error <= slack) & np.isfinite(target)
    if agree.sum() <= share * telling.sum():
        return np.inf
    return float(np.fmin((2 * error + unit) / scale, 1)[agree & (row != 0)].prod())


def _last_place(row: Floats) -> Floats:
    steps = row / _UNITS
    return np.asarray(np.where(abs(steps - steps.round()) < 1e-6, _UNITS, _UNITS[-1]).max(axis=0))


def halves(row: Floats, neighbour: Floats) -> bool:
    """In a series that halves, as dilutions do, each row is the sum of all the smaller ones."""
    ratios = (neighbour / row)[np.isfinite(neighbour / row)]
    return bool(2 * np.count_nonzero(abs(ratios - 0.5) < _NEARLY_HALF) > len(ratios))


def subtotals(values: Floats) -> list[int]:
    """The rows that each close a run of rows with its sum, one run after another from the top."""
    sums, found, start = np.cumsum(values, axis=0), list[int](), 0
    while start + 2 < len(values):
        runs = sums[start + 1 : -1] - (sums[start - 1] if start else 0)
        if not len(hits := _agreeing(values[start + 2 :], runs)):
            break
        found.append(start + 2 + int(hits[0]))
        start = found[-1] + 1
    return found


def headings(values: Floats) -> list[int]:
    """Likewise for rows that each stand above their run."""
    sums, found, start = np.cumsum(values, axis=0), list[int](), 0
    while start + 2 < len(values) and len(hits := _agreeing(values[start], sums[start + 2 :] - sums[start])):
        found.append(start)
        start += 3 + int(hits[0])
    return found


def _agreeing(rows: Floats, sums: Floats) -> np.ndarray:
    return np.flatnonzero((abs(rows - sums) <= _ROUNDING * abs(sums)).all(axis=1) & sums.any(axis=1))
