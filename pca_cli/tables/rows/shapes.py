"""What a file's first rows give away: a matrix in place of rows, or a row of codes above a time series."""

import re
from collections.abc import Sequence

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.rows.suspects import Row, RowNamer

_CORNER = 60  # rows and columns that are looked at
_MOST_CODE_ROWS, _LEAST_DATES = 3, 6
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?:[ T].*)?|\d{4}(?:[-/:]\d\d|[-: ]?[QqMm]\d\d?)|\d\d?[- ]\w{3}[- ]\d{2,4}"
)


class ShapeWatch:
    """Watches the batches of one file."""

    def __init__(self, namer: RowNamer, features: Sequence[str], source: str) -> None:
        self._namer, self._features, self._source = namer, features, source
        self._count, self._top = 0, list[tuple[Batch, int]]()
        self._labels: list[str] = []

    def add(self, batch: Batch, rows: np.ndarray) -> None:
        self._count += len(rows)
        if len(rows := rows[: _CORNER - len(self._top)]):
            self._top += [(batch, at) for at in rows.tolist()]
            if columns := self._namer.label_columns:
                self._labels += [text.strip() for text in batch.texts(columns[0], rows)]

    def check_matrix(self) -> list[str]:
        """Raise, or give a note on what is in doubt."""
        size = len(self._top)
        if not self._count == len(self._features) > 1:
            return []
        a = np.array([batch.values[at, :size] for batch, at in self._top], np.float64)
        with np.errstate(all="ignore"):
            if (abs(a - a.T) > 1e-6 * abs(a)).any():  # a triangle's gaps compare as equal
                return []
            fractions, diagonal = (a % 1 > 0).any(), np.diag(a)
            correlations = size > 2 and fractions and (diagonal == 1).all() and not (abs(a) > 1).any()
        if correlations or list(map(_letters, self._labels)) == list(map(_letters, self._features[:size])):
            raise DataError(
                f"{self._source} is symmetric, with a row for each column: a covariance or correlation matrix, not "
                "rows of samples.\nAnalyse it with --matrix. If its rows are samples, use --no-matrix."
            )
        doubt = f"{self._source} is symmetric, and is fitted as rows. If it is a covariance matrix, use --matrix."
        return [doubt] if size > 2 and fractions else []

    def check_codes(self) -> None:
        """Such as the transformations that some economic databases put under the header."""
        undated = next((i for i, label in enumerate(self._labels) if _DATE.fullmatch(label)), 0)
        dates = [label for label in self._labels[undated:] if label]
        if not 0 < undated <= _MOST_CODE_ROWS or len(dates) < _LEAST_DATES or not all(map(_DATE.fullmatch, dates)):
            return
        rows: list[Row] = [self._namer.row(*self._top[i], label) for i, label in enumerate(self._labels[:undated])]
        rows = [row for row in rows if re.fullmatch(r"\D+", row.label) and not np.isnan(row.values).all()]
        if rows and not any((row.values % 1 > 0).any() for row in rows):
            raise self._namer.stop(
                rows, "has no date, and holds whole numbers above dated rows, so it is a row of codes", True
            )


def _letters(name: str) -> str:
    """R turns the spaces and signs in a column's name into dots, and puts X before a digit."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]", "", name.lower()))
