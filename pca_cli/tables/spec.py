"""The options for reading a table, choosing its parts, and writing rows."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pca_cli.errors import UsageError

Mark = Literal[".", ","]

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
STDIO = "-"
NONE = "none"  # as a list of columns or rows
IRIS = "iris.csv"
FORMULA = r"(?s)^\s*(?:=|[-+@].*[(|!])"  # a text cell that a spreadsheet would run


@dataclass(frozen=True)
class ReadSpec:
    """Each overrides what would otherwise be worked out from the file."""

    sep: str | None = None
    decimal: Mark | None = None
    header: bool | None = None
    skip_rows: int = 0
    encoding: str | None = None
    na: tuple[str, ...] = ()
    sheet: str | None = None

    def __post_init__(self) -> None:
        sep = self.separator
        if sep is not None and (len(sep.encode()) != 1 or sep in '"\r\n.' or sep.isdigit()):
            raise UsageError(f"--sep takes one ASCII character, or {', '.join(SEPARATORS)}; not {self.sep!r}.")
        if self.decimal not in (None, ".", ","):
            raise UsageError(f"--decimal takes . or , and not {self.decimal!r}.")
        if self.skip_rows < 0:
            raise UsageError(f"--skip-rows must be 0 or more, not {self.skip_rows}.")
        try:
            codecs.decode(b"", self.encoding or "utf-8").encode()
        except (LookupError, AttributeError, TypeError):
            raise UsageError(f"--encoding {self.encoding} is unknown. Try utf-8, cp1252 or utf-16.") from None

    @property
    def separator(self) -> str | None:
        return None if self.sep is None else {**SEPARATORS, "\\t": "\t"}.get(self.sep, self.sep)


@dataclass(frozen=True)
class SelectSpec:
    """Lists hold names, globs, positions and ranges, separated by commas."""

    columns: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    label: str | None = None
    supplementary: tuple[str, ...] = ()
    weights: str | None = None
    transpose: bool = False
    exclude_rows: tuple[str, ...] = ()
    samples: str | None = None
    categorical: tuple[str, ...] = ()
    matrix: bool | None = None  # None stops at a table that looks like a covariance or correlation matrix


@dataclass(frozen=True)
class Input:
    """Paths, arrays or frames, and how to read them."""

    data: Sequence[Any]
    reading: ReadSpec = ReadSpec()
    select: SelectSpec = SelectSpec()


@dataclass(frozen=True)
class WriteSpec:
    keep: tuple[str, ...] = ()
    raw_text: bool = False
