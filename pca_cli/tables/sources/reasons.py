"""Why a line is neither the header nor a row of data."""

from collections.abc import Mapping, Sequence
from enum import StrEnum


class Reason(StrEnum):
    SKIPPED = "--skip-rows"
    DIALECT = "names the separator"
    BLANK = "blank"
    EMPTY = "empty, and outside the data"
    TITLE = "a title"
    SIZE = "the table's size"
    UNITS = "units"
    COMMENT = "a comment"
    HEADER_AGAIN = "the header again"
    FOOTNOTE = "a note below the table"


# These hold nothing, or the user asked for them to go, so no note names them.
UNREMARKABLE = (Reason.SKIPPED, Reason.DIALECT, Reason.BLANK, Reason.EMPTY)

Aside = Mapping[Reason, Sequence[int]]  # rising line numbers
