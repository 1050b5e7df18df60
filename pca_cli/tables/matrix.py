"""A covariance or correlation matrix as papers, R and SPSS print it: whole or a triangle, with or without names.

A row's numbers are taken in order, wherever they stand, and their counts down the rows tell the shape.
"""

import re
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError, UsageError
from pca_cli.limits import require_memory
from pca_cli.tables.cells.numbers import FOREIGN, MISSING, NUMBER, WORD, Floats, Kinds, Vocabulary, settle_mark
from pca_cli.tables.columns.selection import Names
from pca_cli.tables.opening import sources_of
from pca_cli.tables.sources.source import Request, Source, unique_names
from pca_cli.tables.sources.values import as_objects, grid_of, shown
from pca_cli.tables.spec import Input
from pca_cli.wording import counted, listed

_SYMMETRY = 1e-6  # of the entry's scale: the rounding of a float32, and less than any misprint
_STARS = re.compile(r"(?<=[0-9]) ?(?:\(?\*+\)?|[†‡]+)$")  # of significance
_NUMBERING = re.compile(r"^\(?[0-9]+[.)] +")  # "3. Anxiety"
# Rows and columns that are printed beside a matrix.
_STATISTIC = re.compile(r"(?i)sig\b.*|p(?:[- ]value)?|n|m|mean|sd|stddev|std\.? dev.*|α|(?:cronbach's )?alpha|rowtype_")
_R_INDEX = re.compile(r"\[,?[0-9]+,?\]")


@dataclass
class _Line:
    number: int
    cells: list[str]
    values: Floats
    kinds: Kinds


@dataclass
class _Row:
    line: int
    name: str
    values: list[float]


def read_matrix(data: Input) -> tuple[str, tuple[str, ...], Floats, list[str]]:
    """The input's name, the variables' names, the symmetric matrix, and notes."""
    select = data.select
    for option in ("label", "supplementary", "weights", "exclude_rows", "samples", "categorical", "transpose"):
        if getattr(select, option):
            raise UsageError(f"--matrix has no rows, so --{option.replace('_', '-')} has no meaning.\nLeave it out.")
    source, *more = sources_of(data, Request(data.reading))
    if more:
        raise UsageError(f"--matrix takes one file, not {len(more) + 1}.")
    lines = _lines(source, Vocabulary(data.reading.na))
    # A frame's header is no guess, and stands as line 0.
    header, rows, skipped = _rows(
        lines, True if lines and not lines[0].number else data.reading.header, source.separator == " "
    )
    if not any(row.values for row in rows):
        raise DataError(
            f"{source.name} holds no matrix.\n--matrix takes a square table of numbers, or a triangle of one."
        )
    names, matrix, how = _assembled(header, rows, f"{source.name}, {source.unit}")
    _check_symmetric(matrix, names, source.name)
    chooser = Names(names)
    excluded = [item for item in chooser.items(select.exclude) if chooser.named(item) or not _STATISTIC.fullmatch(item)]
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


def _lines(source: Source, words: Vocabulary) -> list[_Line]:
    numbers, rows, width = [], [], 0
    for number, cells in source.all_lines():
        if any(shown(cell).strip() for cell in cells):
            numbers.append(number)
            rows.append([_STARS.sub("", cell.strip()) if isinstance(cell, str) else cell for cell in cells])
            width = max(width, len(cells))
            if len(rows) > 4 * width + 1000:  # SPSS prints three lines for each variable
                raise DataError(
                    f"{source.name} has far more rows than its {counted(width, 'column')}, so it is not square.\n"
                    "If its rows are samples, leave out --matrix."
                )
            require_memory(20 * len(rows) * width, "--matrix", "Analyse the rows themselves.")
    grid, columns = grid_of(as_objects(rows, width), numbers), np.arange(width)
    mark = (
        source.decimal
        or (settle_mark(grid.text, width, None) if rows else None)
        or ("," if source.separator == ";" else ".")
    )
    values, kinds = grid.read(columns, mark, words)
    kinds[kinds == FOREIGN] = WORD
    return [_Line(numbers[i], [shown(cell) for cell in row], values[i], kinds[i]) for i, row in enumerate(rows)]


