"""Which lines are a matrix's rows, and their names. A row's numbers are taken in order, wherever they stand."""

import re

import numpy as np

from pca_cli.tables.cells.numbers import MISSING, NUMBER, WORD
from pca_cli.tables.matrices.lines import PrintedLine
from pca_cli.tables.matrices.shapes import PrintedRow, has_diagonal

_NUMBERING = re.compile(r"^\(?[0-9]+[.)] +")  # "3. Anxiety"
# Rows and columns that are printed beside a matrix.
STATISTIC = re.compile(r"(?i)sig\b.*|p(?:[- ]value)?|n|m|mean|sd|stddev|std\.? dev.*|α|(?:cronbach's )?alpha|rowtype_")


def matrix_rows(
    lines: list[PrintedLine], named: bool | None, spaced: bool
) -> tuple[list[str], list[PrintedRow], list[int]]:
    """The columns' names, the matrix's rows, and the numbers of the other lines."""
    at = None if named is False else _header_at(lines, forced=bool(named))
    body, skipped = lines if at is None else lines[at + 1 :], [line.number for line in lines[: at or 0]]
    header, beside = ([], []) if at is None else _column_names(lines[at], body, spaced)
    numbered = bool(header) and all(line.cells[0] in header for line in body if NUMBER in line.kinds[1:])
    # With as many cells as the header has names, a row has no room for a name of its own.
    numbered &= at is not None and (not lines[at].cells[0] or len(lines[at].cells) != len(header) or spaced)
    rows, wrapped = dict[object, PrintedRow](), False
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
            rows[name if name and name not in rows else i] = PrintedRow(line.number, name, values)
    found = list(rows.values())
    counts = [len(row.values) for row in found if row.values]
    # A triangle without its diagonal has one row with no numbers, at its narrow end.
    for end, narrow in ((0, counts[:1] == [1]), (-1, counts[-1:] == [1] and len(counts) > 1)):
        empty = []
        while found and not found[end].values:
            empty.append(found.pop(end))
        if empty and narrow and not has_diagonal(found, header, end):
            found.insert(end and len(found), empty.pop())
        skipped += [row.line for row in empty]
    return header, found, skipped


def _header_at(lines: list[PrintedLine], forced: bool) -> int | None:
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


def _column_names(line: PrintedLine, body: list[PrintedLine], spaced: bool) -> tuple[list[str], list[int]]:
    """The variables, and the positions of any columns beside the matrix, such as M and SD."""
    labels = {_unnumbered(cell) for other in body for cell in other.cells[:3] if cell}
    cells = list(map(_unnumbered, line.cells))
    beside = [j for j, cell in enumerate(cells) if STATISTIC.fullmatch(cell) and cell not in labels]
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


def _split(line: PrintedLine, beside: list[int], numbered: bool) -> tuple[list[str], list[float]]:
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
    return bool(header) and any(STATISTIC.fullmatch(label) and label not in header for label in labels)


def _unnumbered(name: str) -> str:
    return _NUMBERING.sub("", name)
