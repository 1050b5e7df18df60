"""A carried column as dates, for an axis or a colour bar."""

import re
from typing import TYPE_CHECKING

import numpy as np

from pca_cli.jacobi.arrays import Vector

if TYPE_CHECKING:
    import polars as pl

_DAYS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%d-%b-%y")
_TIMES = ("", " %H:%M", " %H:%M:%S")
_LIKE_A_DATE = re.compile(r"\d{1,4}[-/.](\d\d?|[A-Za-z]{3})[-/.]\d|\d{4}-\d\d$")
_YEARS = (-354_000, 376_000)  # 1000 to 3000, in days from 1970. %Y would also take the 24 of 2024
_SERIALS, _SERIAL_OF_1970 = (10_000, 80_000), 25_569  # a spreadsheet's count of days, from 1927 to 2119


class Dates:
    """Days since 1970, under each format that every cell so far has fitted."""

    def __init__(self, title: str) -> None:
        self._named_so = re.search(r"(?i)(?<![a-z])date(?![a-z])", title) is not None
        self._readings: dict[str, list[Vector]] | None = None
        self._blanks = 0  # before the first date

    def add(self, cells: "pl.Series") -> None:
        if self._readings == {}:
            return
        cells = cells.cast(str).str.strip_chars()
        filled = cells.str.contains("[0-9]").fill_null(False)
        if self._readings is None:
            if not filled.any():
                self._blanks += len(cells)
                return
            first = cells.filter(filled).head(1)
            forms = [form for form in self._forms(first[0]) if not np.isnan(_days(_plain(first), form)[0])]
            self._readings = {form: [np.full(self._blanks, np.nan)] for form in forms}
        plain = _plain(cells) if self._readings else cells
        for form in list(self._readings):
            self._readings[form].append(days := _days(plain, form))
            if np.isnan(days[filled.to_numpy()]).any():
                del self._readings[form]

    def _forms(self, cell: str) -> list[str]:
        if _LIKE_A_DATE.match(cell):
            return [day + time for day in _DAYS for time in _TIMES]
        return ["%Y%m%d", "serial"] if self._named_so and cell.isdigit() else []

    def days(self) -> tuple[Vector, str | None] | None:
        """With a doubt, where day and month could be either way round. The steadier order is then taken."""
        readings = {form: np.concatenate(parts) for form, parts in (self._readings or {}).items()}
        if not readings:
            return None
        form = min(readings, key=lambda form: np.nansum(abs(np.diff(readings[form]))))
        agreed = all(np.array_equal(days, readings[form], equal_nan=True) for days in readings.values())
        return readings[form], None if agreed else "day first" if form.startswith("%d") else "month first"


def _plain(cells: "pl.Series") -> "pl.Series":
    """With one separator, a day for a bare month, and no fraction of a second or zone: the clock's own time."""
    cells = cells.str.replace(r"(:\d\d)(\.\d+)? ?(Z|UTC|[+-]\d\d:?\d\d)?$", "${1}").str.replace(r"(\d)T", "${1} ")
    return cells.str.replace_all("[/.]", "-").str.replace(r"^(\d{4}-\d\d)$", "${1}-01")


def _days(cells: "pl.Series", form: str) -> Vector:
    if form == "serial":
        days, (low, high) = cells.cast(float, strict=False).to_numpy(), _SERIALS
        return np.where((low < days) & (days < high), days - _SERIAL_OF_1970, np.nan)
    times = cells.str.to_datetime(form, time_unit="ms", strict=False)
    days = times.to_physical().cast(float).to_numpy() / 86_400_000
    return np.where((_YEARS[0] < days) & (days < _YEARS[1]), days, np.nan)