def _rows(lines: list[_Line], named: bool | None, spaced: bool) -> tuple[list[str], list[_Row], list[int]]:
    """The columns' names, the matrix's rows, and the numbers of the other lines."""
    at = None if named is False else _header_at(lines, forced=bool(named))
    body, skipped = lines if at is None else lines[at + 1 :], [line.number for line in lines[: at or 0]]
    header, beside = ([], []) if at is None else _column_names(lines[at], body, spaced)
    numbered = bool(header) and all(line.cells[0] in header for line in body if NUMBER in line.kinds[1:])
    # With as many cells as the header has names, a row has no room for a name of its own.
    numbered &= at is not None and (not lines[at].cells[0] or len(lines[at].cells) != len(header) or spaced)
    rows, wrapped = dict[object, _Row](), False
    for i, line in enumerate(body):
        labels, values = _split(line, beside, numbered)
        name = _name(labels, header, spaced)
        if spaced and not values and rows and i + 1 < len(body) and body[i + 1].cells[0] == next(iter(rows)):
            header, wrapped = header + labels, True  # R prints a wide matrix in blocks of columns
        elif wrapped and name in rows:
            rows[name].values += values
        elif _is_statistic(labels, header) or (name in rows and header.count(name) == 1) or line.cells[0][:1] == "#":
            skipped.append(line.number)
        else:
            rows[name if name and name not in rows else i] = _Row(line.number, name, values)
    found = list(rows.values())
    counts = [len(row.values) for row in found if row.values]
    # A triangle without its diagonal has one row with no numbers, at its narrow end.
    for end, narrow in ((0, counts[:1] == [1]), (-1, counts[-1:] == [1] and len(counts) > 1)):
        empty = []
        while found and not found[end].values:
            empty.append(found.pop(end))
        if empty and narrow and not _has_diagonal(found, header, end):
            found.insert(end and len(found), empty.pop())
        skipped += [row.line for row in empty]
    return header, found, skipped


def _header_at(lines: list[_Line], forced: bool) -> int | None:
    first = next((i for i, line in enumerate(lines) if NUMBER in line.kinds and line.cells[0][:1] != "#"), None)
    if first is None:
        return None
    line, below = lines[first], lines[first + 1 :]
    numbers = line.values[line.kinds == NUMBER]
    cells = [cell for cell, kind in zip(line.cells, line.kinds, strict=False) if kind == NUMBER]
    counts_up = len(numbers) > 1 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    mostly_words = (line.kinds == WORD).sum() > len(numbers) > 0 and line.kinds[-1] == WORD
    repeats_labels = len(cells) > 1 and cells == [other.cells[0] for other in below[: len(cells)]]
    counts_up &= not first or (lines[first - 1].kinds == WORD).sum() < len(numbers)
    if (counts_up and len(below) >= len(numbers) - (len(numbers) > 2)) or repeats_labels or mostly_words:
        return first
    wide = [i for i in range(first) if (lines[i].kinds == WORD).sum() > 1]
    widest = max(reversed(wide), key=lambda i: (lines[i].kinds == WORD).sum(), default=None)
    needed = max((other.kinds == NUMBER).sum() for other in lines[first:])
    if widest is not None and (forced or (lines[widest].kinds == WORD).sum() >= needed):
        return widest
    return 0 if forced else None


def _column_names(line: _Line, body: list[_Line], spaced: bool) -> tuple[list[str], list[int]]:
    """The variables, and the positions of any columns beside the matrix, such as M and SD."""
    labels = {_unnumbered(cell) for other in body for cell in other.cells[:3] if cell}
    cells = list(map(_unnumbered, line.cells))
    beside = [j for j, cell in enumerate(cells) if _STATISTIC.fullmatch(cell) and cell not in labels]
    named_rows = any(other.kinds[0] == WORD for other in body)
    beside = beside if named_rows and not spaced else []
    numeric = np.flatnonzero(np.any([other.kinds == NUMBER for other in body], axis=0)) if body else [0]
    # What stands above the rows' names is a corner. A header that is one cell short, as R's is, has none.
    short = len(cells) < max((len(other.cells) for other in body), default=0)
    start = numeric[0] if len(numeric) and named_rows and not (short or spaced) else 0
    names = [cell for j, cell in enumerate(cells) if cell and j not in beside and (j >= start or cell in labels)]
    if len(names) > 1 and names[0] not in labels and (spaced or not named_rows):
        rest_are_rows = set(names[1:]) <= labels and len(names) - 1 == sum(NUMBER in other.kinds for other in body)
        full = max((other.kinds == NUMBER).sum() for other in body) if body else 0
        if (rest_are_rows and not named_rows) or (named_rows and len(names) == full + 1 and len(body) == full):
            names = names[1:]
    return names, beside


