"""Whether a first row of numbers names the columns. Each test asks how unlike the rows below it is."""

import numpy as np

from pca_cli.tables.cells.numbers import Floats

_FAR = 3  # times a column's range, outside it
_EVEN = 1.05  # the largest step over the smallest, which allows for rounded wavelengths
_EVEN_BY_DESIGN = 6  # columns. Fewer small whole numbers can step evenly by chance
_ORDERED_BY_DESIGN = 1e-4  # the chance that a row like the others rises, or falls, at every step
_YEARS = 1800, 2100
_ENOUGH_BELOW = 5  # rows, for "all the others have fractions" to mean something


def is_header(row: Floats, below: Floats, odd_cell: bool, titled: bool) -> bool:
    """`odd_cell`: it has a word among its numbers, or an empty corner. `titled`: its corner is a name like `gene`."""
    if len(row) < 2 or not len(below):
        return False
    whole, far, even, ordered = not (row % 1).any(), _far(row, below), bool(_even(row)), bool(_ordered(row))
    if titled and len(set(row)) == len(row) and (whole or far or ordered):
        return True
    if odd_cell and (far or (whole and ordered)):
        return True
    if not ordered:
        return False
    rounder = whole and len(below) >= _ENOUGH_BELOW and bool((below % 1 > 0).any(axis=1).all())
    if far and (rounder or (len(below) > 2 and whole and _YEARS[0] <= row.min() <= row.max() <= _YEARS[1])):
        return True
    if len(row) == 2:
        return whole and bool(row[1] - row[0] == 1) and (rounder or far) and len(below) >= _ENOUGH_BELOW
    alike = (_even if even else _ordered)(below).sum()
    if 4 * alike > len(below) and (len(below) > 3 or not far):
        return even and far and whole and len(below) > 2
    if far and len(below) > 2 and (even or whole or len(row) >= _EVEN_BY_DESIGN):
        return True
    if even:
        return rounder or len(row) >= _EVEN_BY_DESIGN
    return (rounder and len(row) >= _EVEN_BY_DESIGN) or _chance_of_order(row, below) < _ORDERED_BY_DESIGN


def is_doubtful(row: Floats, below: Floats) -> bool:
    return len(row) > 1 and len(below) >= _ENOUGH_BELOW and len(set(row)) == len(row) and _far(row, below)


def _ordered(rows: Floats) -> np.ndarray:
    steps = np.diff(rows)
    return np.asarray((steps > 0).all(axis=-1) | (steps < 0).all(axis=-1))


def _even(rows: Floats) -> np.ndarray:
    steps = abs(np.diff(rows))
    return np.asarray(_ordered(rows) & (steps.max(axis=-1) <= _EVEN * steps.min(axis=-1)))


def _far(row: Floats, below: Floats) -> bool:
    """In most columns."""
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    reach = _FAR * (high - low)
    return len(below) > 1 and 2 * int(((row < low - reach) | (row > high + reach)).sum()) > len(row)


def _chance_of_order(row: Floats, below: Floats) -> float:
    """By how often each step goes the same way in the other rows, so that growth curves are no surprise."""
    same_way = (np.diff(below) * np.sign(np.diff(row)) >= 0).sum(axis=0)
    return float(np.prod((same_way + 1) / (len(below) + 1)))
