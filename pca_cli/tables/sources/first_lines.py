"""What each of a file's first lines looks like: a title, a comment, a row of text, or data."""

import re
from collections.abc import Iterable, Sequence

from pca_cli.tables.cells.numbers import MISSING, NUMBER, WORD, Vocabulary
from pca_cli.tables.columns.naming import pattern_of
from pca_cli.tables.sources.lines import Fields, emptiness, filled, hashed, usual
from pca_cli.tables.sources.reasons import Reason

FIRST_COLUMNS, _LAST_COLUMNS, BODY_ROWS = 60, 10, 30  # that are looked at. More would only cost time
_TITLE_BLOCK = 20  # lines, within which a header may still follow a number in a title
# What laboratories write in place of a number.
_CENSORED = r"(?i)[<>≤≥].*[0-9].*|<? ?(?:n\.?[dq]\.?|b\.?d\.?l?\.?|l?lo[dq]|bql|trace|missing|absent)"
_UNITS_LABEL = r"(?i)\W*(?:units?|einheit|unités?|unidad(?:es)?|types?|string|text)\W*"


class FirstLines:
    """The first records, judged by the columns that hold numbers further down."""

    def __init__(self, records: list[Fields], words: Vocabulary, spaced: bool) -> None:
        self.records, self._words, self.spaced = records, words, spaced
        self._cells: dict[str, tuple[int, float]] = {}
        full = [i for i, record in enumerate(records) if filled(record)]
        body = [i for i in full if not hashed(records[i])]
        if len(body) < 2:  # the rows' own names start with #
            body = full
        self._read([*full[: 2 * BODY_ROWS], *body[-BODY_ROWS:]])
        self.body = [i for i in body[-BODY_ROWS:] if self._has_number(i)] or body
        self.width = usual(len(records[i]) for i in self.body)
        self.numeric = [j for j in looked_at(self.width) if self._mostly_numbers(j)]
        self._text = [j for j in looked_at(self.width) if j not in self.numeric and any(self.column(j, self.body))]
        if not self.numeric:  # a number in a title says nothing of a table of text
            self.body, self.width = body, usual(len(records[i]) for i in body)
        self._usually_filled = usual(filled(records[i]) for i in self.body)

    # Cells

    def _read(self, rows: Iterable[int]) -> None:
        records = (self.records[i] for i in rows)
        cells = list({record[j] for record in records for j in looked_at(len(record))} - self._cells.keys())
        self._learn(cells)

    def _learn(self, cells: list[str]) -> None:
        values, kinds = self._words.read_roughly(cells)
        self._cells.update(zip(cells, zip(kinds.tolist(), values.tolist(), strict=True), strict=True))

    def cell(self, i: int, j: int) -> tuple[int, float]:
        cell = self.records[i][j] if j < len(self.records[i]) else ""
        if cell not in self._cells:
            self._read(range(i, min(i + BODY_ROWS, len(self.records))))
        if cell not in self._cells:
            self._learn([cell])
        return self._cells[cell]

    def column(self, j: int, rows: Iterable[int]) -> list[str]:
        return [self.records[i][j].strip() for i in rows if j < len(self.records[i])]

    def _has_number(self, i: int) -> bool:
        return any(self.cell(i, j)[0] == NUMBER for j in looked_at(len(self.records[i])))

    def _mostly_numbers(self, j: int) -> bool:
        kinds = [self.cell(i, j)[0] for i in self.body]
        return kinds.count(NUMBER) >= max(kinds.count(WORD), 1)

    def count(self, i: int, kind: int) -> int:
        """Cells of this kind where numbers belong."""
        return sum(self.cell(i, j)[0] == kind for j in self.numeric if j < len(self.records[i]))

    def words_for_numbers(self, i: int) -> list[str]:
        return [self.records[i][j].strip() for j in self.numeric if self.cell(i, j)[0] == WORD]

    def below(self, i: int, most: int = BODY_ROWS) -> list[int]:
        return [k for k in range(i + 1, min(i + 1 + most, len(self.records))) if filled(self.records[k])]

    # Rows

    def comment(self, i: int) -> bool:
        """A line that starts with #, unless it has the shape of the rows and the header is not still to come."""
        record = self.records[i]
        if not hashed(record) or (record[0].lstrip()[1:2].isalnum() and len(record) > 1):
            return False
        shaped = len(record) == self.width and 0 not in self.numeric and self.count(i, NUMBER) > self.count(i, WORD)
        if not shaped:
            return True
        plain = (k for k in range(len(self.records)) if filled(self.records[k]) > 1 and not hashed(self.records[k]))
        first = next(plain, i)
        return first > i and self.all_text(first) and not self.is_sample(first)

    def wide_enough(self, i: int) -> bool:
        """Not a title, which fills a cell or two even where separators pad it."""
        record, last = self.records[i], filled(self.records[i])
        if self.comment(i):
            bare = not record[0].strip("# ")
            named = last == self.width + bare or (last == self.width and (not self.spaced or self._numbered()))
            return named and self.width > 1 and "" not in record[:last]
        cells = sum(map(bool, map(str.strip, record)))
        enough = cells > 1 or (cells and self.width == 1) or (self.width == 2 and last == 2)
        return bool(enough) and (2 * last > self.width or last >= self._usually_filled - 1)

    def _numbered(self) -> bool:
        firsts = self.column(0, self.body)
        return all(map(str.isdigit, firsts)) and len(set(firsts)) == len(firsts)

    def all_text(self, i: int) -> bool:
        """Text above numbers, as in a header or a row of units."""
        record = self.records[i]
        short_by_one = 0 < len(record) == self.width - 1 and self.cell(i, len(record) - 1)[0] == WORD
        return bool(self.count(i, WORD) or short_by_one) and not self.count(i, NUMBER)

    def is_sample(self, i: int) -> bool:
        """Whether a row with words for numbers is still one of the rows, as `S0,ND,ND` is."""
        words, below = self.words_for_numbers(i), [k for k in self.below(i, len(self.records)) if k in self.body]
        if censored(words):
            return True
        if any(set(words) & set(self.words_for_numbers(k)) for k in below if self.count(k, NUMBER)):
            return True
        labels = {j: cell for j in self._text for cell in self.column(j, [i]) if self.cell(i, j)[0] != MISSING}
        if not labels or any(re.fullmatch(_UNITS_LABEL, label) for label in labels.values()):
            return False
        rows = [k for k in below if self.count(k, NUMBER)]
        if any(pattern_of(label) in map(pattern_of, self.column(j, rows)) for j, label in labels.items()):
            return True
        # A name of its own, and one remark in every cell. Units are short, or hold signs.
        return len(set(words)) == 1 < len(words) and len(words[0]) > 3 and words[0].replace(" ", "").isalpha()

    def size_line(self, i: int) -> bool:
        """The counts of rows and columns, as word vectors begin."""
        record = self.records[i]
        return i == 0 and len(record) == 2 < self.width and record[0].isdigit() and record[1] == str(self.width - 1)

    def first_data(self) -> int:
        """The first record of full width that is mostly numbers where the others are."""
        for i, record in enumerate(self.records if self.numeric else ()):
            if len(record) < self.width or self.count(i, NUMBER) <= self.count(i, WORD) or self.comment(i):
                continue
            # "Rows,150,,," pads a line of a title block to full width, and a header follows it.
            if self.wide_enough(i) or not any(map(self.could_name, self.below(i, _TITLE_BLOCK))):
                return i
        return len(self.records)

    def reason(self, i: int, header_at: int | None) -> Reason:
        if empty := emptiness(self.records[i]):
            return empty
        if self.comment(i):
            return Reason.COMMENT
        if header_at is not None and i > header_at:
            return Reason.UNITS
        return Reason.SIZE if self.size_line(i) else Reason.TITLE

    def could_name(self, i: int) -> bool:
        if not self.wide_enough(i) or not self.numeric:
            return self.wide_enough(i)
        words = self.words_for_numbers(i)
        like_data = len(set(words)) < len(self.numeric) and censored(words)
        return bool(words or self.all_text(i)) and not like_data


def censored(words: list[str]) -> bool:
    return bool(words) and all(re.fullmatch(_CENSORED, word) for word in words)


def looked_at(width: int) -> Sequence[int]:
    if width <= FIRST_COLUMNS + _LAST_COLUMNS:
        return range(width)
    return [*range(FIRST_COLUMNS), *range(width - _LAST_COLUMNS, width)]
