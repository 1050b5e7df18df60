"""The lines below the header: which are rows, and which are comments, the header again, or notes at the end."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import NUMBER, WORD, Vocabulary
from pca_cli.tables.sources.header import TableStart
from pca_cli.tables.sources.lines import Fields, Line, emptiness, filled, hashed
from pca_cli.tables.sources.reasons import Aside, Reason
from pca_cli.tables.sources.source import Request

_FOOTNOTE = re.compile(r"(?i)\s*(?:(?:data )?(?:sources?|notes?|footnotes?|quelle|fuente|last updated?) ?:|©|\*+\.? )")


class Body:
    def __init__(self, start: TableStart, request: Request, name: str, unit: str) -> None:
        self._start, self._name, self._unit = start, name, unit
        self._words, self._empty_ends = Vocabulary(request.spec.na), request.empty_ends
        self._repeats = [_bare(fields) for fields in start.repeats]
        self._firsts = {fields[0] for fields in self._repeats if fields}

    def sift(self, lines: Sequence[Line], last: bool, lenient: bool = False) -> tuple[list[Line], Aside]:
        """The rows, and the other lines. These lines end in a row, or else they are the `last` of the file."""
        rows, aside = list[Line](), defaultdict[Reason, list[int]](list)
        end = self._end_of_data(lines) if last else len(lines)
        for line in lines[:end]:
            fields = line.fields
            if self._start.header and line.span == self._start.header.span:
                continue
            if not fields:
                aside[Reason.BLANK] += line.span
            elif self._repeated(fields):
                while rows and not filled(rows[-1].fields) and not self._empty_ends:
                    aside[Reason.EMPTY] += rows.pop().span
                if rows and not lenient and self._is_title(rows):
                    raise self._second_table(rows[-1], line)
                aside[Reason.HEADER_AGAIN] += line.span
            elif self._comment(fields):
                aside[Reason.COMMENT] += line.span
            else:
                rows.append(line)
        for line in lines[end:]:
            other = Reason.HEADER_AGAIN if self._repeated(line.fields) else Reason.FOOTNOTE
            aside[emptiness(line.fields) or other] += line.span
        return rows, {reason: sorted(numbers) for reason, numbers in aside.items()}

    def unsettled(self, fields: Fields) -> bool:
        """Whether this is a row only if another row comes after it."""
        if not filled(fields):
            return not (fields and self._empty_ends)
        tests = self._repeated, self._comment, self._lone_word, self._prose, self._stray_words
        return any(test(fields) for test in tests)

    def _end_of_data(self, lines: Sequence[Line]) -> int:
        end = len(lines)
        while end and self.unsettled(lines[end - 1].fields):
            end -= 1
        # A name with empty cells straight after the rows has their shape, and is one of them.
        while end < len(lines) and self._shaped(lines[end].fields):
            end += 1
        return end

    def _repeated(self, fields: Fields) -> bool:
        return bool(fields) and _bare(fields[:1], whole=True)[0] in self._firsts and _bare(fields) in self._repeats

    def _comment(self, fields: Fields) -> bool:
        """A line that starts with #, and has neither the rows' width nor a name such as #12."""
        width = self._start.width
        if not hashed(fields):
            return False
        if filled(fields) <= width <= len(fields):
            return filled(fields) == 1 and 0 in self._start.numeric and self._lone_word(fields)
        return not (fields[0].lstrip()[1:2].isalnum() and len(fields) > 1)

    def _lone_word(self, fields: Fields) -> bool:
        if len(cells := _written(fields)) != 1 or not (self._start.numeric or self._start.width > 1):
            return False
        return bool(self._words.read_roughly(list(cells.values()))[1][0] == WORD)

    def _stray_words(self, fields: Fields) -> bool:
        """Words, and no number, in some of the numbers' columns, in a row that is not filled like the others."""
        cells = [fields[j] for j in self._start.numeric if j < len(fields)]
        if filled(fields) == self._start.width or not cells:
            return False
        kinds = self._words.read_roughly(cells)[1]
        return WORD in kinds and NUMBER not in kinds

    def _prose(self, fields: Fields) -> bool:
        """A note by its first word, or a sentence that its own commas have split."""
        width, header = self._start.width, self._start.header
        first = next((field for field in fields if field.strip()), "")
        if _FOOTNOTE.match(first) and (":" in first or filled(fields) != width):
            return bool(self._start.numeric) or filled(fields) != width
        clauses = fields[1 : filled(fields)]
        if clauses and all(clause.startswith(" ") for clause in clauses) and " " in first.strip():
            padded = header is None or any(name.startswith(" ") for name in header.fields)
            if not padded and self._start.numeric and WORD in self._words.read_roughly(clauses[-1:])[1]:
                return self._start.numeric[-1] >= len(clauses) or len(fields) != width
        return not filled(fields) <= width <= len(fields) and self._stray_words(fields)

    def _shaped(self, fields: Fields) -> bool:
        """Whether a line with no number is still like a row: of full width, and with a name where names belong."""
        cells, start = _written(fields), self._start
        named = bool(cells) and (min(cells) not in start.numeric or len(cells) > 1 or start.width == 1)
        return named and len(fields) >= start.width and not (self._prose(fields) or self._repeated(fields))

    def _is_title(self, rows: list[Line]) -> bool:
        """Whether the last of these, which stands before the header again, is no row."""
        last = rows[-1]
        if not (self._lone_word(last.fields) or self._prose(last.fields)):
            return False
        attached = len(rows) > 1 and rows[-2].span.stop == last.number and filled(rows[-2].fields)
        return not (attached and self._shaped(last.fields) and " " not in last.fields[0].strip())

    def _second_table(self, title: Line, header: Line) -> DataError:
        unit, text = self._unit, "".join(title.fields).strip()[:60]
        return DataError(
            f'{self._name}, {unit} {header.number}: a second table starts here, under "{text}".\n'
            f"Save each table in a file of its own. If they are one table, delete {unit} {title.number}."
        )


def _written(fields: Fields) -> dict[int, str]:
    """Up to two cells that hold something, by position."""
    return dict(islice(((j, field) for j, field in enumerate(fields) if field.strip()), 2))


def _bare(fields: Fields, whole: bool = False) -> Fields:
    """Without padding, or the byte order mark that each of several joined files has."""
    cells = [field.strip('\ufeff" \t') for field in fields]
    return cells if whole else cells[: filled(cells)]
