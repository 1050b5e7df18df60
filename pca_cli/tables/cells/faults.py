"""What to say of cells that are not the numbers they should be."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from pca_cli.errors import DataError
from pca_cli.tables.spec import Mark
from pca_cli.wording import listed

_MOST_SPELLINGS = 12  # for one command. More are no codes, but free text or numbers with units
_LONGEST_QUOTE = 60  # characters


@dataclass(frozen=True)
class BadCell:
    place: str
    text: str
    hint: str = ""  # where the whole row is suspect


class BadCells:
    """All that a pass meets, so that one message gives one command for them all."""

    def __init__(self) -> None:
        self.word: BadCell | None = None  # the first
        self.foreign: DataError | None = None  # the first number with the wrong decimal mark
        self._spellings: dict[str, dict[str, None]] = {}

    def __bool__(self) -> bool:
        return bool(self.word or self.foreign)

    def add(self, column: str, cells: pl.Series) -> None:
        spellings = self._spellings.setdefault(column, {})
        if len(spellings) <= _MOST_SPELLINGS:
            found = cells.str.strip_chars().unique(maintain_order=True).head(_MOST_SPELLINGS + 1)
            spellings.update(dict.fromkeys(found.to_list()))

    def error(self, excludable: Sequence[str]) -> DataError:
        """A word comes first, since no decimal mark would mend it."""
        if not (cell := self.word):
            assert self.foreign
            return self.foreign
        columns = list(self._spellings)
        texts = list(dict.fromkeys([cell.text, *(text for found in self._spellings.values() for text in found)]))
        message, one = f'{cell.place}: "{_short(cell.text)}" is not a number.', len(texts) == 1
        if not one:
            others = ", ".join(f'"{_short(text)}"' for text in texts[1:_MOST_SPELLINGS])
            where = f" (columns {listed(columns, 5)})" if len(columns) > 1 else ""
            more = " and more" if len(texts) > _MOST_SPELLINGS else ""
            message += f" Nor {'is' if len(texts) == 2 else 'are'} {others}{more}{where}."
        ways = ["Fix the cell" if one else "Fix the cells"]
        if len(texts) <= _MOST_SPELLINGS and all(text == _short(text) for text in texts):
            options = " ".join(f"--na {shlex.quote(text)}" for text in texts)
            ways.append(f"count {'it' if one else 'them'} as missing with {options}")
        if len(columns) <= _MOST_SPELLINGS and set(columns) < set(excludable):
            ways.append(f"use --exclude {shlex.quote(','.join(columns))}")
        advice = f"{', '.join(ways[:-1])}, or {ways[-1]}." if len(ways) > 1 else f"{ways[0]}."
        return DataError(f"{message}\n{advice} {cell.hint}".rstrip())


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


def wrong_mark(place: str, text: str, mark: Mark | None, given: bool) -> DataError:
    if mark is None:
        return DataError(
            f'{place}: "{text}" could be either of two numbers, and nothing in the file settles which.\n'
            "Name the decimal mark with --decimal . or --decimal ,"
        )
    start = f'{place}: "{text}" is not a number with the decimal {"point" if mark == "." else "comma"} that'
    if given:
        return DataError(f"{start} --decimal names.\nFix the cell, or name the other mark.")
    return DataError(f"{start} other cells have.\nWrite all the numbers with one mark.")
