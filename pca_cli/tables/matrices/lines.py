"""The lines of a printed matrix, with each cell read."""

import re
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError
from pca_cli.limits import require_memory
from pca_cli.tables.cells.numbers import FOREIGN, WORD, Floats, Kinds, Vocabulary, settle_mark
from pca_cli.tables.sources.source import Source
from pca_cli.tables.sources.values import as_objects, grid_of, shown
from pca_cli.wording import counted

_STARS = re.compile(r"(?<=[0-9]) ?(?:\(?\*+\)?|[†‡]+)$")  # of significance


@dataclass
class PrintedLine:
    number: int
    cells: list[str]
    values: Floats
    kinds: Kinds


def printed_lines(source: Source, words: Vocabulary) -> list[PrintedLine]:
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
    return [PrintedLine(numbers[i], [shown(cell) for cell in row], values[i], kinds[i]) for i, row in enumerate(rows)]
