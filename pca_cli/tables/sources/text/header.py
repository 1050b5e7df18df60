"""Where the data begins in a file's first records, and what its columns are called."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from pca_cli.tables.cells.numbers import MISSING, NUMBER, WORD, Vocabulary, rough_value
from pca_cli.tables.sources.text.separator import usual

Record = list[str]

_COLUMNS, _BODY_ROWS = 60, 30  # of the sample that are looked at


@dataclass(frozen=True)
class Heading:
    names: Record | None
    width: int
    header_at: int | None  # indices into the records
    data_at: int
    numeric: bool = False  # the names are numbers, such as years


def filled(record: Record) -> int:
    """The number of fields, up to the last that holds something."""
    count = len(record)
    while count and not record[count - 1].strip():
        count -= 1
    return count


def is_comment(record: Record) -> bool:
    first = record[0].lstrip() if record else ""
    return first.startswith("#") and not (first[1:2].isalnum() and len(record) > 1)


def find_heading(records: list[Record], header: bool | None, words: Vocabulary, known: Collection[str]) -> Heading:
    """`header` overrides the guess. A record that holds all the `known` names is the header."""
    sample = _Sample(records, words)
    if not sample.body:
        return Heading(None, 0, None, len(records))
    first = sample.first_data()
    named = (i for i in range(min(first + 1, len(records))) if set(known) <= set(map(str.strip, records[i])))
    header_at = next(named, None) if known and header is not False else None
    numeric = False
    if header_at is None and header is not False:
        header_at = sample.text_header(first)
        if header_at is None and first < len(records) and (header or sample.heads_columns(first)):
            header_at, numeric = first, not header
    if header_at is None:
        start = first
        while start and (sample.plain(start - 1) or (header is False and sample.wide_enough(start - 1))):
            start -= 1
        return Heading(None, sample.width, None, start)
    start = header_at + 1
    for i in range(start, first):
        if sample.titles(i):  # a row of units
            start = i + 1
    names = list(records[header_at])
    if is_comment(names) and (filled(names) > sample.width or names[0].strip("# ")):
        names = [*filter(None, [names[0].lstrip("# ")]), *names[1:]]  # as numpy.savetxt writes it
    body = [record for record in records[start:] if filled(record)]
    if _has_row_names(names, body):
        names.insert(0, "")
    width = max(filled(names), usual(map(len, body)))
    if usual(map(filled, body)) > len(names):
        width = len(names)  # the rows are too long, and reading them will say so
    return Heading([*names, *[""] * width][:width], width, header_at, start, numeric)


def _has_row_names(names: Record, body: list[Record]) -> bool:
    """Whether the header is one field short, above a first column that could name the rows, as R writes it."""
    longer = [record for record in body if len(record) == len(names) + 1]
    firsts = [record[0] for record in longer]
    return (
        len(longer) >= 0.9 * len(body)
        and any(record[-1].strip() for record in longer)
        and len(set(firsts)) == len(firsts)
        and not any((rough_value(cell) or 0) % 1 for cell in firsts)
    )


class _Sample:
    """The first records, judged by the columns that hold numbers further down."""

    def __init__(self, records: list[Record], words: Vocabulary) -> None:
        self.records, self.kind = records, cache(words.kind)
        self.body = [record for record in records if filled(record) and not is_comment(record)]
        with_numbers = [record for record in self.body[-_BODY_ROWS:] if self._has_number(record)]
        self.body = with_numbers or self.body
        self.width = usual(map(len, self.body))
        self.numeric = [j for j in self._columns(self.width) if self._mostly_numbers(j)]

    @staticmethod
    def _columns(width: int) -> Sequence[int]:
        return sorted({*range(min(width, _COLUMNS)), *range(max(width - 10, 0), width)})

    def _has_number(self, record: Record) -> bool:
        return any(self.kind(record[j]) == NUMBER for j in self._columns(len(record)))

    def _mostly_numbers(self, j: int) -> bool:
        kinds = [self.kind(record[j]) for record in self.body if len(record) > j]
        return kinds.count(NUMBER) >= max(kinds.count(WORD), 1)

    def _count(self, i: int, kind: int) -> int:
        record = self.records[i]
        return sum(self.kind(record[j]) == kind for j in self.numeric if j < len(record))

    def wide_enough(self, i: int) -> bool:
        """Not a title, which fills a cell or two even where separators pad it."""
        record = self.records[i]
        cells = sum(map(bool, map(str.strip, record)))
        if is_comment(record):
            return filled(record) - (not record[0].strip("# ")) == self.width > 1 and "" not in record
        enough = cells > 1 or self.width == 1 or (self.width == 2 and filled(record) == 2)
        return enough and (2 * filled(record) > self.width or filled(record) >= usual(map(filled, self.body)) - 1)

    def titles(self, i: int) -> bool:
        """Text above numbers, as in a header or a row of units."""
        record = self.records[i]
        above = self._count(i, WORD) or (0 < len(record) == self.width - 1 and self.kind(record[-1]) == WORD)
        return bool(above) and not is_comment(record) and not self._count(i, NUMBER)

    def plain(self, i: int) -> bool:
        """A blank line, or a row of data that is short or all missing."""
        record = self.records[i]
        if not filled(record) or is_comment(record):
            return not filled(record)
        gaps_only = len(record) >= self.width and self.kind(record[-1]) == MISSING and 0 in self.numeric
        return not self._count(i, WORD) and bool(self._count(i, NUMBER) or gaps_only or self.wide_enough(i))

    def first_data(self) -> int:
        """The first record of full width that is mostly numbers where the others are."""
        for i, record in enumerate(self.records):
            full = len(record) >= self.width and not is_comment(record)
            numbers = self._count(i, NUMBER) if full else 0
            # "Rows,150,,," pads a line of a title block to full width, and a header follows it.
            if numbers > self._count(i, WORD) and (self.wide_enough(i) or not any(map(self._header, self._below(i)))):
                return i
        return len(self.records)

    def _below(self, i: int) -> range:
        return range(i + 1, min(i + 20, len(self.records)))

    def _header(self, i: int) -> bool:
        return self.wide_enough(i) and (self.titles(i) or self._count(i, WORD) > 0 or not self.numeric)

    def text_header(self, first: int) -> int | None:
        """Of the run of text rows nearest above the data, the one with the most different names."""
        run: list[int] = []
        for i in reversed(range(first)):
            record = self.records[i]
            if self._header(i) and not (run and is_comment(record)):
                run.insert(0, i)
            elif is_comment(record) or (run and self.numeric):
                break
        if not self.numeric:
            return run[0] if run else None
        return max(run, key=lambda i: min(len(set(self.records[i]) - {""}), self.width - 1), default=None)

    def _numbers(self, record: Record) -> dict[int, float]:
        values = {j: rough_value(record[j]) for j in self.numeric if j < min(len(record), _COLUMNS)}
        return {j: value for j, value in values.items() if value is not None}

    def heads_columns(self, i: int) -> bool:
        """Whether a row that is mostly numbers is a header: years, wavelengths or 0, 1, 2 above unlike rows."""
        record = self.records[i]
        row = self._numbers(record)
        below = [self._numbers(other) for other in self.records[i + 1 : i + 1 + _BODY_ROWS] if filled(other)]
        values = list(row.values())
        if len(values) < 2 or not below:
            return False
        whole = not any(value % 1 for value in values)
        far = 2 * sum(_far(row[j], [other[j] for other in below if j in other]) for j in row) > len(row)
        corner = not record[0].strip() and all(other[0].strip() for other in self.records[i + 1 :] if filled(other))
        if (self._count(i, WORD) or corner) and (far or (whole and _ordered(values))):
            return True
        # "Temperature, 900, 902 …" with a name that is a number, or "…, 1900, 2000, 2010" before a summary.
        test = _even if _even(values) else _ordered
        if not test(values) or 4 * sum(test(list(other.values())) for other in below) > len(below) > 3 * far:
            return test is _even and far and whole and len(values) > 2 and len(below) > 2
        fractions = sum(any(value % 1 for value in other.values()) for other in below)
        unlike = whole and len(below) >= 5 and fractions == len(below)
        if len(values) == 2:
            return values[1] - values[0] == 1 and (unlike or far) and len(below) >= 5
        return len(values) >= (6 if test is _even else 10) or (far and len(below) > 2) or (unlike and test is _even)


def _ordered(values: Sequence[float]) -> bool:
    steps = [b - a for a, b in pairwise(values)]
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def _even(values: Sequence[float]) -> bool:
    steps = [abs(b - a) for a, b in pairwise(values)]
    return _ordered(values) and max(steps) <= 1.05 * min(steps)


def _far(value: float, column: Sequence[float]) -> bool:
    low, high = min(column, default=value), max(column, default=value)
    return len(column) > 1 and not low - 3 * (high - low) <= value <= high + 3 * (high - low)
