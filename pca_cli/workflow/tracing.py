"""From a table to the problem that `trace` shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from pca_cli.analysis.working import SHOWN_ROWS, Data, Working
from pca_cli.errors import DataError, UsageError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.jacobi.settings import Angle, Settings
from pca_cli.limits import require_memory
from pca_cli.pca.preparation import Preparation
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.pca.strategy import check_k
from pca_cli.wording import counted
from pca_cli.workflow.fitting import WHOLE_SPECTRUM, survey_table
from pca_cli.workflow.passes import prepare
from pca_cli.workflow.replay import Replay


def set_out(
    table: Replay, spec: FitSpec, routes: Sequence[Route], angle: Angle, bare: bool
) -> tuple[list[Working], list[str]]:
    """A problem for each route, and the notes on reading it."""
    settings = Settings(spec.order or "largest", spec.tol, angle)
    if bare:
        if replace(spec, order=None, tol=FitSpec.tol, max_rounds=None) != FitSpec():
            raise UsageError("--matrix rotates the file as it stands.\nLeave out the options that prepare data.")
        a = table.settled(lambda: _whole(table))
        return [Working.of_matrix(route, table.name, spec, settings, a) for route in routes], table.notes
    survey = survey_table(table, replace(spec, route=routes[0]), WHOLE_SPECTRUM)
    check_k(survey.scatter, spec)
    numbers, rows = _first_rows(table, survey.preparation)
    workings = []
    for route in routes:
        data = Data(survey.preparation.features, survey.factored() if route == "svd" else survey.scatter, numbers, rows)
        workings.append(Working.of_data(route, table.name, spec, settings, data))
    return workings, survey.notes()


def _whole(table: Replay) -> Matrix:
    parts = []
    for batch in table.batches():
        if not batch.complete:
            row, column = np.argwhere(np.isnan(batch.values))[0]
            raise DataError(
                f"{batch.place(row, table.features[column])}: the entry is missing.\nWrite out every entry."
            )
        parts.append(prepare(table, Preparation(table.features), batch).rows)
        require_memory(6 * (batch.start + len(batch)) * len(table.features), "--matrix", "Trace a smaller one.")
    return np.concatenate(parts, dtype=np.float64)


def _first_rows(table: Replay, preparation: Preparation) -> tuple[tuple[int, ...], Matrix]:
    def fitted_rows() -> Iterator[tuple[int, Matrix]]:
        for batch in table.batches():
            prepared = prepare(table, preparation, batch)
            yield from ((batch.start + int(i) + 1, prepared.x[i]) for i in np.flatnonzero(prepared.fitted))

    numbers, rows = zip(*islice(fitted_rows(), SHOWN_ROWS), strict=True)
    return numbers, np.array(rows, np.float64)


def chosen_rounds(workings: Sequence[Working], wanted: range | None) -> range:
    """The rounds to show. Run the solver that far first, so that a failure comes before any output."""
    last = max(
        event.number for w in workings for event in islice(w.rounds(watch=False), wanted[-1] if wanted else None)
    )
    if wanted and wanted.start > last:
        raise DataError(
            f"There is no round {wanted.start}: the solver finishes in {counted(last, 'round')}.\n"
            f"Use --round {last} or less."
        )
    return range(wanted.start if wanted else 1, last + 1)
