"""Cells as people write them: which are numbers, which are missing, and which are words."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pca_cli.tables.spec import Mark

Floats = NDArray[np.float64]
Kinds = NDArray[np.int8]

# TRUTH is TRUE or FALSE, with the value 1 or 0. From MISSING on, a cell has no value.
# FOREIGN is a number, but not under the file's decimal mark.
NUMBER, TRUTH, MISSING, WORD, FOREIGN = range(5)

MISSING_WORDS = (
    *("", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", "?", "-", "–", "—", "--", ".", "..", "\\n"),
    *("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"),
)

_MARKS: tuple[Mark, Mark] = (".", ",")
_TRUTHS = ("false", "true")

_PAD = "[ \t\u00a0\u202f\u2009]*"
_GROUP = "[ '’\u00a0\u202f\u2009]"
_SIGN = "[-+−–]"
_CURRENCY = r"(?:[$€£¥₹₩₽₺₪₫¢]|(?:US|R|A|C)\$|USD|EUR|GBP|CHF|kr|zł)"
_DRESS = "".join(sorted(set(_PAD + _SIGN + _CURRENCY + "'%")))  # whatever can stand around the digits
_EXPONENT = f"(?:[eE]{_SIGN}?[0-9]+|[dD][-+][0-9]+)?"
_DIGITS = {
    mark: f"(?:(?:[1-9][0-9]{{0,2}}(?:{groups}|(?:{_GROUP}[0-9]{{3}})+)|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    + _EXPONENT
    for mark, groups in [(".", "(?:,[0-9]{2})*(?:,[0-9]{3})+"), (",", "(?:[.][0-9]{3})+")]
}


def _cell(digits: str) -> str:
    unit = f"(?:{_PAD}(?:%|{_CURRENCY}))?"
    money = f"(?:{_CURRENCY}{_PAD})?"
    signed = f"(?:{_SIGN}{money}|{money}{_SIGN}?){digits}{unit}"
    accounted = f"{money}(?:[(]{money}{digits}{unit}[)]{unit}|{digits}-)"
    return f"^{_PAD}'?(?:{signed}|{accounted}){_PAD}$"


_NUMBER = {mark: _cell(digits) for mark, digits in _DIGITS.items()}
_NEGATIVE = f"^[^0-9]*[-−–(]|-{_PAD}$"
# Most text fails this at its first letter, which spares it the long patterns.
_NUMBER_LIKE = r"^(?:[^A-Za-z]|[RAC]\$|US|EUR|GBP|CHF|kr|zł)"


class Vocabulary:
    """Reads cells, with the user's own `--na` tokens beside the usual ones."""

    def __init__(self, na: Sequence[str] = ()) -> None:
        self.na = tuple(na)
        self.missing = frozenset(MISSING_WORDS) | {token.strip().lower() for token in na}
        self._codes = {mark: _codes(na, mark) for mark in _MARKS}

    def codes(self, mark: Mark | None) -> list[float]:
        """The `--na` tokens that are numbers, read as a cell would be. So -999 also means -999.0."""
        return self._codes[mark or "."]

    def read(self, cells: pl.Series, mark: Mark | None) -> tuple[Floats, Kinds]:
        """The values of text cells, NaN where there is none, and their kinds. With no mark, only whole numbers."""
        cells = cells.str.strip_chars()
        plain = cells if mark == "." else cells.str.replace(".", "x", literal=True)
        if mark == ",":
            plain = plain.str.replace(",", ".", literal=True)
        values = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
        kinds = np.full(len(cells), NUMBER, np.int8)
        if len(rest := np.flatnonzero(np.isnan(values))):
            odd = cells if len(rest) == len(cells) else cells.gather(rest)
            values[rest], kinds[rest] = self._read_odd(odd.fill_null(""), mark)
        kinds[self.blank(values, mark) & (kinds < MISSING)] = MISSING
        return values, kinds

    def read_column(self, cells: pl.Series, mark: Mark | None) -> tuple[Floats, Kinds]:
        """The same for a column of any type, and faster where most cells are words."""
        if cells.dtype.is_numeric():
            values = cells.cast(pl.Float64).to_numpy(writable=True)
            return values, self.blank(values, mark) * np.int8(MISSING)
        values, kinds = np.full(len(cells), np.nan), np.full(len(cells), WORD, np.int8)
        if cells.dtype.is_temporal():
            kinds[cells.is_null().to_numpy()] = MISSING
            return values, kinds
        cells = cells.cast(pl.String)
        doubtful = cells.str.contains(self._not_surely_a_word).fill_null(True)
        if (mask := doubtful.to_numpy()).any():
            values[mask], kinds[mask] = self.read(cells.filter(doubtful), mark)
        return values, kinds

    def read_roughly(self, cells: Sequence[str], mark: Mark = ".") -> tuple[Floats, Kinds]:
        """Each under `mark` or else the other, for working out a layout. The kinds are NUMBER, MISSING and WORD."""
        series = pl.Series(cells, dtype=pl.String)
        values, kinds = self.read(series, mark)
        if len(other := np.flatnonzero(kinds == FOREIGN)):
            values[other], kinds[other] = self.read(series.gather(other), "," if mark == "." else ".")
        kinds[kinds == TRUTH] = NUMBER
        return values, kinds

    def blank(self, values: Floats, mark: Mark | None) -> NDArray[np.bool_]:
        """Turn infinities and `--na` numbers into NaN, in place, and say where NaN stands."""
        gaps = ~np.isfinite(values)
        for code in self.codes(mark):
            gaps |= values == code
        values[gaps] = np.nan
        return gaps

    @cached_property
    def _longest(self) -> int:
        return max(len(word.encode()) for word in self.missing)

    @cached_property
    def _not_surely_a_word(self) -> str:
        spelt = (pl.escape_regex(word) for word in (*sorted(self.missing), *_TRUTHS) if not word or word[0].isalpha())
        return rf"{_NUMBER_LIKE}|^(?i:{'|'.join(spelt)})\s*$"

    def _read_odd(self, cells: pl.Series, mark: Mark | None) -> tuple[Floats, Kinds]:
        values, kinds = np.full(len(cells), np.nan), np.full(len(cells), WORD, np.int8)
        short = np.flatnonzero((cells.str.len_bytes() <= self._longest).to_numpy())
        folded = cells.gather(short).str.to_lowercase()
        for value, word in enumerate(_TRUTHS):
            if word not in self.missing:
                found = short[(folded == word).to_numpy()]
                values[found], kinds[found] = value, TRUTH
        kinds[short[folded.is_in(list(self.missing)).to_numpy()]] = MISSING
        likely = np.flatnonzero(cells.str.contains(_NUMBER_LIKE).to_numpy() & (kinds == WORD))
        if len(likely):
            cells = cells.gather(likely)
            fits = cells.str.contains(_NUMBER[mark or "."]).to_numpy(writable=True)
            if mark is None:
                fits &= ~cells.str.contains("[.,]").to_numpy()
            if not fits.all():
                others = cells.filter(~fits)
                point, comma = (others.str.contains(_NUMBER[m]).to_numpy() for m in _MARKS)
                kinds[likely[~fits][point | comma]] = FOREIGN
            if fits.any():
                values[likely[fits]], kinds[likely[fits]] = _undressed(cells.filter(fits), mark or "."), NUMBER
        return values, kinds


