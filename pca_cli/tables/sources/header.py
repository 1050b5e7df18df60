"""Where the data begins among a file's first lines, and what its columns are called."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import MISSING, NUMBER, WORD, Vocabulary
from pca_cli.tables.columns.naming import heads_row_names, pattern_of
from pca_cli.tables.sources import numeric_header
from pca_cli.tables.sources.reasons import Aside, Reason
from pca_cli.tables.sources.source import Request

Fields = list[str]

_FIRST_COLUMNS, _LAST_COLUMNS, _BODY_ROWS = 60, 10, 30  # that are looked at. More would only cost time
_TITLE_BLOCK = 20  # lines, within which a header may still follow a number in a title
_NEARLY_ALL = 0.9
# What laboratories write in place of a number.
_CENSORED = r"(?i)[<>≤≥].*[0-9].*|<? ?(?:n\.?[dq]\.?|b\.?d\.?l?\.?|l?lo[dq]|bql|trace|missing|absent)"
_UNITS_LABEL = r"(?i)\W*(?:units?|einheit|unités?|unidad(?:es)?|types?|string|text)\W*"


class Line(NamedTuple):
    """A record of the input, which may span lines."""

    span: range
    fields: Fields

    @property
    def number(self) -> int:
        return self.span.start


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


def usual(widths: Iterable[int]) -> int:
    """The commonest width, and the larger of a tie."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def filled(fields: Fields) -> int:
    """The number of fields, up to the last that holds something."""
    count = len(fields)
    while count and not fields[count - 1].strip():
        count -= 1
    return count


def hashed(fields: Fields) -> bool:
    return bool(fields) and fields[0].lstrip().startswith("#")


def emptiness(fields: Fields) -> Reason | None:
    return None if filled(fields) else Reason.EMPTY if fields else Reason.BLANK


def find_start(lines: Sequence[Line], request: Request, name: str, unit: str, spaced: bool = False) -> TableStart:
    """`spaced` says that spaces separate the fields, so that prose can have the table's width by chance."""
    if not any(filled(line.fields) for line in lines):
        after = f" after --skip-rows {request.spec.skip_rows}" if request.spec.skip_rows else ""
        raise DataError(f"{name} is empty{after}.\nA table needs at least two rows of numbers.")
    top, given, notes = (
        _Top([line.fields for line in lines], Vocabulary(request.spec.na), spaced),
        request.spec.header,
        [],
    )
    first = top.first_data()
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
        distinct = top.count(at, WORD) or not top.numeric or top.heads_columns(at)
        repeats = [line.fields for line in lines[at : max(start, at + 1)] if filled(line.fields)] if distinct else []
    aside = defaultdict[Reason, list[int]](list)
    for i in range(start):
        if i != at:
            aside[top.reason(i, at)] += lines[i].span
    header, place = (None, "none") if at is None else (lines[at], f"{unit} {lines[at].number}")
    return TableStart(names, width, header, start, tuple(top.numeric), tuple(repeats), aside, place, tuple(notes))


