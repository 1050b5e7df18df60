"""The options for reading a table, choosing its parts, and writing rows."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pca_cli.errors import UsageError
from pca_cli.options import NO_ITEM, NO_ITEMS, OUTPUT, READING, SELECTING, Help, Item, Items, Options

Mark = Literal[".", ","]

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
STDIO = "-"
NONE = "none"  # as a list of columns or rows
IRIS = "iris.csv"
FORMULA = r"(?s)^\s*(?:=|[-+@].*[(|!])"  # a text cell that a spreadsheet would run


@dataclass(frozen=True, kw_only=True)
class ReadSpec(Options):
    """Each overrides what would otherwise be worked out from the file."""

    sep: Annotated[str | None, Help(READING, "CHAR", "The separator: one character, tab or space.")] = None
    decimal: Annotated[Mark | None, Help(READING, "MARK", "The decimal mark: . or ,")] = None
    header: Annotated[
        bool | None, Help(READING, None, "Whether the first row names the columns.", "--header/--no-header")
    ] = None
    skip_rows: Annotated[int, Help(READING, "N", "Skip the first N lines.", least=0)] = 0
    encoding: Annotated[str | None, Help(READING, "NAME", "The text encoding, such as cp1252.")] = None
    na: Annotated[Items, Help(READING, "TOKEN", "Also count this cell as missing, or none. May be repeated.")] = (
        NO_ITEMS
    )
    sheet: Annotated[Item, Help(READING, "NAME", "The workbook's sheet, by name or position.")] = NO_ITEM

    def check(self) -> None:
        sep = self.separator
        if sep is not None and (len(sep.encode()) != 1 or sep in '"\r\n.' or sep.isdigit()):
            raise UsageError(f"--sep takes one ASCII character, or {', '.join(SEPARATORS)}; not {self.sep!r}.")
        try:
            codecs.decode(b"", self.encoding or "utf-8").encode()
        except (LookupError, AttributeError, TypeError):
            raise UsageError(f"--encoding {self.encoding} is unknown. Try utf-8, cp1252 or utf-16.") from None

    @property
    def separator(self) -> str | None:
        return None if self.sep is None else {**SEPARATORS, "\\t": "\t"}.get(self.sep, self.sep)


@dataclass(frozen=True, kw_only=True)
class SelectSpec(Options):
    """Lists hold names, globs, positions and ranges, separated by commas."""

    columns: Annotated[
        Items, Help(SELECTING, "COLS", "Fit only these: names, globs, positions, 2-14 or first:last.")
    ] = NO_ITEMS
    exclude: Annotated[Items, Help(SELECTING, "COLS", "Carry these columns, and do not fit them.")] = NO_ITEMS
    categorical: Annotated[Items, Help(SELECTING, "COLS", "Fit these as categories: FAMD, or MCA if all are.")] = (
        NO_ITEMS
    )
    label: Annotated[Item, Help(SELECTING, "COL", "Carry this column, and colour plots by it.")] = NO_ITEM
    supplementary: Annotated[Items, Help(SELECTING, "COLS", "Relate these to the components, and do not fit them.")] = (
        NO_ITEMS
    )
    weights: Annotated[Item, Help(SELECTING, "COL", "Weigh each row by this column.")] = NO_ITEM
    transpose: Annotated[bool, Help(SELECTING, None, "The file's columns are the samples.")] = False
    exclude_rows: Annotated[Items, Help(SELECTING, "ROWS", "Project these rows, and do not fit them.")] = NO_ITEMS
    samples: Annotated[Item, Help(SELECTING, "FILE", "Join more carried columns by row name.")] = NO_ITEM
    # None stops at a table that looks like one.
    matrix: Annotated[
        bool | None,
        Help(SELECTING, None, "Whether the file is itself a covariance or correlation matrix.", "--matrix/--no-matrix"),
    ] = None


@dataclass(frozen=True)
class Input:
    """Paths, arrays or frames, and how to read them."""

    data: Sequence[Any]
    reading: ReadSpec = ReadSpec()
    select: SelectSpec = SelectSpec()


@dataclass(frozen=True, kw_only=True)
class WriteSpec(Options):
    keep: Annotated[Items, Help(OUTPUT, "COLS", "Write only these carried columns, or none.")] = NO_ITEMS
    raw_text: Annotated[bool, Help(OUTPUT, None, "Put no apostrophe before spreadsheet formulas.")] = False