def _split(line: _Line, beside: list[int], numbered: bool) -> tuple[list[str], list[float]]:
    """A row's labels, which run to its last word, and its numbers."""
    kinds = line.kinds.copy()
    labels = [line.cells[j] for j in beside if j < len(line.cells) and kinds[j] == WORD]
    kinds[beside] = MISSING
    words = np.flatnonzero(kinds == WORD)
    end = max(words[-1] + 1 if len(words) else 0, int(numbered))
    labels += [_unnumbered(cell) for j, cell in enumerate(line.cells[:end]) if cell and j not in beside]
    return labels, line.values[end:][kinds[end:] == NUMBER].tolist()


def _name(labels: list[str], header: list[str], spaced: bool) -> str:
    if spaced:
        return _unnumbered(" ".join(labels))
    words = [label for label in labels if not label.rstrip(".").isdigit()]
    return next((label for label in (*words, *labels) if label in header and (label in words or not words)), None) or (
        words[-1] if words else ""
    )


def _is_statistic(labels: list[str], header: list[str]) -> bool:
    return bool(header) and any(_STATISTIC.fullmatch(label) and label not in header for label in labels)


def _unnumbered(name: str) -> str:
    return _NUMBERING.sub("", name)


def _has_diagonal(rows: list[_Row], header: list[str], narrow_end: int) -> bool:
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


def _assembled(header: list[str], rows: list[_Row], place: str) -> tuple[tuple[str, ...], Floats, str]:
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
    diagonal = bool(rows[end].values) and _has_diagonal(rows, header, end)
    if rows[end].values and not diagonal:
        rows = [*rows]
        rows.insert(end and len(rows), _Row(0, header[end] if header and not header[end].isdigit() else "", []))
    p, entries = len(rows), [value for row in rows for value in row.values]
    matrix = np.eye(p)
    i, j = np.tril_indices(p, diagonal - 1) if step > 0 else np.triu_indices(p, 1 - diagonal)
    matrix[i, j] = matrix[j, i] = entries
    how = "a lower triangle" if step > 0 else "an upper triangle"
    return _variables(header, rows), matrix, how if diagonal else f"{how} of correlations, without its diagonal"


def _whole(header: list[str], rows: list[_Row], place: str) -> tuple[tuple[str, ...], Floats, str]:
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


def _variables(header: list[str], rows: list[_Row]) -> tuple[str, ...]:
    """The rows' names, since a paper only numbers its columns. Failing those, the header's."""
    labels = ["" if _R_INDEX.fullmatch(row.name) else row.name for row in rows]
    if sum(map(bool, labels)) < len(rows) - 1 and len(header) == len(rows):
        labels = ["" if _R_INDEX.fullmatch(name) else name for name in header]
    return unique_names(labels, len(rows))


def _check_symmetric(matrix: Floats, names: tuple[str, ...], source: str) -> None:
    sd = np.sqrt(abs(np.diag(matrix)))
    excess = abs(matrix / 2 - matrix.T / 2) - _SYMMETRY / 2 * np.maximum(np.outer(sd, sd), abs(matrix))
    if (excess > 0).any():
        i, j = np.argwhere(excess > 0)[0]
        raise DataError(
            f'{source} is not symmetric: row "{names[i]}" has {matrix[i, j]:g} for "{names[j]}", and row "{names[j]}" '
            f'has {matrix[j, i]:g} for "{names[i]}".\nFix the entry. If the rows are samples, leave out --matrix.'
        )
