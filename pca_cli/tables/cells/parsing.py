"""One piece of a source as numbers and text, by the fast way where the piece allows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from pca_cli.sparse_block import SparseBlock
from pca_cli.tables.cells.numbers import MISSING, NUMBER, TRUTH, WORD, Floats, Kinds, Vocabulary, settle_mark
from pca_cli.tables.columns.layout import Layout
from pca_cli.tables.sources.reasons import Aside
from pca_cli.tables.sources.source import CellGrid, Positions, Source
from pca_cli.tables.spec import Mark


@dataclass(frozen=True)
class Cells:
    piece: Any  # kept only where a cell was not understood
    decimal: Mark | None
    lines: Sequence[int]
    aside: Aside
    values: Floats  # Layout.numeric
    kinds: Kinds | None  # of those; None where all are numbers
    misfits: np.ndarray | None  # the cells among those that are neither a number nor missing
    text: pl.DataFrame  # Layout.text
    watched: tuple[Floats, Kinds]  # Layout.watched, if asked for


def parse(source: Source, piece: Any, layout: Layout, places: Positions, words: Vocabulary, watch: Positions) -> Cells:
    """`places` gives each of the table's columns its position in this source."""
    numeric, text, mark = places[layout.numeric], places[layout.text], source.decimal
    kinds = misfits = None
    if parsed := source.fast(piece, numeric, text):
        values, frame, lines, aside = parsed.values, parsed.text, parsed.lines, parsed.aside
        with np.errstate(all="ignore"):
            finite = isinstance(values, SparseBlock) or np.isfinite(np.einsum("ij->j", values)).all()
        if words.codes(mark) or not finite:
            values = values.copy(order="K")
            kinds = words.blank(values, mark) * np.int8(MISSING)
    else:
        grid = source.grid(piece)
        values, kinds = grid.read(numeric, mark, words)
        frame, lines, aside = source.carried(piece, text, grid), grid.lines, grid.aside
        misfits = _misfits(values, kinds)
        rows, columns = np.nonzero(kinds == MISSING)
        if len(gaps := grid.text.gather(rows * grid.width + numeric[columns]).drop_nulls()):
            source.missing_word = gaps[0]
    kinds = kinds if kinds is not None and kinds.any() else None
    watched = _read_watched(source, frame, places[watch].tolist(), len(lines), words)
    return Cells(None if misfits is None else piece, mark, lines, aside, values, kinds, misfits, frame, watched)


def _misfits(values: Floats, kinds: Kinds) -> np.ndarray | None:
    misfits = kinds >= WORD
    if (truths := kinds == TRUTH).any():
        # TRUE is 1 among bits, and a stray word among other numbers.
        misfits |= truths & ((kinds == NUMBER) & (values != 0) & (values != 1)).any(axis=0)
    return misfits if misfits.any() else None


def _read_watched(
    source: Source, frame: pl.DataFrame, columns: list[int], rows: int, words: Vocabulary
) -> tuple[Floats, Kinds]:
    values, kinds = np.empty((len(columns), rows)), np.empty((len(columns), rows), np.int8)
    alike: dict[tuple[pl.DataType, Mark | None], list[int]] = {}  # read together, since each call has a cost
    cells = [frame.get_column(str(j)) for j in columns]
    for i, j in enumerate(columns):
        alike.setdefault((cells[i].dtype, source.carried_mark(j)), []).append(i)
    for (_, mark), group in alike.items():
        found = words.read_column(pl.concat([cells[i] for i in group]), mark)
        values[group], kinds[group] = (part.reshape(len(group), rows) for part in found)
    return values.T, kinds.T


def settle_decimal(source: Source, grid: CellGrid, columns: Positions) -> bool:
    """Give the source the decimal mark that these columns prove. Return whether it has one now."""
    if len(columns):
        source.decimal = settle_mark(grid.texts(columns), len(columns), source.separator)
    return source.decimal is not None
