"""What to say of a cell that is not the number it should be."""

import shlex
from collections.abc import Iterator, Sequence

import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.spec import Mark
from pca_cli.wording import listed


def not_a_number(place: str, text: str, column: str | None, footer_row: int | None, headless: bool) -> DataError:
    short = text if len(text) <= 60 else text[:57] + "..."
    ways = ["Fix the cell", *([f"count it as missing with --na {shlex.quote(text)}"] if short == text else [])]
    if column is not None:
        ways.append(f"use --exclude {shlex.quote(column)}")
    advice = ", ".join(ways[:-1]) + f", or {ways[-1]}." if len(ways) > 1 else "Fix the cell."
    if headless:
        advice += " If this line names the columns, use --header."
    elif footer_row and column is not None:
        advice += f" If the row is a total or a note, use --exclude-rows {footer_row}."
    return DataError(f'{place}: "{short}" is not a number.\n{advice}')


def wrong_mark(place: str, text: str, mark: Mark | None) -> DataError:
    if mark is None:
        return DataError(
            f'{place}: "{text}" could be either of two numbers, and nothing in the file settles which.\n'
            "Name the decimal mark with --decimal . or --decimal ,"
        )
    return DataError(
        f'{place}: "{text}" is not a number with the decimal {"point" if mark == "." else "comma"} that the file is '
        "read with.\nFix the cell, or name the other mark with --decimal."
    )


def unit_notes(sample: pl.DataFrame, names: Sequence[str]) -> Iterator[str]:
    """A column such as "5.1 cm" is text, though its owner takes it for numbers."""
    measured = r"^ *[<>≤≥~≈]? *[-+]?[0-9][0-9.,]* ?[^0-9]{0,8}$"
    columns = [c for c in sample if 2 * c.str.contains(measured).sum() > c.count() and c.n_unique() > 1]
    if columns:
        found = listed([f'{names[int(column.name)]} ("{column.drop_nulls()[0].strip()}")' for column in columns], 4)
        yield f"Carried as text, since the numbers have words or signs attached: {found}. To fit them, remove those."
