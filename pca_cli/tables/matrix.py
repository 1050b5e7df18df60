"""A covariance or correlation matrix as papers, R and SPSS print it: whole or a triangle, with or without names."""

import numpy as np

from pca_cli.errors import DataError, UsageError
from pca_cli.tables.cells.numbers import Floats, Vocabulary
from pca_cli.tables.columns.selection import Names
from pca_cli.tables.matrices.lines import printed_lines
from pca_cli.tables.matrices.rows import STATISTIC, matrix_rows
from pca_cli.tables.matrices.shapes import assembled
from pca_cli.tables.opening import sources_of
from pca_cli.tables.sources.source import Request
from pca_cli.tables.spec import Input
from pca_cli.wording import listed

_SYMMETRY = 1e-6  # of the entry's scale: the rounding of a float32, and less than any misprint


def read_matrix(data: Input) -> tuple[str, tuple[str, ...], Floats, list[str]]:
    """The input's name, the variables' names, the symmetric matrix, and notes."""
    select = data.select
    for option in ("label", "supplementary", "weights", "exclude_rows", "samples", "categorical", "transpose"):
        if getattr(select, option):
            raise UsageError(f"--matrix has no rows, so --{option.replace('_', '-')} has no meaning.\nLeave it out.")
    source, *more = sources_of(data, Request(data.reading))
    if more:
        raise UsageError(f"--matrix takes one file, not {len(more) + 1}.")
    lines = printed_lines(source, Vocabulary(data.reading.na))
    # A frame's header is no guess, and stands as line 0.
    header, rows, skipped = matrix_rows(
        lines, True if lines and not lines[0].number else data.reading.header, source.separator == " "
    )
    if not any(row.values for row in rows):
        raise DataError(
            f"{source.name} holds no matrix.\n--matrix takes a square table of numbers, or a triangle of one."
        )
    names, matrix, how = assembled(header, rows, f"{source.name}, {source.unit}")
    _check_symmetric(matrix, names, source.name)
    chooser = Names(names)
    excluded = [item for item in chooser.items(select.exclude) if chooser.named(item) or not STATISTIC.fullmatch(item)]
    dropped = chooser.select(excluded, "--exclude")
    kept = [j for j in chooser.select(select.columns, "--columns") or range(len(names)) if j not in dropped]
    if not kept:
        raise DataError(f"--exclude leaves nothing of {source.name}.")
    matrix = matrix[np.ix_(kept, kept)]
    notes = [f"{source.name} was read as {how}."] if how else []
    if skipped:
        where = f"{source.unit}{'s' if len(skipped) > 1 else ''} {listed(list(map(str, sorted(skipped))))}"
        notes.append(f"{source.name}: skipped {where}, as no part of the matrix.")
    return source.name, tuple(names[j] for j in kept), matrix / 2 + matrix.T / 2, notes


def _check_symmetric(matrix: Floats, names: tuple[str, ...], source: str) -> None:
    sd = np.sqrt(abs(np.diag(matrix)))
    excess = abs(matrix / 2 - matrix.T / 2) - _SYMMETRY / 2 * np.maximum(np.outer(sd, sd), abs(matrix))
    if (excess > 0).any():
        i, j = np.argwhere(excess > 0)[0]
        raise DataError(
            f'{source} is not symmetric: row "{names[i]}" has {matrix[i, j]:g} for "{names[j]}", and row "{names[j]}" '
            f'has {matrix[j, i]:g} for "{names[i]}".\nFix the entry. If the rows are samples, leave out --matrix.'
        )
