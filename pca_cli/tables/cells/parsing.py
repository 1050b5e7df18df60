"""One piece of a source as numbers and text, by the fast way where the piece allows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from pca_cli.tables.cells.numbers import MISSING, WORD, Floats, Kinds, Vocabulary, settle_mark
from pca_cli.tables.columns.layout import Layout
from pca_cli.tables.sources.source import Grid, Positions, Source
from pca_cli.tables.spec import Mark


@dataclass(frozen=True)
class Cells:
    piece: Any  # kept only where a cell was not understood
    decimal: Mark | None
    lines: Sequence[int]
    values: Floats  # Layout.numeric
    kinds: Kinds | None  # of those; None where all are numbers
    sums: Floats
    text: pl.DataFrame  # Layout.text
    watched: tuple[Floats, Kinds]  # Layout.watched


def parse(source: Source, piece: Any, layout: Layout, places: Positions, words: Vocabulary) -> Cells:
    """`places` gives each of the table's columns its position in this source."""
    numeric, text, mark = places[layout.numeric], places[layout.text], source.decimal
    kinds = None
    if parsed := source.typed(piece, numeric, text):
        values, frame, lines = parsed.values, parsed.text, parsed.lines
        sums = _sums(values)
        if words.sentinels or not np.isfinite(sums).all():
            values = values.copy(order="K")
            kinds = words.blank(values) * np.int8(MISSING)
    else:
        grid = source.grid(piece)
        (values, kinds), frame, lines = read_columns(grid, numeric, mark, words), grid.frame(text), grid.lines
        rows, columns = np.nonzero(kinds == MISSING)
        if len(gaps := grid.cells.gather(rows * grid.width + numeric[columns]).drop_nulls()):
            source.missing_word = gaps[0]
    if kinds is not None:
        kinds = kinds if kinds.any() else None
        sums = _sums(values if kinds is None else np.where(kinds, 0, values))
    watched = np.empty((len(lines), 0)), np.empty((len(lines), 0), np.int8)
    if len(layout.watched):
        cells = pl.concat([frame[str(j)].cast(pl.String) for j in places[layout.watched]])
        found, found_kinds = words.read_text(cells, mark)
        shape = len(layout.watched), len(lines)
        watched = found.reshape(shape).T, found_kinds.reshape(shape).T
    puzzling = kinds is not None and kinds.max() >= WORD
    return Cells(piece if puzzling else None, mark, lines, values, kinds, sums, frame, watched)


def read_columns(grid: Grid, columns: Positions, mark: Mark | None, words: Vocabulary) -> tuple[Floats, Kinds]:
    values, kinds = words.read(grid.columns(columns), mark)
    shape = len(grid.lines), len(columns)
    return values.reshape(shape), kinds.reshape(shape)


def settle_decimal(source: Source, grid: Grid, columns: Positions) -> bool:
    """Give the source the decimal mark that these columns prove. Return whether it has one now."""
    if len(columns):
        source.decimal = settle_mark(grid.columns(columns), len(columns), source.separator)
    return source.decimal is not None


def _sums(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(np.einsum("ij->j", values), np.float64)
