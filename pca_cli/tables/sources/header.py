"""Where the data begins among a file's first lines, and what its columns are called."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import MISSING, NUMBER, WORD, Vocabulary
from pca_cli.tables.columns.naming import heads_row_names
from pca_cli.tables.sources import numeric_header
from pca_cli.tables.sources.first_lines import BODY_ROWS, FIRST_COLUMNS, FirstLines, looked_at
from pca_cli.tables.sources.lines import Fields, Line, filled, hashed, usual
from pca_cli.tables.sources.reasons import Aside, Reason
from pca_cli.tables.sources.source import Request

_NEARLY_ALL = 0.9  # allows for a few short rows, or rare levels


@dataclass(frozen=True)
class TableStart:
    names: Fields | None
    width: int
    header: Line | None
    data_at: int  # an index into the lines
    numeric: tuple[int, ...]  # of the columns that were looked at, those that hold numbers
    repeats: tuple[Fields, ...]  # the header and its units, where no row of data could be the same
    aside: Aside
    header_place: str
    notes: tuple[str, ...]


def find_start(lines: Sequence[Line], request: Request, name: str, unit: str, spaced: bool = False) -> TableStart:
    """`spaced` says that spaces separate the fields, so that prose can have the table's width by chance."""
    if not any(filled(line.fields) for line in lines):
        after = f" after --skip-rows {request.spec.skip_rows}" if request.spec.skip_rows else ""
        raise DataError(f"{name} is empty{after}.\nA table needs at least two rows of numbers.")
    top = _Top([line.fields for line in lines], Vocabulary(request.spec.na), spaced)
    first, given, notes = top.first_data(), request.spec.header, []
    at = None if given is False else top.holding(request.known, first)
    if at is None and given is not False:
        at = top.text_header(first, forced=bool(given), turning=request.turning)
        if at is None and first < len(lines) and (given or top.heads_columns(first)):
            at = first
            if not given:
                notes.append(
                    f"{name}: the numbers in {unit} {lines[at].number} are unlike the rows below, and were taken for "
                    "a header. If they are data, use --no-header."
                )
    if at is None:
        start = top.start_without_header(first, every_row=given is False)
        if given is None and start == first < len(lines) and top.might_head_columns(first):
            notes.append(
                f"{name}: {unit} {lines[first].number} is unlike the rows below, but was taken for data. "
                "If it names the columns, use --header."
            )
        names, width, repeats = None, top.width, []
    else:
        start = top.start_of_descriptions(at) if request.turning else top.start_below_units(at)
        names = top.names(at, max(start, at + 1))
        width = len(names)
        if spaced and top.numeric and width > top.width:
            notes.append(
                f"{name}: the header has {width} names and the rows have {top.width} fields, so a name may stand over "
                "the wrong column. Quote any name that holds a space."
            )
        distinct = top.count(at, WORD) or not top.numeric or top.heads_columns(at)
        repeats = [line.fields for line in lines[at : max(start, at + 1)] if filled(line.fields)] if distinct else []
    aside = defaultdict[Reason, list[int]](list)
    for i in range(start):
        if i != at:
            aside[top.reason(i, at)] += lines[i].span
    header, place = (None, "none") if at is None else (lines[at], f"{unit} {lines[at].number}")
    return TableStart(names, width, header, start, tuple(top.numeric), tuple(repeats), aside, place, tuple(notes))


