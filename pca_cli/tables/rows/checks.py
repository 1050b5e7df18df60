"""The stops: what makes an ordinary reading of a table almost surely wrong."""

import numpy as np

from pca_cli.errors import DataError
from pca_cli.tables.batch import Batch
from pca_cli.tables.cells.missing_codes import CodeWatch
from pca_cli.tables.plan import Plan
from pca_cli.tables.rows.shapes import ShapeWatch
from pca_cli.tables.rows.summaries import SummaryWatch
from pca_cli.tables.spec import NONE


class Checks:
    """Rows that a model only scores get none of them, since no row can spoil another's scores."""

    def __init__(self, plan: Plan) -> None:
        select, fitted = plan.select, (plan.wanted is None or plan.wanted.fitted) and not plan.select.matrix
        fitted = fitted and plan.sources[0].annotations is None  # a program's matrix has no totals and no codes
        self._plan, self._rows = plan, fitted and NONE not in select.exclude_rows
        self._matrix = fitted and select.matrix is None
        self._codes = CodeWatch(plan.layout.features, plan.name) if fitted and NONE not in plan.words.na else None
        self._stop: DataError | None = None
        self._notes: list[str] = []

    def start_file(self, name: str) -> None:
        self._summaries = SummaryWatch(self._plan.namer)
        self._shape = ShapeWatch(self._plan.namer, self._plan.layout.features, name)

    def add(self, batch: Batch, rows: np.ndarray) -> None:
        """`rows` are those that will be fitted."""
        if self._rows:
            self._summaries.add(batch, rows)
        if self._rows or self._matrix:
            self._shape.add(batch, rows)
        if self._codes:
            self._codes.add(batch.values if len(rows) == len(batch) else batch.values[rows], batch.complete)

    def end_file(self) -> None:
        try:
            if self._matrix:
                self._notes += self._shape.check_matrix()
            if self._rows:
                self._shape.check_codes()
                self._notes += self._summaries.verdict()
        except DataError as stop:  # held back, since the roles may yet change
            self._stop = self._stop or stop

    def verdict(self, present: np.ndarray) -> list[str]:
        """Raise the first stop, or give the notes. `present` counts each feature's numbers."""
        if self._stop:
            raise self._stop
        return self._notes + (self._codes.verdict(present) if self._codes else [])
