"""A plan from the first rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import NUMBER, WORD, Vocabulary
from pca_cli.tables.cells.parsing import settle_decimal
from pca_cli.tables.columns.layout import Layout
from pca_cli.tables.columns.matching import Wanted, match
from pca_cli.tables.columns.roles import RoleRules
from pca_cli.tables.columns.samples import SampleSheet
from pca_cli.tables.columns.selection import Names
from pca_cli.tables.columns.tally import Tally
from pca_cli.tables.parallel import ordered_map
from pca_cli.tables.plan import Plan
from pca_cli.tables.rows.exclusion import RowSet, included
from pca_cli.tables.sources.source import Positions, Source, unique_names
from pca_cli.tables.spec import NONE, ReadSpec, SelectSpec
from pca_cli.wording import listed


def guess_plan(
    sources: Sequence[Source], reading: ReadSpec, select: SelectSpec, wanted: Wanted | None, turning: bool = False
) -> Plan:
    first, words = sources[0], Vocabulary(reading.na)
    sample, whole = first.sample()
    # An option may name a column of the sample sheet, which cannot be joined before the row names are known.
    own = replace(select, label=None, supplementary=(), categorical=()) if select.samples else select
    rules = RoleRules(first, own, turning=turning)
    plan = Plan(
        sources=tuple(sources),
        places=tuple(_places(source, first, rules.names) for source in sources),
        reading=reading,
        select=select,
        words=words,
        wanted=wanted,
        turning=turning,
        sample=sample,
        tiny=whole and len(sources) == 1,
        rules=rules,
        layout=Layout(rules.names, (), ()),
    )
    plan = _with_layout(plan)
    if select.samples:
        if select.label and Names(rules.names).named(select.label):  # it may hold the row names
            plan = _with_layout(replace(plan, rules=RoleRules(first, replace(own, label=select.label))))
        if (column := plan.layout.row_names) is None:
            raise DataError(f"--samples joins by row name, and {plan.name} has none.\nAdd a column of names.")
        sheet = SampleSheet(select.samples, sample.shown(np.array([column])), words)
        plan = _with_layout(replace(plan, sheet=sheet, rules=RoleRules(first, select, sheet.names)))
        if plan.layout.row_names is None:
            raise DataError(f'--samples joins by "{rules.names[column]}", so no other option can take that column.')
    plan = with_excluded_rows(plan)
    return _with_layout(plan) if plan.excluded else plan


def with_excluded_rows(plan: Plan) -> Plan:
    if not (lists := [item for item in plan.select.exclude_rows if item != NONE]):
        return plan
    try:
        return replace(plan, excluded=RowSet(lists, row_names(plan)), unmatched=None)
    except DataError as error:
        if plan.tiny or plan.wanted:
            raise
        return plan if plan.excluded else replace(plan, unmatched=error)


def row_names(plan: Plan) -> Iterator[pl.Series] | None:
    """A piece at a time. Before transposing, a row with no name is called row1, row2… as its feature will be."""
    column = plan.layout.row_names
    if column is None and not plan.turning:
        return None
    pieces = (
        names if column is not None else names.clear(len(names))
        for source, places in zip(plan.sources, plan.places, strict=True)
        for names in ordered_map(partial(_column_of, source, places[[column or 0]]), source.pieces())
    )
    return _numbered(pieces) if plan.turning else pieces


def _column_of(source: Source, position: Positions, piece: object) -> pl.Series:
    return source.carried(piece, position).to_series().cast(pl.String)


def _numbered(pieces: Iterator[pl.Series]) -> Iterator[pl.Series]:
    count = 0
    for names in pieces:
        yield pl.Series([(name or "").strip() or f"row{i}" for i, name in enumerate(names, count + 1)], dtype=pl.String)
        count += len(names)


def _places(source: Source, first: Source, names: tuple[str, ...]) -> Positions:
    places = match(Wanted(names, names, first.header is not None, first.name), source)
    if source.width > first.width:
        extra = [name for j, name in enumerate(unique_names(source.header, source.width)) if j not in places]
        raise DataError(f"{source.name} has {listed(extra)}, which {first.name} lacks.\nGive all the same columns.")
    return places


def _with_layout(plan: Plan) -> Plan:
    source, sample, columns = plan.sources[0], plan.sample, np.arange(len(plan.layout.names))
    rows, mark = included(plan.excluded, 0, len(sample.lines)), source.decimal or "."
    values, kinds = sample.read(columns, mark, plan.words)
    if plan.turning:  # rows of text will describe the samples
        texts = (kinds[rows, 1:] == WORD).all(axis=1) & (kinds[:, 1:] == NUMBER).any()
        rows = rows[~texts]
    tally = Tally(len(columns))
    tally.rows = len(rows)
    tally.add(columns, values[rows], kinds[rows], rows)
    layout = plan.rules.layout(tally, plan.tiny)
    if plan.wanted:
        layout = plan.rules.layout_for(plan.wanted, layout)
    for other, places in zip(plan.sources, plan.places, strict=True):
        if other.decimal is None:
            settle_decimal(other, sample if other is source else other.sample()[0], places[layout.numeric])
    # Under the wrong mark the values were unread, and a wrong guess costs a whole pass.
    return replace(plan, layout=layout) if source.decimal in (None, mark) else _with_layout(plan)
