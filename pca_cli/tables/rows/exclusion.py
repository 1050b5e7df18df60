"""The rows that --exclude-rows names, in a table that is too long to list."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pca_cli.errors import DataError
from pca_cli.tables.columns.selection import Names, fold

_SUGGESTIONS = 5000  # names kept to correct a misspelling


class RowSet:
    def __init__(self, lists: Sequence[str], names: Iterable[pl.Series] | None) -> None:
        """`names` is the column of row names, where there is one, a piece at a time."""
        chooser = Names({}, "row") if names is None else candidates(lists, names)
        found = [chooser.find(item, "--exclude-rows") for item in chooser.items(lists)]
        self._ranges = [rows for rows in found if isinstance(rows, range)]
        self._rows = np.array([row for rows in found if not isinstance(rows, range) for row in rows], np.intp)

    def mask(self, start: int, count: int) -> NDArray[np.bool_] | None:
        mask = np.zeros(count, bool)
        mask[self._rows[(self._rows >= start) & (self._rows < start + count)] - start] = True
        for rows in self._ranges:
            mask[max(rows.start - start, 0) : max(rows.stop - start, 0)] = True
        return mask if mask.any() else None

    def check(self, count: int) -> None:
        if (last := max((rows.stop for rows in self._ranges), default=0)) > count:
            raise DataError(f"--exclude-rows: there is no row {last}.\nPositions run from 1 to {count}.")


def included(excluded: RowSet | None, start: int, count: int) -> NDArray[np.intp]:
    """Which of `count` rows, from row `start`, are not excluded."""
    mask = excluded.mask(start, count) if excluded else None
    return np.arange(count) if mask is None else np.flatnonzero(~mask)


def candidates(lists: Sequence[str], pieces: Iterable[pl.Series]) -> Names:
    """Only the names that the lists could mean, so that memory stays flat."""
    typed = fold(",".join(lists))
    stems = [
        max(re.split(r"[*?]|\[.*\]", item), key=len).strip() for item in typed.split(",") if re.search(r"[*?\[]", item)
    ]
    names, count = dict[int, str](), 0
    for piece in pieces:
        piece = piece.cast(pl.String).fill_null("")
        folded = piece.str.strip_chars().str.to_lowercase()
        wanted = pl.select(pl.lit(typed).str.contains(pl.lit(folded), literal=True)).to_series().to_numpy(writable=True)
        for stem in stems:
            wanted |= folded.str.contains(stem, literal=True).to_numpy()
        wanted[: max(_SUGGESTIONS - count, 0)] = True
        rows = np.flatnonzero(wanted)
        names.update(zip((rows + count).tolist(), piece.gather(rows).to_list(), strict=True))
        count += len(piece)
    return Names(names, "row", count)
