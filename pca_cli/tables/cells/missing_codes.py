"""A code for missing, such as −999: one value, repeated, far from all the rest of its column."""

from collections.abc import Sequence

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.cells.numbers import Floats
from pca_cli.wording import counted, listed

_FAR = 2  # the gap between the code and the rest, over the range of the rest
_BY_CHANCE = 1e-3  # that in any column, all the other cells fall so close together
_LARGE = 77  # the least of the codes that people choose
_HEAD, _LONG_ROW = 200, 1024
_HUGE = 1e15  # the fill values of netCDF and GIS files are beyond this
# Counts have long upper tails, so a high value is suspect only where people would choose it.
_CHOSEN = np.sort(
    [
        *(digit * (10**length - 1) // 9 for digit in range(1, 10) for length in range(3, 10)),
        *(10**length - less for length in range(2, 10) for less in (1, 2, 3)),
        *(10**length for length in range(3, 10)),
        *(77, 88, 99.9, 99.99, 999.9, 999.99, 999.25, 9999.9, 9999.99, 99999.9, 32767, 65535, 2**31 - 1, 2**32 - 1),
    ]
)
_NINES = 10.0 ** np.arange(2, 10) - 1  # each stands for its kin too: 97 and 98 are "refused" and "don't know"


def _is_nines(values: Floats) -> np.ndarray:
    return np.asarray(_NINES[np.searchsorted(_NINES[:-1], values)] == values)


def _could_be_code(values: Floats) -> np.ndarray:
    sizes = abs(values)
    nearest = _CHOSEN[np.searchsorted(_CHOSEN, sizes * (1 - 1e-7)).clip(max=len(_CHOSEN) - 1)]  # float32 rounds 99.9
    # From −2 to −6 are the ends of bipolar scales.
    negative = (values == np.floor(values)) & ((values == -1) | (values <= -7))
    return np.asarray(np.isfinite(values) & ((abs(nearest - sizes) <= 1e-7 * nearest) | negative | (sizes >= _HUGE)))


def _down_columns(function: np.ufunc, values: Floats) -> Floats:
    """numpy pays for each short row, so several are first laid side by side."""
    (height, width), abreast = values.shape, _LONG_ROW // values.shape[1]
    if values.flags.c_contiguous and 1 < abreast < height:
        even = height - height % abreast
        folded = function.reduce(values[:even].reshape(-1, abreast * width)).reshape(abreast, width)
        values = np.concatenate([folded, values[even:]])
    return np.asarray(function.reduce(values), np.float64)


class _End:
    """Each column's highest value. Where that could be a code, also its count and the next value."""

    def __init__(self, width: int, sign: int) -> None:
        self._kin = np.zeros((3, width))  # the latest nines that were seen as they are, less 1 and less 2
        self.sign = sign  # −1 turns the lowest into the highest
        self.value, self.next, self.count = np.full(width, -np.inf), np.full(width, -np.inf), np.zeros(width, np.int64)

    def add(self, values: Floats, ends: Floats, other_ends: Floats) -> None:
        top = np.where(np.isnan(ends), -np.inf, self.sign * ends)
        top += _is_nines(top + 1) + 2 * _is_nines(top + 2)
        second, count = top.copy(), np.zeros_like(self.count)
        suspects = np.flatnonzero(_could_be_code(ends) & (top >= self.value) & (top > self.next))
        # One of the first cells, in the same half of the range, shows that the end is not apart.
        head, middle = values[:_HEAD, suspects] * self.sign, (ends / 2 + other_ends / 2)[suspects] * self.sign
        near = ((head > middle) & (head < top[suspects])).any(axis=0) & ~_is_nines(top[suspects])
        if len(suspects := suspects[~near]):
            cells = values[:, suspects] * self.sign
            coded = cells == top[suspects]
            if (nines := _is_nines(top[suspects])).any():
                for less in range(3):
                    kin = nines & (cells == top[suspects] - less)
                    seen = suspects[kin.any(axis=0)]
                    self._kin[less, seen] = top[seen]
                    coded |= kin
            count[suspects] = coded.sum(axis=0)
            second[suspects] = np.fmax.reduce(np.where(coded, np.nan, cells), initial=-np.inf)
        highest = np.maximum(self.value, top)
        old, new = self.value == highest, top == highest
        self.next = np.maximum(np.where(old, self.next, self.value), np.where(new, second, top))
        self.value, self.count = highest, old * self.count + new * count

    def spellings(self, top: float, columns: np.ndarray) -> list[str]:
        """99.9 and not 99.90000153, which is how a float32 holds it."""
        kin = (self._kin[:, columns] == top).any(axis=1)
        values = [top - less for less in range(3) if kin[less]] or [top]
        return [
            repr(self.sign * (round(value, 2) if abs(value) < _HUGE else value)).removesuffix(".0") for value in values
        ]


_Code = tuple[_End, float, np.ndarray]  # at which end, its value there, and in which columns


class CodeWatch:
    def __init__(self, names: Sequence[str], source: str) -> None:
        self._names, self._source = names, source
        self._high, self._low = _End(len(names), 1), _End(len(names), -1)

    def add(self, values: Floats, complete: bool) -> None:
        if values.size:
            low = _down_columns(np.minimum if complete else np.fmin, values)
            high = _down_columns(np.maximum if complete else np.fmax, values)
            self._high.add(values, high, low)
            self._low.add(values, low, high)

    def verdict(self, present: np.ndarray) -> list[str]:
        """Raise, or give notes on what is in doubt. `present` counts each column's numbers."""
        sure, doubtful = list[_Code](), list[_Code]()
        for end, other in ((self._low, self._high), (self._high, self._low)):
            far, apart = self._judge(end, other, present)
            for top in sorted(set(end.value[far | apart].tolist())):
                at = (end.value == top) & (far | apart)
                ordinary_elsewhere = ((end.next > top) & (-other.next < top)).any()
                # Once in each of several columns is a repeat too, for a value that sparse counts do not reach.
                spread_out = (at & far).sum() > 1 and not ordinary_elsewhere and (top == 9 or top >= _LARGE)
                if (at & far & (end.count > 1)).any() or spread_out:
                    sure.append((end, top, at))
                elif not ordinary_elsewhere and (top >= _LARGE or (end.count[at] > 1).any()):
                    doubtful.append((end, top, at))
        if sure:
            raise DataError(
                f"{self._source}: {self._where(sure)}, far from all the other values. That is a code for missing.\n"
                f"Count it as missing with {_options(sure)}. If it is true data, use --na none."
            )
        if not doubtful:
            return []
        return [f"{self._where(doubtful)}, apart from the other values. If it means missing, use {_options(doubtful)}."]

    def _judge(self, end: _End, other: _End, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns in which the end is surely far from the rest, and those in which it stands apart."""
        with np.errstate(all="ignore"):
            gap, spread = end.value - end.next, end.next + other.value
            chance = len(gap) * (spread / (gap + spread)) ** (present - end.count - 1)
            candidate = (end.count > 0) & (spread > 0) & (gap > 0)
            # −999 among incomes is not far, but nothing else is negative.
            lone_nines = (end.sign < 0) & (end.next <= 0) & _is_nines(end.value)
            far = candidate & (((gap > _FAR * spread) & (chance < _BY_CHANCE)) | lone_nines)
            return far, candidate & (gap > spread) & (chance < _BY_CHANCE) & (end.count > 1)

    def _where(self, codes: list[_Code]) -> str:
        parts = []
        for end, top, at in codes:
            columns = np.flatnonzero(at).tolist()
            cells, names = counted(int(end.count[columns].sum()), "cell"), listed([self._names[j] for j in columns], 5)
            parts.append(f"{' or '.join(end.spellings(top, at))} stands in {cells} of {names}")
        return ", and ".join(parts)


def _options(codes: list[_Code]) -> str:
    return " ".join(f"--na {spelling}" for end, top, at in codes for spelling in end.spellings(top, at))
