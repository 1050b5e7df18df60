"""Rows of numbers as a square. Their counts tell the shape: whole, or a triangle with or without its diagonal."""

import re
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import Floats
from pca_cli.tables.sources.source import unique_names
from pca_cli.wording import counted

_R_INDEX = re.compile(r"\[,?[0-9]+,?\]")


@dataclass
class PrintedRow:
    line: int
    name: str
    values: list[float]


def has_diagonal(rows: list[PrintedRow], header: list[str], narrow_end: int) -> bool:
    """Whether the entry on the slanting side of each of a triangle's rows is a variance."""
    rows = [row for row in rows if row.values]
    slant = np.array([row.values[-1 if narrow_end == 0 else 0] for row in rows])
    if (slant == 1).all() or any(abs(value) > 1 for row in rows for value in row.values):
        return True
    if header and rows[narrow_end].name and not header[0].isdigit():
        return rows[narrow_end].name == header[narrow_end]
    if header:
        return len(header) == len(rows) and not header[0].isdigit()
    # Small covariances cannot be told from correlations, so without names the commoner reading is taken.
    return False


def assembled(header: list[str], rows: list[PrintedRow], place: str) -> tuple[tuple[str, ...], Floats, str]:
    counts = [len(row.values) for row in rows]
    step = int(np.sign(np.median(np.diff(counts)))) if len(rows) > 1 else 0
    common = max(set(counts), key=counts.count)
    expected = (
        [common] * len(rows) if not step else list(range(min(counts[::step][0], 1), len(rows) + 1))[: len(rows)][::step]
    )
    for row, count in zip(rows, expected, strict=True):
        if len(row.values) != count:
            called = f' ("{row.name[:60]}")' if row.name else ""
            raise DataError(
                f"{place} {row.line}: the row{called} has {counted(len(row.values), 'number')}, where the "
                f"{'triangle' if step else 'matrix'} needs {count}.\nWrite every entry as a number."
            )
    if not step:
        return _whole(header, rows, place)
    end = 0 if step > 0 else -1
    diagonal = bool(rows[end].values) and has_diagonal(rows, header, end)
    if rows[end].values and not diagonal:
        rows = [*rows]
        rows.insert(end and len(rows), PrintedRow(0, header[end] if header and not header[end].isdigit() else "", []))
    p, entries = len(rows), [value for row in rows for value in row.values]
    matrix = np.eye(p)
    i, j = np.tril_indices(p, diagonal - 1) if step > 0 else np.triu_indices(p, 1 - diagonal)
    matrix[i, j] = matrix[j, i] = entries
    how = "a lower triangle" if step > 0 else "an upper triangle"
    return _variables(header, rows), matrix, how if diagonal else f"{how} of correlations, without its diagonal"


def _whole(header: list[str], rows: list[PrintedRow], place: str) -> tuple[tuple[str, ...], Floats, str]:
    p, values = len(rows), np.array([row.values for row in rows])
    if values.shape[1] == p - 1 and len(header) in (0, p) and (abs(values) <= 1).all():
        matrix = np.eye(p)
        matrix[~np.eye(p, dtype=bool)] = values.ravel()
        return _variables(header, rows), matrix, "correlations, without their diagonal"
    if values.shape[1] != p:
        raise DataError(
            f"{place.rpartition(',')[0]} has {counted(p, 'row')} of {counted(values.shape[1], 'number')}, so it is not "
            "square.\nIf its rows are samples, leave out --matrix."
        )
    labels = [row.name for row in rows]
    if len(set(labels)) == p == len(header) and set(labels) == set(header):
        return tuple(header), values[[labels.index(name) for name in header]], ""
    return _variables(header, rows), values, ""


def _variables(header: list[str], rows: list[PrintedRow]) -> tuple[str, ...]:
    """The rows' names, since a paper only numbers its columns. Failing those, the header's."""
    labels = ["" if _R_INDEX.fullmatch(row.name) else row.name for row in rows]
    if sum(map(bool, labels)) < len(rows) - 1 and len(header) == len(rows):
        labels = ["" if _R_INDEX.fullmatch(name) else name for name in header]
    return unique_names(labels, len(rows))
