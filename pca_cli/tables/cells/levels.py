"""Cells as the levels of a category."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pca_cli.tables.cells.numbers import MISSING_WORDS
from pca_cli.tables.spec import NONE

# "None" is an answer in many a survey, and the top band of a binned column may be "inf".
_MISSING_LEVELS = frozenset(word for word in MISSING_WORDS if word != NONE and "inf" not in word and "∞" not in word)


def coded(cells: pl.Series, na: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    """The trimmed levels in order of appearance, and each cell's index among them, or -1. 1 and 1.0 are one level."""
    cells = cells.cast(pl.String).fill_null("")
    spellings = cells.unique(maintain_order=True)
    tidied = _tidied(spellings)
    own = _tidied(pl.Series([token for token in na if token != NONE], dtype=pl.String)).str.to_lowercase()
    present = ~tidied.str.to_lowercase().is_in([*_MISSING_LEVELS, *own])
    levels = tidied.filter(present).unique(maintain_order=True)
    codes = np.full(len(spellings), -1, np.intp)
    codes[present.to_numpy()] = _indices(tidied.filter(present), levels)
    return levels.to_list(), codes[_indices(cells, spellings)]


def _tidied(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.replace(r"^(-?[0-9]+)\.0$", "${1}")


def _indices(cells: pl.Series, levels: pl.Series) -> np.ndarray:
    return cells.cast(pl.Enum(levels)).to_physical().to_numpy()