def _codes(na: Sequence[str], mark: Mark) -> list[float]:
    if not (tokens := [token for token in na if any(map(str.isdigit, token))]):
        return []
    values, kinds = Vocabulary().read_roughly(tokens, mark)
    return list(values[kinds == NUMBER].tolist())


def _undressed(cells: pl.Series, mark: Mark) -> Floats:
    """The values of cells that are known to be numbers."""
    spelling = dict.fromkeys([*_GROUP[1:-1], *_MARKS], "") | {mark: ".", "−": "-", "–": "-", "d": "e", "D": "e"}
    if mark == ".":
        del spelling["."]
    digits = cells.str.strip_chars(_DRESS).str.replace_many(list(spelling), list(spelling.values()))
    sizes = digits.cast(pl.Float64).to_numpy()
    return np.where(cells.str.contains(_NEGATIVE).to_numpy(), -sizes, sizes)


def settle_mark(columns: pl.Series, width: int, separator: str | None) -> Mark | None:
    """The decimal mark that these cells prove, if any. They are numbers' columns, in row order."""
    cells = columns.fill_null("")
    if cells.str.contains(r"^ *-?[0-9]*\.(?:[0-9]{1,2}|[0-9]{4,})(?:[eE][-+]?[0-9]+)? *$").any() and not (
        cells.str.contains(",", literal=True).any()
    ):
        return "."  # the usual case, without the long patterns
    point, comma = (cells.str.contains(_NUMBER[m]).to_numpy() for m in ".,")
    if (point != comma).any():
        return "," if (comma & ~point).sum() > (point & ~comma).sum() else "."
    # 1.234 is a thousand only where commas mark decimals, which a semicolon, or whole numbers beside it, hint at.
    dotted = (point & cells.str.contains(".", literal=True).to_numpy()).reshape(-1, width)
    beside_whole = (dotted.any(axis=0) & (point.reshape(-1, width) & ~dotted).any(axis=0)).any()
    return "." if dotted.any() and separator != ";" and (separator in (",", None) or not beside_whole) else None