class _Top(FirstLines):
    # The header

    def holding(self, known: Iterable[str], first: int) -> int | None:
        names = set(known)
        rows = range(min(first + 1, len(self.records))) if names else ()
        return next((i for i in rows if names <= set(map(str.strip, self.records[i]))), None)

    def text_header(self, first: int, forced: bool, turning: bool) -> int | None:
        """Of the run of text rows nearest above the data, the one with the most different names."""
        if not self.numeric:
            wide = [i for i in range(len(self.records)) if self.wide_enough(i)]
            at = next((i for i in wide if not self.comment(i)), None)
            if at is None or forced or not self._recurs(at):
                return at
            return next((i for i in wide if i == at - 1), None)
        run: list[int] = []
        for i in reversed(range(first)):
            if self.could_name(i) and not (run and self.comment(i)):
                run.insert(0, i)
            elif run:
                break
        if turning:  # the other rows of the run are classes, whose levels repeat
            return max(run, key=lambda i: len(set(self.records[i][1 - self.width :]) - {""}), default=None)
        return max(run, key=lambda i: min(len(set(self.records[i]) - {""}), self.width - 1), default=None)

    def _recurs(self, i: int) -> bool:
        """Whether a row in a table of text holds the levels of its columns, and not their names."""
        rows, cells, again = self.below(i, len(self.records)), [], 0
        for j in looked_at(len(self.records[i])):
            if 2 * len(levels := set(self.column(j, rows))) <= len(rows):
                cells.append(self.records[i][j].strip())
                again += cells[-1] in levels
        return again > len(cells) * (_NEARLY_ALL if len(set(cells)) == len(cells) else 0.5)

    def _numbers(self, i: int) -> tuple[np.ndarray, np.ndarray]:
        """Those of a row, and those of the rows below in the same columns."""
        columns = [j for j in self.numeric if j < FIRST_COLUMNS and self.cell(i, j)[0] == NUMBER]
        rows = [k for k in self.below(i) if self.records[k] != self.records[i] and self.count(k, NUMBER)]
        values = np.array([[self.cell(k, j)[1] for j in columns] for k in (i, *rows)])
        return values[0], values[1:]

    def heads_columns(self, i: int) -> bool:
        """Whether a row that is mostly numbers is a header: years, wavelengths or samples' numbers."""
        corner, labels = self.records[i][0].strip(), self.column(0, [k for k in self.below(i) if k in self.body])
        titled = 0 not in self.numeric and heads_row_names(corner) and corner not in labels
        odd = bool(self.count(i, WORD)) or (not corner and all(self.column(0, self.below(i))))
        return numeric_header.is_header(*self._numbers(i), odd_cell=odd, titled=titled)

    def might_head_columns(self, i: int) -> bool:
        return numeric_header.is_doubtful(*self._numbers(i))

    def names(self, at: int, start: int) -> Fields:
        names = list(self.records[at])
        first = names[0].lstrip()
        if self.comment(at) and (filled(names) > self.width or first.strip("# ")) and not first.startswith("# of "):
            names = [*filter(None, [first.lstrip("# ")]), *names[1:]]  # as numpy.savetxt writes it
        elif self.spaced and first.endswith(":") and len(names) == self.width + 1:
            names = names[1:]  # a caption, such as "Data:"
        rows = [i for i in range(start, len(self.records)) if filled(self.records[i])]
        rows = [i for i in rows if not hashed(self.records[i])] or rows
        body = [self.records[i] for i in rows]
        if self._has_row_names(len(names), rows):
            names.insert(0, "")
        width = max(filled(names), usual(map(len, body)))
        if usual(map(filled, body)) > len(names):
            width = len(names)  # the rows are too long, and reading them will say so
        return [*names, *[""] * width][:width]

    def _has_row_names(self, named: int, rows: list[int]) -> bool:
        """Whether the header is one field short, above a first column that could name the rows, as R writes it."""
        longer = [i for i in rows if len(self.records[i]) == named + 1]
        if not any(self.records[i][-1].strip() for i in longer):
            return False
        rows = [i for i in rows if filled(self.records[i]) > 1 and len(self.records[i]) != named] or rows
        firsts = self.column(0, longer)
        whole = not any(self.cell(i, 0)[1] % 1 > 0 for i in longer[:BODY_ROWS])
        short = sum(len(record) == named for record in self.records[rows[0] :])
        return len(longer) >= _NEARLY_ALL * (len(rows) + short) and len(set(firsts)) == len(firsts) and whole

    # The first row of data

    def start_below_units(self, at: int) -> int:
        start = at + 1
        for i in self.below(at, len(self.records)) if self.numeric else ():
            if self.comment(i):
                continue
            if not self.all_text(i) or self.is_sample(i):
                break
            start = i + 1
        return start

    def start_of_descriptions(self, at: int) -> int:
        """Under --transpose, full rows of text on either side of the header describe the samples."""
        start = at
        while start and self.all_text(start - 1) and all(self.records[start - 1][1:]) and self.wide_enough(start - 1):
            if len(self.records[start - 1]) != self.width or self.comment(start - 1):
                break
            start -= 1
        return start if start < at else at + 1

    def start_without_header(self, first: int, every_row: bool) -> int:
        start = first
        for i in reversed(range(first)):
            record = self.records[i]
            if not filled(record) or self.comment(i):
                continue
            gaps_only = len(record) >= self.width and self.cell(i, len(record) - 1)[0] == MISSING and 0 in self.numeric
            if self.count(i, WORD):
                row = self.wide_enough(i) and (every_row or not self.could_name(i))
            else:
                row = bool(self.count(i, NUMBER) or gaps_only or self.wide_enough(i)) and not self.size_line(i)
            if not row:
                break
            start = i
        return start