class _Top:
    """The first records, judged by the columns that hold numbers further down."""

    def __init__(self, records: list[Fields], words: Vocabulary, spaced: bool) -> None:
        self.records, self._words, self._spaced = records, words, spaced
        self._cells: dict[str, tuple[int, float]] = {}
        full = [i for i, record in enumerate(records) if filled(record)]
        body = [i for i in full if not hashed(records[i])]
        if len(body) < 2:  # the rows' own names start with #
            body = full
        self._read([*full[: 2 * _BODY_ROWS], *body[-_BODY_ROWS:]])
        self.body = [i for i in body[-_BODY_ROWS:] if self._has_number(i)] or body
        self.width = usual(len(records[i]) for i in self.body)
        self.numeric = [j for j in _looked_at(self.width) if self._mostly_numbers(j)]
        self._text = [j for j in _looked_at(self.width) if j not in self.numeric and any(self._column(j, self.body))]
        if not self.numeric:  # a number in a title says nothing of a table of text
            self.body, self.width = body, usual(len(records[i]) for i in body)
        self._usually_filled = usual(filled(records[i]) for i in self.body)

    # Cells

    def _read(self, rows: Iterable[int]) -> None:
        records = (self.records[i] for i in rows)
        cells = list({record[j] for record in records for j in _looked_at(len(record))} - self._cells.keys())
        self._learn(cells)

    def _learn(self, cells: list[str]) -> None:
        values, kinds = self._words.read_roughly(cells)
        self._cells.update(zip(cells, zip(kinds.tolist(), values.tolist(), strict=True), strict=True))

    def _cell(self, i: int, j: int) -> tuple[int, float]:
        cell = self.records[i][j] if j < len(self.records[i]) else ""
        if cell not in self._cells:
            self._read(range(i, min(i + _BODY_ROWS, len(self.records))))
        if cell not in self._cells:
            self._learn([cell])
        return self._cells[cell]

    def _column(self, j: int, rows: Iterable[int]) -> list[str]:
        return [self.records[i][j].strip() for i in rows if j < len(self.records[i])]

    def _has_number(self, i: int) -> bool:
        return any(self._cell(i, j)[0] == NUMBER for j in _looked_at(len(self.records[i])))

    def _mostly_numbers(self, j: int) -> bool:
        kinds = [self._cell(i, j)[0] for i in self.body]
        return kinds.count(NUMBER) >= max(kinds.count(WORD), 1)

    def count(self, i: int, kind: int) -> int:
        """Cells of this kind where numbers belong."""
        return sum(self._cell(i, j)[0] == kind for j in self.numeric if j < len(self.records[i]))

    def _words_for_numbers(self, i: int) -> list[str]:
        return [self.records[i][j].strip() for j in self.numeric if self._cell(i, j)[0] == WORD]

    def _below(self, i: int, most: int = _BODY_ROWS) -> list[int]:
        return [k for k in range(i + 1, min(i + 1 + most, len(self.records))) if filled(self.records[k])]

    # Rows

    def _comment(self, i: int) -> bool:
        """A line that starts with #, unless it has the shape of the rows and the header is not still to come."""
        record = self.records[i]
        if not hashed(record) or (record[0].lstrip()[1:2].isalnum() and len(record) > 1):
            return False
        shaped = len(record) == self.width and 0 not in self.numeric and self.count(i, NUMBER) > self.count(i, WORD)
        if not shaped:
            return True
        plain = (k for k in range(len(self.records)) if filled(self.records[k]) > 1 and not hashed(self.records[k]))
        first = next(plain, i)
        return first > i and self._all_text(first) and not self._is_sample(first)

    def _wide_enough(self, i: int) -> bool:
        """Not a title, which fills a cell or two even where separators pad it."""
        record, last = self.records[i], filled(self.records[i])
        if self._comment(i):
            bare = not record[0].strip("# ")
            named = last == self.width + bare or (last == self.width and (not self._spaced or self._numbered()))
            return named and self.width > 1 and "" not in record[:last]
        cells = sum(map(bool, map(str.strip, record)))
        enough = cells > 1 or (cells and self.width == 1) or (self.width == 2 and last == 2)
        return bool(enough) and (2 * last > self.width or last >= self._usually_filled - 1)

    def _numbered(self) -> bool:
        firsts = self._column(0, self.body)
        return all(map(str.isdigit, firsts)) and len(set(firsts)) == len(firsts)

    def _all_text(self, i: int) -> bool:
        """Text above numbers, as in a header or a row of units."""
        record = self.records[i]
        short_by_one = 0 < len(record) == self.width - 1 and self._cell(i, len(record) - 1)[0] == WORD
        return bool(self.count(i, WORD) or short_by_one) and not self.count(i, NUMBER)

    def _is_sample(self, i: int) -> bool:
        """Whether a row with words for numbers is still one of the rows, as `S0,ND,ND` is."""
        words, below = self._words_for_numbers(i), [k for k in self._below(i, len(self.records)) if k in self.body]
        if _censored(words):
            return True
        if any(set(words) & set(self._words_for_numbers(k)) for k in below if self.count(k, NUMBER)):
            return True
        labels = {j: cell for j in self._text for cell in self._column(j, [i]) if self._cell(i, j)[0] != MISSING}
        if not labels or any(re.fullmatch(_UNITS_LABEL, label) for label in labels.values()):
            return False
        rows = [k for k in below if self.count(k, NUMBER)]
        if any(pattern_of(label) in map(pattern_of, self._column(j, rows)) for j, label in labels.items()):
            return True
        # A name of its own, and one remark in every cell. Units are short, or hold signs.
        return len(set(words)) == 1 < len(words) and len(words[0]) > 3 and words[0].replace(" ", "").isalpha()

    def _size_line(self, i: int) -> bool:
        """The counts of rows and columns, as word vectors begin."""
        record = self.records[i]
        return i == 0 and len(record) == 2 < self.width and record[0].isdigit() and record[1] == str(self.width - 1)

    def first_data(self) -> int:
        """The first record of full width that is mostly numbers where the others are."""
        for i, record in enumerate(self.records if self.numeric else ()):
            if len(record) < self.width or self.count(i, NUMBER) <= self.count(i, WORD) or self._comment(i):
                continue
            # "Rows,150,,," pads a line of a title block to full width, and a header follows it.
            if self._wide_enough(i) or not any(map(self._could_name, self._below(i, _TITLE_BLOCK))):
                return i
        return len(self.records)

    def reason(self, i: int, header_at: int | None) -> Reason:
        if empty := emptiness(self.records[i]):
            return empty
        if self._comment(i):
            return Reason.COMMENT
        if header_at is not None and i > header_at:
            return Reason.UNITS
        return Reason.SIZE if self._size_line(i) else Reason.TITLE

    # The header

    def holding(self, known: Iterable[str], first: int) -> int | None:
        names = set(known)
        rows = range(min(first + 1, len(self.records))) if names else ()
        return next((i for i in rows if names <= set(map(str.strip, self.records[i]))), None)

    def _could_name(self, i: int) -> bool:
        if not self._wide_enough(i) or not self.numeric:
            return self._wide_enough(i)
        words = self._words_for_numbers(i)
        like_data = len(set(words)) < len(self.numeric) and _censored(words)
        return bool(words or self._all_text(i)) and not like_data

    def text_header(self, first: int, forced: bool, turning: bool) -> int | None:
        """Of the run of text rows nearest above the data, the one with the most different names."""
        if not self.numeric:
            wide = [i for i in range(len(self.records)) if self._wide_enough(i)]
            at = next((i for i in wide if not self._comment(i)), None)
            if at is None or forced or not self._recurs(at):
                return at
            return next((i for i in wide if i == at - 1), None)
        run: list[int] = []
        for i in reversed(range(first)):
            if self._could_name(i) and not (run and self._comment(i)):
                run.insert(0, i)
            elif run:
                break
        if turning:  # the other rows of the run are classes, whose levels repeat
            return max(run, key=lambda i: len(set(self.records[i][1 - self.width :]) - {""}), default=None)
        return max(run, key=lambda i: min(len(set(self.records[i]) - {""}), self.width - 1), default=None)

    def _recurs(self, i: int) -> bool:
        """Whether a row in a table of text holds the levels of its columns, and not their names."""
        rows, cells, again = self._below(i, len(self.records)), [], 0
        for j in _looked_at(len(self.records[i])):
            if 2 * len(levels := set(self._column(j, rows))) <= len(rows):
                cells.append(self.records[i][j].strip())
                again += cells[-1] in levels
        return again > len(cells) * (_NEARLY_ALL if len(set(cells)) == len(cells) else 0.5)

    def _numbers(self, i: int) -> tuple[np.ndarray, np.ndarray]:
        """Those of a row, and those of the rows below in the same columns."""
        columns = [j for j in self.numeric if j < _FIRST_COLUMNS and self._cell(i, j)[0] == NUMBER]
        rows = [k for k in self._below(i) if self.records[k] != self.records[i] and self.count(k, NUMBER)]
        values = np.array([[self._cell(k, j)[1] for j in columns] for k in (i, *rows)])
        return values[0], values[1:]

    def heads_columns(self, i: int) -> bool:
        """Whether a row that is mostly numbers is a header: years, wavelengths or samples' numbers."""
        corner, labels = self.records[i][0].strip(), self._column(0, [k for k in self._below(i) if k in self.body])
        titled = 0 not in self.numeric and heads_row_names(corner) and corner not in labels
        odd = bool(self.count(i, WORD)) or (not corner and all(self._column(0, self._below(i))))
        return numeric_header.is_header(*self._numbers(i), odd_cell=odd, titled=titled)

    def might_head_columns(self, i: int) -> bool:
        return numeric_header.is_doubtful(*self._numbers(i))

    def names(self, at: int, start: int) -> Fields:
        names = list(self.records[at])
        first = names[0].lstrip()
        if self._comment(at) and (filled(names) > self.width or first.strip("# ")) and not first.startswith("# of "):
            names = [*filter(None, [first.lstrip("# ")]), *names[1:]]  # as numpy.savetxt writes it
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
        firsts = self._column(0, longer)
        whole = not any(self._cell(i, 0)[1] % 1 > 0 for i in longer[:_BODY_ROWS])
        short = sum(len(record) == named for record in self.records[rows[0] :])
        return len(longer) >= _NEARLY_ALL * (len(rows) + short) and len(set(firsts)) == len(firsts) and whole

    # The first row of data

    def start_below_units(self, at: int) -> int:
        start = at + 1
        for i in self._below(at, len(self.records)) if self.numeric else ():
            if self._comment(i):
                continue
            if not self._all_text(i) or self._is_sample(i):
                break
            start = i + 1
        return start

    def start_of_descriptions(self, at: int) -> int:
        """Under --transpose, full rows of text on either side of the header describe the samples."""
        start = at
        while start and self._all_text(start - 1) and all(self.records[start - 1][1:]) and self._wide_enough(start - 1):
            if len(self.records[start - 1]) != self.width or self._comment(start - 1):
                break
            start -= 1
        return start if start < at else at + 1

    def start_without_header(self, first: int, every_row: bool) -> int:
        start = first
        for i in reversed(range(first)):
            record = self.records[i]
            if not filled(record) or self._comment(i):
                continue
            gaps_only = len(record) >= self.width and self._cell(i, len(record) - 1)[0] == MISSING and 0 in self.numeric
            if self.count(i, WORD):
                row = self._wide_enough(i) and (every_row or not self._could_name(i))
            else:
                row = bool(self.count(i, NUMBER) or gaps_only or self._wide_enough(i)) and not self._size_line(i)
            if not row:
                break
            start = i
        return start


def _censored(words: list[str]) -> bool:
    return bool(words) and all(re.fullmatch(_CENSORED, word) for word in words)


def _looked_at(width: int) -> Sequence[int]:
    if width <= _FIRST_COLUMNS + _LAST_COLUMNS:
        return range(width)
    return [*range(_FIRST_COLUMNS), *range(width - _LAST_COLUMNS, width)]
