"""How a table was read, and what its columns hold."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields

from pca_cli.jacobi.arrays import Matrix
from pca_cli.views.document import Block, Facts, Heading, Paragraph, TextTable
from pca_cli.views.numbers import NumberFormat
from pca_cli.wording import listed
from pca_cli.workflow.describing import Column, Description

_SHOWN = 100
COVARIANCE_SHOWN_UP_TO = 200


def as_rows(found: Description) -> list[Sequence[object]]:
    return [[field.name for field in fields(Column)], *map(astuple, found.columns)]


def layout(found: Description) -> Iterator[Block]:
    rows = {} if found.rows is None else {"data rows": f"{found.rows:,}"}
    yield Facts({key.capitalize(): value for key, value in (found.layout | rows).items()})
    if found.set_aside:
        several = len({item.source for item in found.set_aside}) > 1
        lines = [
            [(f"{item.source}, " if several else "") + _span(item.first_line, item.last_line), item.reason]
            for item in found.set_aside[:_SHOWN]
        ]
        yield TextTable(["lines set aside", "why"], lines, text_last=True)
    # Neighbours with one role share a line, so that 20,000 columns take a few.
    runs: list[list[tuple[int, Column]]] = []
    for position, column in enumerate(found.columns, 1):
        if not runs or (runs[-1][0][1].role, runs[-1][0][1].why) != (column.role, column.why):
            runs.append([])
        runs[-1].append((position, column))
    lines = []
    for run in runs[:_SHOWN]:
        (first, column), last = run[0], run[-1][0]
        names = listed([column.name for _, column in run], 12)
        lines.append([_span(first, last), column.role, column.why, names])
    yield TextTable(["column", "role", "why", "name"], lines, text_columns=3, text_last=True)


def _span(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)


def document(found: Description, num: NumberFormat) -> Iterator[Block]:
    yield Heading(f"How {found.source} is read", 1)
    yield from layout(found)
    numeric = [column for column in found.columns if column.mean is not None]
    if numeric:
        yield Heading("Numbers, as read")
        rows = [[c.name, *map(num, (c.min, c.max, c.mean, c.sd)), f"{c.missing:,}"] for c in numeric[:_SHOWN]]
        yield TextTable(["column", "min", "max", "mean", "sd", "missing"], rows)
    if len(numeric) > _SHOWN:
        yield Paragraph(f"{len(numeric) - _SHOWN:,} more are in --format csv and --json.")
    if found.constant:
        yield Paragraph(f"Constant: {listed(found.constant, 30)}.")
    if found.correlated:
        yield Heading("Most correlated pairs")
        yield TextTable(["pair", "r"], [[f"{a} and {b}", num.fixed()(r)] for a, b, r in found.correlated])


def matrix_rows(features: Sequence[str], matrix: Matrix) -> Iterator[list[object]]:
    yield ["feature", *features]
    yield from ([name, *row.tolist()] for name, row in zip(features, matrix, strict=True))


def matrix_document(title: str, features: Sequence[str], matrix: Matrix, num: NumberFormat) -> Iterator[Block]:
    yield Heading(title, 1)
    shown = features[:COVARIANCE_SHOWN_UP_TO]
    yield TextTable(
        ["", *shown], [[name, *map(num, row[: len(shown)])] for name, row in zip(shown, matrix, strict=False)]
    )
    if len(features) > len(shown):
        yield Paragraph(f"These are the first {len(shown)} of {len(features):,}. All are in --format csv and --json.")
