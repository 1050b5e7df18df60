"""Every analysis of one fit, for the report."""

from dataclasses import dataclass, replace
from typing import Any

from pca_cli.analysis.choosing import Choice
from pca_cli.workflow.checksums import Origin, origins
from pca_cli.workflow.choosing import choice_of
from pca_cli.workflow.colouring import Groups
from pca_cli.workflow.describing import Description, layout_of
from pca_cli.workflow.monitoring import Monitor, Outliers, find_outliers
from pca_cli.workflow.points import Points, Wanted, find_points
from pca_cli.workflow.study import Study
from pca_cli.workflow.viewing import unheard

LEAST_OFFERED = 6  # components that the reader can choose among, where the data has them
MOST_ROWS = 250_000  # that a page holds. Past this it would take a browser seconds to open


@dataclass(frozen=True)
class RowFindings:
    description: Description
    outliers: Outliers
    points: Points  # on every offered component


@dataclass(frozen=True)
class Findings:
    study: Study
    view: Study  # the same fit, with every component that the reader is offered
    choice: Choice | None
    rows: RowFindings | None  # None for a matrix, or a model alone
    origins: list[Origin]
    notes: list[str]


def find_all(study: Study, view: Study, alpha: float, wanted: Wanted, model: Any) -> Findings:
    """`model` is the saved one that was given, if any."""
    rows = _of_rows(study, view, alpha, wanted) if study.has_rows else None
    return Findings(study, view, choice_of(study), rows, origins(study, model), list(dict.fromkeys(study.notes)))


def _of_rows(study: Study, view: Study, alpha: float, wanted: Wanted) -> RowFindings:
    study.rows.count()  # under a saved model, this opens the rows, which the copy below must share
    # The notes of a refit would be taken for the report's own fit's. Its outliers' part gives them.
    monitor = Monitor.of(unheard(study), alpha)
    outliers = find_outliers(monitor)
    wanted = replace(wanted, names=True, monitor=monitor, every_column=True, most=MOST_ROWS)
    points = find_points(view, range(view.model.k), wanted)
    # Of several groupings, the page opens with the one that the components tell apart best.
    explained = {found.column: found.r2 @ view.model.shares for found in view.associations}
    groupings = [one for one in points.columns if isinstance(one, Groups) and one.title in explained]
    if points.colours is None and groupings:
        points = replace(points, colours=max(groupings, key=lambda groups: explained[groups.title]))
    return RowFindings(layout_of(study.rows.table), outliers, points)
