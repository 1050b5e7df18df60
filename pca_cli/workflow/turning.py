"""One round of the traced solve, as seen in its pivot's plane."""

from dataclasses import dataclass

import numpy as np

from pca_cli.analysis.working import Data, Working, steps
from pca_cli.errors import DataError, UsageError
from pca_cli.jacobi.arrays import Matrix
from pca_cli.jacobi.events import Rotation
from pca_cli.jacobi.settings import Angle, Settings
from pca_cli.pca.spec import Route
from pca_cli.wording import counted
from pca_cli.workflow.study import Study


@dataclass(frozen=True)
class Turn:
    pivot: Rotation
    rows: tuple[Matrix, Matrix]  # before and after, in the pivot's two columns
    covariances: tuple[Matrix, Matrix]  # likewise, 2 × 2
    features: dict[int, str]  # of those two, the ones that no earlier round has mixed


def turn_in_round(study: Study, rows: Matrix | None, number: int, angle: Angle) -> Turn:
    """The same rotation that `trace --round` shows."""
    if (problem := study.problem) is None:
        raise UsageError("rotation shows the solver at work, and a --model is already solved.\nLeave it out.")
    if problem.spec.order == "cyclic":
        raise UsageError("rotation shows one rotation, and a round of --order cyclic has many.\nLeave that out.")
    wide = problem.scatter.wide
    if wide and problem.spec.route != "svd":
        study.remarks.append("On wide data only route two turns the rows, so this is the round of trace --route svd.")
    route: Route = "svd" if wide or problem.spec.route == "svd" else "evd"
    scatter, features = problem.factored if route == "svd" else problem.scatter, problem.preparation.features
    data = Data(features, scatter, (), np.empty((0, len(features))) if rows is None else rows)
    working = Working.of_data(route, study.source, problem.spec, Settings("largest", problem.spec.tol, angle), data)
    step = next(step for step in steps(working) if step.event.number == number or step.event.converged)
    if step.event.converged:
        done = step.event.number - 1
        way_out = f"Use --round {done} or less." if done else "The columns are uncorrelated already."
        raise DataError(f"Round {number} rotates nothing: the solver makes {counted(done, 'rotation')}.\n{way_out}")
    pair, unit = [step.pivot.p, step.pivot.q], scatter.divisor if route == "svd" else 1
    before, after = (a[np.ix_(pair, pair)] / unit for a in (step.before, step.after))
    unmixed = {j: features[j] for j in pair if not wide and np.count_nonzero(step.v_before[:, j]) == 1}
    return Turn(step.pivot, (step.rows_before[:, pair], step.rows_after[:, pair]), (before, after), unmixed)
