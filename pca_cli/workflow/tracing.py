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
from pca_cli.pca.routes import default_order
from pca_cli.pca.spec import FitSpec, Route
from pca_cli.pca.strategy import check_k
from pca_cli.tables.spec import Input
from pca_cli.wording import counted
from pca_cli.workflow.fitting import Problem, Purpose
from pca_cli.workflow.passes import Pass, counts
from pca_cli.workflow.rows import LocalRows
from pca_cli.workflow.screening import Without


def set_out(data: Input, spec: FitSpec, routes: Sequence[Route], angle: Angle) -> tuple[list[Working], list[str]]:
    """A problem for each route, and the notes on reading it."""
    settings = Settings(spec.order or "largest", spec.tol, angle)
    if data.select.matrix:
        if replace(spec, order=None, tol=FitSpec.tol, max_rounds=None) != FitSpec():
            raise UsageError("--matrix rotates the file as it stands.\nLeave out the options that prepare data.")
        rows = LocalRows.open(data)
        a = rows.run(_whole)
        return [Working.of_matrix(route, rows.table.name, spec, settings, a) for route in routes], list(rows.notes)
    problem = Problem.open(data, replace(spec, route=routes[0]), Purpose("all"))
    check_k(problem.scatter, spec)
    numbers, first = _first_rows(problem)
    workings, notes = [], list(problem.notes)
    for route in routes:
        shown = Data(
            problem.preparation.features, problem.factored if route == "svd" else problem.scatter, numbers, first
        )
        workings.append(Working.of_data(route, problem.provenance.name, problem.spec, settings, shown))
    if default_order(problem.scatter.side) != "largest":
        notes.append(
            f"At this size fit goes faster. For this very solve, give it --order {settings.order} --no-warm-start."
        )
    return workings, notes


def _whole(scan: Pass) -> Matrix:
    parts, features = [], scan.table.features
    for batch in scan.batches:
        if not batch.complete:
            row, column = np.argwhere(np.isnan(batch.values))[0]
            raise DataError(f"{batch.place(row, features[column])}: the entry is missing.\nWrite out every entry.")
        parts.append(batch.values[counts(batch)])
        require_memory(6 * (batch.start + len(batch)) * len(features), "--matrix", "Trace a smaller one.")
    return np.concatenate(parts, dtype=np.float64)


def _first_rows(problem: Problem) -> tuple[tuple[int, ...], Matrix]:
    def fitted_rows(scan: Pass) -> Iterator[tuple[int, Matrix]]:
        for batch in scan.batches:
            prepared = scan.prepare(problem.preparation, batch)
            yield from ((batch.start + int(i) + 1, prepared.x[i]) for i in np.flatnonzero(prepared.fitted))

    assert isinstance(problem.rows, LocalRows)
    numbers, rows = zip(*islice(fitted_rows(Without(problem.rows, problem.set_aside).again()), SHOWN_ROWS), strict=True)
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
