"""One pass over a table's sources under one plan."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.cells.numbers import MISSING, WORD, Kinds
from pca_cli.tables.cells.parsing import Cells, parse, settle_decimal
from pca_cli.tables.columns.layout import Role
from pca_cli.tables.parallel import ordered_map
from pca_cli.tables.plan import Plan
from pca_cli.tables.sources.source import Positions, Source


@dataclass(frozen=True)
class Part:
    """A parsed piece, and where it stands in the table."""

    source: Source
    places: Positions
    cells: Cells
    start: int  # its first row's index
    share: float | None
    settled_mark: bool  # it was the first to prove its source's decimal mark


def parts(plan: Plan, number: int, start: int, watch: Positions) -> Iterator[Part]:
    """Those of one source. `watch` names the carried columns whose cells are to be told apart too."""
    source, places = plan.sources[number], plan.places[number]
    read = partial(parse, source, layout=plan.layout, places=places, words=plan.words, watch=watch)
    for cells in ordered_map(read, source.pieces()):
        settled = False
        if cells.piece is not None and cells.decimal is None:
            # Until now every number read the same under either mark, so the rows before stand.
            if source.decimal is None:
                settled = settle_decimal(source, source.grid(cells.piece), places[plan.layout.numeric])
            cells = read(cells.piece) if source.decimal else cells
        share = source.share()
        yield Part(
            source, places, cells, start, None if share is None else (number + share) / len(plan.sources), settled
        )
        start += len(cells.lines)


def read_again(plan: Plan, rows: int) -> Iterator[Batch]:
    """The batches of a plan that a pass has confirmed."""
    start = 0
    for number in range(len(plan.sources)):
        for part in parts(plan, number, start, np.empty(0, np.intp)):
            if len(part.cells.lines):
                yield batch_of(plan, part)
            start += len(part.cells.lines)
    if start != rows:
        raise DataError(f"{plan.name} changed while it was being read.\nRun again when it is complete.")


def text_rows(kinds: Kinds) -> np.ndarray:
    """Whether each row has words, and no number, where numbers belong."""
    return np.asarray((kinds == WORD).any(axis=1) & ((kinds == WORD) | (kinds == MISSING)).all(axis=1))


def batch_of(plan: Plan, part: Part) -> Batch:
    layout, cells, source, values = plan.layout, part.cells, part.source, part.cells.values
    p, weighted = len(layout.feature_order), bool(layout.having(Role.WEIGHTS))
    carried = [column for j, column in zip(layout.text, cells.text, strict=True) if layout.roles[j] is not Role.EMPTY]
    marks = [source.carried_mark(j) or "." for j in part.places[layout.carried].tolist()]
    supplementary = np.asarray(values[:, p : values.shape[1] - weighted])
    if plan.sheet and layout.carried_row_names is not None:
        rows = plan.sheet.find(carried[layout.carried_row_names])
        carried, marks = carried + plan.sheet.cells(rows), [*marks, *plan.sheet.marks]
        supplementary = np.column_stack([supplementary, *(column[rows] for column in plan.sheet_numbers.values())])
    if len(plan.sources) > 1:  # whose types may differ, and the output has one for each column
        marks = ["." if column.dtype.is_numeric() else mark for column, mark in zip(carried, marks, strict=True)]
        carried = [column.cast(pl.String) for column in carried]
    return Batch(
        start=part.start,
        values=values[:, :p],
        complete=cells.kinds is None or not (cells.kinds[:, :p] >= MISSING).any(),
        supplementary=supplementary,
        weights=values[:, -1].astype(np.float64) if weighted else None,
        excluded=plan.excluded.mask(part.start, len(values)) if plan.excluded else None,
        carried=pl.DataFrame(carried),
        source=f"{source.name}, {source.unit}",
        lines=cells.lines,
        share=part.share,
        na=plan.words.na,
        marks=tuple(marks),
    )
