"""Which character separates a file's fields."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import dropwhile

from pca_cli.tables.cells.numbers import rough_value
from pca_cli.tables.spec import SEPARATORS

_LINES, _CHARACTERS = 40, 300  # of the sample that vote


def declared(line: str) -> str | None:
    """Excel's `sep=;` line."""
    match = re.fullmatch(r'"?sep=([ -~\t])"?[,;]*', line, re.IGNORECASE)
    return match[1] if match else None


def usual(widths: Iterable[int]) -> int:
    """The commonest width, and the larger of a tie."""
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def find_separator(lines: Sequence[str]) -> str:
    """The one that puts the most text into numbers. A tie goes to the first of tab ; | , and space."""
    lines = [line[:_CHARACTERS] for line in lines if line.strip()]
    lines = (list(dropwhile(lambda line: line.startswith("#"), lines)) or lines)[-_LINES:]
    present = [sep for sep in SEPARATORS.values() if any(sep in line.strip(" ") for line in lines)]
    if len(present) < 2:
        return present[0] if present and _splits(_records(lines, present[0])) else ","
    records = {sep: found for sep in present if _splits(found := _records(lines, sep))}
    # Text holds spaces, so they separate only where they leave no other separator behind in it.
    if " " in records and len(records) > 1 and ("\t" in records or _leftovers(records[" "])):
        del records[" "]
    return max(records, key=lambda sep: _in_numbers(records[sep]), default=",")


def _records(lines: Sequence[str], sep: str) -> list[list[str]]:
    tidy = (" ".join(line.split()) for line in lines) if sep == " " else lines
    return list(csv.reader((line + "\n" for line in tidy), delimiter=sep, skipinitialspace=True))


def _splits(records: list[list[str]]) -> bool:
    """Whether most records have several fields. Titles and notes, which hold no number, have no say."""
    data = [record for record in records if any(rough_value(cell) is not None for cell in record)]
    return 2 * sum(len(record) > 1 for record in data or records) >= len(data or records) > 0


def _in_numbers(records: list[list[str]]) -> int:
    return sum(len(cell.strip()) for row in records if len(row) > 1 for cell in row if rough_value(cell) is not None)


def _leftovers(records: list[list[str]]) -> bool:
    stray = (any(re.search("[,;|]", cell) and rough_value(cell) is None for cell in record) for record in records)
    return 2 * sum(stray) > len(records)
