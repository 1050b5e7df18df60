"""A spreadsheet as delimited text, so that titles, headers and typed numbers follow the same rules."""

import csv
import io
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from pca_cli.errors import DataError
from pca_cli.limits import require_memory
from pca_cli.tables.cells.numbers import rough_value
from pca_cli.tables.columns.selection import select_one
from pca_cli.tables.sources.source import SAMPLE_ROWS
from pca_cli.tables.sources.streams import CHUNK, Stream
from pca_cli.tables.sources.text.delimited import Delimited
from pca_cli.tables.spec import ReadSpec
from pca_cli.wording import listed


@dataclass
class _SheetText:
    name: str
    data: bytes
    size: int | None = None
    position: int = 0
    live: bool = False

    def chunks(self) -> Iterator[bytes]:
        return (self.data[at : at + CHUNK] for at in range(0, len(self.data), CHUNK))

    def last_pass(self) -> None:
        pass


class Workbook(Delimited):
    unit = "row"

    def __init__(self, stream: Stream, spec: ReadSpec, known: Collection[str]) -> None:
        try:
            with stream.seekable() as file:
                _check_size(file, stream.name)
                book = CalamineWorkbook.from_filelike(file)
            self._sheets = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            load = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
            if spec.sheet is None:
                with_numbers = (name for name in self._sheets if _holds_a_table(load(name)))
                self._sheet = next(with_numbers, (self._sheets or book.sheet_names)[0])
            else:
                self._sheet = book.sheet_names[select_one(spec.sheet, book.sheet_names, "--sheet", "sheet")]
                self._sheets = [self._sheet]
            sheet = load(self._sheet)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise DataError(f"{stream.name} is not a readable workbook: {error}.\nSave it as xlsx or CSV.") from None
        text = io.StringIO()
        rows = sheet.to_python(skip_empty_area=False)
        left = sheet.start[1] if sheet.start else 0
        csv.writer(text).writerows(map(_shown, row[left:]) for row in rows)
        super().__init__(
            _SheetText(stream.name, text.getvalue().encode()), replace(spec, sep=",", encoding="utf-8"), known
        )

    def facts(self) -> dict[str, str]:
        facts = super().facts()
        return {"format": "workbook", "sheet": self._sheet, "header": facts["header"].replace("line", "row")}

    def notes(self) -> list[str]:
        others = [name for name in self._sheets if name != self._sheet]
        choice = f'{self.name}: read sheet "{self._sheet}". For {listed(others)}, use --sheet.'
        return [*super().notes(), *([choice] if others else [])]


def _holds_a_table(sheet: CalamineSheet) -> bool:
    """As against a cover sheet or notes."""
    rows = sheet.to_python(nrows=SAMPLE_ROWS)
    return sum(any(rough_value(str(cell)) is not None for cell in row) for row in rows) > 1


def _check_size(file: IO[bytes], name: str) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            inflated = sum(entry.file_size for entry in archive.infolist())
        require_memory(inflated / 4, f"Reading {name}", "Save the sheet as CSV, which is streamed.")
    file.seek(0)


def _shown(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return int(cell)
    return cell.isoformat(" ") if isinstance(cell, datetime) else cell
