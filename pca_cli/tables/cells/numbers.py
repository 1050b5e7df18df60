"""Cells as people write them: which are numbers, which are missing, and which are words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pca_cli.tables.spec import Mark

Floats = NDArray[np.float64]
Kinds = NDArray[np.int8]

NUMBER, MISSING, WORD, FOREIGN = range(4)  # FOREIGN is a number, but not under the file's decimal mark

MISSING_WORDS = (
    *("", "na", "n/a", "n.a.", "<na>", "nan", "-nan", "null", "none", "?", "-", "–", "—", "--", ".", "..", "\\n"),
    *("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!"),
)

# These patterns are read by both `re` and polars.
_PAD = "[ \t\u00a0\u202f\u2009]*"
_GROUP = "[ '’\u00a0\u202f\u2009]"
_SIGN = "[-+−–]"
_CURRENCY = r"(?:[$€£¥₹₩₽₺₪₫¢]|(?:US|R|A|C)\$|USD|EUR|GBP|CHF|kr|zł)"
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
        self.sentinels = []  # --na -999 also means -999.0
        for token in na:
            with suppress(ValueError):
                self.sentinels.append(float(token.replace(",", ".")))

    def kind(self, cell: str) -> int:
        """Of one cell, under either decimal mark."""
        if cell.strip().lower() in self.missing:
            return MISSING
        return WORD if rough_value(cell) is None else NUMBER

    @cached_property
    def _longest(self) -> int:
        return max(len(word.encode()) for word in self.missing)

    def read(self, cells: pl.Series, mark: Mark | None) -> tuple[Floats, Kinds]:
        """Values, with NaN for all but numbers, and kinds. With no mark, only whole numbers can be read."""
        cells = cells.str.strip_chars()
        plain = cells if mark == "." else cells.str.replace(".", "x", literal=True)
        if mark == ",":
            plain = plain.str.replace(",", ".", literal=True)
        values = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
        kinds = np.full(len(cells), NUMBER, np.int8)
        if len(rest := np.flatnonzero(np.isnan(values))):
            odd = cells if len(rest) == len(cells) else cells.gather(rest)
            values[rest], kinds[rest] = self._read_odd(odd.fill_null(""), mark)
        kinds[self.blank(values) & (kinds == NUMBER)] = MISSING
        return values, kinds

    def read_text(self, cells: pl.Series, mark: Mark | None) -> tuple[Floats, Kinds]:
        """The same, faster where most cells are words."""
        values, kinds = np.full(len(cells), np.nan), np.full(len(cells), WORD, np.int8)
        doubtful = cells.str.contains(self._not_surely_a_word).fill_null(True)
        if (mask := doubtful.to_numpy()).any():
            values[mask], kinds[mask] = self.read(cells.filter(doubtful), mark)
        return values, kinds

    @cached_property
    def _not_surely_a_word(self) -> str:
        spelt = (pl.escape_regex(word) for word in sorted(self.missing) if not word or word[0].isalpha())
        return rf"{_NUMBER_LIKE}|^(?i:{'|'.join(spelt)})\s*$"

    def _read_odd(self, cells: pl.Series, mark: Mark | None) -> tuple[Floats, Kinds]:
        values, kinds = np.full(len(cells), np.nan), np.full(len(cells), WORD, np.int8)
        short = np.flatnonzero((cells.str.len_bytes() <= self._longest).to_numpy())
        kinds[short[cells.gather(short).str.to_lowercase().is_in(list(self.missing)).to_numpy()]] = MISSING
        likely = np.flatnonzero(cells.str.contains(_NUMBER_LIKE).to_numpy() & (kinds == WORD))
        if len(likely):
            cells = cells.gather(likely)
            point, comma = (cells.str.contains(_NUMBER[m]).to_numpy() for m in ".,")
            fits = {".": point, ",": comma, None: point & ~cells.str.contains("[.,]").to_numpy()}[mark]
            kinds[likely[point | comma]] = FOREIGN
            kinds[likely[fits]] = NUMBER
            values[likely[fits]] = _undressed(cells.filter(fits), mark or ".")
        return values, kinds

    def blank(self, values: Floats) -> NDArray[np.bool_]:
        """Turn infinities and `--na` numbers into NaN, in place, and say where NaN stands."""
        gaps = ~np.isfinite(values)
        for sentinel in self.sentinels:
            gaps |= values == sentinel
        values[gaps] = np.nan
        return gaps


def _undressed(cells: pl.Series, mark: Mark) -> Floats:
    digits = cells.str.extract(f"({_DIGITS[mark]})").str.replace_all(f"{_GROUP}|[{',' if mark == '.' else '.'}]", "")
    digits = digits.str.replace_many([",", "−", "–", "d", "D"], [".", "-", "-", "e", "e"])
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


def rough_value(cell: str) -> float | None:
    """The cell's number under whichever mark fits, for working out a layout."""
    if re.fullmatch(r" *-?[0-9]+\.?[0-9]* *", cell):
        return float(cell)
    if re.search("[0-9]", cell) and re.match(_NUMBER_LIKE, cell):
        for mark, other in (".,", ",."):
            if _compiled(_NUMBER[mark]).match(cell) and (digits := _compiled(_DIGITS[mark]).search(cell)):
                plain = re.sub(f"{_GROUP}|[{other}]", "", digits[0]).translate(str.maketrans(",−–dD", ".--ee"))
                return -float(plain) if re.search(_NEGATIVE, cell) else float(plain)
    return None


_compiled = cache(re.compile)
