"""A line of text or a row of a sheet, as its fields."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pca_cli.tables.sources.reasons import Reason

Fields = list[str]


class Line(NamedTuple):
    """A record of the input, which may span lines."""

    span: range
    fields: Fields

    @property
    def number(self) -> int:
        return self.span.start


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
