"""A plan from the first rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import Vocabulary
from pca_cli.tables.cells.parsing import read_columns, settle_decimal
from pca_cli.tables.columns.layout import Layout, Role, RoleRules
from pca_cli.tables.columns.matching import Wanted, match
from pca_cli.tables.columns.samples import SampleSheet
from pca_cli.tables.columns.selection import Names
from pca_cli.tables.columns.tally import Tally
from pca_cli.tables.parallel import ordered_map
from pca_cli.tables.plan import Plan
from pca_cli.tables.rows.exclusion import RowSet, included
from pca_cli.tables.sources.arrays import ArraySource
from pca_cli.tables.sources.source import Grid, Positions, Source, unique_names
from pca_cli.tables.spec import NONE, SelectSpec
from pca_cli.wording import listed


def guess_plan(sources: Sequence[Source], select: SelectSpec, words: Vocabulary, wanted: Wanted | None) -> Plan:
    first = sources[0]
    names = unique_names(first.header, first.width)
    places = tuple(_places(source, first, names) for source in sources)
    grid, whole = first.sample()
    own_label = not select.samples or bool(Names(names).named(select.label or ""))
    bare_array = isinstance(first, ArraySource) and first.header is None
    rules = RoleRules(names, first.header, select if own_label else replace(select, label=None), not bare_array)
    tiny = whole and len(sources) == 1
    plan = Plan(tuple(sources), places, select, words, wanted, rules, Layout(names, (), ()), tiny)
    plan = replace(plan, layout=_guess(plan, grid))
    if select.exclude_rows not in ((), (NONE,)):
        plan = replace(plan, excluded=RowSet(select.exclude_rows, _row_names(plan)))
        plan = replace(plan, layout=_guess(plan, grid))
    if select.samples:
        if plan.layout.row_names is None:
            raise DataError(f"--samples joins by row name, and {plan.name} has none.\nAdd a column of names.")
        plan = replace(plan, sheet=SampleSheet(select.samples, grid.columns(np.array([plan.layout.row_names]))))
    return plan


def _places(source: Source, first: Source, names: tuple[str, ...]) -> Positions:
    places = match(Wanted(names, names, first.header is not None, first.name), source)
    if source.width > first.width:
        extra = [name for j, name in enumerate(unique_names(source.header, source.width)) if j not in places]
        raise DataError(f"{source.name} has {listed(extra)}, which {first.name} lacks.\nGive all the same columns.")
    return places


def _guess(plan: Plan, grid: Grid) -> Layout:
    source, columns = plan.sources[0], np.arange(len(plan.layout.names))
    rows = included(plan.excluded, 0, len(grid.lines))
    mark = source.decimal or "."
    values, kinds = read_columns(grid, columns, mark, plan.words)
    tally = Tally(len(columns))
    tally.rows = len(rows)
    tally.add(columns, values[rows], kinds[rows], rows)
    layout = plan.rules.layout(tally, plan.tiny)
    if plan.wanted:
        layout = _layout_for(plan.wanted, layout, source)
    for other, places in zip(plan.sources, plan.places, strict=True):
        if other.decimal is None:
            settle_decimal(other, grid if other is source else other.sample()[0], places[layout.numeric])
    # Under the wrong mark the values were unread, and a wrong guess costs a whole pass.
    return layout if source.decimal in (None, mark) else _guess(plan, grid)


def _layout_for(wanted: Wanted, guess: Layout, source: Source) -> Layout:
    order, header = match(wanted, source).tolist(), source.header
    roles: list[Role] = [Role.LEFT_OUT if role is Role.FEATURE else role for role in guess.roles]
    for j in guess.having(Role.EMPTY):
        # Only what trailing separators leave can be dropped before its end is seen.
        roles[j] = Role.TEXT if header and header[j].strip() else Role.EMPTY
    for j in order:
        roles[j] = Role.FEATURE
    return Layout(guess.names, tuple(roles), tuple(order))


def _row_names(plan: Plan) -> Iterator[pl.Series] | None:
    if (column := plan.layout.row_names) is None:
        return None
    return (
        names
        for source, places in zip(plan.sources, plan.places, strict=True)
        for names in ordered_map(partial(_column_of, source, places[[column]]), source.pieces())
    )


def _column_of(source: Source, position: Positions, piece: object) -> pl.Series:
    return source.grid(piece).columns(position)
