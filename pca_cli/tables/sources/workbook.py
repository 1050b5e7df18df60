"""A sheet of a workbook. Its titles, header and notes follow the same rules as those of text."""

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import IO, Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from pca_cli.errors import DataError
from pca_cli.limits import require_memory
from pca_cli.tables.cells.numbers import NUMBER, Vocabulary
from pca_cli.tables.columns.selection import select_one
from pca_cli.tables.sources.body import Body
from pca_cli.tables.sources.header import find_start
from pca_cli.tables.sources.lines import Line
from pca_cli.tables.sources.reasons import Aside, Reason
from pca_cli.tables.sources.source import SAMPLE_ROWS, Request, unique_names
from pca_cli.tables.sources.streams import Stream
from pca_cli.tables.sources.values import ValueTable, as_objects, shown
from pca_cli.wording import listed

_COVER_COLUMNS = 50  # that are searched for numbers


class Workbook(ValueTable):
    ordered = True

    def __init__(self, stream: Stream, request: Request) -> None:
        spec = request.spec
        try:
            rows = _cells(self._load(stream, spec.sheet), request.turning)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise DataError(f"{stream.name} is not a readable workbook: {error}.\nSave it as xlsx or CSV.") from None
        self._all, self._skip = rows, spec.skip_rows
        lines = [Line(range(i + 1, i + 2), list(map(shown, rows[i]))) for i in range(self._skip, len(rows))]
        self._start = start = find_start(lines[:SAMPLE_ROWS], request, stream.name, self.unit)
        data, aside = Body(start, request, stream.name, self.unit).sift(lines[start.data_at :], last=True)
        numbers = [line.number for line in data]
        cells = as_objects([rows[number - 1] for number in numbers], start.width)
        super().__init__(cells, stream.name, start.names, spec.decimal)
        self._lines = numbers
        self._aside = {reason: [*start.aside.get(reason, ()), *aside.get(reason, ())] for reason in Reason}
        self._aside[Reason.SKIPPED] = list(range(1, min(self._skip, len(rows)) + 1))
        self._percents = [j for j in range(self.width) if _align_percents(cells[:, j])]

    def _load(self, stream: Stream, wanted: str | None) -> CalamineSheet:
        with stream.seekable() as file:
            _check_size(file, stream.name)
            book = CalamineWorkbook.from_filelike(file)
        self._sheets = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        load = cache(partial(_sheet, book))
        if not book.sheet_names:
            raise DataError(f"{stream.name} has no sheet.\nSave it again.")
        if wanted is None:
            with_numbers = (name for name in self._sheets if _holds_a_table(load(name)))
            self._sheet = next(with_numbers, (self._sheets or book.sheet_names)[0])
        else:
            self._sheet = book.sheet_names[select_one(wanted, book.sheet_names, "--sheet", "sheet")]
            self._sheets = [self._sheet]
        return load(self._sheet)

    def all_lines(self) -> Iterator[tuple[int, Sequence[object]]]:
        return enumerate(self._all[self._skip :], self._skip + 1)

    def above(self) -> Aside:
        return self._aside

    def facts(self) -> dict[str, str]:
        return {"format": "workbook", "sheet": self._sheet, "header": self._start.header_place}

    def notes(self) -> list[str]:
        notes = list(self._start.notes)
        if others := [name for name in self._sheets if name != self._sheet]:
            notes.append(f'{self.name}: read sheet "{self._sheet}". For {listed(others)}, use --sheet.')
        if self._percents:
            names = listed([unique_names(self.header, self.width)[j] for j in self._percents])
            notes.append(f"{self.name}: text such as 12% was read as 0.12, like the numbers beside it, in {names}.")
        return notes


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in an ods file
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _cells(sheet: CalamineSheet, across: bool) -> list[list[Any]]:
    """From the first row and the first used column. A merged cell is in each of its rows, and `across` columns."""
    left = sheet.start[1] if sheet.start else 0
    rows: list[list[Any]] = [
        [cell.value if type(cell) is CellError else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    with suppress(MergedCellsNotSupported):
        for (top, first), (bottom, last) in sheet.merged_cell_ranges:
            for row in rows[top : bottom + 1]:
                stop = last + 1 if across and first > left else first + 1
                for j in range(first, min(stop, len(row))):
                    row[j] = rows[top][first]
    return [row[left:] for row in rows] if left else rows


def _align_percents(column: np.ndarray) -> bool:
    """A cell formatted as 12% holds 0.12. Turn the text "12%" into that too, where the numbers beside it are such."""
    rows = [i for i, cell in enumerate(column) if type(cell) is str and "%" in cell]
    if not rows or not (sizes := [abs(cell) for cell in column if isinstance(cell, int | float) and cell]):
        return False
    values, kinds = Vocabulary().read_roughly(column[rows].tolist())
    found = kinds == NUMBER
    # A factor of ten lies halfway between the two readings.
    if not found.any() or np.median(abs(values[found])) < 10 * np.median(sizes):
        return False
    column[np.array(rows)[found]] = (values[found] / 100).tolist()
    return True


def _holds_a_table(sheet: CalamineSheet) -> bool:
    """As against a cover sheet or notes."""
    rows = [row[:_COVER_COLUMNS] for row in sheet.to_python(nrows=SAMPLE_ROWS)]
    _, kinds = Vocabulary().read_roughly([shown(cell) for row in rows for cell in row])
    return bool(len(kinds) and (kinds == NUMBER).reshape(len(rows), -1).any(axis=1).sum() > 1)


def _check_size(file: IO[bytes], name: str) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            inflated = sum(entry.file_size for entry in archive.infolist())
        require_memory(inflated / 4, f"Reading {name}", "Save the sheet as CSV, which is streamed.")
    file.seek(0)
