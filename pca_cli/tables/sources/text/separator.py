"""Which character separates a file's fields."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from pca_cli.tables.cells.numbers import NUMBER, WORD, Vocabulary
from pca_cli.tables.sources.lines import Fields, usual
from pca_cli.tables.sources.text.records import Block, Dialect, single_spaced, split
from pca_cli.tables.spec import SEPARATORS

_LINES, _FIELDS = 40, 60  # of the sample that vote: the last lines, since titles come first
_AS_EVEN = 0.1  # shares of equal rows that differ by no more are a tie, so that a few short rows decide nothing


def declared(line: str) -> str | None:
    """Excel's `sep=;` line."""
    match = re.fullmatch(r'"?sep=([ -~\t])"?[,;]*', line, re.IGNORECASE)
    return match[1] if match else None


def plain_dialect(lines: Sequence[str], separator: str) -> Dialect:
    """With the width that most lines have if their quotes mean nothing."""
    counter = Dialect(separator, 0)
    return Dialect(separator, usual(len(counter.plain(line)) for line in lines[-_LINES:] if line.strip()))


def find_separator(lines: Sequence[str]) -> str:
    """The one that gives rows of equal length, then the most text in numbers, then the first of tab ; | , space."""
    lines = [line for line in lines if line.strip()]
    lines = list(dropwhile(lambda line: line.startswith("#"), lines)) or lines
    present = [sep for sep in SEPARATORS.values() if any(sep in line.strip(" ") for line in lines)]
    rows = {sep: found for sep in present if _splits(found := _rows(lines, sep))}
    if len(rows) < 2:
        return next(iter(rows), ",")
    cells = {sep: [cell.strip() for row in rows[sep] if len(row) > 1 for cell in row[:_FIELDS]] for sep in rows}
    distinct = list({cell for some in cells.values() for cell in some})
    kind = dict(zip(distinct, Vocabulary().read_roughly(distinct)[1].tolist(), strict=True))
    in_numbers = {sep: sum(len(cell) for cell in cells[sep] if kind[cell] == NUMBER) for sep in rows}
    # Text holds spaces, so they separate only where they leave no other separator behind in it.
    left_behind = sum(kind[cell] == WORD and bool(re.search("[,;|]", cell)) for cell in cells.get(" ", ()))
    if " " in rows and 2 * left_behind > len(rows[" "]) and max(in_numbers[sep] for sep in rows if sep != " ") > 0:
        del rows[" "]
    even = {sep: _evenness(rows[sep]) for sep in [sep for sep in rows if in_numbers[sep]] or rows}
    best = [sep for sep in even if even[sep] >= max(even.values()) - _AS_EVEN]
    if " " in best and "\t" in best:
        best.remove(" ")
    return max(best, key=in_numbers.__getitem__)


def _rows(lines: Sequence[str], sep: str) -> list[Fields]:
    """The last records. Titles and notes, which seldom hold a digit, have no say."""
    # A quoted field may span lines, so with quotes the reading starts from the top.
    data = "\n".join([*(lines if any('"' in line for line in lines) else lines[-_LINES:]), ""]).encode()
    block = Block(single_spaced(data) if sep == " " else data, range(len(lines)))
    rows = [line.fields for line in split(block, plain_dialect(lines, sep))][-_LINES:]
    with_digits = [row for row in rows if any(re.search("[0-9]", cell) for cell in row)]
    return with_digits if len(with_digits) > 1 else rows


def _splits(rows: list[Fields]) -> bool:
    return 2 * sum(len(row) > 1 for row in rows) >= len(rows) > 0


def _evenness(rows: list[Fields]) -> float:
    width = usual(len(row) for row in rows if len(row) > 1)
    return sum(len(row) == width for row in rows) / len(rows)
